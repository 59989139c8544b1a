// A sheet's rows, with each cell as canonical text.
import { isUtf8 } from 'node:buffer'
import { formatCount, say, writeAscii, type PenstockError } from '@penstock/core'
import { ByteBuffer } from '../columnar/byte-buffer.ts'
import { badFile } from '../errors.ts'
import { Row } from '../json/grid.ts'
import { Unexpected, WINDOW_BYTES } from '../json/window.ts'
import { MAX_RECORD_BYTES } from '../text/index.ts'
import { damaged, SAVE_AGAIN } from './archive.ts'
import { GENERAL, type Style } from './number-format.ts'
import { FIRST_TRUE_SERIAL, numberText, plainSerial, shortNumberEnd, writeSerial } from './numbers.ts'
import { SharedStrings } from './strings.ts'
import type { Sheet, Workbook } from './workbook.ts'
import { nameCode, XmlScanner } from './xml-scanner.ts'

export const MAX_COLUMNS = 16_384
export const MAX_ROWS = 1_048_576

/** What a cell is. */
export const TEXT = 0
export const NUMBER = 1
/** A boolean, a date or a time of day. */
export const TYPED = 2
/** Such as #N/A. */
export const ERROR = 3
/** A formula that no program has worked out. */
export const UNCALCULATED = 4
export const SPAN = 5

const DATA = nameCode('sheetData')
const ROW = nameCode('row')
const CELL = nameCode('c')
const VALUE = nameCode('v')
const INLINE = nameCode('is')
const FORMULA = nameCode('f')
const ROOT = nameCode('worksheet')
const LONGEST_SERIAL_TEXT = 40

/** A, B, ... Z, AA. */
export function columnLetters(place: number): string {
  return (place >= 26 ? columnLetters(Math.floor(place / 26) - 1) : '') + String.fromCharCode(0x41 + (place % 26))
}

function placeAt(bytes: Uint8Array, start: number): number {
  let place = 0
  for (let at = start; ((bytes[at]! | 0x20) - 0x61) >>> 0 < 26; at++) place = place * 26 + (bytes[at]! & 31)
  return place - 1
}

class NeedsStrings extends Error {}

export class SheetRows {
  /** The cells of the row that `next` found, by their columns. They lie in `texts`, which the caller empties. */
  readonly row = new Row(MAX_COLUMNS)
  readonly texts = new ByteBuffer(1 << 16)
  /** From 1, as Excel shows it. */
  number = 0
  finished = false

  readonly #workbook: Workbook
  readonly #sheet: Sheet
  readonly #scanner: XmlScanner
  readonly #strings: SharedStrings
  readonly #glance: boolean
  #needsStrings = false

  /** At a `glance`, shared strings are not looked up, since those of a late sheet lie at the end of a long table. */
  constructor(workbook: Workbook, sheet: Sheet, glance = false) {
    this.#glance = glance
    this.#workbook = workbook
    this.#sheet = sheet
    this.#scanner = new XmlScanner(workbook.archive.read(sheet.part))
    this.#strings = new SharedStrings(workbook.archive, workbook.stringsPart)
  }

  get isBlank(): boolean {
    const { count, starts, ends, kinds } = this.row
    for (let i = 0; i < count; i++) if (ends[i]! > starts[i]! || kinds[i] === UNCALCULATED) return false
    return true
  }

