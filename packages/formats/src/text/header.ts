// Where a table starts in a sheet or a file that people made, and what its columns are called.
import { formatCount, say, type Localized } from '@penstock/core'
import { distinctNames } from '../columnar/names.ts'
import type { ReadSettings } from '../format.ts'
import { kindOf } from './guess.ts'

export type Row = readonly (string | null)[]

export interface Header {
  /** The place of the row of names, if there is one. */
  readonly header: number | undefined
  readonly firstData: number
  /** Distinct. The last may be those of blank header cells, made up. */
  readonly names: string[]
}

/** How many rows `findHeader` needs. */
export const HEADER_ROWS = 100
const MOST_TITLE_ROWS = 30

export const isBlank = (cell: string | null | undefined): boolean => !cell?.trim()
const filled = (row: Row): number => row.filter((cell) => !isBlank(cell)).length
export const isTyped = (cell: string | null): boolean => (kindOf(cell ?? '') ?? 'text') !== 'text'

/** Trimmed and distinct: a blank third cell gives `column_3`, and a second `a` gives `a_2`. */
export function nameColumns(cells: Row): string[] {
  return distinctNames(cells.map((cell) => cell?.trim() ?? ''))
}

/** Whether these are the names that the columns of a file with no header get. */
export const areNumbered = (names: readonly string[]): boolean => names.every((name, i) => name === `column_${i + 1}`)

/** The length that most rows have; among equals, the first. */
export function usualLength(rows: readonly Row[]): number {
  const groups = Map.groupBy(rows, (row) => row.length)
  return [...groups].reduce((best, next) => (next[1].length > best[1].length ? next : best), [0, []])[0]
}

/** Of the cells of `row` that lie above numbers, dates or booleans, whether most are of another kind. */
function standsOut(row: Row, below: readonly Row[]): boolean {
  const votes = row.map((cell, i) => {
    const kinds = below.flatMap((other) => kindOf(other[i] ?? '') ?? [])
    const [own, typed] = [kindOf(cell ?? ''), kinds.filter((kind) => kind !== 'text')]
    if (own === undefined || typed.length <= kinds.length / 2) return 0
    // A code such as 007 above numbers is one of them.
    const blendsIn = own === 'text' ? !/\p{L}|[#%]/u.test(cell!) : typed.includes(own)
    return blendsIn ? -1 : 1
  })
  return votes.reduce((sum: number, vote) => sum + vote, 0) > 0
}

function hasYears(row: Row): boolean {
  const years = row.filter(isTyped).map(Number)
  const step = years[1]! - years[0]!
  const isRun = years.every((year, i) => year >= 1900 && year <= 2100 && year === years[0]! + i * step)
  return isRun && Math.abs(step) === 1
}

function looksLikeNames(row: Row, below: readonly Row[]): boolean {
  return !row.some(isTyped) || hasYears(row) || standsOut(row, below.slice(0, 20))
}

/** A title that happens to be one column's name is not enough. */
export function hasExpectedNames(row: Row, { expected = [] }: ReadSettings): boolean {
  const names = new Set(expected.map(({ name }) => name.trim().toLowerCase()))
  return filled(row) > names.size / 2 && row.every((cell) => isBlank(cell) || names.has(cell!.trim().toLowerCase()))
}

/** The row of names under titles, notes and group names; or `first`, if what follows it does not look like one. */
function belowTitles(rows: readonly Row[], first: number): number {
  const width = rows.reduce((most, row) => Math.max(most, filled(row)), 0)
  const usual = usualLength(rows.filter((row) => filled(row) > 0))
  const gap = rows.findIndex((row, i) => i > first && filled(row) === 0)
  const hasPreamble = gap > 0 && rows.slice(first, gap).every((row) => filled(row) < width && filled(row) <= 2)
  const isComment = (row: Row): boolean => row[0]?.startsWith('#') === true && row.length !== usual
  const isTitle = (row: Row, i: number): boolean => {
    if ((hasPreamble && i < gap) || isComment(row)) return true
    // A table's first name is often blank, above the labels of its rows.
    return filled(row) <= width / 2 && !(width === 2 && row.length === 2 && !isBlank(row[1]))
  }
  const at = rows.findIndex((row, i) => i >= first && !isTitle(row, i))
  if (at <= first || at > MOST_TITLE_ROWS) return first
  const [row, below] = [rows[at]!, rows.slice(at + 1, at + 21)]
  const cells = row.filter((cell) => !isBlank(cell))
  if (new Set(cells).size <= cells.length / 2) return first
  const isSure = hasYears(row) || (!row.some(isTyped) && standsOut(row, below))
  const isApart = filled(rows[at - 1]!) === 0 || isComment(rows[at - 1]!) || (filled(rows[first]!) === 1 && width > 2)
  return isSure || (isApart && !row.some(isTyped)) ? at : first
}

/** `rows` are the first ones, empty ones included. After `skipLines`, or with `header` off, no title is looked for. */
export function findHeader(rows: readonly Row[], settings: ReadSettings): Header {
  const first = rows.findIndex((row) => filled(row) > 0)
  let at = first
  let isHeader = settings.header ?? false
  if (first >= 0 && settings.header !== false) {
    const isKnown = hasExpectedNames(rows[first]!, settings)
    const { expected = [] } = settings
    const isOpen = !isKnown && (isHeader || expected.length === 0 || !areNumbered(expected.map(({ name }) => name)))
    if (isOpen && settings.skipLines === undefined) at = belowTitles(rows, first)
    isHeader ||= isKnown || at > first || (isOpen && looksLikeNames(rows[at]!, rows.slice(at + 1)))
  }
  if (isHeader && at >= 0) return { header: at, firstData: at + 1, names: nameColumns(rows[at]!) }
  const length = usualLength(rows.filter((row) => row.length > 1 || filled(row) > 0))
  return { header: undefined, firstData: 0, names: nameColumns(Array.from({ length }, () => null)) }
}

/** `line` is that of the header, from 1. */
export function headerNote(line: number | undefined, unit: 'line' | 'row' = 'line'): Localized {
  if (line === undefined)
    return say(
      'There is no header, so the columns are numbered. If there is one, set the "header" option.',
      '没有表头行，字段按序号命名。如果有表头行，请设置 header 选项。',
    )
  if (line === 1) return say(`The names of the columns are on ${unit} 1.`, '字段名位于第 1 行。')
  return say(
    `The names of the columns are on ${unit} ${formatCount(line)}, and what is above is skipped. The "skipLines" option overrides this.`,
    `字段名位于第 ${formatCount(line)} 行，其上方的内容已跳过。可用 skipLines 选项更改。`,
  )
}
