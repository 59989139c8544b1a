// Times are in milliseconds since 1970.
import { nextFirings } from '@penstock/core/schedule'
import type { Queries } from '../database/database.ts'
import type { Schedule as ScheduleRow } from '../generated/client.ts'

export type Times = Pick<ScheduleRow, 'cron' | 'timeZone' | 'startAt' | 'endAt'>

/** Schedules go by the database's clock, so the clocks of workers need not agree. */
export async function databaseTime(db: Queries): Promise<number> {
  const [row] = await db.$queryRaw<[{ now: Date }]>`SELECT clock_timestamp() AS now`
  return row.now.getTime()
}

export function isWithin({ startAt, endAt }: Pick<Times, 'startAt' | 'endAt'>, time: number): boolean {
  return time >= (startAt?.getTime() ?? -Infinity) && time <= (endAt?.getTime() ?? Infinity)
}

export function firingsAfter(times: Times, after: number, count: number): number[] {
  const { cron, timeZone, startAt } = times
  if (cron === null) return []
  const from = Math.max(after, (startAt?.getTime() ?? -Infinity) - 1)
  return nextFirings({ cron, timeZone }, from, count).filter((time) => isWithin(times, time))
}

export function nextAfter(times: Times, after: number): Date | null {
  const [next] = firingsAfter(times, after, 1)
  return next === undefined ? null : new Date(next)
}

/** The last `most` firings from `from` through `through`. It halves the range rather than walk a long outage. */
export function lastFirings(times: Times, from: number, through: number, most: number): number[] {
  const upTo = (after: number, count: number): number[] =>
    firingsAfter(times, after, count).filter((time) => time <= through)
  let [tooEarly, lateEnough] = [from - 1, through]
  const few = upTo(tooEarly, 2)
  if (few.length < 2) return few
  if (upTo(tooEarly, most + 1).length <= most) return upTo(tooEarly, most)
  while (lateEnough - tooEarly > 1) {
    const middle = Math.floor((tooEarly + lateEnough) / 2)
    const found = upTo(middle, most + 1)
    if (found.length === most) return found
    if (found.length > most) tooEarly = middle
    else lateEnough = middle
  }
  return upTo(lateEnough, most)
}
