// What delimited formats share: lines split into fields, a block at a time, and the fields of one column as cells.
import { formatCount, newCells, PenstockError, say, type Cells, type Localized } from '@penstock/core'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'
import type { ReadOptions } from '../options.ts'
import type { Row } from './header.ts'
import { MAX_RECORD_BYTES, readText } from './input.ts'

export const LF = 0x0a
export const CR = 0x0d
export const BLOCK_BYTES = 1 << 20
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
      for (let at = start; at < start + this.lengths[field]!; at++) if (this.bytes[at] !== 0x20) return false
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

  /** The field at one place of each of these records; NULL where a record is too short. */
  cells(records: Int32Array, place: number): Cells {
    const { firsts, starts, lengths } = this
    const cells = newCells(this.bytes, records.length)
    for (let row = 0; row < records.length; row++) {
      const field = firsts[records[row]!]! + place
      if (field < firsts[records[row]! + 1]!) {
        cells.starts[row] = starts[field]!
        cells.lengths[row] = lengths[field]!
      } else cells.lengths[row] = -1
    }
    return cells
  }
}

/** Fills `records` from its bytes, which it may change, and gives how many it used. Only the last block ends a record. */
export type Splitter = (records: Records, isLast: boolean) => number

const SENTINEL = Buffer.of(LF)

/** A copy of the pieces, in the form that `Records` holds. */
export const blockOf = (pieces: readonly Uint8Array[]): Buffer => Buffer.concat([...pieces, SENTINEL])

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

function tooLong(file: InputFile, records: Records): PenstockError {
  if (records.openQuote !== undefined) return unclosedQuote(file, records.firstLine + records.openQuote)
  const [line, most] = [formatCount(records.firstLine), MAX_RECORD_BYTES >> 20]
  return badFile(file, say(`line ${line} is longer than ${most} MB.`, `第 ${line} 行超过了 ${most} MB。`))
}

/** Refuses a record of more fields than any table has, before their places fill the memory. */
export function checkWidth(file: Pick<InputFile, 'name'>, records: Records, nextField: number): void {
  if (nextField - records.firsts[records.count]! <= MAX_COLUMNS) return
  const [line, most] = [formatCount(records.lineOf(records.count)), formatCount(MAX_COLUMNS)]
  throw badFile(file, say(`line ${line} has more than ${most} fields.`, `第 ${line} 行的字段超过了 ${most} 个。`))
}

async function* afterLines(chunks: AsyncIterable<Buffer>, count: number): AsyncGenerator<Buffer> {
  let [left, last] = [count, 0]
  for await (const chunk of chunks) {
    let at = 0
    for (; at < chunk.length && (left > 0 || (last === CR && chunk[at] === LF)); last = chunk[at++]!)
      if (chunk[at] === CR || (chunk[at] === LF && last !== CR)) left--
    if (at === chunk.length) continue
    last = 0
    yield chunk.subarray(at)
  }
}

/** Where the last `count` lines start. */
function startOfLast(bytes: Buffer, count: number): number {
  let at = bytes.length
  for (let left = count; left > 0 && at > 0; left--) {
    if (bytes[at - 1] === LF) at--
    if (bytes[at - 1] === CR) at--
    while (at > 0 && bytes[at - 1] !== LF && bytes[at - 1] !== CR) at--
  }
  return at
}

async function* beforeLines(chunks: AsyncIterable<Buffer>, count: number): AsyncGenerator<Buffer> {
  let held: Buffer = Buffer.alloc(0)
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([held, chunk])
    held = bytes.subarray(Math.max(startOfLast(bytes, count), bytes.length - MAX_RECORD_BYTES))
    yield bytes.subarray(0, bytes.length - held.length)
  }
}

export type Extent = Pick<ReadOptions, 'encoding' | 'skipLines' | 'footerLines'>

/** The file's text without the lines that are skipped at either end. */
export function readBody(file: InputFile, { encoding, skipLines, footerLines }: Extent): AsyncGenerator<Buffer> {
  const text = skipLines ? afterLines(readText(file, encoding), skipLines) : readText(file, encoding)
  return footerLines ? beforeLines(text, footerLines) : text
}

