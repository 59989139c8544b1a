// The records of a delimited file as rows of a table.
import { formatCount, say, type Batch, type Localized } from '@penstock/core'
import type { FileReader, InputFile } from '../format.ts'
import type { ReadOptions } from '../options.ts'
import { readRecords, type Extent } from './blocks.ts'
import { parseBatch, type parseCells } from './parse.ts'
import type { Records, Splitter } from './records.ts'
import type { TextColumn } from './text-column.ts'

/** How many fields a line should have. The two differ only until it is known whether nameless columns are in use. */
export interface Shape extends Pick<ReadOptions, 'raggedLines'> {
  readonly least: number
  readonly most: number
}

export interface Delimited {
  readonly file: InputFile
  readonly extent: Extent
  readonly split: Splitter
  readonly shape: Shape
}

interface Table extends Delimited {
  readonly columns: readonly TextColumn[]
  readonly isRow?: (block: Records, record: number) => boolean
  readonly parse?: typeof parseCells
}

function placeIn({ name }: InputFile, line: number): Localized {
  return say(`${name}, line ${formatCount(line)}`, `${name} 第 ${formatCount(line)} 行`)
}

function raggedFault(found: number, width: number): Localized {
  const fix = found < width ? 'pad' : 'pad-and-cut'
  return say(
    `it has ${found} ${found === 1 ? 'field' : 'fields'}, not ${width}. Mend the line, check the separator, or set the "raggedLines" option to ${fix}.`,
    `该行有 ${found} 个字段，应为 ${width} 个。请修正该行、检查分隔符，或将 raggedLines 选项设为 ${fix}。`,
  )
}

/** Short lines under a wide header would otherwise make a batch far larger than its block. */
const MOST_CELLS = 1 << 20
const MOST_ROWS = 1 << 14

/** Blank fields past the last column are those of trailing separators, and lose nothing. */
function isRagged(block: Records, record: number, { least, most, raggedLines = 'reject' }: Shape): boolean {
  const found = block.widthOf(record)
  if (found < least) return raggedLines === 'reject'
  return found > most && raggedLines !== 'pad-and-cut' && !block.isBlankFrom(record, most)
}

/** The block's rows, a batch at a time. */
export function* rowsOf(block: Records, shape: Shape, isRow: (record: number) => boolean): Generator<Int32Array> {
  const most = Math.min(Math.ceil(MOST_CELLS / shape.most), MOST_ROWS, block.count)
  for (let record = 0; record < block.count;) {
    const records = new Int32Array(most)
    let count = 0
    for (; record < block.count && count < most; record++) if (isRow(record)) records[count++] = record
    if (count > 0) yield records.subarray(0, count)
  }
}

export function isSound(block: Records, record: number, shape: Shape): boolean {
  return !isRagged(block, record, shape) && (block.faults.size === 0 || !block.faults.has(record))
}

/** Reads the columns at `places` of these records. */
function batchOf(
  { file, shape, columns, parse }: Table,
  block: Records,
  records: Int32Array,
  places: readonly number[],
): Batch {
  const placeOf = (row: number): Localized => placeIn(file, block.lineOf(records[row]!))
  const unreadable = new Map<number, Localized>()
  for (let row = 0; row < records.length; row++) {
    const record = records[row]!
    if (isSound(block, record, shape)) continue
    const [place, fault] = [placeOf(row), block.faults.get(record) ?? raggedFault(block.widthOf(record), shape.most)]
    unreadable.set(row, say(`${place.en}: ${fault.en}`, `${place.zh}：${fault.zh}`))
  }
  const cells = places.map((place) => block.cells(records, place))
  const chosen = places.map((place) => columns[place]!)
  return parseBatch(records.length, cells, chosen, placeOf, unreadable, parse)
}

/** A delimited file is one part, of which nothing is known before it is read. */
export function readerOf(table: Table, found: Pick<FileReader, 'notes' | 'settled'>): FileReader {
  const { file, extent, split, shape, columns, isRow = () => true } = table
  return {
    ...found,
    columns: columns.map(({ schema }) => schema),
    parts: [{ bytes: file.size, boundsOf: () => ({}) }],
    async *read(places, parts) {
      if (parts?.length === 0) return
      for await (const block of readRecords(file, extent, split))
        for (const records of rowsOf(block, shape, (record) => isRow(block, record)))
          yield batchOf(table, block, records, places)
    },
  }
}
