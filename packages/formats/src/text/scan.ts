// The usual spellings of numbers, times and booleans, read straight from bytes. What these refuse takes a slower way.
import { dayNumber, isRealDate, SECONDS_PER_DAY } from '@penstock/core'

const ZERO = 0x30
const MINUS = 0x2d
const PLUS = 0x2b
const COLON = 0x3a
export const POINT = 0x2e
export const COMMA = 0x2c

/** Exact, each of them. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`))
/** A double holds any whole number of this many digits. */
export const SAFE_DIGITS = 15

/** Reads `-12.50`, and keeps what it found until the next call. */
export class NumberScanner {
  negative = false
  /** All the digits as one whole number, which is exact up to `SAFE_DIGITS`. */
  units = 0.5 // Any fraction: it makes the engine keep this field as a double from the start.
  /** Digits before the mark, not counting a lone zero. */
  whole = 0
  scale = 0

  scan(bytes: Uint8Array, start: number, end: number, mark: number): boolean {
    const negative = bytes[start] === MINUS
    const first = negative ? start + 1 : start
    let units = 0
    let markAt = end
    for (let at = first; at < end; at++) {
      const digit = bytes[at]! - ZERO
      if (digit >>> 0 <= 9) units = units * 10 + digit
      else if (digit === mark - ZERO && markAt === end) markAt = at
      else return false
    }
    const zero = bytes[first] === ZERO
    if (markAt <= first || markAt === end - 1 || (zero && markAt > first + 1)) return false
    this.negative = negative
    this.units = units
    this.whole = zero ? 0 : markAt - first
    this.scale = markAt === end ? 0 : end - markAt - 1
    return true
  }
}

/** Far below zero unless both are digits. */
function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at]! - ZERO
  const ones = bytes[at + 1]! - ZERO
  return tens >>> 0 <= 9 && ones >>> 0 <= 9 ? tens * 10 + ones : -100_000
}

/** Reads `2024-01-31[ 10:30:00[.5][Z|+08[:00]]]` and `10:30:00[.5]`, and keeps what it found until the next call. */
export class TimeScanner {
  days = 0
  /** After midnight, less the zone's offset. */
  seconds = 0
  nanos = 0
  hasClock = false
  zoned = false

  get epochSeconds(): number {
    return this.days * SECONDS_PER_DAY + this.seconds
  }

  scanDate(bytes: Uint8Array, start: number, end: number): boolean {
    if (end - start < 10 || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return false
    const year = twoDigits(bytes, start) * 100 + twoDigits(bytes, start + 2)
    const month = twoDigits(bytes, start + 5)
    const day = twoDigits(bytes, start + 8)
    if (year < 1 || !isRealDate(year, month, day)) return false
    this.days = dayNumber(year, month, day)
    this.hasClock = end - start > 10
    this.zoned = false
    this.seconds = this.nanos = 0
    if (!this.hasClock) return true
    if (bytes[start + 10] !== 0x20 && bytes[start + 10] !== 0x54) return false
    const at = this.clockEnd(bytes, start + 11, end)
    return at === end || (at >= 0 && this.scanZone(bytes, at, end))
  }

  scanClock(bytes: Uint8Array, start: number, end: number): boolean {
    this.days = 0
    this.zoned = false
    return this.clockEnd(bytes, start, end) === end
  }

  private clockEnd(bytes: Uint8Array, start: number, end: number): number {
    if (end - start < 8 || bytes[start + 2] !== COLON || bytes[start + 5] !== COLON) return -1
    const hour = twoDigits(bytes, start)
    const minute = twoDigits(bytes, start + 3)
    const second = twoDigits(bytes, start + 6)
    if (hour >>> 0 > 23 || minute >>> 0 > 59 || second >>> 0 > 59) return -1
    this.seconds = hour * 3600 + minute * 60 + second
    this.nanos = 0
    let at = start + 8
    if (at === end || bytes[at] !== POINT) return at
    const first = ++at
    let fraction = 0
    for (; at < end && at < first + 9 && (bytes[at]! - ZERO) >>> 0 <= 9; at++)
      fraction = fraction * 10 + bytes[at]! - ZERO
    this.nanos = (fraction * POWERS_OF_TEN[9 - (at - first)]!) | 0
    return at === first ? -1 : at
  }

  private scanZone(bytes: Uint8Array, at: number, end: number): boolean {
    this.zoned = true
    if (end - at === 1) return bytes[at] === 0x5a
    const hasMinutes = end - at === 6 && bytes[at + 3] === COLON
    if ((bytes[at] !== PLUS && bytes[at] !== MINUS) || (end - at !== 3 && !hasMinutes)) return false
    const hours = twoDigits(bytes, at + 1)
    const minutes = hasMinutes ? twoDigits(bytes, at + 4) : 0
    this.seconds += (hours * 3600 + minutes * 60) * (bytes[at] === MINUS ? 1 : -1)
    return hours >>> 0 <= 23 && minutes >>> 0 <= 59
  }
}

const LOWER_CASE = 0x20202020
const TRUE = 0x74727565
const FALS = 0x66616c73

/** 1 for `true` and 0 for `false`, in any letter case; -1 for anything else. */
export function scanBoolean(view: DataView, start: number, length: number): number {
  if (length === 4) return (view.getInt32(start) | LOWER_CASE) === TRUE ? 1 : -1
  return length === 5 && (view.getInt32(start) | LOWER_CASE) === FALS && (view.getUint8(start + 4) | 0x20) === 0x65
    ? 0
    : -1
}
