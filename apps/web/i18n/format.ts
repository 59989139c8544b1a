import type { Locale } from '@penstock/core'
import { LANGUAGE_TAGS } from './locale.ts'

const UNITS: Readonly<Record<Locale, readonly [hours: string, minutes: string, seconds: string]>> = {
  en: ['h', 'min', 's'],
  zh: ['小时', '分', '秒'],
}

export function formatDuration(seconds: number, locale: Locale): string {
  const [hour, minute, second] = UNITS[locale]
  if (seconds < 10) return `${seconds.toFixed(1)} ${second}`
  const whole = Math.round(seconds)
  if (whole < 60) return `${whole} ${second}`
  if (whole < 3_600) return `${Math.floor(whole / 60)} ${minute} ${whole % 60} ${second}`
  return `${Math.floor(whole / 3_600)} ${hour} ${Math.floor((whole % 3_600) / 60)} ${minute}`
}

export function formatDateTime(time: string | number, locale: Locale): string {
  return new Date(time).toLocaleString(LANGUAGE_TAGS[locale], {
    dateStyle: 'medium',
    timeStyle: 'medium',
    hourCycle: 'h23',
  })
}

const clock = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' })

export function formatClock(time: string | number): string {
  return clock.format(new Date(time))
}

export function formatAgo(seconds: number, locale: Locale): string {
  const format = new Intl.RelativeTimeFormat(LANGUAGE_TAGS[locale])
  if (seconds < 60) return format.format(-Math.floor(seconds), 'second')
  if (seconds < 3_600) return format.format(-Math.floor(seconds / 60), 'minute')
  if (seconds < 86_400) return format.format(-Math.floor(seconds / 3_600), 'hour')
  return format.format(-Math.floor(seconds / 86_400), 'day')
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10))
  return `${Number((bytes / 1_024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`
}

const briefFormats: Partial<Record<Locale, Intl.NumberFormat>> = {}

/** "1.2M", "120万". */
export function formatBrief(count: number, locale: Locale): string {
  briefFormats[locale] ??= new Intl.NumberFormat(LANGUAGE_TAGS[locale], { notation: 'compact' })
  return briefFormats[locale].format(count)
}
