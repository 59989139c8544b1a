// A batch's rows as points: by device, in time order, one for each time.
import { comparer, isPresent, takeColumn, takeRows, textColumn, textsOf } from '@penstock/core'
import type { Batch, Column, StoredRows, Storing } from '@penstock/core'
import { Devices } from '@penstock/formats/series/devices'
import { halvesOf, mergedValues, pointOrder, pointStarts } from '@penstock/formats/series/order'
import { toStored } from '@penstock/formats/series/stored'
import { layoutOf, type Layout } from './layout.ts'

export interface Points {
  readonly batch: Batch
  /** By row, its device's number. */
  readonly devices: Int32Array
  /** By row, the two halves of its time. */
  readonly times: Int32Array
  /** The rows that count. */
  readonly order: Int32Array
}

/** Gives rows their times, where no column does. */
export type Clock = (devices: Int32Array) => Int32Array

/** Each device's rows follow each other by one tick, from `start`. */
export function countingClock(start: bigint): Clock {
  const [low, high] = [Number(BigInt.asUintN(32, start)), Number(start >> 32n)]
  const counts: number[] = []
  return (devices) => {
    const times = new Int32Array(devices.length * 2)
    for (let row = 0; row < devices.length; row++) {
      const ticks = counts[devices[row]!] ?? 0
      counts[devices[row]!] = ticks + 1
      times[2 * row] = low + ticks
      times[2 * row + 1] = high + Math.floor((low + ticks) / 2 ** 32)
    }
    return times
  }
}

export function timeOf({ times }: Pick<Points, 'times'>, row: number): bigint {
  return (BigInt(times[2 * row + 1]!) << 32n) | BigInt(times[2 * row]! >>> 0)
}

function inLowerCase(column: Column): Column {
  const names = new Devices()
  const numbers = names.numbersOf(column.length, [column])
  const lower = names.tags.map(([name]) => name!.toLowerCase())
  return lower.every((name, i) => name === names.tags[i]![0]) ? column : takeColumn(textColumn(lower), numbers)
}

export function pointsOf(given: Batch, layout: Layout, numbering: Devices, clock?: Clock): Points {
  const { details, namer, device, time } = layout
  const names = details.model === 'table' && namer !== undefined ? inLowerCase(given.columns[namer]!) : undefined
  const batch =
    names && names !== given.columns[namer!] ? { ...given, columns: given.columns.with(namer!, names) } : given
  const devices = numbering.numbersOf(
    batch.length,
    device.map((place) => batch.columns[place]!),
  )
  const times = time === undefined ? clock!(devices) : halvesOf(toStored(batch.columns[time]!))
  return { batch, devices, times, order: pointOrder(devices, times) }
}

/** The tree model keeps nothing of a row whose every value is NULL. */
export function withoutEmpty(points: Points, { details, fields }: Layout): Points {
  const bitmaps = fields.map(({ place }) => points.batch.columns[place]!.validity)
  if (details.model !== 'tree' || bitmaps.includes(undefined)) return points
  const any = new Uint8Array((points.batch.length + 7) >> 3)
  for (const bitmap of bitmaps) for (let i = 0; i < any.length; i++) any[i]! |= bitmap![i]!
  return { ...points, order: points.order.filter((row) => isPresent(any, row)) }
}

/** The rows of each point become one. `rows` has the last of each. */
export function merged(points: Points): Points & { readonly rows?: Int32Array } {
  const { batch, devices, times, order } = points
  const starts = pointStarts(order, devices, times)
  if (!starts) return points
  const rows = starts.subarray(1).map((end) => order[end - 1]!)
  return {
    batch: { length: rows.length, columns: batch.columns.map((column) => mergedValues(column, order, starts)) },
    devices: rows.map((row) => devices[row]!),
    times: new Int32Array(rows.length * 2).map((_, i) => times[2 * rows[i >> 1]! + (i & 1)]!),
    order: rows.map((_, point) => point),
    rows,
  }
}

/** Whether row `i` of `a` is later than row `j` of `b`. NULL is before any value. */
export function laterThan(a: Column, b: Column): (i: number, j: number) => boolean {
  const compare = comparer(a, b)
  return (i, j) => isPresent(a.validity, i) && (!isPresent(b.validity, j) || compare(i, j) > 0)
}

/** One whole row for each point: the greatest by the column at `by`, and otherwise the last. */
export function latestOnly(points: Points, by: number | undefined): Points {
  const { batch, devices, times, order } = points
  const starts = pointStarts(order, devices, times)
  if (!starts) return points
  const isLater = by === undefined ? () => false : laterThan(batch.columns[by]!, batch.columns[by]!)
  const kept = starts.subarray(1).map((end, point) => {
    let best = order[starts[point]!]!
    for (let i = starts[point]! + 1; i < end; i++) if (!isLater(best, order[i]!)) best = order[i]!
    return best
  })
  return { ...points, order: kept }
}

export function storedRows(batch: Batch, { target, columns, merges, skips }: Storing): StoredRows | undefined {
  const layout = layoutOf(target, columns)
  const all = pointsOf(batch, layout, new Devices(), countingClock(0n))
  const kept = skips ? withoutEmpty(all, layout) : all
  const points: ReturnType<typeof merged> = merges ? merged(kept) : kept
  if (points.rows) return { batch: points.batch, rows: [...points.rows] }
  if (points.batch === batch && points.order.length === batch.length) return undefined
  const rows = Array.from(points.order.toSorted())
  return { batch: takeRows(points.batch, rows), rows }
}

/** The distinct texts of some rows of a column. */
export function distinctTexts(column: Column, rows: ArrayLike<number>): (string | null)[] {
  return [...new Set(textsOf(takeColumn(column, rows)))]
}
