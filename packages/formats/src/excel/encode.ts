// Batches as a sheet's rows. Text is written in its cell, so that no table of strings grows in memory, and a cell
// is a formula only if it has an <f>, which none here has.
import {
  copyBytes,
  formatCount,
  isPresent,
  PenstockError,
  say,
  toTextColumn,
  viewOf,
  writeDigits,
  type Batch,
  type Column,
} from '@penstock/core'
import { ByteBuffer } from '../columnar/byte-buffer.ts'
import { TEXT_STYLE } from './parts.ts'
import { columnLetters } from './sheet-rows.ts'
import { storedValues } from './stored-values.ts'
import { escapeText } from './xml-text.ts'

/** Excel counts UTF-16 units. */
export const MAX_CELL_LENGTH = 32_767

const piece = (text: string): DataView => viewOf(Buffer.from(text))
const ROW_START = piece('<row r="')
const TAG_END = piece('">')
const ROW_END = piece('</row>')
const VALUE_END = piece('</v></c>')
const TEXT_END = piece('</t></is></c>')

function put(out: ByteBuffer, from: DataView, start = 0, end = from.byteLength): void {
  out.reserve(end - start)
  copyBytes(from, start, out.view, out.length, end - start)
  out.length += end - start
}

function mayNeedEscapes(data: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    const byte = data[at]!
    if (byte < 0x20 || byte === 0x26 || byte === 0x3c || byte === 0x3e) return true
    if ((byte === 0x5f && data[at + 1] === 0x78) || (byte === 0xef && data[at + 1] === 0xbf)) return true
  }
  return false
}

/** One column of a batch, as cells. */
class CellWriter {
  readonly #name: string
  readonly #column: Column
  readonly #start: DataView
  readonly #valueStart: DataView
  readonly #textStart: DataView
  readonly #spacedTextStart: DataView
  readonly #values: Column | undefined
  readonly #valuesView: DataView | undefined
  #texts: { readonly column: Column; readonly view: DataView } | undefined

  constructor(name: string, place: number, column: Column, style: number, textStyle: number) {
    this.#name = name
    this.#column = column
    this.#start = piece(`<c r="${columnLetters(place)}`)
    this.#valueStart = piece(`"${column.type.kind === 'boolean' ? ' t="b"' : style > 0 ? ` s="${style}"` : ''}><v>`)
    this.#textStart = piece(`" s="${textStyle}" t="inlineStr"><is><t>`)
    this.#spacedTextStart = piece(`" s="${textStyle}" t="inlineStr"><is><t xml:space="preserve">`)
    this.#values = storedValues(column)
    this.#valuesView = this.#values && viewOf(this.#values.data)
  }

  write(out: ByteBuffer, row: number, number: DataView, digits: number): void {
    if (!isPresent(this.#column.validity, row) && !this.#column.outliers?.has(row)) return
    put(out, this.#start)
    put(out, number, 0, digits)
    const values = this.#values
    if (values === undefined || !isPresent(values.validity, row)) return this.#writeText(out, row)
    put(out, this.#valueStart)
    put(out, this.#valuesView!, values.offsets[row], values.offsets[row + 1])
    put(out, VALUE_END)
  }

  #writeText(out: ByteBuffer, row: number): void {
    if (!this.#texts) {
      const column = toTextColumn(this.#column)
      this.#texts = { column, view: viewOf(column.data) }
    }
    const { data, offsets } = this.#texts.column
    const start = offsets[row]!
    const end = offsets[row + 1]!
    if (end - start <= MAX_CELL_LENGTH && !mayNeedEscapes(data, start, end)) {
      put(out, data[start] === 0x20 || data[end - 1] === 0x20 ? this.#spacedTextStart : this.#textStart)
      put(out, this.#texts.view, start, end)
    } else {
      const text = Buffer.from(data.buffer, data.byteOffset + start, end - start).toString()
      if (text.length > MAX_CELL_LENGTH) throw this.#tooLong(text.length)
      put(out, this.#spacedTextStart)
      out.append(Buffer.from(escapeText(text)))
    }
    put(out, TEXT_END)
  }

  /** The column's limits catch all but nested values, and text with many characters that count twice. */
  #tooLong(length: number): PenstockError {
    const [count, most] = [formatCount(length), formatCount(MAX_CELL_LENGTH)]
    return new PenstockError(
      'rejected',
      say(
        `A value of "${this.#name}" has ${count} characters as Excel counts them, and a cell holds ${most}.`,
        `"${this.#name}" 的一个值按 Excel 的算法有 ${count} 个字符，而单元格最多容纳 ${most} 个。`,
      ),
      say('Leave that column out, or choose another format.', '请去掉该字段，或改用其他格式。'),
    )
  }
}

/** `first` is the number of the batch's first row in the sheet. */
export function encodeRows(
  out: ByteBuffer,
  { length, columns }: Batch,
  first: number,
  names: readonly string[],
  styles: readonly number[],
  textStyle = TEXT_STYLE,
): void {
  const writers = columns.map((column, i) => new CellWriter(names[i]!, i, column, styles[i]!, textStyle))
  const number = new Uint8Array(8)
  const view = viewOf(number)
  let digits = 1
  for (let row = 0; row < length; row++) {
    while (first + row >= 10 ** digits) digits++
    writeDigits(number, 0, first + row, digits)
    put(out, ROW_START)
    put(out, view, 0, digits)
    put(out, TAG_END)
    for (const writer of writers) writer.write(out, row, view, digits)
    put(out, ROW_END)
  }
}
