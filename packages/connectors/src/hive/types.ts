import { isNested, MAX_DECIMAL_DIGITS, parseTypeText, type LeafType, type LogicalType } from '@penstock/core'
import { quote } from './text.ts'

const TEXT: LogicalType = { kind: 'text' }
const MAX_VARCHAR = 65_535
const MAX_CHAR = 255
const INTEGERS = { 8: 'tinyint', 16: 'smallint', 32: 'int', 64: 'bigint' } as const
const INSTANT = 'timestamp with local time zone'

const PLAIN: ReadonlyMap<string, LogicalType> = new Map(
  Object.entries({
    boolean: { kind: 'boolean' },
    tinyint: { kind: 'int', bits: 8 },
    smallint: { kind: 'int', bits: 16 },
    int: { kind: 'int', bits: 32 },
    integer: { kind: 'int', bits: 32 },
    bigint: { kind: 'int', bits: 64 },
    float: { kind: 'float', bits: 32 },
    double: { kind: 'float', bits: 64 },
    'double precision': { kind: 'float', bits: 64 },
    string: TEXT,
    binary: { kind: 'binary' },
    date: { kind: 'date' },
    timestamp: { kind: 'timestamp', precision: 9 },
  } satisfies Record<string, LogicalType>),
)

const leaf: LeafType = (name, size, scale) => {
  if (name === 'decimal' || name === 'numeric') {
    const type = { kind: 'decimal', precision: size ?? 10, scale: scale ?? 0 } as const
    return type.precision >= 1 && type.precision <= MAX_DECIMAL_DIGITS && type.scale <= type.precision
      ? type
      : undefined
  }
  if (size === undefined) return PLAIN.get(name)
  if (size < 1 || scale !== undefined) return undefined
  if (name === 'char') return size <= MAX_CHAR ? { kind: 'text', length: size, fixed: true } : undefined
  return name === 'varchar' && size <= MAX_VARCHAR ? { kind: 'text', length: size } : undefined
}

/** The metastore keeps a nested type as text with no quotes, which it can read back only with such names. */
function canNest(type: LogicalType): boolean {
  if (type.kind === 'array') return canNest(type.element)
  if (type.kind === 'map') return !isNested(type.key) && canNest(type.value)
  if (type.kind !== 'struct') return true
  const names = new Set(type.fields.map(({ name }) => name.toLowerCase()))
  const isPlain = ({ name }: { name: string }): boolean => /^(?! )[\p{L}\p{Nd}_ $]+(?<! )$/u.test(name)
  return (
    names.size > 0 && names.size === type.fields.length && type.fields.every((own) => isPlain(own) && canNest(own.type))
  )
}

/** Undefined for unions, intervals and instants, which are never read from files or written. */
export function storedType(nativeType: string): LogicalType | undefined {
  return parseTypeText(nativeType, leaf)
}

/** A type that a user asks for, if a table can be created with it. */
export function askedType(text: string): LogicalType | undefined {
  const type = storedType(text)
  return type && canNest(type) ? type : undefined
}

/** What has no type of ours is read as the text that Hive shows for it. */
export function typeOf(nativeType: string): LogicalType {
  return storedType(nativeType) ?? (nativeType.startsWith(INSTANT) ? { kind: 'instant', precision: 9 } : TEXT)
}

function spell(type: LogicalType, nameOf: (name: string) => string): string {
  switch (type.kind) {
    case 'int':
      return INTEGERS[type.bits]
    case 'float':
      return type.bits === 32 ? 'float' : 'double'
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`
    case 'text':
      return type.length === undefined ? 'string' : `${type.fixed ? 'char' : 'varchar'}(${type.length})`
    case 'instant':
      return INSTANT
    case 'array':
      return `array<${spell(type.element, nameOf)}>`
    case 'map':
      return `map<${spell(type.key, nameOf)},${spell(type.value, nameOf)}>`
    case 'struct':
      return `struct<${type.fields.map((field) => `${nameOf(field.name)}:${spell(field.type, nameOf)}`).join(',')}>`
    default:
      return type.kind
  }
}

/** One of Hive's own types, as DESCRIBE shows it. */
export const nativeTypeOf = (type: LogicalType): string => spell(type, String)

/** The same, as a statement takes it. */
export const typeSql = (type: LogicalType): string => spell(type, quote)

/** The nearest of Hive's types that loses nothing. An instant becomes a wall-clock time, in the job's zone. */
export function nearestType(type: LogicalType): LogicalType {
  if (!canNest(type)) return TEXT
  switch (type.kind) {
    case 'boolean':
    case 'float':
    case 'decimal':
    case 'date':
      return type
    case 'int':
      if (!type.unsigned) return { kind: 'int', bits: type.bits }
      return type.bits === 64
        ? { kind: 'decimal', precision: 20, scale: 0 }
        : { kind: 'int', bits: (type.bits * 2) as 16 }
    case 'text':
      // Never CHAR, which readers get back padded.
      return type.length && type.length <= MAX_VARCHAR ? { kind: 'text', length: type.length } : TEXT
    case 'binary':
      return { kind: 'binary' }
    case 'timestamp':
    case 'instant':
      return { kind: 'timestamp', precision: 9 }
    case 'array':
      return { kind: 'array', element: nearestType(type.element) }
    case 'map':
      return { kind: 'map', key: nearestType(type.key), value: nearestType(type.value) }
    case 'struct':
      return { kind: 'struct', fields: type.fields.map(({ name, type: own }) => ({ name, type: nearestType(own) })) }
    default:
      return TEXT
  }
}

/** Whether Hive gives a partition's value back as it was. It respells floats, and garbles bytes. */
export function canPartition(type: LogicalType): boolean {
  return !isNested(type) && type.kind !== 'binary' && type.kind !== 'float'
}
