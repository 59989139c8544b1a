// ORC's types and Penstock's, both ways.
import {
  entryType,
  isNested,
  MAX_DECIMAL_DIGITS,
  MAX_NESTING,
  PenstockError,
  say,
  typeText,
  type ColumnSchema,
  type LogicalType,
  type StructType,
} from '@penstock/core'
import { check, Damage } from '../columnar/damage.ts'
import { distinctNames, fileColumn } from '../columnar/names.ts'
import type { WriteSettings } from '../format.ts'
import { KINDS, type Kind, type TypeEntry } from './layout.ts'

/** A column, or a part of one. Ids count through the tree, each node before its children. */
export interface TypeNode {
  readonly id: number
  readonly kind: Kind
  readonly type: LogicalType
  readonly children: readonly TypeNode[]
}

/** In the order of ids. */
export function flatten<Node extends { readonly children: readonly Node[] }>(node: Node): Node[] {
  return [node, ...node.children.flatMap((child) => flatten(child))]
}

const TEXT: LogicalType = { kind: 'text' }
const LONGEST_VARCHAR = 65_535
const LONGEST_TEXT = 2 ** 31 - 1

const PLAIN: Readonly<Partial<Record<Kind, LogicalType>>> = {
  boolean: { kind: 'boolean' },
  byte: { kind: 'int', bits: 8 },
  short: { kind: 'int', bits: 16 },
  int: { kind: 'int', bits: 32 },
  long: { kind: 'int', bits: 64 },
  float: { kind: 'float', bits: 32 },
  double: { kind: 'float', bits: 64 },
  string: TEXT,
  binary: { kind: 'binary' },
  date: { kind: 'date' },
  timestamp: { kind: 'timestamp', precision: 9 },
  instant: { kind: 'instant', precision: 9 },
}

function structOf(names: readonly string[], types: readonly LogicalType[]): StructType {
  check(names.length === types.length)
  return { kind: 'struct', fields: distinctNames(names).map((name, place) => ({ name, type: types[place]! })) }
}

function logicalType(kind: Kind, entry: TypeEntry, inner: readonly LogicalType[]): LogicalType {
  const { names = [], length = 0, precision = 0, scale = 0 } = entry
  if (kind === 'struct') return structOf(names, inner)
  if (kind === 'union') {
    const variants = inner.map((_, place) => `field${place}`)
    return structOf(['tag', ...variants], [{ kind: 'int', bits: 8, unsigned: true }, ...inner])
  }
  check(inner.length === (kind === 'map' ? 2 : kind === 'list' ? 1 : 0))
  if (kind === 'list') return { kind: 'array', element: inner[0]! }
  if (kind === 'map') return { kind, key: inner[0]!, value: inner[1]! }
  if (kind === 'decimal') {
    // Hive 0.11 and 0.12 gave each value its own scale.
    if (precision === 0) return { kind: 'numeric' }
    check(precision <= MAX_DECIMAL_DIGITS && scale <= precision)
    return { kind, precision, scale }
  }
  if (length === 0 || length > LONGEST_TEXT) return PLAIN[kind] ?? TEXT
  return PLAIN[kind] ?? { kind: 'text', length, ...(kind === 'char' && { fixed: true }) }
}

/** The tree that a footer's list of types spells. */
export function typeTree(entries: readonly TypeEntry[]): TypeNode {
  let next = 0
  const nodeAt = (id: number, depth: number): TypeNode => {
    const entry = entries[id]
    check(entry && id === next++)
    const kind = KINDS[entry.kind ?? 0]
    if (!kind) throw new Damage(say('has a type that Penstock does not know.', '包含 Penstock 不认识的类型。'))
    if (depth > MAX_NESTING + 1)
      throw new Damage(say(`nests types over ${MAX_NESTING} deep.`, `的类型嵌套超过 ${MAX_NESTING} 层。`))
    const children = (entry.children ?? []).map((child) => nodeAt(child, depth + 1))
    const inner = children.map(({ type }) => type)
    return { id, kind, children, type: logicalType(kind, entry, inner) }
  }
  return nodeAt(0, 0)
}

