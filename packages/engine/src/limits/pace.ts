// A job's rate limit. Rows cost seconds of the run's one allowance, whichever task or worker reads them.
import { setTimeout as sleep } from 'node:timers/promises'
import { batchBytes, takeRows, type Batch, type JobSettings } from '@penstock/core'

/** Rows go on in slices that cost at most this, so that targets and progress see a steady flow. */
export const SLICE_SECONDS = 0.25

export type RateLimit = NonNullable<JobSettings['rateLimit']>

/** Resolves once rows that cost this much may go on. */
export type Spend = (seconds: number, signal: AbortSignal) => Promise<void>

/** Serves callers in turn. No more than a slice is saved up while nobody reads. */
export function newAllowance(): Spend {
  let due: number | undefined
  return async (seconds, signal) => {
    const now = performance.now()
    due = Math.max(due ?? now, now - SLICE_SECONDS * 1000) + seconds * 1000
    if (due > now) await sleep(due - now, undefined, { signal })
  }
}

function costOf(batch: Batch, { rowsPerSecond = Infinity, bytesPerSecond = Infinity }: RateLimit): number {
  return Math.max(batch.length / rowsPerSecond, batchBytes(batch) / bytesPerSecond)
}

export async function* paced(
  batches: AsyncIterable<Batch>,
  limit: RateLimit,
  spend: (seconds: number) => Promise<void>,
): AsyncGenerator<Batch> {
  for await (const batch of batches) {
    const cost = costOf(batch, limit)
    if (cost <= SLICE_SECONDS || batch.length <= 1) {
      await spend(cost)
      yield batch
      continue
    }
    const size = Math.max(1, Math.floor((batch.length * SLICE_SECONDS) / cost))
    for (let first = 0; first < batch.length; first += size) {
      const rows = Array.from({ length: Math.min(size, batch.length - first) }, (_, row) => first + row)
      await spend((cost * rows.length) / batch.length)
      yield { ...takeRows(batch, rows), failures: first === 0 ? batch.failures : undefined }
    }
  }
}
