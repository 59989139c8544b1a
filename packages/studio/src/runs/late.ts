import type { LateJob } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'

/** Shorter waits are the usual course of things. */
const GRACE_MINUTES = 10

/** The jobs that are behind, each with the reason that it has had longest. Backfills are in no hurry. */
export async function findLate(db: Queries, limit: number): Promise<{ count: number; jobs: LateJob[] }> {
  const rows = await db.$queryRaw<(Omit<LateJob, 'since'> & { since: Date })[]>`
    WITH overdue AS (SELECT now() - ${GRACE_MINUTES}::int * interval '1 min' AS before)
    SELECT DISTINCT ON ("jobId") "jobId", name AS "jobName", reason, since, "runId" FROM (
      SELECT "jobId", 'deadline' AS reason, "lateSince" AS since, NULL AS "runId" FROM "JobHealth" AS health
      WHERE "lateSince" IS NOT NULL AND EXISTS (
        SELECT FROM "AlertRule" WHERE deadline IS NOT NULL AND coalesce("jobId" = health."jobId", true)
      )
      UNION ALL
      SELECT "jobId", 'not-fired', "nextAt", NULL FROM "Schedule", overdue WHERE enabled AND "nextAt" < before
      UNION ALL
      SELECT "jobId", 'timeout', "startedAt", id FROM "Run" WHERE status = 'running' AND "timedOut"
      UNION ALL
      SELECT "jobId", 'waiting', "queuedAt", id FROM "Run", overdue
      WHERE status = 'queued' AND attempt = 0 AND trigger <> 'backfill' AND "queuedAt" < before
    ) AS late JOIN "Node" ON id = "jobId" ORDER BY "jobId", since`
  const longest = rows.toSorted((a, b) => a.since.getTime() - b.since.getTime()).slice(0, limit)
  return { count: rows.length, jobs: longest.map((row) => ({ ...row, since: row.since.toISOString() })) }
}
