// Times as files count them, in ticks of a second with 0, 3, 6 or 9 digits, to and from columns.
import {
  instantsFromTicks,
  makeColumn,
  mapLeaves,
  PenstockError,
  say,
  TICKS,
  ticksOf,
  viewOf,
  type Column,
  type LogicalType,
  type TemporalType,
  type ValueLimits,
} from '@penstock/core'
import { plainBytes } from './byte-buffer.ts'
import { Damage } from './damage.ts'

export const TWO_32 = 4_294_967_296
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
  const data = width === 8 ? ticks : new Uint8Array(length * 8)
  const [from, to] = [viewOf(ticks), viewOf(data)]
  if (width === 4) for (let row = 0; row < length; row++) setInt64(to, row * 8, from.getInt32(row * 4, true))
  return instantsFromTicks(makeColumn({ type: TICKS, length, validity, data }), type, {
    misfit() {
      throw new Damage(
        say('holds a time that is over 292,000 years from 1970.', '含有距 1970 年超过 292,000 年的时间。'),
      )
    },
  })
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
  const misfit = (): never => {
    throw beyondNanoseconds(name)
  }
  const { data, length } = ticksOf(column, { precision: digits }, { misfit })
  if (width === 8) return data.subarray(0, length * 8)
  const [wide, narrow] = [viewOf(data), new Int32Array(length)]
  for (let row = 0; row < length; row++) narrow[row] = wide.getInt32(row * 8, true)
  return plainBytes(narrow)
}
