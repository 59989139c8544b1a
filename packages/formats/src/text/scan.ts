// The usual spellings of numbers, times and booleans, read straight from bytes. What these refuse takes a slower way.
import { dayNumber, isRealDate, SECONDS_PER_DAY } from '@penstock/core'
import { isLikelyYear, type DateOrder } from './spelling.ts'

const ZERO = 0x30
const MINUS = 0x2d
const PLUS = 0x2b
const COLON = 0x3a
/** It follows the minus sign and the point. */
const SLASH = 0x2f
export const POINT = 0x2e
export const COMMA = 0x2c

/** Exact, each of them. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`))
/** A double holds any whole number of this many digits. */
export const SAFE_DIGITS = 15

/** Whether the `count` marks lie before each three digits of the whole part, with one to three digits ahead of them. */
function isGrouped(bytes: Uint8Array, start: number, end: number, group: number, count: number): boolean {
  for (let i = 1; i <= count; i++) if (bytes[end - 4 * i] !== group) return false
  const lead = end - 4 * count - start
  return lead >= 1 && lead <= 3
}

/** Reads `-12.50`, and keeps what it found until the next call. */
export class NumberScanner {
  negative = false
  /** All the digits as one whole number, which is exact up to `SAFE_DIGITS`. */
  units = 0.5 // Any fraction: it makes the engine keep this field as a double from the start.
  /** Digits before the mark, not counting a lone zero. */
  whole = 0
  scale = 0

  /** `group` is the byte between thousands, if they may have one. */
  scan(bytes: Uint8Array, start: number, end: number, mark: number, group = -1): boolean {
    const negative = bytes[start] === MINUS
    const first = negative ? start + 1 : start
    let units = 0
    let markAt = end
    let groups = 0
    for (let at = first; at < end; at++) {
      const digit = bytes[at]! - ZERO
      if (digit >>> 0 <= 9) units = units * 10 + digit
      else if (digit === mark - ZERO && markAt === end) markAt = at
      else if (digit === group - ZERO) groups++
      else return false
    }
    if (groups > 0 && !isGrouped(bytes, first, markAt, group, groups)) return false
    const zero = bytes[first] === ZERO
    if (markAt <= first || markAt === end - 1 || (zero && markAt > first + 1)) return false
    this.negative = negative
    this.units = units
    this.whole = zero ? 0 : markAt - first - groups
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

/**
 * Reads `2024-01-31[ 10:30[:00[.5]][Z|+08[:00]]]` and `10:30:00[.5]`, and keeps what it found until the next call.
 * The day may also be as in `2024/1/31` or, given the order, `31.01.2024`.
 */
export class TimeScanner {
  days = 0
  /** After midnight, less the zone's offset. */
  seconds = 0
  nanos = 0
  hasClock = false
  zoned = false
  private readonly parts = new Int32Array(3)

  get epochSeconds(): number {
    return this.days * SECONDS_PER_DAY + this.seconds
  }

  scanDate(bytes: Uint8Array, start: number, end: number, order?: DateOrder): boolean {
    const dayEnd = this.isoDay(bytes, start, end) ? start + 10 : this.looseDayEnd(bytes, start, end, order)
    if (dayEnd < 0) return false
    this.hasClock = dayEnd < end
    this.zoned = false
    this.seconds = this.nanos = 0
    if (!this.hasClock) return true
    if (bytes[dayEnd] !== 0x20 && bytes[dayEnd] !== 0x54) return false
    const at = this.clockEnd(bytes, dayEnd + 1, end)
    return at === end || (at >= 0 && this.scanZone(bytes, at, end))
  }

  scanClock(bytes: Uint8Array, start: number, end: number): boolean {
    this.days = 0
    this.zoned = false
    return this.clockEnd(bytes, start, end) === end
  }

  private setDay(year: number, month: number, day: number): boolean {
    this.days = dayNumber(year, month, day)
    return year >= 1 && isRealDate(year, month, day)
  }

  private isoDay(bytes: Uint8Array, start: number, end: number): boolean {
    if (end - start < 10 || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return false
    const year = twoDigits(bytes, start) * 100 + twoDigits(bytes, start + 2)
    return this.setDay(year, twoDigits(bytes, start + 5), twoDigits(bytes, start + 8))
  }

  private looseDayEnd(bytes: Uint8Array, start: number, end: number, order: DateOrder | undefined): number {
    const { parts } = this
    let [at, gap, yearAt] = [start, 0, -1]
    for (let i = 0; i < 3; i++) {
      if (i === 1) gap = bytes[at]!
      if (i > 0 && (bytes[at++] !== gap || gap < MINUS || gap > SLASH)) return -1
      const first = at
      for (parts[i] = 0; at < end && at < first + 4 && (bytes[at]! - ZERO) >>> 0 <= 9; at++)
        parts[i] = parts[i]! * 10 + bytes[at]! - ZERO
      if (at - first === 4 && yearAt < 0) yearAt = i
      else if (at === first || at - first > 2) return -1
    }
    if ((yearAt !== 0 && (yearAt !== 2 || !order)) || !isLikelyYear(parts[yearAt]!)) return -1
    const dayAt = yearAt === 0 ? 2 : order === 'dmy' ? 0 : 1
    return this.setDay(parts[yearAt]!, parts[3 - yearAt - dayAt]!, parts[dayAt]!) ? at : -1
  }

  private clockEnd(bytes: Uint8Array, start: number, end: number): number {
    const isShort = bytes[start + 1] === COLON
    let at = start + (isShort ? 4 : 5)
    if (at > end || bytes[at - 3] !== COLON) return -1
    const hour = isShort ? bytes[start]! - ZERO : twoDigits(bytes, start)
    const minute = twoDigits(bytes, at - 2)
    const hasSeconds = at + 3 <= end && bytes[at] === COLON
    const second = hasSeconds ? twoDigits(bytes, at + 1) : 0
    if (hour >>> 0 > (isShort ? 9 : 23) || minute >>> 0 > 59 || second >>> 0 > 59) return -1
    this.seconds = hour * 3600 + minute * 60 + second
    this.nanos = 0
    if (!hasSeconds) return at
    at += 3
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
