// Times are in milliseconds since 1970.
import { formatCount, PenstockError, say, type JobDocument } from '@penstock/core'
import { nextFirings, type Timetable } from '@penstock/core/schedule'
import { MAX_BACKFILL_RUNS, type BackfillPlan, type Parsed } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import { downstreamOf } from '../schedules/dependencies.ts'
import { submittedJob, submittedJobs, type SubmittedJob } from '../schedules/submitted.ts'
import { databaseTime } from '../schedules/timetable.ts'

export type BackfillSettings = Parsed<'startBackfill', 'body'>

interface Span {
  readonly from: number
  readonly through: number
}

export interface PlannedRun {
  readonly time: number
  readonly reload?: Span
}

export interface PlannedJob extends SubmittedJob {
  readonly runs: readonly PlannedRun[]
  /** Its upstream jobs that the backfill also runs. */
  readonly after: readonly string[]
}

const DAILY = '0 0 * * *'

function hasCursor({ nodes }: JobDocument): boolean {
  return nodes.some((node) => node.kind === 'source' && [node, ...node.tables].some(({ cursor }) => cursor))
}

/** Each firing reloads what came since the one before it, so the last may lie beyond the range. Together they cover it. */
function tiles(timetable: Timetable, { from, through }: Span, now: number): PlannedRun[] {
  const firings = nextFirings(timetable, from, MAX_BACKFILL_RUNS + 1)
  const within = firings.filter((time) => time < through)
  return [...within, Math.min(firings[within.length] ?? now, now)].map((time, index) => ({
    time,
    reload: { from: within[index - 1] ?? from, through: Math.min(time, through) },
  }))
}

function runsOf({ document }: SubmittedJob, timetable: Timetable, span: Span, now: number): PlannedRun[] {
  if (hasCursor(document)) return tiles(timetable, span, now)
  return nextFirings(timetable, span.from - 1, MAX_BACKFILL_RUNS + 1)
    .filter((time) => time <= span.through)
    .map((time) => ({ time }))
}

function requireFewRuns(jobs: readonly PlannedJob[]): void {
  if (jobs[0]?.runs.length === 0) {
    throw new PenstockError(
      'invalid',
      say('The job has no firing in that range.', '该时间范围内作业没有任何触发。'),
      say('Choose a wider range.', '请扩大时间范围。'),
    )
  }
  if (jobs.reduce((count, { runs }) => count + runs.length, 0) <= MAX_BACKFILL_RUNS) return
  const most = formatCount(MAX_BACKFILL_RUNS)
  throw new PenstockError(
    'invalid',
    say(`That backfill would make more than ${most} runs.`, `此次补数将产生超过 ${most} 个运行。`),
    say('Backfill a shorter range at a time.', '请缩短时间范围，分次补数。'),
  )
}

/** The job's runs first, then those of each dependent. */
export async function planRuns(db: Queries, jobId: string, settings: BackfillSettings): Promise<PlannedJob[]> {
  const now = await databaseTime(db)
  const span = { from: Date.parse(settings.from), through: Math.min(Date.parse(settings.to), now) }
  if (span.from > span.through) {
    throw new PenstockError(
      'invalid',
      say('The range starts after its end, or in the future.', '开始时间晚于结束时间，或在未来。'),
      say('Choose a range in the past.', '请选择过去的时间范围。'),
    )
  }
  const dependents = settings.withDependents ? [...(await downstreamOf(db, jobId)).keys()] : []
  const ids = [jobId, ...dependents]
  const jobs = [await submittedJob(db, jobId), ...(await submittedJobs(db, dependents)).values()]
  const schedules = await db.schedule.findMany({ where: { jobId: { in: ids } }, include: { after: true } })
  const planned = jobs.map((job) => {
    const schedule = schedules.find((candidate) => candidate.jobId === job.jobId)
    const timetable = schedule?.cron
      ? { cron: schedule.cron, timeZone: schedule.timeZone }
      : { cron: DAILY, timeZone: job.document.settings.timeZone }
    const runs = runsOf(job, timetable, span, now)
    const after = schedule?.after.map(({ upstreamId }) => upstreamId).filter((id) => ids.includes(id)) ?? []
    return { ...job, after, runs: settings.order === 'newest-first' ? runs.toReversed() : runs }
  })
  requireFewRuns(planned)
  return planned
}

const text = (time: number): string => new Date(time).toISOString()

export async function planBackfill(db: Queries, id: string, settings: BackfillSettings): Promise<BackfillPlan> {
  const jobs = (await planRuns(db, id, settings)).map(({ jobId, jobName, version, document, runs }) => ({
    jobId,
    jobName,
    version,
    timeZone: document.settings.timeZone,
    runs: runs.map(({ time, reload }) => ({
      time: text(time),
      reload: reload ? { from: text(reload.from), through: text(reload.through) } : null,
    })),
  }))
  return { jobs }
}
