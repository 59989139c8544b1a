// One loop for each type, from cells in their usual spelling into a column. Each gives the rows that it left unread.
import { intRange, Magnitude, setBit, setMicros, viewOf, widthOf } from '@penstock/core'
import type { Cells, Column, DecimalType, IntType, TemporalType } from '@penstock/core'
import { asBuffer } from './input.ts'
import { COMMA, NumberScanner, POINT, POWERS_OF_TEN, SAFE_DIGITS, scanBoolean, TimeScanner } from './scan.ts'
import type { DateOrder } from './spelling.ts'
import type { Marks, TextColumn } from './text-column.ts'

const number = new NumberScanner()
const time = new TimeScanner()
const magnitude = new Magnitude()

/** With marks unknown, three digits after a point may be thousands. */
const doubtfulScale = (marks: Marks): number => (marks === 'unknown' ? 3 : -1)
const markByte = (marks: Marks): number => (marks === 'comma' ? COMMA : POINT)
const groupByte = (marks: Marks): number => (marks === 'comma' ? POINT : marks === 'point' ? COMMA : -1)

/** Loads the number that was just scanned, with `zeros` more digits. */
function loadMagnitude(bytes: Uint8Array, start: number, end: number, zeros: number): void {
  if (number.whole + number.scale + zeros <= SAFE_DIGITS) {
    magnitude.reset(number.negative, number.units * POWERS_OF_TEN[zeros]!)
    return
  }
  magnitude.reset(number.negative, 0)
  for (let at = start; at < end; at++) if (bytes[at]! >= 0x30) magnitude.append(10, bytes[at]! - 0x30)
  for (let i = 0; i < zeros; i++) magnitude.append(10, 0)
}

function fillIntegers({ bytes, count, starts, lengths }: Cells, to: DataView, type: IntType, marks: Marks): number[] {
  const left: number[] = []
  const [width, group] = [widthOf(type), groupByte(marks)]
  const [min, max] = intRange(type).map(Number) as [number, number]
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const start = starts[row]!
    const end = start + lengths[row]!
    if (!number.scan(bytes, start, end, -1, group) || number.whole > 19) {
      left.push(row)
      continue
    }
    // The ends of the 64-bit range are rounded here, so values near them are left.
    const value = number.negative ? -number.units : number.units
    const slack = number.whole === 19 ? 1e6 : 0
    if (value < min + slack || value > max - slack) left.push(row)
    else {
      loadMagnitude(bytes, start, end, 0)
      magnitude.store(to, row * width, width)
    }
  }
  return left
}

function fillDecimals(cells: Cells, to: DataView, { precision, scale }: DecimalType, marks: Marks): number[] {
  const { bytes, count, starts, lengths } = cells
  const left: number[] = []
  const [mark, group, doubtful] = [markByte(marks), groupByte(marks), doubtfulScale(marks)]
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const start = starts[row]!
    const end = start + lengths[row]!
    const isPlain = number.scan(bytes, start, end, mark, group) && number.scale !== doubtful
    if (!isPlain || number.scale > scale || number.whole > precision - scale) left.push(row)
    else {
      loadMagnitude(bytes, start, end, scale - number.scale)
      magnitude.store(to, row * 16, 16)
    }
  }
  return left
}

function fillFloats({ bytes, count, starts, lengths }: Cells, to: DataView, bits: 32 | 64, marks: Marks): number[] {
  const left: number[] = []
  const [mark, doubtful, buffer] = [markByte(marks), doubtfulScale(marks), asBuffer(bytes)]
  const mostDigits = bits === 64 ? SAFE_DIGITS : 6
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const start = starts[row]!
    const end = start + lengths[row]!
    if (!number.scan(bytes, start, end, mark) || number.scale === doubtful) left.push(row)
    else if (number.whole + number.scale <= mostDigits) {
      // Both parts are exact, so the one division rounds correctly.
      const value = (number.negative ? -number.units : number.units) / POWERS_OF_TEN[number.scale]!
      if (bits === 64) to.setFloat64(row * 8, value, true)
      else to.setFloat32(row * 4, value, true)
    } else {
      const text = buffer.toString('latin1', start, end)
      const value = Number(text)
      if (bits === 64 && String(value) === text) to.setFloat64(row * 8, value, true)
      else left.push(row)
    }
  }
  return left
}

function fillDates({ bytes, count, starts, lengths }: Cells, to: DataView, order?: DateOrder): number[] {
  const left: number[] = []
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const start = starts[row]!
    if (time.scanDate(bytes, start, start + lengths[row]!, order) && !time.hasClock)
      to.setInt32(row * 4, time.days, true)
    else left.push(row)
  }
  return left
}

function fillTimes(
  cells: Cells,
  to: DataView,
  { kind, precision }: TemporalType,
  nanos?: Uint16Array,
  order?: DateOrder,
): number[] {
  const { bytes, count, starts, lengths } = cells
  const left: number[] = []
  const [isClock, zoned, tick] = [
    kind === 'time' || kind === 'duration',
    kind === 'instant',
    (10 ** (9 - precision)) | 0,
  ]
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const start = starts[row]!
    const end = start + lengths[row]!
    const found = isClock ? time.scanClock(bytes, start, end) : time.scanDate(bytes, start, end, order)
    if (!found || time.zoned !== zoned || time.nanos % tick !== 0) left.push(row)
    else {
      setMicros(to, row * 8, time.epochSeconds, (time.nanos / 1_000) | 0)
      if (nanos) nanos[row] = time.nanos % 1_000
    }
  }
  return left
}

function fillBooleans({ view, count, starts, lengths }: Cells, to: Uint8Array): number[] {
  const left: number[] = []
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const value = scanBoolean(view, starts[row]!, lengths[row]!)
    if (value === 1) setBit(to, row)
    else if (value < 0) left.push(row)
  }
  return left
}

export function presentRows({ count, lengths }: Cells): number[] {
  const rows: number[] = []
  for (let row = 0; row < count; row++) if (lengths[row]! >= 0) rows.push(row)
  return rows
}

/** Fills a column of booleans or of a fixed width that is still being made. */
export function fill(cells: Cells, { type, data, nanos }: Column, { marks, dateOrder }: TextColumn): number[] {
  const to = viewOf(data)
  switch (type.kind) {
    case 'boolean':
      return fillBooleans(cells, data)
    case 'int':
      return fillIntegers(cells, to, type, marks)
    case 'decimal':
      return fillDecimals(cells, to, type, marks)
    case 'float':
      return fillFloats(cells, to, type.bits, marks)
    case 'date':
      return fillDates(cells, to, dateOrder)
    case 'time':
    case 'timestamp':
    case 'instant':
    case 'duration':
      return fillTimes(cells, to, type, nanos, dateOrder)
    default:
      return presentRows(cells)
  }
}
