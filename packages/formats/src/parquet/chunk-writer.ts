import { crc32 } from 'node:zlib'
import { isTemporal, type Column } from '@penstock/core'
import { ByteBuffer, plainBytes } from '../columnar/byte-buffer.ts'
import { ByteDictionary } from '../columnar/dictionary.ts'
import { Extremes } from '../columnar/extremes.ts'
import { ahead } from '../columnar/ranges.ts'
import { gather } from '../columnar/rows.ts'
import { compress, type Codec } from '../compression.ts'
import { bitsFor, pack } from './bits.ts'
import type { Entries } from './data-page.ts'
import { pageHeader, type Chunk, type Encoding, type PageHeader } from './metadata.ts'
import { encodeRle } from './rle.ts'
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
/** A dictionary is given up if nearly all of this many values differ. */
const DICTIONARY_TRIAL = 8192
/** The first version's name for dictionary pages, which every reader knows. */
const BY_DICTIONARY = 'PLAIN_DICTIONARY'

/** Pages are built in one step, so all writers share this. */
const scratch = new ByteBuffer()

function writeLevels(levels: ByteBuffer, greatest: number): void {
  if (greatest === 0) return
  const start = scratch.length
  scratch.int32(0)
  encodeRle(levels.contents(), bitsFor(greatest), scratch)
  scratch.view.setInt32(start, scratch.length - start - 4, true)
  levels.length = 0
}

/** Encodes one leaf of one row group. Its pages are compressed on the thread pool as they fill. */
export class ChunkWriter {
  readonly extremes = new Extremes()
  private readonly leaf: Leaf
  private readonly codec: PageCodec
  private readonly definitions = new ByteBuffer()
  private readonly repetitions = new ByteBuffer()
  /** Those of the open page: 32-bit ids while there is a dictionary, and plain values after. */
  private readonly values = new ByteBuffer()
  private dictionary: ByteDictionary | undefined
  private dictionaryPage: Promise<StoredPage> | undefined
  private readonly pages: Promise<StoredPage>[] = []
  private readonly encodings = new Set<Encoding>(['RLE'])
  private pageEntries = 0
  private entries = 0
  private valueCount = 0
  private closedBytes = 0

  constructor(leaf: Leaf, codec: PageCodec) {
    const { type } = leaf
    this.leaf = leaf
    this.codec = codec
    // A dictionary cannot tell apart values that differ only in `nanos`.
    const suitsDictionary = type.kind !== 'boolean' && !(isTemporal(type) && type.precision > 6)
    this.dictionary = suitsDictionary ? new ByteDictionary() : undefined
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
    this.entries += count
    this.valueCount += values.length
    if (dictionary) {
      this.values.append(plainBytes(dictionary.idsOf(values)))
      const isVaried = this.valueCount >= DICTIONARY_TRIAL && dictionary.size > this.valueCount * 0.8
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
      scratch.length = 0
      writePlain(this.leaf, entries, scratch)
      const dictionary = { entries: entries.length, encoding: BY_DICTIONARY } as const
      this.dictionaryPage = ahead(this.store({ kind: 'DICTIONARY', dictionary }, scratch.take()))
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
    scratch.length = 0
    writeLevels(this.repetitions, leaf.depth)
    writeLevels(this.definitions, leaf.defined)
    if (dictionary) {
      const width = bitsFor(Math.max(dictionary.size - 1, 1))
      scratch.byte(width)
      encodeRle(this.pageIds(), width, scratch)
    } else if (leaf.type.kind === 'boolean') pack(values.bytes, 0, values.length, 1, scratch)
    else scratch.append(values.contents())
    values.length = this.pageEntries = 0
    const encoding = dictionary ? BY_DICTIONARY : 'PLAIN'
    this.encodings.add(encoding)
    const data = { entries, encoding, definitionEncoding: 'RLE', repetitionEncoding: 'RLE' } as const
    this.pages.push(ahead(this.store({ kind: 'DATA', data }, scratch.take())))
  }

  private async store(facts: Omit<PageHeader, 'plainBytes' | 'storedBytes'>, plain: Uint8Array): Promise<StoredPage> {
    this.closedBytes += plain.length
    // The copy frees the room that the compressor kept for the worst case.
    const body = this.codec === 'none' ? plain : new Uint8Array(await compress(this.codec, plain))
    this.closedBytes += body.length - plain.length
    const header = encode(pageHeader, {
      ...facts,
      plainBytes: plain.length,
      storedBytes: body.length,
      checksum: crc32(body) | 0,
    })
    return { header, body, plainBytes: plain.length }
  }
}
