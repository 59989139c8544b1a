// What the end of a file says about the whole of it.
import { say, type Localized } from '@penstock/core'
import { ByteBuffer, concatBytes } from '../../columnar/byte-buffer.ts'
import { check, Damage } from '../../columnar/damage.ts'
import { badFile } from '../../errors.ts'
import type { InputFile } from '../../format.ts'
import {
  CALENDARS,
  codecOf,
  COMPRESSIONS,
  FOOTER,
  MAGIC,
  POSTSCRIPT,
  STATISTICS_SECTION,
  WRITERS,
  type Stripe,
} from '../layout.ts'
import { decode, type Message } from '../protobuf.ts'
import { typeTree, type TypeNode } from '../types.ts'
import { blocksOf, type Blocking } from './stream.ts'

/** Enough for the metadata of nearly every file, in one round trip. */
const FIRST_READ_BYTES = 64 << 10
export const MAX_METADATA_BYTES = 32 << 20
const USUAL_BLOCK_BYTES = 256 << 10
const MAX_BLOCK_BYTES = 64 << 20
const MAX_STRIPE_ROWS = 2 ** 31
const ACID_FIELDS = 'operation,originaltransaction,bucket,rowid,currenttransaction,row'

export interface Tail extends Blocking {
  /** For a small file, one that needs no more round trips. */
  readonly file: InputFile
  readonly root: TypeNode
  readonly stripes: readonly Stripe[]
  /** Encoded, for each stripe; or none. */
  readonly statistics: readonly Uint8Array[]
  readonly writer: number
  readonly writerVersion: number
  readonly software: string | undefined
  /** Days before 1582-10-15 are counted by the Julian calendar. */
  readonly isHybrid: boolean
}

/** The file, for reads that lie within `bytes`, which it has from `start`. */
export function fetched(file: InputFile, start: number, bytes: Uint8Array): InputFile {
  return {
    name: file.name,
    size: file.size,
    read: async (at, length) => bytes.subarray(at - start, at - start + length),
    stream: (at) => file.stream(at),
  }
}

export async function unpackMetadata(bytes: Uint8Array, blocking: Blocking): Promise<Uint8Array> {
  const whole = new ByteBuffer()
  for await (const block of blocksOf([bytes], blocking)) {
    whole.append(block)
    check(whole.length <= MAX_METADATA_BYTES)
  }
  return whole.contents()
}

const isMagic = (bytes: Uint8Array): boolean => Buffer.from(MAGIC).equals(bytes)

async function readPostscript(file: InputFile, end: Uint8Array): Promise<Message<typeof POSTSCRIPT>> {
  const bytes = end.subarray(Math.max(end.length - 1 - (end.at(-1) ?? 0), 0), -1)
  if (isMagic(bytes.subarray(-MAGIC.length))) return decode(POSTSCRIPT, bytes)
  if (!isMagic(await file.read(0, Math.min(MAGIC.length, file.size))))
    throw badFile(file, say('this is not an ORC file.', '不是 ORC 文件。'))
  try {
    // Hive 0.11 put the magic only at the start.
    const postscript = decode(POSTSCRIPT, bytes)
    check(postscript.footerLength && postscript.footerLength < file.size && postscript.compression !== undefined)
    return postscript
  } catch {
    throw badFile(file, say('this ORC file is cut short, or is still being written.', 'ORC 文件不完整，或仍在写入。'))
  }
}

function unsupported(file: InputFile, what: Localized): Error {
  const remedy = say(
    'Read its table through Hive, or write it again as plain ORC with zlib, snappy, zstd or lz4.',
    '请通过 Hive 读取该表，或用 zlib、snappy、zstd 或 lz4 压缩重新写为普通 ORC 文件。',
  )
  return badFile(file, what, remedy)
}

