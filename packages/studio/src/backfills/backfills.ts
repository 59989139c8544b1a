import { say, type RunAction } from '@penstock/core'
import { RUN_STATUSES, type Backfill, type Parsed, type RunStatus, type User } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Prisma } from '../generated/client.ts'
import { notFound } from '../refusal.ts'
import { requestStop } from '../runs/control.ts'
import { createRuns, type NewRun } from '../runs/create.ts'
import { changeQueue, releaseRuns, wakeWorkers } from '../runs/turns.ts'
import { changedLately, wallClockText } from '../schedules/calendar.ts'
import { runOf } from '../schedules/submitted.ts'
import type { Studio } from '../studio.ts'
import { dateOf, planRuns, type BackfillSettings, type PlannedJob, type PlannedRun } from './plan.ts'

function statusOf(runs: Backfill['runs'], stopped: boolean): Backfill['status'] {
  if (runs.queued + runs.running > 0) return 'running'
  if (runs.failed > 0 && !stopped) return 'failed'
  return runs.failed + runs.stopped > 0 ? 'stopped' : 'succeeded'
}

async function findBackfills(db: Queries, where: Prisma.BackfillWhereInput, take: number): Promise<Backfill[]> {
  const rows = await db.backfill.findMany({
    where,
    take,
    orderBy: { createdAt: 'desc' },
    include: { job: { select: { node: { select: { name: true } } } }, startedBy: { select: { name: true } } },
  })
  const counts = await db.run.groupBy({
    by: ['backfillId', 'status'],
    where: { backfillId: { in: rows.map(({ id }) => id) } },
    _count: true,
  })
  return rows.map(({ id, jobId, parallelism, ...row }) => {
    const countOf = (status: RunStatus): number =>
      counts.find((count) => count.backfillId === id && count.status === status)?.['_count'] ?? 0
    const runs = Object.fromEntries(RUN_STATUSES.map((status) => [status, countOf(status)])) as Backfill['runs']
    return {
      id,
      jobId,
      jobName: row.job.node.name,
      from: row.from.toISOString(),
      to: row.to.toISOString(),
      parallelism,
      status: statusOf(runs, row.stopped),
      runs,
      startedBy: row.startedBy.name,
      createdAt: row.createdAt.toISOString(),
    }
  })
}

export function listBackfills(db: Queries, { jobId, limit }: Parsed<'listBackfills', 'query'>): Promise<Backfill[]> {
  return findBackfills(db, { jobId }, limit)
}

export async function getBackfill(db: Queries, id: string): Promise<Backfill> {
  const [backfill] = await findBackfills(db, { id }, 1)
  if (!backfill) throw notFound(say('backfill', '补数'))
  return backfill
}

function actionOf({ reload }: PlannedRun, zone: string): RunAction {
  if (!reload) return { kind: 'sync' }
  // Just after the clocks go back, a reading also names an earlier instant. Neighbours then share an end, so that no
  // value falls between them, and the later end may read as the earlier.
  const end = changedLately(reload.through + 1, zone)
    ? wallClockText(reload.through + 1, zone)
    : `${wallClockText(reload.through, zone)}999999`
  const [from, through] = [wallClockText(reload.from, zone), end].toSorted()
  return { kind: 'reload', from, through }
}

/** By time, the lanes of the job's runs that began and did not finish. Their journals know what was committed. */
async function unfinishedLanes(tx: Queries, job: PlannedJob): Promise<Map<number, string>> {
  const dates = job.runs.map(({ time }) => dateOf(job, time))
  const last = await tx.$queryRaw<{ scheduledAt: Date; lane: string; status: RunStatus }[]>`
    SELECT DISTINCT ON ("scheduledAt") "scheduledAt", lane, status FROM "Run"
    WHERE "jobId" = ${job.jobId} AND "businessDate" = ANY(${dates}::text[]) AND attempt > 0
    ORDER BY "scheduledAt", number DESC`
  return new Map(
    last.filter(({ status }) => status !== 'succeeded').map((run) => [run.scheduledAt.getTime(), run.lane]),
  )
}

async function newRuns(tx: Queries, job: PlannedJob, all: readonly PlannedJob[]): Promise<NewRun[]> {
  const upstream = all
    .filter(({ jobId }) => job.after.includes(jobId))
    .map((other) => ({ id: other.jobId, dates: new Set(other.runs.map(({ time }) => dateOf(other, time))) }))
  const lanes = await unfinishedLanes(tx, job)
  return job.runs.map((run) => ({
    ...runOf(job, 'backfill', run.time),
    action: actionOf(run, job.document.settings.timeZone),
    counts: true,
    // Only for runs that will come.
    after: upstream.filter(({ dates }) => dates.has(dateOf(job, run.time))).map(({ id }) => id),
    lane: (run.reload ? undefined : lanes.get(run.time)) ?? `backfill-${run.time}`,
  }))
}

const TAKEN_OVER = say("A backfill of this run's time takes its place.", '该时间的补数已取代本次运行。')

/** The backfill's upstream run would otherwise release both its own dependent run and the firing that waits for it. */
async function replaceWaitingFirings(tx: Queries, { jobId, runs }: PlannedJob): Promise<void> {
  const times = runs.filter(({ reload }) => !reload).map(({ time }) => new Date(time))
  const waiting = await tx.run.findMany({
    where: { jobId, status: 'queued', held: true, trigger: { not: 'backfill' }, scheduledAt: { in: times } },
    select: { id: true },
  })
  await requestStop(
    tx,
    waiting.map(({ id }) => id),
    TAKEN_OVER,
  )
}

export async function startBackfill(
  studio: Studio,
  user: User,
  jobId: string,
  settings: BackfillSettings,
): Promise<Backfill> {
  const { id, released } = await changeQueue(studio, async (tx) => {
    const jobs = await planRuns(tx, jobId, settings)
    const [from, to, { parallelism }] = [new Date(settings.from), new Date(settings.to), settings]
    const backfill = await tx.backfill.create({ data: { jobId, from, to, parallelism, startedById: user.id } })
    for (const job of jobs) {
      if (settings.withDependents) await replaceWaitingFirings(tx, job)
      const runs = await newRuns(tx, job, jobs)
      await createRuns(
        tx,
        runs.map((run) => ({ ...run, backfillId: backfill.id, startedById: user.id })),
      )
    }
    return { id: backfill.id, released: await releaseRuns(tx) }
  })
  await wakeWorkers(studio, released)
  return getBackfill(studio.db, id)
}

export async function stopBackfill(studio: Studio, user: User, id: string): Promise<Backfill> {
  await changeQueue(studio, async (tx) => {
    const where = { backfillId: id, status: { in: ['queued', 'running'] } } satisfies Prisma.RunWhereInput
    const ids = (await tx.run.findMany({ where, select: { id: true } })).map((run) => run.id)
    if (ids.length > 0) await tx.backfill.updateMany({ where: { id }, data: { stopped: true } })
    await requestStop(tx, ids, say(`${user.name} stopped the backfill.`, `${user.name} 停止了补数。`))
  })
  return getBackfill(studio.db, id)
}