/** Gives the same `Records` again and again, each time with the next block. */
export async function* readRecords(file: InputFile, extent: Extent, split: Splitter): AsyncGenerator<Records> {
  const records = new Records()
  let pieces: Buffer[] = []
  let [size, wanted, line] = [0, BLOCK_BYTES, (extent.skipLines ?? 0) + 1]
  for await (const chunk of readBody(file, extent)) {
    for (let at = 0; at < chunk.length;) {
      pieces.push(chunk.subarray(at, at + wanted - size))
      at += pieces.at(-1)!.length
      size += pieces.at(-1)!.length
      if (size < wanted) continue
      records.reset(blockOf(pieces), line)
      pieces = [records.bytes.subarray(split(records, false), size)]
      size = pieces[0]!.length
      if (size > MAX_RECORD_BYTES) throw tooLong(file, records)
      // Doubling keeps the work on a long record in proportion to its length.
      wanted = Math.min(Math.max(BLOCK_BYTES, size * 2), MAX_RECORD_BYTES + 2)
      line = records.lineOf(records.count)
      if (records.count > 0) yield records
    }
  }
  records.reset(blockOf(pieces), line)
  split(records, true)
  if (records.count > 0) yield records
}

export function placeIn({ name }: InputFile, line: number): Localized {
  return say(`${name}, line ${formatCount(line)}`, `${name} 第 ${formatCount(line)} 行`)
}

function raggedFault(found: number, width: number): Localized {
  const fix = found < width ? 'pad' : 'pad-and-cut'
  return say(
    `it has ${found} ${found === 1 ? 'field' : 'fields'}, not ${width}. Mend the line, check the separator, or set the "raggedLines" option to ${fix}.`,
    `该行有 ${found} 个字段，应为 ${width} 个。请修正该行、检查分隔符，或将 raggedLines 选项设为 ${fix}。`,
  )
}

export interface Rows {
  /** The records that are rows. */
  readonly records: Int32Array
  readonly unreadable: Map<number, Localized>
}

/** Blank fields past the last column are those of trailing separators, and lose nothing. */
export function rowsOf(
  file: InputFile,
  block: Records,
  width: number,
  raggedLines: ReadOptions['raggedLines'] = 'reject',
  isRow: (record: number) => boolean = () => true,
): Rows {
  const records = new Int32Array(block.count)
  const unreadable = new Map<number, Localized>()
  let count = 0
  for (let record = 0; record < block.count; record++) {
    if (!isRow(record)) continue
    const found = block.widthOf(record)
    const isRagged =
      found < width
        ? raggedLines === 'reject'
        : found > width && raggedLines !== 'pad-and-cut' && !block.isBlankFrom(record, width)
    if (isRagged || (block.faults.size > 0 && block.faults.has(record))) {
      const [place, fault] = [
        placeIn(file, block.lineOf(record)),
        block.faults.get(record) ?? raggedFault(found, width),
      ]
      unreadable.set(count, say(`${place.en}: ${fault.en}`, `${place.zh}：${fault.zh}`))
    }
    records[count++] = record
  }
  return { records: records.subarray(0, count), unreadable }
}

/** The characters that an option such as `\t` or `\x01` spells. */
export function unescapeOption(text: string): string {
  return text.replace(
    /\\(?:t|x([\da-f]{2})|u([\da-f]{4})|([0-3][0-7]{2}))/gi,
    (_, x?: string, u?: string, o?: string) =>
      String.fromCharCode(o ? Number.parseInt(o, 8) : Number.parseInt(x ?? u ?? '9', 16)),
  )
}

export function badSyntax(what: Localized): PenstockError {
  return new PenstockError('invalid', what, say('Change these options.', '请修改这些选项。'))
}

export function matchesAt(bytes: Uint8Array, at: number, wanted: Uint8Array): boolean {
  for (let i = 0; i < wanted.length; i++) if (bytes[at + i] !== wanted[i]) return false
  return true
}

/** By byte: 1 for those given. A negative one stands for none. */
export function byteSet(bytes: Iterable<number>): Uint8Array {
  const set = new Uint8Array(256)
  for (const byte of bytes) if (byte >= 0) set[byte] = 1
  return set
}
