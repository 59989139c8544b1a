// Times here are in seconds: instants since 1970, and wall-clock readings counted as if they were UTC.
import { PenstockError } from '../errors.ts'
import { isTimeZone } from '../job/document.ts'
import { say } from '../localized.ts'
import { TimeZone } from '../values/time-zone.ts'
import { parseCron, type Cron, type DayRule } from './cron.ts'

export interface Timetable {
  readonly cron: string
  readonly timeZone: string
}

const DAY = 86_400
const LAST_YEAR = 2199

/** The Monday to Friday that is nearest to `day`, within a month of `length` days. */
function nearestWorkday(day: number, weekday: number, length: number): number {
  if (weekday === 6) return day === 1 ? 3 : day - 1
  if (weekday === 0) return day === length ? day - 2 : day + 1
  return day
}

function meets(rule: DayRule, date: Date): boolean {
  const [day, weekday] = [date.getUTCDate(), date.getUTCDay()]
  if (rule.kind === 'days') return rule.days.includes(day)
  if (rule.kind === 'weekdays') return rule.weekdays.includes(weekday)
  const length = new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0)).getUTCDate()
  if (rule.kind === 'nth-weekday')
    return weekday === rule.weekday && (rule.nth === 'last' ? day + 7 > length : Math.ceil(day / 7) === rule.nth)
  const named = rule.kind === 'last-day' ? length - rule.before : rule.day
  if (named < 1 || named > length) return false
  if (rule.kind === 'last-day' && !rule.workday) return day === named
  return day === nearestWorkday(named, (weekday + named - day + 35) % 7, length)
}

function timeOfDay({ hours, minutes, seconds }: Cron, from: number): number | undefined {
  for (const hour of hours) {
    if ((hour + 1) * 3_600 <= from) continue
    for (const minute of minutes) {
      const start = hour * 3_600 + minute * 60
      const second = seconds.find((value) => start + value >= from)
      if (second !== undefined) return start + second
    }
  }
  return undefined
}

/** The first reading that the expression names, from `from` on. */
function nextReading(cron: Cron, from: number): number | undefined {
  for (let midnight = Math.floor(from / DAY) * DAY; ; midnight += DAY) {
    const date = new Date(midnight * 1_000)
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + 1]
    if (!(year <= LAST_YEAR)) return undefined
    if (!cron.months.includes(month) || cron.years?.includes(year) === false) {
      midnight = Date.UTC(year, month, 0) / 1_000
      continue
    }
    const met = cron.days.map((rule) => meets(rule, date))
    const time = (cron.eitherDay ? met.includes(true) : !met.includes(false))
      ? timeOfDay(cron, from - midnight)
      : undefined
    if (time !== undefined) return midnight + time
  }
}

/** The first instant in `(from, to]` with another offset than `from` has. */
function changeWithin(offsetAt: (instant: number) => number, from: number, to: number): number {
  const offset = offsetAt(from)
  while (to - from > 1) {
    const middle = Math.floor((from + to) / 2)
    if (offsetAt(middle) === offset) from = middle
    else to = middle
  }
  return to
}

function nextFiring(cron: Cron, zone: TimeZone, after: number): number | undefined {
  const offsetAt = (instant: number): number => zone.toWallClock(instant) - instant
  const isHourly = cron.hours.length === 24
  let [from, offset] = [after + 1, offsetAt(after)]
  for (;;) {
    const reading = nextReading(cron, from + offset)
    if (reading === undefined) return undefined
    const instant = reading - offset
    if (instant - from > 2 * DAY) {
      from = instant - DAY
      offset = offsetAt(from)
    } else if (offsetAt(instant) !== offset) {
      from = changeWithin(offsetAt, offsetAt(from) === offset ? from : from - 1, instant)
      offset = offsetAt(from)
      if (!isHourly && reading < from + offset) return from
    } else if (isHourly || zone.toInstant(reading) === instant) return instant
    else from = instant + 1
  }
}

const zones = new Map<string, TimeZone>()

/** Making a zone is slow, so each is made once. */
export function zoneCalled(name: string): TimeZone {
  const known = zones.get(name)
  if (known) return known
  if (!isTimeZone(name)) {
    throw new PenstockError(
      'invalid',
      say(`"${name}" is not a time zone.`, `“${name}”不是有效的时区。`),
      say('Use a name such as UTC or Asia/Shanghai.', '请使用 UTC 或 Asia/Shanghai 这样的名称。'),
    )
  }
  return zones.set(name, new TimeZone(name)).get(name)!
}

/**
 * Up to `count` firings later than `after`, in milliseconds since 1970. A time that the clocks skip fires when they
 * jump, and one that they repeat fires the first time. An expression for every hour follows the hours as they pass.
 */
export function nextFirings({ cron, timeZone }: Timetable, after: number, count: number): number[] {
  const [parsed, zone] = [parseCron(cron), zoneCalled(timeZone)]
  const firings: number[] = []
  while (firings.length < count) {
    const next = nextFiring(parsed, zone, Math.floor((firings.at(-1) ?? after) / 1_000))
    if (next === undefined) break
    firings.push(next * 1_000)
  }
  return firings
}
