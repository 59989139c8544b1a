import type { RetrySettings } from './options.ts'

/** The wait before retry `count`, from 1: the multiplier times 1, 1, 2, 3, 5, 8 and so on, up to the maximum. */
export function fibonacciPause(
  count: number,
  settings: Pick<RetrySettings, 'retryBackoffMultiplierMs' | 'retryBackoffMaxMs'>,
): number {
  let [before, factor] = [0, 1]
  for (let step = 1; step < count; step++) [before, factor] = [factor, before + factor]
  return Math.min(factor * settings.retryBackoffMultiplierMs, settings.retryBackoffMaxMs)
}

function httpDate(text = ''): number {
  // The oldest of HTTP's three spellings leaves out the zone, and `Date` reads nearly any number as a year.
  return /^[A-Z][a-z]+,? .*\d\d:\d\d:\d\d/.test(text) ? Date.parse(text.replace(/( GMT)?$/, ' GMT')) : Number.NaN
}

/** What `Retry-After` asks for, in milliseconds. A date counts from the reply's own `Date`, since clocks differ. */
export function askedPause(headers: { 'retry-after'?: string; date?: string }, now = Date.now()): number | undefined {
  const asked = headers['retry-after']?.trim()
  if (asked && /^\d+(?:\.\d+)?$/.test(asked)) return Number(asked) * 1_000
  const pause = httpDate(asked) - (httpDate(headers.date) || now)
  return Number.isNaN(pause) ? undefined : Math.max(0, pause)
}
