// Regroups batches into those that are sorted and sent together.
import { batchBytes, type Batch } from '@penstock/core'
import { concatColumns, sliceColumn } from '@penstock/formats/columnar/rows'
import type { SinkOptions } from './options.ts'

/** Large, so that each of many interleaved devices gets a long tablet. */
const MOST_BYTES = 16 * 2 ** 20

function joined(batches: readonly Batch[]): Batch {
  return {
    length: batches.reduce((sum, { length }) => sum + length, 0),
    columns: batches[0]!.columns.map((_, place) => concatColumns(batches.map(({ columns }) => columns[place]!))),
  }
}

function sliced({ columns }: Batch, start: number, end: number): Batch {
  return { length: end - start, columns: columns.map((column) => sliceColumn(column, start, end)) }
}

/** Undefined if `deadline` comes first. */
async function until<Result>(deadline: number, work: Promise<Result>): Promise<Result | undefined> {
  if (deadline === Infinity) return work
  const late = Promise.withResolvers<undefined>()
  const timer = setTimeout(() => late.resolve(undefined), Math.max(deadline - performance.now(), 0))
  return Promise.race([work, late.promise]).finally(() => clearTimeout(timer))
}

/** A batch ends at `batchSize` rows, or when its first row has waited for `batchIntervalMs`. */
export async function* gathered(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  { batchSize = Infinity, batchIntervalMs = Infinity }: SinkOptions,
): AsyncGenerator<Batch> {
  const input = Symbol.asyncIterator in batches ? batches[Symbol.asyncIterator]() : batches[Symbol.iterator]()
  const held: Batch[] = []
  let [rows, bytes, deadline] = [0, 0, Infinity]
  const release = (): Batch => {
    ;[rows, bytes, deadline] = [0, 0, Infinity]
    return joined(held.splice(0))
  }
  for (;;) {
    const pending = Promise.resolve(input.next())
    const early = await until(deadline, pending)
    if (!early) yield release()
    const next = early ?? (await pending)
    if (next.done) break
    const batch = next.value
    for (let start = 0; start < batch.length;) {
      const piece = sliced(batch, start, Math.min(start + batchSize - rows, batch.length))
      if (held.push(piece) === 1) deadline = performance.now() + batchIntervalMs
      start += piece.length
      rows += piece.length
      bytes += batchBytes(piece)
      if (rows >= batchSize || bytes >= MOST_BYTES || performance.now() >= deadline) yield release()
    }
  }
  if (held.length > 0) yield release()
}
