// Times are in milliseconds since 1970.
import { zoneCalled } from '@penstock/core/schedule'

const HOUR = 3_600_000

function wallClockOf(time: number, zone: string): number {
  const seconds = Math.floor(time / 1_000)
  return time + (zoneCalled(zone).toWallClock(seconds) - seconds) * 1_000
}

/** As `2024-01-31 23:59:59.000`. */
export function wallClockText(time: number, zone: string): string {
  return new Date(wallClockOf(time, zone)).toISOString().slice(0, -1).replace('T', ' ')
}

/** Whether the clocks have changed within the last two hours, which is as far as they ever go back. */
export function changedLately(time: number, zone: string): boolean {
  return wallClockOf(time, zone) - wallClockOf(time - 2 * HOUR, zone) !== 2 * HOUR
}

/** The date that the job's parameters count from. */
export function businessDateOf(time: number, zone: string): string {
  return wallClockText(time, zone).slice(0, 10)
}

/** `time`, moved by whole days if need be, so that it falls on `date` in the zone. */
export function onDate(time: number, date: string, zone: string): number {
  const days = Date.parse(date) - Date.parse(businessDateOf(time, zone))
  // A day with a clock change may be too short for that.
  return (
    [days, days - HOUR, days + HOUR].map((by) => time + by).find((moved) => businessDateOf(moved, zone) === date) ??
    time
  )
}
