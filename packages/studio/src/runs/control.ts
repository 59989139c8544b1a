import { randomUUID } from 'node:crypto'
import { say, type Localized, type RunAction } from '@penstock/core'
import type { Parsed, Run, User } from '../api/contract.ts'
import { requireConnections } from '../connections/connections.ts'
import type { Queries } from '../database/database.ts'
import type { Run as RunRow } from '../generated/client.ts'
import { readDocument, requireFinished } from '../jobs/documents.ts'
import { lockJob } from '../jobs/jobs.ts'
import { findVersion } from '../jobs/versions.ts'
import { notFound } from '../refusal.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import type { Studio } from '../studio.ts'
import { createRun, type NewRun } from './create.ts'
import { inputsOfNewRun, storedInputs } from './inputs.ts'
import { getRun, getRunDocument } from './read.ts'
import { settleLapsedRuns } from './recovery.ts'
import { changeQueue, wakeWorkers } from './turns.ts'
import { whyWaiting } from './waiting.ts'
import { appendLog, endRun, logLine } from './write.ts'

async function startByHand(
  studio: Studio,
  describe: (tx: Queries, id: string) => Promise<NewRun>,
  confirm?: (tx: Queries) => Promise<void>,
): Promise<Run> {
  const id = randomUUID()
  const { settings } = await changeQueue(studio, async (tx) => {
    const run = await describe(tx, id)
    await createRun(tx, run)
    await confirm?.(tx)
    const waiting = (await whyWaiting(tx, [id])).get(id)
    if (waiting?.reason === 'no-worker') await appendLog(tx, id, [logLine('warn', waiting.message)])
    return run.document
  })
  await wakeWorkers(studio, [{ id, workerGroup: settings.workerGroup ?? DEFAULT_GROUP, attempt: 0 }])
  return getRun(studio.db, id)
}

export function startRun(
  studio: Studio,
  user: User,
  jobId: string,
  { version, baseRevision, startOver, action, ...given }: Parsed<'startRun', 'body'>,
): Promise<Run> {
  return startByHand(studio, async (tx, runId) => {
    const job = await lockJob(tx, jobId, baseRevision)
    const stored = version === undefined ? job.document : (await findVersion(tx, jobId, version)).document
    const document = readDocument(stored)
    requireFinished(document, await requireConnections(tx, document))
    const inputs = await inputsOfNewRun(tx, document, { jobId, runId }, given)
    const pinned = version === undefined ? { draft: stored } : { version }
    return { trigger: 'manual', pinned, document, inputs, action, startOver, startedById: user.id }
  })
}

/** Runs the same document again, with the same time, parameters and journal. It does not wait for other jobs. */
export function repeatRun(
  studio: Studio,
  user: User,
  rerunOf: string,
  changes: {
    readonly action?: RunAction
    readonly startOver?: boolean
    readonly landed?: readonly string[]
    /** May refuse the run, once no other can come between it and the earlier one. */
    readonly confirm?: (tx: Queries) => Promise<void>
  } = {},
): Promise<Run> {
  return startByHand(
    studio,
    async (tx, runId) => {
      const earlier = await tx.run.findUnique({ where: { id: rerunOf } })
      if (!earlier) throw notFound(say('run', '运行记录'))
      const { jobId, draft, version, lane } = earlier
      const document = await getRunDocument(tx, rerunOf)
      requireFinished(document, await requireConnections(tx, document))
      return {
        trigger: 'rerun',
        pinned: draft === null ? { version: version ?? 0 } : { draft },
        document,
        inputs: { ...storedInputs(earlier), jobId, runId, landed: changes.landed },
        action: changes.action ?? (JSON.parse(earlier.action) as RunAction),
        startOver: changes.startOver,
        startedById: user.id,
        counts: earlier.businessDate !== null,
        rerunOf,
        lane,
      }
    },
    changes.confirm,
  )
}

/** Ends the queued ones at once. A running one is marked, and its worker sees the mark with its next write. */
export async function requestStop(tx: Queries, ids: readonly string[], why: Localized): Promise<void> {
  if (ids.length === 0) return
  const runs = await tx.$queryRaw<Pick<RunRow, 'id' | 'status' | 'attempt'>[]>`
    UPDATE "Run" SET "stopRequested" = true, "logLines" = "logLines" + 1
    WHERE id = ANY(${ids}::text[]) AND status IN ('queued', 'running') AND NOT "stopRequested"
    RETURNING id, status, attempt`
  await tx.$executeRaw`
    INSERT INTO "RunLog" ("runId", seq, time, level, en, zh)
    SELECT id, "logLines", now(), 'info', ${why.en}, ${why.zh} FROM "Run" WHERE id = ANY(${runs.map(({ id }) => id)}::text[])`
  const queued = runs.filter(({ status }) => status === 'queued')
  // Those that never began may be thousands, and have no tables to settle.
  const unbegun = queued.filter(({ attempt }) => attempt === 0).map(({ id }) => id)
  await tx.$executeRaw`UPDATE "Run" SET status = 'stopped', "finishedAt" = now() WHERE id = ANY(${unbegun}::text[])`
  for (const { id, attempt } of queued) if (attempt > 0) await endRun(tx, id, { status: 'stopped' })
}

export async function stopRun(studio: Studio, user: User, id: string): Promise<Run> {
  const why = say(`${user.name} asked to stop the run.`, `${user.name} 请求停止运行。`)
  await studio.db.$transaction((tx) => requestStop(tx, [id], why))
  await settleLapsedRuns(studio)
  return getRun(studio.db, id)
}
