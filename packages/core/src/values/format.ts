// Canonical text of fixed-width values, written as ASCII straight into a buffer. Each writer returns where it ended.
import { fillDate, SECONDS_PER_DAY, type CivilDate } from './calendar.ts'
import type { Magnitude } from './magnitude.ts'
import { MICROS_PER_SECOND } from './micros.ts'

const ZERO = 0x30
const MINUS = 0x2d
const POINT = 0x2e
const COLON = 0x3a
const SPACE = 0x20
const HEX = '0123456789abcdef'

export function writeAscii(out: Uint8Array, at: number, text: string): number {
  for (let i = 0; i < text.length; i++) out[at + i] = text.charCodeAt(i)
  return at + text.length
}

/** Exactly `count` digits of a number below 2^31. */
export function writeDigits(out: Uint8Array, at: number, value: number, count: number): number {
  let rest = value | 0
  for (let i = count - 1; i >= 0; i--) {
    const next = (rest / 10) | 0
    out[at + i] = ZERO + rest - next * 10
    rest = next
  }
  return at + count
}

function writePadded(out: Uint8Array, at: number, value: number, least: number): number {
  if (least === 2 && value < 100) return writeDigits(out, at, value, 2)
  return value < 10_000 && least === 4 ? writeDigits(out, at, value, 4) : writeAscii(out, at, String(value))
}

const digits = new Uint8Array(48)

/** Uses the magnitude up. */
export function writeDecimal(out: Uint8Array, start: number, value: Magnitude, scale: number): number {
  let at = start
  if (value.negative) out[at++] = MINUS
  let first = digits.length
  const point = digits.length - scale
  while (!value.isZero() || first >= point) {
    first -= 6
    writeDigits(digits, first, value.divide(1_000_000), 6)
  }
  while (first < point - 1 && digits[first] === ZERO) first++
  for (let i = first; i < digits.length; i++) {
    if (i === point) out[at++] = POINT
    out[at++] = digits[i]!
  }
  return at
}

/** The shortest text that reads back as the same value. */
export function floatText(value: number, bits: 32 | 64): string {
  if (Object.is(value, -0)) return '-0'
  if (bits === 64 || !Number.isFinite(value)) return String(value)
  for (let precision = 6; ; precision++) {
    const short = Number(value.toPrecision(precision))
    if (Math.fround(short) === value) return String(short)
  }
}

function writeClock(out: Uint8Array, start: number, seconds: number, fraction: number): number {
  const hours = Math.floor(seconds / 3600)
  const rest = (seconds - hours * 3600) | 0
  let at = writePadded(out, start, hours, 2)
  out[at] = COLON
  at = writeDigits(out, at + 1, rest / 60, 2)
  out[at] = COLON
  at = writeDigits(out, at + 1, rest % 60, 2)
  if (fraction === 0) return at
  out[at] = POINT
  at = writeDigits(out, at + 1, fraction, 9)
  while (out[at - 1] === ZERO) at--
  return at
}

/** `[-]HH:MM:SS[.f]`, for a time of day or a duration. `nanos` are those after the microsecond. */
export function writeDuration(out: Uint8Array, at: number, seconds: number, micros: number, nanos = 0): number {
  const fraction = micros * 1_000 + nanos
  if (seconds >= 0) return writeClock(out, at, seconds, fraction)
  out[at] = MINUS
  if (fraction === 0) return writeClock(out, at + 1, -seconds, 0)
  return writeClock(out, at + 1, -seconds - 1, MICROS_PER_SECOND * 1_000 - fraction)
}

const date: CivilDate = { year: 0, month: 0, day: 0 }

function writeDay(out: Uint8Array, start: number, days: number): number {
  fillDate(days, date)
  let at = writePadded(out, start, date.year > 0 ? date.year : 1 - date.year, 4)
  out[at] = MINUS
  at = writeDigits(out, at + 1, date.month, 2)
  out[at] = MINUS
  return writeDigits(out, at + 1, date.day, 2)
}

function writeEra(out: Uint8Array, at: number): number {
  return date.year > 0 ? at : writeAscii(out, at, ' BC')
}

export function writeDate(out: Uint8Array, at: number, days: number): number {
  return writeEra(out, writeDay(out, at, days))
}

/** `YYYY-MM-DD HH:MM:SS[.f]`, then `zone`. */
export function writeTimestamp(
  out: Uint8Array,
  start: number,
  seconds: number,
  micros: number,
  zone: string,
  nanos = 0,
): number {
  const days = Math.floor(seconds / SECONDS_PER_DAY)
  const at = writeDay(out, start, days)
  out[at] = SPACE
  return writeEra(
    out,
    writeAscii(out, writeClock(out, at + 1, seconds - days * SECONDS_PER_DAY, micros * 1_000 + nanos), zone),
  )
}

export function writeHex(out: Uint8Array, start: number, bytes: Uint8Array, from: number, to: number): number {
  let at = start
  for (let i = from; i < to; i++) {
    out[at++] = HEX.charCodeAt(bytes[i]! >> 4)
    out[at++] = HEX.charCodeAt(bytes[i]! & 15)
  }
  return at
}

export function writeUuid(out: Uint8Array, start: number, bytes: Uint8Array, from: number): number {
  let at = writeHex(out, start, bytes, from, from + 4)
  for (let i = 4; i <= 10; i += 2) {
    out[at] = MINUS
    at = writeHex(out, at + 1, bytes, from + i, from + (i === 10 ? 16 : i + 2))
  }
  return at
}
