// An incremental table whose target cannot be read. The marks of its last window stand in for the target's rows.
import { say, type CursorStatus, type Localized, type StateReader, type TableMapping } from '@penstock/core'
import { Cursor } from '../incremental/cursor.ts'
import { positionOf } from '../incremental/position.ts'
import { RejectedTracker } from '../incremental/rejected-range.ts'
import { relationOf, type Unit } from '../plan/units.ts'
import type { RunContext } from '../run/context.ts'
import { SentLog } from '../state/sent-log.ts'
import { SentWindows, type SentWindow } from '../state/sent-windows.ts'
import { rowsFrom, takeMarks } from './marks.ts'
import type { Outbox } from './outbox.ts'

/** Marks are copied this many at a time. */
const ROWS_PER_SAVE = 20_000

function readingNotice(window: SentWindow | undefined, silent: boolean): Localized {
  if (silent) return say('starting from now: the rows already there are not sent.', '从现在开始：已有的行不会发送。')
  if (window?.floor === undefined)
    return say('reading every row, since no watermark limits it.', '没有可用的水位，将读取全部数据。')
  const { bound, floor } = window
  return say(`the watermark is ${bound}; reading from ${floor}.`, `水位为 ${bound}，从 ${floor} 开始读取。`)
}

async function copyMarks(from: SentLog, into: SentLog, floor: number): Promise<void> {
  let saves: Promise<void>[] = []
  let count = 0
  for await (const marks of from.read()) {
    const rows = rowsFrom(marks, floor)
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
  const position = (text: string | undefined): number => Number(positionOf(text, cursor.source.type) ?? -Infinity)
  const logOf = (log: number): SentLog => new SentLog(store, windows.logFolder(log))
  /** It counts only once a window that names it is saved. */
  const newLog = async (from: SentWindow | undefined, floor: string | undefined): Promise<number> => {
    const log = logOf(windows.unusedLog)
    await journal.confirm()
    await log.clear()
    if (from) await copyMarks(logOf(from.log), log, position(floor))
    return windows.unusedLog
  }
  const save = async (window: SentWindow): Promise<void> => {
    for (const log of await windows.save(window)) await logOf(log).clear()
  }

  const found = windows.own ?? windows.latest
  // A floor that the cursor's type no longer reads is as good as none.
  const earlier = found?.floor === undefined || cursor.parse(found.floor) !== undefined ? found : undefined
  const silent = action.kind === 'adopt' || (!earlier && unit.into.node.firstRun === 'from-now')
  const greatest = await cursor.greatestSoFar(unit.from.source, relationOf(unit))
  const edge = greatest === undefined ? undefined : cursor.windowBelow(greatest)?.source.from
  const oldFloor = earlier?.floor && cursor.parse(earlier.floor)
  const floor = position(edge) > position(oldFloor) ? edge : oldFloor
  const bound = position(greatest) > position(earlier?.bound) ? greatest : earlier?.bound
  const isOwn = earlier !== undefined && earlier === found && windows.own !== undefined
  const window: SentWindow = isOwn ? earlier : { ...earlier, log: await newLog(earlier, oldFloor) }
  // A start from now that is cut short has not happened.
  if (!silent) await save(window)
  progress.logTable(unit, 'info', readingNotice(earlier, silent))

  const from = silent ? floor : oldFloor
  const tracker = new RejectedTracker(cursor, earlier?.rejected)
  return {
    feed: {
      where: from === undefined ? undefined : [{ column: cursor.source.name, from, orNull: true }],
      admit: (rejection) => (tracker.add(rejection) && !silent ? 'count' : 'known'),
    },
    log: logOf(window.log),
    keptFrom: position(floor),
    silent,
    async close() {
      const log = floor === oldFloor || (silent && !isOwn) ? window.log : await newLog(window, floor)
      await save({ log, bound, floor, rejected: tracker.range(true) })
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
    cursor: String(unit.cursor),
    watermark: window?.bound,
    readsFrom: window?.floor,
    sends: window || unit.into.node.firstRun !== 'from-now' ? 'new-rows' : 'nothing-yet',
    canAdopt: true,
    unindexed: [],
    rejectedWaiting: 0,
  }
}
