import { readFileSync, realpathSync } from 'node:fs'
import {
  checkJob,
  connectionsOf,
  jobDocumentSchema,
  parseOrThrow,
  PenstockError,
  problemText,
  type Connection,
} from '@penstock/core'
import { isMap, isPair, parseDocument, visit } from 'yaml'
import * as z from 'zod'
import { checkedConnection, connectionFromUrl } from './connection-url.ts'
import type { Job } from './execute.ts'
import { placeOf } from './sync.ts'
import { usageError } from './usage-error.ts'
import { fillVariables, type Variables } from './variables.ts'

/** A job document, with the connections that it names beside it. */
const jobFileSchema = jobDocumentSchema.extend({
  connections: z.record(z.string(), z.union([z.string(), z.looseObject({ connector: z.string() })])),
})

/** Text even where YAML would read 007 or 1.50 as a number. */
const TEXT_KEYS = new Set(['constant', 'password', 'user', 'name', 'database'])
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
])

/** YAML, or JSON, which is YAML too. Variables are filled in after parsing, so a value can never add structure. */
function parseText(text: string, variables: Variables): { value: unknown; inputs: string[] } {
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
  visit(document, {
    Scalar(place, node, ancestors) {
      if (place === 'key' || node.value === null) return
      const path = ancestors.filter(isPair).map(({ key }) => String(key))
      if (TEXT_KEYS.has(path.at(-1) ?? '')) node.value = node.source
      if (typeof node.value !== 'string') return
      if (path.length === 2 && path[0] === 'connections') return // A URL is filled in by its own rules.
      const filled = fillVariables(node.value, variables)
      if (filled !== node.value && path[0] !== 'connections') inputs.push(filled)
      const field = ancestors.at(-2)
      if (filled !== node.value && path.at(-1) === 'constant' && isMap(field) && !field.has('varies'))
        field.set('varies', true)
      node.value = filled !== node.value && NUMBER_KEYS.has(path.at(-1) ?? '') ? Number(filled) : filled
    },
  })
  try {
    return { value: document.toJS(), inputs }
  } catch {
    throw usageError(
      'The file is not valid YAML: an alias has no anchor, or there are too many. Quote a value that starts with *.',
    )
  }
}

function readJob(path: string, given: Variables): Job {
  const variables = { ...process.env, ...given }
  let text: string
  try {
    text = readFileSync(path, 'utf8')
  } catch {
    throw usageError('The file cannot be read. Check its path.')
  }
  const { value: content, inputs } = parseText(text, variables)
  const { connections: written, ...parsed } = parseOrThrow(jobFileSchema, content)
  const [first, second, third] = parsed.nodes
  const needsEdge = parsed.edges.length === 0 && first?.kind === 'source' && second?.kind === 'sink' && !third
  const document = needsEdge
    ? { ...parsed, edges: [{ from: first.id, fromPort: 'out', to: second.id, toPort: 'in' }] }
    : parsed

  const connections = Object.fromEntries(
    Object.entries(written).map(([name, value]): [string, Connection] => {
      if (typeof value === 'string') return [name, connectionFromUrl(value, `Connection "${name}"`, variables)]
      const { connector, ...options } = value
      return [name, checkedConnection(connector, options)]
    }),
  )
  const faults = [
    ...checkJob(document).map((problem) => problemText(problem, 'en')),
    ...connectionsOf(document)
      .filter((name) => !Object.hasOwn(connections, name))
      .map((name) => `"${name}" is not under "connections".`),
  ]
  if (faults.length > 0) throw usageError(faults.join(' '))
  return {
    // A run with other inputs has other rows to load, so it must not resume this one.
    identity: [realpathSync(path), inputs, document.nodes.map(({ connection }) => placeOf(connections[connection]!))],
    document,
    connections,
  }
}

/** Reads and checks a job file without connecting. Errors start with its path. */
export function loadJobFile(path: string, variables: Variables): Job {
  try {
    return readJob(path, variables)
  } catch (error) {
    throw error instanceof PenstockError ? usageError(`${path}: ${error.message}`) : error
  }
}
