// What the run-length codecs share. A 64-bit integer is a pair of 32-bit halves, the low one first, so that none needs
// a BigInt, and a list of them already is an int64 column.
import type { ByteBuffer } from '../../columnar/byte-buffer.ts'
import { TWO_32 } from '../../columnar/ticks.ts'

export const LONGEST_RUN = 512
export const [SHORT_REPEAT, DIRECT, PATCHED_BASE, DELTA] = [0, 1, 2, 3] as const

/** The widths in bits that version 2 can name, by their five-bit code. */
export const WIDTHS = [...Array.from({ length: 24 }, (_, code) => code + 1), 26, 28, 30, 32, 40, 48, 56, 64]

/** For each number of bits, the code of the least width that holds them. */
export const WIDTH_CODES = Uint8Array.from({ length: 65 }, (_, bits) => WIDTHS.findIndex((width) => width >= bits))

/** Bytes being decoded. At least eight readable bytes follow `end`. */
export interface Input {
  readonly bytes: Uint8Array
  readonly view: DataView
  at: number
  readonly end: number
}

/** Decodes the next run, which is at most `RUN_BYTES` long, onto the end of `out`. */
export type RunDecoder = (input: Input, out: ByteBuffer) => void
export const RUN_BYTES = 4_608

export function bitsOf(low: number, high: number): number {
  return high === 0 ? 32 - Math.clz32(low) : 64 - Math.clz32(high)
}

/** Exact up to 2^53. */
export function numberAt(pairs: Int32Array, index: number): number {
  return pairs[2 * index + 1]! * TWO_32 + (pairs[2 * index]! >>> 0)
}

export function setNumber(pairs: Int32Array, index: number, value: number): void {
  pairs[2 * index] = value
  pairs[2 * index + 1] = Math.floor(value / TWO_32)
}

/** Reads `count` values of `width` bits, highest bit first, and moves on to the next whole byte. */
export function unpack(input: Input, width: number, pairs: Int32Array, first: number, count: number): void {
  const { view, at } = input
  const end = 2 * (first + count)
  if (width > 32) {
    const size = width >> 3
    for (let i = 2 * first, from = at; i < end; i += 2, from += size) {
      pairs[i] = view.getInt32(from + size - 4)
      pairs[i + 1] = view.getInt32(from) >>> (64 - width)
    }
  } else {
    for (let i = 2 * first, bit = 0; i < end; i += 2, bit += width) {
      const from = at + (bit >> 3)
      pairs[i] = ((view.getInt32(from) << (bit & 7)) | (view.getUint8(from + 4) >> (8 - (bit & 7)))) >>> (32 - width)
      pairs[i + 1] = 0
    }
  }
  input.at += (count * width + 7) >> 3
}

/** The reverse of `unpack`. The values have no bit set above `width`. */
export function pack(out: ByteBuffer, width: number, pairs: Int32Array, first: number, count: number): void {
  const size = (count * width + 7) >> 3
  out.reserve(size + 8)
  const { view, length: at } = out
  const end = 2 * (first + count)
  out.length += size
  if (width > 32) {
    for (let i = 2 * first, to = at; i < end; i += 2, to += width >> 3) {
      view.setInt32(to, pairs[i + 1]! << (64 - width))
      view.setInt32(to + (width >> 3) - 4, pairs[i]!)
    }
    return
  }
  let [word, used, to] = [0, 0, at]
  for (let i = 2 * first; i < end; i += 2) {
    const value = pairs[i]! << (32 - width)
    word |= value >>> used
    used += width
    if (used < 32) continue
    view.setInt32(to, word)
    to += 4
    used -= 32
    word = used === 0 ? 0 : value << (width - used)
  }
  view.setInt32(to, word)
}
