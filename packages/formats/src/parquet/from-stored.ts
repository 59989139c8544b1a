// Stored values to a column of their leaf's logical type.
import {
  isTemporal,
  makeColumn,
  nullColumn,
  textColumn,
  viewOf,
  widthOf,
  type Column,
  type IntType,
  type LogicalType,
} from '@penstock/core'
import { plainBytes } from '../columnar/byte-buffer.ts'
import { check } from '../columnar/damage.ts'
import { bigIntOf, fromHalfFloats, intervalText, numericColumn, widenDecimals } from '../columnar/numbers.ts'
import { regularOffsets } from '../columnar/rows.ts'
import { fromTicks } from '../columnar/ticks.ts'
import type { Stored } from './decoders.ts'
import { fromInt96 } from './int96.ts'
import { isInterval } from './leaf-type.ts'
import type { Leaf } from './schema.ts'

function narrowIntegers({ bits, unsigned }: IntType, { data, length }: Stored): Uint8Array {
  const narrow = bits === 8 ? new Uint8Array(length) : new Uint16Array(length)
  const view = viewOf(data)
  const least = unsigned ? 0 : -(1 << (bits - 1))
  let beyond = 0
  for (let row = 0; row < length; row++) beyond |= (narrow[row] = view.getInt32(row * 4, true)) - least
  check(beyond >>> bits === 0)
  return plainBytes(narrow)
}

function offsetsOf({ offsets, length }: Stored, width: number): Int32Array {
  return offsets ?? regularOffsets(length, width)
}

function bigEndianDecimals(data: Uint8Array, offsets: Int32Array, length: number): Uint8Array {
  const units = new Uint8Array(length * 16)
  for (let row = 0; row < length; row++) {
    const start = offsets[row]!
    const end = offsets[row + 1]!
    const sign = end > start && data[start]! >= 0x80 ? 0xff : 0
    const size = Math.min(end - start, 16)
    for (let i = 0; i < size; i++) units[row * 16 + i] = data[end - i - 1]!
    if (sign) for (let i = size; i < 16; i++) units[row * 16 + i] = sign
    for (let at = start; at < end - 16; at++) check(data[at] === sign && (data[end - 16]! ^ sign) < 0x80)
  }
  return units
}

function decimals(leaf: Leaf, type: LogicalType, stored: Stored): Column {
  const { length, data } = stored
  const isInteger = leaf.element.physical === 'INT32' || leaf.element.physical === 'INT64'
  if (isInteger && type.kind === 'decimal')
    return makeColumn({ type, length, data: widenDecimals(data, length, leaf.width) })
  const offsets = offsetsOf(stored, leaf.width)
  if (type.kind === 'decimal') return makeColumn({ type, length, data: bigEndianDecimals(data, offsets, length) })
  return numericColumn(type, length, (row) => bigIntOf(data.subarray(offsets[row], offsets[row + 1]), isInteger))
}

function intervals({ data, length }: Stored): Column {
  const view = viewOf(data)
  const texts = Array.from({ length }, (_, row) => {
    const [months, days, millis] = [0, 4, 8].map((at) => view.getUint32(row * 12 + at, true))
    return intervalText(months!, days!, BigInt(millis!) * 1_000_000n)
  })
  return makeColumn({ ...textColumn(texts), validity: undefined })
}

export function fromStored(leaf: Leaf, stored: Stored): Column {
  const { type, element, width } = leaf
  const { length, data } = stored
  if (element.annotation?.null) return nullColumn(type, length)
  if (element.physical === 'INT96') return fromInt96(type, data, length)
  if (isTemporal(type)) return fromTicks(type, data, length, width)
  if (type.kind === 'decimal' || type.kind === 'numeric') return decimals(leaf, type, stored)
  if (type.kind === 'int' && type.bits < 32) return makeColumn({ type, length, data: narrowIntegers(type, stored) })
  if (type.kind === 'float' && width === 2) return fromHalfFloats(data, length)
  if (type.kind === 'text' && isInterval(element)) return intervals(stored)
  const isFixed = type.kind === 'boolean' || widthOf(type) > 0
  return makeColumn({ type, length, data, offsets: isFixed ? undefined : offsetsOf(stored, width) })
}
