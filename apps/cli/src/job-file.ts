import { randomUUID } from 'node:crypto'
import { readFileSync, realpathSync } from 'node:fs'
import { dirname, parse, resolve } from 'node:path'
import { manifestOf } from '@penstock/connectors'
import {
  BUILT_IN_PARAMETERS,
  checkJob,
  endsOf,
  Parameters,
  PenstockError,
  type ManifestOf,
  type UrlParts,
  type Variables,
} from '@penstock/core'
import {
  atKey,
  locate,
  readConnection,
  readJobFile,
  refuseUndefinedConnections,
  TextError,
  withImpliedEdge,
  withUrlOptions,
  type WrittenConnection,
} from '@penstock/core/job-file'
import { checkedConnection, localContext, parseUrl, type LocalUrlContext } from './connection-url.ts'
import type { Job } from './execute.ts'
import { timeOf, type RunFlags } from './flags.ts'
import { placeOf } from './sync.ts'
import { usageError } from './usage-error.ts'

function placeFrom(written: WrittenConnection, context: LocalUrlContext): UrlParts {
  if (typeof written === 'string') return parseUrl(written, context)
  const { connector, options } = readConnection(written, localContext(context)).connection
  const path = resolve(context.folder, typeof options.path === 'string' ? options.path : '.')
  const connection = checkedConnection(connector, connector === 'file' ? { ...options, path } : options)
  return { connection, tableSettings: {} }
}

/** A mistyped name would leave a parameter at its usual value, and so load or replace another day's rows. */
function refuseUnused(given: Variables, declared: readonly string[], text: string): void {
  const known = [...BUILT_IN_PARAMETERS, ...declared]
  const unused = Object.keys(given).find((name) => !known.includes(name) && !text.includes(`\${${name}}`))
  if (unused !== undefined && declared.length > 0)
    throw usageError(`-i ${unused} names nothing in the file. Its parameters are ${declared.join(', ')}.`)
}

function readJob(path: string, flags: RunFlags): Job {
  const given = flags.variable ?? {}
  let text: string
  try {
    text = readFileSync(path, 'utf8')
  } catch {
    throw usageError('The file cannot be read. Check its path.')
  }
  const file = readJobFile(text, { ...process.env, ...given })
  const declared = file.document.parameters?.map(({ name }) => name) ?? []
  refuseUnused(given, declared, text)
  const names = [...BUILT_IN_PARAMETERS, ...declared]
  const inputs = {
    time: timeOf(flags, file.document.settings.timeZone),
    parameters: Object.fromEntries(Object.entries(given).filter(([name]) => names.includes(name))),
    jobName: parse(path).name,
    jobId: parse(path).name,
    runId: randomUUID(),
  }
  const parameters = atKey(file, ['parameters'], () => new Parameters(file.document, inputs))
  const folder = dirname(realpathSync(path))
  const context = { variables: { ...process.env, ...given, ...parameters.values }, folder, parameters }

  const places = new Map(
    [...file.connections].map(([name, written]): [string, UrlParts] => [
      name,
      atKey(file, ['connections', name], () => placeFrom(written, { ...context, what: `Connection "${name}"` })),
    ]),
  )
  refuseUndefinedConnections(file)
  const connections = Object.fromEntries([...places].map(([name, { connection }]) => [name, connection]))
  const document = withImpliedEdge(withUrlOptions(file, places, manifestOf))
  const manifestOfConnection: ManifestOf = (name) =>
    places.has(name) ? manifestOf(connections[name]!.connector) : undefined
  const faults = checkJob(document, manifestOfConnection).map((problem) => locate(file, problem))
  if (faults.length > 0) throw new TextError(faults)
  return {
    // A run with other variables has other rows to load, so it must not resume this one.
    identity: [
      realpathSync(path),
      file.filled,
      endsOf(document).map(({ connection }) => placeOf(connections[connection]!)),
    ],
    document,
    connections,
    inputs,
    inFile: (problems) => withPath(path, new TextError(problems.map((problem) => locate(file, problem)))),
  }
}

function withPath(path: string, error: PenstockError): string {
  const lines = error instanceof TextError ? error.lines.map(({ en }) => en) : [error.message]
  return lines.map((line) => `${path}: ${line}`).join('\n')
}

/** Reads and checks a job file without connecting. Errors start with its path. */
export function loadJobFile(path: string, flags: RunFlags): Job {
  try {
    return readJob(path, flags)
  } catch (error) {
    throw error instanceof PenstockError ? usageError(withPath(path, error)) : error
  }
}
