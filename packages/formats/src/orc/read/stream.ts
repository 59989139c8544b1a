// A stream as it is read: fetched a window at a time, decompressed a block at a time, decoded a run at a time.
import { sliceBits } from '../../columnar/bitmaps.ts'
import { ByteBuffer, concatBytes } from '../../columnar/byte-buffer.ts'
import { check, Damage } from '../../columnar/damage.ts'
import { ahead } from '../../columnar/ranges.ts'
import { decompress, type Codec } from '../../compression.ts'
import { BLOCK_HEADER_BYTES } from '../layout.ts'
import { decodeBits } from '../runs/bytes.ts'
import { RUN_BYTES, type Input, type RunDecoder } from '../runs/packing.ts'

export interface Blocking {
  readonly codec: Codec | undefined
  /** The most that a block holds. */
  readonly blockBytes: number
}

/** A stream's bytes as the file has them, cut anywhere. */
export type Windows = AsyncIterable<Uint8Array> | Iterable<Uint8Array>

const PLAIN_BLOCK_BYTES = 64 << 10
/** The room after the end that `Input` promises. */
const SLACK = 8

export async function* blocksOf(windows: Windows, { codec, blockBytes }: Blocking): AsyncGenerator<Uint8Array, void> {
  let rest: Uint8Array = new Uint8Array(0)
  for await (const window of windows) {
    if (!codec) {
      for (let at = 0; at < window.length; at += PLAIN_BLOCK_BYTES) yield window.subarray(at, at + PLAIN_BLOCK_BYTES)
      continue
    }
    rest = rest.length > 0 ? concatBytes([rest, window]) : window
    while (rest.length >= BLOCK_HEADER_BYTES) {
      const header = rest[0]! | (rest[1]! << 8) | (rest[2]! << 16)
      const end = BLOCK_HEADER_BYTES + (header >> 1)
      if (end > rest.length) break
      const body = rest.subarray(BLOCK_HEADER_BYTES, end)
      rest = rest.subarray(end)
      yield header & 1 ? body : await decompress(codec, body, blockBytes).catch(() => Promise.reject(new Damage()))
    }
  }
  check(rest.length === 0)
}

export class StreamReader implements Input {
  private readonly buffer = new ByteBuffer()
  bytes = this.buffer.bytes
  view = this.buffer.view
  at = 0
  end = 0
  /** All that is left is in `bytes`. */
  isWhole = false
  private readonly blocks: AsyncIterator<Uint8Array, void>
  private readonly readsAhead: boolean
  private coming: Promise<IteratorResult<Uint8Array, void>> | undefined

  /** With `readsAhead`, the thread pool works on the next block while this one is decoded. */
  constructor(blocks: AsyncIterator<Uint8Array, void>, readsAhead: boolean) {
    this.blocks = blocks
    this.readsAhead = readsAhead
    this.readAhead()
  }

  /** Makes `count` bytes ready, or all that are left. */
  async fill(count: number): Promise<void> {
    if (this.isWhole || this.end - this.at >= count) return
    const { buffer } = this
    buffer.bytes.copyWithin(0, this.at, this.end)
    buffer.length -= this.at
    while (buffer.length < count && !this.isWhole) {
      const { value: block } = await (this.coming ?? this.blocks.next())
      this.isWhole = !block
      if (!block) break
      this.readAhead()
      buffer.reserve(block.length + SLACK)
      buffer.append(block)
    }
    this.bytes = buffer.bytes
    this.view = buffer.view
    this.at = 0
    this.end = buffer.length
  }

  async take(count: number): Promise<Uint8Array> {
    await this.fill(count)
    check(this.at + count <= this.end)
    return this.bytes.slice(this.at, (this.at += count))
  }

  private readAhead(): void {
    if (this.readsAhead) this.coming = ahead(this.blocks.next())
  }
}

/** Decoded values of `width` bytes each. What `peek` and `take` give holds only until the next call. */
export class RunReader {
  private readonly stream: StreamReader
  private readonly width: number
  private readonly decode: RunDecoder
  private readonly decoded = new ByteBuffer()
  private start = 0

  constructor(stream: StreamReader, width: number, decode: RunDecoder) {
    this.stream = stream
    this.width = width
    this.decode = decode
  }

  async peek(count: number): Promise<Uint8Array> {
    const { stream, decoded } = this
    const size = count * this.width
    if (decoded.length - this.start < size) {
      decoded.bytes.copyWithin(0, this.start, decoded.length)
      decoded.length -= this.start
      this.start = 0
      while (!this.decodeReady(size)) await stream.fill(RUN_BYTES)
    }
    return decoded.bytes.subarray(this.start, this.start + size)
  }

  skip(count: number): void {
    this.start += count * this.width
  }

  async take(count: number): Promise<Uint8Array> {
    const values = await this.peek(count)
    this.skip(count)
    return values
  }

  /** Whether the bytes that are ready were enough for `size`. */
  private decodeReady(size: number): boolean {
    const { stream, decoded } = this
    while (decoded.length < size) {
      if (!stream.isWhole && stream.end - stream.at < RUN_BYTES) return false
      check(stream.at < stream.end)
      this.decode(stream, decoded)
      check(stream.at <= stream.end)
    }
    return true
  }
}

export function pairsOf({ buffer, byteOffset, length }: Uint8Array): Int32Array {
  return new Int32Array(buffer, byteOffset, length / 4)
}

export class BitReader {
  private readonly bytes: RunReader
  private bit = 0

  constructor(stream: StreamReader) {
    this.bytes = new RunReader(stream, 1, decodeBits)
  }

  async peek(count: number): Promise<Uint8Array> {
    return sliceBits(await this.bytes.peek(Math.ceil((this.bit + count) / 8)), this.bit, count)
  }

  /** A copy, with no bit set beyond `count`. */
  async take(count: number): Promise<Uint8Array> {
    const bits = (await this.peek(count)).slice()
    if (count & 7) bits[count >> 3]! &= (1 << (count & 7)) - 1
    this.bytes.skip((this.bit + count) >> 3)
    this.bit = (this.bit + count) & 7
    return bits
  }
}
