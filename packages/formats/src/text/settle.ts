// From what the cells have in common, and the user's options, to each column's type and spelling.
import { formatCount, listNames, MAX_DECIMAL_DIGITS, parseTypeText, say } from '@penstock/core'
import type { Localized, LogicalType } from '@penstock/core'
import type { ReadSettings } from '../format.ts'
import type { ReadOptions } from '../options.ts'
import type { Example, NumberSizes, TypeGuess, ValueKind } from './guess.ts'
import { SET_DATE_ORDER, SET_DECIMAL_MARK, shown } from './messages.ts'
import type { DateOrder, DecimalMark } from './spelling.ts'
import { plainColumn, type Marks, type TextColumn } from './text-column.ts'

export interface Sampling {
  /** Every row was seen, so no later value needs room. */
  readonly whole: boolean
  /** Files with semicolons mostly come from places that write decimal commas. */
  readonly delimiter?: string
  readonly unit?: 'line' | 'row'
  /** Columns have no names of their own, so `expected` is matched by place. */
  readonly byPlace?: boolean
}

export interface SettledColumns {
  readonly columns: TextColumn[]
  readonly notes: Localized[]
  readonly settled: Pick<ReadOptions, 'decimalMark' | 'dateOrder'>
}

/** A column that stays text, though it nearly has another type. */
interface Doubt {
  readonly example: Example
  readonly fix?: Localized
}

const TEXT: LogicalType = { kind: 'text' }
/** More decimals than this are those of a double, not of a measure or a price. */
const MOST_FIXED_DECIMALS = 12
const SPARE_DECIMALS = 4

/** The entry of that name, or else the only one that differs in letter case or padding. */
function named<Value>(entries: readonly (readonly [string, Value])[], names: readonly string[]): (Value | undefined)[] {
  const [exact, own] = [new Map(entries), new Set(names)]
  const fold = (name: string): string => name.trim().toLowerCase()
  const loose = new Map(entries.filter(([name]) => !own.has(name)).map(([name, value]) => [fold(name), value]))
  return names.map((name) => exact.get(name) ?? loose.get(fold(name)))
}

export interface GivenType {
  readonly type: LogicalType
  readonly declared: boolean
}

/** For each column, the type that `types` or else `expected` gives it. */
export function givenTypes(
  names: readonly string[],
  { types = {}, expected = [] }: ReadSettings,
  byPlace = false,
): (GivenType | undefined)[] {
  const declared = named(Object.entries(types), names)
  const entries = expected.map((column) => [column.name, column] as const)
  const known = byPlace ? expected : named(entries, names)
  return names.map((_, i) => {
    const type = declared[i] === undefined ? undefined : parseTypeText(declared[i])
    return type ? { type, declared: true } : known[i] && { type: known[i].type, declared: false }
  })
}

/** The mark that a column's own numbers prove. */
function ownMark({ sizes, hasComma, sureComma }: TypeGuess, { delimiter }: Sampling): DecimalMark | undefined {
  if (sizes.comma.refused) return sizes.point.refused ? undefined : 'point'
  return sizes.point.refused && (delimiter === ';' || (hasComma && sureComma)) ? 'comma' : undefined
}

function ownOrder({ refusedOrders: { dmy, mdy } }: TypeGuess): DateOrder | undefined {
  return dmy ? (mdy ? undefined : 'mdy') : mdy && 'dmy'
}

function agreed<Value>(values: readonly (Value | undefined)[]): Value | undefined {
  const [first, second] = new Set(values.filter((value) => value !== undefined))
  return second === undefined ? first : undefined
}

function numberType(guess: TypeGuess, sizes: NumberSizes, whole: boolean): LogicalType {
  const { scale, hasExponent } = sizes
  const varies = sizes.leastScale < scale
  const isLong = scale > MOST_FIXED_DECIMALS
  const isFloat = guess.hasNonFinite || (isLong && varies) || (hasExponent && (isLong || !whole || sizes.whole > 18))
  if (isFloat && sizes.fitsDouble) return { kind: 'float', bits: 64 }
  if (scale === 0 && !guess.hasNonFinite) {
    if (sizes.fitsInt64) return { kind: 'int', bits: 64 }
    if (guess.hasSpeltNumber && !hasExponent) return TEXT // Digits so many are an identifier.
  }
  const roomy = varies && !whole ? scale + SPARE_DECIMALS : scale
  const fits = Math.max(sizes.whole, 0) + roomy <= MAX_DECIMAL_DIGITS - (whole ? 0 : 2)
  return fits ? { kind: 'decimal', precision: MAX_DECIMAL_DIGITS, scale: roomy } : { kind: 'numeric' }
}

