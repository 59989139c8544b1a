import { batchBytes, isTemporal, viewOf, widthOf, type Batch, type Column, type ColumnSchema } from '@penstock/core'
import { MetadataVersion } from 'apache-arrow/enum'
import { CompressionType } from 'apache-arrow/fb/compression-type'
import { FileBlock, Footer } from 'apache-arrow/ipc/metadata/file'
import { BodyCompression, BufferRegion, FieldNode, Message, RecordBatch } from 'apache-arrow/ipc/metadata/message'
import type { Schema } from 'apache-arrow/schema'
import { concatBytes, plainBytes } from '../columnar/byte-buffer.ts'
import { GatheredOutput } from '../columnar/gathered-output.ts'
import { numericUnits } from '../columnar/numbers.ts'
import { ahead } from '../columnar/ranges.ts'
import { concatColumns, countSet, sliceColumn } from '../columnar/rows.ts'
import { compressionOf } from '../columnar/settings.ts'
import { setInt64, toTicks } from '../columnar/ticks.ts'
import { compress } from '../compression.ts'
import type { FileWriter, Output, WriteSettings } from '../format.ts'
import { NOT_COMPRESSED } from './body.ts'
import { CONTINUATION, MAGIC } from './messages.ts'
import { arrowSchema, tickBits, unitOf } from './write-schema.ts'

/** Smaller batches are joined, since each record batch has a header and is compressed alone. */
const LEAST_BATCH_BYTES = 512 << 10
const NO_BYTES = new Uint8Array(0)

interface Arrays {
  readonly nodes: FieldNode[]
  readonly buffers: Uint8Array[]
}

interface Encoded {
  readonly header: Uint8Array
  readonly body: readonly Uint8Array[]
  readonly bodyBytes: number
}

const int32s = (...values: number[]): Uint8Array => plainBytes(Int32Array.from(values))
const paddingAfter = (length: number): Uint8Array => new Uint8Array(-length & 7)

function framed(message: Message): Uint8Array {
  const bytes = Message.encode(message)
  const padding = paddingAfter(bytes.length)
  return concatBytes([int32s(CONTINUATION, bytes.length + padding.length), bytes, padding])
}

function addArrays(column: Column, name: string, arrays: Arrays): void {
  const { type, length, validity, data, offsets, elements, fields } = column
  const { nodes, buffers } = arrays
  const nulls = length - countSet(validity, length)
  const bits = (bitmap: Uint8Array): Uint8Array => bitmap.subarray(0, (length + 7) >> 3)
  nodes.push(new FieldNode(length, nulls))
  buffers.push(nulls > 0 ? bits(validity!) : NO_BYTES)
  if (fields) for (const field of fields) addArrays(field, name, arrays)
  else if (type.kind === 'boolean') buffers.push(bits(data))
  else if (isTemporal(type)) buffers.push(toTicks(column, unitOf(type.precision) * 3, tickBits(type) / 8, name))
  else if (type.kind === 'numeric' && type.precision) buffers.push(numericUnits(column, type.scale ?? 0, 32, true))
  else if (widthOf(type) > 0) buffers.push(data.subarray(0, length * widthOf(type)))
  else {
    buffers.push(plainBytes(offsets.subarray(0, length + 1)))
    if (elements) addArrays(sliceColumn(elements, 0, offsets[length]!), name, arrays)
    else buffers.push(data.subarray(0, offsets[length]))
  }
}

async function compressed(codec: 'zstd' | 'lz4', plain: Uint8Array): Promise<Uint8Array[]> {
  if (plain.length === 0) return []
  const packed = await compress(codec === 'zstd' ? 'zstd' : 'lz4-frame', plain)
  const pays = packed.length < plain.length
  const size = new Uint8Array(8)
  setInt64(viewOf(size), 0, pays ? plain.length : NOT_COMPRESSED)
  return [size, pays ? packed : plain]
}

export class ArrowWriter implements FileWriter {
  private readonly names: readonly string[]
  private readonly schema: Schema
  private readonly codec: 'none' | 'zstd' | 'lz4'
  private readonly output: GatheredOutput
  /** Where the record batches lie, for a file's footer. A stream has none. */
  private readonly blocks: FileBlock[] | undefined
  private waiting: Batch[] = []
  private waitingBytes = 0
  /** It is compressed while the next batch is made. */
  private underWay: { readonly bytes: number; readonly encoded: Promise<Encoded> } | undefined

  constructor(
    form: 'arrow' | 'arrow-stream',
    columns: readonly ColumnSchema[],
    output: Output,
    settings: WriteSettings,
  ) {
    this.codec = compressionOf(form, settings)
    this.names = columns.map(({ name }) => name)
    this.schema = arrowSchema(columns)
    this.blocks = form === 'arrow' ? [] : undefined
    const magic = form === 'arrow' ? [MAGIC, paddingAfter(MAGIC.length)] : []
    this.output = new GatheredOutput(output, concatBytes([...magic, framed(Message.from(this.schema))]))
  }

  get bufferedBytes(): number {
    return this.waitingBytes + (this.underWay?.bytes ?? 0)
  }

  async write(batch: Batch): Promise<void> {
    if (batch.length === 0) return
    this.waiting.push(batch)
    this.waitingBytes += batchBytes(batch)
    if (this.waitingBytes >= LEAST_BATCH_BYTES) await this.advance()
  }

  async flush(): Promise<void> {
    while (this.underWay || this.waiting.length > 0) await this.advance()
    await this.output.flush()
  }

  async end(): Promise<void> {
    await this.flush()
    await this.output.write([int32s(CONTINUATION, 0)])
    if (this.blocks) {
      const footer = Footer.encode(new Footer(this.schema, MetadataVersion.V5, this.blocks, []))
      await this.output.write([footer, int32s(footer.length), MAGIC])
    }
    await this.output.flush()
  }

  /** Starts on the waiting batches, and writes out the record batch before them. */
  private async advance(): Promise<void> {
    const { underWay, waiting, waitingBytes } = this
    this.underWay = waiting.length > 0 ? { bytes: waitingBytes, encoded: ahead(this.encode(waiting)) } : undefined
    this.waiting = []
    this.waitingBytes = 0
    if (!underWay) return
    const { header, body, bodyBytes } = await underWay.encoded
    this.blocks?.push(new FileBlock(header.length, bodyBytes, this.output.position))
    await this.output.write([header, ...body])
  }

  private async encode(batches: readonly Batch[]): Promise<Encoded> {
    const { codec } = this
    const arrays: Arrays = { nodes: [], buffers: [] }
    for (const [place, name] of this.names.entries())
      addArrays(concatColumns(batches.map(({ columns }) => columns[place]!)), name, arrays)
    const stored = await Promise.all(
      arrays.buffers.map(async (plain) => (codec === 'none' ? [plain] : compressed(codec, plain))),
    )
    const body: Uint8Array[] = []
    let bodyBytes = 0
    const regions = stored.map((pieces) => {
      const region = new BufferRegion(
        bodyBytes,
        pieces.reduce((sum, piece) => sum + piece.length, 0),
      )
      const padding = paddingAfter(region.length)
      body.push(...pieces, padding)
      bodyBytes += region.length + padding.length
      return region
    })
    const rows = batches.reduce((sum, { length }) => sum + length, 0)
    const compression =
      codec === 'none' ? null : new BodyCompression(codec === 'zstd' ? CompressionType.ZSTD : CompressionType.LZ4_FRAME)
    const header = framed(Message.from(new RecordBatch(rows, arrays.nodes, regions, compression), bodyBytes))
    return { header, body, bodyBytes }
  }
}
