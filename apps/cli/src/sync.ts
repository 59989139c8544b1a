import { manifestOf } from '@penstock/connectors/manifests'
import { databaseSyncJob, optionFields, type Connection, type WriteMode } from '@penstock/core'
import { connectionFromUrl } from './connection-url.ts'
import { execute, type Job, type RunFlags } from './execute.ts'
import { usageError } from './usage-error.ts'

export interface SyncFlags extends RunFlags {
  readonly from: string
  readonly to: string
  readonly tables?: string
  readonly mode: WriteMode
  readonly parallelism?: number
  readonly splitColumn?: string
  readonly timeZone?: string
  readonly errorLimit?: number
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

export function localTimeZone(): string {
  return Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC'
}

function syncJob(flags: SyncFlags): Job {
  const connections = {
    from: connectionFromUrl(flags.from, '--from', process.env),
    to: connectionFromUrl(flags.to, '--to', process.env),
  }
  const names =
    flags.tables === undefined
      ? undefined
      : [
          ...new Set(
            flags.tables
              .split(',')
              .map((name) => name.trim())
              .filter(Boolean),
          ),
        ]
  if (names?.length === 0) throw usageError('--tables names no table. List some, or leave it out to take them all.')
  const document = databaseSyncJob({
    source: {
      connection: 'from',
      allTables: !names,
      tables: names?.map((name) => ({ name })),
      splitColumn: flags.splitColumn,
    },
    sink: { connection: 'to', mode: flags.mode },
    settings: {
      parallelism: flags.parallelism,
      timeZone: flags.timeZone ?? localTimeZone(),
      errorLimit: { rows: flags.errorLimit },
    },
  })
  return { identity: [placeOf(connections.from), placeOf(connections.to), names?.toSorted()], document, connections }
}

export function sync(flags: SyncFlags): Promise<boolean> {
  return execute(syncJob(flags), flags)
}
