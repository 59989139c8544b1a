// A sheet's first rows, and its last.
import { SAMPLE_BYTES } from '../json/sample.ts'
import { asBuffer } from '../text/index.ts'
import { SheetRows, TEXT } from './sheet-rows.ts'
import type { Sheet, Workbook } from './workbook.ts'

export interface SampledRow {
  readonly number: number
  /** Four numbers for each cell: its place, start, end and kind. */
  readonly cells: Int32Array
}

export interface Sample {
  readonly rows: readonly SampledRow[]
  readonly bytes: Buffer
  readonly whole: boolean
}

export const SAMPLE_ROWS = 100_000
const SAMPLE_CELLS = 500_000

export async function sampleOf(workbook: Workbook, sheet: Sheet, above: number, below: number): Promise<Sample> {
  const reader = new SheetRows(workbook, sheet)
  const { row, texts } = reader
  const rows: SampledRow[] = []
  let cellCount = 0
  try {
    while (!reader.finished && rows.length < SAMPLE_ROWS && cellCount < SAMPLE_CELLS && texts.length < SAMPLE_BYTES) {
      const { length } = texts
      if (!reader.next()) await reader.advance()
      else if (reader.number <= above || reader.number >= below || reader.isBlank) texts.length = length
      else {
        const cells = new Int32Array(row.count * 4)
        for (let i = 0; i < row.count; i++) {
          cells[4 * i] = row.places[i]!
          cells[4 * i + 1] = row.starts[i]!
          cells[4 * i + 2] = row.ends[i]!
          cells[4 * i + 3] = row.kinds[i]!
        }
        rows.push({ number: reader.number, cells })
        cellCount += row.count
      }
    }
    return { rows, bytes: asBuffer(reader.takeTexts()), whole: reader.finished }
  } finally {
    await reader.close()
  }
}

/** The sheet's columns that have something in these rows, in order. */
export function usedPlaces(rows: readonly SampledRow[], all: boolean): number[] {
  const used = new Set<number>()
  for (const { cells } of rows) {
    for (let at = 0; at < cells.length; at += 4)
      if (all || cells[at + 2]! > cells[at + 1]! || cells[at + 3] !== TEXT) used.add(cells[at]!)
  }
  return [...used].sort((a, b) => a - b)
}

export function textsOf({ cells }: SampledRow, places: readonly number[], bytes: Buffer): string[] {
  const texts = new Map<number, string>()
  for (let at = 0; at < cells.length; at += 4)
    texts.set(cells[at]!, bytes.toString('utf8', cells[at + 1], cells[at + 2]))
  return places.map((place) => texts.get(place) ?? '')
}

/** The first of the last `count` rows, up to the last that has something. It takes a pass over the sheet. */
export async function footerStart(workbook: Workbook, sheet: Sheet, count: number): Promise<number> {
  if (count === 0) return Infinity
  const reader = new SheetRows(workbook, sheet)
  let last = 0
  try {
    while (!reader.finished) {
      if (!reader.next()) await reader.advance()
      else if (!reader.isBlank) last = reader.number
      reader.texts.length = 0
    }
    return last - count + 1
  } finally {
    await reader.close()
  }
}
