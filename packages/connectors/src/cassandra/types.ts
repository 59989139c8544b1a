// CQL's types, their spelling, and what they mean.
import { MAX_NESTING, type ColumnSchema, type LogicalType } from '@penstock/core'
import { quoteName, unquoted } from './cql.ts'

const TEXT = { kind: 'text' } as const
const INT64 = { kind: 'int', bits: 64 } as const

export const SCALARS = {
  ascii: TEXT,
  bigint: INT64,
  blob: { kind: 'binary' },
  boolean: { kind: 'boolean' },
  counter: INT64,
  date: { kind: 'date' },
  decimal: { kind: 'numeric' },
  double: { kind: 'float', bits: 64 },
  /** Months, days and nanoseconds, which no one span of time equals. */
  duration: TEXT,
  float: { kind: 'float', bits: 32 },
  inet: TEXT,
  int: { kind: 'int', bits: 32 },
  smallint: { kind: 'int', bits: 16 },
  text: TEXT,
  time: { kind: 'time', precision: 9 },
  timestamp: { kind: 'instant', precision: 3, ticks: true },
  timeuuid: { kind: 'uuid' },
  tinyint: { kind: 'int', bits: 8 },
  uuid: { kind: 'uuid' },
  varint: { kind: 'numeric' },
} as const satisfies Record<string, LogicalType>

export type ScalarName = keyof typeof SCALARS

/** `parts` are a list's, set's or vector's element, a map's key and value, or the fields of a tuple or user type. */
export interface CqlType {
  readonly kind: ScalarName | 'list' | 'set' | 'map' | 'tuple' | 'vector' | 'udt' | 'custom'
  readonly parts: readonly CqlType[]
  readonly frozen?: boolean
  /** Of a user type, or a custom type's class in quotes. */
  readonly name?: string
  readonly fieldNames?: readonly string[]
  readonly dimensions?: number
}

/** The fields of a keyspace's user types, each with its type's text. */
export type UserTypes = ReadonlyMap<string, readonly (readonly [name: string, type: string])[]>

const ARITY: Readonly<Record<string, number>> = { list: 1, set: 1, map: 2, frozen: 1 }

export const scalar = (kind: ScalarName): CqlType => ({ kind, parts: [] })

class TypeReader {
  private readonly words: string[]
  private readonly known: UserTypes

  constructor(text: string, known: UserTypes) {
    this.words = (text.match(/"(?:[^"]|"")*"|'[^']*'|\w+|\S/g) ?? []).toReversed()
    this.known = known
  }

  whole(depth: number): CqlType {
    const type = this.type(depth)
    if (this.words.length > 0) throw new SyntaxError()
    return type
  }

  private takes(word: string): boolean {
    return this.words.at(-1) === word && Boolean(this.words.pop())
  }

