// Sorts rows by partition in bounded memory, through a temporary file, so that each partition is written once and whole.
import { randomUUID } from 'node:crypto'
import { open, rm, type FileHandle } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { batchBytes, type Batch } from '@penstock/core'
import { concatBatches, pickRows, sliceRows } from '@penstock/formats/columnar/rows'
import { localError } from '../storage/local-errors.ts'
import { inPartitionOrder } from './partitioner.ts'

const MOST_HELD_BYTES = 8 << 20
/** Merging holds one block of each run. */
const BLOCK_BYTES = 48 << 10
const BATCH_BYTES = 1 << 20

interface Block {
  /** Each row's partition. */
  readonly ids: Int32Array
  readonly batch: Batch
}

/** Reads the rows that were held at one time, which are in the order of their partitions. */
class Run {
  private readonly blocks: AsyncIterator<Block> | Iterator<Block>
  private block: Block | undefined
  private row = 0

  constructor(blocks: AsyncIterator<Block> | Iterator<Block>) {
    this.blocks = blocks
  }

  /** Infinite at the end. */
  get partition(): number {
    return this.block?.ids[this.row] ?? Infinity
  }

  get needsBlock(): boolean {
    return this.row === this.block?.ids.length
  }

  async nextBlock(): Promise<void> {
    this.block = (await this.blocks.next()).value as Block | undefined
    this.row = 0
  }

  /** The rows of its partition, to the end of the block at most. */
  take(): Batch {
    const { row: start, partition } = this
    const { ids, batch } = this.block!
    while (ids[this.row] === partition) this.row++
    return sliceRows(batch, start, this.row)
  }
}

async function* readBlocks(file: FileHandle, edges: readonly number[]): AsyncGenerator<Block> {
  for (let i = 1; i < edges.length; i++) {
    const bytes = Buffer.allocUnsafeSlow(edges[i]! - edges[i - 1]!)
    const { bytesRead } = await file.read(bytes, 0, bytes.length, edges[i - 1])
    yield deserialize(bytes.subarray(0, bytesRead)) as Block
  }
}

export class Spill {
  private held: Block[] = []
  private heldBytes = 0
  private file: FileHandle | undefined
  /** For each run in the file, where its blocks start and end. */
  private readonly edges: number[][] = []

  async add(ids: Int32Array, batch: Batch): Promise<void> {
    this.held.push({ ids, batch })
    this.heldBytes += batchBytes(batch) + ids.byteLength
    if (this.heldBytes >= MOST_HELD_BYTES) await this.writeRun()
  }

  /** Every row, a partition at a time, each in the order it came. */
  async *drain(): AsyncGenerator<[partition: number, rows: Batch]> {
    const written = this.edges.map((edges) => readBlocks(this.file!, edges))
    const runs = [...written, this.sortHeld()].map((blocks) => new Run(blocks))
    for (const run of runs) await run.nextBlock()
    for (;;) {
      const partition = runs.reduce((least, run) => Math.min(least, run.partition), Infinity)
      if (partition === Infinity) return
      const slices: Batch[] = []
      let blocks = 0
      for (const run of runs) {
        while (run.partition === partition) {
          slices.push(run.take())
          if (!run.needsBlock) continue
          await run.nextBlock()
          if (++blocks * BLOCK_BYTES < BATCH_BYTES) continue
          blocks = 0
          yield [partition, concatBatches(slices.splice(0))]
        }
      }
      if (slices.length > 0) yield [partition, concatBatches(slices)]
    }
  }

  async close(): Promise<void> {
    await this.file?.close().catch(() => {})
  }

  private *sortHeld(): Generator<Block> {
    if (this.held.length === 0) return
    const all = concatBatches(this.held.map(({ batch }) => batch))
    const ids = new Int32Array(all.length)
    let filled = 0
    for (const block of this.held) {
      ids.set(block.ids, filled)
      filled += block.ids.length
    }
    const step = Math.ceil((all.length * BLOCK_BYTES) / this.heldBytes)
    this.held = []
    this.heldBytes = 0
    const order = inPartitionOrder(ids)
    for (let start = 0; start < order.length; start += step) {
      const rows = order.subarray(start, start + step)
      yield { ids: rows.map((row) => ids[row]!), batch: pickRows(all, rows) }
    }
  }

  private async writeRun(): Promise<void> {
    const edges = [this.edges.at(-1)?.at(-1) ?? 0]
    try {
      if (!this.file) {
        const path = join(tmpdir(), `penstock-${randomUUID()}`)
        this.file = await open(path, 'wx+', 0o600)
        // With no name, it is gone however the process ends.
        await rm(path)
      }
      for (const block of this.sortHeld()) {
        const bytes = serialize(block)
        await this.file.writeFile(bytes)
        edges.push(edges.at(-1)! + bytes.length)
      }
    } catch (error) {
      throw localError(error, tmpdir())
    }
    this.edges.push(edges)
  }
}
