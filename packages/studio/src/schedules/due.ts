import { say } from '@penstock/core'
import { MAX_WAITING_RUNS } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Schedule as ScheduleRow } from '../generated/client.ts'
import { appendLog, logLine } from '../runs/write.ts'
import { wallClockText } from './calendar.ts'
import { fire, type Firing } from './overlap.ts'
import { runOf, submittedJobs } from './submitted.ts'
import { lastFirings, nextAfter } from './timetable.ts'

/** A firing that is later than this was missed. */
const GRACE_MS = 60_000
/** Keeps one transaction short after a long outage. The rest are still due at the next tick. */
const MOST_RUNS_AT_ONCE = 5_000

type Due = ScheduleRow & { readonly nextAt: Date; readonly after: string[] }

function timesToRun(schedule: Due, now: number): number[] {
  const times = lastFirings(schedule, schedule.nextAt.getTime(), now, MAX_WAITING_RUNS)
  if (schedule.missed === 'all') return times
  const onTime = times.filter((time) => now - time <= GRACE_MS)
  return schedule.missed === 'latest' && onTime.length === 0 ? times.slice(-1) : onTime
}

function noteMissed(tx: Queries, runId: string, { nextAt, timeZone }: Due): Promise<void> {
  const since = `${wallClockText(nextAt.getTime(), timeZone).slice(0, 19)} ${timeZone}`
  const note = say(
    `The firings before this one, from ${since}, were missed and have no runs. Backfill them if their times matter.`,
    `自 ${since} 起至本次之前的触发已错过，未生成运行。如需这些时间的数据，请补数。`,
  )
  return appendLog(tx, runId, [logLine('warn', note)])
}

/** Makes the runs of every schedule that is due, and moves each on, in a few statements. Call it within `changeQueue`. */
export async function fireDueSchedules(tx: Queries, now: number): Promise<void> {
  const due = await tx.$queryRaw<Due[]>`
    SELECT *, ARRAY(SELECT "upstreamId" FROM "Dependency" WHERE "jobId" = "Schedule"."jobId") AS after
    FROM "Schedule" WHERE "nextAt" <= ${new Date(now)} ORDER BY "nextAt", "jobId"`
  if (due.length === 0) return
  const jobs = await submittedJobs(
    tx,
    due.map(({ jobId }) => jobId),
  )
  const firings: Firing[] = []
  const moved: Pick<ScheduleRow, 'jobId' | 'nextAt'>[] = []
  const afterGap = new Map<string, Due>()
  for (const schedule of due) {
    if (firings.length >= MOST_RUNS_AT_ONCE) break
    const { jobId, after, overlap } = schedule
    const runs = timesToRun(schedule, now).map((time) => ({ ...runOf(jobs.get(jobId)!, 'schedule', time), after }))
    if (runs[0] && runs[0].inputs.time > schedule.nextAt.getTime()) afterGap.set(runs[0].inputs.runId, schedule)
    firings.push(...runs.map((run) => ({ run, overlap })))
    moved.push({ jobId, nextAt: nextAfter(schedule, now) })
  }
  const made = await fire(tx, firings)
  for (const [runId, schedule] of afterGap) if (made.has(runId)) await noteMissed(tx, runId, schedule)
  await tx.$executeRaw`
    UPDATE "Schedule" SET "nextAt" = moved."nextAt"
    FROM json_to_recordset(${JSON.stringify(moved)}::json) AS moved ("jobId" text, "nextAt" timestamptz)
    WHERE "Schedule"."jobId" = moved."jobId"`
}
