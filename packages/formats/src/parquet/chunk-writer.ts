import { crc32 } from 'node:zlib'
import { isTemporal, type Column } from '@penstock/core'
import { ByteBuffer } from '../columnar/byte-buffer.ts'
import { ByteDictionary } from '../columnar/dictionary.ts'
import { Extremes } from '../columnar/extremes.ts'
import { ahead } from '../columnar/ranges.ts'
import { gather } from '../columnar/rows.ts'
import { compress, type Codec } from '../compression.ts'
import { bitsFor, pack } from './bits.ts'
import type { Entries } from './data-page.ts'
import { pageHeader, type Chunk, type Encoding, type PageHeader } from './metadata.ts'
import { encodeRle, writeRepeat } from './rle.ts'
import type { Leaf } from './schema.ts'
import { statisticsOf } from './statistics.ts'
import { encode } from './thrift.ts'
import { writePlain } from './to-stored.ts'

export type PageCodec = Extract<Chunk['codec'], Codec | 'none'>

interface StoredPage {
  readonly header: Uint8Array
  readonly body: Uint8Array
  readonly plainBytes: number
}

const PAGE_BYTES = 256 << 10
const PAGE_ENTRIES = 65_536
const MAX_DICTIONARY_BYTES = 1 << 20
/** The first version's name for dictionary pages, which every reader knows. */
const BY_DICTIONARY = 'PLAIN_DICTIONARY'

/** Pages are built in buffers that all writers share, since fresh memory costs more than filling it. */
const spares: ByteBuffer[] = []
const MOST_SPARES = 16

const newPage = (): ByteBuffer => spares.pop() ?? new ByteBuffer()

function release(page: ByteBuffer): void {
  page.length = 0
  if (spares.length < MOST_SPARES && page.bytes.length <= 8 * PAGE_BYTES) spares.push(page)
}

function writeLevels(levels: ByteBuffer, greatest: number, areAllGreatest: boolean, page: ByteBuffer): void {
  if (greatest === 0) return
  const start = page.length
  page.int32(0)
  if (areAllGreatest) writeRepeat(greatest, levels.length, bitsFor(greatest), page)
  else encodeRle(levels.contents(), bitsFor(greatest), page)
  page.view.setInt32(start, page.length - start - 4, true)
  levels.length = 0
}

/** Encodes one leaf of one row group. Its pages are compressed on the thread pool as they fill. */
export class ChunkWriter {
  readonly extremes = new Extremes()
  private readonly leaf: Leaf
  private readonly codec: PageCodec
  private readonly trial: number
  private readonly definitions = new ByteBuffer()
  private readonly repetitions = new ByteBuffer()
  /** Those of the open page: 32-bit ids while there is a dictionary, and plain values after. */
  private readonly values = new ByteBuffer()
  private dictionary: ByteDictionary | undefined
  private dictionaryPage: Promise<StoredPage> | undefined
  private readonly pages: Promise<StoredPage>[] = []
  private readonly encodings = new Set<Encoding>(['RLE'])
  private pageEntries = 0
  private pageValues = 0
  private entries = 0
  private valueCount = 0
  private closedBytes = 0

  /** A dictionary is given up if nearly all of the first `trial` values differ. With 0, none is tried. */
  constructor(leaf: Leaf, codec: PageCodec, trial: number) {
    const { type } = leaf
    this.leaf = leaf
    this.codec = codec
    this.trial = trial
    // A dictionary cannot tell apart values that differ only in `nanos`.
    const suitsDictionary = type.kind !== 'boolean' && !(isTemporal(type) && type.precision > 6)
    this.dictionary = trial > 0 && suitsDictionary ? new ByteDictionary() : undefined
  }

  /** Known after `finish`. */
  get hasDictionary(): boolean {
    return this.dictionaryPage !== undefined
  }

  get bufferedBytes(): number {
    const { dictionary, values, definitions, repetitions } = this
    const dictionaryBytes = dictionary ? dictionary.data.length + dictionary.size * 24 : 0
    return this.closedBytes + values.length + definitions.length + repetitions.length + dictionaryBytes
  }

