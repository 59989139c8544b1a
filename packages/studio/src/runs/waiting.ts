import { formatCount, listNames, say } from '@penstock/core'
import type { Waiting } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import { AWAITED_JOBS } from './turns.ts'

interface Facts {
  readonly id: string
  readonly held: boolean
  readonly businessDate: string | null
  readonly workerGroup: string
  readonly dueAt: Date | null
  readonly awaited: string[]
  readonly laneIsTaken: boolean
  readonly parallelism: number | null
  /** Of the online workers that may take it. */
  readonly slots: number
  readonly slotsInUse: number
  readonly ahead: number
}

function noWorker(group: string): Waiting {
  const message =
    group === DEFAULT_GROUP
      ? say(
          'No worker is running, so the run waits. Start one with `penstock worker`.',
          '没有正在运行的 Worker，运行将排队等待。请用 `penstock worker` 启动一个。',
        )
      : say(
          `No worker of the group "${group}" is running. Start one with \`penstock worker --group ${group}\`.`,
          `分组“${group}”中没有正在运行的 Worker。请用 \`penstock worker --group ${group}\` 启动一个。`,
        )
  return { reason: 'no-worker', message }
}

function explain(facts: Facts): Waiting {
  const { held, awaited, businessDate, parallelism, dueAt, slots } = facts
  if (held && awaited.length > 0) {
    const jobs = listNames(awaited)
    return {
      reason: 'upstream',
      message: say(
        `It waits for ${jobs} to succeed for ${businessDate}.`,
        `等待 ${jobs} 在 ${businessDate} 运行成功。`,
      ),
    }
  }
  if (held && facts.laneIsTaken) {
    return {
      reason: 'earlier-run',
      message: say("It waits for the job's earlier run to end.", '等待该作业之前的运行结束。'),
    }
  }
  if (held && parallelism !== null) {
    return {
      reason: 'backfill',
      message: say(
        `It waits for its turn in a backfill that runs ${parallelism} at a time.`,
        `在补数中排队，每次同时运行 ${parallelism} 个。`,
      ),
    }
  }
  if (dueAt) {
    const message = say('It waits for its next attempt.', '等待下一次尝试。')
    return { reason: 'retry', message, until: dueAt.toISOString() }
  }
  if (slots === 0) return noWorker(facts.workerGroup)
  if (facts.slotsInUse + facts.ahead >= slots) {
    const ahead = formatCount(facts.ahead)
    return {
      reason: 'workers-busy',
      message: say(
        `Every worker that may take it is busy. Queued ahead of it: ${ahead}.`,
        `可执行它的 Worker 都在忙，前面还有 ${ahead} 个运行在排队。`,
      ),
    }
  }
  return { reason: 'starting', message: say('A worker is about to take it.', 'Worker 即将开始执行。') }
}

/** Why each of these runs waits. One that is not queued is left out. */
export async function whyWaiting(db: Queries, ids: readonly string[]): Promise<Map<string, Waiting>> {
  if (ids.length === 0) return new Map()
  const rows = await db.$queryRaw<Facts[]>`
    WITH online AS MATERIALIZED (
      SELECT "group", concurrency,
        (SELECT count(*) FROM "Run" WHERE status = 'running' AND "workerId" = "Worker".id) AS used
      FROM "Worker" WHERE "onlineUntil" > now() AND NOT draining
    )
    SELECT id, held, "businessDate", "workerGroup", slots, "slotsInUse",
      CASE WHEN "notBefore" > now() THEN "notBefore" END AS "dueAt",
      ARRAY(SELECT name FROM "Node" WHERE id IN (${AWAITED_JOBS}) ORDER BY name) AS awaited,
      EXISTS (
        SELECT FROM "Run" WHERE "jobId" = run."jobId" AND lane = run.lane AND status IN ('queued', 'running') AND NOT held
      ) AS "laneIsTaken",
      (SELECT parallelism FROM "Backfill" WHERE id = run."backfillId") AS parallelism,
      (
        SELECT count(*)::int FROM "Run"
        WHERE status = 'queued' AND NOT held AND (priority, number) < (run.priority, run.number)
          AND "workerGroup" IN (run."workerGroup", ${DEFAULT_GROUP}) AND coalesce("notBefore" <= now(), true)
      ) AS ahead
    FROM "Run" AS run, LATERAL (
      SELECT coalesce(sum(concurrency), 0)::int AS slots, coalesce(sum(used), 0)::int AS "slotsInUse"
      FROM online WHERE run."workerGroup" IN ("group", ${DEFAULT_GROUP})
    ) AS pool
    WHERE id = ANY(${ids}::text[]) AND status = 'queued'`
  return new Map(rows.map((facts) => [facts.id, explain(facts)]))
}
