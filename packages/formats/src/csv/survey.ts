import { say, type Cells, type Localized } from '@penstock/core'
import { BLOCK_BYTES } from '../text/blocks.ts'
import { totalNote } from '../text/messages.ts'
import { cellReader } from '../text/parse.ts'
import type { Records } from '../text/records.ts'
import { CR, LF, SPACE } from '../text/syntax.ts'

export const isBlankLine = (block: Records, record: number): boolean =>
  block.widthOf(record) === 1 && block.isBlankFrom(record, 0)

/** Separators, with nothing between them: an empty row of a sheet, or a row of NULLs of a table. */
export function isBare({ firsts, lengths }: Records, record: number, emptyLength: number): boolean {
  for (let field = firsts[record]!; field < firsts[record + 1]!; field++)
    if (lengths[field] !== emptyLength) return false
  return true
}

interface ColumnSurvey {
  hasValue?: boolean
  /** A value without quotes. */
  hasBare?: boolean
  hasPadding?: boolean
  /** Two quotes with nothing between them, on this line if it is known. */
  empty?: { readonly line?: number }
}

/** What a sample shows of the rows themselves, rather than of their types. */
export class RowSurvey {
  bareRows = 0
  /** The file is small, and ends with several such rows, as a sheet does whose last rows were cleared. */
  hasEmptyTail = false
  total: Localized | undefined
  /** By place, what each column holds. */
  readonly columns: ColumnSurvey[] = []
  private isSmall = true

  add(block: Records, records: Int32Array, emptyLength: number): void {
    let [last, bareAtEnd] = [-1, 0]
    for (const record of records) {
      const bare = isBare(block, record, emptyLength)
      this.bareRows += Number(bare)
      bareAtEnd = bare ? bareAtEnd + 1 : 0
      if (!bare) last = record
    }
    this.isSmall &&= block.bytes.length <= BLOCK_BYTES
    this.hasEmptyTail = this.isSmall && bareAtEnd > 1 && [CR, LF].includes(block.bytes.at(-2)!)
    if (last < 0) return
    const cells = block.cells(Int32Array.of(last), 0)
    this.total = cells.lengths[0]! > 0 ? totalNote(cellReader(cells)(0), block.lineOf(last)) : undefined
  }

  /** A quoted value has its quote just before it. */
  addColumn({ bytes, count, starts, lengths }: Cells, place: number, quote: number, lines?: Float64Array): void {
    const column = (this.columns[place] ??= {})
    for (let row = 0; row < count; row++) {
      const [start, length] = [starts[row]!, lengths[row]!]
      const isQuoted = start > 0 && bytes[start - 1] === quote
      if (length === 0 && isQuoted) column.empty ??= { line: lines?.[row] }
      if (length <= 0) continue
      column.hasValue = true
      column.hasBare ||= !isQuoted
      column.hasPadding ||= !isQuoted && (bytes[start] === SPACE || bytes[start + length - 1] === SPACE)
    }
  }
}

export function rowNotes({ bareRows, total }: RowSurvey, emptyRows: string, padded: string): (Localized | false)[] {
  return [
    bareRows > 0 &&
      say(
        `Rows with no value at all are ${emptyRows === 'skip' ? 'skipped' : 'read as NULLs'}. The "emptyRows" option overrides this.`,
        `没有任何值的行${emptyRows === 'skip' ? '已跳过' : '读作 NULL'}。可用 emptyRows 选项更改。`,
      ),
    total ?? false,
    padded !== '' &&
      say(
        `Spaces around text are kept in: ${padded}. To drop them, set the "trim" option.`,
        `以下字段中文本两侧的空格已保留：${padded}。如需去除，请设置 trim 选项。`,
      ),
  ]
}
