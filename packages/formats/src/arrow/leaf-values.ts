// Arrow's flat layouts that differ from a column's.
import {
  copyBytes,
  isPresent,
  isTemporal,
  makeColumn,
  say,
  smallInteger,
  textColumn,
  viewOf,
  type Column,
  type LogicalType,
} from '@penstock/core'
import { plainBytes } from '../columnar/byte-buffer.ts'
import { check, Damage } from '../columnar/damage.ts'
import { bigIntOf, fromHalfFloats, intervalText, numericColumn, widenDecimals } from '../columnar/numbers.ts'
import { regularOffsets } from '../columnar/rows.ts'
import { fromTicks, int64At } from '../columnar/ticks.ts'
import type { Bytes } from './messages.ts'

const MILLIS_PER_DAY = 86_400_000
const VIEW_BYTES = 16
const LONGEST_INLINE_VIEW = 12
/** Of bytes or of elements, in the rows of one batch. */
const MAX_SLICE_SIZE = 1 << 29

export function checkSize(count: number): void {
  if (count > MAX_SLICE_SIZE)
    throw new Damage(say('is damaged, or has values of over 512 MB.', '已损坏，或含有超过 512 MB 的值。'))
}

/** Offsets, sizes or ids. */
export function integerReader(bytes: Uint8Array, width: number, unsigned = false): (place: number) => number {
  const view = viewOf(bytes)
  return (place) => (width === 8 ? int64At(view, place * 8) : smallInteger(view, place * width, width, unsigned))
}

function daysFromMillis(bytes: Uint8Array, length: number, validity: Uint8Array | undefined): Uint8Array {
  const millisAt = integerReader(bytes, 8)
  const days = new Int32Array(length)
  for (let row = 0; row < length; row++) {
    days[row] = millisAt(row) / MILLIS_PER_DAY
    if (days[row]! * MILLIS_PER_DAY !== millisAt(row) && isPresent(validity, row))
      throw new Damage(say('has a date that is not a whole day.', '含有不是整天的日期。'))
  }
  return plainBytes(days)
}

function decimalUnits(bytes: Uint8Array, length: number, width: number, validity?: Uint8Array): Uint8Array {
  if (width <= 16) return width === 16 ? bytes : widenDecimals(bytes, length, width)
  const units = new Uint8Array(length * 16)
  const [from, to] = [viewOf(bytes), viewOf(units)]
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue
    copyBytes(from, row * 32, to, row * 16, 16)
    for (let at = 16; at < 32; at += 4) check(from.getInt32(row * 32 + at) === from.getInt8(row * 32 + 15) >> 7)
  }
  return units
}

export function fixedValues(
  type: LogicalType,
  width: number,
  data: Uint8Array,
  length: number,
  validity: Uint8Array | undefined,
): Column {
  const parts = { type, length, validity, data }
  if (isTemporal(type)) return fromTicks(type, data, length, width, validity)
  if (type.kind === 'numeric')
    return numericColumn(type, length, (row) => bigIntOf(data.subarray(row * width, (row + 1) * width), true), validity)
  if (type.kind === 'decimal') return makeColumn({ ...parts, data: decimalUnits(data, length, width, validity) })
  if (type.kind === 'float' && width === 2) return fromHalfFloats(data, length, validity)
  if (type.kind === 'date' && width === 8) return makeColumn({ ...parts, data: daysFromMillis(data, length, validity) })
  return makeColumn({ ...parts, offsets: type.kind === 'binary' ? regularOffsets(length, width) : undefined })
}

/** By their width, they hold months, or days and milliseconds, or months, days and nanoseconds. */
export function intervalValues(
  width: number,
  data: Uint8Array,
  length: number,
  validity: Uint8Array | undefined,
): Column {
  const view = viewOf(data)
  const texts = Array.from({ length }, (_, row) => {
    const word = (place: number): number => view.getInt32(row * width + place * 4, true)
    if (width === 4) return intervalText(word(0), 0, 0n)
    if (width === 8) return intervalText(0, word(0), BigInt(word(1)) * 1_000_000n)
    return intervalText(word(0), word(1), view.getBigInt64(row * 16 + 8, true))
  })
  return makeColumn({ ...textColumn(texts), validity })
}

/** A view holds a length, then a short value itself, or else its first bytes, a buffer's number and a place there. */
export async function viewValues(
  type: LogicalType,
  bytes: Uint8Array,
  buffers: readonly Bytes[],
  validity: Uint8Array | undefined,
): Promise<Column> {
  const views = viewOf(bytes)
  const length = bytes.length / VIEW_BYTES
  const offsets = new Int32Array(length + 1)
  const starts = new Float64Array(buffers.length).fill(Infinity)
  const ends = new Float64Array(buffers.length)
  let total = 0
  for (let row = 0; row < length; row++) {
    const size = isPresent(validity, row) ? views.getUint32(row * VIEW_BYTES, true) : 0
    offsets[row + 1] = total += size
    if (size <= LONGEST_INLINE_VIEW) continue
    const buffer = views.getUint32(row * VIEW_BYTES + 8, true)
    const start = views.getUint32(row * VIEW_BYTES + 12, true)
    check(buffer < buffers.length)
    starts[buffer] = Math.min(starts[buffer]!, start)
    ends[buffer] = Math.max(ends[buffer]!, start + size)
  }
  checkSize(total)
  const sources: DataView[] = []
  for (const [place, buffer] of buffers.entries())
    if (ends[place]! > 0) sources[place] = viewOf(await buffer(starts[place]!, ends[place]!))
  const data = new Uint8Array(total)
  const to = viewOf(data)
  for (let row = 0; row < length; row++) {
    const at = offsets[row]!
    const size = offsets[row + 1]! - at
    if (size <= LONGEST_INLINE_VIEW) {
      copyBytes(views, row * VIEW_BYTES + 4, to, at, size)
      continue
    }
    const buffer = views.getUint32(row * VIEW_BYTES + 8, true)
    copyBytes(sources[buffer]!, views.getUint32(row * VIEW_BYTES + 12, true) - starts[buffer]!, to, at, size)
  }
  return makeColumn({ type, length, validity, data, offsets })
}
