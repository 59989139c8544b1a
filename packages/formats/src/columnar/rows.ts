// Whole-column moves of rows. Only slicing and joining keep outliers.
import {
  batchBytes,
  bitAt,
  copyBytes,
  makeColumn,
  newBitmap,
  setBit,
  takeColumn,
  viewOf,
  widthOf,
  type Batch,
  type Column,
} from '@penstock/core'
import { countSet, placeBits, setPlaces, sliceBits } from './bitmaps.ts'
import { concatBytes } from './byte-buffer.ts'
import { check } from './damage.ts'

export { countSet }

function gatherFixed(data: Uint8Array, width: number, rows: Int32Array): Uint8Array {
  const taken = new Uint8Array(rows.length * width)
  const from = viewOf(data)
  const to = viewOf(taken)
  const count = rows.length
  if (width === 4) for (let i = 0; i < count; i++) to.setInt32(i * 4, from.getInt32(rows[i]! * 4, true), true)
  else if (width === 8)
    for (let i = 0; i < count; i++) to.setBigInt64(i * 8, from.getBigInt64(rows[i]! * 8, true), true)
  else if (width === 1) for (let i = 0; i < count; i++) taken[i] = data[rows[i]!]!
  else if (width === 2) for (let i = 0; i < count; i++) to.setInt16(i * 2, from.getInt16(rows[i]! * 2, true), true)
  else for (let i = 0; i < count; i++) copyBytes(from, rows[i]! * width, to, i * width, width)
  return taken
}

function gatherStrings({ type, data, offsets }: Column, rows: Int32Array): Column {
  const { length } = rows
  const ends = new Int32Array(length + 1)
  let total = 0
  for (let i = 0; i < length; i++) ends[i + 1] = total += offsets[rows[i]! + 1]! - offsets[rows[i]!]!
  const taken = new Uint8Array(total)
  const from = viewOf(data)
  const to = viewOf(taken)
  for (let i = 0; i < length; i++) copyBytes(from, offsets[rows[i]!]!, to, ends[i]!, ends[i + 1]! - ends[i]!)
  return makeColumn({ type, length, data: taken, offsets: ends })
}

function takeValues(column: Column, rows: Int32Array): Column {
  const { type, data, validity, nanos } = column
  const width = widthOf(type)
  if (validity || column.elements || (width === 0 && column.offsets.length === 0)) return takeColumn(column, rows)
  if (width === 0) return gatherStrings(column, rows)
  const taken = nanos && new Uint16Array(rows.length)
  if (taken) for (let i = 0; i < rows.length; i++) taken[i] = nanos[rows[i]!]!
  return makeColumn({ type, length: rows.length, data: gatherFixed(data, width, rows), nanos: taken })
}

/** The dictionary's entry for each id. An id that it lacks is `Damage`. */
export function gather(dictionary: Column, ids: Int32Array): Column {
  const last = dictionary.length - 1
  let signs = 0
  for (let i = 0; i < ids.length; i++) signs |= ids[i]! | (last - ids[i]!)
  check(signs >= 0)
  return takeValues(dictionary, ids)
}

export function pickRows({ columns }: Batch, rows: Int32Array): Batch {
  return { length: rows.length, columns: columns.map((column) => gather(column, rows)) }
}

/** In bytes or elements; 0 for a fixed-width column. */
export function longestValue({ offsets }: Column): number {
  let longest = 0
  for (let i = 1; i < offsets.length; i++) longest = Math.max(longest, offsets[i]! - offsets[i - 1]!)
  return longest
}

/** The offsets of rows that each take `step` bytes or elements. */
export function regularOffsets(length: number, step: number): Int32Array {
  const offsets = new Int32Array(length + 1)
  for (let row = 1; row <= length; row++) offsets[row] = row * step
  return offsets
}

