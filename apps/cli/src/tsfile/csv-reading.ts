// A CSV file's rows by the rules of the TsFile tools, from the parts of the CSV reader.
import { formatCount, type Cells, type Column } from '@penstock/core'
import type { InputFile, ReadSettings } from '@penstock/formats'
import { dialectOf } from '@penstock/formats/csv/dialect'
import { findLayout, type Layout } from '@penstock/formats/csv/layout'
import { csvSplitter } from '@penstock/formats/csv/split'
import { seriesColumn } from '@penstock/formats/series/types'
import { readRecords } from '@penstock/formats/text/blocks'
import { isBlank, isTyped } from '@penstock/formats/text/header'
import { emptyFile } from '@penstock/formats/text/messages'
import type { Records } from '@penstock/formats/text/records'
import { isSound, rowsOf, type Shape } from '@penstock/formats/text/rows'
import { matchesAt } from '@penstock/formats/text/syntax'
import type { SchemaFile } from '@penstock/formats/tsfile-schema'
import { CsvTypes, type CsvColumn } from './csv-types.ts'
import { badValue, refusal, withFlagAdvice } from './messages.ts'
import {
  autoTimeColumn,
  isTimeName,
  schemaColumns,
  StartAgain,
  type Reading,
  type Rows,
  type Settings,
} from './reading.ts'

const SAMPLE_ROWS = 100
const AUTO_NULL = '\\N'

interface Choice extends Pick<Reading, 'timeColumn' | 'notices'> {
  readonly columns: readonly CsvColumn[]
  readonly width: number
}

/** Some records of one block. Their memory is used again for the next. */
interface Piece {
  readonly text: Records
  readonly records: Int32Array
  readonly block: number
}

function everyColumn(file: InputFile, { names, header = [] }: Layout): Choice {
  const named = names.slice(0, header.findLastIndex((cell) => !isBlank(cell)) + 1)
  const timeColumn = autoTimeColumn(file.name, named)
  const columns = named.map((name, place) => ({
    name,
    place,
    ...(name === timeColumn && { dataType: 'TIMESTAMP' as const }),
  }))
  return { timeColumn, columns, width: named.length, notices: [] }
}

function placedColumns(file: InputFile, { header, skipLines }: Layout, schema: SchemaFile): Choice {
  const { timeColumn, sourceColumns } = schema
  const columns = schemaColumns(schema)
  if (isTyped(header?.[columns.find(({ name }) => name === timeColumn)!.place] ?? null)) {
    throw refusal(
      `${file.name}, line ${skipLines + 1}: it has a time where the header should have a name.`,
      'If the file has no header, set has_header=false in the schema file.',
    )
  }
  const headed = (header ?? []).map((cell) => cell?.trim().toLowerCase())
  const notices = columns.flatMap(({ name, place }) => {
    const at = headed.indexOf(name.toLowerCase())
    if (at < 0 || headed[place] === headed[at]) return []
    return `${name} is read from column ${place + 1}, its place in the schema file, though the header has it as column ${at + 1}.`
  })
  return { timeColumn, columns, width: sourceColumns.length, notices }
}

function markNulls(cells: Cells, nullText: Buffer): Cells {
  const { bytes, count, starts, lengths } = cells
  const [size, first] = [nullText.length, nullText[0]]
  for (let row = 0; row < count && size > 0; row++)
    if (lengths[row] === size && bytes[starts[row]!] === first && matchesAt(bytes, starts[row]!, nullText))
      lengths[row] = -1
  return cells
}

const linesOf = ({ text, records }: Piece): Float64Array => Float64Array.from(records, (record) => text.lineOf(record))

class CsvReading implements Reading {
  readonly timeColumn: string
  private readonly file: InputFile
  private readonly settings: Settings
  private readonly layout: Layout
  private readonly choice: Choice
  private readonly types: CsvTypes
  private readonly nullText: Buffer

  constructor(file: InputFile, layout: Layout, options: ReadSettings, settings: Settings) {
    const { schema } = settings
    this.file = file
    this.settings = settings
    this.layout = layout
    this.choice = schema ? placedColumns(file, layout, schema) : everyColumn(file, layout)
    this.timeColumn = this.choice.timeColumn
    this.types = new CsvTypes(this.choice.columns, options)
    this.nullText = Buffer.from(schema ? (schema.nullFormat ?? '') : AUTO_NULL)
  }

  get columns(): Reading['columns'] {
    return this.types.columns
  }

