// An incremental table whose target cannot be read. The marks of its last window stand in for the target's rows.
import { isDeepStrictEqual } from 'node:util'
import { say, type CursorStatus, type Localized, type StateReader, type TableMapping } from '@penstock/core'
import { Cursor } from '../incremental/cursor.ts'
import { sourceBounds } from '../incremental/feeds.ts'
import { RejectedTracker } from '../incremental/rejected-range.ts'
import type { Unit } from '../plan/units.ts'
import type { RunContext } from '../run/context.ts'
import { SentLog } from '../state/sent-log.ts'
import { SentWindows, type SentWindow } from '../state/sent-windows.ts'
import { Floors } from './floors.ts'
import { takeMarks } from './marks.ts'
import type { Outbox } from './outbox.ts'

/** Marks are copied this many at a time. */
const ROWS_PER_SAVE = 20_000

function readingNotice(window: SentWindow | undefined, silent: boolean): Localized {
  if (silent) return say('starting from now: the rows already there are not sent.', '从现在开始：已有的行不会发送。')
  if (window?.floor === undefined)
    return say('reading every row, since no watermark limits it.', '没有可用的水位，将读取全部数据。')
  const { bound, floor, devices } = window
  if (devices)
    return say(
      `the watermark is ${bound}; each device is read from its own.`,
      `水位为 ${bound}，每个设备从各自的水位开始读取。`,
    )
  return say(`the watermark is ${bound}; reading from ${floor}.`, `水位为 ${bound}，从 ${floor} 开始读取。`)
}

async function copyMarks(from: SentLog, into: SentLog, floors: Floors): Promise<void> {
  let saves: Promise<void>[] = []
  let count = 0
  for await (const marks of from.read()) {
    const rows = floors.rowsAbove(marks)
    if (rows.length === 0) continue
    const save = into.append(takeMarks(marks, rows))
    save.catch(() => {}) // It is awaited below, with the others.
    saves.push(save)
    if ((count += rows.length) < ROWS_PER_SAVE) continue
    await Promise.all(saves)
    ;[saves, count] = [[], 0]
  }
  await Promise.all(saves)
}

export function windowsOf(unit: Unit, { store, journal }: RunContext): Promise<SentWindows> {
  return SentWindows.open(store, journal.jobKey, journal.work, unit)
}

export async function windowOutbox(unit: Unit, mapping: TableMapping, context: RunContext): Promise<Outbox> {
  const { store, journal, progress, settings, action } = context
  const cursor = new Cursor(unit, mapping, settings.timeZone)
  const windows = await windowsOf(unit, context)
  const logOf = (log: number): SentLog => new SentLog(store, windows.logFolder(log))
  /** It counts only once a window that names it is saved. */
  const newLog = async (from: SentWindow | undefined, floors: Floors): Promise<number> => {
    const log = logOf(windows.unusedLog)
    await journal.confirm()
    await log.clear()
    if (from) await copyMarks(logOf(from.log), log, floors)
    return windows.unusedLog
  }
  const save = async (window: SentWindow): Promise<void> => {
    for (const log of await windows.save(window)) await logOf(log).clear()
  }

  const { own, latest } = windows
  const found = own ?? latest
  const oldFloor = found?.floor && cursor.parse(found.floor)
  // A floor that the cursor's type no longer reads is as good as none.
  const earlier = found?.floor === undefined || oldFloor !== undefined ? found : undefined
  const silent = action.kind === 'adopt' || (!earlier && unit.into.node.firstRun === 'from-now')
  const { bound: greatest, heads } = await sourceBounds(unit, cursor)
  const before = new Floors({ floor: oldFloor, devices: heads && earlier?.devices }, cursor, mapping)
  const next = before.raisedTo(greatest, heads)
  const bound = next.position(greatest) > next.position(earlier?.bound) ? greatest : earlier?.bound
  const window: SentWindow = own && earlier ? earlier : { ...earlier, log: await newLog(earlier, before) }
  // A start from now that is cut short has not happened.
  if (!silent) await save(window)
  progress.logTable(unit, 'info', readingNotice(earlier, silent))

  const reading = silent ? next : before
  const tracker = new RejectedTracker(cursor, earlier?.rejected)
  return {
    feed: { ...reading.feed(heads), admit: (rejection) => (tracker.add(rejection) && !silent ? 'count' : 'known') },
    log: logOf(window.log),
    floors: { reading, next },
    silent,
    async close() {
      // A log that is not saved yet holds only what was read from the new floors.
      const isTrim = isDeepStrictEqual(before.saved, next.saved) || (silent && window !== earlier)
      const log = isTrim ? window.log : await newLog(window, next)
      await save({ log, bound, ...next.saved, rejected: tracker.range(true) })
    },
  }
}

/** What the job's next run would go on from. */
export async function sentStatus(
  unit: Unit,
  state: StateReader,
  jobKey: string | undefined,
  work: unknown,
): Promise<CursorStatus> {
  const windows = jobKey === undefined ? undefined : await SentWindows.open(state, jobKey, work, unit)
  const window = windows?.own ?? windows?.latest
  return {
    table: unit.name,
    shard: unit.shard?.value,
    target: unit.targetName,
    sink: unit.into.node.id,
    cursor: String(unit.cursor),
    watermark: window?.bound,
    readsFrom: window?.floor,
    sends: window || unit.into.node.firstRun !== 'from-now' ? 'new-rows' : 'nothing-yet',
    canAdopt: true,
    unindexed: [],
    rejectedWaiting: 0,
  }
}
