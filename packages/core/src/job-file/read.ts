// YAML, or JSON, which is YAML too, as a job document.
import { isMap, isSeq } from 'yaml'
import * as z from 'zod'
import { PenstockError, type Problem } from '../errors.ts'
import { jobDocumentSchema, type JobDocument } from '../job/document.ts'
import { fillAllBut, fillVariables, hasVariable, variablesIn, type Variables } from '../job/variables.ts'
import { say } from '../localized.ts'
import {
  invalid,
  issueProblems,
  MOST_FAULTS,
  TextError,
  type Path,
  type PathProblem,
  type TextFault,
} from './faults.ts'
import { plainValues, type Fill } from './plain-values.ts'
import { isReference, isRemark } from './references.ts'
import { isRecord } from './schema-walk.ts'
import { YamlSource } from './yaml-source.ts'

const writtenConnection = z.union([z.string(), z.looseObject({ connector: z.string() })], {
  error: 'give a URL, a path, or "connector" with its options',
})

/** A job document, with the connections that it names beside it. */
const jobFileSchema = jobDocumentSchema.extend({ connections: z.record(z.string(), writtenConnection) })

export type WrittenConnection = z.output<typeof writtenConnection>

export interface JobText {
  readonly source: YamlSource
  readonly document: JobDocument
}

export interface JobFile extends JobText {
  /** By name, with their variables still in them. */
  readonly connections: ReadonlyMap<string, WrittenConnection>
  /** Each text that a variable changed, in the order of the file. */
  readonly filled: readonly string[]
}

const HAS_CONNECTIONS = invalid(
  say('The studio keeps connections apart from jobs.', '数据源独立于作业保存。'),
  say(
    'Remove "connections", or import this text as a job file from the list of jobs.',
    '请删除“connections”，或在作业列表中将其作为作业文件导入。',
  ),
)

export function refuse(source: YamlSource, problems: readonly PathProblem[]): void {
  if (problems.length > 0) throw new TextError(problems.slice(0, MOST_FAULTS).map((found) => source.faultAt(found)))
}

/** Puts what `work` throws at the line of a key. */
export function atKey<Result>({ source }: JobText, path: Path, work: () => Result): Result {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof PenstockError)) throw error
    throw new TextError([source.faultAt({ path, inKey: true, problem: error.problem })])
  }
}

/** Where `edges` is left out, a source feeds the one sink after it. */
export function withImpliedEdge(document: JobDocument): JobDocument {
  const [first, second, third] = document.nodes
  if (document.edges.length > 0 || first?.kind !== 'source' || second?.kind !== 'sink' || third) return document
  return { ...document, edges: [{ from: first.id, fromPort: 'out', to: second.id, toPort: 'in' }] }
}

function parse<Parsed extends JobDocument>(source: YamlSource, schema: z.ZodType<Parsed>, fill?: Fill): Parsed {
  if (source.fault) throw new TextError([source.fault])
  const values = plainValues(source, fill)
  const { data, error } = schema.safeParse(values, { reportInput: true })
  refuse(source, issueProblems(error?.issues ?? []))
  return isRecord(values) && 'edges' in values ? data! : { ...data!, ...withImpliedEdge(data!) }
}

/** A document alone, in which nothing is filled. Throws a `TextError`. */
export function readJobText(text: string): JobText {
  const source = new YamlSource(text)
  if (isMap(source.root) && source.root.has('connections'))
    refuse(source, [{ path: ['connections'], inKey: true, problem: HAS_CONNECTIONS }])
  return { source, document: parse(source, jobDocumentSchema) }
}

/**
 * Throws a `TextError`. With `onVariable`, which hears of each one outside the connections, a variable that has no
 * value stays as it is written.
 */
export function readJobFile(text: string, variables: Variables, onVariable?: (name: string) => void): JobFile {
  const source = new YamlSource(text)
  const declared = isMap(source.root) ? source.root.get('parameters') : undefined
  const parameters = isSeq(declared) ? declared.items.filter(isMap).map((item) => String(item.get('name'))) : []
  const filled: string[] = []
  const fill: Fill = (value, path) => {
    // Connections are filled in once the parameters are known.
    if (!value.includes('${') || path[0] === 'connections' || isRemark(path)) return value
    const isForEngine = (path[0] === 'nodes' || path[0] === 'parameters') && !isReference(path)
    const kept = variablesIn(value).filter((name) => {
      if ((path[0] === 'nodes' || isForEngine) && parameters.includes(name)) return true
      onVariable?.(name)
      return onVariable && !hasVariable(variables, name)
    })
    const result = isForEngine
      ? fillAllBut(kept, value, variables)
      : fillVariables(value, { ...variables, ...Object.fromEntries(kept.map((name) => [name, `\${${name}}`])) })
    if (result !== value) filled.push(result)
    return result
  }
  const { connections, ...document } = parse(source, jobFileSchema, fill)
  return { source, document, connections: new Map(Object.entries(connections)), filled }
}

/** The place in the text of a problem of the job. */
export function locate({ source, document }: JobText, problem: Problem): TextFault {
  const { at } = problem
  if (at?.edge !== undefined) return source.faultAt({ path: ['edges', at.edge], problem })
  const index = document.nodes.findLastIndex(({ id }) => id === at?.node)
  if (!at || index < 0) return source.faultAt({ path: [document.nodes.length > 0 ? 'parameters' : 'nodes'], problem })
  const found = { path: ['nodes', index, ...(at.path ?? [])], problem }
  return at.offset === undefined ? source.faultAt(found) : source.faultWithin(found, at.offset, at.length ?? 1)
}
