import type { LogicalType, TimeZone } from '@penstock/core'

const DATE_AND_TIME = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(\.\d+)?(?:\+00)?$/

function inZone(utc: string, fraction: string, zone: TimeZone): string {
  const instant = Date.parse(`${utc}Z`) / 1_000
  const offset = Number.isNaN(instant) ? 0 : zone.toWallClock(instant) - instant
  // ISO 8601 has no offset with seconds, as some zones had long ago.
  if (offset === 0 || offset % 60 !== 0) return `${utc}${fraction}Z`
  const iso = (seconds: number): string => new Date(seconds * 1_000).toISOString()
  return `${iso(instant + offset).slice(0, -5)}${fraction}${offset < 0 ? '-' : '+'}${iso(Math.abs(offset)).slice(11, 16)}`
}

/** Turns a value's canonical text into what a reader sees: ISO 8601 for times, with instants in the job's zone. */
export function valueText({ kind }: LogicalType, text: string | null, zone: TimeZone): string {
  if (text === null) return 'null'
  const [, date, time, fraction = ''] =
    (kind === 'timestamp' || kind === 'instant' ? DATE_AND_TIME.exec(text) : []) ?? []
  if (!date) return text
  return kind === 'instant' ? inZone(`${date}T${time}`, fraction, zone) : `${date}T${time}${fraction}`
}
