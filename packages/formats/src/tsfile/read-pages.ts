// The points of one device, page by page.
import { makeColumn, newBitmap, nullColumn, say, setBit, takeColumn, TICKS } from '@penstock/core'
import type { Batch, Column, LogicalType } from '@penstock/core'
import { countSet } from '../columnar/bitmaps.ts'
import { check, Damage } from '../columnar/damage.ts'
import { concatColumns, sliceRows, spread } from '../columnar/rows.ts'
import { decompress } from '../compression.ts'
import type { InputFile } from '../format.ts'
import { compareTimes, halvesOf, pointOrder } from '../series/order.ts'
import { decodeValues } from './decode.ts'
import { decodeDeltas } from './delta.ts'
import { ByteReader, COMPRESSION, ENCODING, MARKER, REVERSED_BITS } from './layout.ts'
import type { Series } from './read-index.ts'
import { readSpan } from './statistics.ts'

const WINDOW_BYTES = 2 << 20
const MAX_PAGE_BYTES = 256 << 20
const MAX_CHUNK_BYTES = 1 << 30
/** A chunk's header, but for its name. */
const HEADER_BYTES = 16

/** Small chunks lie side by side, so many are read at once. */
export class ChunkSource {
  private readonly file: InputFile
  private readonly end: number
  private window: Uint8Array = new Uint8Array()
  private start = 0

  constructor(file: InputFile, end: number) {
    this.file = file
    this.end = end
  }

  /** Fewer bytes where the chunks end sooner. */
  async read(start: number, size: number): Promise<ByteReader> {
    check(start > 0 && start <= this.end && size <= MAX_CHUNK_BYTES)
    const end = Math.min(start + size, this.end)
    if (start < this.start || end > this.start + this.window.length) {
      this.window = await this.file.read(start, Math.min(Math.max(size, WINDOW_BYTES), this.end - start))
      this.start = start
    }
    return new ByteReader(this.window.subarray(start - this.start, end - this.start))
  }
}

interface StoredPage {
  readonly encoding: number
  /** Undefined where every value is NULL. */
  readonly open: () => Promise<ByteReader | undefined>
}

async function unpacked(body: Uint8Array, size: number, compression: number): Promise<ByteReader> {
  const codec = (Object.keys(COMPRESSION) as (keyof typeof COMPRESSION)[]).find(
    (name) => COMPRESSION[name] === compression,
  )
  if (!codec)
    throw new Damage(
      say('has a compression, such as LZMA2, that cannot be read.', '使用了无法读取的压缩方式（例如 LZMA2）。'),
    )
  check(size <= MAX_PAGE_BYTES)
  const bytes = codec === 'none' ? body : await decompress(codec, body, size).catch(() => undefined)
  check(bytes?.length === size)
  return new ByteReader(bytes)
}

async function pagesOf(source: ChunkSource, offset: number, series: Series): Promise<StoredPage[]> {
  const header = await source.read(offset, HEADER_BYTES + Buffer.byteLength(series.name))
  const hasMany = (header.byte() & 0x3f) === MARKER.manyPages
  check((header.text() ?? '') === series.name)
  const size = header.varint()
  const [, compression, encoding] = header.take(3) as Uint8Array & [number, number, number]
  const input = await source.read(offset + header.at, size)
  check(input.left === size)
  const pages: StoredPage[] = []
  while (input.left > 0) {
    const rawSize = input.varint()
    const storedSize = rawSize && input.varint()
    if (rawSize > 0 && hasMany) readSpan(input, series.dataType)
    const body = input.take(storedSize)
    pages.push({ encoding, open: async () => (rawSize > 0 ? unpacked(body, rawSize, compression) : undefined) })
  }
  return pages
}

function timesOf(input: ByteReader, encoding: number): Column {
  if (encoding !== ENCODING.delta) return decodeValues(input, Math.floor(input.left / 8), TICKS, encoding)
  const data = decodeDeltas(input, 2)
  return makeColumn({ type: TICKS, length: data.length / 8, data })
}

export interface Wanted {
  readonly series: Series | undefined
  /** A `storedType`. */
  readonly type: LogicalType
}

async function alignedValues(page: StoredPage | undefined, type: LogicalType, length: number): Promise<Column> {
  const input = await page?.open()
  if (!input) return nullColumn(type, length)
  check(input.i32() === length)
  const validity = Uint8Array.from(input.take((length + 7) >> 3), (byte) => REVERSED_BITS[byte]!)
  return spread(decodeValues(input, countSet(validity, length), type, page!.encoding), validity, length)
}

