// The fields of an Arrow schema: what each means, and how its values are laid out.
import { decimalType, MAX_NESTING, say, type IntType, type LogicalType, type TemporalType } from '@penstock/core'
import { Date as DateTable } from 'apache-arrow/fb/date'
import { DateUnit } from 'apache-arrow/fb/date-unit'
import { Decimal } from 'apache-arrow/fb/decimal'
import { Duration } from 'apache-arrow/fb/duration'
import { Endianness } from 'apache-arrow/fb/endianness'
import type { Field as FieldTable } from 'apache-arrow/fb/field'
import { FixedSizeBinary } from 'apache-arrow/fb/fixed-size-binary'
import { FixedSizeList } from 'apache-arrow/fb/fixed-size-list'
import { FloatingPoint } from 'apache-arrow/fb/floating-point'
import { Int } from 'apache-arrow/fb/int'
import { Interval } from 'apache-arrow/fb/interval'
import type { Schema } from 'apache-arrow/fb/schema'
import { Time } from 'apache-arrow/fb/time'
import type { TimeUnit } from 'apache-arrow/fb/time-unit'
import { Timestamp } from 'apache-arrow/fb/timestamp'
import { Type } from 'apache-arrow/fb/type'
import { Union } from 'apache-arrow/fb/union'
import { UnionMode } from 'apache-arrow/fb/union-mode'
import { check, Damage } from '../columnar/damage.ts'
import { distinctNames } from '../columnar/names.ts'
import { MAX_WIDE_DIGITS } from '../columnar/numbers.ts'
import { present, size, vector } from './flatbuffer.ts'

export const EXTENSION_KEY = 'ARROW:extension:name'

export type Layout =
  | { readonly kind: 'null' | 'bitmap' | 'views' | 'struct' | 'run-ends' }
  /** `width` is the bytes of a value, or of an offset. */
  | { readonly kind: 'fixed' | 'interval' | 'bytes' | 'list' | 'list-view'; readonly width: number }
  | { readonly kind: 'fixed-list'; readonly items: number }
  | { readonly kind: 'union'; readonly dense: boolean; readonly codes: readonly number[] }
  | { readonly kind: 'dictionary'; readonly id: number; readonly index: IntType; readonly values: Field }

export interface Field {
  readonly name: string
  readonly nullable: boolean
  readonly type: LogicalType
  readonly layout: Layout
  readonly children: readonly Field[]
}

type Meaning = readonly [type: LogicalType, layout: Layout]

const TEXT = { kind: 'text' } as const
const BINARY = { kind: 'binary' } as const
const INTERVAL_WIDTHS = [4, 8, 16]
const fixed = (type: LogicalType, width: number): Meaning => [type, { kind: 'fixed', width }]

function integerType(table: Int): IntType {
  const bits = table.bitWidth()
  check(bits === 8 || bits === 16 || bits === 32 || bits === 64)
  return table.isSigned() ? { kind: 'int', bits } : { kind: 'int', bits, unsigned: true }
}

function clock(kind: TemporalType['kind'], unit: TimeUnit): Meaning {
  const precision = present([0, 3, 6, 9][unit])
  return fixed({ kind, precision }, kind === 'time' && precision <= 3 ? 4 : 8)
}

function decimal(table: Decimal): Meaning {
  const [precision, scale, width] = [table.precision(), table.scale(), table.bitWidth() / 8]
  check([4, 8, 16, 32].includes(width) && precision >= 1 && precision <= MAX_WIDE_DIGITS && Math.abs(scale) <= 1_000)
  return fixed(decimalType(precision, scale), width)
}

