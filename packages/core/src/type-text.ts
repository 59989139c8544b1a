// Logical types as text, such as `decimal(10,2)` or `array<struct<id:int64>>`. Files have no other spelling.
import { decimalType, MAX_NESTING, type LogicalType } from './types.ts'

const sized = (name: string, size: number | undefined): string => (size === undefined ? name : `${name}(${size})`)

export function typeText(type: LogicalType): string {
  switch (type.kind) {
    case 'int':
      return `${type.unsigned ? 'u' : ''}int${type.bits}`
    case 'float':
      return `float${type.bits}`
    case 'decimal':
    case 'numeric':
      return type.precision === undefined ? 'decimal' : `decimal(${type.precision},${type.scale ?? 0})`
    case 'text':
    case 'binary':
    case 'bits':
      return sized(type.kind, type.length)
    case 'time':
    case 'timestamp':
    case 'instant':
    case 'duration':
      return sized(type.kind, type.precision === 6 ? undefined : type.precision)
    case 'array':
      return `array<${typeText(type.element)}>`
    case 'map':
      return `map<${typeText(type.key)},${typeText(type.value)}>`
    case 'struct': {
      const quote = (name: string): string => (/^\w+$/.test(name) ? name : `\`${name.replaceAll('`', '``')}\``)
      return `struct<${type.fields.map((field) => `${quote(field.name)}:${typeText(field.type)}`).join(',')}>`
    }
    case 'boolean':
    case 'date':
    case 'json':
    case 'uuid':
      return type.kind
  }
}

/** Offered where a user picks one. */
export const COMMON_TYPES = [
  'text',
  'boolean',
  'int32',
  'int64',
  'decimal(18,2)',
  'decimal',
  'float64',
  'date',
  'time',
  'timestamp',
  'timestamp(9)',
  'instant',
  'json',
  'binary',
  'uuid',
] as const

/** What users bring from SQL and Hive. */
const ALIASES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    bool: 'boolean',
    tinyint: 'int8',
    smallint: 'int16',
    int: 'int32',
    integer: 'int32',
    bigint: 'int64',
    long: 'int64',
    float: 'float32',
    real: 'float32',
    double: 'float64',
    numeric: 'decimal',
    string: 'text',
    varchar: 'text',
    char: 'text',
    bytes: 'binary',
    datetime: 'timestamp',
    timestamptz: 'instant',
  }),
)

/** Gives the type of a name in lower case, with the numbers in its brackets; undefined if there is none. */
export type LeafType = (name: string, size?: number, scale?: number) => LogicalType | undefined

const ownLeaf: LeafType = (given, size, scale) => {
  const name = ALIASES.get(given) ?? given
  if (name === 'decimal') {
    if (size === undefined) return { kind: 'numeric' }
    return size >= 1 && size <= 1_000 && (scale ?? 0) <= size ? decimalType(size, scale ?? 0) : undefined
  }
  if (scale !== undefined) return undefined
  if (name === 'text' || name === 'binary' || name === 'bits')
    return size === undefined ? { kind: name } : { kind: name, length: size }
  if (name === 'time' || name === 'timestamp' || name === 'instant' || name === 'duration')
    return (size ?? 6) <= 9 ? { kind: name, precision: size ?? 6 } : undefined
  if (size !== undefined) return undefined
  if (name === 'boolean' || name === 'date' || name === 'json' || name === 'uuid') return { kind: name }
  if (name === 'float32' || name === 'float64') return { kind: 'float', bits: name === 'float32' ? 32 : 64 }
  const [, unsigned, bits] = /^(u?)int(8|16|32|64)$/.exec(name) ?? []
  return bits ? { kind: 'int', bits: Number(bits) as 8, ...(unsigned && { unsigned: true }) } : undefined
}

/** Undefined for text that spells no type. Hive nests its types the same way, with leaves of its own. */
export function parseTypeText(text: string, leaf: LeafType = ownLeaf): LogicalType | undefined {
  let at = 0
  const take = (pattern: RegExp): RegExpExecArray | undefined => {
    pattern.lastIndex = at
    const match = pattern.exec(text) ?? undefined
    if (match) at = pattern.lastIndex
    return match
  }
  const next = (depth: number): LogicalType | undefined => {
    const kind = take(/\s*(array|map|struct)\s*</iy)?.[1]!.toLowerCase()
    if (kind === undefined) {
      const [, name, ...sizes] = take(/\s*(\w+(?: +\w+)*)\s*(?:\(\s*(\d{1,9})\s*(?:,\s*(\d{1,9})\s*)?\))?/y) ?? []
      return name ? leaf(name.toLowerCase(), ...sizes.map((size) => (size ? Number(size) : undefined))) : undefined
    }
    if (depth === MAX_NESTING) return undefined
    const fields: { name: string; type: LogicalType }[] = []
    do {
      const name = kind === 'struct' ? take(/\s*(?:`((?:[^`]|``)+)`\s*|([^:<>,`]+)):/y) : ['']
      const type = name && next(depth + 1)
      if (!type) return undefined
      fields.push({ name: name[1]?.replaceAll('``', '`') ?? name[2]?.trim() ?? '', type })
    } while (take(/\s*,/y))
    if (!take(/\s*>/y)) return undefined
    if (kind === 'struct') return { kind, fields }
    const [first, second] = fields.map(({ type }) => type) as [LogicalType, LogicalType]
    if (fields.length !== (kind === 'array' ? 1 : 2)) return undefined
    return kind === 'array' ? { kind, element: first } : { kind: 'map', key: first, value: second }
  }
  const type = next(0)
  return take(/\s*$/y) && type
}
