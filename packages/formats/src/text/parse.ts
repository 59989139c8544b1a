// Cells of text into typed columns. A value that would be changed by its type is never guessed at: it is a misfit.
import {
  bitAt,
  gatherBytes,
  isTemporal,
  makeColumn,
  newBitmap,
  newCells,
  parseColumn,
  parseDateTime,
  setBit,
  TimeZone,
  validityOf,
  widthOf,
  withOutliers,
} from '@penstock/core'
import type { Batch, Cells, Column, Localized, LogicalType } from '@penstock/core'
import { fill, presentRows } from './fill.ts'
import { asBuffer } from './input.ts'
import { oddValue, type Oddity } from './messages.ts'
import { NON_FINITE, plainDate, plainNumber } from './spelling.ts'
import type { TextColumn } from './text-column.ts'

export type OnOddity = (row: number, text: string, why: Oddity) => void
type Respelt = string | null | { readonly why: Oddity }

const UTC = new TimeZone('UTC')

export function cellsOf(texts: readonly (string | null)[]): Cells {
  const cells = newCells(Buffer.from(texts.map((text) => text?.toWellFormed()).join('')), texts.length)
  let at = 0
  for (const [row, text] of texts.entries()) {
    cells.starts[row] = at
    cells.lengths[row] = text === null ? -1 : Buffer.byteLength(text)
    if (text) at += cells.lengths[row]
  }
  return cells
}

/** Gives the text of a cell that is not NULL. */
export function cellReader({ bytes, starts, lengths }: Cells): (row: number) => string {
  const buffer = asBuffer(bytes)
  return (row) => buffer.toString('utf8', starts[row], starts[row]! + lengths[row]!)
}

function respellNumber(text: string, { marks, declared }: TextColumn): Respelt {
  if (NON_FINITE.test(text)) return text
  const plain = plainNumber(text, marks === 'comma' ? 'comma' : 'point', declared)
  if (marks === 'point' || marks === 'comma') return plain ?? { why: 'unreadable' }
  const other = plainNumber(text, 'comma', declared)
  const isDoubtful = text.includes(',') || marks === 'unknown' || plain === undefined
  if (isDoubtful && other !== undefined && other !== plain) return { why: 'unknown-marks' }
  return plain ?? { why: 'unreadable' }
}

/** 20240131 is a date only where someone says so. */
function withSeparators(text: string): string {
  const [, year, month, day, hour, minute, second] =
    /^(\d{4})(\d\d)(\d\d)(?:[ T]?(\d\d)(\d\d)(\d\d))?$/.exec(text) ?? []
  return year ? `${year}-${month}-${day}${hour ? ` ${hour}:${minute}:${second}` : ''}` : text
}

function respellDate(given: string, { dateOrder, declared, schema }: TextColumn): Respelt {
  const text = declared ? withSeparators(given) : given
  const plain = plainDate(text, dateOrder ?? 'dmy') ?? text
  if (!dateOrder && plain !== text && plain !== plainDate(text, 'mdy')) return { why: 'unknown-order' }
  const zoned = parseDateTime(plain)?.zoned
  // A file has no time zone of its own by which one kind could become the other.
  if (zoned === undefined) return text
  return zoned === (schema.type.kind === 'instant') ? plain : { why: zoned ? 'zoned' : 'not-zoned' }
}

function respell(given: string, column: TextColumn): Respelt {
  const { kind } = column.schema.type
  if (kind === 'binary' || kind === 'bits') return given
  const text = given.trim()
  if (text === '') return null
  if (kind === 'int' || kind === 'decimal' || kind === 'numeric' || kind === 'float') return respellNumber(text, column)
  if (kind === 'date' || kind === 'timestamp' || kind === 'instant') return respellDate(text, column)
  if (kind === 'boolean' && !column.declared && !/^(?:true|false)$/i.test(text)) return { why: 'unreadable' }
  return kind === 'json' ? given : text
}

