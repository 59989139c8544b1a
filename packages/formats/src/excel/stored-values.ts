// Which values Excel holds exactly as numbers. The rest are written as text.
import {
  bitAt,
  isPresent,
  makeColumn,
  microsAt,
  newBitmap,
  SECONDS_PER_DAY,
  secondsAt,
  setBit,
  toTextColumn,
  viewOf,
  type Column,
} from '@penstock/core'
import {
  FIRST_TRUE_SERIAL,
  MILLIS_PER_DAY,
  numberText,
  SERIAL_OF_10000,
  SERIAL_OF_1970,
  shortNumberEnd,
} from './numbers.ts'

/** Excel takes anything nearer to zero for zero. */
const LEAST_NUMBER = 2.2251e-308
const GREATEST_NUMBER = 9.99999999999999e307

function only(column: Column, keep: (row: number) => boolean): Uint8Array {
  const validity = newBitmap(column.length)
  for (let row = 0; row < column.length; row++) if (isPresent(column.validity, row) && keep(row)) setBit(validity, row)
  return validity
}

function serialAt({ type: { kind }, nanos }: Column, view: DataView, row: number): number {
  let serial: number
  if (kind === 'date') serial = view.getInt32(row * 4, true) + SERIAL_OF_1970
  else {
    const seconds = secondsAt(view, row * 8)
    const micros = microsAt(view, row * 8, seconds)
    if (micros % 1_000 !== 0 || nanos?.[row]) return Number.NaN
    const start = kind === 'timestamp' ? SERIAL_OF_1970 * SECONDS_PER_DAY : 0
    serial = ((seconds + start) * 1_000 + micros / 1_000) / MILLIS_PER_DAY
  }
  const least = kind === 'date' || kind === 'timestamp' ? FIRST_TRUE_SERIAL : 0
  return serial >= least && serial < (kind === 'time' ? 1 : SERIAL_OF_10000) ? serial : Number.NaN
}

function serials(column: Column): Column {
  const view = viewOf(column.data)
  const values = new Float64Array(column.length)
  const validity = only(column, (row) => !Number.isNaN((values[row] = serialAt(column, view, row))))
  const data = new Uint8Array(values.buffer)
  return toTextColumn(makeColumn({ type: { kind: 'float', bits: 64 }, length: column.length, validity, data }))
}

function numbers(column: Column): Column {
  const { type } = column
  const texts = toTextColumn(column)
  const { data, offsets } = texts
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length)
  // With no scale in the type, zeros at the end are part of the value.
  const keepsZeros = type.kind === 'numeric' && type.precision === undefined
  const validity = only(column, (row) => {
    const start = offsets[row]!
    const end = offsets[row + 1]!
    const shortEnd = shortNumberEnd(data, start, end)
    if (type.kind !== 'float') return keepsZeros ? shortEnd === end : shortEnd >= 0
    if (shortEnd >= 0) return !(end - start === 2 && data[start] === 0x2d && data[start + 1] === 0x30)
    // A cell is a double, so it keeps all 17 digits, though it shows 15.
    const text = bytes.toString('latin1', start, end)
    const value = Number(text)
    return Math.abs(value) >= LEAST_NUMBER && Math.abs(value) <= GREATEST_NUMBER && Number(numberText(text)) === value
  })
  return makeColumn({ ...texts, validity })
}

function booleans({ length, validity, data: bits }: Column): Column {
  const data = Uint8Array.from({ length }, (_, row) => (bitAt(bits, row) ? 0x31 : 0x30))
  const offsets = Int32Array.from({ length: length + 1 }, (_, row) => row)
  return makeColumn({ type: { kind: 'text' }, length, validity, data, offsets })
}

/** What each cell stores, as text. Rows that must be text cells are NULL in it, and it is undefined if all must. */
export function storedValues(column: Column): Column | undefined {
  switch (column.type.kind) {
    case 'boolean':
      return booleans(column)
    case 'int':
    case 'float':
    case 'decimal':
    case 'numeric':
      return numbers(column)
    case 'date':
    case 'time':
    case 'timestamp':
    case 'duration':
      return serials(column)
    default:
      return undefined
  }
}
