import { isPresent, makeColumn, textColumn, toTextColumn } from '@penstock/core'
import type { Column, ColumnSchema } from '@penstock/core'
import type { FileWriter, Output, WriteSettings } from '../format.ts'
import { designText } from '../text/design.ts'
import { textOutput } from '../text/output.ts'
import { byteSet, CR, LF, matchesAt } from '../text/records.ts'
import { COMMA, POINT } from '../text/scan.ts'
import { DELIMITERS, dialectOf, type Dialect } from './dialect.ts'

const SPACE = 0x20
const APOSTROPHE = 0x27
const BYTE_ORDER_MARK = Buffer.from('\uFEFF')
const STARTS_FORMULA = byteSet(Buffer.from('=+-@\t\r'))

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
  private readonly needsQuotes: Uint8Array
  private readonly needsEscape: Uint8Array

  constructor(dialect: Dialect, width: number) {
    const { delimiter, quote, escape } = dialect
    // With one column, the header shows a reader no separator, so none of those it may look for is left bare.
    const separators = width === 1 ? [delimiter[0]!, ...Buffer.from(DELIMITERS.join(''))] : [delimiter[0]!]
    this.dialect = dialect
    this.needsQuotes = byteSet([...separators, quote, escape, CR, LF])
    this.needsEscape = byteSet(quote < 0 ? [delimiter[0]!, escape, CR, LF] : [quote, escape])
  }

  /** `guarded` says which of the columns of text a spreadsheet could take for formulas. */
  join(columns: readonly Column[], guarded: readonly boolean[], rows: number): Buffer {
    const { delimiter, nullText } = this.dialect
    const perValue = delimiter.length + nullText.length + 4
    const out = Buffer.allocUnsafe(columns.reduce((sum, { data }) => sum + 2 * data.length + rows * perValue, 0))
    let at = 0
    for (let row = 0; row < rows; row++) {
      for (let i = 0; i < columns.length; i++) {
        const { validity, data, offsets } = columns[i]!
        if (i > 0) for (let k = 0; k < delimiter.length; k++) out[at++] = delimiter[k]!
        if (isPresent(validity, row)) at = this.put(out, at, data, offsets[row]!, offsets[row + 1]!, guarded[i]!)
        else for (let k = 0; k < nullText.length; k++) out[at++] = nullText[k]!
      }
      out[at++] = LF
    }
    return out.subarray(0, at)
  }

  private put(out: Buffer, start: number, data: Uint8Array, from: number, to: number, guarded: boolean): number {
    const { needsQuotes } = this
    const { nullText } = this.dialect
    let [at, special] = [start, 0]
    for (let i = from; i < to; i++) {
      const byte = data[i]!
      special |= needsQuotes[byte]!
      out[at++] = byte
    }
    const isFormula = guarded && from < to && STARTS_FORMULA[data[from]!] === 1
    const isPlain =
      special === 0 &&
      from < to &&
      data[from] !== SPACE &&
      data[to - 1] !== SPACE &&
      !matchesAt(data, from, BYTE_ORDER_MARK) &&
      !(to - from === nullText.length && matchesAt(data, from, nullText))
    return isPlain && !isFormula ? at : this.putQuoted(out, start, data.subarray(from, to), isFormula)
  }

  private putQuoted(out: Buffer, start: number, value: Uint8Array, isFormula: boolean): number {
    const { quote, escape } = this.dialect
    const mark = escape < 0 ? quote : escape
    let at = start
    if (quote >= 0) out[at++] = quote
    for (let i = isFormula ? -1 : 0; i < value.length; i++) {
      const byte = i < 0 ? APOSTROPHE : value[i]!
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
  const text = textOutput(output, settings, forSpreadsheet && header)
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