function inferNumbers(guess: TypeGuess, marks: Marks, whole: boolean): LogicalType | Doubt {
  const { twoWayNumber, sizes, hasComma } = guess
  const own = marks === 'comma' ? sizes.comma : sizes.point
  const isOpen = marks === 'unknown' || (marks === 'plain' && hasComma)
  if (own.refused) return { example: own.refused, fix: sizes.comma.refused ? undefined : SET_DECIMAL_MARK }
  return isOpen && twoWayNumber ? { example: twoWayNumber, fix: SET_DECIMAL_MARK } : numberType(guess, own, whole)
}

function inferType(
  guess: TypeGuess,
  { marks, dateOrder }: Omit<TextColumn, 'schema'>,
  whole: boolean,
): LogicalType | Doubt {
  const byCount = [...guess.kinds].sort(([, a], [, b]) => b.count - a.count)
  const [kind, usual] = byCount.find(([own]) => own !== 'text') ?? []
  if (!kind || !usual) return TEXT
  const odd = byCount.find(([own]) => own !== kind)?.[1]
  if (odd) return odd.count <= usual.count && !/^[+\d]\d+$/.test(odd.text) ? { example: odd } : TEXT
  if (kind === 'number') return inferNumbers(guess, marks, whole)
  if (guess.hasNonFinite) return TEXT
  return kind === 'boolean' ? { kind } : inferTimes(guess, kind, dateOrder)
}

function inferTimes(guess: TypeGuess, kind: ValueKind, order: DateOrder | undefined): LogicalType | Doubt {
  const { refusedOrders, twoWayDate } = guess
  const refused = order ? refusedOrders[order] : refusedOrders.dmy
  if (refused) return { example: refused }
  if (!order && twoWayDate) return { example: twoWayDate, fix: SET_DATE_ORDER }
  const precision = guess.hasNanos ? 9 : 6
  if (kind === 'time' || kind === 'instant') return { kind, precision }
  return guess.hasClock ? { kind: 'timestamp', precision } : { kind: 'date' }
}

function doubtNote(name: string, { example: { text, line }, fix }: Doubt, unit = 'line'): Localized {
  const at = line ? say(` on ${unit} ${formatCount(line)}`, `第 ${formatCount(line)} 行的 `) : say('', ' ')
  const remedy = fix ?? say('', '')
  return say(
    `Column ${name} is read as text, because ${shown(text)}${at.en} ${fix ? 'can be read two ways' : 'is unlike its other values'}. ${remedy.en}`.trim(),
    `字段 ${name} 按文本读取，因为${at.zh}${shown(text)} ${fix ? '有两种读法' : '与其他值的类型不同'}。${remedy.zh}`,
  )
}

function spellingNotes(columns: readonly TextColumn[], guesses: readonly TypeGuess[]): Localized[] {
  const note = (fits: (column: TextColumn, guess: TypeGuess) => unknown, en: string, zh: string): Localized[] => {
    const those = columns.filter((column, i) => column.schema.type.kind !== 'text' && fits(column, guesses[i]!))
    const names = listNames(those.map(({ schema }) => schema.name))
    return those.length > 0 ? [say(`${en}: ${names}.`, `${zh}：${names}。`)] : []
  }
  const ordered = (order: DateOrder) => (column: TextColumn, guess: TypeGuess) =>
    column.dateOrder === order && (guess.twoWayDate ?? ownOrder(guess))
  return [
    ...note(
      ({ marks }, guess) => marks === 'comma' && (guess.twoWayNumber ?? guess.sizes.point.refused),
      'Numbers are written as in 1.234,5',
      '以下字段的数字写法形如 1.234,5',
    ),
    ...note(
      ({ marks }, guess) => marks === 'point' && guess.hasComma,
      'Numbers are written as in 1,234.5',
      '以下字段的数字写法形如 1,234.5',
    ),
    ...note(ordered('dmy'), 'Dates have the day first', '以下字段的日期是日在前'),
    ...note(ordered('mdy'), 'Dates have the month first', '以下字段的日期是月在前'),
  ]
}

