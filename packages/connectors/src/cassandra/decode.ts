// A page's bytes to columns, one loop for each type.
import {
  entryType,
  fixedColumn,
  gatherBytes,
  gatherFixed,
  instantsFromTicks,
  Magnitude,
  makeColumn,
  newBitmap,
  newCells,
  retype,
  setBit,
  textColumn,
  TICKS,
  validityOf,
  viewOf,
  widthOf,
  writeDecimal,
} from '@penstock/core'
import type { Cells, Column, LogicalType } from '@penstock/core'
import type { Page } from './driver.ts'
import { vintAt, vintSize } from './integers.ts'
import { durationText, inetText, numberText } from './spelt-values.ts'
import { logicalType, SCALARS, vectorWidth, type CqlType } from './types.ts'

/** Why a value has no equal among Penstock's: it has no bytes though its type needs some, or it is too far out. */
export type Oddity = 'empty' | 'range'

/** Told of each such row, which is then NULL. */
export type Odd = (row: number, why: Oddity) => void

/** A count of nanoseconds since midnight has the layout of one since 1970. */
export const NANOSECONDS = { kind: 'instant', precision: 9 } as const
/** A double holds every integer of this many bytes. */
const SMALL_BYTES = 6
const SMALL_SCALE = 30

const magnitude = new Magnitude()

/** Notes the cell at `at`, and gives where the next one starts. */
function readCell({ view, starts, lengths }: Cells, row: number, at: number): number {
  const length = view.getInt32(at)
  starts[row] = at + 4
  lengths[row] = length
  return length > 0 ? at + 4 + length : at + 4
}

export function pageCells({ bytes, count }: Page, columns: number): Cells[] {
  const all = Array.from({ length: columns }, () => newCells(bytes, count))
  let at = 0
  for (let row = 0; row < count; row++) for (let i = 0; i < columns; i++) at = readCell(all[i]!, row, at)
  return all
}

function dropEmpty({ count, lengths }: Cells, odd: Odd): void {
  for (let row = 0; row < count; row++) {
    if (lengths[row] !== 0) continue
    odd(row, 'empty')
    lengths[row] = -1
  }
}

function spelt(cells: Cells, type: LogicalType, odd: Odd, spell: (bytes: Uint8Array) => string | undefined): Column {
  const texts = Array.from(cells.lengths, (length, row) => {
    if (length < 0) return null
    const text = spell(cells.bytes.subarray(cells.starts[row], cells.starts[row]! + length))
    if (text === undefined) odd(row, 'range')
    return text ?? null
  })
  return textColumn(texts, type)
}

/** Undefined if some value is too long for a double. */
function smallNumbers(cells: Cells, hasScale: boolean): Column | undefined {
  const { view, count, starts, lengths } = cells
  const skip = hasScale ? 4 : 0
  const out = new Uint8Array(count * (SMALL_SCALE + 3))
  const offsets = new Int32Array(count + 1)
  let end = 0
  for (let row = 0; row < count; row++) {
    const start = starts[row]!
    const length = lengths[row]!
    if (length >= 0) {
      if (length <= skip || length > skip + SMALL_BYTES) return undefined
      const scale = hasScale ? view.getInt32(start) : 0
      if (scale < 0 || scale > SMALL_SCALE) return undefined
      let value = view.getInt8(start + skip)
      for (let i = skip + 1; i < length; i++) value = value * 256 + view.getUint8(start + i)
      magnitude.reset(value < 0, Math.abs(value))
      end = writeDecimal(out, end, magnitude, scale)
    }
    offsets[row + 1] = end
  }
  return makeColumn({
    type: SCALARS.decimal,
    length: count,
    validity: validityOf(cells),
    data: out.slice(0, end),
    offsets,
  })
}

function booleans(cells: Cells): Column {
  const { bytes, count, starts, lengths } = cells
  const data = newBitmap(count)
  for (let row = 0; row < count; row++) if (lengths[row]! > 0 && bytes[starts[row]!] !== 0) setBit(data, row)
  return makeColumn({ type: SCALARS.boolean, length: count, validity: validityOf(cells), data })
}

/** 1970 is day 2^31. */
function dates(cells: Cells): Column {
  const { view, count, starts, lengths } = cells
  const column = fixedColumn(cells, SCALARS.date)
  const to = viewOf(column.data)
  for (let row = 0; row < count; row++)
    if (lengths[row]! > 0) to.setInt32(row * 4, view.getInt32(starts[row]!) ^ (1 << 31), true)
  return column
}