/** Only the rows that have a value. */
export function dropNulls(column: Column): Column {
  const { validity, length, offsets } = column
  if (!validity) return column
  const whole = makeColumn({ ...column, validity: undefined, outliers: undefined })
  if (countSet(validity, length) === length) return whole
  const rows = setPlaces(validity, length)
  if (offsets.length === 0) return takeValues(whole, rows)
  const kept = new Int32Array(rows.length + 1)
  for (let i = 0; i < rows.length; i++) kept[i + 1] = kept[i]! + offsets[rows[i]! + 1]! - offsets[rows[i]!]!
  // NULL rows nearly always take no room, and then the bytes or elements can stay where they are.
  const isPacked = kept[rows.length] === offsets[length]
  return isPacked ? makeColumn({ ...whole, length: rows.length, offsets: kept }) : takeColumn(whole, rows)
}

function spreadBits(bits: Uint8Array, rows: Int32Array, length: number): Uint8Array {
  const spreadOut = newBitmap(length)
  for (let i = 0; i < rows.length; i++) if (bitAt(bits, i)) setBit(spreadOut, rows[i]!)
  return spreadOut
}

function spreadOffsets(offsets: Int32Array, validity: Uint8Array, length: number): Int32Array {
  const spreadOut = new Int32Array(length + 1)
  for (let row = 0, next = 0; row < length; row++) {
    next += (validity[row >> 3]! >> (row & 7)) & 1
    spreadOut[row + 1] = offsets[next]!
  }
  return spreadOut
}

function spreadFixed({ type, data, nanos }: Column, rows: Int32Array, length: number): Partial<Column> {
  const width = widthOf(type)
  const spreadOut = new Uint8Array(length * width)
  const from = viewOf(data)
  const to = viewOf(spreadOut)
  for (let i = 0; i < rows.length; i++) copyBytes(from, i * width, to, rows[i]! * width, width)
  const spreadNanos = nanos && new Uint16Array(length)
  if (spreadNanos) for (let i = 0; i < rows.length; i++) spreadNanos[rows[i]!] = nanos[i]!
  return { data: spreadOut, nanos: spreadNanos }
}

/** A column of `length` rows, with the rows of `dense` where `validity` is set and NULL elsewhere. */
export function spread(dense: Column, validity: Uint8Array | undefined, length: number): Column {
  check(countSet(validity, length) === dense.length)
  if (!validity || dense.length === length) return dense
  const { type, data, offsets, fields } = dense
  if (offsets.length > 0 && !dense.validity)
    return makeColumn({ ...dense, length, validity, offsets: spreadOffsets(offsets, validity, length) })
  const rows = setPlaces(validity, length)
  const parts = { ...dense, length, validity: dense.validity ? spreadBits(dense.validity, rows, length) : validity }
  if (offsets.length > 0) return makeColumn({ ...parts, offsets: spreadOffsets(offsets, validity, length) })
  if (fields) return makeColumn({ ...parts, fields: fields.map((field) => spread(field, validity, length)) })
  if (type.kind === 'boolean') return makeColumn({ ...parts, data: spreadBits(data, rows, length) })
  return makeColumn({ ...parts, ...spreadFixed(dense, rows, length) })
}

/** The offsets of rows `start` to `end`, counted from 0 again. */
export function sliceOffsets(offsets: Int32Array, start: number, end: number): Int32Array {
  const first = offsets[start]!
  if (first === 0) return offsets.subarray(start, end + 1)
  const slice = new Int32Array(end - start + 1)
  for (let i = 0; i < slice.length; i++) slice[i] = offsets[start + i]! - first
  return slice
}

/** It shares the column's memory. */
export function sliceColumn(column: Column, start: number, end: number): Column {
  if (start === 0 && end === column.length) return column
  const { type, data, offsets, elements, fields, nanos } = column
  const length = end - start
  const validity = column.validity && sliceBits(column.validity, start, length)
  const kept = [...(column.outliers ?? [])].filter(([row]) => row >= start && row < end)
  const parts = { type, length, validity, outliers: new Map(kept.map(([row, text]) => [row - start, text])) }
  if (type.kind === 'boolean') return makeColumn({ ...parts, data: sliceBits(data, start, length) })
  if (fields) return makeColumn({ ...parts, fields: fields.map((field) => sliceColumn(field, start, end)) })
  const width = widthOf(type)
  if (width > 0)
    return makeColumn({ ...parts, data: data.subarray(start * width, end * width), nanos: nanos?.subarray(start, end) })
  const [from, to] = [offsets[start]!, offsets[end]!]
  const inner = elements ? { elements: sliceColumn(elements, from, to) } : { data: data.subarray(from, to) }
  return makeColumn({ ...parts, ...inner, offsets: sliceOffsets(offsets, start, end) })
}

