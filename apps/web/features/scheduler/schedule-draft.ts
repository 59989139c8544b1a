// A schedule as its form holds it: times are wall-clock text in the schedule's zone.
import { toProblem, type Problem } from '@penstock/core'
import { cronOf, DEFAULT_PATTERN, nextFirings, parseCron, type Cron } from '@penstock/core/schedule'
import type { Schedule } from '@penstock/studio/contract'
import { instantOf, wallClockOf } from '@/ui/wall-clock.ts'

export type ScheduleSettings = Omit<Schedule, 'enabled' | 'nextAt'>

export interface ScheduleDraft extends Omit<ScheduleSettings, 'startAt' | 'endAt'> {
  readonly start: string
  readonly end: string
}

export interface DraftFaults {
  readonly cron?: Problem
  readonly start?: 'badTime'
  readonly end?: 'badTime' | 'backwards'
}

export function draftOf(schedule: Schedule | null, jobZone: string): ScheduleDraft {
  if (!schedule) {
    const times = { cron: cronOf(DEFAULT_PATTERN), timeZone: jobZone, start: '', end: '' }
    return { ...times, version: null, overlap: 'wait', missed: 'all', after: [] }
  }
  const { startAt, endAt, enabled: _enabled, nextAt: _nextAt, ...rest } = schedule
  const text = (time: string | null): string => (time ? wallClockOf(Date.parse(time), rest.timeZone) : '')
  return { ...rest, after: rest.after.toSorted(), start: text(startAt), end: text(endAt) }
}

/** For a draft without faults. */
export function settingsOf({ start, end, ...rest }: ScheduleDraft): ScheduleSettings {
  const time = (text: string): string | null => (text ? new Date(instantOf(text, rest.timeZone)).toISOString() : null)
  return { ...rest, startAt: time(start), endAt: time(end) }
}

export function readCron(text: string | null): { cron?: Cron; problem?: Problem } {
  try {
    return text === null ? {} : { cron: parseCron(text) }
  } catch (error) {
    return { problem: toProblem(error) }
  }
}

export function faultsOf({ cron, start, end, timeZone }: ScheduleDraft): DraftFaults | undefined {
  const [from, to] = [instantOf(start, timeZone), instantOf(end, timeZone)]
  const faults: DraftFaults = {
    cron: readCron(cron).problem,
    start: start && Number.isNaN(from) ? 'badTime' : undefined,
    end: end && Number.isNaN(to) ? 'badTime' : to < from ? 'backwards' : undefined,
  }
  return faults.cron || faults.start || faults.end ? faults : undefined
}

export function firingsOf({ cron, timeZone, startAt, endAt }: ScheduleSettings, now: number, count: number): number[] {
  if (cron === null) return []
  const after = Math.max(now, startAt ? Date.parse(startAt) - 1 : now)
  return nextFirings({ cron, timeZone }, after, count).filter((time) => !endAt || time <= Date.parse(endAt))
}
