// Binary-protocol rows to columns.
import {
  dayNumber,
  fixedColumn,
  gatherBytes,
  gatherFixed,
  isRealDate,
  Magnitude,
  newCells,
  SECONDS_PER_DAY,
  setMicros,
  viewOf,
  widthOf,
  withOutliers,
} from '@penstock/core'
import type { Batch, Cells, Column, ColumnSchema, DecimalType, LogicalType } from '@penstock/core'
import type { FieldPacket } from 'mysql2'
import { changedWhileReading } from '../sql/server-errors.ts'
import { FIXED_WIDTHS, WIRE } from './wire.ts'

const magnitude = new Magnitude()

/** Finds column `index` in each row. `positions` moves past it; `bitmaps` has where each row's NULL bits start. */
function locate(cells: Cells, positions: Int32Array, bitmaps: Int32Array, index: number, width: number): void {
  const { bytes, view, count, starts, lengths } = cells
  // The first two bits are reserved.
  const byte = (index + 2) >> 3
  const mask = 1 << ((index + 2) & 7)
  for (let row = 0; row < count; row++) {
    if ((bytes[bitmaps[row]! + byte]! & mask) !== 0) {
      lengths[row] = -1
      continue
    }
    let start = positions[row]!
    let length = width
    if (width === 0) {
      length = bytes[start++]!
      if (length >= 0xfc) {
        const size = length === 0xfe ? 8 : length - 0xfa
        length =
          size === 8
            ? view.getInt32(start, true)
            : (view.getInt32(start - 1, true) >>> 8) & (size === 2 ? 0xffff : 0xffffff)
        start += size
      }
    }
    starts[row] = start
    lengths[row] = length
    positions[row] = start + length
  }
}

function decodeDecimals(cells: Cells, type: DecimalType, name: string): Column {
  const { bytes, count, starts, lengths } = cells
  const column = fixedColumn(cells, type)
  const to = viewOf(column.data)
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    let at = starts[row]!
    const end = at + lengths[row]!
    magnitude.reset(bytes[at] === 0x2d, 0)
    if (magnitude.negative) at++
    let scale = 0
    let digits = 0
    let factor = 1
    for (; at < end; at++) {
      if (bytes[at] === 0x2e) {
        scale = end - at - 1
        continue
      }
      digits = digits * 10 + bytes[at]! - 0x30
      factor *= 10
      if (factor < 1_000_000) continue
      magnitude.append(factor, digits)
      digits = 0
      factor = 1
    }
    magnitude.append(factor, digits)
    if (scale > type.scale) throw changedWhileReading(name)
    for (; scale < type.scale; scale++) magnitude.append(10, 0)
    magnitude.store(to, row * 16, 16)
  }
  return column
}

function invalidDateText({ bytes, view }: Cells, start: number, length: number, withTime: boolean): string {
  const part = (offset: number): string => String(offset < length ? bytes[start + offset] : 0).padStart(2, '0')
  const date = `${String(length > 0 ? view.getUint16(start, true) : 0).padStart(4, '0')}-${part(2)}-${part(3)}`
  const fraction = length > 7 ? `.${String(view.getUint32(start + 7, true)).padStart(6, '0')}` : ''
  return withTime ? `${date} ${part(4)}:${part(5)}:${part(6)}${fraction}` : date
}

/** Year, month and day, then the time of day and microseconds only if they are not zero. */
function decodeDates(cells: Cells, type: LogicalType): Column {
  const { bytes, view, count, starts, lengths } = cells
  const column = fixedColumn(cells, type)
  const to = viewOf(column.data)
  const outliers = new Map<number, string>()
  const withTime = type.kind !== 'date'
  for (let row = 0; row < count; row++) {
    const length = lengths[row]!
    if (length < 0) continue
    const start = starts[row]!
    const year = length > 0 ? view.getUint16(start, true) : 0
    // MySQL's year 0 is no year of any calendar.
    if (year === 0 || !isRealDate(year, bytes[start + 2]!, bytes[start + 3]!)) {
      outliers.set(row, invalidDateText(cells, start, length, withTime))
      continue
    }
    const days = dayNumber(year, bytes[start + 2]!, bytes[start + 3]!)
    if (withTime) {
      const clock = length > 4 ? bytes[start + 4]! * 3600 + bytes[start + 5]! * 60 + bytes[start + 6]! : 0
      setMicros(to, row * 8, days * SECONDS_PER_DAY + clock, length > 7 ? view.getInt32(start + 7, true) : 0)
    } else to.setInt32(row * 4, days, true)
  }
  return withOutliers(column, outliers)
}

/** Selected as microseconds since 1970, where 0 is the zero date. */
function decodeInstants(cells: Cells, type: LogicalType): Column {
  const { view, count, starts, lengths } = cells
  const outliers = new Map<number, string>()
  for (let row = 0; row < count; row++) {
    const start = starts[row]!
    if (lengths[row]! > 0 && view.getInt32(start) === 0 && view.getInt32(start + 4) === 0) {
      outliers.set(row, '0000-00-00 00:00:00')
    }
  }
  return withOutliers(gatherFixed(cells, type, true), outliers)
}

