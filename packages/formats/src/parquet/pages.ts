// The pages of a column chunk, checked and decompressed.
import { crc32 } from 'node:zlib'
import { say, viewOf } from '@penstock/core'
import { concatBytes } from '../columnar/byte-buffer.ts'
import { check, Damage } from '../columnar/damage.ts'
import type { RangeCursor } from '../columnar/ranges.ts'
import { decompress, type Codec } from '../compression.ts'
import { REWRITE } from './decoders.ts'
import { pageHeader, type Chunk, type PageHeader } from './metadata.ts'
import { decode } from './thrift.ts'

export interface Page {
  readonly header: PageHeader
  /** Version 2 keeps its levels apart from `body`. */
  readonly levels: Uint8Array
  readonly body: Uint8Array
}

const MAX_PAGE_BYTES = 512 << 20
/** A header does not say its length, and its statistics may hold whole values. */
const HEADER_GUESSES = [1 << 10, 64 << 10, 16 << 20]

async function readHeader(cursor: RangeCursor): Promise<PageHeader> {
  for (const guess of HEADER_GUESSES) {
    const bytes = await cursor.peek(guess)
    let decoded: [PageHeader, number]
    try {
      decoded = decode(pageHeader, bytes)
    } catch {
      continue
    }
    await cursor.take(decoded[1])
    return decoded[0]
  }
  throw new Damage()
}

async function inflate(codec: Codec, bytes: Uint8Array, size: number): Promise<Uint8Array> {
  const plain = await decompress(codec, bytes, size).catch(() => undefined)
  check(plain?.length === size)
  return plain
}

/** Hadoop puts the plain and the stored size before each block. Undefined if these bytes are not laid out so. */
function hadoopBlocks(bytes: Uint8Array, size: number): [block: Uint8Array, size: number][] | undefined {
  const view = viewOf(bytes)
  const blocks: [Uint8Array, number][] = []
  let [at, total] = [0, 0]
  while (at + 8 < bytes.length && total < size) {
    const [plain, stored] = [view.getUint32(at), view.getUint32(at + 4)]
    blocks.push([bytes.subarray(at + 8, (at += 8 + stored)), plain])
    total += plain
  }
  return at === bytes.length && total === size ? blocks : undefined
}

async function decompressed(codec: Chunk['codec'], bytes: Uint8Array, size: number): Promise<Uint8Array> {
  if (codec === 'none') return bytes
  if (size === 0) return bytes.subarray(0, 0)
  if (codec === 'lzo' || codec === 'UNKNOWN')
    throw new Damage(say('is compressed with LZO or an unknown codec.', '使用了 LZO 或未知的压缩方式。'), REWRITE)
  if (codec !== 'hadoop-lz4') return inflate(codec, bytes, size)
  // Early C++ writers gave this codec's number to a bare block.
  const pieces: Uint8Array[] = []
  for (const [block, plain] of hadoopBlocks(bytes, size) ?? [[bytes, size] as const])
    pieces.push(await inflate('lz4', block, plain))
  return concatBytes(pieces)
}

export async function readPage(cursor: RangeCursor, codec: Chunk['codec']): Promise<Page> {
  const header = await readHeader(cursor)
  const { plainBytes, storedBytes, checksum, dataV2 } = header
  if (Math.max(plainBytes, storedBytes) > MAX_PAGE_BYTES)
    throw new Damage(say('is damaged, or has a page of over 512 MB.', '已损坏，或含有超过 512 MB 的页。'))
  const stored = await cursor.take(storedBytes)
  if (checksum !== undefined && (crc32(stored) | 0) !== checksum)
    throw new Damage(say('has a page that does not match its checksum.', '含有与校验和不符的页。'))
  const levelBytes = dataV2 ? dataV2.repetitionBytes + dataV2.definitionBytes : 0
  check(levelBytes >= 0 && levelBytes <= Math.min(storedBytes, plainBytes))
  const bodyCodec = dataV2?.isCompressed === false ? 'none' : codec
  const body = await decompressed(bodyCodec, stored.subarray(levelBytes), plainBytes - levelBytes)
  return { header, levels: stored.subarray(0, levelBytes), body }
}
