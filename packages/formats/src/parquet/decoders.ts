// A page's values as they are stored, a part at a time, for each encoding but the dictionary's.
import { copyBytes, newBitmap, say, setBit, viewOf } from '@penstock/core'
import { sliceBits } from '../columnar/bitmaps.ts'
import { plainBytes } from '../columnar/byte-buffer.ts'
import { check, Damage } from '../columnar/damage.ts'
import { PageCursor } from './bits.ts'
import { readDeltas } from './delta.ts'
import type { Encoding } from './metadata.ts'
import { RleDecoder } from './rle.ts'
import type { Leaf } from './schema.ts'

/** Values of a physical type: a bitmap, values of the leaf's width, or byte strings by `offsets`. */
export interface Stored {
  readonly length: number
  readonly data: Uint8Array
  readonly offsets?: Int32Array
}

export interface Decoder<Values> {
  /** Where values can be far longer than their encoding, the bytes of the longest. */
  readonly longest?: number
  take(count: number): Values
}

export const REWRITE = say(
  'Write the file again with the default settings of a current Parquet writer.',
  '请用新版 Parquet 写入工具的默认设置重新写出该文件。',
)

function fixedValues(bytes: Uint8Array, width: number): Decoder<Stored> {
  const cursor = new PageCursor(bytes)
  return { take: (length) => ({ length, data: cursor.take(length * width) }) }
}

function plainBooleans(bytes: Uint8Array): Decoder<Stored> {
  let at = 0
  return {
    take(length) {
      at += length
      check(at <= bytes.length * 8)
      return { length, data: sliceBits(bytes, at - length, length) }
    },
  }
}

function rleBooleans(bytes: Uint8Array): Decoder<Stored> {
  const decoder = new RleDecoder(new PageCursor(bytes).sized(), 1)
  return {
    take(length) {
      const [flags, data] = [new Uint8Array(length), newBitmap(length)]
      decoder.read(flags)
      for (let i = 0; i < length; i++) if (flags[i]) setBit(data, i)
      return { length, data }
    },
  }
}

function plainStrings(bytes: Uint8Array): Decoder<Stored> {
  const view = viewOf(bytes)
  let start = 0
  return {
    take(length) {
      check(start + length * 4 <= bytes.length)
      const offsets = new Int32Array(length + 1)
      const first = start
      let total = 0
      for (let i = 0; i < length; i++) offsets[i + 1] = total += view.getUint32(first + total + i * 4, true)
      start += total + length * 4
      check(start <= bytes.length)
      const data = new Uint8Array(total)
      const to = viewOf(data)
      for (let i = 0; i < length; i++) {
        const at = offsets[i]!
        copyBytes(view, first + at + i * 4 + 4, to, at, offsets[i + 1]! - at)
      }
      return { length, data, offsets }
    },
  }
}

function deltaLengthStrings(cursor: PageCursor, most: number): Decoder<Required<Stored>> & { lengths: Int32Array } {
  const lengths = readDeltas(cursor, 4, most)
  check(lengths.every((length) => length >= 0))
  let next = 0
  return {
    lengths,
    take(length) {
      check(next + length <= lengths.length)
      const offsets = new Int32Array(length + 1)
      let total = 0
      for (let i = 0; i < length; i++) offsets[i + 1] = total += lengths[next++]!
      return { length, data: cursor.take(total), offsets }
    },
  }
}

/** Each value starts with some bytes of the one before. */
function deltaStrings(bytes: Uint8Array, most: number, width: number): Decoder<Stored> {
  const cursor = new PageCursor(bytes)
  const prefixes = readDeltas(cursor, 4, most)
  const suffixes = deltaLengthStrings(cursor, most)
  check(prefixes.length === suffixes.lengths.length)
  let longest = 0
  for (let i = 0, size = 0; i < prefixes.length; i++) {
    check(prefixes[i]! >= 0 && prefixes[i]! <= size)
    size = prefixes[i]! + suffixes.lengths[i]!
    check(size <= bytes.length && (width === 0 || size === width))
    longest = Math.max(longest, size)
  }
  const current = new DataView(new ArrayBuffer(longest))
  let next = 0
  return {
    longest,
    take(length) {
      const ends = suffixes.take(length)
      const offsets = new Int32Array(length + 1)
      for (let i = 0; i < length; i++) offsets[i + 1] = offsets[i]! + prefixes[next + i]! + suffixes.lengths[next + i]!
      const data = new Uint8Array(offsets[length]!)
      const [from, to] = [viewOf(ends.data), viewOf(data)]
      for (let i = 0; i < length; i++, next++) {
        copyBytes(from, ends.offsets[i]!, current, prefixes[next]!, suffixes.lengths[next]!)
        copyBytes(current, 0, to, offsets[i]!, offsets[i + 1]! - offsets[i]!)
      }
      return { length, data, offsets }
    },
  }
}

/** The first bytes of all values come first, then their second bytes, and so on. */
function joinStreams(bytes: Uint8Array, width: number): Uint8Array {
  const count = bytes.length / width
  check(Number.isInteger(count))
  const joined = new Uint8Array(bytes.length)
  for (let stream = 0; stream < width && count > 0; stream++)
    for (let i = 0; i < count; i++) joined[i * width + stream] = bytes[stream * count + i]!
  return joined
}

/** The page has at most `most` values. */
export function storedDecoder(leaf: Leaf, encoding: Encoding, bytes: Uint8Array, most: number): Decoder<Stored> {
  const { width } = leaf
  const { physical } = leaf.element
  if (encoding === 'PLAIN')
    return width > 0 ? fixedValues(bytes, width) : physical === 'BYTES' ? plainStrings(bytes) : plainBooleans(bytes)
  if (encoding === 'RLE' && physical === 'BOOLEAN') return rleBooleans(bytes)
  if (encoding === 'DELTA_BINARY_PACKED' && (physical === 'INT32' || physical === 'INT64'))
    return fixedValues(plainBytes(readDeltas(new PageCursor(bytes), width, most)), width)
  if (encoding === 'DELTA_LENGTH_BYTE_ARRAY' && physical === 'BYTES')
    return deltaLengthStrings(new PageCursor(bytes), most)
  if (encoding === 'DELTA_BYTE_ARRAY' && (physical === 'BYTES' || physical === 'FIXED'))
    return deltaStrings(bytes, most, width)
  if (encoding === 'BYTE_STREAM_SPLIT' && width > 0) return fixedValues(joinStreams(bytes, width), width)
  throw new Damage(say('has an encoding that Penstock does not read.', '使用了 Penstock 不支持的编码。'), REWRITE)
}
