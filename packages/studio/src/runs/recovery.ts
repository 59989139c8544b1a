import { say, type Problem } from '@penstock/core'
import type { Run as RunRow } from '../generated/client.ts'
import type { Studio } from '../studio.ts'
import { appendLog, endRun, logLine, problemLine } from './write.ts'

export const MAX_ATTEMPTS = 3
const MAX_RESENT_AT_ONCE = 500

const GAVE_UP: Problem = {
  code: 'transient',
  message: say(`The run lost its worker ${MAX_ATTEMPTS} times.`, `该运行已 ${MAX_ATTEMPTS} 次与 Worker 失去联系。`),
  remedy: say(
    "Check the worker's output and memory, then run the job again: it goes on from the tables that were committed.",
    '请检查 Worker 的输出和内存，然后重新运行作业：已提交的表不会重复写入。',
  ),
}

/** Sending it twice is harmless: only one worker can claim the run. */
export function enqueueRun(
  { queues }: Studio,
  { id, workerGroup, attempt }: Pick<RunRow, 'id' | 'workerGroup' | 'attempt'>,
): Promise<void> {
  return queues.send('runs', workerGroup, id, `${id}-${attempt}`)
}

/** Takes runs away from workers that stopped renewing their lease, and queues or ends them. */
export async function settleLapsedRuns({ db }: Studio): Promise<void> {
  await db.$transaction(async (tx) => {
    const lapsed = await tx.$queryRaw<Pick<RunRow, 'id' | 'attempt' | 'stopRequested' | 'workerName'>[]>`
      SELECT id, attempt, "stopRequested", "workerName" FROM "Run"
      WHERE status = 'running' AND "leaseUntil" < now() FOR NO KEY UPDATE SKIP LOCKED`
    for (const { id, attempt, stopRequested, workerName } of lapsed) {
      const lost = say(
        `Worker ${workerName} stopped answering during attempt ${attempt} of ${MAX_ATTEMPTS}.`,
        `Worker ${workerName} 在第 ${attempt} 次尝试（最多 ${MAX_ATTEMPTS} 次）期间失去响应。`,
      )
      await appendLog(tx, id, [logLine('warn', lost)])
      if (stopRequested) {
        await endRun(tx, id, { status: 'stopped' })
      } else if (attempt >= MAX_ATTEMPTS) {
        await appendLog(tx, id, [problemLine(GAVE_UP)])
        await endRun(tx, id, { status: 'failed', error: GAVE_UP })
      } else {
        await tx.run.updateMany({ where: { id }, data: { status: 'queued', leaseUntil: null } })
      }
    }
  })
}

/** Gives each queued run of a group a message, in case it has none. */
export async function resendQueuedRuns(studio: Studio, workerGroup: string): Promise<void> {
  const queued = await studio.db.run.findMany({
    where: { status: 'queued', workerGroup },
    select: { id: true, workerGroup: true, attempt: true },
    orderBy: { number: 'asc' },
    take: MAX_RESENT_AT_ONCE,
  })
  for (const run of queued) await enqueueRun(studio, run)
}
