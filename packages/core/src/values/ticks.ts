// Instants as whole seconds, milliseconds, microseconds or nanoseconds since 1970, in 64 bits.
import { isPresent, makeColumn, retype, viewOf, type Column } from '../batch/column.ts'
import type { IntType, TemporalType } from '../types.ts'
import type { Conversion } from './misfit.ts'

export const TICKS: IntType = { kind: 'int', bits: 64 }

const TWO_32 = 4_294_967_296

/** Stores the number at `at` times `factor`, plus `more`, and says whether it fits. Both are at most a million. */
function multiply(from: DataView, to: DataView, at: number, factor: number, more: number): boolean {
  const low = from.getUint32(at, true) * factor + more
  const high = from.getInt32(at + 4, true) * factor + Math.floor(low / TWO_32)
  to.setUint32(at, low, true)
  to.setInt32(at + 4, high, true)
  return high === (high | 0)
}

/** Stores the number at `at` divided by `divisor`, rounded down, and gives what is left. */
function divide(from: DataView, to: DataView, at: number, divisor: number): number {
  const high = from.getInt32(at + 4, true)
  const upper = Math.floor(high / divisor)
  const rest = (high - upper * divisor) * TWO_32 + from.getUint32(at, true)
  const lower = Math.floor(rest / divisor)
  to.setUint32(at, lower, true)
  to.setInt32(at + 4, upper, true)
  return rest - lower * divisor
}

/** From a column of `TICKS` in the precision of `type`. */
export function instantsFromTicks(ticks: Column, type: TemporalType, how: Pick<Conversion, 'misfit'>): Column {
  const { precision } = type
  if (precision === 6) return retype(ticks, type)
  const { length, validity } = ticks
  const data = new Uint8Array(length * 8)
  const [from, to, step] = [viewOf(ticks.data), viewOf(data), 10 ** Math.abs(precision - 6)]
  const nanos = precision > 6 ? new Uint16Array(length) : undefined
  for (let row = 0; row < length; row++) {
    if (nanos) nanos[row] = divide(from, to, row * 8, step) * (1_000 / step)
    else if (!multiply(from, to, row * 8, step, 0) && isPresent(validity, row)) how.misfit(row, 'out-of-range')
  }
  return makeColumn({ type, length, validity, data, nanos })
}

/** The reverse, for times that have no finer digits than `precision`. */
export function ticksOf(
  times: Column,
  { precision }: Pick<TemporalType, 'precision'>,
  how: Pick<Conversion, 'misfit'>,
): Column {
  const { length, validity, nanos } = times
  if (precision === 6) return makeColumn({ type: TICKS, length, validity, data: times.data })
  const data = new Uint8Array(length * 8)
  const [from, to, step] = [viewOf(times.data), viewOf(data), 10 ** Math.abs(precision - 6)]
  for (let row = 0; row < length; row++) {
    if (precision < 6) divide(from, to, row * 8, step)
    else if (!multiply(from, to, row * 8, step, ((nanos?.[row] ?? 0) * step) / 1_000) && isPresent(validity, row))
      how.misfit(row, 'out-of-range')
  }
  return makeColumn({ type: TICKS, length, validity, data })
}