export function sliceRows({ columns }: Batch, start: number, end: number): Batch {
  return { length: end - start, columns: columns.map((column) => sliceColumn(column, start, end)) }
}

/** The batch in slices of about `bytes`, taking its rows to be of like size. */
export function* sliceBatch(batch: Batch, bytes: number): Generator<Batch> {
  const rows = Math.ceil(batch.length / Math.max(Math.round(batchBytes(batch) / bytes), 1))
  for (let start = 0; start < batch.length; start += rows)
    yield sliceRows(batch, start, Math.min(start + rows, batch.length))
}

function concatBits(columns: readonly Column[], length: number, part: 'data' | 'validity'): Uint8Array {
  const bitmap = newBitmap(length)
  let at = 0
  for (const column of columns) {
    placeBits(column[part], column.length, bitmap, at)
    at += column.length
  }
  return bitmap
}

function concatOffsets(columns: readonly Column[], length: number): Int32Array {
  const joined = new Int32Array(length + 1)
  let at = 0
  for (const { offsets, length: rows } of columns) {
    const base = joined[at]!
    for (let row = 1; row <= rows; row++) joined[at + row] = base + offsets[row]!
    at += rows
  }
  return joined
}

function concatNanos(columns: readonly Column[], length: number): Uint16Array {
  const joined = new Uint16Array(length)
  let at = 0
  for (const { nanos, length: rows } of columns) {
    if (nanos) joined.set(nanos.subarray(0, rows), at)
    at += rows
  }
  return joined
}

function concatOutliers(columns: readonly Column[]): Map<number, string> {
  const joined = new Map<number, string>()
  let at = 0
  for (const { outliers, length } of columns) {
    for (const [row, text] of outliers ?? []) joined.set(at + row, text)
    at += length
  }
  return joined
}

/** One or more columns of one type, end to end. */
export function concatColumns(columns: readonly Column[]): Column {
  const [first] = columns as [Column]
  if (columns.length === 1) return first
  const { type } = first
  const length = columns.reduce((sum, column) => sum + column.length, 0)
  const validity = columns.some((column) => column.validity) ? concatBits(columns, length, 'validity') : undefined
  const parts = { type, length, validity, outliers: concatOutliers(columns) }
  if (type.kind === 'boolean') return makeColumn({ ...parts, data: concatBits(columns, length, 'data') })
  if (first.fields) {
    const fields = first.fields.map((_, place) => concatColumns(columns.map((column) => column.fields![place]!)))
    return makeColumn({ ...parts, fields })
  }
  const width = widthOf(type)
  const usedBy = (column: Column): number => (width > 0 ? column.length * width : column.offsets[column.length]!)
  const offsets = width > 0 ? undefined : concatOffsets(columns, length)
  if (first.elements) {
    const elements = concatColumns(columns.map((column) => sliceColumn(column.elements!, 0, usedBy(column))))
    return makeColumn({ ...parts, offsets, elements })
  }
  const data = concatBytes(columns.map((column) => column.data.subarray(0, usedBy(column))))
  const nanos = columns.some((column) => column.nanos) ? concatNanos(columns, length) : undefined
  return makeColumn({ ...parts, offsets, data, nanos })
}

export function concatBatches(batches: readonly Batch[]): Batch {
  const columns = batches[0]!.columns.map((_, i) => concatColumns(batches.map((batch) => batch.columns[i]!)))
  return { length: batches.reduce((sum, { length }) => sum + length, 0), columns }
}
