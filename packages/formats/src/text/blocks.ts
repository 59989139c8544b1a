// A delimited file as blocks of whole records.
import { formatCount, say, type PenstockError } from '@penstock/core'
import { badFile } from '../errors.ts'
import type { InputFile } from '../format.ts'
import type { ReadOptions } from '../options.ts'
import { MAX_RECORD_BYTES, readText } from './input.ts'
import { Records, unclosedQuote, type Splitter } from './records.ts'
import { CR, LF } from './syntax.ts'

export const BLOCK_BYTES = 1 << 20

function tooLong(file: InputFile, records: Records): PenstockError {
  if (records.openQuote !== undefined) return unclosedQuote(file, records.firstLine + records.openQuote)
  const [line, most] = [formatCount(records.firstLine), MAX_RECORD_BYTES >> 20]
  return badFile(file, say(`line ${line} is longer than ${most} MB.`, `第 ${line} 行超过了 ${most} MB。`))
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
export function readBody(
  file: InputFile,
  { encoding, skipLines, footerLines }: Extent,
  onEncoding?: (name: string) => void,
): AsyncGenerator<Buffer> {
  const whole = readText(file, encoding, onEncoding)
  const text = skipLines ? afterLines(whole, skipLines) : whole
  return footerLines ? beforeLines(text, footerLines) : text
}

/** Gives the same `Records` again and again, each time with the next block in the same memory. */
export async function* readRecords(file: InputFile, extent: Extent, split: Splitter): AsyncGenerator<Records> {
  const records = new Records()
  let room = Buffer.allocUnsafeSlow(BLOCK_BYTES + 1)
  let [size, wanted, line] = [0, BLOCK_BYTES, (extent.skipLines ?? 0) + 1]
  const splitBlock = (isLast: boolean): number => {
    room[size] = LF
    records.reset(room.subarray(0, size + 1), line)
    return split(records, isLast)
  }
  for await (const chunk of readBody(file, extent)) {
    for (let at = 0; at < chunk.length;) {
      const copied = chunk.copy(room, size, at, Math.min(at + wanted - size, chunk.length))
      at += copied
      size += copied
      if (size < wanted) continue
      const rest = room.subarray(splitBlock(false), size)
      if (rest.length > MAX_RECORD_BYTES) throw tooLong(file, records)
      if (records.count > 0) yield records
      line = records.lineOf(records.count)
      // Doubling keeps the work on a long record in proportion to its length.
      wanted = Math.min(Math.max(BLOCK_BYTES, rest.length * 2), MAX_RECORD_BYTES + 2)
      if (wanted >= room.length) room = Buffer.allocUnsafeSlow(wanted + 1)
      size = rest.copy(room)
    }
  }
  splitBlock(true)
  if (records.count > 0) yield records
}
