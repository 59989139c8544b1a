import { manifestOf } from '@penstock/connectors'
import {
  checkJob,
  databaseSyncJob,
  optionFields,
  PenstockError,
  type Connection,
  type CreateMode,
  type SinkNode,
  type WriteMode,
} from '@penstock/core'
import { connectionFromUrl } from './connection-url.ts'
import { execute, type Job } from './execute.ts'
import type { RunFlags } from './flags.ts'
import { usageError } from './usage-error.ts'

const STDOUT = '-'

export interface SyncFlags extends RunFlags {
  readonly from: string
  readonly to: string
  readonly tables?: string
  readonly mode?: WriteMode
  readonly parallelism?: number
  readonly splitColumn?: string
  readonly timeZone?: string
  readonly cursor?: string
  readonly lookback?: number
  readonly key?: string
  readonly create?: CreateMode
  readonly onSchemaChange?: SinkNode['onSchemaChange']
  readonly errorLimit?: number
  readonly errorRatio?: number
}

/** Where a connection leads. A new password or user does not make a new job. */
export function placeOf({ connector, options }: Connection): unknown[] {
  const manifest = manifestOf(connector)
  const names = [
    ...optionFields(manifest)
      .filter(({ address }) => address)
      .map(({ name }) => name),
    ...manifest.levels,
  ]
  return [connector, ...names.map((name) => options[name])]
}

function localTimeZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC'
}

function namesIn(list: string | undefined, flag: string): string[] | undefined {
  const names = list
    ?.split(',')
    .map((name) => name.trim())
    .filter(Boolean)
  if (names?.length === 0) throw usageError(`${flag} names nothing. List some names, or leave it out.`)
  return names && [...new Set(names)]
}

function syncJob(flags: SyncFlags): Job {
  const { mode, create, onSchemaChange, cursor, lookback, splitColumn, parallelism } = flags
  const connections = {
    from: connectionFromUrl(flags.from, '--from', process.env),
    to: flags.to === STDOUT ? { connector: 'console', options: {} } : connectionFromUrl(flags.to, '--to', process.env),
  }
  const [names, keys] = [namesIn(flags.tables, '--tables'), namesIn(flags.key, '--key')]
  if (keys && !names) throw usageError('--key needs --tables, to say which tables have that key.')
  if (lookback !== undefined && !cursor) throw usageError('--lookback needs --cursor.')
  const document = databaseSyncJob({
    source: {
      connection: 'from',
      allTables: !names,
      tables: names?.map((name) => ({ name })),
      splitColumn,
      cursor,
      lookback: { seconds: lookback, days: lookback, steps: lookback },
    },
    sink: {
      connection: 'to',
      mode,
      create,
      onSchemaChange,
      tables: keys && names?.map((source) => ({ source, keys })),
    },
    settings: {
      parallelism,
      timeZone: flags.timeZone ?? localTimeZone(),
      errorLimit: { rows: flags.errorLimit, ratio: flags.errorRatio },
    },
  })
  const [problem] = checkJob(document)
  if (problem) throw PenstockError.from(problem)
  const route = [placeOf(connections.from), placeOf(connections.to)]
  return {
    identity: [...route, names?.toSorted()],
    zone: { keptFor: route, given: flags.timeZone !== undefined },
    document,
    connections,
  }
}

export function sync(flags: SyncFlags): Promise<number> {
  if (flags.to !== STDOUT) return execute(syncJob(flags), flags)
  if (flags.json || flags.verify || flags.cursor)
    throw usageError('--to - only prints rows. It takes no --json or --cursor, and cannot be verified.')
  // One table after another, and every table every time.
  return execute(syncJob({ ...flags, parallelism: 1 }), { ...flags, startOver: true })
}