  get notices(): string[] {
    return [...this.layout.notes.map(({ en }) => withFlagAdvice(en)), ...this.choice.notices, ...this.types.notices]
  }

  async sample(): Promise<void> {
    let left = SAMPLE_ROWS
    for await (const whole of this.pieces()) {
      const piece = { ...whole, records: whole.records.subarray(0, left) }
      this.types.sample(this.cellsOf(piece), linesOf(piece))
      if ((left -= piece.records.length) === 0) return
    }
  }

  /** After a type has changed, the rest is read only for more changes, so that few new starts are needed. */
  async *rows(): AsyncGenerator<Rows> {
    const { state } = this.types
    let hasChanged = false
    for await (const piece of this.pieces()) {
      const placeOf = (row: number): string => `line ${formatCount(piece.text.lineOf(piece.records[row]!))}`
      const columns = this.cellsOf(piece).map((cells, i): Column => {
        const parsed = this.types.parse(i, cells, () => linesOf(piece))
        if (!('why' in parsed)) return parsed
        const { name, dataType } = this.columns[i]!
        const target = seriesColumn(name, dataType, undefined)
        throw badValue(`${this.file.name}, ${placeOf(parsed.row)}`, target, parsed.text, parsed.why)
      })
      hasChanged ||= this.types.state !== state
      if (!hasChanged) yield { batch: { length: piece.records.length, columns }, block: piece.block, placeOf }
    }
    if (hasChanged) throw new StartAgain()
  }

  private cellsOf({ text, records }: Piece): Cells[] {
    return this.choice.columns.map(({ place }) => markNulls(text.cells(records, place), this.nullText))
  }

  /** A row belongs to the block in which it starts. */
  private async *pieces(): AsyncGenerator<Piece> {
    const { file, layout, choice, settings } = this
    const shape = { least: choice.width, most: choice.width }
    const splitter = csvSplitter(file, dialectOf(layout))
    let [start, end] = [0, 0]
    const split: typeof splitter = (text, isLast) => {
      const used = splitter(text, isLast)
      ;[start, end] = [end, end + used]
      return used
    }
    for await (const text of readRecords(file, { encoding: layout.encoding, skipLines: layout.linesAbove }, split)) {
      const blockOf = (record: number): number =>
        Math.floor((start + text.starts[text.firsts[record]!]!) / settings.blockBytes)
      for (let records of rowsOf(text, shape, (record) => this.isRow(text, record, shape))) {
        while (records.length > 0) {
          const block = blockOf(records[0]!)
          const count =
            blockOf(records.at(-1)!) === block ? records.length : records.findIndex((record) => blockOf(record) > block)
          yield { text, records: records.subarray(0, count), block }
          records = records.subarray(count)
        }
      }
    }
  }

  private isRow(text: Records, record: number, shape: Shape): boolean {
    if (text.isBlankFrom(record, 0)) return false
    if (isSound(text, record, shape)) return true
    const [place, found] = [`${this.file.name}, line ${formatCount(text.lineOf(record))}`, text.widthOf(record)]
    const fault = text.faults.get(record)
    const expected = `${this.settings.schema ? 'the schema file' : 'the header'} has ${shape.most}`
    throw fault
      ? refusal(`${place}: ${withFlagAdvice(fault.en)}`, 'Double each quote within a quoted value.')
      : refusal(
          `${place}: it has ${found} ${found === 1 ? 'field' : 'fields'}, and ${expected}.`,
          'Mend the line, or check the separator.',
        )
  }
}

/** Where nobody gave a separator and commas give no time column, the file may show another. */
async function layoutOf(file: InputFile, options: ReadSettings): Promise<Layout> {
  const usual = await findLayout(file, { ...options, delimiter: options.delimiter ?? ',' })
  if (options.delimiter !== undefined || usual.names.some(isTimeName)) return usual
  return findLayout(file, options)
}

export async function readCsv(file: InputFile, settings: Settings): Promise<Reading> {
  const { schema, encoding, dateOrder, decimalMark } = settings
  const delimiter = schema?.separator ?? settings.separator
  const options = { encoding, dateOrder, decimalMark, delimiter, header: schema?.hasHeader ?? true }
  const layout = await layoutOf(file, options)
  if (layout.names.length === 0) throw emptyFile(file)
  const reading = new CsvReading(file, layout, { ...options, delimiter: layout.delimiter }, settings)
  await reading.sample()
  return reading
}
