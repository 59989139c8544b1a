// Patterns such as yyyy-MM-dd HH:mm:ss, spelt as in Java, which is how the users of Hive and of schedulers know them.
import { fillDate, SECONDS_PER_DAY, type CivilDate } from './calendar.ts'

const FIELDS = /yyyy|yy|MM?|dd?|HH?|mm?|ss?|SSS|'([^']+)'/g
const PATTERN = /^(?:[yMdHmsS]|'[^']+'|[^A-Za-z'[\]()$])+$/

export function isDatePattern(pattern: string): boolean {
  return (
    pattern.length <= 64 &&
    PATTERN.test(pattern) &&
    /[yMdHms]/.test(pattern) &&
    !/[yS]/.test(pattern.replace(FIELDS, ''))
  )
}

/** The most seconds over which a pattern's text is sure to stay the same. */
export function patternStep(pattern: string): number {
  if (/[sS]/.test(pattern)) return 1
  if (pattern.includes('m')) return 60
  return pattern.includes('H') ? 3_600 : SECONDS_PER_DAY
}

/** Formats a wall-clock reading, in seconds since 1970. */
export function formatPattern(pattern: string, wallClock: number, millis = 0): string {
  const date: CivilDate = { year: 0, month: 0, day: 0 }
  const days = Math.floor(wallClock / SECONDS_PER_DAY)
  const rest = wallClock - days * SECONDS_PER_DAY
  fillDate(days, date)
  const values: Readonly<Record<string, number>> = {
    y: date.year,
    M: date.month,
    d: date.day,
    H: Math.floor(rest / 3_600),
    m: Math.floor(rest / 60) % 60,
    s: rest % 60,
    S: millis,
  }
  return pattern.replace(FIELDS, (field, quoted: string | undefined) => {
    const value = field === 'yy' ? date.year % 100 : values[field[0]!]
    return quoted ?? String(value).padStart(field.length, '0')
  })
}
