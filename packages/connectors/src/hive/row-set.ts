// Results as HiveServer2 sends them: a list of values and a bitmap of NULLs for each column.
import { gatherBytes, textsOf, type Cells } from '@penstock/core'
import type { TextRow } from '../sql/dialect.ts'
import type { Struct } from '../thrift/decode.ts'

/** By the field of Thrift's union that holds them. */
const WIRE_TYPES = [undefined, 'bool', 'byte', 'i16', 'i32', 'i64', 'double', 'text', 'binary'] as const

export interface WireColumn {
  readonly wire: (typeof WIRE_TYPES)[number]
  readonly cells: Cells
}

export interface RowSet {
  readonly length: number
  readonly bytes: number
  readonly columns: readonly WireColumn[]
}

export interface ResultColumn {
  readonly name: string
  /** Of a nested type, only its kind, such as `array`. */
  readonly nativeType: string
}

/** By the server's number for each. */
const TYPE_NAMES = [
  ['boolean', 'tinyint', 'smallint', 'int', 'bigint', 'float', 'double', 'string', 'timestamp', 'binary', 'array'],
  ['map', 'struct', 'uniontype', 'user_defined', 'decimal', 'void', 'date', 'varchar', 'char', 'interval_year_month'],
  ['interval_day_time', 'timestamp with local time zone'],
].flat()

function wireColumn(union: Struct): WireColumn {
  const column = union.struct(union.chosen)
  const cells = column.cells(1)
  // The bitmap may stop after its last NULL.
  const nulls = column.bytes(2)
  const rows = Math.min(cells.count, nulls.length * 8)
  for (let row = 0; row < rows; row++) if (nulls[row >> 3]! & (1 << (row & 7))) cells.lengths[row] = -1
  return { wire: WIRE_TYPES[union.chosen], cells }
}

export function rowSetOf(rowSet: Struct): RowSet {
  const columns = rowSet.has(3) ? rowSet.structs(3).map(wireColumn) : []
  return { length: columns[0]?.cells.count ?? 0, bytes: rowSet.parts[0]!.length, columns }
}

export function textRows({ length, columns }: RowSet): TextRow[] {
  const texts = columns.map(({ cells }) => textsOf(gatherBytes(cells, { kind: 'text' })))
  return Array.from({ length }, (_, row) => texts.map((column) => column[row]!))
}

export function resultColumns(schema: Struct): ResultColumn[] {
  return schema.structs(1).map((column) => {
    const type = column.struct(2).structs(1)[0]!.struct(1)
    const qualifiers = type.has(2) ? type.struct(2).entries(1) : undefined
    const sizes = ['characterMaximumLength', 'precision', 'scale'].flatMap(
      (name) => qualifiers?.get(name)?.struct(0).number(1) ?? [],
    )
    const name = TYPE_NAMES[type.number(1)] ?? 'unknown'
    return { name: column.text(1), nativeType: sizes.length > 0 ? `${name}(${sizes.join(',')})` : name }
  })
}
