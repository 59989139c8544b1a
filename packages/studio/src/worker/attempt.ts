import { PenstockError, say } from '@penstock/core'
import type { Queries } from '../database/database.ts'
import type { Run as RunRow } from '../generated/client.ts'
import type { Studio } from '../studio.ts'
import type { WorkerIdentity } from './registry.ts'

/** One worker's hold on a run. `attempt` is its fencing number. */
export type Attempt = Pick<RunRow, 'id' | 'jobId' | 'attempt' | 'startOver' | 'action' | 'inputs' | 'queuedAt'>

/** Undefined when the run is no longer queued: it was stopped, or another worker has it. */
export async function claimRun(
  { db, settings }: Studio,
  id: string,
  worker: WorkerIdentity,
): Promise<Attempt | undefined> {
  const [attempt] = await db.$queryRaw<Attempt[]>`
    UPDATE "Run" SET
      status = 'running', attempt = attempt + 1, "workerId" = ${worker.id}, "workerName" = ${worker.name},
      "startedAt" = coalesce("startedAt", now()), "leaseUntil" = now() + ${settings.leaseMs}::int * interval '1 ms'
    WHERE id = ${id} AND status = 'queued'
    RETURNING id, "jobId", attempt, "startOver", action, inputs, "queuedAt"`
  return attempt
}

/**
 * The only way an attempt writes: in a transaction that first renews its lease, and so holds the run's row.
 * It throws `fenced`, having written nothing, once the run has been taken from the attempt.
 */
export function writeAs<Result>(
  { db, settings }: Studio,
  { id, attempt }: Attempt,
  write: (tx: Queries, run: Pick<RunRow, 'stopRequested'>) => Promise<Result>,
): Promise<Result> {
  return db.$transaction(async (tx) => {
    // The timeout frees the row if this process freezes in the middle of the transaction.
    const [run] = await tx.$queryRaw<Pick<RunRow, 'stopRequested'>[]>`
      UPDATE "Run" SET "leaseUntil" = now() + ${settings.leaseMs}::int * interval '1 ms'
      WHERE id = ${id} AND attempt = ${attempt} AND status = 'running'
      RETURNING "stopRequested", set_config('idle_in_transaction_session_timeout', ${String(settings.leaseMs)}, true)`
    if (run) return write(tx, run)
    throw new PenstockError('fenced', say('A later attempt took the run over.', '该运行已由之后的尝试接管。'))
  })
}
