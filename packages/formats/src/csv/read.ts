import { formatCount, listNames, say, type Batch, type Localized } from '@penstock/core'
import type { FileReader, InputFile, ReadSettings } from '../format.ts'
import { TypeGuess } from '../text/guess.ts'
import { isBlank } from '../text/header.ts'
import { emptyFile, shown } from '../text/messages.ts'
import { cellReader, parseBatch } from '../text/parse.ts'
import { LF, placeIn, readRecords, rowsOf, type Records } from '../text/records.ts'
import { sampleRecords } from '../text/sample.ts'
import { givenTypes, needsCells, settleColumns } from '../text/settle.ts'
import { textReader } from '../text/text-reader.ts'
import { dialectOf } from './dialect.ts'
import { findLayout, type Layout } from './layout.ts'
import { csvSplitter } from './split.ts'

const TOTAL = /^(?:(?:grand |sub)?totals?|sum|合计|总计|小计|汇总)[:：]?$/i

const isBlankLine = (block: Records, record: number): boolean =>
  block.widthOf(record) === 1 && block.isBlankFrom(record, 0)

/** Separators, with nothing between them: an empty row of a sheet, or a row of NULLs of a table. */
function isBare({ firsts, lengths }: Records, record: number, emptyLength: number): boolean {
  for (let field = firsts[record]!; field < firsts[record + 1]!; field++)
    if (lengths[field] !== emptyLength) return false
  return true
}

/** What a sample shows of the rows themselves, rather than of their types. */
class RowSurvey {
  bareRows = 0
  /** How many of them end the sample. */
  bareAtEnd = 0
  endsWithLineEnd = false
  total: { readonly text: string; readonly line: number } | undefined
  /** The places of columns that hold something. */
  readonly used = new Set<number>()
  readonly padded = new Set<number>()

  add(block: Records, records: Int32Array, emptyLength: number): void {
    let last = -1
    for (const record of records) {
      const bare = isBare(block, record, emptyLength)
      this.bareRows += Number(bare)
      this.bareAtEnd = bare ? this.bareAtEnd + 1 : 0
      if (!bare) last = record
    }
    this.endsWithLineEnd = block.bytes.at(-2) === LF
    if (last < 0) return
    const cells = block.cells(Int32Array.of(last), 0)
    const text = cells.lengths[0]! > 0 ? cellReader(cells)(0).trim() : ''
    this.total = TOTAL.test(text) ? { text, line: block.lineOf(last) } : undefined
  }

  /** A quoted value has its quote just before it. */
  addColumn(block: Records, records: Int32Array, place: number, quote: number): void {
    const { bytes, starts, lengths } = block.cells(records, place)
    for (let row = 0; row < records.length; row++) {
      if (lengths[row]! <= 0) continue
      this.used.add(place)
      const [start, last] = [starts[row]!, starts[row]! + lengths[row]! - 1]
      if ((bytes[start] === 0x20 || bytes[last] === 0x20) && bytes[start - 1] !== quote) this.padded.add(place)
    }
  }
}

function rowNotes({ bareRows, total }: RowSurvey, emptyRows: string, padded: string): (Localized | false)[] {
  const line = formatCount(total?.line ?? 0)
  return [
    bareRows > 0 &&
      say(
        `Rows with no value at all are ${emptyRows === 'skip' ? 'skipped' : 'read as NULLs'}. The "emptyRows" option overrides this.`,
        `没有任何值的行${emptyRows === 'skip' ? '已跳过' : '读作 NULL'}。可用 emptyRows 选项更改。`,
      ),
    total !== undefined &&
      say(
        `Line ${line} starts with ${shown(total.text)}, and is read as a row. To leave it out, set the "footerLines" option.`,
        `第 ${line} 行以 ${shown(total.text)} 开头，按数据行读取。如需排除，请设置 footerLines 选项。`,
      ),
    padded !== '' &&
      say(
        `Spaces around text are kept in: ${padded}. To drop them, set the "trim" option.`,
        `以下字段中文本两侧的空格已保留：${padded}。如需去除，请设置 trim 选项。`,
      ),
  ]
}

