import { listNames, say, type Batch, type Localized } from '@penstock/core'
import { BATCH_BYTES, BatchPace } from '../columnar/batch-pace.ts'
import { checkedBatch } from '../columnar/checked-batch.ts'
import { asBadFile, check } from '../columnar/damage.ts'
import type { RangeCursor } from '../columnar/ranges.ts'
import type { FilePart, FileReader, InputFile, ReadSettings } from '../format.ts'
import { assemble } from './assemble.ts'
import { boundsOf, readOwnBounds } from './bounds.ts'
import { chunkOf, planLoads, startLoad, storedBytesOf } from './chunk-loads.ts'
import { ChunkReader } from './chunk-reader.ts'
import { readFooter } from './footer.ts'
import { KEYS, keyValue, type Footer } from './metadata.ts'
import { readSchema, type Field, type Leaf } from './schema.ts'
import { converterFor, type Converter } from './writer-clock.ts'

/** Reading ahead holds a second page of every leaf. */
const MOST_LEAVES_READ_AHEAD = 48

function checkGroups({ groups }: Footer, leaves: readonly Leaf[]): void {
  for (const { columns, rows } of groups) {
    check(columns.length === leaves.length && rows >= 0 && (leaves.length > 0 || rows < 2 ** 32))
    for (const { place, depth } of leaves) {
      const entries = columns[place]!.chunk?.entries ?? rows
      check(depth > 0 ? entries >= rows : entries === rows)
    }
  }
}

function notesOn(footer: Footer, fields: readonly Field[]): Localized[] {
  const old = fields.filter(({ node }) => node.leaves.some(({ element }) => element.physical === 'INT96'))
  if (old.length === 0 || keyValue(footer, KEYS.hiveZone) !== undefined) return []
  const names = listNames(old.map(({ column }) => column.name))
  return [
    say(
      `The INT96 timestamps in ${names} name no time zone and are read as stored. Spark and Hive 2 store them in UTC.`,
      `${names} 中的 INT96 时间戳未注明时区，按存储的值读取。Spark 和 Hive 2 以 UTC 存储它们。`,
    ),
  ]
}

class ParquetReader implements FileReader {
  readonly columns
  readonly parts: readonly FilePart[]
  readonly notes
  private readonly file: InputFile
  private readonly footer: Footer
  private readonly fields: readonly Field[]
  /** By the place of their leaf. */
  private readonly converters: readonly Converter[]
  private readonly rowsBefore: readonly number[]

  constructor(file: InputFile, footer: Footer, { expected }: ReadSettings) {
    const fields = readSchema(footer.schema, expected)
    const leaves = fields.flatMap(({ node }) => node.leaves)
    checkGroups(footer, leaves)
    this.file = file
    this.footer = footer
    this.fields = fields
    this.converters = leaves.map((leaf) => converterFor(leaf, footer))
    this.columns = fields.map(({ column }) => column)
    this.notes = notesOn(footer, fields)
    const byName = new Map(fields.map((field) => [field.column.name, field]))
    const ownBounds = readOwnBounds(footer)
    this.parts = footer.groups.map((group, place) => ({
      rows: group.rows,
      bytes: storedBytesOf(group),
      boundsOf: (name) => (byName.has(name) ? boundsOf(byName.get(name)!, footer, place, ownBounds[place]) : {}),
    }))
    let total = 0
    this.rowsBefore = footer.groups.map(({ rows }) => (total += rows) - rows)
  }

  async *read(columns: readonly number[], parts: readonly number[] = [...this.parts.keys()]): AsyncGenerator<Batch> {
    const { groups } = this.footer
    const fields = columns.map((place) => this.fields[place]!)
    const leaves = [...new Set(fields.flatMap(({ node }) => node.leaves))]
    const loads = planLoads(
      groups,
      parts.filter((place) => groups[place]!.rows > 0).sort((a, b) => a - b),
    )
    const start = (load: readonly number[] = []): RangeCursor[][] =>
      startLoad(
        this.file,
        load.map((place) => groups[place]!),
        leaves,
      )
    const pace = new BatchPace()
    let next: RangeCursor[][] | undefined
    for (const [index, load] of loads.entries()) {
      const cursors = next ?? start(load)
      next = undefined
      for (const group of load) {
        for await (const batch of this.readGroup(group, fields, leaves, cursors.shift()!, pace)) {
          yield batch
          // Not before, since a preview wants only the first batch.
          next ??= start(loads[index + 1])
        }
      }
    }
  }

  private async *readGroup(
    place: number,
    fields: readonly Field[],
    leaves: readonly Leaf[],
    cursors: readonly RangeCursor[],
    pace: BatchPace,
  ): AsyncGenerator<Batch> {
    const group = this.footer.groups[place]!
    const names = fields.map(({ column }) => column.name)
    const budget = Math.max((4 * BATCH_BYTES) / leaves.length, BATCH_BYTES)
    const readers = new Map<Leaf, ChunkReader>()
    let current: Leaf | undefined
    try {
      for (const [i, leaf] of leaves.entries()) {
        current = leaf
        const readsAhead = leaves.length <= MOST_LEAVES_READ_AHEAD
        const convert = this.converters[leaf.place]!
        readers.set(leaf, new ChunkReader(leaf, chunkOf(group, leaf), cursors[i]!, convert, readsAhead))
      }
      for (let done = 0; done < group.rows;) {
        let length = Math.min(pace.rows, group.rows - done)
        for (const [leaf, reader] of readers) {
          current = leaf
          length = await reader.fill(length, budget)
        }
        const entries = new Map(leaves.map((leaf) => [leaf, readers.get((current = leaf))!.take(length)]))
        const columns = fields.map(({ node }) => {
          const column = assemble(node, (leaf) => entries.get((current = leaf))!)
          check(column.length === length)
          return column
        })
        const batch = checkedBatch(this.file, { length, columns }, names, this.rowsBefore[place]! + done)
        done += length
        pace.note(batch)
        yield batch
      }
      for (const [leaf, reader] of readers) {
        current = leaf
        check(reader.isUsedUp)
      }
    } catch (error) {
      const name = current?.path.join('.')
      const where = say(`column ${name} of row group ${place + 1}`, `第 ${place + 1} 个行组的字段 ${name} `)
      throw asBadFile(this.file, where, error)
    }
  }
}

export async function openParquet(file: InputFile, settings: ReadSettings): Promise<FileReader> {
  try {
    return new ParquetReader(file, await readFooter(file), settings)
  } catch (error) {
    throw asBadFile(file, say('the Parquet footer', 'Parquet 文件尾'), error)
  }
}