  private name(): string {
    const word = this.words.pop() ?? ''
    if (!/^[\w"]/.test(word)) throw new SyntaxError()
    return word.startsWith('"') ? unquoted(word) : word.toLowerCase()
  }

  private until<Item>(end: string, item: () => Item): Item[] {
    const items = [item()]
    while (this.takes(',')) items.push(item())
    if (!this.takes(end)) throw new SyntaxError()
    return items
  }

  private type(depth: number): CqlType {
    if (depth > 2 * MAX_NESTING) throw new SyntaxError()
    const first = this.words.at(-1) ?? ''
    if (first.startsWith("'")) return { kind: 'custom', parts: [], name: this.words.pop() }
    const name = this.name()
    if (this.takes('<')) return this.generic(name, depth + 1)
    if (!first.startsWith('"') && name === 'varchar') return scalar('text')
    if (!first.startsWith('"') && Object.hasOwn(SCALARS, name)) return scalar(name as ScalarName)
    const fields = this.takes('(')
      ? this.until(')', () => [this.name(), this.type(depth + 1)] as const)
      : this.known
          .get(name)
          ?.map(([field, text]) => [field, new TypeReader(text, this.known).whole(depth + 1)] as const)
    if (!fields) throw new SyntaxError()
    return { kind: 'udt', name, fieldNames: fields.map(([field]) => field), parts: fields.map(([, type]) => type) }
  }

  private generic(kind: string, depth: number): CqlType {
    if (kind === 'vector') {
      const element = this.type(depth)
      const dimensions = this.takes(',') ? Number(this.words.pop()) : 0
      if (!(dimensions > 0) || !this.takes('>')) throw new SyntaxError()
      return { kind, parts: [element], dimensions }
    }
    const parts = this.until('>', () => this.type(depth))
    if (kind !== 'tuple' && parts.length !== ARITY[kind]) throw new SyntaxError()
    return kind === 'frozen' ? { ...parts[0]!, frozen: true } : { kind: kind as CqlType['kind'], parts }
  }
}

/** Undefined for what is no type. A user type is one of `known`, or has its fields after its name, as in `typeText`. */
export function parseType(text: string, known: UserTypes = new Map()): CqlType | undefined {
  try {
    return new TypeReader(text, known).whole(0)
  } catch (error) {
    if (error instanceof SyntaxError) return undefined
    throw error
  }
}

function spelt(type: CqlType, userType: (type: CqlType) => string): string {
  const { kind, parts, dimensions, frozen, name } = type
  const inner = (): string =>
    [...parts.map((part) => spelt(part, userType)), ...(dimensions ? [dimensions] : [])].join(', ')
  const text = kind === 'udt' ? userType(type) : parts.length > 0 ? `${kind}<${inner()}>` : (name ?? kind)
  return frozen ? `frozen<${text}>` : text
}

const plainName = (name: string): string =>
  /^[a-z]\w*$/.test(name) && name === name.toLowerCase() && !Object.hasOwn(SCALARS, name) ? name : quoteName(name)

/** A column's `nativeType`. It spells out user types, as `address(city text)`, so it needs no keyspace to be read. */
export function typeText(type: CqlType): string {
  return spelt(type, ({ name, fieldNames, parts }) => {
    const fields = parts.map((part, i) => `${plainName(fieldNames![i]!)} ${typeText(part)}`)
    return `${plainName(name!)}(${fields.join(', ')})`
  })
}

/** As a statement names it. */
export function typeCql(type: CqlType): string {
  return spelt(type, ({ name }) => quoteName(name!))
}

export function typeOf({ nativeType }: ColumnSchema): CqlType {
  return parseType(nativeType)!
}

/** The type and all those within it, innermost first. */
export function typesIn(type: CqlType): CqlType[] {
  return [...type.parts.flatMap(typesIn), type]
}

/** Whether each element or field is a cell of its own, with its own write time. An empty one is then NULL. */
export function isMultiCell({ kind, frozen }: CqlType): boolean {
  return !frozen && (kind === 'list' || kind === 'set' || kind === 'map' || kind === 'udt')
}

/** The bytes of each element of a vector, where they have no length before them. Cassandra fixes only these. */
export const VECTOR_WIDTHS: Readonly<Partial<Record<CqlType['kind'], number>>> = {
  boolean: 1,
  int: 4,
  float: 4,
  bigint: 8,
  double: 8,
  timestamp: 8,
  uuid: 16,
  timeuuid: 16,
}

export function vectorWidth({ kind, parts, dimensions }: CqlType): number {
  return kind === 'vector' ? dimensions! * vectorWidth(parts[0]!) : (VECTOR_WIDTHS[kind] ?? 0)
}

export function logicalType({ kind, parts, fieldNames }: CqlType): LogicalType {
  const inner = parts.map(logicalType)
  if (kind === 'list' || kind === 'set' || kind === 'vector') return { kind: 'array', element: inner[0]! }
  if (kind === 'map') return { kind: 'map', key: inner[0]!, value: inner[1]! }
  if (kind === 'tuple' || kind === 'udt')
    return { kind: 'struct', fields: inner.map((type, i) => ({ name: fieldNames?.[i] ?? `field${i + 1}`, type })) }
  return kind === 'custom' ? { kind: 'binary' } : SCALARS[kind]
}

const RESPELT = new Set<CqlType['kind']>(['set', 'map', 'inet', 'duration'])

export function columnOf(name: string, type: CqlType, nullable: boolean): ColumnSchema {
  const respells = isMultiCell(type) || typesIn(type).some(({ kind }) => RESPELT.has(kind))
  return {
    name,
    type: logicalType(type),
    nativeType: typeText(type),
    nullable,
    ...(respells && { limits: { respells } }),
  }
}