/** Without the nameless, empty columns that separators at the end of each line make. */
function widthOf({ names, header }: Layout, isUsed: (place: number) => boolean): number {
  return header ? names.findLastIndex((_, place) => !isBlank(header[place]) || isUsed(place)) + 1 : names.length
}

export async function openCsv(file: InputFile, settings: ReadSettings): Promise<FileReader> {
  const layout = await findLayout(file, settings)
  const { delimiter, trim, skipLines } = layout
  const byPlace = layout.header === undefined
  const dialect = dialectOf({ ...settings, delimiter, trim })
  const split = csvSplitter(file, dialect)
  const extent = { ...settings, skipLines: layout.linesAbove }
  const emptyLength = dialect.nullText.length === 0 ? -1 : 0
  const { names: all } = layout.names.length > 0 ? layout : { names: settings.expected?.map(({ name }) => name) ?? [] }
  const given = givenTypes(all, settings, byPlace)
  const least = widthOf({ ...layout, names: all }, (place) => given[place] !== undefined)
  const guesses = all.map(() => new TypeGuess())
  const survey = new RowSurvey()

  const sample = await sampleRecords(file, extent, split, (block, isProbe) => {
    const isSound = (record: number): boolean =>
      (block.widthOf(record) >= least || (settings.raggedLines ?? 'reject') !== 'reject') &&
      (block.isBlankFrom(record, all.length) || settings.raggedLines === 'pad-and-cut') &&
      !block.faults.has(record)
    const records = Int32Array.from({ length: block.count }, (_, record) => record).filter(isSound)
    const lines = isProbe ? undefined : Float64Array.from(records, (record) => block.lineOf(record))
    if (!isProbe) survey.add(block, records, emptyLength)
    for (const [place, guess] of guesses.entries()) {
      if (given[place]?.type.kind !== 'text') guess.addCells(block.cells(records, place), lines)
      if (!given[place]) survey.addColumn(block, records, place, dialect.quote)
    }
    return block.bytes.length < 1 << 20 || needsCells(given, guesses)
  })
  if (all.length === 0) throw emptyFile(file)

  const width = Math.max(
    least,
    widthOf(layout, (place) => survey.used.has(place)),
  )
  const names = all.slice(0, width)
  const { columns, notes, settled } = settleColumns(names, guesses.slice(0, width), settings, {
    whole: sample.whole,
    delimiter,
    byPlace,
  })
  const hasEmptyTail = sample.whole && survey.bareAtEnd > 1 && survey.endsWithLineEnd
  const emptyRows = settings.emptyRows ?? (width > 1 && (layout.fromSpreadsheet || hasEmptyTail) ? 'skip' : 'keep')
  const padded = names.filter((_, i) => survey.padded.has(i) && columns[i]!.schema.type.kind === 'text')
  const more = rowNotes(survey, emptyRows, settings.trim === undefined ? listNames(padded) : '')

  async function* read(places: readonly number[]): AsyncGenerator<Batch> {
    const chosen = places.map((place) => columns[place]!)
    for await (const block of readRecords(file, extent, split)) {
      const isRow = (record: number): boolean =>
        !(width > 1 && isBlankLine(block, record)) && !(emptyRows === 'skip' && isBare(block, record, emptyLength))
      const { records, unreadable } = rowsOf(file, block, width, settings.raggedLines, isRow)
      if (records.length === 0) continue
      const cells = places.map((place) => block.cells(records, place))
      yield parseBatch(records.length, cells, chosen, (row) => placeIn(file, block.lineOf(records[row]!)), unreadable)
    }
  }
  return textReader(file, columns, read, {
    notes: [...layout.notes, ...more.filter((note) => note !== false), ...notes, ...sample.notes],
    settled: { ...settled, delimiter, header: !byPlace, skipLines, trim, emptyRows },
  })
}