  /** Whole rows. */
  add({ count, definitions, repetitions, values }: Entries): void {
    const { dictionary } = this
    this.definitions.append(definitions)
    this.repetitions.append(repetitions)
    this.pageEntries += count
    this.pageValues += values.length
    this.entries += count
    this.valueCount += values.length
    if (dictionary) {
      this.values.reserve(values.length * 4)
      dictionary.idsOf(values, new Int32Array(this.values.bytes.buffer, this.values.length, values.length))
      this.values.length += values.length * 4
      const isVaried = this.valueCount >= this.trial && dictionary.size > this.valueCount * 0.8
      if (isVaried || dictionary.data.length > MAX_DICTIONARY_BYTES) this.endDictionary(!isVaried)
    } else this.addPlain(values)
    if (this.values.length >= PAGE_BYTES || this.pageEntries >= PAGE_ENTRIES) this.closePage()
  }

  /** Gives the chunk's bytes, and what the footer says of it once they lie at `start`. */
  async finish(): Promise<{ pieces: Uint8Array[]; at(start: number): Chunk }> {
    if (this.dictionary) this.endDictionary(this.dictionary.size < this.valueCount * 0.8)
    this.closePage()
    const { leaf, codec, entries, dictionaryPage } = this
    const pages = await Promise.all(dictionaryPage ? [dictionaryPage, ...this.pages] : this.pages)
    const storedSize = ({ header, body }: StoredPage): number => header.length + body.length
    return {
      pieces: pages.flatMap(({ header, body }) => [header, body]),
      at: (start) => ({
        physical: leaf.element.physical!,
        encodings: [...this.encodings],
        path: leaf.path,
        codec,
        entries,
        plainBytes: pages.reduce((sum, page) => sum + page.header.length + page.plainBytes, 0),
        storedBytes: pages.reduce((sum, page) => sum + storedSize(page), 0),
        dataStart: start + (dictionaryPage ? storedSize(pages[0]!) : 0),
        dictionaryStart: dictionaryPage && start,
        statistics: statisticsOf(leaf, entries - this.valueCount, this.extremes.column),
      }),
    }
  }

  private addPlain(values: Column): void {
    this.extremes.add(values)
    writePlain(this.leaf, values, this.values)
  }

  private pageIds(): Int32Array {
    return new Int32Array(this.values.bytes.buffer, 0, this.values.length / 4)
  }

  /** Later values are plain. Unless the dictionary `pays`, or a page already needs it, so are the open page's. */
  private endDictionary(pays: boolean): void {
    const entries = this.dictionary!.column(this.leaf.type)
    if (pays || this.pages.length > 0) {
      this.closePage()
      this.extremes.add(entries)
      const page = newPage()
      writePlain(this.leaf, entries, page)
      const dictionary = { entries: entries.length, encoding: BY_DICTIONARY } as const
      this.dictionaryPage = ahead(this.store({ kind: 'DICTIONARY', dictionary }, page))
    } else {
      const values = gather(entries, this.pageIds())
      this.values.length = 0
      this.addPlain(values)
    }
    this.dictionary = undefined
  }

  private closePage(): void {
    const { leaf, values, dictionary, pageEntries: entries } = this
    if (entries === 0) return
    const page = newPage()
    writeLevels(this.repetitions, leaf.depth, false, page)
    writeLevels(this.definitions, leaf.defined, this.pageValues === entries, page)
    if (dictionary) {
      const width = bitsFor(Math.max(dictionary.size - 1, 1))
      page.byte(width)
      encodeRle(this.pageIds(), width, page)
    } else if (leaf.type.kind === 'boolean') pack(values.bytes, 0, values.length, 1, page)
    else page.append(values.contents())
    values.length = this.pageEntries = this.pageValues = 0
    const encoding = dictionary ? BY_DICTIONARY : 'PLAIN'
    this.encodings.add(encoding)
    const data = { entries, encoding, definitionEncoding: 'RLE', repetitionEncoding: 'RLE' } as const
    this.pages.push(ahead(this.store({ kind: 'DATA', data }, page)))
  }

  private async store(facts: Omit<PageHeader, 'plainBytes' | 'storedBytes'>, page: ByteBuffer): Promise<StoredPage> {
    const plainBytes = page.length
    this.closedBytes += plainBytes
    const packed = this.codec === 'none' ? page.take() : await compress(this.codec, page.contents())
    release(page)
    // A copy frees the room that the compressor kept for the worst case.
    const body = packed.length < plainBytes / 2 ? new Uint8Array(packed) : packed
    this.closedBytes += body.length - plainBytes
    const header = encode(pageHeader, { ...facts, plainBytes, storedBytes: body.length, checksum: crc32(body) | 0 })
    return { header, body, plainBytes }
  }
}
