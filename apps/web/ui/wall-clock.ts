// The text of a `datetime-local` input, read in a zone that need not be the browser's.
import { zoneCalled } from '@penstock/core/schedule'

/** Milliseconds since 1970; NaN for a time that the zone's clocks skipped. */
export function instantOf(wallClock: string, zone: string): number {
  const seconds = Date.parse(`${wallClock}Z`) / 1_000
  return Number.isNaN(seconds) ? NaN : (zoneCalled(zone).toInstant(seconds) ?? NaN) * 1_000
}

export function wallClockOf(time: number, zone: string): string {
  return new Date(zoneCalled(zone).toWallClock(Math.floor(time / 1_000)) * 1_000).toISOString().slice(0, 19)
}