/** A sign, days, hours, minutes and seconds, then microseconds if there are any. */
function decodeDurations(cells: Cells, type: LogicalType): Column {
  const { bytes, view, count, starts, lengths } = cells
  const column = fixedColumn(cells, type)
  const to = viewOf(column.data)
  for (let row = 0; row < count; row++) {
    if (lengths[row]! <= 0) continue
    const start = starts[row]!
    const sign = bytes[start] === 0 ? 1 : -1
    const hours = view.getInt32(start + 1, true) * 24 + bytes[start + 5]!
    const micros = lengths[row]! > 8 ? view.getInt32(start + 8, true) : 0
    setMicros(to, row * 8, sign * (hours * 3600 + bytes[start + 6]! * 60 + bytes[start + 7]!), sign * micros)
  }
  return column
}

/** Selected as an unsigned number, which MariaDB sends in as few as four bytes. */
function decodeBits(cells: Cells, type: LogicalType, size: number): Column {
  const { bytes, count, starts, lengths } = cells
  const digits = newCells(new Uint8Array(count * size), count)
  for (let row = 0; row < count; row++) {
    digits.starts[row] = row * size
    digits.lengths[row] = lengths[row]! < 0 ? -1 : size
    for (let bit = 0; bit < digits.lengths[row]!; bit++) {
      const byte = bit >> 3 < lengths[row]! ? bytes[starts[row]! + (bit >> 3)]! : 0
      digits.bytes[(row + 1) * size - 1 - bit] = 0x30 + ((byte >> (bit & 7)) & 1)
    }
  }
  return gatherBytes(digits, type)
}

/** An integer that the server sends in another width than its column's, as it may for an expression. */
function resizeIntegers(cells: Cells, type: LogicalType, unsigned: boolean, name: string): Column {
  const { view, count, starts, lengths } = cells
  const column = fixedColumn(cells, type)
  const to = viewOf(column.data)
  const width = widthOf(type)
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    magnitude.load(view, starts[row]!, lengths[row]!, unsigned)
    const { isSmall, small, negative } = magnitude
    magnitude.store(to, row * width, width)
    magnitude.load(to, row * width, width, unsigned)
    if (!isSmall || magnitude.small !== small || magnitude.negative !== negative) throw changedWhileReading(name)
  }
  return column
}

function wireFits({ kind }: LogicalType, wire: number, width: number): boolean {
  const isFloat = wire === WIRE.float || wire === WIRE.double
  const isDate = wire === WIRE.date || wire === WIRE.dateTime || wire === WIRE.timestamp
  if (wire === WIRE.null) return true
  if (kind === 'int' || kind === 'bits') return width > 0 && !isFloat
  if (kind === 'instant') return wire === WIRE.longLong
  if (kind === 'date' || kind === 'timestamp') return isDate && (kind === 'date') === (wire === WIRE.date)
  if (kind === 'float') return isFloat
  if (kind === 'decimal') return wire === WIRE.decimal
  return kind === 'duration' ? wire === WIRE.time : width === 0 && !isDate && wire !== WIRE.time
}

function decodeColumn(cells: Cells, { name, type }: ColumnSchema, wire: number, width: number): Column {
  if (!wireFits(type, wire, width) || (type.kind === 'float' && width > 0 && width !== widthOf(type)))
    throw changedWhileReading(name)
  switch (type.kind) {
    case 'int':
      return width === widthOf(type)
        ? gatherFixed(cells, type, true)
        : resizeIntegers(cells, type, type.unsigned === true, name)
    case 'float':
    case 'uuid':
      return gatherFixed(cells, type, true)
    case 'decimal':
      return decodeDecimals(cells, type, name)
    case 'date':
    case 'timestamp':
      return decodeDates(cells, type)
    case 'instant':
      return decodeInstants(cells, type)
    case 'duration':
      return decodeDurations(cells, type)
    case 'bits':
      return decodeBits(cells, type, type.length ?? 64)
    default:
      return gatherBytes(cells, type)
  }
}

/** `rowStarts` point at each row's bitmap of NULLs. */
export function decodeRows(
  cells: Cells,
  rowStarts: Int32Array,
  columns: readonly ColumnSchema[],
  fields: readonly FieldPacket[],
): Batch {
  const bitmapBytes = (columns.length + 9) >> 3
  const positions = new Int32Array(cells.count)
  for (let row = 0; row < cells.count; row++) positions[row] = rowStarts[row]! + bitmapBytes
  return {
    length: cells.count,
    columns: columns.map((column, index) => {
      const wire = fields[index]?.columnType ?? -1
      const width = FIXED_WIDTHS[wire] ?? 0
      locate(cells, positions, rowStarts, index, width)
      return decodeColumn(cells, column, wire, width)
    }),
  }
}
