// Where a sheet's table lies and what its columns are, from its first rows.
import { listNames, say, type Localized } from '@penstock/core'
import { distinctNames } from '../columnar/names.ts'
import type { ReadSettings } from '../format.ts'
import { ColumnSample } from '../json/sample.ts'
import {
  findHeader,
  givenTypes,
  HEADER_ROWS,
  headerNote,
  nameColumns,
  plainColumn,
  sampleNote,
  settleColumns,
  totalNote,
  TypeGuess,
} from '../text/index.ts'
import type { SettledColumns, TextColumn } from '../text/index.ts'
import { footerStart, sampleOf, textsOf, usedPlaces, type Sample, type SampledRow } from './sample.ts'
import { ERROR, NUMBER, SPAN, TEXT, TYPED } from './sheet-rows.ts'
import type { Sheet, Workbook } from './workbook.ts'

export interface Description extends SettledColumns {
  /** The sheet's column for each of `columns`. */
  readonly places: readonly number[]
  /** Data lies between these rows. */
  readonly above: number
  readonly below: number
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

/** Names the columns that look like numbers, but have only text cells. */
function storedAsTextNotes(
  columns: readonly TextColumn[],
  samples: readonly ColumnSample[],
  bytes: Buffer,
): Localized[] {
  const found = columns.filter(({ schema, declared }, i) => {
    if (declared || schema.type.kind !== 'text' || samples[i]!.has(NUMBER)) return false
    const guess = new TypeGuess()
    samples[i]!.show(guess, bytes, TEXT, 'add')
    return guess.kinds.size === 1 && guess.kinds.has('number')
  })
  if (found.length === 0) return []
  const names = listNames(found.map(({ schema }) => schema.name))
  return [
    say(
      `Numbers that are stored as text stay text, in: ${names}. The "types" option overrides this.`,
      `以下字段中以文本形式存储的数字仍按文本读取：${names}。可用 types 选项更改。`,
    ),
  ]
}

/** Where the sample stopped, or else whether the table ends with its totals. */
function endNotes({ bytes, whole }: Sample, data: readonly SampledRow[], places: readonly number[]): Localized[] {
  if (!whole) return [sampleNote(data.length)]
  const last = data.at(-1)
  const note = last && totalNote(textsOf(last, places, bytes).find(Boolean) ?? '', last.number, 'row')
  return note ? [note] : []
}

export async function describeSheet(workbook: Workbook, sheet: Sheet, settings: ReadSettings): Promise<Description> {
  const { skipLines = 0, footerLines = 0, expected = [] } = settings
  const below = await footerStart(workbook, sheet, footerLines)
  const sample = await sampleOf(workbook, sheet, skipLines, below)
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
  const asText = storedAsTextNotes(columns, [...samples.values()], bytes)
  return {
    columns: columns.map((column, i) =>
      !given[i] && guesses[i]![1] ? plainColumn(names[i]!, { kind: 'duration', precision: 6 }) : column,
    ),
    notes:
      sample.rows.length > 0
        ? [headerNote(header?.number, 'row'), ...notes, ...asText, ...endNotes(sample, data, places)]
        : notes,
    settled: { ...settled, ...(sample.rows.length > 0 && { header: header !== undefined }) },
    places,
    above,
    below,
  }
}
