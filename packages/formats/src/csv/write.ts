import { copyBytes, isPresent, makeColumn, PenstockError, say, textColumn, toTextColumn, viewOf } from '@penstock/core'
import type { Column, ColumnSchema } from '@penstock/core'
import type { FileWriter, Output, WriteSettings } from '../format.ts'
import { designText } from '../text/design.ts'
import { asBuffer } from '../text/input.ts'
import { shown } from '../text/messages.ts'
import { textOutput } from '../text/output.ts'
import { BYTE_ORDER_MARK, byteSet, CR, LF, matchesAt, SPACE } from '../text/syntax.ts'
import { COMMA, POINT } from '../text/scan.ts'
import { DELIMITERS, dialectOf, type Dialect } from './dialect.ts'

const APOSTROPHE = 0x27
/** Spreadsheets for Chinese and Japanese take the full-width signs too. */
const FORMULA_STARTS = Array.from('=+-@\t\r\n＝＋－＠', (sign) => Buffer.from(sign))

function isFormulaAt(data: Uint8Array, start: number): boolean {
  for (const sign of FORMULA_STARTS) if (matchesAt(data, start, sign)) return true
  return false
}

function needsQuoting(value: Uint8Array): PenstockError {
  const text = shown(asBuffer(value).toString())
  return new PenstockError(
    'rejected',
    say(
      `${text} holds a separator or a line break, and there are no quotes.`,
      `${text} 含有分隔符或换行符，而未启用引号。`,
    ),
    say('Set the "quote" or the "escape" option.', '请设置 quote 或 escape 选项。'),
  )
}

/** Without quotes, only an escape can keep a separator within a value, and nothing can tell a value from NULL. */
export function designCsv(column: ColumnSchema, settings: WriteSettings): ColumnSchema {
  const { delimiter, quote, escape, nullText } = dialectOf(settings)
  return designText(column, {
    ...(quote < 0 && { nullTexts: [nullText.toString()] }),
    ...(quote < 0 && escape < 0 && { reservedCharacters: `${delimiter.toString()}\r\n` }),
    ...(settings.forSpreadsheet && column.type.kind === 'text' && { respells: true }),
  })
}

class RowJoiner {
  private readonly dialect: Dialect
  private readonly specials: readonly number[]
  private readonly needsQuotes: Uint8Array
  private readonly needsEscape: Uint8Array

  constructor(dialect: Dialect, width: number) {
    const { delimiter, quote, escape } = dialect
    // With one column, the header shows a reader no separator, so none of those it may look for is left bare.
    const separators = width === 1 ? [delimiter[0]!, ...Buffer.from(DELIMITERS.join(''))] : [delimiter[0]!]
    this.dialect = dialect
    this.specials = [...separators, quote, escape, CR, LF].filter((byte) => byte >= 0)
    this.needsQuotes = byteSet(this.specials)
    this.needsEscape = byteSet(quote < 0 ? [delimiter[0]!, escape, CR, LF] : [quote, escape])
  }

  /** `guarded` says which of the columns of text a spreadsheet could take for formulas. */
  join(columns: readonly Column[], guarded: readonly boolean[], rows: number): Buffer {
    const { delimiter, nullText } = this.dialect
    const parts = columns.map(({ validity, data, offsets }, i) => {
      // A native search of the whole column spares most columns a look at each byte.
      const mayBeSpecial = this.specials.some((byte) => asBuffer(data).includes(byte))
      return { validity, data, view: viewOf(data), offsets, mayBeSpecial, isGuarded: guarded[i]! }
    })
    const perColumn = rows * (delimiter.length + nullText.length + 4)
    const out = Buffer.allocUnsafe(
      parts.reduce((sum, { data, mayBeSpecial }) => sum + (mayBeSpecial ? 2 : 1) * data.length + perColumn, 0),
    )
    const to = viewOf(out)
    let at = 0
    for (let row = 0; row < rows; row++) {
      for (let i = 0; i < parts.length; i++) {
        const { validity, data, view, offsets, mayBeSpecial, isGuarded } = parts[i]!
        const start = offsets[row]!
        const end = offsets[row + 1]!
        if (i > 0) for (let k = 0; k < delimiter.length; k++) out[at++] = delimiter[k]!
        if (!isPresent(validity, row)) for (let k = 0; k < nullText.length; k++) out[at++] = nullText[k]!
        else if (isGuarded && start < end && isFormulaAt(data, start))
          at = this.putQuoted(out, at, data, start, end, true)
        else if (this.isPlain(data, start, end, mayBeSpecial)) {
          copyBytes(view, start, to, at, end - start)
          at += end - start
        } else at = this.putQuoted(out, at, data, start, end, false)
      }
      out[at++] = LF
    }
    return out.subarray(0, at)
  }

