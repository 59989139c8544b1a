// Rows that a step only passes on stay out of DuckDB, which sees their keys and numbers. So neither their size nor
// their types matter to it.
import { nullColumn, takeRows, type Batch, type LogicalType } from '@penstock/core'
import { BatchFile, type Spooled } from '@penstock/duckdb'
import { concatBatches, sliceRows } from '@penstock/formats/columnar/rows'

/** Rows that are brought into memory together. */
const PART_BYTES = 8 << 20
/** A merge holds one block of each part. */
export const BLOCK_BYTES = 64 << 10

/** Row numbers from 0. -1 stands for a row of NULLs. */
export type Numbers = Float64Array

/** Gives the next rows of an order that was fixed in advance. */
export type Taker = (rows: Numbers) => Promise<Batch>

interface Stored {
  readonly first: number
  readonly end: number
  readonly get: Spooled
}

function placesIn(rows: Numbers, first: number, missing = 0): Int32Array {
  const places = new Int32Array(rows.length)
  for (let i = 0; i < rows.length; i++) places[i] = rows[i]! < 0 ? missing : rows[i]! - first
  return places
}

/** One part's rows, in the order in which they will be needed. */
class Run {
  readonly blocks: Spooled[] = []
  private next = 0
  private rest: Batch | undefined

  async *take(count: number): AsyncGenerator<Batch> {
    while (count > 0) {
      const block = this.rest ?? (await this.blocks[this.next++]!())
      const taken = Math.min(count, block.length)
      this.rest = taken < block.length ? sliceRows(block, taken, block.length) : undefined
      count -= taken
      yield sliceRows(block, 0, taken)
    }
  }
}

export class RowStore {
  readonly types: readonly LogicalType[]
  private readonly spool = new BatchFile(PART_BYTES)
  private readonly parts: Stored[][] = [[]]
  private partBytes = 0
  private length = 0

  constructor(types: readonly LogicalType[]) {
    this.types = types
  }

  /** Gives the number of the part that its rows are in. */
  async add(batch: Batch, bytes: number): Promise<number> {
    if (this.partBytes > 0 && this.partBytes + bytes > PART_BYTES) {
      this.parts.push([])
      this.partBytes = 0
    }
    this.partBytes += bytes
    const first = this.length
    this.length += batch.length
    this.parts.at(-1)!.push({ first, end: this.length, get: await this.spool.put(batch) })
    return this.parts.length - 1
  }

  nulls(length: number): Batch {
    return { length, columns: this.types.map((type) => nullColumn(type, length)) }
  }

  /** For numbers that never fall, and are never -1. */
  inOrder(): Taker {
    const stored = this.parts.flat()
    let place = 0
    let batch: Batch | undefined
    return async (rows) => {
      const pieces: Batch[] = []
      for (let start = 0, stop = 0; start < rows.length; start = stop) {
        for (; rows[start]! >= stored[place]!.end; place++) batch = undefined
        const { first, end, get } = stored[place]!
        let isUnbroken = true
        for (stop++; stop < rows.length && rows[stop]! < end; stop++) isUnbroken &&= rows[stop] === rows[stop - 1]! + 1
        batch ??= await get()
        const from = rows[start]! - first
        pieces.push(
          isUnbroken
            ? sliceRows(batch, from, from + stop - start)
            : takeRows(batch, placesIn(rows.subarray(start, stop), first)),
        )
      }
      return concatBatches(pieces)
    }
  }

  private async partAt(part: number): Promise<Batch> {
    return concatBatches([...(await Promise.all(this.parts[part]!.map(async ({ get }) => get()))), this.nulls(1)])
  }

  /**
   * For numbers in any order. Where the rows do not fit in memory, `byPart` must give all the numbers that will be asked
   * for but -1, sorted by part and then in that order, in lists of at most `BLOCK_BYTES` of rows.
   */
  async inAnyOrder(byPart: () => AsyncIterable<Numbers>): Promise<Taker> {
    if (this.parts.length === 1) {
      const all = await this.partAt(0)
      return async (rows) => takeRows(all, placesIn(rows, 0, all.length - 1))
    }
    const firsts = this.parts.map(([stored]) => stored!.first)
    const runs = this.parts.map(() => new Run())
    let held: { readonly part: number; readonly rows: Batch } | undefined
    for await (const rows of byPart()) {
      for (let start = 0, stop = 0; start < rows.length; start = stop) {
        const part = partOf(firsts, rows[start]!)
        while (stop < rows.length && rows[stop]! < (firsts[part + 1] ?? Infinity)) stop++
        if (held?.part !== part) held = { part, rows: await this.partAt(part) }
        runs[part]!.blocks.push(
          await this.spool.put(takeRows(held.rows, placesIn(rows.subarray(start, stop), firsts[part]!))),
        )
      }
    }
    return (rows) => this.merge(rows, firsts, runs)
  }

  private async merge(rows: Numbers, firsts: readonly number[], runs: readonly Run[]): Promise<Batch> {
    const places = new Int32Array(rows.length)
    const counts = new Int32Array(runs.length)
    for (let i = 0; i < rows.length; i++) if (rows[i]! >= 0) counts[(places[i] = partOf(firsts, rows[i]!))]!++
    const pieces = [this.nulls(1)]
    const next = new Int32Array(runs.length)
    for (let part = 0, filled = 1; part < runs.length; filled += counts[part++]!) {
      next[part] = filled
      if (counts[part]! > 0) for await (const piece of runs[part]!.take(counts[part]!)) pieces.push(piece)
    }
    for (let i = 0; i < rows.length; i++) if (rows[i]! >= 0) places[i] = next[places[i]!]!++
    return takeRows(concatBatches(pieces), places)
  }

  close(): Promise<void> {
    return this.spool.close()
  }
}

function partOf(firsts: readonly number[], row: number): number {
  let [low, high] = [0, firsts.length - 1]
  while (low < high) {
    const middle = (low + high + 1) >> 1
    if (firsts[middle]! <= row) low = middle
    else high = middle - 1
  }
  return low
}
