import { randomUUID } from 'node:crypto'
import { PenstockError, say } from '@penstock/core'
import type { Parsed, Run, User } from '../api/contract.ts'
import { requireConnections } from '../connections/connections.ts'
import { isUniqueViolation } from '../database/database.ts'
import type { Run as RunRow } from '../generated/client.ts'
import { readDocument, requireFinished } from '../jobs/documents.ts'
import { lockJob } from '../jobs/jobs.ts'
import { findVersion } from '../jobs/versions.ts'
import { logFault } from '../log.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import type { Studio } from '../studio.ts'
import { countOnlineWorkers } from '../worker/registry.ts'
import { inputsOfNewRun } from './inputs.ts'
import { getRun } from './read.ts'
import { enqueueRun, settleLapsedRuns } from './recovery.ts'
import { totalsOf } from './totals.ts'
import { appendLog, endRun, logLine } from './write.ts'

const NO_WORKER = say(
  'No worker is running, so the run waits. Start one with `penstock worker`.',
  '没有正在运行的 Worker，运行将排队等待。请用 `penstock worker` 启动一个。',
)

function refuseSecondRun(error: unknown): never {
  if (!isUniqueViolation(error)) throw error
  throw new PenstockError(
    'busy',
    say('The job already has an active run.', '该作业已有正在进行的运行。'),
    say('Wait for it to end, or stop it.', '请等待其结束，或先停止它。'),
  )
}

export async function startRun(
  studio: Studio,
  user: User,
  jobId: string,
  { version, baseRevision, startOver, action, ...given }: Parsed<'startRun', 'body'>,
): Promise<Run> {
  const run = { id: randomUUID(), workerGroup: DEFAULT_GROUP, attempt: 0 }
  await studio.db.$transaction(async (tx) => {
    const job = await lockJob(tx, jobId, baseRevision)
    const stored = version === undefined ? job.document : (await findVersion(tx, jobId, version)).document
    const document = readDocument(stored)
    requireFinished(document, await requireConnections(tx, document))
    const inputs = await inputsOfNewRun(tx, document, { jobId, runId: run.id }, given)

    const pinned = version === undefined ? { draft: stored } : { version }
    await tx.run
      .createMany({
        data: {
          ...run,
          ...pinned,
          jobId,
          startOver,
          action: JSON.stringify(action),
          inputs: JSON.stringify(inputs),
          startedById: user.id,
          totals: totalsOf([]),
        },
      })
      .catch(refuseSecondRun)
    await tx.job.updateMany({ where: { id: jobId }, data: { lastRunId: run.id } })
    if ((await countOnlineWorkers(tx, run.workerGroup)) === 0) await appendLog(tx, run.id, [logLine('warn', NO_WORKER)])
  })
  // The run exists whether or not this message does: workers send the missing ones.
  await enqueueRun(studio, run).catch((error: unknown) => logFault('queue a run', error))
  return getRun(studio.db, run.id)
}

/** Ends a queued run at once. A running one is marked, and its worker sees the mark with its next write. */
export async function stopRun(studio: Studio, user: User, id: string): Promise<Run> {
  await studio.db.$transaction(async (tx) => {
    const [run] = await tx.$queryRaw<Pick<RunRow, 'status'>[]>`
      UPDATE "Run" SET "stopRequested" = true
      WHERE id = ${id} AND status IN ('queued', 'running') AND NOT "stopRequested" RETURNING status`
    if (!run) return
    await appendLog(tx, id, [
      logLine('info', say(`${user.name} asked to stop the run.`, `${user.name} 请求停止运行。`)),
    ])
    if (run.status === 'queued') await endRun(tx, id, { status: 'stopped' })
  })
  await settleLapsedRuns(studio)
  return getRun(studio.db, id)
}
