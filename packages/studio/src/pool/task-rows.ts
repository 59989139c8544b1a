import { say, type TaskOutcome } from '@penstock/core'
import type { RunTask } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { notFound } from '../refusal.ts'
import type { Studio } from '../studio.ts'

const MOST_LISTED = 10_000

export const STOPPED: TaskOutcome = { error: { code: 'stopped', message: say('The run was stopped.', '运行已停止。') } }

/** The table is then claimed anew under a higher fence, which shuts the worker out should it wake. */
export function lostWith(worker: string | null, number: number): TaskOutcome {
  const message = say(
    `Worker ${worker} left before it finished task ${number + 1}.`,
    `Worker ${worker} 在完成任务 ${number + 1} 之前已离线。`,
  )
  return { error: { code: 'transient', message } }
}

export function endingOf(outcome: TaskOutcome): { status: RunTask['status']; outcome: string } {
  const failure = 'error' in outcome && (outcome.error.code === 'stopped' ? 'stopped' : 'failed')
  return { status: failure || 'done', outcome: JSON.stringify(outcome) }
}

/** Orders and notes can be large, and notes hold rejected rows. Only who did a task, and when, is kept. */
export async function clearEndedTasks(db: Queries, runId: string): Promise<void> {
  await db.$executeRaw`
    UPDATE "RunTask" SET work = NULL, note = NULL
    WHERE "runId" = ${runId} AND status NOT IN ('queued', 'running') AND work IS NOT NULL`
}

/** Ends the tasks that neither an attempt nor a worker looks after any more. */
export async function settleOrphanTasks({ db }: Studio): Promise<void> {
  await db.$executeRaw`
    UPDATE "RunTask" task SET status = 'stopped', "finishedAt" = now(), work = NULL, note = NULL
    FROM "Run" run
    WHERE run.id = task."runId" AND (run.status <> 'running' OR run.attempt <> task."runAttempt")
      AND task.status IN ('queued', 'running') AND (task.status = 'queued' OR task."leaseUntil" < now())`
}

export async function listRunTasks({ db }: Studio, runId: string): Promise<RunTask[]> {
  if ((await db.run.count({ where: { id: runId } })) === 0) throw notFound(say('run', '运行'))
  const rows = await db.runTask.findMany({
    where: { runId },
    omit: { work: true, note: true, outcome: true },
    orderBy: [{ queuedAt: 'asc' }, { tableIndex: 'asc' }, { number: 'asc' }],
    take: MOST_LISTED,
  })
  const tries = new Map<string, number>()
  return rows.map(({ id, tableIndex, number, of, runAttempt, status, workerName, read, ...times }) => {
    const key = `${runAttempt} ${tableIndex} ${number}`
    const attempt = (tries.get(key) ?? 0) + 1
    tries.set(key, attempt)
    return {
      id,
      table: tableIndex,
      number,
      of,
      runAttempt,
      attempt,
      status,
      worker: workerName,
      read,
      queuedAt: times.queuedAt.toISOString(),
      startedAt: times.startedAt?.toISOString() ?? null,
      finishedAt: times.finishedAt?.toISOString() ?? null,
    }
  })
}