function blockingOf(file: InputFile, postscript: Message<typeof POSTSCRIPT>): Blocking {
  const { compression = 0, blockBytes = USUAL_BLOCK_BYTES, version = [0] } = postscript
  if (version[0] !== 0) {
    const name = version.join('.')
    throw unsupported(file, say(`Penstock cannot read ORC version ${name}.`, `Penstock 无法读取 ORC ${name} 版本。`))
  }
  const name = COMPRESSIONS[compression]
  check(name && (name === 'none' || blockBytes <= MAX_BLOCK_BYTES))
  if (name === 'lzo')
    throw unsupported(file, say('Penstock cannot read LZO compression.', 'Penstock 无法读取 LZO 压缩。'))
  return { codec: codecOf(name), blockBytes }
}

function checkContents(file: InputFile, { encryption, types = [] }: Message<typeof FOOTER>): void {
  // Without the keys, an encrypted column would read as its mask: NULLs, or other values.
  if (encryption?.variants)
    throw unsupported(file, say('this ORC file has encrypted columns.', '该 ORC 文件包含加密的字段。'))
  if (types[0]?.names?.join().toLowerCase() !== ACID_FIELDS) return
  throw badFile(
    file,
    say(
      'this file holds the changes of a transactional (ACID) Hive table, which are not its rows.',
      '该文件保存的是 Hive 事务（ACID）表的变更记录，而不是表的数据行。',
    ),
    say(
      'Copy the table in Hive to one that is not transactional, and read that.',
      '请先在 Hive 中将其复制为非事务表，再读取。',
    ),
  )
}

function checkedStripes({ stripes = [], rows: total }: Message<typeof FOOTER>, contentEnd: number): Stripe[] {
  let [end, sum] = [0, 0]
  const checked = stripes.map(({ offset = 0, indexLength = 0, dataLength = 0, footerLength = 0, rows = 0 }) => {
    check(offset >= end && rows <= MAX_STRIPE_ROWS && footerLength <= MAX_METADATA_BYTES)
    end = offset + indexLength + dataLength + footerLength
    sum += rows
    return { offset, indexLength, dataLength, footerLength, rows }
  })
  check(end <= contentEnd && sum === (total ?? sum))
  return checked
}

/** The rows can be read without statistics, so damage here only means that no stripe is skipped. */
async function stripeStatistics(bytes: Uint8Array, blocking: Blocking): Promise<readonly Uint8Array[]> {
  try {
    return decode(STATISTICS_SECTION, await unpackMetadata(bytes, blocking)).stripes ?? []
  } catch (error) {
    if (error instanceof Damage) return []
    throw error
  }
}

export async function readTail(file: InputFile): Promise<Tail> {
  const { size } = file
  let end = await file.read(Math.max(size - FIRST_READ_BYTES, 0), Math.min(size, FIRST_READ_BYTES))
  const postscript = await readPostscript(file, end)
  const { footerLength = 0, statisticsLength = 0, writerVersion = 0 } = postscript
  const blocking = blockingOf(file, postscript)
  const footerStart = size - 1 - end.at(-1)! - footerLength
  check(footerStart >= statisticsLength && footerLength <= MAX_METADATA_BYTES)
  const start = footerStart - (statisticsLength <= MAX_METADATA_BYTES ? statisticsLength : 0)
  if (size - start > end.length) end = concatBytes([await file.read(start, size - start - end.length), end])
  const fromEnd = (at: number, length: number): Uint8Array => end.subarray(end.length - size + at).subarray(0, length)
  const footer = decode(FOOTER, await unpackMetadata(fromEnd(footerStart, footerLength), blocking))
  checkContents(file, footer)
  const { writer = WRITERS.java, calendar, software } = footer
  const stripes = checkedStripes(footer, footerStart - statisticsLength)
  const statistics = await stripeStatistics(fromEnd(start, footerStart - start), blocking)
  return {
    ...blocking,
    file: size <= FIRST_READ_BYTES ? fetched(file, 0, end) : file,
    root: typeTree(footer.types ?? []),
    stripes,
    statistics: statistics.length === stripes.length ? statistics : [],
    writer,
    writerVersion,
    software,
    // Only the Java writer ever used the Julian calendar, and it did so before it began to say which it uses.
    isHybrid: calendar ? calendar === CALENDARS.hybrid : writer === WRITERS.java,
  }
}
