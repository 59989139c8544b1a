import type { Locale } from '@penstock/core'
import { LANGUAGE_TAGS } from '@/i18n/locale.ts'
import { wallClockOf } from '@/ui/wall-clock.ts'

const UNITS = [
  ['second', 1, 90],
  ['minute', 60, 90],
  ['hour', 3_600, 36],
  ['day', 86_400, Infinity],
] as const

/** "in 3 hours". */
export function formatUntil(time: number, now: number, locale: Locale): string {
  const seconds = Math.max(1, (time - now) / 1_000)
  const [unit, size] = UNITS.find(([, length, most]) => seconds / length < most)!
  return new Intl.RelativeTimeFormat(LANGUAGE_TAGS[locale]).format(Math.round(seconds / size), unit)
}

/** "2024-03-01 02:30", with seconds only where there are some. */
export function formatInZone(time: number | string, zone: string): string {
  return wallClockOf(new Date(time).getTime(), zone).replace('T', ' ').replace(/:00$/, '')
}

export function formatDay(time: number, timeZone: string, locale: Locale): string {
  const parts = { weekday: 'short', year: 'numeric', month: 'short', day: 'numeric' } as const
  return new Date(time).toLocaleDateString(LANGUAGE_TAGS[locale], { ...parts, timeZone })
}
