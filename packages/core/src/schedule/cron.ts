// Cron text in two dialects: five fields as in Unix, and Quartz's six or seven, which start with seconds.
import { PenstockError } from '../errors.ts'
import { say, type Localized } from '../localized.ts'

/** Weekdays count from 0, which is Sunday. */
export type DayRule =
  | { readonly kind: 'days'; readonly days: readonly number[] }
  /** `L` and `L-3`; with `workday`, `LW`. */
  | { readonly kind: 'last-day'; readonly before: number; readonly workday: boolean }
  | { readonly kind: 'nearest-workday'; readonly day: number }
  | { readonly kind: 'weekdays'; readonly weekdays: readonly number[] }
  | { readonly kind: 'nth-weekday'; readonly weekday: number; readonly nth: number | 'last' }

/** Every list is in ascending order. */
export interface Cron {
  readonly seconds: readonly number[]
  readonly minutes: readonly number[]
  readonly hours: readonly number[]
  /** With no rule, every day. */
  readonly days: readonly DayRule[]
  /** Unix cron takes a day that meets either of two rules, unless one of its fields starts with `*`. */
  readonly eitherDay: boolean
  readonly months: readonly number[]
  readonly years?: readonly number[]
}

interface Field {
  readonly title: Localized
  readonly least: number
  readonly most: number
  /** From `least` on. */
  readonly names?: readonly string[]
}

const SECOND: Field = { title: say('second', '秒'), least: 0, most: 59 }
const MINUTE: Field = { title: say('minute', '分钟'), least: 0, most: 59 }
const HOUR: Field = { title: say('hour', '小时'), least: 0, most: 23 }
const DAY: Field = { title: say('day of the month', '日期'), least: 1, most: 31 }
const YEAR: Field = { title: say('year', '年份'), least: 1970, most: 2099 }
const MONTH: Field = {
  title: say('month', '月份'),
  least: 1,
  most: 12,
  names: 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' '),
}
const WEEKDAY = { title: say('day of the week', '星期'), most: 7, names: 'SUN MON TUE WED THU FRI SAT'.split(' ') }
const UNIX_WEEKDAY: Field = { ...WEEKDAY, least: 0 }
const QUARTZ_WEEKDAY: Field = { ...WEEKDAY, least: 1 }

function badField(text: string, { title, least, most }: Field): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      `"${text}" is not a valid ${title.en} in a cron expression.`,
      `Cron 表达式中的“${text}”不是有效的${title.zh}。`,
    ),
    say(
      `Use values from ${least} to ${most}, with "," "-" "/" or "*".`,
      `请使用 ${least} 到 ${most} 之间的值，可配合“,”“-”“/”或“*”。`,
    ),
  )
}

function valueOf(text: string, field: Field): number {
  const value = /^\d+$/.test(text) ? Number(text) : field.least + (field.names?.indexOf(text) ?? -1)
  if (value < field.least || value > field.most) throw badField(text, field)
  return value
}

const ascending = (values: readonly number[]): number[] => [...new Set(values)].toSorted((a, b) => a - b)

/** A range whose end is below its start goes round, as `22-2` and `FRI-MON` do. */
function valuesOf(text: string, field: Field): number[] {
  const size = field.names?.length ?? field.most - field.least + 1
  const values = text.split(',').flatMap((part) => {
    const [whole, first, last, every] = /^(?:\*|(\w+)(?:-(\w+))?|(?=\/))(?:\/(\d+))?$/.exec(part) ?? []
    const step = Number(every ?? 1)
    if (!whole || step < 1 || step > size) throw badField(part, field)
    const from = first ? valueOf(first, field) : field.least
    const to = last ? valueOf(last, field) : first && !every ? from : field.most
    if (to < from && field === YEAR) throw badField(part, field)
    const length = Math.floor((to - from + (to < from ? size : 0)) / step) + 1
    return Array.from({ length }, (_, index) => field.least + ((from - field.least + index * step) % size))
  })
  return ascending(values)
}

function dayOfMonth(text: string): DayRule {
  const [last, before = '0', workday] = /^L(?:-(\d+))?(W)?$/.exec(text) ?? []
  if (last && Number(before) < DAY.most) return { kind: 'last-day', before: Number(before), workday: Boolean(workday) }
  if (/^\d+W$/.test(text)) return { kind: 'nearest-workday', day: valueOf(text.slice(0, -1), DAY) }
  return { kind: 'days', days: valuesOf(text, DAY) }
}

function dayOfWeek(text: string, field: Field): DayRule {
  const fromSunday = (value: number): number => (value - field.least) % 7
  const [, day, nth] = /^(\w+?)(?:L|#([1-5]))$/.exec(text) ?? []
  if (day) return { kind: 'nth-weekday', weekday: fromSunday(valueOf(day, field)), nth: nth ? Number(nth) : 'last' }
  return { kind: 'weekdays', weekdays: ascending(valuesOf(text === 'L' ? 'SAT' : text, field).map(fromSunday)) }
}

const isAny = (text: string): boolean => text === '*' || text === '?'

/** A fault is an `invalid` error. */
export function parseCron(text: string): Cron {
  const fields = text.trim().toUpperCase().split(/\s+/)
  if (fields.length < 5 || fields.length > 7) {
    throw new PenstockError(
      'invalid',
      say('A cron expression has five, six or seven fields.', 'Cron 表达式应有 5、6 或 7 个字段。'),
      say('Write "30 2 * * *", or with seconds "0 30 2 * * ?".', '请写成“30 2 * * *”，或带秒的“0 30 2 * * ?”。'),
    )
  }
  const isQuartz = fields.length > 5
  const [second = '', minute = '', hour = '', day = '', month = '', weekday = '', year = '*'] = isQuartz
    ? fields
    : ['0', ...fields]
  // Other six-field dialects number weekdays differently, and only the `?` says that this one is meant.
  if (isQuartz && !isAny(weekday) && day !== '?') {
    throw new PenstockError(
      'invalid',
      say(
        'With seconds, a cron expression that names weekdays needs "?" as its day of the month.',
        '带秒的 Cron 表达式指定星期时，日期字段必须为“?”。',
      ),
      say('Write "0 30 2 ? * MON". As a number, Sunday is 1.', '请写成“0 30 2 ? * MON”。用数字表示时，1 是星期日。'),
    )
  }
  return {
    seconds: valuesOf(second, SECOND),
    minutes: valuesOf(minute, MINUTE),
    hours: valuesOf(hour, HOUR),
    days: [
      ...(isAny(day) ? [] : [dayOfMonth(day)]),
      ...(isAny(weekday) ? [] : [dayOfWeek(weekday, isQuartz ? QUARTZ_WEEKDAY : UNIX_WEEKDAY)]),
    ],
    eitherDay: [day, weekday].every((field) => !/^[*?]/.test(field)),
    months: valuesOf(month, MONTH),
    years: year === '*' ? undefined : valuesOf(year, YEAR),
  }
}
