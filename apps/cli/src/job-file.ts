import { randomUUID } from 'node:crypto'
import { readFileSync, realpathSync } from 'node:fs'
import { dirname, parse, resolve } from 'node:path'
import { manifestOf } from '@penstock/connectors'
import {
  BUILT_IN_PARAMETERS,
  checkJob,
  connectionsOf,
  endsOf,
  jobDocumentSchema,
  Parameters,
  parseOrThrow,
  PenstockError,
  problemText,
  tableOptions,
  type Connection,
  type JobDocument,
  type ManifestOf,
} from '@penstock/core'
import { isMap, isPair, isSeq, parseDocument, visit } from 'yaml'
import * as z from 'zod'
import { checkedConnection, parseUrl, withFilledPath, type UrlContext, type UrlParts } from './connection-url.ts'
import type { Job } from './execute.ts'
import { timeOf, type RunFlags } from './flags.ts'
import { placeOf } from './sync.ts'
import { optionsFrom } from './table-settings.ts'
import { usageError } from './usage-error.ts'
import { fillAllBut, fillVariables, type Variables } from './variables.ts'

/** A job document, with the connections that it names beside it. */
const jobFileSchema = jobDocumentSchema.extend({
  connections: z.record(z.string(), z.union([z.string(), z.looseObject({ connector: z.string() })])),
})

/** Text even where YAML would read 007 or 1.50 as a number. */
const TEXT_KEYS = new Set([
  'constant',
  'password',
  'user',
  'name',
  'database',
  'folder',
  'path',
  'value',
  'sheet',
  'nullText',
  'accessKey',
  'secretKey',
])
/** Numbers even when a variable gives them. */
const NUMBER_KEYS = new Set([
  'port',
  'parallelism',
  'splits',
  'rows',
  'ratio',
  'lookback',
  'seconds',
  'days',
  'steps',
  'every',
  'rowsPerFile',
  'skipLines',
])

/** YAML, or JSON, which is YAML too. Variables are filled in after parsing, so a value can never add structure. */
function parseText(text: string, variables: Variables): { value: unknown; filled: string[] } {
  const inputs: string[] = []
  // The parser's own messages quote the line, which may hold a password.
  const document = parseDocument(text, { prettyErrors: false })
  const [error] = document.errors
  if (error) {
    const lines = text.slice(0, error.pos[0]).split('\n')
    throw usageError(
      `Line ${lines.length}, column ${lines.at(-1)!.length + 1} is not valid YAML or JSON (${error.code.toLowerCase().replaceAll('_', ' ')}).`,
    )
  }
  const declared = document.get('parameters')
  const parameters = isSeq(declared) ? declared.items.filter(isMap).map((item) => String(item.get('name'))) : []
  visit(document, {
    Scalar(place, node, ancestors) {
      if (place === 'key' || node.value === null) return
      const path = ancestors.filter(isPair).map(({ key }) => String(key))
      if (TEXT_KEYS.has(path.at(-1) ?? '')) node.value = node.source
      if (typeof node.value !== 'string') return
      if (path[0] === 'connections') return // They are filled in once the parameters are known.
      const isForEngine = path[0] === 'nodes' || path[0] === 'parameters'
      const filled = isForEngine ? fillAllBut(parameters, node.value, variables) : fillVariables(node.value, variables)
      if (filled !== node.value) inputs.push(filled)
      const field = ancestors.at(-2)
      if (
        filled !== node.value &&
        path[0] === 'nodes' &&
        /^(?:constant|value)$/.test(path.at(-1)!) &&
        isMap(field) &&
        !field.has('varies')
      )
        field.set('varies', true)
      node.value = filled !== node.value && NUMBER_KEYS.has(path.at(-1) ?? '') ? Number(filled) : filled
    },
  })
  try {
    return { value: document.toJS(), filled: inputs }
  } catch {
    throw usageError(
      'The file is not valid YAML: an alias has no anchor, or there are too many. Quote a value that starts with *.',
    )
  }
}

