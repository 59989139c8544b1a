// Compresses and decompresses whole blocks on the thread pool, for the formats that keep their data in blocks.
import { promisify } from 'node:util'
import * as zlib from 'node:zlib'

/** `deflate`, `snappy` and `lz4` are the bare forms, with no header or frame. */
export type Codec = 'deflate' | 'gzip' | 'zstd' | 'brotli' | 'snappy' | 'lz4' | 'lz4-frame'

interface Implementation {
  compress(bytes: Uint8Array): Promise<Uint8Array>
  decompress(bytes: Uint8Array, limit: number): Promise<Uint8Array>
}

/** The default, 6, takes half as long again, and encoded columns come out only about 2% smaller. */
const DEFLATE_LEVEL = 2
const LZ4_GREATEST_RATIO = 255
const LZ4_LARGEST_BLOCK = 4 << 20
const MAX_CHUNK_BYTES = 8 << 20

type ZlibCall = (bytes: Uint8Array, options: object, done: (error: Error | null, result: Buffer) => void) => void

function fromZlib(pack: ZlibCall, unpack: ZlibCall, options: object = {}): Implementation {
  // Each chunk of output is a trip to the pool and back, so one should do.
  const chunk = (size: number): number => Math.min(size + 1024, MAX_CHUNK_BYTES)
  return {
    // Some readers of zstd need the size in the frame.
    compress: (bytes) =>
      promisify(pack)(bytes, { ...options, chunkSize: chunk(bytes.length), pledgedSrcSize: bytes.length }),
    decompress: (bytes, limit) =>
      promisify(unpack)(bytes, { chunkSize: chunk(limit), maxOutputLength: Math.max(limit, 1) }),
  }
}

let snappyAddon: Promise<typeof import('snappy')> | undefined
let lz4Addon: Promise<typeof import('lz4-napi')> | undefined
const snappy = (): Promise<typeof import('snappy')> => (snappyAddon ??= import('snappy'))
const lz4 = (): Promise<typeof import('lz4-napi')> => (lz4Addon ??= import('lz4-napi'))

const CODECS: Readonly<Record<Codec, Implementation>> = {
  deflate: fromZlib(zlib.deflateRaw, zlib.inflateRaw, { level: DEFLATE_LEVEL }),
  gzip: fromZlib(zlib.gzip, zlib.gunzip, { level: DEFLATE_LEVEL }),
  zstd: fromZlib(zlib.zstdCompress, zlib.zstdDecompress),
  brotli: fromZlib(zlib.brotliCompress, zlib.brotliDecompress),
  snappy: {
    compress: async (bytes) => (await snappy()).compress(bytes),
    async decompress(bytes, limit) {
      within(snappySize(bytes), limit)
      return (await (await snappy()).uncompress(bytes, { asBuffer: true })) as Buffer
    },
  },
  // The addon keeps the room that a block needs in four bytes before it.
  lz4: {
    compress: async (bytes) => (await (await lz4()).compress(bytes)).subarray(4),
    async decompress(bytes, limit) {
      const sized = Buffer.allocUnsafe(4 + bytes.length)
      sized.writeUInt32LE(Math.min(limit, bytes.length * LZ4_GREATEST_RATIO))
      sized.set(bytes, 4)
      return (await lz4()).uncompress(sized)
    },
  },
  'lz4-frame': {
    compress: async (bytes) => (await lz4()).compressFrame(bytes),
    async decompress(bytes, limit) {
      const { end, room } = measureLz4Frame(bytes)
      // Writers fill every block but the last.
      within(room, 2 * limit + LZ4_LARGEST_BLOCK)
      return (await lz4()).decompressFrame(bytes.subarray(0, end))
    },
  },
}

/** `bytes` must not change until this resolves. */
export function compress(codec: Codec, bytes: Uint8Array): Promise<Uint8Array> {
  return CODECS[codec].compress(bytes)
}

/** Gives at most `limit` bytes, at any alignment. It rejects a block that is damaged or holds more. */
export async function decompress(codec: Codec, bytes: Uint8Array, limit: number): Promise<Uint8Array> {
  const result = await CODECS[codec].decompress(bytes, limit)
  within(result.length, limit)
  return new Uint8Array(result.buffer, result.byteOffset, result.length)
}

function within(size: number, limit: number): void {
  if (size > limit) throw new RangeError('A compressed block holds more than it should.')
}

/** A Snappy block starts with its size, which the addon would allocate unchecked. */
function snappySize(bytes: Uint8Array): number {
  let size = 0
  for (const [place, byte] of bytes.subarray(0, 5).entries()) {
    size += (byte & 0x7f) * 128 ** place
    if (byte < 0x80) break
  }
  return size
}

/** Where the first frame ends, and the most that its blocks can hold. */
function measureLz4Frame(bytes: Uint8Array): { end: number; room: number } {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const flags = view.getUint8(4)
  const largestBlock = 1 << (8 + 2 * ((view.getUint8(5) >> 4) & 7))
  const [hasDictionary, endsInChecksum, hasSize, blockChecksums] = [1, 4, 8, 16].map((flag) => (flags & flag) !== 0)
  let at = 7 + (hasSize ? 8 : 0) + (hasDictionary ? 4 : 0)
  let room = 0
  for (let header = view.getInt32(at, true); header !== 0; header = view.getInt32(at, true)) {
    const length = header & 0x7fffffff
    room += header < 0 ? length : Math.min(largestBlock, length * LZ4_GREATEST_RATIO)
    at += 4 + length + (blockChecksums ? 4 : 0)
  }
  return { end: at + 4 + (endsInChecksum ? 4 : 0), room }
}
