// Whose turn it is. A queued run is held until its lane is free, its upstream jobs have succeeded and its backfill has
// room. Only then may a worker take it.
import type { Queries } from '../database/database.ts'
import { LOCKS } from '../database/locks.ts'
import { Prisma, type Run as RunRow } from '../generated/client.ts'
import { logFault } from '../log.ts'
import type { Studio } from '../studio.ts'
import { OWN_LANE } from './create.ts'

/** A worker that wakes goes on taking runs until none is left, so a long queue needs no message for each. */
const MOST_WAKE_UPS = 64

export type Released = Pick<RunRow, 'id' | 'workerGroup' | 'attempt'>

/**
 * Makes this the one transaction that adds runs, gives turns or edits schedules. Take it before any job's lock.
 * The timeout frees it if this process freezes.
 */
export async function lockQueue({ settings }: Studio, tx: Queries): Promise<void> {
  await tx.$executeRaw`
    SELECT set_config('idle_in_transaction_session_timeout', ${String(Math.max(settings.leaseMs, 20_000))}, true),
      pg_advisory_xact_lock(${LOCKS.queue})`
}

export function changeQueue<Result>(studio: Studio, change: (tx: Queries) => Promise<Result>): Promise<Result> {
  return studio.db.$transaction(async (tx) => {
    await lockQueue(studio, tx)
    return change(tx)
  })
}

/**
 * The ids of the jobs that `run`, a row of the enclosing query, still waits for. A success for its date counts unless a
 * later run that is due before it, or belongs to its backfill, is unfinished or has failed.
 */
export const AWAITED_JOBS = Prisma.sql`
  SELECT "upstreamId" FROM "Dependency"
  WHERE "jobId" = run."jobId" AND "upstreamId" = ANY(run.after) AND 'succeeded' IS DISTINCT FROM (
    SELECT status FROM "Run" AS upstream
    WHERE upstream."jobId" = "upstreamId" AND upstream."businessDate" = run."businessDate" AND (
      status = 'succeeded' OR (
        (upstream."scheduledAt" <= run."scheduledAt" OR upstream."backfillId" = run."backfillId")
        AND NOT (status = 'stopped' AND attempt = 0)
      )
    )
    ORDER BY status IN ('queued', 'running') DESC, "finishedAt" DESC, number DESC LIMIT 1
  )`

/** Gives its turn to every held run that may have it, oldest first. Call it within `changeQueue`. */
export function releaseRuns(tx: Queries): Promise<Released[]> {
  return tx.$queryRaw<Released[]>`
    WITH active AS MATERIALIZED (
      SELECT "jobId", lane, "backfillId" FROM "Run" WHERE status IN ('queued', 'running') AND NOT held
    ), first_in_lane AS (
      SELECT DISTINCT ON ("jobId", lane) id, number, "jobId", "backfillId" FROM "Run" AS run
      WHERE status = 'queued' AND held AND ("jobId", lane) NOT IN (SELECT "jobId", lane FROM active)
        AND (cardinality(after) = 0 OR NOT EXISTS (${AWAITED_JOBS}))
        AND ("backfillId" IS NULL OR ("backfillId", "jobId") NOT IN (
          SELECT "backfillId", active."jobId" FROM active JOIN "Backfill" ON "Backfill".id = "backfillId"
          GROUP BY 1, 2, parallelism HAVING count(*) >= parallelism
        ))
      ORDER BY "jobId", lane, number
    ), placed AS (
      SELECT *, row_number() OVER (PARTITION BY "backfillId", "jobId" ORDER BY number) AS place FROM first_in_lane
    ), released AS (
      UPDATE "Run" SET held = false WHERE status = 'queued' AND id = ANY(ARRAY(
        SELECT placed.id FROM placed LEFT JOIN "Backfill" ON "Backfill".id = "backfillId"
        WHERE "backfillId" IS NULL OR place <= parallelism - (
          SELECT count(*) FROM active WHERE active."backfillId" = placed."backfillId" AND active."jobId" = placed."jobId"
        )
      ))
      RETURNING id, "jobId", lane, "workerGroup", attempt, priority, number
    ), shown AS (
      UPDATE "Job" SET "lastRunId" = released.id FROM released WHERE "Job".id = released."jobId" AND lane = ${OWN_LANE}
    )
    SELECT id, "workerGroup", attempt FROM released ORDER BY priority, number`
}

/** Never fails: the runs exist whether or not these messages do, and workers look for runs every second. */
export async function wakeWorkers({ queues }: Studio, runs: readonly Released[]): Promise<void> {
  const woken = [...Map.groupBy(runs, (run) => run.workerGroup).values()].flatMap((own) => own.slice(0, MOST_WAKE_UPS))
  await Promise.all(
    woken.map(({ id, workerGroup, attempt }) => queues.send('runs', workerGroup, id, `${id}-${attempt}`)),
  )
    .then(() => {})
    .catch((error: unknown) => logFault('wake a worker', error))
}
