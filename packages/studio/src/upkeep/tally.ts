// Ended runs are counted into quarter hours, so that charts and metrics neither read every run nor lose deleted ones.
import type { Queries } from '../database/database.ts'
import { Prisma } from '../generated/client.ts'
import type { Studio } from '../studio.ts'

/** Longer than any transaction, so that every run that ended before the mark can be seen. */
const SETTLED_SECONDS = 90
const MARK = 'tallied-until'

export const TALLIED_UNTIL = Prisma.sql`(SELECT value::timestamptz FROM "Setting" WHERE key = ${MARK})`

/** Every zone's midnight falls on a quarter hour, so days can be added up in any of them. */
function countUntil(end: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`
    SELECT to_timestamp(floor(extract(epoch FROM "finishedAt") / 900) * 900) AS start,
      count(*) FILTER (WHERE status = 'succeeded')::int AS succeeded,
      count(*) FILTER (WHERE status = 'failed')::int AS failed,
      count(*) FILTER (WHERE status = 'stopped')::int AS stopped,
      sum((totals->>'written')::float8) AS "rowsWritten",
      sum((totals->>'rejected')::float8) AS "rowsRejected",
      coalesce(sum(extract(epoch FROM "finishedAt" - "startedAt")), 0)::float8 AS seconds
    FROM "Run" WHERE "finishedAt" >= ${TALLIED_UNTIL} AND "finishedAt" < ${end} GROUP BY 1`
}

export async function tallyRuns({ db }: Studio): Promise<void> {
  const end = Prisma.sql`now() - ${SETTLED_SECONDS}::int * interval '1 s'`
  await db.$transaction(async (tx) => {
    const held = await tx.$queryRaw<unknown[]>`
      SELECT key FROM "Setting" WHERE CASE WHEN key = ${MARK} THEN value::timestamptz < ${end} END FOR UPDATE SKIP LOCKED`
    if (held.length === 0) return
    await tx.$executeRaw`
      INSERT INTO "RunTally" AS tally (start, succeeded, failed, stopped, "rowsWritten", "rowsRejected", seconds)
      ${countUntil(end)}
      ON CONFLICT (start) DO UPDATE SET
        succeeded = tally.succeeded + excluded.succeeded, failed = tally.failed + excluded.failed,
        stopped = tally.stopped + excluded.stopped, "rowsWritten" = tally."rowsWritten" + excluded."rowsWritten",
        "rowsRejected" = tally."rowsRejected" + excluded."rowsRejected", seconds = tally.seconds + excluded.seconds`
    await tx.$executeRaw`UPDATE "Setting" SET value = (${end})::text WHERE key = ${MARK}`
  })
}

/** The tally since a time, with the runs that are too recent to be in it. A quarter hour may come twice. */
export function readTally(db: Queries, since: Date): Promise<Prisma.RunTallyGetPayload<object>[]> {
  return db.$queryRaw`
    SELECT start, succeeded, failed, stopped, "rowsWritten", "rowsRejected", seconds FROM "RunTally" WHERE start >= ${since}
    UNION ALL ${countUntil(Prisma.sql`'infinity'`)}`
}
