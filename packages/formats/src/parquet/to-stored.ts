// A column with no NULL to the PLAIN encoding of its leaf.
import { copyBytes, isTemporal, PenstockError, say, smallInteger, viewOf, widthOf, type Column } from '@penstock/core'
import { plainBytes, type ByteBuffer } from '../columnar/byte-buffer.ts'
import { numericUnits } from '../columnar/numbers.ts'
import { toTicks } from '../columnar/ticks.ts'
import { toInt96 } from './int96.ts'
import type { Leaf } from './schema.ts'

function widenIntegers({ type, data, length }: Column): Uint8Array {
  const wide = new Int32Array(length)
  const view = viewOf(data)
  const width = widthOf(type)
  const unsigned = type.kind === 'int' && type.unsigned === true
  for (let row = 0; row < length; row++) wide[row] = smallInteger(view, row * width, width, unsigned)
  return plainBytes(wide)
}

function narrowDecimals({ data, length }: Column, { width, element }: Leaf): Uint8Array {
  const stored = new Uint8Array(length * width)
  if (element.physical === 'FIXED') {
    for (let row = 0; row < length; row++)
      for (let i = 0; i < width; i++) stored[row * width + i] = data[row * 16 + width - 1 - i]!
    return stored
  }
  const from = viewOf(data)
  const to = viewOf(stored)
  for (let row = 0; row < length; row++) copyBytes(from, row * 16, to, row * width, width)
  return stored
}

function fixedBytes({ data, offsets, length }: Column, { width, path }: Leaf): Uint8Array {
  if (offsets.every((offset, row) => offset === row * width)) return data.subarray(0, length * width)
  throw new PenstockError(
    'rejected',
    say(`Column ${path[0]} holds only values of ${width} bytes.`, `字段 ${path[0]} 只能存放 ${width} 字节的值。`),
    say('Give the field the type binary.', '请将该字段的类型改为 binary。'),
  )
}

function fixedValues(leaf: Leaf, column: Column): Uint8Array {
  const { type, element, width, path } = leaf
  if (element.physical === 'INT96') return toInt96(column, path[0]!)
  if (isTemporal(type)) return toTicks(column, type.precision, width, path[0]!)
  if (type.kind === 'numeric') return numericUnits(column, type.scale!, width, false)
  if (type.kind === 'decimal') return narrowDecimals(column, leaf)
  if (type.kind === 'binary') return fixedBytes(column, leaf)
  return widthOf(type) < width ? widenIntegers(column) : column.data.subarray(0, column.length * width)
}

function writeStrings({ data, offsets, length }: Column, out: ByteBuffer): void {
  out.reserve(offsets[length]! + length * 4)
  const from = viewOf(data)
  const to = out.view
  let at = out.length
  for (let row = 0; row < length; row++) {
    const start = offsets[row]!
    const size = offsets[row + 1]! - start
    to.setInt32(at, size, true)
    copyBytes(from, start, to, at + 4, size)
    at += 4 + size
  }
  out.length = at
}

/** Booleans take a byte each here, and are packed when their page is whole. */
function writeFlags({ data, length }: Column, out: ByteBuffer): void {
  out.reserve(length)
  const { bytes, length: at } = out
  for (let row = 0; row < length; row++) bytes[at + row] = (data[row >> 3]! >> (row & 7)) & 1
  out.length += length
}

export function writePlain(leaf: Leaf, column: Column, out: ByteBuffer): void {
  if (leaf.width > 0) out.append(fixedValues(leaf, column))
  else if (leaf.element.physical === 'BYTES') writeStrings(column, out)
  else writeFlags(column, out)
}
