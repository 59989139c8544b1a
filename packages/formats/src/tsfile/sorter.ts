// Puts any number of points in order, in bounded memory.
import { batchBytes, isPresent, makeColumn, newBitmap, setBit, takeColumn, widthOf } from '@penstock/core'
import type { Batch, Column, LogicalType } from '@penstock/core'
import { concatColumns, sliceRows } from '../columnar/rows.ts'
import { compareTimes, halvesOf, mergedValues, pointOrder, pointStarts } from '../series/order.ts'
import { Spill, type Spilt } from './spill.ts'

/** Later runs are smaller, since the memory of the one before is not freed at once. */
const RUN_BYTES = { first: 96 << 20, later: 48 << 20 }
/** Of each run, one block of this size is in memory while they are merged. */
const BLOCK_BYTES = 256 << 10
const SLICE_BYTES = 4 << 20

/** Its first column has each row's device number, in 32 bits, and its second the time, in 64. */
export type Points = Batch

export function devicesOf({ columns: [devices], length }: Points): Int32Array {
  return new Int32Array(devices!.data.buffer, devices!.data.byteOffset, length)
}

function scatter(from: Int32Array, to: Int32Array, places: Int32Array): void {
  if (from.length === places.length) for (let i = 0; i < places.length; i++) to[places[i]!] = from[i]!
  else {
    for (let i = 0; i < places.length; i++) {
      to[2 * places[i]!] = from[2 * i]!
      to[2 * places[i]! + 1] = from[2 * i + 1]!
    }
  }
}

/** `places` is the reverse of `order`. Numbers go straight to theirs, which saves joining them and reading them at random. */
function inOrder(pieces: readonly Column[], order: Int32Array, places: Int32Array): Column {
  const [{ type }, { length }] = [pieces[0]!, order]
  if (widthOf(type) === 0) return takeColumn(concatColumns(pieces), order)
  const words = new Int32Array((length * widthOf(type)) / 4)
  const validity = pieces.some((piece) => piece.validity) ? newBitmap(length) : undefined
  let first = 0
  for (const piece of pieces) {
    const own = places.subarray(first, (first += piece.length))
    scatter(halvesOf(piece), words, own)
    for (let row = 0; validity && row < own.length; row++)
      if (isPresent(piece.validity, row)) setBit(validity, own[row]!)
  }
  return makeColumn({ type, length, validity, data: new Uint8Array(words.buffer) })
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

  get isFull(): boolean {
    return this.bufferedBytes > (this.runs.length === 0 ? RUN_BYTES.first : RUN_BYTES.later)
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
      this.add(sliceRows(run.head, 0, count))
      run.head = count < run.head.length ? sliceRows(run.head, count, run.head.length) : undefined
    }
    return true
  }

  private *takeSorted(sliceBytes: number): Generator<Points> {
    if (this.pieces.length === 0) return
    const [numbers, times] = this.pieces.slice(0, 2).map((pieces) => halvesOf(concatColumns(pieces)))
    const order = pointOrder(numbers!, times!)
    const places = new Int32Array(order.length)
    for (let i = 0; i < order.length; i++) places[order[i]!] = i
    const columns = this.types.map(() => inOrder(this.pieces.shift()!, order, places))
    const all = { length: order.length, columns }
    const step = Math.ceil(Math.min(sliceBytes / this.bufferedBytes, 1) * all.length)
    this.bufferedBytes = 0
    for (let i = 0; i < order.length; i++) order[i] = i
    const starts = pointStarts(order, devicesOf(all), halvesOf(columns[1]!))
    const count = starts ? starts.length - 1 : all.length
    this.merged += all.length - count
    for (let first = 0; first < count; first += step) {
      const end = Math.min(first + step, count)
      yield starts
        ? {
            length: end - first,
            columns: columns.map((column) => mergedValues(column, order, starts.subarray(first, end + 1))),
          }
        : sliceRows(all, first, end)
    }
  }
}
