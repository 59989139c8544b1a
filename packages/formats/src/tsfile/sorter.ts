// Puts any number of points in order, in bounded memory.
import { batchBytes, takeRows, type Batch, type Column, type LogicalType } from '@penstock/core'
import { concatColumns, sliceColumn } from '../columnar/rows.ts'
import { compareTimes, halvesOf, mergedValues, pointOrder, pointStarts } from '../series/order.ts'
import { Spill, type Spilt } from './spill.ts'

/** Of each run, one block of this size is in memory while they are merged. */
const BLOCK_BYTES = 256 << 10
const SLICE_BYTES = 4 << 20

/** Its first column has each row's device number, in 32 bits, and its second the time, in 64. */
export type Points = Batch

export function devicesOf({ columns: [devices], length }: Points): Int32Array {
  return new Int32Array(devices!.data.buffer, devices!.data.byteOffset, length)
}

export function slicePoints({ columns }: Points, start: number, end: number): Points {
  return { length: end - start, columns: columns.map((column) => sliceColumn(column, start, end)) }
}

export function joinBatches(batches: readonly Batch[]): Batch {
  const length = batches.reduce((sum, batch) => sum + batch.length, 0)
  return {
    length,
    columns: batches[0]!.columns.map((_, place) => concatColumns(batches.map(({ columns }) => columns[place]!))),
  }
}

interface Run {
  readonly blocks: Spilt[]
  head?: Points
}

/** Compares row `i` of `a` with the last row of `b`. */
function againstLast(a: Points, b: Points): (i: number) => number {
  const [devices, times, last] = [devicesOf(a), halvesOf(a.columns[1]!), b.length - 1]
  const [device, lastTimes] = [devicesOf(b)[last]!, halvesOf(b.columns[1]!)]
  return (i) => devices[i]! - device || compareTimes(times, i, lastTimes, last)
}

/** How many rows are not after the last one of `limit`. */
function countThrough(points: Points, limit: Points): number {
  const compare = againstLast(points, limit)
  let [low, high] = [0, points.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (compare(middle) <= 0) low = middle + 1
    else high = middle
  }
  return low
}

export class PointSorter {
  /** Rows that fell on an earlier one's point. */
  merged = 0
  bufferedBytes = 0
  private readonly types: readonly LogicalType[]
  private readonly spill: Spill
  private readonly runs: Run[] = []
  /** By column, so that each can be freed as soon as it has been joined. */
  private pieces: Column[][] = []

  constructor(types: readonly LogicalType[]) {
    this.types = types
    this.spill = new Spill(types)
  }

  add(points: Points): void {
    for (const [place, column] of points.columns.entries()) (this.pieces[place] ??= []).push(column)
    this.bufferedBytes += batchBytes(points)
  }

  /** Moves what is in memory to disk, in order. */
  async flush(): Promise<void> {
    const blocks: Spilt[] = []
    for (const block of this.takeSorted(BLOCK_BYTES)) blocks.push(await this.spill.put(block))
    if (blocks.length > 0) this.runs.push({ blocks: blocks.reverse() })
  }

  /** Each point once. */
  async *sorted(): AsyncGenerator<Points> {
    if (this.runs.length === 0) return yield* this.takeSorted(SLICE_BYTES)
    try {
      await this.flush()
      for (let more = true; more;) {
        while (this.bufferedBytes < SLICE_BYTES && (more = await this.takeFromRuns()));
        yield* this.takeSorted(Infinity)
      }
    } finally {
      await this.spill.close()
    }
  }

  /** Takes every row up to the end of the block that ends first, earlier runs first. */
  private async takeFromRuns(): Promise<boolean> {
    let limit: Points | undefined
    for (const run of this.runs) {
      if (!run.head && run.blocks.length > 0) run.head = await this.spill.get(run.blocks.pop()!)
      if (run.head && (!limit || againstLast(run.head, limit)(run.head.length - 1) < 0)) limit = run.head
    }
    if (!limit) return false
    for (const run of this.runs) {
      const count = run.head ? countThrough(run.head, limit) : 0
      if (!run.head || count === 0) continue
      this.add(slicePoints(run.head, 0, count))
      run.head = count < run.head.length ? slicePoints(run.head, count, run.head.length) : undefined
    }
    return true
  }

  private *takeSorted(sliceBytes: number): Generator<Points> {
    if (this.pieces.length === 0) return
    const columns = this.types.map(() => concatColumns(this.pieces.shift()!))
    const all = { length: columns[0]!.length, columns }
    const step = Math.ceil(Math.min(sliceBytes / this.bufferedBytes, 1) * all.length)
    this.bufferedBytes = 0
    const [devices, times] = [devicesOf(all), halvesOf(columns[1]!)]
    const order = pointOrder(devices, times)
    const starts = pointStarts(order, devices, times)
    const count = starts ? starts.length - 1 : all.length
    this.merged += all.length - count
    for (let first = 0; first < count; first += step) {
      const end = Math.min(first + step, count)
      yield starts
        ? {
            length: end - first,
            columns: columns.map((column) => mergedValues(column, order, starts.subarray(first, end + 1))),
          }
        : takeRows(all, order.subarray(first, end))
    }
  }
}
