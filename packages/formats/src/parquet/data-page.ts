import type { Column } from '@penstock/core'
import { MAX_STEP_BYTES } from '../columnar/batch-pace.ts'
import { check } from '../columnar/damage.ts'
import { gather, longestValue } from '../columnar/rows.ts'
import { bitsFor, PageCursor } from './bits.ts'
import { storedDecoder, type Decoder } from './decoders.ts'
import type { Encoding } from './metadata.ts'
import type { Page } from './pages.ts'
import { oldPackedLevels, RleDecoder, type NumberSource } from './rle.ts'
import type { Leaf } from './schema.ts'
import type { Converter } from './writer-clock.ts'

/** Entries of one leaf. Each is a value, a NULL, or a NULL or empty list further out. */
export interface Entries {
  readonly count: number
  /** Their levels. Empty where the leaf can have only level 0. */
  readonly definitions: Uint8Array
  readonly repetitions: Uint8Array
  /** Of those entries that are values. */
  readonly values: Column
}

export interface Dictionary {
  readonly values: Column
  readonly longest: number
}

export const NO_LEVELS: Uint8Array = new Uint8Array(0)

let ones = NO_LEVELS

/** The levels of an optional column that has no NULL, which is most of them. They are shared. */
export function allOnes(count: number): Uint8Array {
  if (ones.length < count) ones = new Uint8Array(count).fill(1)
  return ones.subarray(0, count)
}

export function countOf(levels: Uint8Array, level: number): number {
  let count = 0
  for (let i = 0; i < levels.length; i++) count += Number(levels[i] === level)
  return count
}

export function readDictionary(leaf: Leaf, { header, body }: Page, convert: Converter): Dictionary {
  const entries = header.dictionary?.entries ?? -1
  check(entries >= 0)
  const values = convert(storedDecoder(leaf, 'PLAIN', body, entries).take(entries))
  return { values, longest: longestValue(values) }
}

function dictionaryDecoder({ values, longest }: Dictionary, bytes: Uint8Array): Decoder<Column> {
  const decoder = new RleDecoder(bytes.subarray(1), bytes[0] ?? 0)
  return {
    longest,
    take(count) {
      const ids = new Int32Array(count)
      decoder.read(ids)
      return gather(values, ids)
    },
  }
}

function levelsV1(cursor: PageCursor, greatest: number, encoding: Encoding, count: number): NumberSource | undefined {
  if (greatest === 0) return undefined
  const width = bitsFor(greatest)
  if (encoding === 'BIT_PACKED') return oldPackedLevels(cursor.take(Math.ceil((count * width) / 8)), width)
  check(encoding === 'RLE')
  return new RleDecoder(cursor.sized(), width)
}

function levelsV2(bytes: Uint8Array, greatest: number): NumberSource | undefined {
  return greatest === 0 ? undefined : new RleDecoder(bytes, bitsFor(greatest))
}

function readLevels(source: NumberSource | undefined, count: number, greatest: number): Uint8Array {
  if (!source) return NO_LEVELS
  const levels = new Uint8Array(count)
  source.read(levels)
  let signs = 0
  for (let i = 0; i < count; i++) signs |= greatest - levels[i]!
  check(signs >= 0)
  return levels
}

/** Decodes a page a part at a time, since a small one can stand for millions of values. */
export class DataPage {
  /** Entries not yet taken. */
  left: number
  private readonly leaf: Leaf
  private readonly repetitions: NumberSource | undefined
  private readonly definitions: NumberSource | undefined
  private readonly values: Decoder<Column>

  constructor(leaf: Leaf, { header, levels, body }: Page, convert: Converter, dictionary: Dictionary | undefined) {
    const { data, dataV2 } = header
    const facts = dataV2 ?? data
    check(facts && facts.entries >= 0)
    this.leaf = leaf
    this.left = facts.entries
    const cursor = new PageCursor(body)
    if (dataV2) {
      const levelCursor = new PageCursor(levels)
      this.repetitions = levelsV2(levelCursor.take(dataV2.repetitionBytes), leaf.depth)
      this.definitions = levelsV2(levelCursor.rest(), leaf.defined)
    } else {
      this.repetitions = levelsV1(cursor, leaf.depth, data!.repetitionEncoding, facts.entries)
      this.definitions = levelsV1(cursor, leaf.defined, data!.definitionEncoding, facts.entries)
    }
    const bytes = cursor.rest()
    // A page of NULLs may have no bytes for its values, whatever encoding it names.
    const encoding = bytes.length === 0 ? 'PLAIN' : facts.encoding
    if (encoding.endsWith('_DICTIONARY')) {
      check(dictionary)
      this.values = dictionaryDecoder(dictionary, bytes)
    } else {
      const stored = storedDecoder(leaf, encoding, bytes, facts.entries)
      this.values = { longest: stored.longest, take: (count) => convert(stored.take(count)) }
    }
  }

  /** At least one entry, and at most `most`. */
  take(most: number): Entries {
    const { defined, depth } = this.leaf
    const count = Math.min(most, this.left, Math.ceil(MAX_STEP_BYTES / (this.values.longest || 1)))
    this.left -= count
    const isFull = defined === 1 && this.definitions!.skipRepeats?.(1, count) === true
    const definitions = isFull ? allOnes(count) : readLevels(this.definitions, count, defined)
    const repetitions = readLevels(this.repetitions, count, depth)
    const values = this.values.take(defined === 0 || isFull ? count : countOf(definitions, defined))
    return { count, definitions, repetitions, values }
  }
}
