// Readers of the values of one column in one stripe, for the simple kinds.
import { makeColumn, say, widthOf, type Column } from '@penstock/core'
import { plainBytes } from '../../columnar/byte-buffer.ts'
import { check, Damage } from '../../columnar/damage.ts'
import { fromHybridDays } from '../../columnar/hybrid-calendar.ts'
import { gather } from '../../columnar/rows.ts'
import { ENCODINGS } from '../layout.ts'
import { decodeBytes } from '../runs/bytes.ts'
import type { TypeNode } from '../types.ts'
import { BitReader, pairsOf, RunReader } from './stream.ts'
import type { StripeStreams } from './stripe.ts'

export interface ValueReader {
  /**
   * About the memory that the next `count` values will take, found without decoding them. Once it is known to be over
   * `budget`, it may be any number that is.
   */
  weigh(count: number, budget: number): number | Promise<number>
  read(count: number): Promise<Column>
}

const MAX_DICTIONARY_ENTRIES = 1 << 24
const MAX_DICTIONARY_BYTES = 512 << 20
const SPACE = 0x20

export function booleanReader({ id, type }: TypeNode, stripe: StripeStreams): ValueReader {
  const bits = new BitReader(stripe.bytes(id, 'data'))
  return {
    weigh: (count) => count,
    read: async (length) => makeColumn({ type, length, data: await bits.take(length) }),
  }
}

export function byteReader({ id, type }: TypeNode, stripe: StripeStreams): ValueReader {
  const bytes = new RunReader(stripe.bytes(id, 'data'), 1, decodeBytes)
  return {
    weigh: (count) => count,
    read: async (length) => makeColumn({ type, length, data: (await bytes.take(length)).slice() }),
  }
}

export function floatReader({ id, type }: TypeNode, stripe: StripeStreams): ValueReader {
  const stream = stripe.bytes(id, 'data')
  return {
    weigh: (count) => count * widthOf(type),
    read: async (length) => makeColumn({ type, length, data: await stream.take(length * widthOf(type)) }),
  }
}

/** The values, which must fit in `bits`. */
export function narrowed(decoded: Uint8Array, bits = 32): Int32Array {
  const pairs = pairsOf(decoded)
  const values = new Int32Array(pairs.length / 2)
  const spare = 32 - bits
  let lost = 0
  for (let i = 0; i < values.length; i++) {
    const low = pairs[2 * i]!
    values[i] = low
    lost |= (pairs[2 * i + 1]! ^ (low >> 31)) | (low ^ ((low << spare) >> spare))
  }
  check(lost === 0)
  return values
}

export function integerReader({ id, type }: TypeNode, stripe: StripeStreams): ValueReader {
  const integers = stripe.integers(id, 'data', true)
  const width = widthOf(type)
  const dataOf = (decoded: Uint8Array): Uint8Array => {
    if (width === 8) return decoded.slice()
    const values = narrowed(decoded, width * 8)
    if (type.kind === 'date' && stripe.tail.isHybrid)
      for (let i = 0; i < values.length; i++) values[i] = fromHybridDays(values[i]!)
    return plainBytes(width === 2 ? new Int16Array(values) : values)
  }
  return {
    weigh: (count) => count * 8,
    read: async (length) => makeColumn({ type, length, data: dataOf(await integers.take(length)) }),
  }
}

export function sumOfLengths(decoded: Uint8Array): number {
  const pairs = pairsOf(decoded)
  let [sum, highs] = [0, 0]
  for (let i = 0; i < pairs.length; i += 2) {
    sum += pairs[i]! >>> 0
    highs |= pairs[i + 1]!
  }
  check(highs === 0)
  return sum
}

/** The lengths have been weighed, so their sum is small. */
export function offsetsOf(decoded: Uint8Array): Int32Array {
  const pairs = pairsOf(decoded)
  const offsets = new Int32Array(pairs.length / 2 + 1)
  for (let i = 1; i < offsets.length; i++) offsets[i] = offsets[i - 1]! + pairs[2 * i - 2]!
  return offsets
}

/** A char's padding is no part of its value. */
function withoutPadding(column: Column): Column {
  const { data, offsets, length } = column
  for (let row = 0, start = 0, kept = 0; row < length; row++) {
    const next = offsets[row + 1]!
    let end = next
    while (end > start && data[end - 1] === SPACE) end--
    if (kept < start) data.copyWithin(kept, start, end)
    kept += end - start
    offsets[row + 1] = kept
    start = next
  }
  return makeColumn({ ...column, data: data.subarray(0, offsets[length]) })
}

function directReader(
  { id, kind, type }: TypeNode,
  stripe: StripeStreams,
  name: 'data' | 'dictionaryData',
): ValueReader {
  const stream = stripe.bytes(id, name)
  const lengths = stripe.integers(id, 'length', false)
  return {
    weigh: async (count) => 8 * count + sumOfLengths(await lengths.peek(count)),
    async read(length) {
      const offsets = offsetsOf(await lengths.take(length))
      const column = makeColumn({ type, length, offsets, data: await stream.take(offsets[length]!) })
      return kind === 'char' ? withoutPadding(column) : column
    },
  }
}

async function readDictionary(node: TypeNode, stripe: StripeStreams): Promise<Column> {
  const size = stripe.encoding(node.id).dictionarySize
  const entries = directReader(node, stripe, 'dictionaryData')
  if (size > MAX_DICTIONARY_ENTRIES || (await entries.weigh(size, Infinity)) > MAX_DICTIONARY_BYTES)
    throw new Damage(say('is damaged, or has a dictionary of over 512 MB.', '已损坏，或其字典超过 512 MB。'))
  return entries.read(size)
}

function sizeOfEntries({ offsets, length }: Column, decoded: Uint8Array): number {
  const ids = pairsOf(decoded)
  let sum = 0
  for (let i = 0; i < ids.length; i += 2) {
    const id = ids[i]!
    check(id >= 0 && id < length)
    sum += offsets[id + 1]! - offsets[id]!
  }
  return sum
}

export function stringReader(node: TypeNode, stripe: StripeStreams): ValueReader {
  const { kind } = stripe.encoding(node.id)
  if (kind === ENCODINGS.direct || kind === ENCODINGS.directV2) return directReader(node, stripe, 'data')
  const ids = stripe.integers(node.id, 'data', false)
  let loading: Promise<Column> | undefined
  const dictionary = (): Promise<Column> => (loading ??= readDictionary(node, stripe))
  return {
    weigh: async (count) => 8 * count + sizeOfEntries(await dictionary(), await ids.peek(count)),
    read: async (count) => gather(await dictionary(), narrowed(await ids.take(count))),
  }
}
