// Columns to COPY rows: add up each row's size, then fill a column at a time.
import {
  bitAt,
  copyBytes,
  isPresent,
  literalElement,
  Magnitude,
  makeColumn,
  mapLists,
  newCells,
  textColumn,
  textsOf,
  toTextColumn,
  viewOf,
  widthOf,
  type Batch,
  type Cells,
  type Column,
  type ColumnSchema,
  type DecimalType,
} from '@penstock/core'
import { joinRows, TAB_SEPARATED } from '../sql/delimited.ts'
import { EPOCH_DAYS, EPOCH_SECONDS, NUMERIC_HEADER, NUMERIC_NEGATIVE, NUMERIC_SPECIALS, POWERS_OF_TEN } from './wire.ts'

const JSONB_VERSION = 1
/** Base-10,000 digits enough for a `Magnitude` that is small, wherever the decimal point falls. */
const SMALL_GROUPS = 5

const magnitude = new Magnitude()
/** Postgres's epoch in microseconds since 1970, as two 32-bit halves. */
const EPOCH_HIGH = Math.floor((EPOCH_SECONDS * 1e6) / 2 ** 32)
const EPOCH_LOW = (EPOCH_SECONDS * 1e6) % 2 ** 32

interface Encoder {
  readonly column: Column
  /** Bytes per value, on top of its own where the column has offsets. */
  readonly width: number
  /** Writes each value whose cell has a length. */
  readonly fill: (cells: Cells) => void
}

function copying(column: Column, version?: number): Encoder {
  const { offsets } = column
  const width = version === undefined ? 0 : 1
  const from = viewOf(column.data)
  const fill = ({ view, count, starts, lengths }: Cells): void => {
    for (let row = 0; row < count; row++) {
      if (lengths[row]! < 0) continue
      if (version !== undefined) view.setUint8(starts[row]!, version)
      copyBytes(from, offsets[row]!, view, starts[row]! + width, lengths[row]! - width)
    }
  }
  return { column, width, fill }
}

function fillFixed(column: Column, { view, count, starts, lengths }: Cells): void {
  const from = viewOf(column.data)
  const width = widthOf(column.type)
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    if (width === 8) view.setBigInt64(starts[row]!, from.getBigInt64(row * 8, true))
    else if (width === 4) view.setInt32(starts[row]!, from.getInt32(row * 4, true))
    else if (width === 2) view.setInt16(starts[row]!, from.getInt16(row * 2, true))
    else copyBytes(from, row * width, view, starts[row]!, width)
  }
}

function fillBooleans({ data }: Column, { bytes, count, starts, lengths }: Cells): void {
  for (let row = 0; row < count; row++) if (lengths[row]! >= 0) bytes[starts[row]!] = bitAt(data, row) ? 1 : 0
}

function fillDates(column: Column, { view, count, starts, lengths }: Cells): void {
  const from = viewOf(column.data)
  for (let row = 0; row < count; row++) {
    if (lengths[row]! >= 0) view.setInt32(starts[row]!, from.getInt32(row * 4, true) - EPOCH_DAYS)
  }
}

function fillTimestamps(column: Column, { view, count, starts, lengths }: Cells): void {
  const from = viewOf(column.data)
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const low = from.getUint32(row * 8, true) - EPOCH_LOW
    view.setInt32(starts[row]!, from.getInt32(row * 8 + 4, true) - EPOCH_HIGH - (low < 0 ? 1 : 0))
    view.setInt32(starts[row]! + 4, low)
  }
}

function allSmall({ data, length }: Column): boolean {
  const from = viewOf(data)
  for (let row = 0; row < length; row++) {
    magnitude.load(from, row * 16, 16, false)
    if (!magnitude.isSmall) return false
  }
  return true
}

/** Every value gets the same number of digits; the server strips the zeros. */
function decimals(column: Column, { precision, scale }: DecimalType): Encoder {
  const fractionGroups = Math.ceil(scale / 4)
  const most = fractionGroups + Math.ceil((precision - scale) / 4)
  const groups = most > SMALL_GROUPS && allSmall(column) ? SMALL_GROUPS : most
  const padding = fractionGroups * 4 - scale
  const from = viewOf(column.data)
  const fill = ({ view, count, starts, lengths }: Cells): void => {
    for (let row = 0; row < count; row++) {
      if (lengths[row]! < 0) continue
      const start = starts[row]!
      magnitude.load(from, row * 16, 16, false)
      view.setInt16(start, groups)
      view.setInt16(start + 2, groups - fractionGroups - 1)
      view.setUint16(start + 4, magnitude.negative ? NUMERIC_NEGATIVE : 0)
      view.setInt16(start + 6, scale)
      let at = start + NUMERIC_HEADER + 2 * (groups - 1)
      view.setInt16(at, magnitude.divide(POWERS_OF_TEN[4 - padding]!) * POWERS_OF_TEN[padding]!)
      while ((at -= 2) >= start + NUMERIC_HEADER) view.setInt16(at, magnitude.divide(10_000))
    }
  }
  return { column, width: NUMERIC_HEADER + 2 * groups, fill }
}

