// What a column's sampled cells have in common.
import { floatText, parseDateTime, parseNumber, sameNumber, type Cells } from '@penstock/core'
import { cellReader } from './parse.ts'
import { NumberScanner, POINT, SAFE_DIGITS, TimeScanner } from './scan.ts'
import { NON_FINITE, plainDate, plainNumber, type DateOrder, type DecimalMark } from './spelling.ts'

export type ValueKind = 'number' | 'boolean' | 'date' | 'instant' | 'time' | 'text'

export interface Example {
  readonly text: string
  readonly line?: number
}

const INT64_LIMIT = 2n ** 63n
/** With this many more cells of text than of anything else, a column needs no further look. */
const ENOUGH_TEXT = 50
/** No number or date is longer. */
const LONGEST = 1_100
/** As in 3,05 or 0,125 or 1.234,5 or 1,5E3, which no list of numbers would hold. */
const SURE_COMMA = /,0\d|^-?0,\d{3}|\d[^\d,]\d{3},|,\d+e/i

/** The sizes of a column's numbers, when they are read with one decimal mark. */
export class NumberSizes {
  whole = 0
  scale = 0
  leastScale = Infinity
  hasExponent = false
  fitsInt64 = true
  /** Each is the shortest text of a double. */
  fitsDouble = true
  /** The first cell that is a number only with the other mark. */
  refused: Example | undefined

  addSize(whole: number, scale: number): void {
    if (whole > this.whole) this.whole = whole
    if (scale > this.scale) this.scale = scale
    if (scale < this.leastScale) this.leastScale = scale
  }

  add(plain: string): void {
    const [, whole = '', part = '', power] = /^-?(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(plain) ?? []
    const shift = Number(power ?? 0)
    this.addSize(whole.length + shift, Math.max((power ? part.replace(/0+$/, '') : part).length - shift, 0))
    this.hasExponent ||= power !== undefined
    if (whole.length + shift > 18)
      this.fitsInt64 &&= !power && !part && BigInt(plain) < INT64_LIMIT && BigInt(plain) >= -INT64_LIMIT
    if (this.fitsDouble && (power || whole.length + part.length > SAFE_DIGITS)) {
      const shortest = floatText(Number(plain), 64)
      this.fitsDouble = shortest === plain || sameNumber(parseNumber(plain), parseNumber(shortest))
    }
  }
}

const number = new NumberScanner()
const time = new TimeScanner()

export class TypeGuess {
  readonly kinds = new Map<ValueKind, Example & { count: number }>()
  readonly sizes: Readonly<Record<DecimalMark, NumberSizes>> = { point: new NumberSizes(), comma: new NumberSizes() }
  /** The first number whose value depends on the decimal mark, such as 1.234. */
  twoWayNumber: Example | undefined
  /** Some number has a comma that is surely one of a number's marks, rather than one between a list's items. */
  sureComma = false
  hasComma = false
  hasNonFinite = false
  /** Some number came from text, rather than from a cell that its file calls a number. */
  hasSpeltNumber = false
  /** The first date that rules each order out. */
  readonly refusedOrders: Partial<Record<DateOrder, Example>> = {}
  twoWayDate: Example | undefined
  hasClock = false
  hasNanos = false
  private textLead = 0

  /** A cell that may be anything. */
  add(given: string, line?: number): void {
    const text = given.trim()
    if (text === '' || this.textLead > ENOUGH_TEXT) return
    const example = { text, line }
    if (/^(?:true|false)$/i.test(text)) this.count('boolean', example)
    else if (NON_FINITE.test(text)) this.hasNonFinite = true
    else if (text.length > LONGEST || !(this.addSpeltNumber(example) || this.addTime(example)))
      this.count('text', example)
  }

  /** A cell that its file calls text, as a JSON string: it may still be a date or a time. */
  addString(text: string, line?: number): void {
    const example = { text, line }
    if (this.textLead <= ENOUGH_TEXT && (text.length > LONGEST || !this.addTime(example))) this.count('text', example)
  }

  /** A cell that its file calls a number, in JSON's spelling. */
  addNumber(text: string, line?: number): void {
    this.count('number', { text, line })
    this.sizes.point.add(text)
    if (text.includes('.')) this.sizes.comma.refused ??= { text, line }
    else this.sizes.comma.add(text)
  }

