// HiveServer2's results, as batches. Decimals, dates, times and nested values arrive as text.
import {
  fixedColumn,
  gatherBytes,
  gatherFixed,
  isNested,
  makeColumn,
  newBitmap,
  parseColumn,
  say,
  setBit,
  textsOf,
  TimeZone,
  validityOf,
  viewOf,
} from '@penstock/core'
import type { Batch, Cells, Column, ColumnSchema, Conversion, Localized, LogicalType } from '@penstock/core'
import { changedWhileReading } from '../sql/server-errors.ts'
import type { RowSet, WireColumn } from './row-set.ts'
import { quote } from './text.ts'

const UTC = new TimeZone('UTC')
const INTEGER_WIRES = { 8: 'byte', 16: 'i16', 32: 'i32', 64: 'i64' } as const
const STRING_OR_WORD = /"[^"\\]*(?:\\.[^"\\]*)*"|[^"[\]{},:]+/gs

/** An instant is shown in the server's zone, where an hour may come twice, so its count of milliseconds goes with it. */
export function selectExpression({ name, type }: ColumnSchema): string {
  const column = quote(name)
  return type.kind === 'instant' ? `concat(to_epoch_milli(${column}), ' ', cast(${column} as string))` : column
}

function instantText(selected: string): string {
  const wholeSeconds = Math.floor(Number.parseInt(selected, 10) / 1_000)
  return `${new Date(wholeSeconds * 1_000).toISOString().slice(0, -5)}${/\.\d+/.exec(selected)?.[0] ?? ''}Z`
}

/** Hive's text is JSON but for its bare words: NaN, and map keys that are not strings. */
function nestedText(shown: string): string {
  return shown.replace(STRING_OR_WORD, (token) => (token[0] === '"' || token === 'null' ? token : `"${token}"`))
}

function wireOf(type: LogicalType): WireColumn['wire'] {
  if (type.kind === 'int') return INTEGER_WIRES[type.bits]
  if (type.kind === 'float') return 'double'
  if (type.kind === 'boolean') return 'bool'
  return type.kind === 'binary' ? 'binary' : 'text'
}

function booleans(cells: Cells, type: LogicalType): Column {
  const { bytes, count, starts, lengths } = cells
  const data = newBitmap(count)
  for (let row = 0; row < count; row++) if (lengths[row]! >= 0 && bytes[starts[row]!]) setBit(data, row)
  return makeColumn({ type, length: count, validity: validityOf(cells), data })
}

function singleFloats(cells: Cells, type: LogicalType): Column {
  const { view, count, starts, lengths } = cells
  const column = fixedColumn(cells, type)
  const to = viewOf(column.data)
  for (let row = 0; row < count; row++)
    if (lengths[row]! >= 0) to.setFloat32(row * 4, view.getFloat64(starts[row]!), true)
  return column
}

function decodeColumn(cells: Cells, type: LogicalType, how: Conversion): Column {
  if (type.kind === 'boolean') return booleans(cells, type)
  if (type.kind === 'float' && type.bits === 32) return singleFloats(cells, type)
  if (type.kind === 'int' && type.bits === 8) return gatherFixed(cells, type, true)
  if (type.kind === 'int' || type.kind === 'float') return gatherFixed(cells, type, false)
  if (type.kind === 'text' || type.kind === 'binary') return gatherBytes(cells, type)
  const respell = isNested(type) ? nestedText : type.kind === 'instant' ? instantText : String
  const texts = textsOf(gatherBytes(cells, { kind: 'text' })).map((text) => text && respell(text))
  return parseColumn(texts, type, how)
}

export function decodeRows({ length, columns }: RowSet, wanted: readonly ColumnSchema[]): Batch {
  const unreadable = new Map<number, Localized>()
  const decoded = wanted.map(({ name, type, nativeType }, i) => {
    const { wire, cells } = columns[i]!
    if (wire !== wireOf(type)) throw changedWhileReading(name)
    const why = say(
      `Hive gave a value of "${name}" that is no ${nativeType}.`,
      `Hive 返回的字段“${name}”的值不是有效的 ${nativeType}。`,
    )
    // Java may spell a float with more digits than it needs, and nothing else has any to round.
    return decodeColumn(cells, type, { zone: UTC, round: true, misfit: (row) => unreadable.set(row, why) })
  })
  return { length, columns: decoded, ...(unreadable.size > 0 && { unreadable }) }
}
