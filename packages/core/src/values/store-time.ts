import type { LogicalType } from '../types.ts'
import { SECONDS_PER_DAY } from './calendar.ts'
import { MAX_SECONDS, setMicros } from './micros.ts'
import type { Conversion, Misfit } from './misfit.ts'

export type TimeType = Extract<
  LogicalType,
  { kind: 'date' } | { precision: number; kind: 'time' | 'timestamp' | 'instant' | 'duration' }
>

const MICROS_PER_TICK = [1_000_000, 100_000, 10_000, 1_000, 100, 10, 1, 1, 1, 1]

/** Stores a reading, or an instant if `isInstant`, as row `row` of a column of `type`. Rounding never moves it later. */
export function storeTime(
  view: DataView,
  row: number,
  type: TimeType,
  given: number,
  micros: number,
  isInstant: boolean,
  { zone, round }: Conversion,
): Misfit | undefined {
  let seconds: number | undefined = given
  if (isInstant !== (type.kind === 'instant')) seconds = isInstant ? zone.toWallClock(given) : zone.toInstant(given)
  if (seconds === undefined) return 'skipped-time'
  if (type.kind === 'date') {
    const days = Math.floor(seconds / SECONDS_PER_DAY)
    view.setInt32(row * 4, days, true)
    if (days !== (days | 0)) return 'out-of-range'
    return round || (micros === 0 && days * SECONDS_PER_DAY === seconds) ? undefined : 'needs-rounding'
  }
  if (Math.abs(seconds) > MAX_SECONDS) return 'out-of-range'
  if (type.kind === 'time' && (seconds < 0 || seconds + Math.sign(micros) > SECONDS_PER_DAY)) return 'out-of-range'
  const spare = micros % MICROS_PER_TICK[type.precision]!
  setMicros(view, row * 8, seconds, micros - spare)
  return round || spare === 0 ? undefined : 'needs-rounding'
}

/** What a column of `type` keeps of the nanoseconds after a microsecond. */
export function keptNanos(nanos: number, type: TimeType): number {
  return type.kind === 'date' || type.precision <= 6 ? 0 : nanos - (nanos % 10 ** (9 - type.precision))
}
