import type { LogicalType } from '../types.ts'
import { makeColumn, newBitmap, setBit, viewOf, widthOf, type Column } from './column.ts'

/** Where each value of one column lies in a buffer of wire bytes. A length of -1 is NULL. */
export interface Cells {
  readonly bytes: Uint8Array
  readonly view: DataView
  readonly count: number
  readonly starts: Int32Array
  readonly lengths: Int32Array
}

export function newCells(bytes: Uint8Array, count: number): Cells {
  return { bytes, view: viewOf(bytes), count, starts: new Int32Array(count), lengths: new Int32Array(count) }
}

export function validityOf({ count, lengths }: Cells): Uint8Array | undefined {
  let signs = 0
  for (let row = 0; row < count; row++) signs |= lengths[row]!
  if (signs >= 0) return undefined
  const validity = newBitmap(count)
  for (let row = 0; row < count; row++) if (lengths[row]! >= 0) setBit(validity, row)
  return validity
}

/** Below this, a loop beats the cost of making a subarray. */
const SHORT_COPY = 128

export function copyBytes(from: DataView, start: number, to: DataView, at: number, length: number): void {
  if (length > SHORT_COPY) {
    new Uint8Array(to.buffer, to.byteOffset + at, length).set(
      new Uint8Array(from.buffer, from.byteOffset + start, length),
    )
  } else if (length >= 4) {
    const last = length - 4
    for (let i = 0; i < last; i += 4) to.setInt32(at + i, from.getInt32(start + i, true), true)
    to.setInt32(at + last, from.getInt32(start + last, true), true)
  } else {
    for (let i = 0; i < length; i++) to.setUint8(at + i, from.getUint8(start + i))
  }
}

/** A variable-width column from cells whose bytes are already right. */
export function gatherBytes(cells: Cells, type: LogicalType): Column {
  const { view, count, starts, lengths } = cells
  const offsets = new Int32Array(count + 1)
  let total = 0
  for (let row = 0; row < count; row++) {
    const length = lengths[row]!
    if (length > 0) total += length
    offsets[row + 1] = total
  }
  const data = new Uint8Array(total)
  const to = viewOf(data)
  for (let row = 0; row < count; row++) copyBytes(view, starts[row]!, to, offsets[row]!, lengths[row]!)
  return makeColumn({ type, length: count, validity: validityOf(cells), data, offsets })
}

/** An all-zero fixed-width column with the cells' NULLs, for a decoder to fill. */
export function fixedColumn(cells: Cells, type: LogicalType): Column {
  const data = new Uint8Array(cells.count * widthOf(type))
  return makeColumn({ type, length: cells.count, validity: validityOf(cells), data })
}

/** A fixed-width column from cells that hold each value whole, in either byte order. */
export function gatherFixed(cells: Cells, type: LogicalType, littleEndian: boolean): Column {
  const { view, count, starts, lengths } = cells
  const column = fixedColumn(cells, type)
  const to = viewOf(column.data)
  const width = widthOf(type)
  for (let row = 0; row < count; row++) {
    if (lengths[row]! >= 0) copyValue(view, starts[row]!, to, row * width, width, littleEndian)
  }
  return column
}

/** Copies a number of 1, 2, 4 or 8 bytes, reversing it unless `sameOrder`; or 16 bytes as they are. */
export function copyValue(
  from: DataView,
  start: number,
  to: DataView,
  at: number,
  width: number,
  sameOrder: boolean,
): void {
  if (width === 8) {
    to.setInt32(at, from.getInt32(sameOrder ? start : start + 4, sameOrder), true)
    to.setInt32(at + 4, from.getInt32(sameOrder ? start + 4 : start, sameOrder), true)
  } else if (width === 4) to.setInt32(at, from.getInt32(start, sameOrder), true)
  else if (width === 2) to.setInt16(at, from.getInt16(start, sameOrder), true)
  else copyBytes(from, start, to, at, width)
}
