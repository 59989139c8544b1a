import { isTimeZone, PenstockError, say } from '@penstock/core'
import type { Overview } from '../api/contract.ts'
import { Prisma } from '../generated/client.ts'
import type { Studio } from '../studio.ts'
import { readTally } from '../upkeep/tally.ts'
import { countOnlineWorkers } from '../worker/registry.ts'
import { findLate } from './late.ts'
import { findRuns } from './read.ts'

const DAYS = 14
const RUNS_SHOWN = 10
const QUARTER_MS = 900_000
const HOUR_MS = 3_600_000
const DAY_MS = 86_400_000

type Activity = Overview['last24Hours']
type Bucket = Activity & { readonly start: Date }

function sumOf(buckets: readonly Activity[]): Activity {
  const sum = (field: keyof Activity): number => buckets.reduce((total, bucket) => total + bucket[field], 0)
  return {
    succeeded: sum('succeeded'),
    failed: sum('failed'),
    stopped: sum('stopped'),
    rowsWritten: sum('rowsWritten'),
  }
}

function byDay(buckets: readonly Bucket[], timeZone: string): Overview['days'] {
  const isoDate = new Intl.DateTimeFormat('sv', { timeZone })
  const groups = Map.groupBy(buckets, ({ start }) => isoDate.format(start))
  const today = Date.parse(isoDate.format())
  return Array.from({ length: DAYS }, (_, index) => {
    const date = new Date(today - (DAYS - 1 - index) * DAY_MS).toISOString().slice(0, 10)
    return { date, ...sumOf(groups.get(date) ?? []) }
  })
}

function byHour(buckets: readonly Bucket[]): Overview['hours'] {
  const end = (Math.floor(Date.now() / QUARTER_MS) + 1) * QUARTER_MS
  const groups = Map.groupBy(buckets, ({ start }) => Math.ceil((end - start.getTime()) / HOUR_MS))
  return Array.from({ length: 24 }, (_, index) => ({
    start: new Date(end - (24 - index) * HOUR_MS).toISOString(),
    ...sumOf(groups.get(24 - index) ?? []),
  }))
}

/** For each job that is failing, the number of the run that failed. A later run clears it only by succeeding. */
export const FAILED_RUNS = Prisma.sql`
  SELECT number FROM (
    SELECT coalesce(
      (SELECT CASE WHEN status = 'failed' THEN number END FROM "Run" WHERE id = "lastRunId"),
      (SELECT number FROM "Run" WHERE id = "failedRunId")
    ) AS number FROM "Job" LEFT JOIN "JobHealth" ON "jobId" = id OFFSET 0
  ) AS job WHERE number IS NOT NULL`

export async function getOverview({ db }: Studio, timeZone: string): Promise<Overview> {
  if (!isTimeZone(timeZone)) {
    throw new PenstockError(
      'invalid',
      say('That time zone is unknown.', '无法识别该时区。'),
      say('Use a name such as UTC or Asia/Shanghai.', '请使用 UTC 或 Asia/Shanghai 这样的名称。'),
    )
  }
  const [connections, jobs, queued, running, workersOnline, undeliveredAlerts, recent, live, failed, late, buckets] =
    await Promise.all([
      db.connection.count(),
      db.job.count(),
      db.run.count({ where: { status: 'queued' } }),
      db.run.count({ where: { status: 'running' } }),
      countOnlineWorkers(db),
      db.alertDelivery.count({
        where: {
          status: { in: ['pending', 'failed'] },
          error: { not: null },
          attempts: { gt: 0 },
          createdAt: { gt: new Date(Date.now() - DAY_MS) },
        },
      }),
      findRuns(db, {}, RUNS_SHOWN),
      findRuns(db, { status: 'running' }, RUNS_SHOWN),
      db.$queryRaw<{ number: number }[]>`${FAILED_RUNS} ORDER BY number DESC`,
      findLate(db, RUNS_SHOWN),
      readTally(db, new Date(Date.now() - (DAYS + 1) * DAY_MS)),
    ])
  const failing = await findRuns(
    db,
    { number: { in: failed.slice(0, RUNS_SHOWN).map(({ number }) => number) } },
    RUNS_SHOWN,
  )
  const hours = byHour(buckets)
  return {
    counts: {
      connections,
      jobs,
      activeRuns: queued + running,
      running,
      failing: failed.length,
      late: late.count,
      undeliveredAlerts,
      workersOnline,
    },
    last24Hours: sumOf(hours),
    hours,
    days: byDay(buckets, timeZone),
    recentRuns: recent.runs,
    runningRuns: live.runs,
    failingRuns: failing.runs,
    lateJobs: late.jobs,
  }
}
