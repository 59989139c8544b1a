// TS_2DIFF: blocks of a first value and of differences, less their minimum, in as few bits as they need.
// A 64-bit value is two words, low first, and all sums wrap around.
import { ByteBuffer } from '../columnar/byte-buffer.ts'
import { check } from '../columnar/damage.ts'
import { BitReader, BitWriter } from './bits.ts'
import type { ByteReader } from './layout.ts'

const BLOCK_DELTAS = 128
/** Far above what any writer puts in a page, yet a block of equal steps could claim billions in a few bytes. */
export const MAX_PAGE_POINTS = 1 << 24

const lows = new Int32Array(BLOCK_DELTAS)
const highs = new Int32Array(BLOCK_DELTAS)

const borrow = (a: number, b: number): number => (a >>> 0 < b >>> 0 ? 1 : 0)

function encodeBlock(out: ByteBuffer, values: Int32Array, words: 1 | 2, first: number, count: number): void {
  let [leastLow, leastHigh] = [-1, 0x7fffffff]
  for (let i = 0; i < count; i++) {
    const at = (first + i) * words
    const low = (values[at + words]! - values[at]!) | 0
    const high =
      words === 1 ? low >> 31 : (values[at + 3]! - values[at + 1]! - borrow(values[at + 2]!, values[at]!)) | 0
    lows[i] = low
    highs[i] = high
    if (high < leastHigh || (high === leastHigh && borrow(low, leastLow))) {
      leastLow = low
      leastHigh = high
    }
  }
  let [anyLow, anyHigh] = [0, 0]
  for (let i = 0; i < count; i++) {
    anyHigh |= highs[i] = (highs[i]! - leastHigh - borrow(lows[i]!, leastLow)) | 0
    anyLow |= lows[i] = (lows[i]! - leastLow) | 0
  }
  const width = anyHigh === 0 ? 32 - Math.clz32(anyLow) : 64 - Math.clz32(anyHigh)
  const at = first * words
  const head = words === 1 ? [leastLow, values[at]!] : [leastHigh, leastLow, values[at + 1]!, values[at]!]
  out.reserve(24 + count * 8)
  for (const word of [count, width, ...head]) {
    out.view.setInt32(out.length, word)
    out.length += 4
  }
  const bits = new BitWriter(out.bytes, out.length)
  for (let i = 0; i < count && width > 0; i++) {
    if (width > 32) bits.write(highs[i]!, width - 32)
    bits.write(lows[i]!, Math.min(width, 32))
  }
  out.length = bits.end()
}

export function encodeDeltas(out: ByteBuffer, values: Int32Array, words: 1 | 2): void {
  const count = values.length / words
  for (let first = 0; first < count; first += BLOCK_DELTAS + 1)
    encodeBlock(out, values, words, first, Math.min(BLOCK_DELTAS, count - first - 1))
}

/** Reads to the end, and gives little-endian values. */
export function decodeDeltas(input: ByteReader, words: 1 | 2): Uint8Array {
  const out = new ByteBuffer(input.left * 4)
  const wide = words === 2
  while (input.left > 0) {
    const [count, width] = [input.i32(), input.i32()]
    check(count >= 0 && out.length / (4 * words) + count < MAX_PAGE_POINTS && width >= 0 && width <= 32 * words)
    const [leastHigh, leastLow] = [wide ? input.i32() : 0, input.i32()]
    let [high, low] = [wide ? input.i32() : 0, input.i32()]
    const bits = new BitReader(input.take(Math.ceil((count * width) / 8)))
    out.reserve((count + 1) * 4 * words)
    for (let i = 0; ; i++) {
      out.view.setInt32(out.length, low, true)
      if (wide) out.view.setInt32(out.length + 4, high, true)
      out.length += 4 * words
      if (i === count) break
      const upper = width > 32 ? bits.read(width - 32) : 0
      const sum = (low >>> 0) + (leastLow >>> 0) + (bits.read(Math.min(width, 32)) >>> 0)
      high = (high + leastHigh + upper + Math.floor(sum / 2 ** 32)) | 0
      low = sum | 0
    }
  }
  return out.contents()
}