  /** Whether it reads back the same without quotes. */
  private isPlain(data: Uint8Array, start: number, end: number, mayBeSpecial: boolean): boolean {
    const { nullText } = this.dialect
    if (start === end || data[start] === SPACE || data[end - 1] === SPACE) return false
    if (data[start] === BYTE_ORDER_MARK[0] && matchesAt(data, start, BYTE_ORDER_MARK)) return false
    if (mayBeSpecial) for (let at = start; at < end; at++) if (this.needsQuotes[data[at]!] === 1) return false
    return end - start !== nullText.length || !matchesAt(data, start, nullText)
  }

  private putQuoted(
    out: Buffer,
    start: number,
    data: Uint8Array,
    from: number,
    to: number,
    isFormula: boolean,
  ): number {
    const { delimiter, quote, escape } = this.dialect
    const mark = escape < 0 ? quote : escape
    if (mark < 0 && [delimiter, CR, LF].some((end) => asBuffer(data).subarray(from, to).includes(end)))
      throw needsQuoting(data.subarray(from, to))
    let at = start
    if (quote >= 0) out[at++] = quote
    for (let i = isFormula ? from - 1 : from; i < to; i++) {
      const byte = i < from ? APOSTROPHE : data[i]!
      if (this.needsEscape[byte] === 1 && mark >= 0) out[at++] = mark
      out[at++] = byte
    }
    if (quote >= 0) out[at++] = quote
    return at
  }
}

function textOf(column: Column, { decimalMark }: WriteSettings): Column {
  const text = toTextColumn(column)
  const { kind } = column.type
  if (decimalMark !== 'comma' || (kind !== 'decimal' && kind !== 'numeric' && kind !== 'float')) return text
  return makeColumn({ ...text, data: text.data.map((byte) => (byte === POINT ? COMMA : byte)) })
}

export function createCsv(columns: readonly ColumnSchema[], output: Output, settings: WriteSettings): FileWriter {
  const joiner = new RowJoiner(dialectOf(settings), columns.length)
  const { forSpreadsheet = false, header = true } = settings
  const text = textOutput(output, settings, forSpreadsheet)
  const guarded = columns.map(({ type }) => forSpreadsheet && type.kind === 'text')
  const names = columns.map(({ name }) => textColumn([name]))
  /** Goes before the next rows. */
  let pending = header
    ? joiner.join(
        names,
        Array.from(names, () => forSpreadsheet),
        1,
      )
    : undefined
  let nullRows = 0
  return {
    bufferedBytes: 0,
    async write({ length, columns: values }) {
      const texts = values.map((column) => textOf(column, settings))
      let last = length
      while (last > 0 && !texts.some(({ validity }) => isPresent(validity, last - 1))) last--
      nullRows = last === 0 ? nullRows + length : length - last
      if (pending) await text.write(pending)
      const lines = joiner.join(texts, guarded, length)
      // A file that ends in several such lines is taken for a sheet with empty rows, so ours leave the last line open.
      pending = nullRows > 1 && columns.length > 1 && length > 0 ? Buffer.of(LF) : undefined
      await text.write(pending ? lines.subarray(0, -1) : lines)
    },
    async flush() {},
    async end() {
      if (pending && nullRows === 0) await text.write(pending)
      await text.end()
    },
  }
}
