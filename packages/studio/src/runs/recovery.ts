import { say, type Problem } from '@penstock/core'
import type { Run as RunRow } from '../generated/client.ts'
import type { Studio } from '../studio.ts'
import { appendLog, endRun, logLine, problemLine } from './write.ts'

/** Apart from the job's own retries, which a lost worker does not use up. */
export const MAX_LOSSES = 3

const GAVE_UP: Problem = {
  code: 'transient',
  message: say(`The run lost its worker ${MAX_LOSSES} times.`, `该运行已 ${MAX_LOSSES} 次与 Worker 失去联系。`),
  remedy: say(
    "Check the worker's output and memory, then run the job again: it goes on from the tables that were committed.",
    '请检查 Worker 的输出和内存，然后重新运行作业：已提交的表不会重复写入。',
  ),
}

/** Takes runs away from workers that stopped renewing their lease, and queues or ends them. */
export async function settleLapsedRuns({ db }: Studio): Promise<void> {
  await db.$transaction(async (tx) => {
    const lapsed = await tx.$queryRaw<Pick<RunRow, 'id' | 'attempt' | 'losses' | 'stopRequested' | 'workerName'>[]>`
      SELECT id, attempt, losses, "stopRequested", "workerName" FROM "Run"
      WHERE status = 'running' AND "leaseUntil" < now() FOR NO KEY UPDATE SKIP LOCKED`
    for (const { id, attempt, losses, stopRequested, workerName } of lapsed) {
      const lost = say(
        `Worker ${workerName} stopped answering during attempt ${attempt}.`,
        `Worker ${workerName} 在第 ${attempt} 次尝试期间失去响应。`,
      )
      await appendLog(tx, id, [logLine('warn', lost)])
      if (stopRequested) {
        await endRun(tx, id, { status: 'stopped' })
      } else if (losses + 1 >= MAX_LOSSES) {
        await appendLog(tx, id, [problemLine(GAVE_UP)])
        await endRun(tx, id, { status: 'failed', error: GAVE_UP })
      } else {
        await tx.run.updateMany({ where: { id }, data: { status: 'queued', leaseUntil: null, losses: losses + 1 } })
      }
    }
  })
}
