import { LAST_RUNS_SHOWN, type Schedule, type ScheduledJob } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Dependency, Run as RunRow, Schedule as ScheduleRow } from '../generated/client.ts'
import { refuseUnsubmitted } from './submitted.ts'

const byName = new Intl.Collator('zh', { numeric: true })
const text = (time: Date | null): string | null => time?.toISOString() ?? null

function toSchedule(row: ScheduleRow & { after: Dependency[] }): Schedule {
  const { enabled, cron, timeZone, version, overlap, missed } = row
  const times = { startAt: text(row.startAt), endAt: text(row.endAt), nextAt: text(row.nextAt) }
  return { enabled, cron, timeZone, version, overlap, missed, ...times, after: row.after.map((on) => on.upstreamId) }
}

/** One submitted job, or all. */
export async function listSchedules(db: Queries, id?: string): Promise<ScheduledJob[]> {
  const jobs = await db.job.findMany({
    where: { id, latestVersion: { not: null } },
    select: { id: true, latestVersion: true, node: { select: { name: true } }, schedule: { include: { after: true } } },
  })
  const ids = jobs.map((job) => job.id)
  const runs = await db.$queryRaw<
    (Pick<RunRow, 'id' | 'jobId' | 'status' | 'trigger' | 'finishedAt'> & { time: Date })[]
  >`
    SELECT last.* FROM unnest(${ids}::text[]) AS job (id), LATERAL (
      SELECT id, "jobId", number, status, trigger, "finishedAt", coalesce("scheduledAt", "queuedAt") AS time FROM "Run"
      WHERE "jobId" = job.id AND version IS NOT NULL AND trigger <> 'backfill'
      ORDER BY number DESC LIMIT ${LAST_RUNS_SHOWN}
    ) AS last ORDER BY number DESC`
  const backfills = await db.$queryRaw<{ jobId: string; count: number }[]>`
    SELECT "jobId", count(DISTINCT "backfillId")::int FROM "Run"
    WHERE status IN ('queued', 'running') AND "backfillId" IS NOT NULL GROUP BY 1`
  const runsOf = Map.groupBy(runs, (run) => run.jobId)
  return jobs
    .map((job) => ({
      jobId: job.id,
      jobName: job.node.name,
      latestVersion: job.latestVersion ?? 0,
      schedule: job.schedule && toSchedule(job.schedule),
      lastRuns: (runsOf.get(job.id) ?? []).map((run) => ({
        id: run.id,
        status: run.status,
        trigger: run.trigger,
        time: run.time.toISOString(),
        finishedAt: text(run.finishedAt),
      })),
      activeBackfills: backfills.find(({ jobId }) => jobId === job.id)?.count ?? 0,
    }))
    .toSorted((a, b) => byName.compare(a.jobName, b.jobName))
}

export async function getSchedule(db: Queries, id: string): Promise<ScheduledJob> {
  return (await listSchedules(db, id))[0] ?? refuseUnsubmitted(db, id)
}