  /** As the method that `as` names does with each, but with no string made for the usual values. */
  addCells(cells: Cells, lines?: ArrayLike<number>, as: 'add' | 'addString' | 'addNumber' = 'add'): void {
    const { bytes, count, starts, lengths } = cells
    const textAt = cellReader(cells)
    for (let row = 0; row < count && this.textLead <= ENOUGH_TEXT; row++) {
      if (lengths[row]! < 0) continue
      const [start, end] = [starts[row]!, starts[row]! + lengths[row]!]
      const known = as !== 'addString' && this.addKnownNumber(bytes, start, end, as === 'add')
      if (!known && !this.addKnownDate(bytes, start, end)) this[as](textAt(row), lines?.[row])
    }
  }

  private count(kind: ValueKind, example: Example): void {
    const seen = this.kinds.get(kind)
    if (seen) seen.count++
    else this.kinds.set(kind, { ...example, count: 1 })
    this.textLead += kind === 'text' ? 1 : -1
  }

  /** Takes a plain number that teaches nothing but its size. */
  private addKnownNumber(bytes: Uint8Array, start: number, end: number, isSpelt: boolean): boolean {
    const seen = this.kinds.get('number')
    if (!seen || !number.scan(bytes, start, end, POINT)) return false
    const { whole, scale } = number
    const { point, comma } = this.sizes
    if (whole > 18 || (point.fitsDouble && whole + scale > SAFE_DIGITS) || (scale > 0 && !comma.refused)) return false
    point.addSize(whole, scale)
    comma.addSize(whole, scale)
    this.hasSpeltNumber ||= isSpelt
    seen.count++
    this.textLead--
    return true
  }

  private addKnownDate(bytes: Uint8Array, start: number, end: number): boolean {
    const seen = time.scanDate(bytes, start, end) && this.kinds.get(time.zoned ? 'instant' : 'date')
    if (!seen) return false
    this.hasClock ||= time.hasClock
    this.hasNanos ||= time.nanos % 1_000 !== 0
    seen.count++
    this.textLead--
    return true
  }

  private addSpeltNumber(example: Example): boolean {
    const { text } = example
    const plain = { point: plainNumber(text, 'point'), comma: plainNumber(text, 'comma') }
    if (plain.point === undefined && plain.comma === undefined) return false
    if (/^(?:[12]?\d?\d\.){3}[12]\d\d$/.test(text)) return false // A network address.
    this.count('number', example)
    this.hasSpeltNumber = true
    for (const mark of ['point', 'comma'] as const) {
      if (plain[mark] === undefined) this.sizes[mark].refused ??= example
      else this.sizes[mark].add(plain[mark])
    }
    if (plain.point && plain.comma && plain.point !== plain.comma) this.twoWayNumber ??= example
    this.hasComma ||= text.includes(',')
    this.sureComma ||= plain.point === undefined && SURE_COMMA.test(text)
    return true
  }

  private addTime(example: Example): boolean {
    const { text } = example
    const fraction = /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.(\d{1,9}))?$/.exec(text)
    if (fraction) {
      this.hasNanos ||= /[1-9]/.test(fraction[1]?.slice(6) ?? '')
      this.count('time', example)
      return true
    }
    const dayFirst = plainDate(text, 'dmy')
    if (dayFirst === undefined) return false
    const monthFirst = plainDate(text, 'mdy')!
    const [dmy, mdy] = [parseDateTime(dayFirst), parseDateTime(monthFirst)]
    const moment = dmy ?? mdy
    if (!moment || moment.cut) return false
    if (!dmy) this.refusedOrders.dmy ??= example
    else if (!mdy) this.refusedOrders.mdy ??= example
    else if (dmy.seconds !== mdy.seconds) this.twoWayDate ??= example
    this.hasClock ||= dayFirst.includes(' ')
    this.hasNanos ||= moment.nanos > 0
    this.count(moment.zoned ? 'instant' : 'date', example)
    return true
  }
}

/** What one cell looks like; undefined for a blank one. */
export function kindOf(text: string): ValueKind | undefined {
  const guess = new TypeGuess()
  guess.add(text)
  return guess.kinds.keys().next().value
}
