// The list of runs. Its cost follows the size of a page, however many runs are stored and however few match.
import { RUN_STATUSES, RUN_TRIGGERS, type Output, type Parsed } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Studio } from '../studio.ts'
import { findRuns } from './read.ts'

const MAX_NUMBER = 2 ** 31 - 1

/** One step along the index for each group. */
export async function listRunGroups(db: Queries): Promise<string[]> {
  const groups = await db.$queryRaw<{ name: string }[]>`
    WITH RECURSIVE found (name) AS (
      SELECT min("workerGroup") FROM "Run"
      UNION ALL
      SELECT (SELECT min("workerGroup") FROM "Run" WHERE "workerGroup" > name) FROM found WHERE name IS NOT NULL
    )
    SELECT name FROM found WHERE name IS NOT NULL`
  return groups.map(({ name }) => name)
}

/** Numbers follow `queuedAt` to within the length of a transaction, so a span of time lies within a span of numbers. */
async function numbersAround(db: Queries, from?: Date, to?: Date): Promise<{ gt: number; lt: number }> {
  if (!from && !to) return { gt: 0, lt: MAX_NUMBER }
  const [found] = await db.$queryRaw<{ gt: number | null; lt: number | null }[]>`
    SELECT
      (SELECT number FROM "Run" WHERE "queuedAt" < ${from ?? null}::timestamptz - interval '2 min' ORDER BY "queuedAt" DESC LIMIT 1) AS gt,
      (SELECT number FROM "Run" WHERE "queuedAt" > ${to ?? null}::timestamptz + interval '2 min' ORDER BY "queuedAt" LIMIT 1) AS lt`
  return { gt: found?.gt ?? 0, lt: found?.lt ?? MAX_NUMBER }
}

export async function listRuns({ db }: Studio, query: Parsed<'listRuns', 'query'>): Promise<Output<'listRuns'>> {
  const { jobId, backfillId, status, trigger, workerGroup, cursor = MAX_NUMBER, limit } = query
  const [from, to] = [query.from, query.to].map((time) => (time === undefined ? undefined : new Date(time)))
  const around = await numbersAround(db, from, to)
  const number = { gt: around.gt, lt: Math.min(around.lt, cursor) }
  if (jobId || backfillId || !(status || trigger || workerGroup)) {
    const queuedAt = { gte: from, lt: to }
    return findRuns(db, { jobId, backfillId, status, trigger, workerGroup, number, queuedAt }, limit)
  }
  // One index serves every mix of these three: the newest runs of each combination that fits are merged.
  // The group is in an array and in the order so that no other index will do: the planner would scan one to its end.
  const groups = workerGroup ? [workerGroup] : await listRunGroups(db)
  const newest = await db.$queryRaw<{ number: number }[]>`
    SELECT number
    FROM unnest(${groups}::text[]) AS groups (name),
      unnest(${trigger ? [trigger] : RUN_TRIGGERS}::"RunTrigger"[]) AS triggers (wanted),
      unnest(${status ? [status] : RUN_STATUSES}::"RunStatus"[]) AS statuses (wanted),
      LATERAL (
        SELECT number FROM "Run"
        WHERE "workerGroup" = ANY(ARRAY[groups.name]) AND trigger = triggers.wanted AND status = statuses.wanted
          AND number > ${number.gt} AND number < ${number.lt}
          AND coalesce("queuedAt" >= ${from ?? null}, true) AND coalesce("queuedAt" < ${to ?? null}, true)
        ORDER BY "workerGroup" DESC, number DESC LIMIT ${limit + 1}
      ) AS run
    ORDER BY number DESC LIMIT ${limit + 1}`
  return findRuns(db, { number: { in: newest.map((run) => run.number) } }, limit)
}
