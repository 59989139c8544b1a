import { parseDateTime, parseOrThrow, runActionSchema, TimeZone, type Partition, type RunAction } from '@penstock/core'
import { usageError } from './usage-error.ts'

/** The flags that `sync`, `verify` and `run` share. */
export interface RunFlags {
  readonly variable?: Readonly<Record<string, string>>
  readonly at?: string
  readonly dryRun?: boolean
  readonly json?: boolean
  readonly startOver?: boolean
  readonly dataDir?: string
  readonly acceptSchemaChanges?: boolean
  readonly verify?: boolean
  readonly repair?: boolean
  readonly deleteExtras?: boolean
  readonly reload?: string
  readonly retryRejected?: boolean
  readonly reset?: boolean
  readonly adopt?: boolean
}

function reloadAction(range: string): RunAction {
  const ends = range.split('..').map((end) => end.trim() || undefined)
  if (ends.length !== 2)
    throw usageError('--reload takes FROM..THROUGH, such as 2024-01-01..2024-01-31. Either end may be left out.')
  return parseOrThrow(runActionSchema, { kind: 'reload', from: ends[0], through: ends[1] })
}

export function actionOf(flags: RunFlags): RunAction {
  const { repair, deleteExtras, acceptSchemaChanges } = flags
  if (repair && !flags.verify) throw usageError('--repair needs --verify.')
  if (deleteExtras && !repair) throw usageError('--delete-extras needs --repair.')
  const choices: (RunAction | false | undefined)[] = [
    flags.verify && { kind: 'verify', repair, deleteExtras },
    flags.reload !== undefined && reloadAction(flags.reload),
    flags.retryRejected && { kind: 'retry-rejected' },
    flags.reset && { kind: 'reset' },
    flags.adopt && { kind: 'adopt' },
  ]
  const [action, another] = choices.filter((choice) => typeof choice === 'object')
  if (another) throw usageError('Choose one of --verify, --reload, --retry-rejected, --reset and --adopt.')
  return action ?? { kind: 'sync', acceptSchemaChanges }
}

/** `region`, `day=date(created_at)`, `month=date(created_at,yyyyMM)` or `dt=VALUE`. */
export function partitionOf(text: string): Partition {
  const [, name = '', value] = /^([^=]*)(?:=(.*))?$/s.exec(text)!
  const [, source, datePart = 'yyyy-MM-dd'] = /^date\(\s*([^,]+?)\s*(?:,\s*(.+?)\s*)?\)$/i.exec(value ?? '') ?? []
  return source === undefined ? { name: name.trim(), value } : { name: name.trim(), source, datePart }
}

/** What time expressions count from, in milliseconds since 1970. */
export function timeOf({ at }: RunFlags, timeZone: string): number {
  if (at === undefined) return Date.now()
  const moment = parseDateTime(at)
  const seconds = moment && (moment.zoned ? moment.seconds : new TimeZone(timeZone).toInstant(moment.seconds))
  if (seconds === undefined)
    throw usageError(`--at takes a time that exists in ${timeZone}, such as 2024-01-31 or "2024-01-31 06:00".`)
  return seconds * 1_000
}
