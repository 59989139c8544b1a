import { isTimeZone, PenstockError, say } from '@penstock/core'
import type { Overview } from '../api/contract.ts'
import type { Studio } from '../studio.ts'
import { countOnlineWorkers } from '../worker/registry.ts'
import { findRuns } from './read.ts'

const DAYS = 14
const RUNS_SHOWN = 10
const DAY_MS = 86_400_000

type Activity = Overview['last24Hours']
type Bucket = Activity & { readonly startMs: number; readonly recent: boolean }

function sumOf(buckets: readonly Bucket[]): Activity {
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
  const groups = Map.groupBy(buckets, ({ startMs }) => isoDate.format(startMs))
  const today = Date.parse(isoDate.format())
  return Array.from({ length: DAYS }, (_, index) => {
    const date = new Date(today - (DAYS - 1 - index) * DAY_MS).toISOString().slice(0, 10)
    return { date, ...sumOf(groups.get(date) ?? []) }
  })
}

export async function getOverview({ db }: Studio, timeZone: string): Promise<Overview> {
  if (!isTimeZone(timeZone)) {
    throw new PenstockError(
      'invalid',
      say('That time zone is unknown.', '无法识别该时区。'),
      say('Use a name such as UTC or Asia/Shanghai.', '请使用 UTC 或 Asia/Shanghai 这样的名称。'),
    )
  }
  const [connections, jobs, activeRuns, workersOnline, recent, failing, buckets] = await Promise.all([
    db.connection.count(),
    db.job.count(),
    db.run.count({ where: { status: { in: ['queued', 'running'] } } }),
    countOnlineWorkers(db),
    findRuns(db, {}, RUNS_SHOWN),
    findRuns(db, { status: 'failed', lastOf: { isNot: null } }, RUNS_SHOWN),
    // Every zone's midnight falls on a quarter hour, so the server need not know the browser's zone names.
    db.$queryRaw<Bucket[]>`
      SELECT
        (floor(extract(epoch FROM "finishedAt") / 900) * 900000)::float8 AS "startMs",
        "finishedAt" > now() - interval '24 hours' AS recent,
        count(*) FILTER (WHERE status = 'succeeded')::int AS succeeded,
        count(*) FILTER (WHERE status = 'failed')::int AS failed,
        count(*) FILTER (WHERE status = 'stopped')::int AS stopped,
        sum((totals->>'written')::float8) AS "rowsWritten"
      FROM "Run" WHERE "finishedAt" > now() - make_interval(days => ${DAYS + 1}::int)
      GROUP BY 1, 2`,
  ])
  return {
    counts: { connections, jobs, activeRuns, workersOnline },
    last24Hours: sumOf(buckets.filter((bucket) => bucket.recent)),
    days: byDay(buckets, timeZone),
    recentRuns: recent.runs,
    failingRuns: failing.runs,
  }
}
