import { PenstockError, say } from '@penstock/core'
import type { Queries } from '../database/database.ts'
import type { Run as RunRow } from '../generated/client.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import type { Studio } from '../studio.ts'
import type { WorkerIdentity } from './registry.ts'

/** One worker's hold on a run. `attempt` is its fencing number. */
export type Attempt = Pick<RunRow, 'id' | 'jobId' | 'lane' | 'attempt' | 'startOver' | 'action' | 'inputs' | 'queuedAt'>

/** Takes the oldest run of the highest priority that this worker may take, if there is one. */
export async function claimRun({ db, settings }: Studio, worker: WorkerIdentity): Promise<Attempt | undefined> {
  const [attempt] = await db.$queryRaw<Attempt[]>`
    UPDATE "Run" SET
      status = 'running', attempt = attempt + 1, "workerId" = ${worker.id}, "workerName" = ${worker.name},
      "startedAt" = coalesce("startedAt", now()), "leaseUntil" = now() + ${settings.leaseMs}::int * interval '1 ms'
    WHERE id = (
      SELECT id FROM "Run"
      WHERE status = 'queued' AND NOT held AND coalesce("notBefore" <= now(), true)
        AND "workerGroup" IN (${worker.group}, ${DEFAULT_GROUP})
      ORDER BY priority, number LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED
    )
    RETURNING id, "jobId", lane, attempt, "startOver", action, inputs, "queuedAt"`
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
