// What follows an attempt: the end of its run, or another attempt.
import { say, type JobSettings, type Localized, type Problem } from '@penstock/core'
import { alertOfTimeout } from '../alerts/raise.ts'
import { isFinding } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { isUnattended } from './create.ts'
import { getRunDocument, readTableReports } from './read.ts'
import { appendLog, endRun, logLine, type Ending } from './write.ts'

const BUSY_PAUSE_SECONDS = 1
const TAKES_TURNS = say(
  'Another run of this job was writing the same table, so this one is queued again. That uses none of its retries.',
  '此作业的另一个运行正在写入同一张表，本次运行重新排队，不计入重试次数。',
)
const RUN_AGAIN = say('Run the job again to finish it.', '重新运行作业即可继续完成。')
const HANDED_BACK = say('The run is queued again, for the next worker.', '运行已重新排队，等待下一个 Worker。')

/** Only a user can settle the others. */
const mayPass = ({ code }: Problem): boolean => !isFinding(code) && code !== 'unknown-outcome'

async function queueAgain(tx: Queries, id: string, seconds: number, retries: number, why: Localized): Promise<void> {
  await appendLog(tx, id, [logLine('warn', why)])
  await tx.$executeRaw`
    UPDATE "Run" SET status = 'queued', "leaseUntil" = NULL, retries = ${retries},
      "notBefore" = now() + ${seconds}::int * interval '1 s'
    WHERE id = ${id}`
}

/** Locks are per table, so the lanes of one job wait for each other longer than the engine is willing to. */
async function hasRival(tx: Queries, id: string): Promise<boolean> {
  const rivals = await tx.$queryRaw<unknown[]>`
    SELECT rival.id FROM "Run" AS own JOIN "Run" AS rival ON rival."jobId" = own."jobId" AND rival.lane <> own.lane
    WHERE own.id = ${id}
      AND (rival.status = 'running' OR rival."finishedAt" > coalesce(own."notBefore", own."startedAt"))
    LIMIT 1`
  return rivals.length > 0
}

/** Whether the run has been queued for another attempt. */
async function triesAgain(tx: Queries, id: string, { status, error }: Ending): Promise<boolean> {
  const { stopRequested, retries, trigger } = await tx.run.findUniqueOrThrow({
    where: { id },
    select: { stopRequested: true, retries: true, trigger: true },
  })
  if (stopRequested) return false
  if (status === 'stopped') {
    // Its worker is shutting down. Nobody is there to start a firing again.
    if (isUnattended(trigger)) await queueAgain(tx, id, 0, retries, HANDED_BACK)
    else await appendLog(tx, id, [logLine('info', RUN_AGAIN)])
    return isUnattended(trigger)
  }
  const failed = (await readTableReports(tx, id)).filter(({ status }) => status === 'failed')
  const causes = [error, ...failed.map((table) => table.error)].filter((cause) => cause !== undefined)
  if (causes.length > 0 && causes.every(({ code }) => code === 'busy') && (await hasRival(tx, id))) {
    await queueAgain(tx, id, BUSY_PAUSE_SECONDS, retries, TAKES_TURNS)
    return true
  }
  const { retry } = (await getRunDocument(tx, id)).settings
  if (!retry || retries >= retry.times || (causes.length > 0 && !causes.some(mayPass))) return false
  const [count, times, seconds] = [retries + 1, retry.times, retry.intervalSeconds]
  const why = say(
    `Retry ${count} of ${times} follows in ${seconds} s. It goes on from the tables that were committed.`,
    `将在 ${seconds} 秒后进行第 ${count} 次重试（共 ${times} 次），已提交的表不会重复写入。`,
  )
  await queueAgain(tx, id, seconds, count, why)
  return true
}

/** The caller's transaction holds the run's row. `endRun` is reached only when no attempt is left. */
export async function endAttempt(tx: Queries, id: string, ending: Ending): Promise<void> {
  if (ending.status === 'succeeded' || !(await triesAgain(tx, id, ending))) await endRun(tx, id, ending)
}

export function timeoutProblem({ seconds }: NonNullable<JobSettings['timeout']>): Problem {
  return {
    code: 'timeout',
    message: say(`The run has outlasted its timeout of ${seconds} s.`, `运行时间已超过设定的 ${seconds} 秒。`),
    remedy: say(
      "Look in the log for what was slow, or raise the timeout in the job's general settings.",
      '请在日志中查看耗时的环节，或在作业的通用配置中调大超时时间。',
    ),
  }
}

/** Called once for an attempt that outlasts its timeout, in a transaction that holds the run's row. */
export async function noteTimeout(
  tx: Queries,
  id: string,
  timeout: NonNullable<JobSettings['timeout']>,
): Promise<void> {
  await tx.run.updateMany({ where: { id }, data: { timedOut: true } })
  if (timeout.action !== 'fail') await alertOfTimeout(tx, id, timeoutProblem(timeout))
  await appendLog(tx, id, [logLine(timeout.action === 'warn' ? 'warn' : 'error', timeoutProblem(timeout).message)])
}
