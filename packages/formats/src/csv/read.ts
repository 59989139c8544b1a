import { listNames, type Cells } from '@penstock/core'
import type { FileReader, InputFile, ReadSettings } from '../format.ts'
import { TypeGuess } from '../text/guess.ts'
import { isBlank } from '../text/header.ts'
import { emptyFile } from '../text/messages.ts'
import { parseCells } from '../text/parse.ts'
import type { Records } from '../text/records.ts'
import { readerOf } from '../text/rows.ts'
import { sampleRecords } from '../text/sample.ts'
import { givenTypes, needsCells, settleColumns } from '../text/settle.ts'
import type { TextColumn } from '../text/text-column.ts'
import { dialectOf } from './dialect.ts'
import { findLayout, type Layout } from './layout.ts'
import { csvSplitter } from './split.ts'
import { isBare, isBlankLine, rowNotes, RowSurvey } from './survey.ts'

/** Without the nameless, empty columns that separators at the end of each line make. */
function widthOf(names: readonly string[], { header }: Layout, isUsed: (place: number) => boolean): number {
  return header ? names.findLastIndex((_, place) => !isBlank(header[place]) || isUsed(place)) + 1 : names.length
}

function lacksEmpty({ declared, schema: { type } }: TextColumn): boolean {
  return !declared && type.kind !== 'text' && type.kind !== 'binary' && type.kind !== 'bits'
}

function* quotedEmpties({ bytes, starts, lengths }: Cells, quote: number): Generator<number> {
  for (let row = lengths.indexOf(0); row >= 0; row = lengths.indexOf(0, row + 1))
    if (bytes[starts[row]! - 1] === quote) yield row
}

export async function openCsv(file: InputFile, settings: ReadSettings): Promise<FileReader> {
  const layout = await findLayout(file, settings)
  const { encoding, delimiter, trim, skipLines } = layout
  const byPlace = layout.header === undefined
  const dialect = dialectOf({ ...settings, delimiter, trim })
  const emptyLength = dialect.nullText.length === 0 ? -1 : 0
  const { raggedLines, expected = [] } = settings
  const all = layout.names.length > 0 ? layout.names : expected.map(({ name }) => name)
  const given = givenTypes(all, settings, byPlace)
  const least = widthOf(all, layout, (place) => given[place] !== undefined)
  const text = {
    file,
    extent: { ...settings, encoding, skipLines: layout.linesAbove },
    split: csvSplitter(file, dialect),
  }

  const guesses = all.map(() => new TypeGuess())
  const survey = new RowSurvey()
  const shape = { least, most: all.length, raggedLines }
  const sample = await sampleRecords({ ...text, shape }, (block, records, lines) => {
    if (lines) survey.add(block, records, emptyLength)
    for (const [place, guess] of guesses.entries()) {
      if (given[place]?.type.kind === 'text') continue
      const cells = block.cells(records, place)
      guess.addCells(cells, lines)
      survey.addColumn(cells, place, dialect.quote, lines)
    }
    return needsCells(given, guesses)
  })
  if (all.length === 0) throw emptyFile(file)

  const width = widthOf(all, layout, (place) => place < least || survey.columns[place]?.hasValue === true)
  // Where a column's values have no quotes, "" is a text among them. Where all have, it is only a missing value.
  for (const [place, column] of survey.columns.entries())
    if (column?.empty && column.hasBare) guesses[place]!.addString('', column.empty.line)
  const names = all.slice(0, width)
  const { columns, notes, settled } = settleColumns(names, guesses.slice(0, width), settings, {
    whole: sample.whole,
    delimiter,
    byPlace,
  })
  const isSheet = width > 1 && (layout.fromSpreadsheet || survey.hasEmptyTail)
  const emptyRows = settings.emptyRows ?? (isSheet ? 'skip' : 'keep')
  const padded = names.filter((_, i) => survey.columns[i]?.hasPadding && columns[i]!.schema.type.kind === 'text')
  const more = rowNotes(survey, emptyRows, settings.trim === undefined ? listNames(padded) : '')
  const isRow = (block: Records, record: number): boolean =>
    !(width > 1 && isBlankLine(block, record)) && !(emptyRows === 'skip' && isBare(block, record, emptyLength))
  const strict = new Set(columns.filter((column, place) => survey.columns[place]?.hasBare && lacksEmpty(column)))
  const parse: typeof parseCells = (cells, column, onOddity) => {
    if (strict.has(column)) for (const row of quotedEmpties(cells, dialect.quote)) onOddity(row, '', 'unreadable')
    return parseCells(cells, column, onOddity)
  }
  const table = { ...text, shape: { least: width, most: width, raggedLines }, columns, isRow, parse }
  return readerOf(table, {
    notes: [...layout.notes, ...more.filter((note) => note !== false), ...notes, ...sample.notes],
    settled: {
      ...settled,
      ...(encoding !== 'utf-8' && { encoding }),
      delimiter,
      header: !byPlace,
      skipLines,
      trim,
      emptyRows,
    },
  })
}
