// Binary COPY rows to columns.
import {
  fixedColumn,
  gatherBytes,
  gatherFixed,
  literalElement,
  makeColumn,
  MAX_SECONDS,
  microsAt,
  newBitmap,
  newCells,
  parseDateTime,
  secondsAt,
  setBit,
  setMicros,
  textColumn,
  textsOf,
  validityOf,
  viewOf,
  withOutliers,
  writeTimestamp,
} from '@penstock/core'
import type { Cells, Column, ColumnSchema, LogicalType } from '@penstock/core'
import type { RowProtocol } from '../sql/row-tap.ts'
import { decodeDecimals, decodeNumerics } from './decode-numeric.ts'
import { COPY_HEADER, EPOCH_DAYS, EPOCH_SECONDS, INT32_MAX, INT32_MIN } from './wire.ts'

const COPY_DATA = 0x64
const MESSAGE_HEADER = 5

/** Reads the next length-prefixed value of each row, and moves `positions` past it. */
function locate({ view, count, starts, lengths }: Cells, positions: Int32Array): void {
  for (let row = 0; row < count; row++) {
    const start = positions[row]! + 4
    const length = view.getInt32(start - 4)
    starts[row] = start
    lengths[row] = length
    positions[row] = length > 0 ? start + length : start
  }
}

function decodeBooleans(cells: Cells, type: LogicalType): Column {
  const { bytes, count, starts, lengths } = cells
  const data = newBitmap(count)
  for (let row = 0; row < count; row++) if (lengths[row]! > 0 && bytes[starts[row]!] !== 0) setBit(data, row)
  return makeColumn({ type, length: count, validity: validityOf(cells), data })
}

function decodeDates(cells: Cells, type: LogicalType): Column {
  const { view, count, starts, lengths } = cells
  const column = fixedColumn(cells, type)
  const to = viewOf(column.data)
  const outliers = new Map<number, string>()
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const days = view.getInt32(starts[row]!)
    if (days === INT32_MAX || days === INT32_MIN) outliers.set(row, days > 0 ? 'infinity' : '-infinity')
    else to.setInt32(row * 4, days + EPOCH_DAYS, true)
  }
  return withOutliers(column, outliers)
}

function timestampText(seconds: number, micros: number, zone: string): string {
  const text = Buffer.alloc(48)
  return text.toString('latin1', 0, writeTimestamp(text, 0, seconds, micros, zone))
}