function timestamps(cells: Cells, odd: Odd): Column {
  const misfit = (row: number): void => {
    odd(row, 'range')
    cells.lengths[row] = -1
  }
  const column = instantsFromTicks(gatherFixed(cells, TICKS, false), SCALARS.timestamp, { misfit })
  return makeColumn({ ...column, validity: validityOf(cells) })
}

/** A value that was written before its type gained a field ends early. */
function structs(cells: Cells, type: CqlType, odd: Odd): Column {
  const { bytes, count, starts, lengths } = cells
  const parts = type.parts.map(() => newCells(bytes, count))
  for (let row = 0; row < count; row++) {
    let at = starts[row]!
    const end = at + lengths[row]!
    for (const part of parts) {
      if (at < end) at = readCell(part, row, at)
      else part.lengths[row] = -1
    }
  }
  const fields = parts.map((part, i) => decodeColumn(part, type.parts[i]!, odd))
  return makeColumn({ type: logicalType(type), length: count, validity: validityOf(cells), fields })
}

function readVector(into: Cells, first: number, last: number, start: number, width: number): void {
  for (let i = first, at = start; i < last; i++) {
    into.lengths[i] = width || Number(vintAt(into.bytes, at))
    into.starts[i] = width ? at : at + vintSize(into.bytes[at]!)
    at = into.starts[i]! + into.lengths[i]!
  }
}

/** A collection is a count, then that many cells, or pairs of them. A vector has no count. */
function collections(cells: Cells, type: CqlType, odd: Odd): Column {
  const { bytes, view, count, starts, lengths } = cells
  const { dimensions } = type
  const offsets = new Int32Array(count + 1)
  for (let row = 0; row < count; row++)
    offsets[row + 1] = offsets[row]! + (lengths[row]! > 0 ? (dimensions ?? view.getInt32(starts[row]!)) : 0)
  const total = offsets[count]!
  const parts = type.parts.map(() => newCells(bytes, total))
  const width = vectorWidth(type.parts[0]!)
  for (let row = 0; row < count; row++) {
    const last = offsets[row + 1]!
    if (dimensions) readVector(parts[0]!, offsets[row]!, last, starts[row]!, width)
    else
      for (let i = offsets[row]!, at = starts[row]! + 4; i < last; i++)
        for (const part of parts) at = readCell(part, i, at)
  }
  const inRow: Odd = (element, why) => odd(offsets.findIndex((offset) => offset > element) - 1, why)
  const fields = parts.map((part, i) => decodeColumn(part, type.parts[i]!, inRow))
  const logical = logicalType(type)
  const elements = logical.kind === 'map' ? makeColumn({ type: entryType(logical), length: total, fields }) : fields[0]
  return makeColumn({ type: logical, length: count, validity: validityOf(cells), offsets, elements })
}

export function decodeColumn(cells: Cells, type: CqlType, odd: Odd): Column {
  const { kind } = type
  if (kind === 'tuple' || kind === 'udt') return structs(cells, type, odd)
  if (type.parts.length > 0) return collections(cells, type, odd)
  const logical = logicalType(type)
  if (kind === 'text' || kind === 'ascii' || logical.kind === 'binary') return gatherBytes(cells, logical)
  dropEmpty(cells, odd)
  if (widthOf(logical) === 0) {
    if (kind === 'boolean') return booleans(cells)
    if (kind === 'inet' || kind === 'duration')
      return spelt(cells, logical, odd, kind === 'inet' ? inetText : durationText)
    const hasScale = kind === 'decimal'
    return smallNumbers(cells, hasScale) ?? spelt(cells, logical, odd, (bytes) => numberText(bytes, hasScale))
  }
  if (kind === 'date') return dates(cells)
  if (kind === 'timestamp') return timestamps(cells, odd)
  if (kind !== 'time') return gatherFixed(cells, logical, false)
  return retype(instantsFromTicks(gatherFixed(cells, TICKS, false), NANOSECONDS, { misfit: () => {} }), logical)
}

/** For each row, the greatest of some columns of bigints. It changes the first. */
export function greatestCells([first, ...others]: readonly Cells[]): Cells {
  const { view, count, starts, lengths } = first!
  for (const other of others) {
    for (let row = 0; row < count; row++) {
      if (other.lengths[row]! < 0) continue
      if (lengths[row]! >= 0 && view.getBigInt64(starts[row]!) >= view.getBigInt64(other.starts[row]!)) continue
      starts[row] = other.starts[row]!
      lengths[row] = 8
    }
  }
  return first!
}