/** The slow way, through strings, for the given rows. A misfit becomes an outlier that holds its text. */
function parseRows(cells: Cells, rows: readonly number[], column: TextColumn, onOddity: OnOddity): Column {
  const { type } = column.schema
  const textAt = cellReader(cells)
  const odd = new Map<number, string>()
  const misfit = (i: number, why: Oddity): void => {
    if (odd.has(i)) return
    odd.set(i, textAt(rows[i]!))
    onOddity(rows[i]!, odd.get(i)!, why)
  }
  const texts = rows.map((row, i) => {
    const text = cells.lengths[row]! < 0 ? null : respell(textAt(row), column)
    if (text === null || typeof text === 'string') return text
    misfit(i, text.why)
    return null
  })
  const parsed = parseColumn(texts, type, { zone: UTC, round: column.declared && type.kind === 'float', misfit })
  return odd.size > 0 ? withOutliers(parsed, new Map([...(parsed.outliers ?? []), ...odd])) : parsed
}

function parseFixed(cells: Cells, column: TextColumn, onOddity: OnOddity): Column {
  const { type } = column.schema
  const [length, width] = [cells.count, widthOf(type)]
  const data = width === 0 ? newBitmap(length) : new Uint8Array(length * width)
  const nanos = isTemporal(type) && type.precision > 6 ? new Uint16Array(length) : undefined
  const result = makeColumn({ type, length, validity: validityOf(cells), data, nanos })
  const rows = fill(cells, result, column)
  if (rows.length === 0) return result
  const rest = parseRows(cells, rows, column, onOddity)
  const validity = result.validity ?? newBitmap(length).fill(0xff)
  for (const [i, row] of rows.entries()) {
    if (!bitAt(rest.validity!, i)) validity[row >> 3]! &= ~(1 << (row & 7))
    else if (width === 0 && bitAt(rest.data, i)) setBit(data, row)
    else for (let at = 0; at < width; at++) data[row * width + at] = rest.data[i * width + at]!
    if (nanos) nanos[row] = rest.nanos![i]!
  }
  const outliers = new Map(Array.from(rest.outliers ?? [], ([i, text]) => [rows[i]!, text]))
  return makeColumn({ ...result, validity, outliers })
}

function parseTexts(cells: Cells, type: Extract<LogicalType, { kind: 'text' }>, onOddity: OnOddity): Column {
  const { length: most } = type
  if (most !== undefined) {
    const textAt = cellReader(cells)
    for (const row of presentRows(cells))
      if (cells.lengths[row]! > most && Array.from(textAt(row)).length > most) onOddity(row, textAt(row), 'too-long')
  }
  return gatherBytes(cells, type)
}

/** But for text, spaces around a value are dropped, and a blank cell is NULL. Nested values are JSON. */
export function parseCells(cells: Cells, column: TextColumn, onOddity: OnOddity): Column {
  const { type } = column.schema
  if (type.kind === 'text') return parseTexts(cells, type, onOddity)
  if (type.kind === 'boolean' || widthOf(type) > 0) return parseFixed(cells, column, onOddity)
  const rows = Array.from({ length: cells.count }, (_, row) => row)
  return parseRows(cells, rows, column, onOddity)
}

/** `placeOf` names the file and the line. `unreadable` has the rows that are already known to be so, and gets the rest. */
export function parseBatch(
  length: number,
  cells: readonly Cells[],
  columns: readonly TextColumn[],
  placeOf: (row: number, column: number) => Localized,
  unreadable = new Map<number, Localized>(),
  parse = parseCells,
): Batch {
  const parsed = columns.map((column, i) =>
    parse(cells[i]!, column, (row, text, why) => {
      if (!unreadable.has(row)) unreadable.set(row, oddValue(placeOf(row, i), column.schema, text, why))
    }),
  )
  return {
    length,
    columns: parsed,
    unreadable: unreadable.size > 0 ? new Map([...unreadable].sort(([a], [b]) => a - b)) : undefined,
  }
}
