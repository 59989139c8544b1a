import { columnBytes, say, widthOf } from '@penstock/core'
import { concatBytes } from '../columnar/byte-buffer.ts'
import { check, Damage } from '../columnar/damage.ts'
import { ahead, type RangeCursor } from '../columnar/ranges.ts'
import { concatColumns, sliceColumn } from '../columnar/rows.ts'
import { countOf, DataPage, readDictionary, type Dictionary, type Entries } from './data-page.ts'
import type { Chunk } from './metadata.ts'
import { readPage, type Page } from './pages.ts'
import type { Leaf } from './schema.ts'
import type { Converter } from './writer-clock.ts'

const MAX_ROW_BYTES = 512 << 20
/** Rows of lists have any number of entries, so they are decoded in steps. */
const LIST_STEP = 4096

function joined(pieces: readonly Entries[]): Entries {
  if (pieces.length === 1) return pieces[0]!
  return {
    count: pieces.reduce((sum, piece) => sum + piece.count, 0),
    definitions: concatBytes(pieces.map((piece) => piece.definitions)),
    repetitions: concatBytes(pieces.map((piece) => piece.repetitions)),
    values: concatColumns(pieces.map((piece) => piece.values)),
  }
}

/** The place of the entry that starts row `row`. */
function rowStart(repetitions: Uint8Array, row: number): number {
  for (let at = 0, seen = 0; at < repetitions.length; at++) if (repetitions[at] === 0 && seen++ === row) return at
  return repetitions.length
}

/** Reads one leaf of one row group, in whole rows. */
export class ChunkReader {
  private readonly leaf: Leaf
  private readonly chunk: Chunk
  private readonly cursor: RangeCursor
  private readonly convert: Converter
  private readonly readsAhead: boolean
  private dictionary: Dictionary | undefined
  private page: DataPage | undefined
  private nextPage: Promise<Page> | undefined
  /** Entries in the pages after `page`. */
  private unread: number
  private pending: Entries[] = []
  private pendingStarts = 0
  private pendingBytes = 0

  /** With `readsAhead`, the next page is decompressed while this one is decoded. */
  constructor(leaf: Leaf, chunk: Chunk, cursor: RangeCursor, convert: Converter, readsAhead: boolean) {
    this.leaf = leaf
    this.chunk = chunk
    this.cursor = cursor
    this.convert = convert
    this.readsAhead = readsAhead
    this.unread = chunk.entries
    this.lookAhead()
  }

  get isUsedUp(): boolean {
    return this.isDecoded && this.pending.length === 0
  }

  /** Decodes up to `rows` rows, or fewer once they fill `budget` bytes. Gives how many `take` may have, at least 1. */
  async fill(rows: number, budget: number): Promise<number> {
    while (this.wholeRows < rows && (this.pendingBytes < budget || this.wholeRows < 1)) {
      check(!this.isDecoded)
      if (this.pendingBytes > MAX_ROW_BYTES)
        throw new Damage(say('is damaged, or has a row of over 512 MB.', '已损坏，或含有超过 512 MB 的行。'))
      if (this.page?.left) this.keep(this.page.take(this.leaf.depth > 0 ? LIST_STEP : rows - this.wholeRows))
      else await this.turnPage()
    }
    return Math.min(this.wholeRows, rows)
  }

  take(rows: number): Entries {
    const all = joined(this.pending)
    const { count, definitions, repetitions, values } = all
    const { depth, defined } = this.leaf
    check(depth === 0 || repetitions[0] === 0)
    this.pending = []
    this.pendingStarts = this.pendingBytes = 0
    const end = depth === 0 ? rows : rowStart(repetitions, rows)
    if (end === count) return all
    const valuesEnd = defined === 0 ? end : countOf(definitions.subarray(0, end), defined)
    const part = (from: number, to: number, valuesFrom: number, valuesTo: number): Entries => ({
      count: to - from,
      definitions: definitions.subarray(from, to),
      repetitions: repetitions.subarray(from, to),
      values: sliceColumn(values, valuesFrom, valuesTo),
    })
    this.keep(part(end, count, valuesEnd, values.length))
    return part(0, end, 0, valuesEnd)
  }

  private get isDecoded(): boolean {
    return this.unread === 0 && !this.page?.left
  }

  /** A row of lists may go on in the next entry. */
  private get wholeRows(): number {
    return this.pendingStarts - Number(this.leaf.depth > 0 && !this.isDecoded)
  }

  private keep(entries: Entries): void {
    const { count, repetitions, values } = entries
    this.pending.push(entries)
    this.pendingStarts += this.leaf.depth === 0 ? count : countOf(repetitions, 0)
    this.pendingBytes += columnBytes(values) + (count - values.length) * (widthOf(values.type) || 4)
  }

  private lookAhead(): void {
    this.nextPage = this.readsAhead && this.unread > 0 ? ahead(readPage(this.cursor, this.chunk.codec)) : undefined
  }

  private async turnPage(): Promise<void> {
    const page = await (this.nextPage ?? readPage(this.cursor, this.chunk.codec))
    const { kind } = page.header
    if (kind === 'DICTIONARY') this.dictionary = readDictionary(this.leaf, page, this.convert)
    if (kind === 'DATA' || kind === 'DATA_V2') {
      this.page = new DataPage(this.leaf, page, this.convert, this.dictionary)
      this.unread -= this.page.left
      check(this.unread >= 0)
    }
    this.lookAhead()
  }
}
