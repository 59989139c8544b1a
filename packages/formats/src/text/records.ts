// What delimited formats share: lines split into fields, a block at a time, and the fields of one column as cells.
import { formatCount, say, viewOf, type Cells, type Localized, type PenstockError } from '@penstock/core'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'
import type { Row } from './header.ts'
import { LF, SPACE } from './syntax.ts'

export const MAX_COLUMNS = 16_384

function grown(values: Int32Array): Int32Array {
  const longer = new Int32Array(values.length * 2)
  longer.set(values)
  return longer
}

/** The whole records of one block. A splitter fills it, and the next block reuses its room. */
export class Records {
  /** The block, and after it one line feed that is no part of it, at which every scan stops. */
  bytes: Buffer = Buffer.alloc(0)
  count = 0
  /** Of every field, record after record. A length of -1 is NULL. */
  starts: Int32Array = new Int32Array(1_024)
  lengths: Int32Array = new Int32Array(1_024)
  /** Each record's first field, and its line counted from `firstLine`. Both have an entry after the last record. */
  firsts: Int32Array = new Int32Array(256)
  lines: Int32Array = new Int32Array(256)
  firstLine = 1
  /** Why a record cannot be read, going on from its place. */
  readonly faults = new Map<number, Localized>()
  /** The line, counted from `firstLine`, of a quote that is still open at the end of the block. */
  openQuote: number | undefined
  /** By place, the memory of its cells. */
  private readonly rooms: Int32Array[] = []

  reset(bytes: Buffer, firstLine: number): void {
    this.bytes = bytes
    this.firstLine = firstLine
    this.count = 0
    this.openQuote = undefined
    this.faults.clear()
  }

  setField(field: number, start: number, length: number): void {
    if (field === this.starts.length) [this.starts, this.lengths] = [grown(this.starts), grown(this.lengths)]
    this.starts[field] = start
    this.lengths[field] = length
  }

  endRecord(nextField: number, nextLine: number): void {
    if (++this.count === this.firsts.length) [this.firsts, this.lines] = [grown(this.firsts), grown(this.lines)]
    this.firsts[this.count] = nextField
    this.lines[this.count] = nextLine
  }

  lineOf(record: number): number {
    return this.firstLine + this.lines[record]!
  }

  widthOf(record: number): number {
    return this.firsts[record + 1]! - this.firsts[record]!
  }

  /** Whether no field from this place on holds anything but spaces. */
  isBlankFrom(record: number, place: number): boolean {
    for (let field = this.firsts[record]! + place; field < this.firsts[record + 1]!; field++) {
      const start = this.starts[field]!
      for (let at = start; at < start + this.lengths[field]!; at++) if (this.bytes[at] !== SPACE) return false
    }
    return true
  }

  rows(most: number): Row[] {
    return Array.from({ length: Math.min(this.count, most) }, (_, record) =>
      Array.from({ length: Math.min(this.widthOf(record), MAX_COLUMNS + 1) }, (__, place) => {
        const field = this.firsts[record]! + place
        const [start, length] = [this.starts[field]!, this.lengths[field]!]
        return length < 0 ? null : this.bytes.toString('utf8', start, start + length)
      }),
    )
  }

  /** The field at one place of each of these records; NULL where one is too short. They last until that place's next. */
  cells(records: Int32Array, place: number): Cells {
    const { bytes, firsts, starts, lengths, rooms } = this
    const count = records.length
    if ((rooms[place]?.length ?? -1) < 2 * count) rooms[place] = new Int32Array(2 * count + (count >> 2))
    const [ownStarts, ownLengths] = [rooms[place]!.subarray(0, count), rooms[place]!.subarray(count, 2 * count)]
    for (let row = 0; row < count; row++) {
      const record = records[row]!
      const field = firsts[record]! + place
      const isThere = field < firsts[record + 1]!
      ownStarts[row] = isThere ? starts[field]! : 0
      ownLengths[row] = isThere ? lengths[field]! : -1
    }
    return { bytes, view: viewOf(bytes), count, starts: ownStarts, lengths: ownLengths }
  }
}

/** Fills `records` from its bytes, which it may change, and gives how many it used. Only the last block ends a record. */
export type Splitter = (records: Records, isLast: boolean) => number

/** A copy in the form that `Records` holds. */
export const blockOf = (bytes: Uint8Array): Buffer => Buffer.concat([bytes, Buffer.of(LF)])

export function unclosedQuote(file: Pick<InputFile, 'name'>, line: number): PenstockError {
  return badFile(
    file,
    say(
      `line ${formatCount(line)} opens a quote that is not closed at the end of a field.`,
      `第 ${formatCount(line)} 行的引号没有在字段末尾闭合。`,
    ),
    say(
      'Check that the file is whole. If quotes are ordinary characters in it, set the "quote" option to nothing (in a URL, ?quote=); if a backslash escapes them, set "escape".',
      '请确认文件完整。如果其中的引号只是普通字符，请将 quote 选项设为空（URL 中写作 ?quote=）；如果引号以反斜杠转义，请设置 escape。',
    ),
  )
}

/** Refuses a record of more fields than any table has, before their places fill the memory. */
export function checkWidth(file: Pick<InputFile, 'name'>, records: Records, nextField: number): void {
  if (nextField - records.firsts[records.count]! <= MAX_COLUMNS) return
  const [line, most] = [formatCount(records.lineOf(records.count)), formatCount(MAX_COLUMNS)]
  throw badFile(file, say(`line ${line} has more than ${most} fields.`, `第 ${line} 行的字段超过了 ${most} 个。`))
}
