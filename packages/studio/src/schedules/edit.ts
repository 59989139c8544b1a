import { PenstockError, say } from '@penstock/core'
import { nextFirings } from '@penstock/core/schedule'
import type { Parsed, Run, ScheduledJob, User } from '../api/contract.ts'
import { requireConnections } from '../connections/connections.ts'
import type { Schedule as ScheduleRow } from '../generated/client.ts'
import { connectionIdsOf, readDocument } from '../jobs/documents.ts'
import { findVersion } from '../jobs/versions.ts'
import { notFound } from '../refusal.ts'
import { startRun } from '../runs/control.ts'
import { changeQueue } from '../runs/turns.ts'
import type { Studio } from '../studio.ts'
import { setDependencies } from './dependencies.ts'
import { getSchedule } from './read.ts'
import { submittedJob } from './submitted.ts'
import { databaseTime, nextAfter, type Times } from './timetable.ts'

function requireSound({ cron, timeZone, startAt, endAt }: Times, after: readonly string[], now: number): void {
  if (cron === null && after.length === 0) {
    throw new PenstockError(
      'invalid',
      say('The schedule does not say when to run.', '调度没有指定何时运行。'),
      say('Give it a cron expression, jobs to run after, or both.', '请设置 Cron 表达式或上游作业，也可两者都设置。'),
    )
  }
  if (startAt && endAt && endAt < startAt) {
    throw new PenstockError(
      'invalid',
      say('The schedule ends before it starts.', '调度的结束时间早于开始时间。'),
      say('Swap the two times.', '请交换这两个时间。'),
    )
  }
  if (cron !== null && nextFirings({ cron, timeZone }, now, 1).length === 0) {
    throw new PenstockError(
      'invalid',
      say(`"${cron}" names no time in the future.`, `“${cron}”不包含任何未来的时间。`),
      say('Check its day, month and year.', '请检查其中的日期、月份和年份。'),
    )
  }
}

/** Firings count from now, but an edit that keeps the times loses none that is already due. */
function nextAtOf(old: ScheduleRow | null, times: Times, enabled: boolean, now: number): Date | null {
  if (!enabled) return null
  const keepsTimes = old?.enabled && old.cron === times.cron && old.timeZone === times.timeZone
  return nextAfter(times, keepsTimes && old.nextAt ? Math.min(old.nextAt.getTime() - 1, now) : now)
}

export async function saveSchedule(
  studio: Studio,
  jobId: string,
  { after, version, overlap, missed, ...given }: Parsed<'saveSchedule', 'body'>,
): Promise<ScheduledJob> {
  await changeQueue(studio, async (tx) => {
    const current = await submittedJob(tx, jobId)
    const pinned = version === null ? undefined : readDocument((await findVersion(tx, jobId, version)).document)
    if (pinned) await requireConnections(tx, pinned)
    const times = {
      cron: given.cron,
      timeZone: given.timeZone ?? (pinned ?? current.document).settings.timeZone,
      startAt: given.startAt === null ? null : new Date(given.startAt),
      endAt: given.endAt === null ? null : new Date(given.endAt),
    }
    const now = await databaseTime(tx)
    requireSound(times, after, now)
    const old = await tx.schedule.findUnique({ where: { jobId } })
    const enabled = given.enabled ?? old?.enabled ?? false
    const connections = pinned ? connectionIdsOf(pinned) : []
    const data = {
      ...times,
      enabled,
      version,
      connections,
      overlap,
      missed,
      nextAt: nextAtOf(old, times, enabled, now),
    }
    await tx.schedule.upsert({ where: { jobId }, create: { jobId, ...data }, update: data })
    await setDependencies(tx, jobId, after)
  })
  return getSchedule(studio.db, jobId)
}

export async function switchSchedule(studio: Studio, jobId: string, enabled: boolean): Promise<ScheduledJob> {
  await changeQueue(studio, async (tx) => {
    const old = await tx.schedule.findUnique({ where: { jobId } })
    if (!old) throw notFound(say('schedule', '调度'))
    const nextAt = nextAtOf(old, old, enabled, await databaseTime(tx))
    await tx.schedule.updateMany({ where: { jobId }, data: { enabled, nextAt } })
  })
  return getSchedule(studio.db, jobId)
}

export async function deleteSchedule(studio: Studio, jobId: string): Promise<void> {
  const { count } = await changeQueue(studio, (tx) => tx.schedule.deleteMany({ where: { jobId } }))
  if (count === 0) throw notFound(say('schedule', '调度'))
}

export async function runNow(studio: Studio, user: User, jobId: string): Promise<Run> {
  const { version } = await submittedJob(studio.db, jobId)
  return startRun(studio, user, jobId, { version, action: { kind: 'sync' }, startOver: false })
}
