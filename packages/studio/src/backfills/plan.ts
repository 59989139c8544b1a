// Times are in milliseconds since 1970.
import { manifestOf } from '@penstock/connectors/manifests'
import { formatCount, PenstockError, say, type JobDocument } from '@penstock/core'
import { nextFirings, type Timetable } from '@penstock/core/schedule'
import { MAX_BACKFILL_RUNS, type BackfillPlan, type Parsed } from '../api/contract.ts'
import { requireConnections } from '../connections/connections.ts'
import type { Queries } from '../database/database.ts'
import { requireFinished } from '../jobs/documents.ts'
import { businessDateOf, onDate } from '../schedules/calendar.ts'
import { downstreamOf } from '../schedules/dependencies.ts'
import { submittedJob, submittedJobs, type SubmittedJob } from '../schedules/submitted.ts'
import { databaseTime } from '../schedules/timetable.ts'

export type BackfillSettings = Parsed<'startBackfill', 'body'>

/** Both ends are included. */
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

export function dateOf({ document }: SubmittedJob, time: number): string {
  return businessDateOf(time, document.settings.timeZone)
}

function hasCursor({ nodes }: JobDocument): boolean {
  return nodes.some((node) => node.kind === 'source' && [node, ...node.tables].some(({ cursor }) => cursor))
}

/** Each firing reloads what came since the one before it, so the last may lie beyond the range. Together they cover it. */
function tiles(firings: readonly number[], { from, through }: Span, now: number): PlannedRun[] {
  const within = firings.filter((time) => time > from && time <= through)
  const last = Math.min(firings.find((time) => time > through) ?? through, now)
  return [...within, last].map((time, index) => ({
    time,
    reload: { from: within[index - 1] ?? from, through: index < within.length ? time - 1 : through },
  }))
}

function runsOf(
  { document }: SubmittedJob,
  when: Timetable | readonly number[],
  span: Span,
  now: number,
): PlannedRun[] {
  const firings = 'cron' in when ? nextFirings(when, span.from - 1, MAX_BACKFILL_RUNS + 2) : when
  if (hasCursor(document)) return tiles(firings, span, now)
  return firings.filter((time) => !('cron' in when) || time <= span.through).map((time) => ({ time }))
}

async function requireReloadable(db: Queries, { jobName, document }: SubmittedJob): Promise<void> {
  const connections = await requireConnections(db, document)
  requireFinished(document, connections)
  const sendsMessages = (id: string): boolean =>
    connections.some((used) => used.id === id && manifestOf(used.connector)?.sink?.messages)
  const sinks = document.nodes.flatMap((node) => (node.kind === 'sink' ? [node.connection] : []))
  // A reload leaves messages out. Any other run of a backfill has a journal that knows of no file as sent.
  const takesNewFiles = document.nodes.some((node) => node.kind === 'source' && node.onlyNewFiles)
  if (hasCursor(document) ? !sinks.every(sendsMessages) : !(takesNewFiles && sinks.some(sendsMessages))) return
  throw new PenstockError(
    'invalid',
    say(
      `"${jobName}" sends new rows as messages, which cannot be backfilled.`,
      `“${jobName}”以消息形式发送新增数据，无法补数。`,
    ),
    say('Its next run sends whatever it has not yet sent.', '它的下一次运行会发送所有尚未发送的数据。'),
  )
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
  const jobs = (await submittedJobs(db, dependents)).set(jobId, await submittedJob(db, jobId))
  const schedules = await db.schedule.findMany({ where: { jobId: { in: ids } }, include: { after: true } })
  const planned: PlannedJob[] = []
  for (const job of ids.map((id) => jobs.get(id)!)) {
    await requireReloadable(db, job)
    const schedule = schedules.find((candidate) => candidate.jobId === job.jobId)
    const after = schedule?.after.map(({ upstreamId }) => upstreamId).filter((id) => ids.includes(id)) ?? []
    const { timeZone } = job.document.settings
    // A dependent without a cron runs when its upstream does.
    const upstream = planned.find((earlier) => after.includes(earlier.jobId))
    const followed = upstream?.runs.map(({ time }) => onDate(time, dateOf(upstream, time), timeZone))
    const when = schedule?.cron
      ? { cron: schedule.cron, timeZone: schedule.timeZone }
      : (followed ?? { cron: DAILY, timeZone })
    planned.push({ ...job, after, runs: runsOf(job, when, span, now) })
    requireFewRuns(planned)
  }
  return settings.order === 'oldest-first' ? planned : planned.map((job) => ({ ...job, runs: job.runs.toReversed() }))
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
