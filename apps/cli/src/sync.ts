import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { manifestOf } from '@penstock/connectors'
import {
  BUILT_IN_PARAMETERS,
  checkJob,
  databaseSyncJob,
  isTimeZone,
  optionFields,
  optionsFrom,
  Parameters,
  PenstockError,
  type Connection,
  type CreateMode,
  type RunInputs,
  type SinkNode,
  type UrlParts,
  type WriteMode,
} from '@penstock/core'
import { parseFileName } from '@penstock/formats/options'
import { parseUrl, STDOUT } from './connection-url.ts'
import { execute, type Job } from './execute.ts'
import { partitionOf, timeOf, type RunFlags } from './flags.ts'
import { usageError } from './usage-error.ts'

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
  readonly where?: string
  readonly create?: CreateMode
  readonly onSchemaChange?: SinkNode['onSchemaChange']
  readonly errorLimit?: number
  readonly errorRatio?: number
  readonly partition?: readonly string[]
  readonly overwrite?: SinkNode['overwrite']
  readonly onlyNewFiles?: boolean
  readonly round?: boolean
}

/** Where a connection leads. A new password or user does not make a new job. */
export function placeOf({ connector, options }: Connection): unknown[] {
  const manifest = manifestOf(connector)
  const fields = optionFields(manifest)
  // A webhook's secret is its address.
  const isAllSecret = !fields.some(({ address }) => address) && manifest.sink?.messages !== undefined
  const names = [
    ...fields.filter(({ address, secret }) => (isAllSecret ? secret : address)).map(({ name }) => name),
    ...manifest.levels,
  ]
  return [connector, ...names.map((name) => options[name])]
}

export function localTimeZone(): string {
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

/** Such a name was meant for a file, and would become a folder of Parquet. */
function checkTargetName({ connection: { connector, options }, tableSettings }: UrlParts): void {
  const path = String(options.path)
  const name = basename(path)
  if (connector !== 'file' || !/.\.[a-z][a-z\d]{1,6}$/i.test(name) || parseFileName(name).format) return
  if (Object.keys(tableSettings).some((key) => key.toLowerCase() === 'format') || existsSync(path)) return
  throw usageError(
    `"${name}" has no ending that Penstock writes. Use one such as .csv, .xlsx or .parquet, or add ?format=parquet for a folder.`,
  )
}

function syncJob(flags: SyncFlags): Job {
  const { mode, create, onSchemaChange, cursor, lookback, splitColumn, parallelism } = flags
  const timeZone = flags.timeZone ?? localTimeZone()
  if (!isTimeZone(timeZone)) throw usageError('--time-zone takes a zone name such as UTC or Asia/Shanghai.')
  const parameters =
    flags.variable &&
    Object.entries(flags.variable).flatMap(([name, value]) =>
      BUILT_IN_PARAMETERS.includes(name) ? [] : { name, value },
    )
  const usual = { parameters: flags.variable, jobName: 'sync', jobId: 'sync' }
  const inputs = { ...usual, time: timeOf(flags, timeZone), runId: randomUUID() }
  const endsAt = (when: RunInputs, zone: string): [UrlParts, UrlParts] => {
    const values = new Parameters({ parameters, settings: { timeZone: zone } }, when)
    const context = { variables: { ...process.env, ...values.values }, folder: process.cwd(), parameters: values }
    return [parseUrl(flags.from, { ...context, what: '--from' }), parseUrl(flags.to, { ...context, what: '--to' })]
  }
  const [from, to] = endsAt(inputs, timeZone)
  checkTargetName(to)
  const connections = { from: from.connection, to: to.connection }
  const manifests = { from: manifestOf(from.connection.connector), to: manifestOf(to.connection.connector) }
  const [names, keys] = [namesIn(flags.tables, '--tables'), namesIn(flags.key, '--key')]
  if (keys && !names) throw usageError('--key needs --tables, to say which tables have that key.')
  if (flags.where !== undefined && !names) throw usageError('--where needs --tables, to say which tables it filters.')
  if (lookback !== undefined && !cursor) throw usageError('--lookback needs --cursor.')
  const document = databaseSyncJob({
    source: {
      connection: 'from',
      allTables: !names,
      tables: names?.map((name) => ({ name, filter: flags.where })),
      splitColumn,
      cursor,
      lookback: { seconds: lookback, days: lookback, steps: lookback },
      onlyNewFiles: flags.onlyNewFiles,
      options: optionsFrom(from.tableSettings, manifests.from, 'source'),
    },
    sink: {
      connection: 'to',
      mode,
      create,
      onSchemaChange,
      partitions: flags.partition?.map(partitionOf),
      overwrite: flags.overwrite,
      round: flags.round,
      options: optionsFrom(to.tableSettings, manifests.to, 'sink'),
      tables: keys && names?.map((source) => ({ source, keys })),
    },
    settings: {
      parallelism,
      timeZone,
      errorLimit: { rows: flags.errorLimit, ratio: flags.errorRatio },
    },
    parameters,
  })
  const [problem] = checkJob(document, (id) => manifests[id as keyof typeof manifests])
  if (problem) throw PenstockError.from(problem)
  const route = [placeOf(connections.from), placeOf(connections.to)]
  return {
    // What was sent as messages is remembered by job, and naming one more table must not send the others again.
    identity: [...route, manifests.to.sink?.messages && flags.cursor ? 'incremental' : names?.toSorted()],
    zone: {
      // At one fixed time, so that a path which names the day keeps its zone from day to day.
      keptFor: endsAt({ ...usual, time: 0 }, 'UTC').map(({ connection }) => placeOf(connection)),
      given: flags.timeZone !== undefined,
      jobIn: (kept) => syncJob({ ...flags, timeZone: kept }),
    },
    document,
    connections,
    inputs,
  }
}

export function sync(flags: SyncFlags): Promise<number> {
  if (flags.to !== STDOUT) return execute(syncJob(flags), flags)
  if (flags.json || flags.verify || flags.cursor || flags.onlyNewFiles)
    throw usageError(
      '--to - only prints rows. It takes no --json, --cursor or --only-new-files, and cannot be verified.',
    )
  // One table after another, and every table every time.
  return execute(syncJob({ ...flags, parallelism: 1 }), { ...flags, startOver: true })
}
