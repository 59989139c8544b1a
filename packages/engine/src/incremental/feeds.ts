import { PenstockError, say, type DeviceHead, type RunAction, type TableMapping } from '@penstock/core'
import { comparisonOf } from '../compare/comparison.ts'
import { relationOf, type Unit } from '../plan/units.ts'
import type { RunContext } from '../run/context.ts'
import type { Feed } from '../run/feed.ts'
import type { CursorState } from '../state/cursor-states.ts'
import { nextRecipes, type TableMemory } from '../state/table-memory.ts'
import { deviceBounds, deviceWindow, groupDevices, latestOf } from './device-windows.ts'
import { Cursor, type Window } from './cursor.ts'
import { positionOf } from './position.ts'
import { RejectedTracker } from './rejected-range.ts'
import { targetHasRows, watermarkOf } from './watermark.ts'

/** Upsert simply fills a new column in; only append must recognise the row as it was first written. */
async function lateColumns(unit: Unit, { memories }: RunContext): Promise<TableMemory['late']> {
  return unit.into.node.mode === 'append' ? (await memories.get(unit)).late : []
}

/** The source's greatest cursor that is not in the future and, for time series, each device's. */
export async function sourceBounds(unit: Unit, cursor: Cursor): Promise<{ bound?: string; heads?: DeviceHead[] }> {
  const [{ source }, relation] = [unit.from, relationOf(unit)]
  const { series } = relation.schema
  if (series?.time !== cursor.source.name || series.device.length === 0 || !source.latestByDevice)
    return { bound: await cursor.greatestSoFar(source, relation) }
  const heads = await source.latestByDevice(relation, await cursor.now(source))
  return { bound: latestOf(heads, cursor), heads }
}

async function windowFeed(
  unit: Unit,
  mapping: TableMapping,
  window: Window | undefined,
  context: RunContext,
): Promise<Feed> {
  const late = await lateColumns(unit, context)
  const { redone } = nextRecipes(await context.memories.get(unit), mapping)
  return {
    where: window && [window.source],
    comparison: comparisonOf(unit, mapping, { window: window?.target, late, redone, forgiving: true }),
  }
}

function trackingRejects(
  unit: Unit,
  tracker: RejectedTracker,
  { cursors }: RunContext,
  counts: 'count' | 'keep',
): Feed {
  return {
    admit: (rejection) => (tracker.add(rejection) ? counts : 'known'),
    async beforeCommit(earlierRejects) {
      tracker.addUnseen(earlierRejects)
      const rejected = tracker.range(false)
      if (rejected && counts === 'count') await cursors.change(unit, { rejected })
    },
    afterCommit: () => cursors.change(unit, { rejected: tracker.range(true) }),
  }
}

export interface IncrementalPlan {
  readonly feed: Feed
  readonly state: CursorState
  readonly watermark: string | undefined
  readonly window: Window | undefined
}

/** What an incremental run would read now. It changes nothing. */
export async function planIncrement(unit: Unit, mapping: TableMapping, context: RunContext): Promise<IncrementalPlan> {
  const { cursors, settings } = context
  const cursor = new Cursor(unit, mapping, settings.timeZone)
  const state = await cursors.get(unit)
  const [{ bound, heads }, watermark] = await Promise.all([
    sourceBounds(unit, cursor),
    watermarkOf(unit, mapping, cursor, state),
  ])
  const window = watermark === undefined ? undefined : cursor.windowBelow(watermark)
  const compares = watermark !== undefined || (await targetHasRows(unit))
  // Into an empty target every row is judged afresh.
  const tracker = new RejectedTracker(cursor, compares ? state.rejected : undefined)
  const late = await lateColumns(unit, context)
  const { redone } = nextRecipes(await context.memories.get(unit), mapping)
  const groups = heads && watermark !== undefined ? groupDevices(heads, state.devices, watermark, cursor) : undefined
  const feed: Feed = {
    ...(compares && (await windowFeed(unit, mapping, window, context))),
    windows: groups?.map((group) => deviceWindow(group, unit, mapping, { late, redone })),
    restarts: heads !== undefined,
    ...trackingRejects(unit, tracker, context, 'count'),
    bound,
    afterCommit: (_receipt, noted) =>
      cursors.change(unit, { bound: noted, devices: heads && deviceBounds(heads), rejected: tracker.range(true) }),
  }
  return { feed, state, watermark, window }
}

/**
 * Lowers the bound to the watermark, before anything is written. Rows that then arrive out of order, as a reloaded
 * range does in an emptied target, cannot make it seem that all before them are there.
 */
export async function lowerBound(unit: Unit, mapping: TableMapping, { cursors, settings }: RunContext): Promise<void> {
  const cursor = new Cursor(unit, mapping, settings.timeZone)
  const state = await cursors.get(unit)
  const watermark = await watermarkOf(unit, mapping, cursor, state)
  if (watermark === undefined || watermark !== cursor.toTarget(state.bound))
    await cursors.change(unit, { bound: cursor.toSource(watermark) })
}

function parseEnd(cursor: Cursor, text: string | undefined, isLast: boolean): string | undefined {
  if (text === undefined) return undefined
  // A day given as the end of a range of times means all of that day.
  const value = cursor.parse(isLast && /^\d{4}[-/]\d\d?[-/]\d\d?$/.test(text) ? `${text} 23:59:59.999999` : text)
  if (value !== undefined) return value
  const { name, nativeType } = cursor.source
  throw new PenstockError(
    'invalid',
    say(
      `"${text}" is not a value of the cursor "${name}" (${nativeType}).`,
      `“${text}”不是增量字段“${name}”（${nativeType}）的有效值。`,
    ),
    say(
      'Write a time as 2024-01-31 23:59:59, a date as 2024-01-31, or a whole number.',
      '时间请写成 2024-01-31 23:59:59，日期写成 2024-01-31，或填写整数。',
    ),
  )
}

/** Reads a range again and writes what the target lacks of it. The bound is left alone. */
export async function reloadFeed(
  unit: Unit,
  mapping: TableMapping,
  action: Extract<RunAction, { kind: 'reload' | 'retry-rejected' }>,
  context: RunContext,
): Promise<Feed> {
  const cursor = new Cursor(unit, mapping, context.settings.timeZone)
  const state = await context.cursors.get(unit, true)
  if (action.kind === 'retry-rejected') {
    const window = cursor.windowBetween(state.rejected?.from, state.rejected?.through, true)
    // What is still rejected takes the old range's place. The error limit has already let those rows pass.
    return {
      ...(await windowFeed(unit, mapping, window, context)),
      ...trackingRejects(unit, new RejectedTracker(cursor, undefined), context, 'keep'),
    }
  }
  const [from, through] = [parseEnd(cursor, action.from, false), parseEnd(cursor, action.through, true)]
  const [start, end] = [positionOf(from, cursor.source.type), positionOf(through, cursor.source.type)]
  if (start !== undefined && end !== undefined && start > end) {
    throw new PenstockError(
      'invalid',
      say('The range ends before it starts.', '范围的结束值小于起始值。'),
      say('Swap its ends.', '请交换起止值。'),
    )
  }
  const window = cursor.windowBetween(from, through, false)
  return {
    ...(await windowFeed(unit, mapping, window, context)),
    ...trackingRejects(unit, new RejectedTracker(cursor, state.rejected), context, 'count'),
  }
}
