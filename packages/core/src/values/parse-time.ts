import { dayNumber, isRealDate, SECONDS_PER_DAY } from './calendar.ts'

export interface Moment {
  /** Since 1970, or the length of a duration; rounded down. */
  readonly seconds: number
  readonly micros: number
  /** After the microsecond. */
  readonly nanos: number
  /** The text had digits beyond nanoseconds. */
  readonly cut: boolean
  /** The text named a zone, so `seconds` is an instant. */
  readonly zoned: boolean
}

const CLOCK = String.raw`(\d{1,10}):([0-5]\d)(?::([0-5]\d)(?:\.(\d+))?)?`
const DURATION = new RegExp(`^([+-]?)${CLOCK}$`)
const DATE_TIME = new RegExp(
  String.raw`^(\d{4,7})[-/](\d\d?)[-/](\d\d?)(?:[ T]${CLOCK} ?(Z|[+-]\d\d(?::?\d\d){0,2})?)?( BC)?$`,
  'i',
)

function clockOf([hours = '0', minutes = '0', seconds = '0', fraction = '']: readonly (string | undefined)[]): Moment {
  return {
    seconds: Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds),
    micros: Number(fraction.slice(0, 6).padEnd(6, '0')),
    nanos: Number(fraction.slice(6, 9).padEnd(3, '0')),
    cut: /[1-9]/.test(fraction.slice(9)),
    zoned: false,
  }
}

export function parseDuration(text: string): Moment | undefined {
  const match = DURATION.exec(text.trim())
  if (!match) return undefined
  const clock = clockOf(match.slice(2))
  if (match[1] !== '-') return clock
  const fraction = clock.micros * 1_000 + clock.nanos
  const rest = fraction > 0 ? 1e9 - fraction : 0
  return { ...clock, seconds: -clock.seconds - Math.sign(rest), micros: Math.floor(rest / 1_000), nanos: rest % 1_000 }
}

/** Year first, with or without a time and a zone. Orders that could be read two ways are not taken. */
export function parseDateTime(text: string): Moment | undefined {
  const match = DATE_TIME.exec(text.trim())
  if (!match) return undefined
  const [zone, era] = match.slice(8)
  const [year, month, day] = [era ? 1 - Number(match[1]) : Number(match[1]), Number(match[2]), Number(match[3])]
  const clock = clockOf(match.slice(4, 8))
  if (!isRealDate(year, month, day) || clock.seconds >= SECONDS_PER_DAY) return undefined
  const offset = clockOf(zone?.match(/\d\d/g) ?? []).seconds * (zone?.startsWith('-') ? -1 : 1)
  const seconds = dayNumber(year, month, day) * SECONDS_PER_DAY + clock.seconds - offset
  return { ...clock, seconds, zoned: zone !== undefined }
}
