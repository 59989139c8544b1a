// The arrays and buffers of one record batch, handed out in the order of the schema.
import { say, viewOf } from '@penstock/core'
import { CompressionType } from 'apache-arrow/fb/compression-type'
import { MetadataVersion } from 'apache-arrow/fb/metadata-version'
import type { RecordBatch } from 'apache-arrow/fb/record-batch'
import { check, Damage } from '../columnar/damage.ts'
import { int64At } from '../columnar/ticks.ts'
import { decompress, type Codec } from '../compression.ts'
import type { InputFile } from '../format.ts'
import { present, size } from './flatbuffer.ts'
import { windowed, type Bytes, type Message } from './messages.ts'

/** A longer body is read through windows that hold this much together. */
const WHOLE_BODY_BYTES = 16 << 20
const LEAST_WINDOW = 32 << 10
const MAX_COMPRESSED_BUFFER_BYTES = 1 << 30
/** In place of its size, this marks a buffer that was not worth compressing. */
export const NOT_COMPRESSED = -1

async function inflate(codec: Codec, stored: Uint8Array): Promise<Uint8Array> {
  if (stored.length === 0) return stored
  const length = int64At(viewOf(stored), 0)
  if (length === NOT_COMPRESSED || length === 0) return stored.subarray(8, length === 0 ? 8 : undefined)
  if (length < 0 || length > MAX_COMPRESSED_BUFFER_BYTES)
    throw new Damage(
      say('is damaged, or has a compressed buffer of over 1 GB.', '已损坏，或含有超过 1 GB 的压缩缓冲区。'),
    )
  const plain = await decompress(codec, stored.subarray(8), length).catch(() => undefined)
  check(plain?.length === length)
  return plain
}

/** Nothing is fetched until it is asked for. */
function once(load: () => Promise<Uint8Array>): Bytes {
  let loaded: Promise<Uint8Array> | undefined
  return async (start, end) => {
    const bytes = await (loaded ??= load())
    check(start >= 0 && start <= end && end <= bytes.length)
    return bytes.subarray(start, end)
  }
}

export class Body {
  readonly rows: number
  readonly unionsHaveValidity: boolean
  private readonly file: InputFile
  private readonly message: Message
  private readonly batch: RecordBatch
  private readonly whole: Bytes | undefined
  private readonly used = { nodes: 0, buffers: 0, counts: 0 }

  /** `fileBytes` has just given the message, so it may hold the body already. */
  constructor(file: InputFile, fileBytes: Bytes, message: Message, batch: RecordBatch) {
    const { start, length } = message.body
    this.rows = size(batch.length())
    this.unionsHaveValidity = message.table.version() < MetadataVersion.V5
    this.file = file
    this.message = message
    this.batch = batch
    this.whole = length <= WHOLE_BODY_BYTES ? once(() => fileBytes(start, start + length)) : undefined
  }

  nextNode(): { length: number; nulls: number } {
    check(this.used.nodes < this.batch.nodesLength())
    const node = this.batch.nodes(this.used.nodes++)!
    return { length: size(node.length()), nulls: Number(node.nullCount()) }
  }

  nextBuffer(): Bytes {
    const { batch, whole, file } = this
    const { body } = this.message
    check(this.used.buffers < batch.buffersLength())
    const region = batch.buffers(this.used.buffers++)!
    const [offset, length] = [size(region.offset()), size(region.length())]
    check(offset + length <= body.length)
    const window = Math.max(Math.ceil((length / body.length) * WHOLE_BODY_BYTES), LEAST_WINDOW)
    const stored = (): Bytes =>
      whole
        ? once(() => whole(offset, offset + length))
        : windowed(file, { start: body.start + offset, length }, window)
    const codec = batch.compression()?.codec()
    if (codec === undefined) return stored()
    return once(async () => inflate(codec === CompressionType.ZSTD ? 'zstd' : 'lz4-frame', await stored()(0, length)))
  }

  /** The buffers that an array of views points into. */
  nextViewBuffers(): Bytes[] {
    check(this.used.counts < this.batch.variadicBufferCountsLength())
    const count = size(present(this.batch.variadicBufferCounts(this.used.counts++)))
    check(count <= this.batch.buffersLength())
    return Array.from({ length: count }, () => this.nextBuffer())
  }
}
