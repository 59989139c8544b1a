import {
  bitAt,
  holdsText,
  isPresent,
  makeColumn,
  newBitmap,
  retype,
  setBit,
  viewOf,
  widthOf,
  type Batch,
  type Column,
} from '../batch/column.ts'
import { takeRows } from '../batch/take.ts'
import { isNested, type LogicalType } from '../types.ts'
import { jsonElement } from './array-text.ts'
import {
  floatText,
  writeAscii,
  writeDate,
  writeDecimal,
  writeDuration,
  writeHex,
  writeTimestamp,
  writeUuid,
} from './format.ts'
import { Magnitude } from './magnitude.ts'
import { microsAt, secondsAt } from './micros.ts'

const TEXT: LogicalType = { kind: 'text' }
/** The longest text of any fixed-width value: a 38-digit decimal with its sign, zero and point. */
const MAX_VALUE_TEXT = 41

const encoder = new TextEncoder()
const decoder = new TextDecoder('utf-8', { ignoreBOM: true })
const magnitude = new Magnitude()

/** A variable-width column from each row's bytes. */
export function bytesColumn(values: readonly (Uint8Array | null)[], type: LogicalType): Column {
  const offsets = new Int32Array(values.length + 1)
  const validity = newBitmap(values.length)
  for (const [row, value] of values.entries()) offsets[row + 1] = offsets[row]! + (value?.length ?? 0)
  const data = new Uint8Array(offsets[values.length]!)
  for (const [row, value] of values.entries()) {
    if (value === null) continue
    setBit(validity, row)
    data.set(value, offsets[row])
  }
  return makeColumn({ type, length: values.length, validity, data, offsets })
}

export function textColumn(values: readonly (string | null)[], type: LogicalType = TEXT): Column {
  return bytesColumn(
    values.map((value) => (value === null ? null : encoder.encode(value))),
    type,
  )
}

function writeValue(out: Uint8Array, at: number, column: Column, view: DataView, row: number): number {
  const { type, data } = column
  switch (type.kind) {
    case 'boolean':
      return writeAscii(out, at, bitAt(data, row) ? 'true' : 'false')
    case 'int':
      magnitude.load(view, row * widthOf(type), widthOf(type), type.unsigned === true)
      return writeDecimal(out, at, magnitude, 0)
    case 'decimal':
      magnitude.load(view, row * 16, 16, false)
      return writeDecimal(out, at, magnitude, type.scale)
    case 'float': {
      const value = type.bits === 32 ? view.getFloat32(row * 4, true) : view.getFloat64(row * 8, true)
      return writeAscii(out, at, floatText(value, type.bits))
    }
    case 'date':
      return writeDate(out, at, view.getInt32(row * 4, true))
    case 'uuid':
      return writeUuid(out, at, data, row * 16)
    case 'binary':
      return writeHex(out, writeAscii(out, at, '\\x'), data, column.offsets[row]!, column.offsets[row + 1]!)
    default: {
      const seconds = secondsAt(view, row * 8)
      const micros = microsAt(view, row * 8, seconds)
      const nanos = column.nanos?.[row] ?? 0
      if (type.kind === 'time' || type.kind === 'duration') return writeDuration(out, at, seconds, micros, nanos)
      return writeTimestamp(out, at, seconds, micros, type.kind === 'instant' ? '+00' : '', nanos)
    }
  }
}

function jsonTexts(column: Column): string[] {
  return textsOf(column).map((text, row) =>
    column.outliers?.has(row) ? JSON.stringify(text) : jsonElement(text, column.type),
  )
}

function nestedTexts(column: Column): (string | null)[] {
  const { type, length, validity, elements, fields = [] } = column
  if (type.kind === 'struct') {
    const names = type.fields.map(({ name }) => JSON.stringify(name))
    const values = fields.map(jsonTexts)
    return Array.from({ length }, (_, row) =>
      isPresent(validity, row) ? `{${names.map((name, i) => `${name}:${values[i]![row]}`).join(',')}}` : null,
    )
  }
  if (type.kind === 'array') return mapLists(column, jsonTexts(elements!), (list) => `[${list.join(',')}]`)
  const [keys, values] = elements!.fields as [Column, Column]
  const texts = jsonTexts(values)
  const entries = textsOf(keys).map((key, i) => `${JSON.stringify(key ?? '')}:${texts[i]}`)
  return mapLists(column, entries, (list) => `{${list.join(',')}}`)
}

function formatValues(column: Column): Column {
  const { type, length, validity } = column
  if (holdsText(type)) return makeColumn({ ...column, type: TEXT, outliers: undefined })
  if (isNested(type)) return textColumn(nestedTexts(column))
  const out = new Uint8Array(type.kind === 'binary' ? 2 * (length + column.data.length) : length * MAX_VALUE_TEXT)
  const offsets = new Int32Array(length + 1)
  const view = viewOf(column.data)
  let at = 0
  for (let row = 0; row < length; row++) {
    if (isPresent(validity, row)) at = writeValue(out, at, column, view, row)
    offsets[row + 1] = at
  }
  return makeColumn({ type: TEXT, length, validity, data: out.subarray(0, at), offsets })
}

/** Hands `join` each row's part of `items`, which has one entry per element. */
export function mapLists<Item>(
  column: Column,
  items: readonly Item[],
  join: (list: Item[]) => string,
): (string | null)[] {
  return Array.from({ length: column.length }, (_, row) =>
    isPresent(column.validity, row) ? join(items.slice(column.offsets[row], column.offsets[row + 1])) : null,
  )
}

/**
 * The one accessor: each row as canonical text, which `parseColumn` reads back to the same value. Instants are in
 * UTC, bytes are `\x` and hex digits, nested values are JSON (a map's keys being their own text), and an outlier is its source's text.
 */
export function textsOf(column: Column): (string | null)[] {
  const { validity, data, offsets } = formatValues(column)
  return Array.from({ length: column.length }, (_, row) =>
    isPresent(validity, row)
      ? decoder.decode(data.subarray(offsets[row], offsets[row + 1]))
      : (column.outliers?.get(row) ?? null),
  )
}

/** The same text as `textsOf`, as a column, with no string made per value. */
export function toTextColumn(column: Column, type: LogicalType = TEXT): Column {
  return column.outliers ? textColumn(textsOf(column), type) : retype(formatValues(column), type)
}

/** Rows of canonical text, for previews and reports. */
export function rowTexts(batch: Batch, rows?: readonly number[]): (string | null)[][] {
  const taken = rows ? takeRows(batch, rows) : batch
  const columns = taken.columns.map(textsOf)
  return Array.from({ length: taken.length }, (_, row) => columns.map((texts) => texts[row]!))
}
