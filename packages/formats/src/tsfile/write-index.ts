// What follows the data: each series' chunks, the trees that find a device and a series, and the table's schema.
import { DATA_TYPES, type DataType } from '../series/types.ts'
import { encodingOf } from './encode.ts'
import { ALIGNED, ByteWriter, CATEGORY, MAGIC, MARKER, NODE, PROPERTY, VECTOR } from './layout.ts'
import { joinStatistics, writeStatistics, type Statistics } from './statistics.ts'
import type { SeriesTable } from './table.ts'

const MOST_CHILDREN = 256
/** With every bit set it rules nothing out, and needs no hashing. */
const BLOOM_FILTER = new Uint8Array(32).fill(0xff)

export type DeviceId = readonly (string | null)[]

export interface Chunk {
  readonly offset: number
  readonly statistics: Statistics
}

export interface DeviceSeries {
  readonly id: DeviceId
  readonly bytes: Uint8Array
  /** Where each series starts in `bytes`, in the order of `seriesOrder`. */
  readonly starts: Int32Array
}

interface Series {
  readonly name: string
  readonly dataType?: DataType
  /** 0 for the times, then each field's. */
  readonly column: number
}

export function seriesOrder({ fields }: SeriesTable): Series[] {
  const named = fields.map(({ name, dataType }, i) => ({ name, dataType, column: i + 1 }))
  return [{ name: '', column: 0 }, ...named.sort((a, b) => (a.name < b.name ? -1 : 1))]
}

/** Bytes take far less room than the chunks' objects, which matters with many devices. */
export function deviceSeries(
  id: DeviceId,
  series: readonly Series[],
  chunks: readonly (readonly Chunk[])[],
): DeviceSeries {
  const [out, list] = [new ByteWriter(), new ByteWriter()]
  const starts = Int32Array.from(series, ({ name, dataType, column }) => {
    const start = out.length
    const own = chunks[column]!
    for (const { offset, statistics } of own) {
      list.i64(offset)
      if (own.length > 1) writeStatistics(list, statistics, dataType)
    }
    out.byte((dataType ? ALIGNED.value : ALIGNED.time) + (own.length > 1 ? 1 : 0))
    out.text(name)
    out.byte(dataType ? DATA_TYPES[dataType] : VECTOR)
    out.varint(list.length)
    writeStatistics(out, own.map(({ statistics }) => statistics).reduce(joinStatistics), dataType)
    out.append(list.take())
    return start
  })
  return { id, bytes: out.take(), starts }
}

/** Segment by segment, in UTF-16 units as Java does, with null first. */
export function compareDevices(a: DeviceId, b: DeviceId): number {
  for (let i = 0; i < a.length; i++) {
    const [x = null, y = null] = [a[i], b[i]]
    if (x !== y) return x === null || (y !== null && x < y) ? -1 : 1
  }
  return 0
}

interface Entry {
  readonly key: string | DeviceId
  readonly offset: number
}

interface IndexNode {
  readonly entries: readonly Entry[]
  /** Where its last child ends. Each other ends where the next starts, so they are adjacent. */
  readonly end: number
  readonly kind: number
}

/** Hands its bytes on in pieces, while counting offsets from the file's start. */
class IndexWriter {
  readonly out = new ByteWriter()
  private start: number

  constructor(start: number) {
    this.start = start
  }

  get offset(): number {
    return this.start + this.out.length
  }

  take(): Uint8Array {
    this.start = this.offset
    return this.out.take()
  }

  node({ entries, end, kind }: IndexNode): Entry {
    const { out, offset } = this
    out.varint(entries.length)
    for (const { key, offset: child } of entries) {
      if (typeof key === 'string') out.text(key)
      else out.deviceId(key)
      out.i64(child)
    }
    out.i64(end)
    out.byte(kind)
    return { key: entries[0]?.key ?? '', offset }
  }

  /** Writes the tree over the children just written, all but its root. */
  tree(entries: readonly Entry[], kind: number, innerKind: number): IndexNode {
    const end = this.offset
    if (entries.length <= MOST_CHILDREN) return { entries, end, kind }
    const nodes: Entry[] = []
    for (let i = 0; i < entries.length; i += MOST_CHILDREN)
      nodes.push(
        this.node({
          entries: entries.slice(i, i + MOST_CHILDREN),
          end: entries[i + MOST_CHILDREN]?.offset ?? end,
          kind,
        }),
      )
    return this.tree(nodes, innerKind, innerKind)
  }
}

function writeSchema(out: ByteWriter, { name, tags, fields }: SeriesTable, compression: number): void {
  out.text(name)
  out.varint(tags.length + fields.length)
  for (const [i, column] of [...tags, ...fields].entries()) {
    out.sized(column.name)
    for (const byte of [DATA_TYPES[column.dataType], encodingOf(column.dataType), compression]) out.byte(byte)
    out.i32(0)
    out.i32(i < tags.length ? CATEGORY.tag : CATEGORY.field)
  }
}

/** From the separator, at `start`, to the file's end. `devices` are in the order of `compareDevices`. */
export function* indexBytes(
  table: SeriesTable,
  devices: readonly DeviceSeries[],
  start: number,
  compression: number,
): Generator<Uint8Array> {
  const writer = new IndexWriter(start)
  const { out } = writer
  const series = seriesOrder(table)
  out.byte(MARKER.separator)
  // A root is kept as bytes until the others are ready, since they must be adjacent too.
  const roots: Uint8Array[] = []
  for (const { bytes, starts } of devices) {
    const entries = series.map(({ name }, i) => ({ key: name, offset: writer.offset + starts[i]! }))
    out.append(bytes)
    const apart = new IndexWriter(0)
    apart.node(writer.tree(entries, NODE.leafSeries, NODE.innerSeries))
    roots.push(apart.take())
    if (out.length > 1 << 20) yield writer.take()
  }
  const entries = devices.map(({ id }, i) => {
    const { offset } = writer
    out.append(roots[i]!)
    return { key: id, offset }
  })
  const root = writer.tree(entries, NODE.leafDevice, NODE.innerDevice)
  const metadataStart = writer.offset
  out.varint(Math.min(devices.length, 1))
  if (devices.length > 0) {
    out.text(table.name)
    writer.node(root)
  }
  out.varint(1)
  writeSchema(out, table, compression)
  out.i64(start)
  out.varint(BLOOM_FILTER.length)
  out.append(BLOOM_FILTER)
  out.varint(BLOOM_FILTER.length * 8)
  out.varint(1)
  out.zigzag(2)
  const columns = JSON.stringify({ names: table.given, time: table.time })
  for (const text of [PROPERTY.precision, table.precision, PROPERTY.columns, columns]) out.text(text)
  out.i32(writer.offset - metadataStart)
  out.append(MAGIC)
  yield writer.take()
}
