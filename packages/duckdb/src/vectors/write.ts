import duckdb, { type Vector } from '@duckdb/node-bindings'
import { makeColumn, newBitmap, setBit, viewOf, type Column } from '@penstock/core'
import { infinitySign, refusedRows } from '../beyond-sql.ts'
import { layoutOf, setInfinity, type Layout } from './layouts.ts'
import { putBytes, putStrings, putValidity, type StringHeap } from './memory.ts'

const DIGIT_ZERO = 48

/** A BIT is a count of padding bits, then the bits, with that padding of ones before them. */
function packBits({ type, length, data, offsets }: Column): Column {
  const ends = new Int32Array(length + 1)
  for (let row = 0; row < length; row++) ends[row + 1] = ends[row]! + 1 + ((offsets[row + 1]! - offsets[row]! + 7) >> 3)
  const packed = new Uint8Array(ends[length]!).fill(0xff)
  for (let row = 0; row < length; row++) {
    let bit = (packed[ends[row]!] = (offsets[row]! - offsets[row + 1]!) & 7)
    for (let at = offsets[row]!; at < offsets[row + 1]!; at++, bit++) {
      if (data[at] === DIGIT_ZERO) packed[ends[row]! + 1 + (bit >> 3)]! &= ~(0x80 >> (bit & 7))
    }
  }
  return makeColumn({ type, length, data: packed, offsets: ends })
}

function sqlValidity(column: Column): Uint8Array | undefined {
  const { type, length, validity, outliers } = column
  const refused = refusedRows(column)
  if (refused.length === 0 && !outliers) return validity
  const changed = validity ? Uint8Array.from(validity) : newBitmap(length).fill(0xff)
  for (const row of refused) changed[row >> 3]! &= ~(1 << (row & 7))
  for (const [row, text] of outliers ?? []) if (infinitySign(type, text) !== 0) setBit(changed, row)
  return changed
}

function fixedBytes(column: Column, { width, encode }: Layout): Uint8Array {
  if (!column.outliers) return encode(column)
  const bytes = Uint8Array.from(encode(column))
  for (const [row, text] of column.outliers) {
    const sign = infinitySign(column.type, text)
    if (sign !== 0) setInfinity(viewOf(bytes), row, width, sign)
  }
  return bytes
}

function writeLists(vector: Vector, { length, offsets, elements }: Column, heap: StringHeap): void {
  // Each list is a start and a count, of 64 bits each.
  const entries = new Int32Array(length * 4)
  for (let row = 0; row < length; row++) {
    entries[row * 4] = offsets[row]!
    entries[row * 4 + 2] = offsets[row + 1]! - offsets[row]!
  }
  putBytes(vector, entries)
  duckdb.list_vector_reserve(vector, elements!.length)
  duckdb.list_vector_set_size(vector, elements!.length)
  writeVector(duckdb.list_vector_get_child(vector), elements!, heap)
}

/** Fills an empty vector that has the column's SQL type and room for its rows. */
export function writeVector(vector: Vector, column: Column, heap: StringHeap): void {
  const { type, length, fields } = column
  if (length === 0) return
  const layout = layoutOf(type)
  if (layout) putBytes(vector, fixedBytes(column, layout))
  else if (fields) fields.forEach((field, i) => writeVector(duckdb.struct_vector_get_child(vector, i), field, heap))
  else if (column.elements) writeLists(vector, column, heap)
  else putStrings(vector, type.kind === 'bits' ? packBits(column) : column, heap)
  const validity = sqlValidity(column)
  if (validity) putValidity(vector, validity, length)
}