function nearest(type: LogicalType, hive: boolean): LogicalType {
  switch (type.kind) {
    case 'int':
      if (!type.unsigned) return { kind: 'int', bits: type.bits }
      return type.bits === 64
        ? { kind: 'decimal', precision: 20, scale: 0 }
        : { kind: 'int', bits: (type.bits * 2) as 16 }
    case 'text':
      // Never ORC's char, which readers pad, and which pyarrow takes for so many bytes.
      return type.length && type.length <= LONGEST_VARCHAR ? { kind: 'text', length: type.length } : TEXT
    case 'binary':
      return { kind: 'binary' }
    case 'timestamp':
    case 'instant':
      return { kind: hive ? 'timestamp' : type.kind, precision: 9 }
    case 'array':
      return { kind: 'array', element: nearest(type.element, hive) }
    case 'map':
      if (hive && isNested(type.key)) return TEXT
      return { kind: 'map', key: nearest(type.key, hive), value: nearest(type.value, hive) }
    case 'struct':
      if (hive && type.fields.length === 0) return TEXT
      return { kind: 'struct', fields: type.fields.map(({ name, type: own }) => ({ name, type: nearest(own, hive) })) }
    case 'boolean':
    case 'float':
    case 'decimal':
    case 'date':
      return type
    case 'numeric':
    case 'bits':
    case 'time':
    case 'duration':
    case 'json':
    case 'uuid':
      return TEXT
  }
}

function innerTypes(type: LogicalType): LogicalType[] {
  if (type.kind === 'array') return [type.element]
  const struct = type.kind === 'map' ? entryType(type) : type
  return struct.kind === 'struct' ? struct.fields.map((field) => field.type) : []
}

function holds(type: LogicalType, ...kinds: LogicalType['kind'][]): boolean {
  return kinds.includes(type.kind) || innerTypes(type).some((inner) => holds(inner, ...kinds))
}

/** These are stored as the same fraction of the first second of 1970, and so read back a second late. */
const END_OF_1969 = ['1969-12-31 23:59:59.001', '1969-12-31 23:59:59.999999'] as const
/** Hive reads ORC through the old calendar, which skips these days, and so shows them ten days late. */
const SKIPPED_DAYS = ['1582-10-05 00:00:00', '1582-10-14 23:59:59.999999'] as const

/** What `open` and `design` both give. */
export function orcColumn(name: string, type: LogicalType, hive = false): ColumnSchema {
  const gaps = [
    ...(hive && holds(type, 'date', 'timestamp') ? [SKIPPED_DAYS] : []),
    ...(holds(type, 'timestamp', 'instant') ? [END_OF_1969] : []),
  ]
  return fileColumn(name, type, true, gaps.length > 0 ? { gaps } : undefined)
}

export function design({ name, type }: ColumnSchema, { hive = false }: WriteSettings): ColumnSchema {
  return orcColumn(name, nearest(type, hive), hive)
}

function entryOf(type: LogicalType, hive: boolean): Omit<TypeEntry, 'kind'> & { kind: Kind } {
  if (type.kind === 'struct') return { kind: 'struct', names: type.fields.map(({ name }) => name) }
  if (type.kind === 'array' || type.kind === 'map') return { kind: type.kind === 'map' ? 'map' : 'list' }
  if (type.kind === 'decimal') return type
  if (type.kind === 'text') return type.length ? { kind: 'varchar', length: type.length } : { kind: 'string' }
  const held = nearest(type, hive)
  const kind = KINDS.find((candidate) => PLAIN[candidate] && typeText(PLAIN[candidate]) === typeText(held))
  if (kind && held.kind === type.kind && !('unsigned' in type && type.unsigned)) return { kind }
  const [given, nearby, place] = [typeText(type), typeText(held), hive ? 'Hive ORC' : 'ORC']
  throw new PenstockError(
    'invalid',
    say(`${place} files cannot hold the type ${given}.`, `${place} 文件无法保存 ${given} 类型。`),
    say(`Give the column the type ${nearby}.`, `请将该字段的类型改为 ${nearby}。`),
  )
}

/** A footer's list of types. */
export function typeEntries(columns: readonly ColumnSchema[], { hive = false }: WriteSettings): TypeEntry[] {
  const entries: TypeEntry[] = []
  const add = (type: LogicalType): number => {
    const entry = entryOf(type, hive)
    const id = entries.push({}) - 1
    entries[id] = { ...entry, kind: KINDS.indexOf(entry.kind), children: innerTypes(type).map(add) }
    return id
  }
  add({ kind: 'struct', fields: columns })
  return entries
}
