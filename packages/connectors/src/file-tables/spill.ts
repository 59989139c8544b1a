// Sorts rows by partition in bounded memory, through a temporary file, so that each partition is written once and whole.
import { randomUUID } from 'node:crypto'
import { open, rm, type FileHandle } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { batchBytes, type Batch } from '@penstock/core'
import { concatColumns, gather } from '@penstock/formats/columnar/rows'
import { localError } from '../storage/local-errors.ts'
import { groupRows } from './partitioner.ts'

const MOST_HELD_BYTES = 12 << 20
const BATCH_BYTES = 1 << 20
/** A segment's partition and length. */
const HEADER_BYTES = 8
/** Shared by all runs, for reading ahead. */
const READ_AHEAD_BYTES = 16 << 20

type Segment = [partition: number, rows: Batch]

export function pickRows({ columns }: Batch, rows: Int32Array): Batch {
  return { length: rows.length, columns: columns.map((column) => gather(column, rows)) }
}

function concatBatches(batches: readonly Batch[]): Batch {
  const columns = batches[0]!.columns.map((_, i) => concatColumns(batches.map((batch) => batch.columns[i]!)))
  return { length: batches.reduce((sum, { length }) => sum + length, 0), columns }
}

/** The segments that were held at one time, in the order of their partitions. */
async function* readRun(file: FileHandle, start: number, end: number, chunk: number): AsyncGenerator<[number, Buffer]> {
  let buffered = Buffer.alloc(0)
  let at = start
  const take = async (length: number): Promise<Buffer> => {
    while (buffered.length < length) {
      const more = Buffer.allocUnsafeSlow(Math.min(Math.max(length - buffered.length, chunk), end - at))
      const { bytesRead } = await file.read(more, 0, more.length, at)
      if (bytesRead === 0) throw new Error('The temporary file was cut short.')
      buffered = Buffer.concat([buffered, more.subarray(0, bytesRead)])
      at += bytesRead
    }
    const taken = buffered.subarray(0, length)
    buffered = buffered.subarray(length)
    return taken
  }
  while (at < end || buffered.length > 0) {
    const header = await take(HEADER_BYTES)
    yield [header.readInt32LE(0), await take(header.readInt32LE(4))]
  }
}

export class Spill {
  private held: { ids: Int32Array; batch: Batch }[] = []
  private heldBytes = 0
  private file: FileHandle | undefined
  /** Where each run ends. */
  private readonly ends: number[] = []

  async add(ids: Int32Array, batch: Batch): Promise<void> {
    this.held.push({ ids, batch })
    this.heldBytes += batchBytes(batch) + ids.byteLength
    if (this.heldBytes >= MOST_HELD_BYTES) await this.writeRun()
  }

  /** Every row, a partition at a time, each in the order it came. */
  async *drain(): AsyncGenerator<Segment> {
    if (!this.file) return yield* this.sortHeld()
    await this.writeRun()
    const { file, ends } = this
    const chunk = Math.min(Math.ceil(READ_AHEAD_BYTES / ends.length), BATCH_BYTES)
    const runs = ends.map((end, i) => readRun(file, ends[i - 1] ?? 0, end, chunk))
    const heads = await Promise.all(runs.map(async (run) => (await run.next()).value as [number, Buffer] | undefined))
    while (heads.some(Boolean)) {
      const partition = heads.reduce((least, head) => Math.min(least, head?.[0] ?? least), Infinity)
      let [batches, bytes] = [[] as Batch[], 0]
      for (const [i, run] of runs.entries()) {
        for (; heads[i]?.[0] === partition; heads[i] = (await run.next()).value as [number, Buffer] | undefined) {
          batches.push(deserialize(heads[i][1]) as Batch)
          bytes += heads[i][1].length
          if (bytes < BATCH_BYTES) continue
          yield [partition, concatBatches(batches)]
          ;[batches, bytes] = [[], 0]
        }
      }
      if (batches.length > 0) yield [partition, concatBatches(batches)]
    }
  }

  async close(): Promise<void> {
    await this.file?.close().catch(() => {})
  }

  private *sortHeld(): Generator<Segment> {
    if (this.held.length === 0) return
    const all = concatBatches(this.held.map(({ batch }) => batch))
    const ids = new Int32Array(all.length)
    this.held.reduce((at, part) => (ids.set(part.ids, at), at + part.ids.length), 0)
    const most = Math.ceil((all.length * BATCH_BYTES) / this.heldBytes)
    this.held = []
    this.heldBytes = 0
    for (const [partition, rows] of groupRows(ids)) {
      for (let start = 0; start < rows.length; start += most)
        yield [partition, pickRows(all, rows.subarray(start, start + most))]
    }
  }

  private async writeRun(): Promise<void> {
    const path = join(tmpdir(), `penstock-${randomUUID()}`)
    let [pending, bytes, end] = [[] as Buffer[], 0, this.ends.at(-1) ?? 0]
    const flush = async (): Promise<void> => {
      await this.file!.writeFile(Buffer.concat(pending))
      ;[pending, bytes, end] = [[], 0, end + bytes]
    }
    try {
      if (!this.file) {
        this.file = await open(path, 'wx+', 0o600)
        // With no name, it is gone however the process ends.
        await rm(path)
      }
      for (const [partition, batch] of this.sortHeld()) {
        const [header, body] = [Buffer.allocUnsafe(HEADER_BYTES), serialize(batch)]
        header.writeInt32LE(partition, 0)
        header.writeInt32LE(body.length, 4)
        pending.push(header, body)
        bytes += HEADER_BYTES + body.length
        if (bytes >= BATCH_BYTES) await flush()
      }
      await flush()
    } catch (error) {
      throw localError(error, tmpdir())
    }
    this.ends.push(end)
  }
}
