import { decimalType, isNested, type ColumnSchema, type LogicalType, type ValueLimits } from '@penstock/core'

export type ColumnType = Pick<ColumnSchema, 'type' | 'limits'>

const TEXT_LIMITS: ValueLimits = { noNul: true }
const SPECIAL: ValueLimits = { outliers: ['non-finite'] }
/** A type modifier counts the four bytes of its value's length word. */
const HEADER = 4
const MAX_VARCHAR = 10_485_760
const MAX_NUMERIC_PRECISION = 1_000

const sizeOf = (modifier: number, header = 0): number | undefined => (modifier < 0 ? undefined : modifier - header)
const temporal =
  (kind: 'time' | 'timestamp' | 'instant', limits?: ValueLimits) =>
  (modifier: number): ColumnType => ({ type: { kind, precision: sizeOf(modifier) ?? 6 }, limits })
const fixed = (type: LogicalType, limits?: ValueLimits) => (): ColumnType => ({ type, limits })

export const AS_TEXT: ColumnType = { type: { kind: 'text' }, limits: { ...TEXT_LIMITS, respells: true } }

function timeAsText(decimals = 6): ColumnType {
  return { ...AS_TEXT, limits: { ...AS_TEXT.limits, decimals } }
}

function numeric(modifier: number): ColumnType {
  if (modifier < 0) return { type: { kind: 'numeric' }, limits: SPECIAL }
  // The scale is a signed number in the low 11 bits.
  return { type: decimalType((modifier - HEADER) >> 16, ((modifier - HEADER) << 21) >> 21), limits: SPECIAL }
}

/** Built-in types by their catalog name. Any other type travels as its text. */
const BUILT_IN: Readonly<Record<string, (modifier: number) => ColumnType>> = {
  bool: fixed({ kind: 'boolean' }),
  int2: fixed({ kind: 'int', bits: 16 }),
  int4: fixed({ kind: 'int', bits: 32 }),
  int8: fixed({ kind: 'int', bits: 64 }),
  oid: fixed({ kind: 'int', bits: 32, unsigned: true }),
  float4: fixed({ kind: 'float', bits: 32 }),
  float8: fixed({ kind: 'float', bits: 64 }),
  numeric,
  money: fixed({ kind: 'decimal', precision: 19, scale: 2 }),
  text: fixed({ kind: 'text' }, TEXT_LIMITS),
  char: fixed({ kind: 'text', length: 1 }, { noNul: true, maxBytes: 1 }),
  varchar: (modifier) => ({ type: { kind: 'text', length: sizeOf(modifier, HEADER) }, limits: TEXT_LIMITS }),
  bpchar: (modifier) => ({
    type: { kind: 'text', length: sizeOf(modifier, HEADER), fixed: true },
    limits: TEXT_LIMITS,
  }),
  name: fixed({ kind: 'text', length: 63 }, { noNul: true, maxBytes: 63 }),
  bytea: fixed({ kind: 'binary' }),
  bit: (modifier) => ({ type: { kind: 'bits', length: sizeOf(modifier), fixed: modifier > 0 } }),
  varbit: (modifier) => ({ type: { kind: 'bits', length: sizeOf(modifier) } }),
  date: fixed({ kind: 'date' }, SPECIAL),
  time: temporal('time'),
  timestamp: temporal('timestamp', SPECIAL),
  timestamptz: temporal('instant', SPECIAL),
  timetz: (modifier) => timeAsText(sizeOf(modifier)),
  // The high half of the modifier says which fields there are.
  interval: (modifier) => timeAsText((modifier & 0xffff) <= 6 ? modifier & 0xffff : undefined),
  json: fixed({ kind: 'json' }),
  jsonb: fixed({ kind: 'json' }, TEXT_LIMITS),
  uuid: fixed({ kind: 'uuid' }),
}

export function builtInType(name: string, modifier: number): ColumnType {
  return Object.hasOwn(BUILT_IN, name) ? BUILT_IN[name]!(modifier) : AS_TEXT
}

const sized = (name: string, size: number | undefined): string => (size ? `${name}(${size})` : name)

/** The nearest Postgres type that loses nothing. */
export function nativeTypeFor(type: LogicalType): string {
  switch (type.kind) {
    case 'int': {
      const bits = type.unsigned ? type.bits * 2 : type.bits
      return { 8: 'smallint', 16: 'smallint', 32: 'integer', 64: 'bigint' }[bits] ?? 'numeric(20,0)'
    }
    case 'float':
      return type.bits === 32 ? 'real' : 'double precision'
    case 'decimal':
    case 'numeric':
      return type.precision && type.precision <= MAX_NUMERIC_PRECISION
        ? `numeric(${type.precision},${type.scale ?? 0})`
        : 'numeric'
    case 'text':
      // Never char(n), which would pad the values.
      return type.length && type.length <= MAX_VARCHAR ? `varchar(${type.length})` : 'text'
    case 'binary':
      return 'bytea'
    case 'bits':
      return sized(type.fixed ? 'bit' : 'varbit', type.length)
    case 'instant':
      return 'timestamptz'
    case 'duration':
      return 'interval'
    case 'json':
    case 'map':
    case 'struct':
      return 'jsonb'
    case 'array':
      return isNested(type.element) ? 'jsonb' : `${nativeTypeFor(type.element)}[]`
    case 'time':
      return type.precision > 6 ? 'text' : 'time'
    case 'boolean':
    case 'date':
    case 'timestamp':
    case 'uuid':
      return type.kind
  }
}

/** The type whose binary form the decoder reads for this logical type. */
export function wireType(type: LogicalType): string {
  switch (type.kind) {
    case 'array':
      return `${wireType(type.element)}[]`
    case 'decimal':
    case 'numeric':
      return 'numeric'
    case 'text':
    case 'json':
    case 'bits':
      return 'text'
    case 'int':
      return type.unsigned ? 'oid' : nativeTypeFor(type)
    default:
      return nativeTypeFor(type)
  }
}

const BINARY_LOADABLE =
  /^(?:boolean|smallint|integer|bigint|real|double precision|numeric|text|character(?: varying)?|bytea|date|jsonb?|uuid|time(?:\(\d\))? without time zone|timestamp(?:\(\d\))? with(?:out)? time zone)(?:\([\d,-]+\))?$/

/** Whether the encoder knows this column's binary form. A table with any other column is loaded as text. */
export function loadsAsBinary({ nativeType }: ColumnSchema): boolean {
  return BINARY_LOADABLE.test(nativeType)
}