function strayTypesNotes(names: readonly string[], { types = {} }: ReadSettings): Localized[] {
  const keys = Object.keys(types)
  const used = new Set(named(Object.entries(Object.fromEntries(keys.map((key) => [key, key]))), names))
  const stray = listNames(keys.filter((key) => !used.has(key)))
  if (stray === '') return []
  return [
    say(`The "types" option names no column of this file: ${stray}.`, `types 选项中的字段不在此文件中：${stray}。`),
  ]
}

/** Three decimals in a type that is already known settle what 1.234 is. */
function holdsThousandths(type: LogicalType): boolean {
  return type.kind === 'float' || type.kind === 'numeric' || (type.kind === 'decimal' && type.scale >= 3)
}

/** A column's own cells say how it is spelt. Where they leave it open, the file's other columns do. */
export function settleColumns(
  names: readonly string[],
  guesses: readonly TypeGuess[],
  settings: ReadSettings,
  sampling: Sampling,
): SettledColumns {
  const given = givenTypes(names, settings, sampling.byPlace)
  const witnesses = guesses.filter(({ kinds }, i) => (given[i] ? given[i].type.kind !== 'text' : kinds.size === 1))
  const spelt = witnesses.filter((guess) => guess.hasSpeltNumber)
  const decimalMark = settings.decimalMark ?? agreed(spelt.map((guess) => ownMark(guess, sampling)))
  const dateOrder = settings.dateOrder ?? agreed(witnesses.map(ownOrder))
  const notes = strayTypesNotes(names, settings)

  const hintsAtComma = spelt.some(({ sizes }) => sizes.point.refused)
  // Between commas, 1.234 has a decimal point. Elsewhere it may not, above all beside numbers such as 300 or 2,5.
  const doubtsPoints = ({ sizes }: TypeGuess): boolean =>
    sampling.delimiter === ';' || (sampling.delimiter !== ',' && (hintsAtComma || sizes.point.leastScale === 0))
  const marksOf = (guess: TypeGuess, known: GivenType | undefined): Marks => {
    if (guess.kinds.has('number') && !guess.hasSpeltNumber) return 'plain'
    const isMixed = guess.sizes.point.refused && guess.sizes.comma.refused
    const mark = settings.decimalMark ?? (isMixed ? 'unknown' : (ownMark(guess, sampling) ?? decimalMark))
    const isKnown = known && !known.declared && holdsThousandths(known.type)
    return mark ?? (!isKnown && doubtsPoints(guess) ? 'unknown' : 'plain')
  }
  const columns = names.map((name, i): TextColumn => {
    const [guess, known] = [guesses[i]!, given[i]]
    const isMixed = guess.refusedOrders.dmy && guess.refusedOrders.mdy
    const spelling = {
      declared: known?.declared ?? false,
      marks: marksOf(guess, known),
      dateOrder: settings.dateOrder ?? (isMixed ? undefined : (ownOrder(guess) ?? dateOrder)),
    }
    const type: LogicalType | Doubt = known?.type ?? inferType(guess, spelling, sampling.whole)
    if ('example' in type) notes.push(doubtNote(name, type, sampling.unit))
    return { ...plainColumn(name, 'example' in type ? TEXT : type), ...spelling }
  })
  notes.push(...spellingNotes(columns, guesses))
  return { columns, notes, settled: { ...(decimalMark && { decimalMark }), ...(dateOrder && { dateOrder }) } }
}

/** Whether more cells could still tell a column's type, or how its numbers or dates are spelt. */
export function needsCells(given: readonly (GivenType | undefined)[], guesses: readonly TypeGuess[]): boolean {
  return guesses.some((guess, i) => {
    const kind = given[i]?.type.kind
    if (kind === 'date' || kind === 'timestamp' || kind === 'instant')
      return guess.kinds.size === 0 || (guess.twoWayDate !== undefined && !ownOrder(guess))
    const hasFractions = kind === 'decimal' || kind === 'numeric' || kind === 'float'
    const isOpen = !guess.sizes.comma.refused && !guess.sureComma
    return kind === undefined || (isOpen && (hasFractions || (kind === 'int' && guess.twoWayNumber !== undefined)))
  })
}
