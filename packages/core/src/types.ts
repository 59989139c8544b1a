/** What a value means, whichever system holds it. `batch/column.ts` gives each kind's layout. */
export type LogicalType =
  | { readonly kind: 'boolean' }
  | IntType
  | { readonly kind: 'float'; readonly bits: 32 | 64 }
  | DecimalType
  /** A decimal beyond 38 digits, or with no fixed scale. It travels as text. */
  | { readonly kind: 'numeric'; readonly precision?: number; readonly scale?: number }
  /** `length` counts code points. */
  | { readonly kind: 'text'; readonly length?: number; readonly fixed?: boolean }
  | { readonly kind: 'binary'; readonly length?: number; readonly fixed?: boolean }
  /** A bit string. It travels as the digits 0 and 1. */
  | { readonly kind: 'bits'; readonly length?: number; readonly fixed?: boolean }
  | { readonly kind: 'date' }
  | TemporalType
  | { readonly kind: 'json' }
  | { readonly kind: 'uuid' }
  | { readonly kind: 'array'; readonly element: LogicalType }

export interface IntType {
  readonly kind: 'int'
  readonly bits: 8 | 16 | 32 | 64
  readonly unsigned?: boolean
}

export interface DecimalType {
  readonly kind: 'decimal'
  readonly precision: number
  readonly scale: number
}

/** `timestamp` is a wall-clock reading, `instant` a point in time, `time` a time of day, `duration` a signed span. */
export interface TemporalType {
  readonly kind: 'time' | 'timestamp' | 'instant' | 'duration'
  /** Digits after the second, 0 to 6. */
  readonly precision: number
}

export const MAX_DECIMAL_DIGITS = 38

/** The fixed-width decimal where it fits, else the one that travels as text. */
export function decimalType(precision: number, scale: number): LogicalType {
  const fits = precision <= MAX_DECIMAL_DIGITS && scale >= 0 && scale <= precision
  return { kind: fits ? 'decimal' : 'numeric', precision, scale }
}

export function intRange({ bits, unsigned }: IntType): readonly [min: bigint, max: bigint] {
  const size = 1n << BigInt(bits)
  return unsigned ? [0n, size - 1n] : [-size / 2n, size / 2n - 1n]
}

export function isTemporal(type: LogicalType): type is TemporalType {
  return type.kind === 'time' || type.kind === 'timestamp' || type.kind === 'instant' || type.kind === 'duration'
}
