// Where a sheet's table lies and what its columns are, from its first rows.
import { distinctNames } from '../columnar/names.ts'
import type { ReadSettings } from '../format.ts'
import { ColumnSample, SAMPLE_BYTES, SAMPLE_ROWS } from '../json/sample.ts'
import { asBuffer, findHeader, givenTypes, HEADER_ROWS, headerNote, nameColumns, plainColumn } from '../text/index.ts'
import { settleColumns, TypeGuess, type SettledColumns } from '../text/index.ts'
import { ERROR, NUMBER, SheetRows, SPAN, TEXT, TYPED } from './sheet-rows.ts'
import type { Sheet, Workbook } from './workbook.ts'

export interface Description extends SettledColumns {
  /** The sheet's column for each of `columns`. */
  readonly places: readonly number[]
  /** Data starts below this row. */
  readonly above: number
}

interface SampledRow {
  readonly number: number
  /** Four numbers for each cell: its place, start, end and kind. */
  readonly cells: Int32Array
}

interface Sample {
  readonly rows: readonly SampledRow[]
  readonly bytes: Buffer
  readonly whole: boolean
}

const SAMPLE_CELLS = 500_000

async function sampleOf(workbook: Workbook, sheet: Sheet, skipped: number): Promise<Sample> {
  const reader = new SheetRows(workbook, sheet)
  const { row, texts } = reader
  const rows: SampledRow[] = []
  let cellCount = 0
  try {
    while (!reader.finished && rows.length < SAMPLE_ROWS && cellCount < SAMPLE_CELLS && texts.length < SAMPLE_BYTES) {
      const { length } = texts
      if (!reader.next()) await reader.advance()
      else if (reader.number <= skipped || reader.isBlank) texts.length = length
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
function usedPlaces(rows: readonly SampledRow[], all: boolean): number[] {
  const used = new Set<number>()
  for (const { cells } of rows) {
    for (let at = 0; at < cells.length; at += 4)
      if (all || cells[at + 2]! > cells[at + 1]! || cells[at + 3] !== TEXT) used.add(cells[at]!)
  }
  return [...used].sort((a, b) => a - b)
}

function textsOf({ cells }: SampledRow, places: readonly number[], bytes: Buffer): string[] {
  const texts = new Map<number, string>()
  for (let at = 0; at < cells.length; at += 4)
    texts.set(cells[at]!, bytes.toString('utf8', cells[at + 1], cells[at + 2]))
  return places.map((place) => texts.get(place) ?? '')
}

function headerOf({ rows, bytes }: Sample, { own }: Workbook, settings: ReadSettings): SampledRow | undefined {
  if (own) return (settings.header ?? own.header) ? rows[0] : undefined
  const first = rows.slice(0, HEADER_ROWS)
  const places = usedPlaces(first, false)
  // A gap tells a title from what is below it.
  const spaced = first.flatMap((row, i) => (i > 0 && row.number > first[i - 1]!.number + 1 ? [undefined, row] : [row]))
  const texts = spaced.map((row) => (row ? textsOf(row, places, bytes) : []))
  const { header } = findHeader(texts, settings)
  return header === undefined ? undefined : spaced[header]
}

/** With no names to go by, an empty column must keep its place among the others. */
function placesInRange(used: readonly number[], known: number, fromFirst: boolean): number[] {
  const end = Math.max((used.at(-1) ?? -1) + 1, known)
  const start = fromFirst ? 0 : Math.min(used[0] ?? 0, known > 0 ? end - known : end)
  return Array.from({ length: end - start }, (_, i) => start + i)
}

function guessOf(sample: ColumnSample, bytes: Buffer, declared: boolean): [guess: TypeGuess, isSpan: boolean] {
  const guess = new TypeGuess()
  sample.show(guess, bytes, NUMBER, 'addNumber')
  sample.show(guess, bytes, TYPED, 'add')
  sample.show(guess, bytes, ERROR, 'add')
  // Digits that someone stored as text are meant as text, unless real numbers stand beside them.
  sample.show(guess, bytes, TEXT, declared || sample.has(NUMBER) ? 'add' : 'addString')
  const isSpan = sample.has(SPAN) && [...guess.kinds.keys()].every((kind) => kind === 'time')
  if (!isSpan) sample.show(guess, bytes, SPAN, 'add')
  return [guess, isSpan]
}

export async function describeSheet(workbook: Workbook, sheet: Sheet, settings: ReadSettings): Promise<Description> {
  const { skipLines = 0, expected = [] } = settings
  const sample = await sampleOf(workbook, sheet, skipLines)
  const { bytes, whole } = sample
  const isOwn = workbook.own !== undefined
  const header = headerOf(sample, workbook, settings)
  const above = header?.number ?? skipLines
  const data = sample.rows.filter(({ number }) => number > above)
  const used = usedPlaces(header ? [header, ...data] : data, isOwn)
  const places = header ? used : placesInRange(used, expected.length, isOwn)
  const titles = header ? textsOf(header, places, bytes) : places.map(() => '')
  const names = isOwn ? distinctNames(titles) : nameColumns(titles)

  const samples = new Map(places.map((place) => [place, new ColumnSample()]))
  for (const { number, cells } of data) {
    for (let at = 0; at < cells.length; at += 4) {
      const start = cells[at + 1]!
      const end = cells[at + 2]!
      if (end > start) samples.get(cells[at]!)!.add(cells[at + 3]!, start, end, number)
    }
  }
  const given = givenTypes(names, settings, !header)
  const guesses = places.map((place, i) => guessOf(samples.get(place)!, bytes, given[i]?.declared === true))
  const sampling = { whole, unit: 'row', byPlace: !header } as const
  const { columns, notes, settled } = settleColumns(
    names,
    guesses.map(([guess]) => guess),
    settings,
    sampling,
  )
  return {
    columns: columns.map((column, i) =>
      !given[i] && guesses[i]![1] ? plainColumn(names[i]!, { kind: 'duration', precision: 6 }) : column,
    ),
    notes: sample.rows.length > 0 ? [headerNote(header?.number, 'row'), ...notes] : notes,
    settled: { ...settled, ...(sample.rows.length > 0 && { header: header !== undefined }) },
    places,
    above,
  }
}