/** A column of plain decimal text, as the binary form of each value. */
function numericBytes(column: Column): Column {
  const { data, length, validity } = column
  const out = new Uint8Array(data.length + length * (NUMERIC_HEADER + 4))
  const view = viewOf(out)
  const offsets = new Int32Array(length + 1)
  let at = 0
  for (let row = 0; row < length; offsets[++row] = at) {
    if (!isPresent(validity, row)) continue
    const negative = data[column.offsets[row]!] === 0x2d
    const [first, end] = [column.offsets[row]! + (negative ? 1 : 0), column.offsets[row + 1]!]
    let point = first
    while (point < end && data[point] !== 0x2e) point++
    const scale = Math.max(end - point - 1, 0)
    const [wholeGroups, fractionGroups] = [Math.ceil((point - first) / 4), Math.ceil(scale / 4)]
    view.setUint16(at, wholeGroups + fractionGroups)
    view.setInt16(at + 2, wholeGroups - 1)
    view.setUint16(at + 4, negative ? NUMERIC_NEGATIVE : 0)
    view.setInt16(at + 6, scale)
    at += NUMERIC_HEADER
    for (let group = -wholeGroups; group < fractionGroups; group++, at += 2) {
      const start = point + 4 * group + (group < 0 ? 0 : 1)
      let value = 0
      for (let i = start; i < start + 4; i++) value = value * 10 + (i >= first && i < end ? data[i]! - 0x30 : 0)
      view.setInt16(at, value)
    }
  }
  return makeColumn({ ...column, data: out, offsets })
}

function encoderFor(column: Column, { nativeType }: ColumnSchema): Encoder {
  const { type } = column
  const width = widthOf(type)
  switch (type.kind) {
    case 'boolean':
      return { column, width: 1, fill: (cells) => fillBooleans(column, cells) }
    case 'date':
      return { column, width, fill: (cells) => fillDates(column, cells) }
    case 'timestamp':
    case 'instant':
      return { column, width, fill: (cells) => fillTimestamps(column, cells) }
    case 'decimal':
      return decimals(column, type)
    case 'numeric':
      return copying(numericBytes(column))
    default:
      if (width > 0) return { column, width, fill: (cells) => fillFixed(column, cells) }
      return copying(column, nativeType === 'jsonb' ? JSONB_VERSION : undefined)
  }
}

/** NaN or an infinity. The endless dates are the least and greatest integers of their width. */
function outlierBytes({ type }: Column, text: string): Buffer {
  if (type.kind === 'decimal' || type.kind === 'numeric') {
    const bytes = Buffer.alloc(NUMERIC_HEADER)
    for (const [sign, name] of NUMERIC_SPECIALS) if (name === text) bytes.writeUInt16BE(sign, 4)
    return bytes
  }
  const bytes = Buffer.alloc(widthOf(type), text === 'infinity' ? 0xff : 0)
  bytes[0] = text === 'infinity' ? 0x7f : 0x80
  return bytes
}

/** Whether every row takes the same room. */
function isUniform({ column }: Encoder): boolean {
  return column.validity === undefined && column.offsets.length === 0
}

function addSizes({ column, width }: Encoder, sizes: Int32Array): void {
  const { length, validity, offsets } = column
  const variable = offsets.length > 0
  for (let row = 0; row < length; row++) {
    if (isPresent(validity, row)) sizes[row]! += variable ? width + offsets[row + 1]! - offsets[row]! : width
  }
  for (const [row, text] of column.outliers ?? []) sizes[row]! += outlierBytes(column, text).length
}

/** Writes each row's length word, says in `cells` where its value goes, and moves `positions` past it. */
function place({ column, width }: Encoder, { view, count, starts, lengths }: Cells, positions: Int32Array): void {
  const { validity, offsets } = column
  const variable = offsets.length > 0
  for (let row = 0; row < count; row++) {
    const start = positions[row]! + 4
    const size = variable ? width + offsets[row + 1]! - offsets[row]! : width
    const length = isPresent(validity, row) ? size : -1
    view.setInt32(start - 4, length)
    starts[row] = start
    lengths[row] = length
    positions[row] = length < 0 ? start : start + length
  }
}

/** `place` has taken these rows for NULL. */
function placeOutliers({ column }: Encoder, { bytes, view }: Cells, positions: Int32Array): void {
  for (const [row, text] of column.outliers ?? []) {
    const outlier = outlierBytes(column, text)
    view.setInt32(positions[row]! - 4, outlier.length)
    bytes.set(outlier, positions[row])
    positions[row]! += outlier.length
  }
}

export function encodeBinaryRows(batch: Batch, schema: readonly ColumnSchema[]): Buffer {
  const encoders = batch.columns.map((column, i) => encoderFor(column, schema[i]!))
  const positions = new Int32Array(batch.length).fill(
    encoders.reduce((size, encoder) => size + 4 + (isUniform(encoder) ? encoder.width : 0), 2),
  )
  for (const encoder of encoders) if (!isUniform(encoder)) addSizes(encoder, positions)
  let total = 0
  for (let row = 0; row < batch.length; row++) {
    const size = positions[row]!
    positions[row] = total + 2
    total += size
  }
  const out = Buffer.allocUnsafe(total)
  const cells = newCells(out, batch.length)
  for (let row = 0; row < batch.length; row++) cells.view.setInt16(positions[row]! - 2, encoders.length)
  for (const encoder of encoders) {
    place(encoder, cells, positions)
    placeOutliers(encoder, cells, positions)
    encoder.fill(cells)
  }
  return out
}

function inputText(column: Column): Column {
  if (!column.elements) return toTextColumn(column)
  const literals = mapLists(column, textsOf(column.elements).map(literalElement), (items) => `{${items.join(',')}}`)
  return textColumn(literals.map((literal, row) => literal ?? column.outliers?.get(row) ?? null))
}

export function encodeTextRows(batch: Batch): Buffer {
  return joinRows(batch.columns.map(inputText), TAB_SEPARATED)
}
