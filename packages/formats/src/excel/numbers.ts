// The text of a cell that holds a number.
import {
  decimalText,
  parseNumber,
  SECONDS_PER_DAY,
  writeAscii,
  writeDate,
  writeDuration,
  writeTimestamp,
} from '@penstock/core'
import type { Style } from './number-format.ts'

/** What Excel shows and keeps of a typed number. */
export const EXCEL_DIGITS = 15
/** Serial numbers count days, and this is 1970-01-01. */
export const SERIAL_OF_1970 = 25_569
/** Excel counts a 29 February 1900, so only from the day after do serial numbers agree with the calendar. */
export const FIRST_TRUE_SERIAL = 61
export const SERIAL_OF_10000 = 2_958_466
export const MILLIS_PER_DAY = SECONDS_PER_DAY * 1_000
const DAYS_TO_1904 = 1_462
/** A result this short, once rounded as Excel shows it, was longer only by the error of binary arithmetic. */
const SHORT_DIGITS = 11
const MAX_PLAIN_EXPONENT = 30
const ZERO = 0x30
const POINT = 0x2e

/** Where a plain number of at most 15 digits ends, without zeros at the end of its fraction. -1 for any other text. */
export function shortNumberEnd(bytes: Uint8Array, start: number, end: number): number {
  const first = bytes[start] === 0x2d ? start + 1 : start
  let point = -1
  for (let at = first; at < end; at++) {
    if ((bytes[at]! - ZERO) >>> 0 < 10) continue
    if (bytes[at] !== POINT || point >= 0 || at === first) return -1
    point = at
  }
  if (first === end || (bytes[first] === ZERO && first + 1 !== (point < 0 ? end : point))) return -1
  let last = end
  if (point >= 0) while (bytes[last - 1] === ZERO) last--
  if (last === point + 1) last--
  return last - first - (point >= 0 && point < last ? 1 : 0) <= EXCEL_DIGITS ? last : -1
}

/**
 * The shortest text of a stored number, without an exponent where that is readable: 1.1 for 1.1000000000000001, and
 * 0.3 for 0.30000000000000004. Whole numbers keep every digit. Undefined if it is no number.
 */
export function numberText(stored: string): string | undefined {
  if (/^-?[1-9]\d*$/.test(stored)) return stored
  const value = /^\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?\s*$/i.test(stored) ? Number(stored) : Number.NaN
  if (!Number.isFinite(value)) return undefined
  const shown = Number(value.toPrecision(EXCEL_DIGITS))
  const isNoise = !Number.isInteger(value) && shown === Number(value.toPrecision(SHORT_DIGITS))
  const text = String(isNoise ? shown : value)
  if (!text.includes('e')) return text
  const { units, exponent } = parseNumber(text)!
  return Math.abs(exponent) > MAX_PLAIN_EXPONENT ? text : decimalText(units, -exponent)
}

/** Right to well within a millisecond. NaN unless it is only digits and a point. */
export function plainSerial(bytes: Uint8Array, start: number, end: number): number {
  let value = 0
  let unit = 0
  for (let at = start; at < end; at++) {
    const digit = bytes[at]! - ZERO
    if (bytes[at] === POINT && unit === 0) unit = 1
    else if (digit >>> 0 > 9) return Number.NaN
    else if (unit === 0) value = value * 10 + digit
    else value += digit * (unit /= 10)
  }
  return value
}

/**
 * Writes a serial number as canonical text, to the millisecond as Excel does, and gives where it ends. What the format
 * hides, such as the time of a date, is kept. -1 if it lies outside Excel's calendar.
 */
export function writeSerial(
  out: Uint8Array,
  at: number,
  serial: number,
  kind: Style['kind'],
  from1904: boolean,
): number {
  if (!(Math.abs(serial) < SERIAL_OF_10000)) return -1
  const millis = Math.round(serial * MILLIS_PER_DAY)
  const seconds = Math.floor(millis / 1_000)
  const micros = (millis - seconds * 1_000) * 1_000
  const whole = Math.floor(seconds / SECONDS_PER_DAY)
  const hasNoDay = kind === 'time' ? whole < FIRST_TRUE_SERIAL : whole === 0 && millis > 0 && !from1904
  if (kind === 'duration' || hasNoDay) return writeDuration(out, at, seconds, micros)
  const day = from1904 ? whole + DAYS_TO_1904 : whole
  // As Excel shows them, though neither is a date.
  if (day === 0 || day === FIRST_TRUE_SERIAL - 1) return writeAscii(out, at, day === 0 ? '1900-01-00' : '1900-02-29')
  // LibreOffice and openpyxl count earlier dates back from 1899-12-30.
  const days = day - SERIAL_OF_1970 + (day > 0 && day < FIRST_TRUE_SERIAL ? 1 : 0)
  if (days < -719_162) return -1
  if (kind === 'date' && millis === whole * MILLIS_PER_DAY) return writeDate(out, at, days)
  return writeTimestamp(out, at, seconds + (days - whole) * SECONDS_PER_DAY, micros, '')
}