function connectionOf(written: object, { variables, folder, parameters }: Omit<UrlContext, 'what'>): Connection {
  const entries = Object.entries(written).map(([key, value]: [string, unknown]): [string, unknown] => {
    const filled = typeof value === 'string' ? fillVariables(value, variables) : value
    return [key, filled !== value && NUMBER_KEYS.has(key) ? Number(filled) : filled]
  })
  const { connector, ...options } = withFilledPath(Object.fromEntries(entries), parameters)
  const path = resolve(folder, typeof options.path === 'string' ? options.path : '.')
  return checkedConnection(String(connector), connector === 'file' ? { ...options, path } : options)
}

/** A mistyped name would leave a parameter at its usual value, and so load or replace another day's rows. */
function refuseUnused(given: Variables, declared: readonly string[], text: string): void {
  const known = [...BUILT_IN_PARAMETERS, ...declared]
  const unused = Object.keys(given).find((name) => !known.includes(name) && !text.includes(`\${${name}}`))
  if (unused !== undefined && declared.length > 0)
    throw usageError(`-i ${unused} names nothing in the file. Its parameters are ${declared.join(', ')}.`)
}

function withEdge(document: JobDocument): JobDocument {
  const [first, second, third] = document.nodes
  if (document.edges.length > 0 || first?.kind !== 'source' || second?.kind !== 'sink' || third) return document
  return { ...document, edges: [{ from: first.id, fromPort: 'out', to: second.id, toPort: 'in' }] }
}

/** A node takes the options in its connection's URL, under its own. */
function withUrlOptions(document: JobDocument, places: ReadonlyMap<string, UrlParts>): JobDocument {
  const nodes = document.nodes.map((node) => {
    if (node.kind === 'transform') return node
    const place = places.get(node.connection)
    const inUrl = place && optionsFrom(place.tableSettings, manifestOf(place.connection.connector), node.kind)
    return inUrl ? { ...node, options: tableOptions(inUrl, node.options) } : node
  })
  return { ...document, nodes }
}

function readJob(path: string, flags: RunFlags): Job {
  const given = flags.variable ?? {}
  let text: string
  try {
    text = readFileSync(path, 'utf8')
  } catch {
    throw usageError('The file cannot be read. Check its path.')
  }
  const { value: content, filled } = parseText(text, { ...process.env, ...given })
  const { connections: written, ...parsed } = parseOrThrow(jobFileSchema, content)
  const declared = parsed.parameters?.map(({ name }) => name) ?? []
  refuseUnused(given, declared, text)
  const names = [...BUILT_IN_PARAMETERS, ...declared]
  const inputs = {
    time: timeOf(flags, parsed.settings.timeZone),
    parameters: Object.fromEntries(Object.entries(given).filter(([name]) => names.includes(name))),
    jobName: parse(path).name,
    jobId: parse(path).name,
    runId: randomUUID(),
  }
  const parameters = new Parameters(parsed, inputs)
  const folder = dirname(realpathSync(path))
  const context = { variables: { ...process.env, ...given, ...parameters.values }, folder, parameters }

  const places = new Map(
    Object.entries(written).map(([name, value]): [string, UrlParts] => {
      if (typeof value === 'string') return [name, parseUrl(value, { ...context, what: `Connection "${name}"` })]
      return [name, { connection: connectionOf(value, context), tableSettings: {} }]
    }),
  )
  const connections = Object.fromEntries([...places].map(([name, { connection }]) => [name, connection]))
  const document = withUrlOptions(withEdge(parsed), places)
  const manifestOfConnection: ManifestOf = (name) =>
    places.has(name) ? manifestOf(connections[name]!.connector) : undefined
  const faults = [
    ...checkJob(document, manifestOfConnection).map((problem) => problemText(problem, 'en')),
    ...connectionsOf(document)
      .filter((name) => !places.has(name))
      .map((name) => `"${name}" is not under "connections".`),
  ]
  if (faults.length > 0) throw usageError(faults.join(' '))
  return {
    // A run with other variables has other rows to load, so it must not resume this one.
    identity: [realpathSync(path), filled, endsOf(document).map(({ connection }) => placeOf(connections[connection]!))],
    document,
    connections,
    inputs,
  }
}

/** Reads and checks a job file without connecting. Errors start with its path. */
export function loadJobFile(path: string, flags: RunFlags): Job {
  try {
    return readJob(path, flags)
  } catch (error) {
    throw error instanceof PenstockError ? usageError(`${path}: ${error.message}`) : error
  }
}
