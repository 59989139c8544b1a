// The cron expressions that a form can build. Any other is edited as text.
import { parseCron, type Cron } from './cron.ts'

export const PATTERN_KINDS = ['seconds', 'minutes', 'hours', 'daily', 'weekly', 'monthly', 'monthly-weekday'] as const
export type PatternKind = (typeof PATTERN_KINDS)[number]

/** Each kind reads only some of the parts, so the others survive a change of kind. */
export interface Pattern {
  readonly kind: PatternKind
  readonly every: number
  readonly hour: number
  readonly minute: number
  /** From 0, which is Sunday. `monthly-weekday` takes the first. */
  readonly weekdays: readonly number[]
  /** As cron writes it: `15`, `L` or `LW`. */
  readonly day: string
  readonly nth: number | 'last'
}

export const DEFAULT_PATTERN: Pattern = { kind: 'daily', every: 1, hour: 2, minute: 0, weekdays: [1], day: '1', nth: 1 }

const WEEKDAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT']

/** The step of values that go evenly round a clock face of `size`, from 0. */
export function evenStep(values: readonly number[], size: number): number | undefined {
  const step = size / values.length
  return step < size && values.every((value, index) => value === index * step) ? step : undefined
}

export function cronOf({ kind, every, hour, minute, weekdays, day, nth }: Pattern): string {
  const stepped = every === 1 ? '*' : `*/${every}`
  const names = weekdays.map((weekday) => WEEKDAYS[weekday])
  const time = `${minute} ${hour}`
  switch (kind) {
    case 'seconds':
      return `${stepped} * * * * ?`
    case 'minutes':
      return `${stepped} * * * *`
    case 'hours':
      return `${minute} ${stepped} * * *`
    case 'daily':
      return `${time} * * *`
    case 'weekly':
      return `${time} * * ${names.join(',')}`
    case 'monthly':
      return day.startsWith('L') ? `0 ${time} ${day} * ?` : `${time} ${day} * *`
    case 'monthly-weekday':
      return `0 ${time} ? * ${names[0]}${nth === 'last' ? 'L' : `#${nth}`}`
  }
}

function dayParts({ days: [rule] }: Cron): Partial<Pattern> {
  if (rule?.kind === 'days') return { day: String(rule.days[0]) }
  if (rule?.kind === 'last-day') return { day: rule.workday ? 'LW' : 'L' }
  if (rule?.kind === 'weekdays') return { weekdays: rule.weekdays }
  return rule?.kind === 'nth-weekday' ? { weekdays: [rule.weekday], nth: rule.nth } : {}
}

const meaningOf = ({ eitherDay: _, ...cron }: Cron): string => JSON.stringify(cron)

/** The pattern that fires just as `cron` does, if there is one. */
export function patternOf(cron: Cron): Pattern | undefined {
  const every = evenStep(cron.seconds, 60) ?? evenStep(cron.minutes, 60) ?? evenStep(cron.hours, 24) ?? 1
  const parts = { ...DEFAULT_PATTERN, every, hour: cron.hours[0]!, minute: cron.minutes[0]!, ...dayParts(cron) }
  return PATTERN_KINDS.map((kind) => ({ ...parts, kind })).find(
    (pattern) => meaningOf(parseCron(cronOf(pattern))) === meaningOf(cron),
  )
}
