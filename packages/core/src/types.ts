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
  /** Keys are never NULL. */
  | { readonly kind: 'map'; readonly key: LogicalType; readonly value: LogicalType }
  | StructType

export interface StructType {
  readonly kind: 'struct'
  readonly fields: readonly { readonly name: string; readonly type: LogicalType }[]
}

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
  /** Digits after the second, 0 to 9. */
  readonly precision: number
  /** An instant that its system keeps as a count of such ticks since 1970, so that an integer stands for one. */
  readonly ticks?: boolean
}

export const MAX_DECIMAL_DIGITS = 38
/** How deep lists, maps and structs may lie within each other. */
export const MAX_NESTING = 64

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

export function isNested({ kind }: LogicalType): boolean {
  return kind === 'array' || kind === 'map' || kind === 'struct'
}

/** The type of a map column's `elements`. */
export function entryType({ key, value }: Extract<LogicalType, { kind: 'map' }>): StructType {
  return {
    kind: 'struct',
    fields: [
      { name: 'key', type: key },
      { name: 'value', type: value },
    ],
  }
}

/** The type with each of its leaves replaced. */
export function mapLeaves(type: LogicalType, change: (leaf: LogicalType) => LogicalType): LogicalType {
  if (type.kind === 'array') return { ...type, element: mapLeaves(type.element, change) }
  if (type.kind === 'map') return { ...type, key: mapLeaves(type.key, change), value: mapLeaves(type.value, change) }
  if (type.kind !== 'struct') return change(type)
  return { ...type, fields: type.fields.map(({ name, type: own }) => ({ name, type: mapLeaves(own, change) })) }
}

export function isTicks(type: LogicalType): type is TemporalType {
  return type.kind === 'instant' && type.ticks === true
}
