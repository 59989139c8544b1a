// What stands within `$[...]`, with the meaning that it has in DolphinScheduler.
import { dayNumber, fillDate, SECONDS_PER_DAY, type CivilDate } from './calendar.ts'
import { formatPattern, isDatePattern } from './date-pattern.ts'
import type { TimeZone } from './time-zone.ts'

const MINUTES_PER_DAY = 1_440
/** Ten thousand years, beyond which an offset is a mistake. */
const MOST_DAYS = 3_660_000

/** Whole numbers joined by * and /, taken from left to right after `start`. Undefined for anything else. */
function product(text: string, start = 1): number | undefined {
  if (!/^[+-]?\d+(?:[*/]-?\d+)*$/.test(text)) return undefined
  let value = start
  for (const [, sign, number] of `*${text}`.matchAll(/([*/])([+-]?\d+)/g))
    value = sign === '*' ? value * Number(number) : Math.trunc(value / Number(number))
  return Math.abs(value) <= MOST_DAYS * start ? value : undefined
}

function dateOf(day: number): CivilDate {
  const date = { year: 0, month: 0, day: 0 }
  fillDate(day, date)
  return date
}

function monthStart(day: number, monthsLater = 0): number {
  const { year, month } = dateOf(day)
  const months = year * 12 + month - 1 + monthsLater
  return dayNumber(Math.floor(months / 12), (((months % 12) + 12) % 12) + 1, 1)
}

/** 0 for Monday. */
const weekday = (day: number): number => (((day + 3) % 7) + 7) % 7

/** Each moves a day by its argument. */
const MOVES = new Map<string, (day: number, count: number) => number>(
  Object.entries({
    this_day: (day) => day,
    last_day: (day) => day - 1,
    add_months: (day, count) => Math.min(monthStart(day, count) + dateOf(day).day, monthStart(day, count + 1)) - 1,
    month_begin: (day, count) => monthStart(day) + count,
    month_end: (day, count) => monthStart(day, 1) - 1 + count,
    week_begin: (day, count) => day - weekday(day) + count,
    week_end: (day, count) => day - weekday(day) + 6 + count,
    month_first_day: (day, count) => monthStart(day, count),
    month_last_day: (day, count) => monthStart(day, count + 1) - 1,
    week_first_day: (day, count) => day - weekday(day) + 7 * count,
    week_last_day: (day, count) => day - weekday(day) + 6 + 7 * count,
  } satisfies Record<string, (day: number, count: number) => number>),
)

/** Weeks start on `firstDay` (1 is Monday), and belong to the year that has four of their days. */
function yearWeek(pattern: string, day: number, firstDay: number): string | undefined {
  if (firstDay < 1 || firstDay > 7) return undefined
  const fourth = day - ((weekday(day) - firstDay + 8) % 7) + 3
  const { year } = dateOf(fourth)
  const week = Math.floor((fourth - dayNumber(year, 1, 1)) / 7) + 1
  return `${year}${pattern.includes('-') ? '-' : ''}${String(week).padStart(2, '0')}`
}

interface Reading {
  readonly pattern: string
  readonly wallClock: number
}

function offsetReading(expression: string, instant: number, zone: TimeZone): Reading | undefined {
  const [, pattern = expression, offset = '0'] = /^(.+?)([+-]\d[\d*/]*)$/.exec(expression) ?? []
  const minutes = product(offset, MINUTES_PER_DAY)
  if (minutes === undefined) return undefined
  // Whole days move the calendar, so that yesterday is still yesterday after the clocks have changed.
  const wallClock =
    minutes % MINUTES_PER_DAY === 0
      ? zone.toWallClock(instant) + minutes * 60
      : zone.toWallClock(instant + minutes * 60)
  return { pattern, wallClock }
}

const CALL = /^([a-z_]+)\((.*)\)$/s

function readingOf(expression: string, instant: number, zone: TimeZone): Reading | undefined {
  const [, name, inner] = CALL.exec(expression) ?? []
  if (name === undefined) return offsetReading(expression, instant, zone)
  const [pattern = '', argument = '0', more] = inner!.split(',').map((part) => part.trim())
  const [move, count] = [MOVES.get(name), product(argument.replaceAll(' ', ''))]
  if (!move || count === undefined || more !== undefined) return undefined
  const now = zone.toWallClock(instant)
  const day = Math.floor(now / SECONDS_PER_DAY)
  return { pattern, wallClock: now + (move(day, count) - day) * SECONDS_PER_DAY }
}

/** `time` is in milliseconds since 1970. Undefined for text that is no time expression. */
export function timeExpression(given: string, time: number, zone: TimeZone): string | undefined {
  const expression = given.trim()
  const instant = Math.floor(time / 1_000)
  const [, name, inner = ''] = CALL.exec(expression) ?? []
  if (name === 'year_week') {
    const [pattern = '', firstDay = '1'] = inner.split(',').map((part) => part.trim())
    const day = Math.floor(zone.toWallClock(instant) / SECONDS_PER_DAY)
    return isDatePattern(pattern) && /^\d$/.test(firstDay) ? yearWeek(pattern, day, Number(firstDay)) : undefined
  }
  const reading = readingOf(name === 'timestamp' ? inner.trim() : expression, instant, zone)
  if (!reading || !isDatePattern(reading.pattern)) return undefined
  const { pattern, wallClock } = reading
  if (name !== 'timestamp') return formatPattern(pattern, wallClock, time - instant * 1_000)
  // A reading that the clocks skipped stands for the same distance after the change.
  return String(zone.toInstant(wallClock) ?? zone.toInstant(wallClock - SECONDS_PER_DAY)! + SECONDS_PER_DAY)
}
