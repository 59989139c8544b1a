// Removes old history in small statements, so that no run or page waits for it.
import type { Queries } from '../database/database.ts'
import { Prisma } from '../generated/client.ts'
import { LAST_RUNS_SHOWN } from '../api/contract/schedules.ts'
import { log } from '../log.ts'
import type { Studio } from '../studio.ts'
import { getSettings } from './settings.ts'
import { TALLIED_UNTIL } from './tally.ts'

const RUNS_AT_ONCE = 200
const ROWS_AT_ONCE = 5_000
const DAY_MS = 86_400_000
const SWEEP_EVERY_MINUTES = 60

/** The run that says how its job is doing keeps its log and rejected rows too. */
const SHOWS_STATUS = Prisma.sql`(
  EXISTS (SELECT FROM "Job" WHERE "lastRunId" = run.id)
  OR EXISTS (SELECT FROM "JobHealth" WHERE "jobId" = run."jobId" AND "failedRunId" = run.id)
)`

const IS_NEEDED = Prisma.sql`(
  ${SHOWS_STATUS} OR "wakesDependents" OR "finishedAt" >= ${TALLIED_UNTIL}
  -- The last results of a schedule.
  OR (version IS NOT NULL AND trigger <> 'backfill' AND NOT EXISTS (
    SELECT FROM "Run" WHERE "jobId" = run."jobId" AND number > run.number AND version IS NOT NULL AND trigger <> 'backfill'
    OFFSET ${LAST_RUNS_SHOWN - 1}::int
  ))
  -- Dependent jobs, and their backfills, go by the last word on each business date.
  OR ("businessDate" IS NOT NULL AND EXISTS (SELECT FROM "Dependency" WHERE "upstreamId" = run."jobId") AND (
    EXISTS (SELECT FROM "Run" WHERE status = 'queued' AND "businessDate" = run."businessDate" AND run."jobId" = ANY(after))
    OR NOT EXISTS (
      SELECT FROM "Run" WHERE "jobId" = run."jobId" AND "businessDate" = run."businessDate" AND attempt > 0
        AND ("finishedAt", number) > (run."finishedAt", run.number)
    )
  ))
)`

interface Ended {
  readonly id: string
  readonly finishedAt: Date
  readonly number: number
  readonly stays: boolean
}

/** Hands `remove` the runs that ended before a time, a batch at a time, and returns how many. */
async function sweep(
  db: Queries,
  { before, among, stays }: { readonly before: Date; readonly among: Prisma.Sql; readonly stays: Prisma.Sql },
  remove: (ids: string[]) => Promise<unknown>,
  signal?: AbortSignal,
): Promise<number> {
  let removed = 0
  for (
    let last: Pick<Ended, 'finishedAt' | 'number'> | undefined = { finishedAt: new Date(0), number: 0 };
    last && !signal?.aborted;
  ) {
    const runs: Ended[] = await db.$queryRaw<Ended[]>`
      SELECT id, "finishedAt", number, ${stays} AS stays FROM (
        SELECT * FROM "Run"
        WHERE "finishedAt" < ${before} AND "finishedAt" >= ${last.finishedAt} AND ${among}
          AND ("finishedAt", number) > (${last.finishedAt}::timestamptz, ${last.number}::int)
        ORDER BY "finishedAt", number LIMIT ${RUNS_AT_ONCE}
      ) AS run ORDER BY "finishedAt", number`
    const ids = runs.filter((run) => !run.stays).map(({ id }) => id)
    if (ids.length > 0) await remove(ids)
    removed += ids.length
    last = runs.at(-1)
  }
  return removed
}

async function deleteRows(
  db: Queries,
  table: 'RunLog' | 'RejectedRow' | 'AlertDelivery',
  where: Prisma.Sql,
): Promise<void> {
  const name = Prisma.raw(`"${table}"`)
  const some = Prisma.sql`DELETE FROM ${name} WHERE ctid = ANY(ARRAY(SELECT ctid FROM ${name} WHERE ${where} LIMIT ${ROWS_AT_ONCE}))`
  while ((await db.$executeRaw(some)) === ROWS_AT_ONCE);
}

export async function applyRetention({ db }: Studio, signal?: AbortSignal): Promise<void> {
  const { retention } = await getSettings(db)
  const ago = (days: number): Date => new Date(Date.now() - days * DAY_MS)
  const of = (ids: string[]): Prisma.Sql => Prisma.sql`"runId" = ANY(${ids}::text[])`
  const removeLogs = async (ids: string[]): Promise<void> => {
    await deleteRows(db, 'RunLog', of(ids))
    await db.run.updateMany({ where: { id: { in: ids } }, data: { logExpired: true, logLines: 0 } })
  }
  const removeRejectedRows = async (ids: string[]): Promise<void> => {
    await deleteRows(db, 'RejectedRow', of(ids))
    await db.run.updateMany({ where: { id: { in: ids } }, data: { rejectedRowsExpired: true } })
  }
  const removeRuns = async (ids: string[]): Promise<void> => {
    await deleteRows(db, 'RunLog', of(ids))
    await deleteRows(db, 'RejectedRow', of(ids))
    await db.run.deleteMany({ where: { id: { in: ids } } })
  }

  const removed = { runs: 0, logs: 0, rejectedRows: 0 }
  if (retention.runs !== null) {
    const before = ago(retention.runs)
    // A backfill's runs go together, or it would come to show another outcome.
    const stays = Prisma.sql`${IS_NEEDED} OR ("backfillId" IS NOT NULL AND EXISTS (
      SELECT FROM "Run" WHERE "backfillId" = run."backfillId" AND coalesce("finishedAt" >= ${before}, true)
    ))`
    removed.runs = await sweep(db, { before, among: Prisma.sql`true`, stays }, removeRuns, signal)
    await db.backfill.deleteMany({ where: { createdAt: { lt: before }, runs: { none: {} } } })
    await deleteRows(db, 'AlertDelivery', Prisma.sql`status <> 'pending' AND "createdAt" < ${before}`)
  }
  if (retention.logs !== null) {
    const old = { before: ago(retention.logs), among: Prisma.sql`NOT "logExpired"`, stays: SHOWS_STATUS }
    removed.logs = await sweep(db, old, removeLogs, signal)
  }
  if (retention.rejectedRows !== null) {
    const old = {
      before: ago(retention.rejectedRows),
      among: Prisma.sql`NOT "rejectedRowsExpired"`,
      stays: SHOWS_STATUS,
    }
    removed.rejectedRows = await sweep(db, old, removeRejectedRows, signal)
  }
  if (Object.values(removed).some(Boolean)) log('info', 'history-removed', 'Old history was removed.', removed)
}

/** True for one of all the workers, once an hour. */
export async function isTimeToSweep({ db }: Studio): Promise<boolean> {
  const claimed = await db.$executeRaw`
    INSERT INTO "Setting" AS saved (key, value) VALUES ('swept-at', now()::text)
    ON CONFLICT (key) DO UPDATE SET value = excluded.value
    WHERE saved.value::timestamptz < now() - ${SWEEP_EVERY_MINUTES}::int * interval '1 min'`
  return claimed > 0
}
