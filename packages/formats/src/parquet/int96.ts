// The timestamp of Hive, Impala and Spark: 8 bytes of nanoseconds since midnight, then a Julian day in 4.
import {
  makeColumn,
  microsAt,
  PenstockError,
  say,
  SECONDS_PER_DAY,
  secondsAt,
  setMicros,
  viewOf,
  type Column,
  type LogicalType,
  type ValueLimits,
} from '@penstock/core'
import { toHybridDays } from '../columnar/hybrid-calendar.ts'
import { int64At, setInt64 } from '../columnar/ticks.ts'

const JULIAN_DAY_OF_1970 = 2_440_588
/** The days that Hive's calendar skips. */
export const INT96_LIMITS: ValueLimits = { gaps: [['1582-10-05 00:00:00', '1582-10-14 23:59:59.999999']] }

/** Spark's arithmetic wraps around for its latest years, and wrapping here undoes that. */
export function fromInt96(type: LogicalType, stored: Uint8Array, length: number): Column {
  const data = new Uint8Array(length * 8)
  const nanos = new Uint16Array(length)
  const from = viewOf(stored)
  const to = viewOf(data)
  for (let row = 0; row < length; row++) {
    const sinceMidnight = int64At(from, row * 12)
    const seconds = Math.floor(sinceMidnight / 1e9)
    const fraction = (sinceMidnight - seconds * 1e9) | 0
    const days = from.getInt32(row * 12 + 8, true) - JULIAN_DAY_OF_1970
    setMicros(to, row * 8, days * SECONDS_PER_DAY + seconds, (fraction / 1000) | 0)
    nanos[row] = fraction % 1000
  }
  return makeColumn({ type, length, data, nanos })
}

function skippedDay(name: string): PenstockError {
  return new PenstockError(
    'rejected',
    say(
      `Column ${name} has a time from 5 to 14 October 1582, days that Hive's Parquet timestamps lack.`,
      `字段 ${name} 含有 1582 年 10 月 5 日至 14 日的时间，Hive 的 Parquet 时间戳中没有这些日期。`,
    ),
    say('Make the field text.', '请将该字段改为文本。'),
  )
}

/** Hive takes the day by the Julian calendar before 1582, whatever the footer says of dates. */
export function toInt96({ data, length, nanos }: Column, name: string): Uint8Array {
  const stored = new Uint8Array(length * 12)
  const from = viewOf(data)
  const to = viewOf(stored)
  for (let row = 0; row < length; row++) {
    const seconds = secondsAt(from, row * 8)
    const days = Math.floor(seconds / SECONDS_PER_DAY)
    const fraction = microsAt(from, row * 8, seconds) * 1000 + (nanos ? nanos[row]! : 0)
    const hybridDays = toHybridDays(days)
    if (hybridDays === undefined) throw skippedDay(name)
    setInt64(to, row * 12, (seconds - days * SECONDS_PER_DAY) * 1e9 + fraction)
    to.setInt32(row * 12 + 8, hybridDays + JULIAN_DAY_OF_1970, true)
  }
  return stored
}
