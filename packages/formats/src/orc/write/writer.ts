import { PenstockError, say, type Batch, type ColumnSchema } from '@penstock/core'
import { GatheredOutput } from '../../columnar/gathered-output.ts'
import { compressionOf } from '../../columnar/settings.ts'
import type { Codec } from '../../compression.ts'
import type { FileWriter, Output, WriteSettings } from '../../format.ts'
import {
  CALENDARS,
  codecOf,
  COMPRESSIONS,
  FOOTER,
  MAGIC,
  POSTSCRIPT,
  SOFTWARE,
  STATISTICS_SECTION,
  STRIPE_STATISTICS,
  type Statistics,
  type Stripe,
  type TypeEntry,
} from '../layout.ts'
import { encode } from '../protobuf.ts'
import { flatten, typeEntries, typeTree, type TypeNode } from '../types.ts'
import { BLOCK_BYTES, packAll } from './streams.ts'
import { StripeWriter } from './stripe.ts'
import { Summary } from './summary.ts'

const STRIPE_BYTES = 32 << 20
/** Keeps the stripes of a narrow table small enough for statistics to skip. */
const STRIPE_ROWS = 1 << 20
const FILE_VERSION = [0, 12]
/** The first whose timestamp statistics are in UTC. */
const WRITER_VERSION = 6

export class OrcWriter implements FileWriter {
  private readonly output: GatheredOutput
  private readonly compression: number
  private readonly codec: Codec | undefined
  private readonly types: readonly TypeEntry[]
  /** By column id, as are `summaries`. */
  private readonly nodes: readonly TypeNode[]
  private readonly summaries: readonly Summary[]
  private readonly stripes: Stripe[] = []
  private readonly stripeStatistics: Uint8Array[] = []
  private stripe: StripeWriter | undefined

  constructor(columns: readonly ColumnSchema[], output: Output, settings: WriteSettings) {
    const compression = compressionOf('orc', settings)
    if (settings.hive && compression === 'zstd') {
      throw new PenstockError(
        'invalid',
        say('Hive 2 and 3 cannot read ORC files with zstd compression.', 'Hive 2 和 3 无法读取 zstd 压缩的 ORC 文件。'),
        say('Choose zlib, snappy or lz4.', '请选择 zlib、snappy 或 lz4。'),
      )
    }
    this.output = new GatheredOutput(output, Buffer.from(MAGIC))
    this.compression = COMPRESSIONS.indexOf(compression)
    this.codec = codecOf(compression)
    this.types = typeEntries(columns, settings)
    this.nodes = flatten(typeTree(this.types))
    this.summaries = this.nodes.map(() => new Summary())
  }

  get bufferedBytes(): number {
    return this.stripe?.heldBytes ?? 0
  }

  async write(batch: Batch): Promise<void> {
    if (batch.length === 0) return
    const stripe = (this.stripe ??= new StripeWriter(this.nodes[0]!, this.codec))
    await stripe.add(batch)
    if (stripe.plainBytes >= STRIPE_BYTES || stripe.rows >= STRIPE_ROWS) await this.flush()
  }

  async flush(): Promise<void> {
    const { stripe } = this
    if (!stripe) return
    this.stripe = undefined
    const { blocks, footer, summaries } = await stripe.finish()
    const offset = this.output.position
    await this.send([...blocks, footer])
    const dataLength = this.output.position - offset - footer.length
    this.stripes.push({ offset, indexLength: 0, dataLength, footerLength: footer.length, rows: stripe.rows })
    this.stripeStatistics.push(encode(STRIPE_STATISTICS, { columns: this.statistics(summaries) }))
    for (const [id, summary] of summaries.entries()) this.summaries[id]!.merge(summary)
  }

  async end(): Promise<void> {
    await this.flush()
    const { stripes, types, codec, compression } = this
    const statistics = await packAll(codec, encode(STATISTICS_SECTION, { stripes: this.stripeStatistics }))
    const footer = await packAll(
      codec,
      encode(FOOTER, {
        headerLength: MAGIC.length,
        contentLength: this.output.position,
        stripes,
        types,
        rows: stripes.reduce((sum, { rows }) => sum + rows, 0),
        statistics: this.statistics(this.summaries),
        rowIndexStride: 0,
        calendar: CALENDARS.proleptic,
        software: SOFTWARE,
      }),
    )
    const postscript = encode(POSTSCRIPT, {
      footerLength: footer.length,
      compression,
      blockBytes: BLOCK_BYTES,
      version: FILE_VERSION,
      statisticsLength: statistics.length,
      writerVersion: WRITER_VERSION,
      magic: MAGIC,
    })
    await this.send([statistics, footer, postscript, Uint8Array.of(postscript.length)])
  }

  private statistics(summaries: readonly Summary[]): Statistics[] {
    return summaries.map((summary, id) => summary.statistics(this.nodes[id]!.type))
  }

  private async send(pieces: readonly Uint8Array[]): Promise<void> {
    await this.output.write(pieces)
    await this.output.flush()
  }
}
