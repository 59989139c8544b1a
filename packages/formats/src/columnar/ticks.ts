// Times as files count them, in ticks of a second with 0, 3, 6 or 9 digits, to and from columns.
import {
  isPresent,
  makeColumn,
  mapLeaves,
  MAX_SECONDS,
  microsAt,
  PenstockError,
  say,
  secondsAt,
  setMicros,
  viewOf,
  type Column,
  type LogicalType,
  type TemporalType,
  type ValueLimits,
} from '@penstock/core'
import { Damage } from './damage.ts'

export const TWO_32 = 4_294_967_296
/** What 64 bits hold of nanoseconds, as milliseconds and the rest. */
const [LAST_MILLI, LAST_REST] = [9_223_372_036_854, 775_807]
const NANOSECOND_RANGE = ['1677-09-21 00:12:43.145224', '2262-04-11 23:47:16.854775'] as const

/** The limits of a column whose timestamps are 64-bit ticks. */
export function tickLimits(type: LogicalType): ValueLimits | undefined {
  let limits: ValueLimits | undefined
  mapLeaves(type, (leaf) => {
    if ((leaf.kind === 'timestamp' || leaf.kind === 'instant') && leaf.precision > 6) {
      const zone = leaf.kind === 'instant' ? '+00' : ''
      limits = { range: [NANOSECOND_RANGE[0] + zone, NANOSECOND_RANGE[1] + zone] }
    }
    return leaf
  })
  return limits
}

/** A signed little-endian 64-bit integer, exact up to 2^53. */
export function int64At(view: DataView, at: number): number {
  return view.getInt32(at + 4, true) * TWO_32 + view.getUint32(at, true)
}

export function setInt64(view: DataView, at: number, value: number): void {
  view.setInt32(at, value, true)
  view.setInt32(at + 4, Math.floor(value / TWO_32), true)
}

/** `ticks` has `length` integers of `width` bytes, with `type.precision` digits after the second. */
export function fromTicks(
  type: TemporalType,
  ticks: Uint8Array,
  length: number,
  width: number,
  validity?: Uint8Array,
): Column {
  if (type.precision === 6) return makeColumn({ type, length, validity, data: ticks })
  const data = new Uint8Array(length * 8)
  const nanos = type.precision === 9 ? new Uint16Array(length) : undefined
  const from = viewOf(ticks)
  const to = viewOf(data)
  const perSecond = 10 ** type.precision
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue
    // This splits any 64-bit count into its millions and the rest.
    const millions = width === 8 ? secondsAt(from, row * 8) : 0
    const rest = width === 8 ? microsAt(from, row * 8, millions) : from.getInt32(row * 4, true)
    if (nanos) {
      const seconds = Math.floor(millions / 1000)
      setMicros(to, row * 8, seconds, (millions - seconds * 1000) * 1000 + ((rest / 1000) | 0))
      nanos[row] = rest % 1000
      continue
    }
    const whole = Math.floor(rest / perSecond)
    const seconds = millions * (1_000_000 / perSecond) + whole
    if (Math.abs(seconds) > MAX_SECONDS)
      throw new Damage(
        say('holds a time that is over 292,000 years from 1970.', '含有距 1970 年超过 292,000 年的时间。'),
      )
    setMicros(to, row * 8, seconds, (rest - whole * perSecond) * 1000)
  }
  return makeColumn({ type, length, validity, data, nanos })
}

function beyondNanoseconds(name: string): PenstockError {
  return new PenstockError(
    'rejected',
    say(
      `Column ${name} has a time that 64 bits of nanoseconds cannot hold: they reach 292 years each way, from 1677 to 2262.`,
      `字段 ${name} 含有 64 位纳秒无法表示的时间：其范围为前后各 292 年，即 1677 年至 2262 年。`,
    ),
    say('Give the field 6 digits after the second, or make it text.', '请将该字段改为 6 位小数秒，或改为文本。'),
  )
}

/** The reverse of `fromTicks`. The column has no more than `digits` digits; `name` is for an error. */
export function toTicks(column: Column, digits: number, width: number, name: string): Uint8Array {
  const { length, validity, nanos } = column
  if (digits === 6) return column.data.subarray(0, length * 8)
  const ticks = new Uint8Array(length * width)
  const from = viewOf(column.data)
  const to = viewOf(ticks)
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue
    const seconds = secondsAt(from, row * 8)
    const micros = microsAt(from, row * 8, seconds)
    const millis = (micros / 1000) | 0
    if (digits === 9) {
      const millions = seconds * 1000 + millis
      const rest = (micros - millis * 1000) * 1000 + (nanos ? nanos[row]! : 0)
      const isLate = (millions - LAST_MILLI) * 1e6 + rest > LAST_REST
      if (isLate || (millions + LAST_MILLI) * 1e6 + rest < -LAST_REST - 1) throw beyondNanoseconds(name)
      setMicros(to, row * 8, millions, rest)
    } else if (width === 4) to.setInt32(row * 4, digits === 0 ? seconds : seconds * 1000 + millis, true)
    else if (digits === 0) setInt64(to, row * 8, seconds)
    else {
      const millions = Math.floor(seconds / 1000)
      setMicros(to, row * 8, millions, (seconds - millions * 1000) * 1000 + millis)
    }
  }
  return ticks
}
