// Pages: times and integers as differences, everything else plain, which then compresses best.
import { bitAt, copyBytes, isPresent, viewOf, widthOf, type Column } from '@penstock/core'
import { dropNulls } from '../columnar/rows.ts'
import { halvesOf, timeAt } from '../series/order.ts'
import type { DataType } from '../series/types.ts'
import { encodeDeltas } from './delta.ts'
import { ByteWriter, ENCODING, REVERSED_BITS } from './layout.ts'
import { NO_VALUES, statisticsOf, type Statistics } from './statistics.ts'

export interface Page {
  /** Left out where every value is NULL. */
  readonly body?: Uint8Array
  readonly statistics: Statistics
}

export function encodingOf(dataType: DataType): number {
  return /^(?:INT32|INT64|DATE|TIMESTAMP)$/.test(dataType) ? ENCODING.delta : ENCODING.plain
}

const out = new ByteWriter()

function writeIntegers(values: Column): void {
  encodeDeltas(out, halvesOf(values), widthOf(values.type) === 4 ? 1 : 2)
}

function writeValues(values: Column): void {
  const { type, data, offsets, length } = values
  if (type.kind === 'int') return writeIntegers(values)
  if (type.kind === 'boolean') {
    for (let row = 0; row < length; row++) out.byte(bitAt(data, row) ? 1 : 0)
  } else if (type.kind === 'float') {
    const start = out.length
    out.append(data.subarray(0, length * widthOf(type)))
    Buffer.from(out.bytes.buffer, start, out.length - start)[type.bits === 32 ? 'swap32' : 'swap64']()
  } else {
    const view = viewOf(data)
    out.reserve(offsets[length]! + 5 * length + 8)
    for (let row = 0; row < length; row++) {
      const size = offsets[row + 1]! - offsets[row]!
      if (size < 64) out.bytes[out.length++] = size << 1
      else out.zigzag(size)
      copyBytes(view, offsets[row]!, out.view, out.length, size)
      out.length += size
    }
  }
}

export function timePage(times: Column): Page {
  const { length } = times
  writeIntegers(times)
  return { body: out.take(), statistics: { count: length, start: timeAt(times, 0), end: timeAt(times, length - 1) } }
}

/** The column is `toStored`, and has the same rows as `times`. */
export function valuePage(column: Column, dataType: DataType, times: Column): Page {
  const { length, validity } = column
  const values = dropNulls(column)
  if (values.length === 0) return { statistics: NO_VALUES }
  out.i32(length)
  for (let row = 0; row < length; row += 8)
    out.byte(REVERSED_BITS[(validity ? validity[row >> 3]! : 0xff) & (0xff >> Math.max(row + 8 - length, 0))]!)
  writeValues(values)
  let [first, last] = [0, length - 1]
  while (!isPresent(validity, first)) first++
  while (!isPresent(validity, last)) last--
  const span = { count: values.length, start: timeAt(times, first), end: timeAt(times, last) }
  return { body: out.take(), statistics: statisticsOf(values, dataType, span) }
}
