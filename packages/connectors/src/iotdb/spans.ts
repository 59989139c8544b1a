// Stretches of time, as counts of the server's ticks.
import { parseColumn, TimeZone, viewOf, type LogicalType, type Range } from '@penstock/core'
import { TIME_DIGITS, type TimePrecision } from '@penstock/formats/series/types'

const [LEAST, GREATEST] = [-(2n ** 63n), 2n ** 63n - 1n]
const FINEST: LogicalType = { kind: 'instant', precision: 9 }

/** Both ends are included. One that is left out is open. */
export interface Span {
  readonly from?: bigint
  readonly through?: bigint
}

export function spanOf({ from, through }: Pick<Range, 'from' | 'through'> = {}): Span {
  return { from: from === undefined ? from : BigInt(from), through: through === undefined ? through : BigInt(through) }
}

export const ascending = (a: bigint, b: bigint): number => Number(a - b)

/** Undefined where they have no time in common. */
export function overlap(spans: readonly Span[]): Span | undefined {
  const from = spans.reduce((most, span) => ((span.from ?? LEAST) > most ? span.from! : most), LEAST)
  const through = spans.reduce((least, span) => ((span.through ?? GREATEST) < least ? span.through! : least), GREATEST)
  if (from > through) return undefined
  return { from: from === LEAST ? undefined : from, through: through === GREATEST ? undefined : through }
}

export function spanConditions(time: string, { from, through }: Span): string[] {
  const conditions = from === undefined ? [] : [`${time} >= ${from}`]
  return through === undefined ? conditions : [...conditions, `${time} <= ${through}`]
}

/** The ticks at or before a time and at or after it; undefined for text that is no time. */
export function ticksAround(text: string, precision: TimePrecision, zone = 'UTC'): [bigint, bigint] | undefined {
  if (/^-?\d+$/.test(text)) return [BigInt(text), BigInt(text)]
  let fits = true
  const time = parseColumn([text], FINEST, { zone: new TimeZone(zone), round: false, misfit: () => (fits = false) })
  if (!fits || time.outliers) return undefined
  const nanos = viewOf(time.data).getBigInt64(0, true) * 1_000n + BigInt(time.nanos?.[0] ?? 0)
  const tick = 10n ** BigInt(9 - TIME_DIGITS[precision])
  const past = ((nanos % tick) + tick) % tick
  const before = (nanos - past) / tick
  return [before, past === 0n ? before : before + 1n]
}

/** The same rows as a range of a column of instants or ticks; undefined if a span cannot say that. */
export function spanOfRange(range: Range, precision: TimePrecision): Span[] | undefined {
  if (range.oneOf || range.noneOf) return undefined
  const spans: Span[] = []
  for (const end of ['from', 'through', 'below'] as const) {
    if (range[end] === undefined) continue
    const [before, after] = ticksAround(range[end], precision) ?? []
    if (after === undefined) return undefined
    spans.push(end === 'from' ? { from: after } : { through: end === 'through' ? before : after - 1n })
  }
  return spans
}

/** At most `count` spans of like length over these times. The outer two are open, so they hold every time once. */
export function splitSpan(least: bigint, greatest: bigint, count: number): Span[] {
  const values = greatest - least + 1n
  const parts = values < BigInt(count) ? values : BigInt(count)
  const start = (i: number): bigint => least + (values * BigInt(i)) / parts
  const length = Math.max(Number(parts), 1)
  return Array.from({ length }, (_, i) => ({
    from: i === 0 ? undefined : start(i),
    through: i === length - 1 ? undefined : start(i + 1) - 1n,
  }))
}
