import type { Queries } from '../database/database.ts'
import type { Schedule as ScheduleRow } from '../generated/client.ts'
import { onDate } from './calendar.ts'
import { fire } from './overlap.ts'
import { runOf, submittedJobs } from './submitted.ts'
import { isWithin } from './timetable.ts'

interface Ready extends Pick<ScheduleRow, 'jobId' | 'overlap' | 'startAt' | 'endAt'> {
  readonly after: string[]
  readonly businessDate: string
  readonly scheduledAt: Date
}

/**
 * Fires the schedules without a cron whose upstream jobs have now all succeeded for a date. The firing has the latest
 * of their times, so a rerun of a success fires nothing again; but a time for which all have succeeded is a firing even
 * after later ones, as when one failed hour is rerun. Call it within `changeQueue`.
 */
export async function fireDependents(tx: Queries): Promise<void> {
  const ready = await tx.$queryRaw<Ready[]>`
    WITH success AS (
      UPDATE "Run" SET "wakesDependents" = false WHERE "wakesDependents" RETURNING "jobId", "businessDate", "scheduledAt"
    ), woken AS (
      SELECT DISTINCT "Dependency"."jobId", "businessDate", "scheduledAt" AS time
      FROM success JOIN "Dependency" ON "upstreamId" = success."jobId"
    ), waiting AS (
      SELECT "jobId", "businessDate", time, overlap, "startAt", "endAt",
        ARRAY(SELECT "upstreamId" FROM "Dependency" WHERE "jobId" = woken."jobId") AS after
      FROM woken JOIN "Schedule" USING ("jobId") WHERE enabled AND cron IS NULL
    )
    SELECT "jobId", "businessDate", overlap, "startAt", "endAt", after,
      CASE WHEN alike = jobs THEN time ELSE latest END AS "scheduledAt"
    FROM waiting, LATERAL (
      SELECT max("scheduledAt") AS latest, count(DISTINCT "jobId") AS jobs,
        count(DISTINCT "jobId") FILTER (WHERE "scheduledAt" = waiting.time) AS alike
      FROM "Run" WHERE "jobId" = ANY(waiting.after) AND "businessDate" = waiting."businessDate" AND status = 'succeeded'
    ) AS succeeded
    WHERE jobs = cardinality(after) ORDER BY "scheduledAt"`
  if (ready.length === 0) return
  const backfilled = await tx.run.findMany({
    where: {
      OR: ready.map(({ jobId, businessDate }) => ({ jobId, businessDate })),
      trigger: 'backfill',
      status: { in: ['queued', 'running', 'succeeded'] },
      // A reload covers only its range.
      action: JSON.stringify({ kind: 'sync' }),
    },
    select: { jobId: true, scheduledAt: true },
  })
  const jobs = await submittedJobs(
    tx,
    ready.map(({ jobId }) => jobId),
  )
  const firings = ready.flatMap(({ jobId, overlap, after, businessDate, scheduledAt, ...span }) => {
    const job = jobs.get(jobId)!
    const time = onDate(scheduledAt.getTime(), businessDate, job.document.settings.timeZone)
    if (backfilled.some((run) => run.jobId === jobId && run.scheduledAt?.getTime() === time)) return []
    // It is still held while one of them has a newer run under way.
    return isWithin(span, time) ? [{ run: { ...runOf(job, 'dependency', time), after }, overlap }] : []
  })
  await fire(tx, firings)
}
