// English goes from the time of day out to the year, and Chinese from the year in.
import { say, type Locale, type Localized } from '../localized.ts'
import type { Cron, DayRule } from './cron.ts'
import { evenStep } from './pattern.ts'

const MOST_TIMES_LISTED = 4

export const WEEKDAY_NAMES: readonly Localized[] = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'
  .split(' ')
  .map((name, index) => say(name, `周${'日一二三四五六'[index]}`))
const MONTHS = 'January February March April May June July August September October November December'.split(' ')
const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth']

export function ordinalName(nth: number | 'last'): Localized {
  return nth === 'last' ? say('last', '最后一个') : say(ORDINALS[nth - 1]!, `第 ${nth} 个`)
}

function joined(parts: readonly string[], locale: Locale): string {
  if (locale === 'zh') return parts.join('、')
  return [parts.slice(0, -1).join(', '), parts.at(-1)].filter(Boolean).join(' and ')
}

/** Three or more values in a row become a range. */
function listed(values: readonly number[], locale: Locale, name: (value: number) => string = String): string {
  const rows = [...Map.groupBy(values, (value, index) => value - index).values()]
  const to = locale === 'en' ? ' to ' : name === String ? ' 至 ' : '至'
  return joined(
    rows.flatMap((row) =>
      row.length > 2 ? [name(row[0]!) + to + name(row.at(-1)!)] : row.map((value) => name(value)),
    ),
    locale,
  )
}

function counted(noun: string, values: readonly number[]): string {
  return `${noun}${values.length > 1 ? 's' : ''} ${listed(values, 'en')}`
}

function every(step: number, noun: string, unit: string): Localized {
  return step === 1 ? say(`every ${noun}`, `每${unit}`) : say(`every ${step} ${noun}s`, `每 ${step} ${unit}`)
}

function listedTimes({ hours, minutes, seconds }: Cron): Localized {
  const endings = seconds.length === 1 && seconds[0] === 0 ? [[]] : seconds.map((second) => [second])
  const times = hours
    .flatMap((hour) => minutes.flatMap((minute) => endings.map((ending) => [hour, minute, ...ending])))
    .map((parts) => parts.map((part) => String(part).padStart(2, '0')).join(':'))
  return say(`at ${joined(times, 'en')}`, joined(times, 'zh'))
}

/** Smallest unit first. Only one unit is said to repeat: those above it say when it does. */
function repeatedTimes({ hours, minutes, seconds }: Cron): Localized[] {
  const units = [
    { values: seconds, size: 60, noun: 'second', unit: '秒', among: `第 ${listed(seconds, 'zh')} 秒` },
    { values: minutes, size: 60, noun: 'minute', unit: '分钟', among: `第 ${listed(minutes, 'zh')} 分` },
    { values: hours, size: 24, noun: 'hour', unit: '小时', among: `${listed(hours, 'zh')} 点` },
  ]
  const parts: Localized[] = []
  let repeats = false
  for (const { values, size, noun, unit, among } of units) {
    const step = evenStep(values, size)
    const goesUnsaid = (repeats && step === 1) || (parts.length === 0 && values.length === 1 && values[0] === 0)
    if (goesUnsaid) continue
    if (step !== undefined && !repeats) parts.push(every(step, noun, unit))
    else
      parts.push(
        say(`${repeats || (noun === 'hour' && parts.length > 0) ? 'in' : 'at'} ${counted(noun, values)}`, among),
      )
    repeats ||= step !== undefined
  }
  return parts
}

function dayWords(rule: DayRule): Localized {
  const monthly = (en: string, zh: string): Localized => say(`on ${en} of the month`, `每月${zh}`)
  switch (rule.kind) {
    case 'days':
      return monthly(counted('day', rule.days), ` ${listed(rule.days, 'zh')} 日`)
    case 'nearest-workday':
      return monthly(`the weekday nearest to day ${rule.day}`, `离 ${rule.day} 日最近的工作日`)
    case 'last-day': {
      if (rule.before === 0)
        return rule.workday ? monthly('the last weekday', '最后一个工作日') : monthly('the last day', '最后一天')
      const day = say(`day ${rule.before + 1} from the end`, `倒数第 ${rule.before + 1} 天`)
      return rule.workday
        ? monthly(`the weekday nearest to ${day.en}`, `离${day.zh}最近的工作日`)
        : monthly(day.en, day.zh)
    }
    case 'nth-weekday': {
      const [nth, name] = [ordinalName(rule.nth), WEEKDAY_NAMES[rule.weekday]!]
      return monthly(`the ${nth.en} ${name.en}`, nth.zh + name.zh)
    }
    case 'weekdays': {
      const fromMonday = rule.weekdays.map((weekday) => weekday || 7).toSorted((a, b) => a - b)
      const names = (locale: Locale): string => listed(fromMonday, locale, (day) => WEEKDAY_NAMES[day % 7]![locale])
      return say(`on ${names('en')}`, `每${names('zh')}`)
    }
  }
}

function dateWords({ days, eitherDay, months, years }: Cron): Localized[] {
  const [first, second] = days.map(dayWords)
  const both = (one: Localized, other: Localized): Localized =>
    eitherDay
      ? say(`${one.en} and ${other.en}`, `${one.zh}以及${other.zh}`)
      : say(`${one.en} if that falls ${other.en}`, `${one.zh}且逢${other.zh.slice(1)}`)
  return [
    first && second ? both(first, second) : first,
    months.length < 12
      ? say(`in ${listed(months, 'en', (month) => MONTHS[month - 1]!)}`, `${listed(months, 'zh')} 月`)
      : undefined,
    years && say(`in ${listed(years, 'en')}`, `${listed(years, 'zh')} 年`),
  ].filter((part) => part !== undefined)
}

export function describeCron(cron: Cron): Localized {
  const isListed = cron.hours.length * cron.minutes.length * cron.seconds.length <= MOST_TIMES_LISTED
  const times = isListed ? listedTimes(cron) : undefined
  const parts = [
    ...(!times
      ? repeatedTimes(cron)
      : cron.days.length > 0
        ? [times]
        : [say(`every day ${times.en}`, `每天 ${times.zh}`)]),
    ...dateWords(cron),
  ]
  const english = parts.map(({ en }) => en).join(', ')
  return say(
    english[0]!.toUpperCase() + english.slice(1),
    parts
      .map(({ zh }) => zh)
      .toReversed()
      .join('，'),
  )
}
