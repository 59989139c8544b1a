// Numbers that Parquet and Arrow store in other sizes than columns do.
import {
  decimalText,
  isPresent,
  makeColumn,
  parseNumber,
  textColumn,
  textsOf,
  unscaled,
  viewOf,
  type Column,
  type LogicalType,
} from '@penstock/core'

/** What 256 bits hold, and the most that other programs read. */
export const MAX_WIDE_DIGITS = 76

/** The size of the decimal that holds every value of the type, if there is one. */
export function decimalSize(type: LogicalType): { precision: number; scale: number } | undefined {
  if ((type.kind !== 'decimal' && type.kind !== 'numeric') || type.precision === undefined) return undefined
  const { scale = 0 } = type
  const precision = Math.max(type.precision - Math.min(scale, 0), scale)
  return precision <= MAX_WIDE_DIGITS ? { precision, scale: Math.max(scale, 0) } : undefined
}

export function fromHalfFloats(halves: Uint8Array, length: number, validity?: Uint8Array): Column {
  const floats = new Float32Array(length)
  const view = viewOf(halves)
  for (let row = 0; row < length; row++) floats[row] = view.getFloat16(row * 2, true)
  return makeColumn({ type: { kind: 'float', bits: 32 }, length, validity, data: new Uint8Array(floats.buffer) })
}

/** Signed little-endian integers of 4 or 8 bytes, in 16 each. */
export function widenDecimals(units: Uint8Array, length: number, width: number): Uint8Array {
  const words = new Int32Array(length * 4)
  const view = viewOf(units)
  for (let row = 0; row < length; row++) {
    const low = view.getInt32(row * width, true)
    const high = width === 8 ? view.getInt32(row * 8 + 4, true) : low >> 31
    words[row * 4] = low
    words[row * 4 + 1] = high
    words[row * 4 + 2] = words[row * 4 + 3] = high >> 31
  }
  return new Uint8Array(words.buffer)
}

/** A signed integer of any size. */
export function bigIntOf(bytes: Uint8Array, littleEndian: boolean): bigint {
  const copy = Buffer.from(bytes)
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${(littleEndian ? copy.reverse() : copy).toString('hex')}`))
}

/** Decimals that travel as text, from their unscaled values. */
export function numericColumn(
  type: LogicalType & { readonly scale?: number },
  length: number,
  unitsAt: (row: number) => bigint,
  validity?: Uint8Array,
): Column {
  const texts = Array.from({ length }, (_, row) =>
    isPresent(validity, row) ? decimalText(unitsAt(row), type.scale ?? 0) : null,
  )
  return makeColumn({ ...textColumn(texts, type), validity })
}

/** The unscaled values of decimals that travel as text, in `width` bytes each. */
export function numericUnits(column: Column, scale: number, width: number, littleEndian: boolean): Uint8Array {
  const units = new Uint8Array(column.length * width)
  for (const [row, text] of textsOf(column).entries()) {
    if (text === null) continue
    const value = BigInt.asUintN(width * 8, unscaled(parseNumber(text)!, scale))
    const bytes = Buffer.from(value.toString(16).padStart(width * 2, '0'), 'hex')
    units.set(littleEndian ? bytes.reverse() : bytes, row * width)
  }
  return units
}

/** Months have no fixed length, so a calendar interval is text, as ISO 8601 spells it. */
export function intervalText(months: number, days: number, nanos: bigint): string {
  return `P${months}M${days}DT${decimalText(nanos, 9).replace(/\.?0*$/, '')}S`
}
