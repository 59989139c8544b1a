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
const SHORT_COPY = 256

/** A 64-bit value that is only passed on stays in a register: the optimiser makes no BigInt for it. */
export function copyBytes(from: DataView, start: number, to: DataView, at: number, length: number): void {
  if (length > SHORT_COPY) copyLong(from, start, to, at, length)
  else if (length >= 8) {
    const last = length - 8
    for (let i = 0; i < last; i += 8) to.setBigInt64(at + i, from.getBigInt64(start + i, true), true)
    to.setBigInt64(at + last, from.getBigInt64(start + last, true), true)
  } else if (length >= 4) {
    to.setInt32(at, from.getInt32(start, true), true)
    to.setInt32(at + length - 4, from.getInt32(start + length - 4, true), true)
  } else {
    for (let i = 0; i < length; i++) to.setUint8(at + i, from.getUint8(start + i))
  }
}

function copyLong(from: DataView, start: number, to: DataView, at: number, length: number): void {
  new Uint8Array(to.buffer, to.byteOffset + at, length).set(
    new Uint8Array(from.buffer, from.byteOffset + start, length),
  )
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

/** A fixed-width column from cells that hold each value whole, in either byte order. 16 bytes are taken as they are. */
export function gatherFixed(cells: Cells, type: LogicalType, littleEndian: boolean): Column {
  const column = fixedColumn(cells, type)
  const width = widthOf(type)
  ;(GATHER[width] ?? gatherRaw)(cells, viewOf(column.data), littleEndian, width)
  return column
}

type Gather = (cells: Cells, to: DataView, littleEndian: boolean, width: number) => void

const gatherRaw: Gather = ({ view, count, starts, lengths }, to, _, width) => {
  for (let row = 0; row < count; row++) copyBytes(view, starts[row]!, to, row * width, lengths[row]! < 0 ? 0 : width)
}

/** A loop for each width, since one that asks the width at every value is three times slower. */
const GATHER: Readonly<Record<number, Gather>> = {
  2({ view, count, starts, lengths }, to, littleEndian) {
    for (let row = 0; row < count; row++)
      if (lengths[row]! >= 0) to.setInt16(row * 2, view.getInt16(starts[row]!, littleEndian), true)
  },
  4({ view, count, starts, lengths }, to, littleEndian) {
    for (let row = 0; row < count; row++)
      if (lengths[row]! >= 0) to.setInt32(row * 4, view.getInt32(starts[row]!, littleEndian), true)
  },
  8({ view, count, starts, lengths }, to, littleEndian) {
    for (let row = 0; row < count; row++) {
      if (lengths[row]! >= 0) to.setBigInt64(row * 8, view.getBigInt64(starts[row]!, littleEndian), true)
    }
  },
}