/** The server writes a range's instants in the session's zone, which users' SQL needs left as it is. */
function rangesInUtc(column: Column): Column {
  if (column.elements) return makeColumn({ ...column, elements: rangesInUtc(column.elements) })
  const inUtc = (text: string): string => {
    const moment = parseDateTime(text)
    return moment ? timestampText(moment.seconds, moment.micros, '+00') : text
  }
  const texts = textsOf(column).map((text) => text?.replace(/(?<=")\d[^"]+(?=")/g, inUtc) ?? null)
  return textColumn(texts, column.type)
}

function decodeTimestamps(cells: Cells, type: LogicalType): Column {
  const { count, lengths } = cells
  const column = gatherFixed(cells, type, false)
  const view = viewOf(column.data)
  const outliers = new Map<number, string>()
  for (let row = 0; row < count; row++) {
    if (lengths[row]! < 0) continue
    const high = view.getInt32(row * 8 + 4, true)
    const seconds = secondsAt(view, row * 8)
    const micros = microsAt(view, row * 8, seconds)
    if (high === INT32_MAX || high === INT32_MIN) outliers.set(row, high > 0 ? 'infinity' : '-infinity')
    else if (seconds + EPOCH_SECONDS <= MAX_SECONDS) setMicros(view, row * 8, seconds + EPOCH_SECONDS, micros)
    else outliers.set(row, timestampText(seconds + EPOCH_SECONDS, micros, type.kind === 'instant' ? '+00' : ''))
  }
  return withOutliers(column, outliers)
}

/** Cells for the `count` length-prefixed values that follow each of `runs`' starts. */
function elementCells(bytes: Uint8Array, runs: readonly (readonly [start: number, count: number])[]): Cells {
  const cells = newCells(
    bytes,
    runs.reduce((sum, [, count]) => sum + count, 0),
  )
  let index = 0
  for (const [start, count] of runs) {
    for (let at = start, i = 0; i < count; i++, index++) {
      cells.lengths[index] = cells.view.getInt32(at)
      cells.starts[index] = at + 4
      at += 4 + Math.max(cells.lengths[index]!, 0)
    }
  }
  return cells
}

/** The SQL literal of an array with several dimensions or its own bounds. */
function shapedArrayText({ bytes, view }: Cells, start: number, element: LogicalType, name: string): string {
  const dimensions = Array.from({ length: view.getInt32(start) }, (_, i) => ({
    size: view.getInt32(start + 12 + 8 * i),
    lower: view.getInt32(start + 16 + 8 * i),
  }))
  const count = dimensions.reduce((product, { size }) => product * size, 1)
  const cells = elementCells(bytes, [[start + 12 + 8 * dimensions.length, count]])
  let items = textsOf(decodeColumn(cells, element, name)).map(literalElement)
  for (const { size } of dimensions.toReversed()) {
    const inner = items
    items = Array.from(
      { length: inner.length / size },
      (_, i) => `{${inner.slice(i * size, (i + 1) * size).join(',')}}`,
    )
  }
  const bounds = dimensions.map(({ size, lower }) => `[${lower}:${lower + size - 1}]`).join('')
  return dimensions.every(({ lower }) => lower === 1) ? items[0]! : `${bounds}=${items[0]}`
}

function decodeArrays(cells: Cells, type: LogicalType, element: LogicalType, name: string): Column {
  const { bytes, view, count, starts, lengths } = cells
  const offsets = new Int32Array(count + 1)
  const runs: [number, number][] = []
  const outliers = new Map<number, string>()
  for (let row = 0; row < count; row++) {
    const start = starts[row]!
    const dimensions = lengths[row]! < 0 ? 0 : view.getInt32(start)
    const isList = dimensions === 1 && view.getInt32(start + 16) === 1
    if (isList) runs.push([start + 20, view.getInt32(start + 12)])
    else if (dimensions > 0) outliers.set(row, shapedArrayText(cells, start, element, name))
    offsets[row + 1] = offsets[row]! + (isList ? view.getInt32(start + 12) : 0)
  }
  const elements = decodeColumn(elementCells(bytes, runs), element, name)
  return withOutliers(makeColumn({ type, length: count, validity: validityOf(cells), offsets, elements }), outliers)
}

function decodeColumn(cells: Cells, type: LogicalType, name: string): Column {
  switch (type.kind) {
    case 'boolean':
      return decodeBooleans(cells, type)
    case 'int':
    case 'float':
    case 'time':
    case 'duration':
    case 'uuid':
      return gatherFixed(cells, type, false)
    case 'decimal':
      return decodeDecimals(cells, type, name)
    case 'numeric':
      return decodeNumerics(cells, type)
    case 'date':
      return decodeDates(cells, type)
    case 'timestamp':
    case 'instant':
      return decodeTimestamps(cells, type)
    case 'array':
      return decodeArrays(cells, type, type.element, name)
    case 'text':
    case 'binary':
    case 'bits':
    case 'json':
      return gatherBytes(cells, type)
    case 'map':
    case 'struct':
      throw new Error(`No Postgres type is read as a ${type.kind}`)
  }
}

/** The server sends each row in a message of its own, with the file's header before the first. */
export function copyProtocol(columns: readonly ColumnSchema[]): RowProtocol {
  let headerLeft = COPY_HEADER.length
  return {
    columnCount: columns.length,
    scan(window, passOn) {
      const { bytes, view, filled } = window
      let at = window.scanned
      while (at + MESSAGE_HEADER <= filled) {
        const end = at + 1 + view.getInt32(at + 1)
        if (end > filled) break
        if (bytes[at] === COPY_DATA) {
          const start = at + MESSAGE_HEADER + headerLeft
          headerLeft = 0
          if (view.getInt16(start) >= 0) window.addRow(start + 2)
        } else passOn(window.copyOf(at, end))
        at = end
      }
      window.scanned = at
    },
    decode: (cells, positions) => ({
      length: cells.count,
      columns: columns.map(({ name, type, nativeType }) => {
        locate(cells, positions)
        const column = decodeColumn(cells, type, name)
        return /^tstz(?:multi)?range/.test(nativeType) ? rangesInUtc(column) : column
      }),
    }),
  }
}
