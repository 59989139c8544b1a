// A stripe's streams while it is written. Full blocks are compressed at once, so that little is held uncompressed.
import { ByteBuffer, concatBytes } from '../../columnar/byte-buffer.ts'
import { ahead } from '../../columnar/ranges.ts'
import { compress, type Codec } from '../../compression.ts'
import { BLOCK_HEADER_BYTES, STREAMS, type StreamName } from '../layout.ts'

export const BLOCK_BYTES = 256 << 10
const BLOCKS_AT_ONCE = 8
/** Not worth a trip to the thread pool. */
const TINY_BYTES = 32

async function packBlock(codec: Codec | undefined, bytes: Uint8Array): Promise<Uint8Array> {
  if (!codec) return bytes
  const packed = bytes.length > TINY_BYTES ? await compress(codec, bytes) : bytes
  const body = packed.length < bytes.length ? packed : bytes
  const header = Buffer.alloc(BLOCK_HEADER_BYTES)
  header.writeUIntLE(body.length * 2 + (body === bytes ? 1 : 0), 0, BLOCK_HEADER_BYTES)
  return concatBytes([header, body])
}

/** For metadata, which is compressed as a stream is. */
export async function packAll(codec: Codec | undefined, bytes: Uint8Array): Promise<Uint8Array> {
  const blocks: Uint8Array[] = []
  for (let at = 0; at < bytes.length; at += BLOCK_BYTES)
    blocks.push(await packBlock(codec, bytes.subarray(at, at + BLOCK_BYTES)))
  return concatBytes(blocks)
}

interface Stream {
  readonly column: number
  readonly kind: number
  readonly buffer: ByteBuffer
  readonly blocks: Uint8Array[]
}

export class StripeStreams {
  private readonly codec: Codec | undefined
  private readonly streams: Stream[] = []
  private readonly running: Promise<void>[] = []
  /** Of the blocks that were cut: before compression, and as they are held now. */
  private cutBytes = 0
  private blockBytes = 0

  constructor(codec: Codec | undefined) {
    this.codec = codec
  }

  get plainBytes(): number {
    return this.streams.reduce((sum, { buffer }) => sum + buffer.length, this.cutBytes)
  }

  get heldBytes(): number {
    return this.streams.reduce((sum, { buffer }) => sum + buffer.bytes.length, this.blockBytes)
  }

  open(column: number, name: StreamName): ByteBuffer {
    const buffer = new ByteBuffer()
    this.streams.push({ column, kind: STREAMS[name], buffer, blocks: [] })
    return buffer
  }

  /** Starts on every block of at least `least` bytes, waiting only while the pool is behind. */
  async compress(least = BLOCK_BYTES): Promise<void> {
    for (const { buffer, blocks } of this.streams) {
      let at = 0
      while (buffer.length - at >= least) {
        if (this.running.length === BLOCKS_AT_ONCE) await this.running.shift()
        const block = buffer.contents().slice(at, at + BLOCK_BYTES)
        this.start(block, blocks)
        at += block.length
      }
      if (at > 0) buffer.bytes.copyWithin(0, at, buffer.length)
      buffer.length -= at
    }
  }

  /** The streams, in the order of their columns. */
  async finish(): Promise<Omit<Stream, 'buffer'>[]> {
    await this.compress(1)
    await Promise.all(this.running)
    return this.streams.toSorted((a, b) => a.column - b.column || a.kind - b.kind)
  }

  private start(block: Uint8Array, blocks: Uint8Array[]): void {
    const place = blocks.push(block) - 1
    this.cutBytes += block.length
    this.blockBytes += block.length
    const done = packBlock(this.codec, block).then((packed) => {
      blocks[place] = packed
      this.blockBytes += packed.length - block.length
    })
    this.running.push(ahead(done))
  }
}