  /** Gets what `next` lacked. */
  async advance(least = WINDOW_BYTES): Promise<void> {
    if (this.finished) return
    if (this.#needsStrings) await this.#strings.readOn()
    else if (!(await this.#scanner.advance(least))) throw this.#tooLarge()
    this.#needsStrings = false
  }

  /** False at the end of the sheet, and when it must `advance`. */
  next(): boolean {
    const scanner = this.#scanner
    const { length } = this.texts
    let { at } = scanner
    try {
      for (; !this.finished; at = scanner.at) {
        const tag = scanner.tag()
        if (tag === ROW) return this.#readRow()
        this.finished = tag === -DATA || tag === -ROOT || ((tag === DATA || tag === ROOT) && scanner.isEmpty)
      }
    } catch (error) {
      this.#needsStrings = error instanceof NeedsStrings
      if (!this.#needsStrings && !scanner.ranOut(error)) {
        throw error instanceof Unexpected ? this.#damaged('is not valid XML') : error
      }
      scanner.at = at
      this.texts.length = length
    }
    return false
  }

  /** Takes the bytes that the rows since the last call point into. They are good until `next`. */
  takeTexts(): Uint8Array {
    const bytes = this.texts.contents()
    if (!isUtf8(bytes)) throw damaged(this.#workbook.archive.file, `sheet "${this.#sheet.name}" is not valid UTF-8`)
    this.texts.length = 0
    return bytes
  }

  async verify(): Promise<void> {
    await this.#scanner.drain()
    await this.#strings.verify()
  }

  async close(): Promise<void> {
    await Promise.all([this.#scanner.close(), this.#strings.close()])
  }

  #readRow(): true {
    const scanner = this.#scanner
    const number = scanner.r < 0 ? this.number + 1 : scanner.integerAt(scanner.r)
    if (number <= this.number) throw this.#damaged('is out of order')
    const most = this.texts.length + MAX_RECORD_BYTES
    this.row.count = 0
    let last = -1
    for (let tag = scanner.isEmpty ? -ROW : scanner.tag(); tag !== -ROW; tag = scanner.tag()) {
      if (tag === ROW) throw new Unexpected(scanner.at - 1)
      if (tag !== CELL) continue
      const place = scanner.r < 0 ? last + 1 : placeAt(scanner.bytes, scanner.r)
      if (place <= last || place >= MAX_COLUMNS) throw this.#damaged('has a cell out of place')
      last = place
      if (!scanner.isEmpty) this.#readCell(place)
      if (this.texts.length > most) throw this.#tooLarge()
    }
    this.number = number
    return true
  }

  #readCell(place: number): void {
    const scanner = this.#scanner
    const { texts, row } = this
    const style = this.#workbook.styles[scanner.s < 0 ? 0 : scanner.integerAt(scanner.s)] ?? GENERAL
    // The types are n, s, str, inlineStr, b, e and d.
    const type = scanner.t < 0 ? 0x6e : scanner.bytes[scanner.t]
    const isString = type === 0x69 || (type === 0x73 && scanner.bytes[scanner.t + 1] === 0x74)
    const start = texts.length
    let hasValue = false
    let hasFormula = false
    let isInline = false
    for (let tag = scanner.tag(); tag !== -CELL; tag = scanner.tag()) {
      if (tag === VALUE && !isInline) scanner.text(tag, texts)
      else if (tag === INLINE) {
        texts.length = start
        scanner.richText(tag, texts)
        isInline = true
      } else if (tag === CELL || tag < 0) throw new Unexpected(scanner.at - 1)
      else scanner.skip(tag)
      hasValue ||= tag === VALUE || isInline
      hasFormula ||= tag === FORMULA
    }
    let kind = TEXT
    if (!(isInline || (isString && hasValue))) {
      if (texts.length === start) return hasFormula ? row.add(place, start, start, UNCALCULATED) : undefined
      if (type === 0x73) this.#shared(start)
      else if (type === 0x65) kind = ERROR
      else if (type === 0x62) kind = this.#boolean(start)
      else if (type === 0x64) kind = this.#isoDate(start, style)
      else kind = this.#number(start, style)
    }
    row.add(place, start, texts.length, kind)
  }

  #stored(start: number): string {
    return String.fromCharCode(...this.texts.bytes.subarray(start, Math.min(this.texts.length, start + 400)))
  }

  #replace(start: number, ascii: string, kind: number): number {
    this.texts.reserve(ascii.length)
    this.texts.length = writeAscii(this.texts.bytes, start, ascii)
    return kind
  }

  #shared(start: number): void {
    if (this.#glance) return
    const { texts } = this
    const index = plainSerial(texts.bytes, start, texts.length)
    if (index >= this.#strings.count && !this.#strings.complete) throw new NeedsStrings()
    if (!Number.isInteger(index) || index >= this.#strings.count) throw this.#damaged('points to a missing string')
    texts.length = start
    this.#strings.copy(index, texts)
  }

  /** Stored as 1 and 0, or by some programs as words. */
  #boolean(start: number): number {
    const first = this.texts.bytes[start]!
    return this.#replace(start, first === 0x31 || (first | 0x20) === 0x74 ? 'true' : 'false', TYPED)
  }

  #isoDate(start: number, { kind }: Style): number {
    const text = this.#stored(start)
      .replace(/^T|^1899-12-3[01]T(?=\d)|Z$/g, '')
      .replace('T', ' ')
    return this.#replace(start, kind === 'date' ? text.replace(/ 00:00:00(?:\.0+)?$/, '') : text, TYPED)
  }

  #number(start: number, { kind, digits }: Style): number {
    const { texts } = this
    if (kind !== 'number') {
      const plain = plainSerial(texts.bytes, start, texts.length)
      const serial = Number.isNaN(plain) ? Number(this.#stored(start)) : plain
      texts.reserve(LONGEST_SERIAL_TEXT)
      const end = writeSerial(texts.bytes, start, serial, kind, this.#workbook.from1904)
      if (end >= 0) {
        texts.length = end
        return kind === 'duration' || (kind === 'time' && (serial < 0 || (serial >= 1 && serial < FIRST_TRUE_SERIAL)))
          ? SPAN
          : TYPED
      }
    }
    const end = shortNumberEnd(texts.bytes, start, texts.length)
    if (end >= 0) texts.length = end
    else {
      const text = numberText(this.#stored(start))
      if (text === undefined) return TEXT
      this.#replace(start, text, NUMBER)
    }
    if (digits === 0) return NUMBER
    const whole = this.#stored(start)
    return /^\d+$/.test(whole) ? this.#replace(start, whole.padStart(digits, '0'), TEXT) : NUMBER
  }

  #damaged(what: string): PenstockError {
    return damaged(this.#workbook.archive.file, `in sheet "${this.#sheet.name}", the row after ${this.number} ${what}`)
  }

  #tooLarge(): PenstockError {
    const [{ name }, row, limit] = [this.#sheet, formatCount(this.number), `${MAX_RECORD_BYTES / 2 ** 20} MiB`]
    const what = say(
      `in sheet "${name}", the row after ${row} is larger than the limit of ${limit}.`,
      `工作表 "${name}" 中第 ${row} 行之后的一行超过了 ${limit} 的上限。`,
    )
    return badFile(this.#workbook.archive.file, what, SAVE_AGAIN)
  }
}