function leafMeaning(field: FieldTable): Meaning {
  const table = <Table>(empty: Table): Table => present(field.type(empty) as Table | null)
  const extension = vector(field.customMetadataLength(), (i) => field.customMetadata(i))
    .find((entry) => entry.key() === EXTENSION_KEY)
    ?.value()
  const text = extension === 'arrow.json' ? ({ kind: 'json' } as const) : TEXT
  switch (field.typeType()) {
    case Type.Null:
      return [TEXT, { kind: 'null' }]
    case Type.Bool:
      return [{ kind: 'boolean' }, { kind: 'bitmap' }]
    case Type.Int: {
      const type = integerType(table(new Int()))
      return fixed(type, type.bits / 8)
    }
    case Type.FloatingPoint: {
      const width = present([2, 4, 8][table(new FloatingPoint()).precision()])
      return fixed({ kind: 'float', bits: width === 8 ? 64 : 32 }, width)
    }
    case Type.Decimal:
      return decimal(table(new Decimal()))
    case Type.Date:
      return fixed({ kind: 'date' }, table(new DateTable()).unit() === DateUnit.DAY ? 4 : 8)
    case Type.Time:
      return clock('time', table(new Time()).unit())
    case Type.Timestamp:
      return clock(table(new Timestamp()).timezone() ? 'instant' : 'timestamp', table(new Timestamp()).unit())
    case Type.Duration:
      return clock('duration', table(new Duration()).unit())
    case Type.Interval:
      return [TEXT, { kind: 'interval', width: present(INTERVAL_WIDTHS[table(new Interval()).unit()]) }]
    case Type.FixedSizeBinary: {
      const length = size(table(new FixedSizeBinary()).byteWidth())
      const isUuid = extension === 'arrow.uuid' && length === 16
      return fixed(isUuid ? { kind: 'uuid' } : { kind: 'binary', length, fixed: true }, length)
    }
    case Type.Utf8:
      return [text, { kind: 'bytes', width: 4 }]
    case Type.LargeUtf8:
      return [text, { kind: 'bytes', width: 8 }]
    case Type.Utf8View:
      return [text, { kind: 'views' }]
    case Type.Binary:
      return [BINARY, { kind: 'bytes', width: 4 }]
    case Type.LargeBinary:
      return [BINARY, { kind: 'bytes', width: 8 }]
    case Type.BinaryView:
      return [BINARY, { kind: 'views' }]
    default:
      throw new Damage(say('has a type that Penstock does not know.', '含有 Penstock 无法识别的类型。'))
  }
}

function structOf(children: readonly Field[]): LogicalType {
  const names = distinctNames(children.map(({ name }) => name))
  return { kind: 'struct', fields: children.map(({ type }, place) => ({ name: names[place]!, type })) }
}

function meaningOf(field: FieldTable, children: readonly Field[]): Meaning {
  const only = (): Field => present(children.length === 1 ? children[0] : undefined)
  const list = (layout: Layout): Meaning => [{ kind: 'array', element: only().type }, layout]
  switch (field.typeType()) {
    case Type.Struct_:
      return [structOf(children), { kind: 'struct' }]
    case Type.List:
      return list({ kind: 'list', width: 4 })
    case Type.LargeList:
      return list({ kind: 'list', width: 8 })
    case Type.ListView:
      return list({ kind: 'list-view', width: 4 })
    case Type.LargeListView:
      return list({ kind: 'list-view', width: 8 })
    case Type.FixedSizeList:
      return list({
        kind: 'fixed-list',
        items: size(present<FixedSizeList>(field.type(new FixedSizeList())).listSize()),
      })
    case Type.Map: {
      const [key, value] = only().children
      check(only().layout.kind === 'struct' && key && value && only().children.length === 2)
      return [
        { kind: 'map', key: key.type, value: value.type },
        { kind: 'list', width: 4 },
      ]
    }
    case Type.Union: {
      const table = present<Union>(field.type(new Union()))
      const codes = children.map((_, place) => (table.typeIdsLength() > 0 ? table.typeIds(place)! : place))
      return [structOf(children), { kind: 'union', dense: table.mode() === UnionMode.Dense, codes }]
    }
    case Type.RunEndEncoded:
      check(children.length === 2 && children[0]!.type.kind === 'int')
      return [children[1]!.type, { kind: 'run-ends' }]
    default:
      check(children.length === 0)
      return leafMeaning(field)
  }
}

export function readFields(schema: Schema): Field[] {
  if (schema.endianness() !== Endianness.Little) {
    throw new Damage(
      say('is big-endian.', '为大端字节序。'),
      say('Write the file again on a little-endian machine.', '请在小端字节序的机器上重新写出该文件。'),
    )
  }
  // Tables can share children, so a few bytes could otherwise spell an endless schema.
  let allowed = schema.bb!.capacity() / 4
  const readField = (table: FieldTable, depth: number): Field => {
    if (depth > MAX_NESTING)
      throw new Damage(say(`nests types more than ${MAX_NESTING} deep.`, `中的类型嵌套超过 ${MAX_NESTING} 层。`))
    check(--allowed > 0)
    // A map and its entries count once.
    const inner = depth + (table.typeType() === Type.Map && table.children(0)?.typeType() === Type.Struct_ ? 0 : 1)
    const children = vector(table.childrenLength(), (i) => table.children(i)).map((child) => readField(child, inner))
    const [type, layout] = meaningOf(table, children)
    const nullable = table.nullable() || layout.kind === 'null'
    const field = { name: table.name() ?? '', nullable, type, layout, children }
    const dictionary = table.dictionary()
    if (!dictionary) return field
    const indexTable = dictionary.indexType()
    const index = indexTable ? integerType(indexTable) : ({ kind: 'int', bits: 32 } as const)
    return { ...field, children: [], layout: { kind: 'dictionary', id: Number(dictionary.id()), index, values: field } }
  }
  return vector(schema.fieldsLength(), (i) => schema.fields(i)).map((table) => readField(table, 0))
}