/** A series that began later has fewer chunks, and each then follows the times that it belongs to. */
function chunkFor(times: Series, place: number, { chunks }: Series): number | undefined {
  if (chunks.length === times.chunks.length) return chunks[place]
  return chunks.find((offset) => offset > times.chunks[place]! && offset < (times.chunks[place + 1] ?? Infinity))
}

/** Batches of the times, then each wanted column. */
export async function* alignedPoints(
  source: ChunkSource,
  times: Series,
  wanted: readonly Wanted[],
): AsyncGenerator<Batch> {
  for (const [place, offset] of times.chunks.entries()) {
    const timePages = await pagesOf(source, offset, times)
    const valuePages: StoredPage[][] = []
    for (const { series } of wanted) {
      const chunk = series && chunkFor(times, place, series)
      valuePages.push(chunk === undefined ? [] : await pagesOf(source, chunk, series!))
      check([0, timePages.length].includes(valuePages.at(-1)!.length))
    }
    for (const [i, { open, encoding }] of timePages.entries()) {
      const input = await open()
      if (!input) continue
      const column = timesOf(input, encoding)
      const values = await Promise.all(
        wanted.map(({ type }, at) => alignedValues(valuePages[at]![i], type, column.length)),
      )
      yield { length: column.length, columns: [column, ...values] }
    }
  }
}

/** Batches of one series' own times and its values. */
async function* ownPoints(source: ChunkSource, series: Series, type: LogicalType): AsyncGenerator<Batch> {
  for (const offset of series.chunks) {
    for (const { open, encoding } of await pagesOf(source, offset, series)) {
      const input = await open()
      const times = input && timesOf(new ByteReader(input.take(input.varint())), ENCODING.delta)
      if (times?.length)
        yield { length: times.length, columns: [times, decodeValues(input!, times.length, type, encoding)] }
    }
  }
}

/** One row for each time that any of the pieces has. */
function joinedByTime(pieces: readonly Batch[]): Batch {
  const all = concatColumns(pieces.map(({ columns }) => columns[0]!))
  const halves = halvesOf(all)
  const [rowOf, firsts] = [new Int32Array(all.length), [] as number[]]
  for (const point of pointOrder(new Int32Array(all.length), halves)) {
    if (firsts.length === 0 || compareTimes(halves, point, halves, firsts.at(-1)!) !== 0) firsts.push(point)
    rowOf[point] = firsts.length - 1
  }
  let point = 0
  const values = pieces.map(({ length, columns }) => {
    const validity = newBitmap(firsts.length)
    for (let i = 0; i < length; i++, point++) {
      check(i === 0 || rowOf[point]! > rowOf[point - 1]!)
      setBit(validity, rowOf[point]!)
    }
    return spread(columns[1]!, validity, firsts.length)
  })
  return { length: firsts.length, columns: [takeColumn(all, firsts), ...values] }
}

/** The same batches, from series that each have their own times. All must be given, since any may make a row. */
export async function* unalignedPoints(source: ChunkSource, wanted: readonly Wanted[]): AsyncGenerator<Batch> {
  const streams = wanted.map(({ series, type }) => ({
    pages: series && ownPoints(source, series, type),
    head: { length: 0, columns: [nullColumn(TICKS, 0), nullColumn(type, 0)] } as Batch,
  }))
  for (;;) {
    for (const stream of streams)
      if (stream.head.length === 0)
        stream.head = ((await stream.pages?.next())?.value as Batch | undefined) ?? stream.head
    const ends = streams
      .filter(({ head }) => head.length > 0)
      .map(({ head }) => halvesOf(head.columns[0]!).subarray(-2))
    if (ends.length === 0) return
    const limit = ends.reduce((least, end) => (compareTimes(end, 0, least, 0) < 0 ? end : least))
    yield joinedByTime(
      streams.map((stream) => {
        const { head } = stream
        const times = halvesOf(head.columns[0]!)
        let count = head.length
        while (count > 0 && compareTimes(times, count - 1, limit, 0) > 0) count--
        stream.head = sliceRows(head, count, head.length)
        return sliceRows(head, 0, count)
      }),
    )
  }
}
