// For sources that can neither filter nor sort, and have no clock.
import { rowsWhere, takeRows, topRows, type Batch, type ColumnSchema, type ReadRequest } from '@penstock/core'
import { concatBatches } from '@penstock/formats/columnar/rows'
import { Selection } from './selection.ts'

/** Their times may be of any zone: a wall-clock time is past once it is so everywhere. */
export function ownClock(): Promise<{ instant: string; wallClock: string }> {
  const text = (time: number): string => new Date(time).toISOString().slice(0, 19).replace('T', ' ')
  return Promise.resolve({ instant: `${text(Date.now())}+00`, wallClock: text(Date.now() - 12 * 3_600_000) })
}

/** Answers a read from all the rows, of which `scan` gives the columns that it is asked for. */
export async function* readByScanning(
  request: ReadRequest,
  scan: (columns: readonly ColumnSchema[]) => AsyncIterable<Batch>,
): AsyncGenerator<Batch> {
  const { limit = Infinity, descendingBy } = request
  if (limit === 0) return
  const selection = new Selection(request)
  let left = limit
  let best: Batch | undefined
  for await (const scanned of scan(selection.needed)) {
    const batch = selection.pick(scanned)
    if (!batch) continue
    if (descendingBy !== undefined) {
      const top = topRows(batch, limit)
      best = topRows(concatBatches(best ? [best, top] : [top]), limit)
      continue
    }
    yield batch.length <= left
      ? batch
      : takeRows(
          batch,
          rowsWhere(left, () => true),
        )
    if ((left -= batch.length) <= 0) return
  }
  if (best?.length) yield { length: best.length, columns: best.columns.slice(0, -1) }
}
