import { retype, textsOf, type Batch, type ColumnSchema } from '@penstock/core'
import { ByteBuffer } from '../columnar/byte-buffer.ts'
import { GatheredOutput } from '../columnar/gathered-output.ts'
import { sliceBatch } from '../columnar/rows.ts'
import { compressionOf } from '../columnar/settings.ts'
import type { FileWriter, Output, WriteSettings } from '../format.ts'
import type { OwnBounds } from './bounds.ts'
import { ChunkWriter, type PageCodec } from './chunk-writer.ts'
import { CREATED_BY, footer, KEYS, MAGIC, type Footer, type RowGroup, type SchemaElement } from './metadata.ts'
import { readSchema, writeSchema, type Field, type Leaf } from './schema.ts'
import { shred } from './shred.ts'
import { encode } from './thrift.ts'

const GROUP_BYTES = 16 << 20
const GROUP_ROWS = 1 << 20
/** Pages and row groups end only between slices of a batch. */
const SLICE_BYTES = 1 << 20
const GROUPS_BETWEEN_TRIALS = 8
/** Values that a dictionary is tried on. The trials of a wide table must fit in one row group together. */
const TRIAL = { most: 8_192, least: 512, together: 300_000 }

export class ParquetWriter implements FileWriter {
  private readonly output: GatheredOutput
  private readonly hive: boolean
  private readonly codec: PageCodec
  private readonly schema: readonly SchemaElement[]
  private readonly fields: readonly Field[]
  private readonly leaves: readonly Leaf[]
  private readonly trial: number
  private readonly groups: RowGroup[] = []
  private readonly ownBounds: OwnBounds[] = []
  /** Those of the open row group, by the place of their leaf. */
  private chunks: ChunkWriter[] = []
  private rows = 0
  /** The places of leaves whose dictionary lately did not pay. In a wide table, trying again is much of the work. */
  private readonly withoutDictionary = new Set<number>()

  constructor(columns: readonly ColumnSchema[], output: Output, settings: WriteSettings) {
    const compression = compressionOf('parquet', settings)
    this.hive = settings.hive === true
    this.codec = compression
    this.schema = writeSchema(columns, this.hive)
    this.fields = readSchema(this.schema)
    this.leaves = this.fields.flatMap(({ node }) => node.leaves)
    this.trial = Math.min(Math.max(TRIAL.together / this.leaves.length, TRIAL.least), TRIAL.most)
    this.output = new GatheredOutput(output, MAGIC)
  }

  get bufferedBytes(): number {
    return this.chunks.reduce((sum, chunk) => sum + chunk.bufferedBytes, 0)
  }

  async write(batch: Batch): Promise<void> {
    for (const { length, columns } of sliceBatch(batch, SLICE_BYTES)) {
      if (this.rows === 0) this.openGroup()
      const entries = this.fields.flatMap((field, place) => shred(field, columns[place]!))
      for (const [place, chunk] of this.chunks.entries()) chunk.add(entries[place]!)
      this.rows += length
      if (this.rows >= GROUP_ROWS || this.bufferedBytes >= GROUP_BYTES) await this.flush()
    }
  }

  async flush(): Promise<void> {
    await this.closeGroup()
    await this.output.flush()
  }

  async end(): Promise<void> {
    await this.closeGroup()
    const { schema, groups, leaves } = this
    const bytes = encode(footer, {
      version: 1,
      schema,
      rows: groups.reduce((sum, { rows }) => sum + rows, 0),
      groups,
      keyValues: this.hive ? this.hiveKeys() : undefined,
      createdBy: CREATED_BY,
      orders: leaves.map(() => ({ byType: {} })),
    })
    const length = new ByteBuffer()
    length.int32(bytes.length)
    await this.output.write([bytes, length.contents(), MAGIC])
    await this.output.flush()
  }

  private hiveKeys(): Footer['keyValues'] {
    return [
      { key: KEYS.hiveZone, value: 'UTC' },
      { key: KEYS.hiveProleptic, value: 'true' },
      { key: KEYS.hiveLegacyZones, value: 'false' },
      { key: KEYS.bounds, value: JSON.stringify(this.ownBounds) },
    ]
  }

  private openGroup(): void {
    const { leaves, codec, withoutDictionary, groups } = this
    if (groups.length % GROUPS_BETWEEN_TRIALS === 0) withoutDictionary.clear()
    this.chunks = leaves.map((leaf) => new ChunkWriter(leaf, codec, withoutDictionary.has(leaf.place) ? 0 : this.trial))
  }

  private async closeGroup(): Promise<void> {
    const { chunks, rows, output } = this
    if (rows === 0) return
    const start = output.position
    const finished = await Promise.all(chunks.map((chunk) => chunk.finish()))
    for (const [place, chunk] of chunks.entries())
      if (!chunk.hasDictionary && rows >= this.trial / 2) this.withoutDictionary.add(place)
    const columns = []
    for (const own of finished) {
      columns.push({ offset: 0, chunk: own.at(output.position) })
      await output.write(own.pieces)
    }
    const plainBytes = columns.reduce((sum, { chunk }) => sum + chunk.plainBytes, 0)
    this.groups.push({ columns, rows, plainBytes, start, storedBytes: output.position - start })
    this.ownBounds.push(
      this.fields.flatMap(({ column, node }): OwnBounds => {
        const { element, place } = node.leaves[0]!
        const ends = node.children.length === 0 && element.physical === 'INT96' && chunks[place]!.extremes.column
        return ends ? [[column.name, ...(textsOf(retype(ends, node.type)) as [string, string])]] : []
      }),
    )
    this.chunks = []
    this.rows = 0
  }
}
