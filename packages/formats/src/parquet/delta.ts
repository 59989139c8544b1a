// DELTA_BINARY_PACKED. Sums wrap around, so 64-bit values are added as two halves.
import { check } from '../columnar/damage.ts'
import type { PageCursor } from './bits.ts'

/** A few bytes can stand for any number of values. */
const MAX_VALUES = 1 << 25

/** A zigzag varint, as its low and high halves. */
function signedHalves(cursor: PageCursor): [low: number, high: number] {
  let [low, high] = [0, 0]
  for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
    check(shift < 64)
    byte = cursor.byte()
    if (shift < 32) low |= (byte & 0x7f) << shift
    if (shift >= 28) high |= shift < 32 ? (byte & 0x7f) >> 4 : (byte & 0x7f) << (shift - 32)
  }
  const sign = -(low & 1)
  return [((low >>> 1) | (high << 31)) ^ sign, (high >>> 1) ^ sign]
}

function addUp64(
  words: Int32Array,
  start: number,
  end: number,
  least: [number, number],
  width: number,
  cursor: PageCursor,
): void {
  const [leastLow, leastHigh] = [least[0] >>> 0, least[1]]
  for (let i = start; i < end; i++) {
    const low = (words[2 * i - 2]! >>> 0) + leastLow + (cursor.bits(Math.min(width, 32)) >>> 0)
    words[2 * i] = low
    words[2 * i + 1] = words[2 * i - 1]! + leastHigh + cursor.bits(width - 32) + Math.floor(low / 2 ** 32)
  }
}

/** Up to `most` values of `size` bytes each (4 or 8). The cursor ends after them. */
export function readDeltas(cursor: PageCursor, size: number, most: number): Int32Array {
  const [blockSize, miniblocks, count] = [cursor.varint(), cursor.varint(), cursor.varint()]
  const perMiniblock = blockSize / miniblocks
  check(perMiniblock > 0 && perMiniblock % 8 === 0 && count <= Math.min(most, MAX_VALUES))
  const words = new Int32Array((count * size) / 4)
  const first = signedHalves(cursor)
  if (count > 0) words.set(first.slice(0, size / 4))
  for (let start = 1; start < count;) {
    const least = signedHalves(cursor)
    for (const width of cursor.take(miniblocks)) {
      if (start === count) break
      // Some writers take 32-bit differences in 64 bits.
      check(width <= 64)
      const next = cursor.at + (perMiniblock / 8) * width
      const end = Math.min(start + perMiniblock, count)
      if (size === 8) addUp64(words, start, end, least, width, cursor)
      else {
        if (width <= 32) cursor.unpack(width, words, start, end)
        else for (let i = start; i < end; i++) [words[i]] = [cursor.bits(32), cursor.bits(width - 32)]
        for (let i = start; i < end; i++) words[i]! += words[i - 1]! + least[0]
      }
      cursor.moveTo(next)
      start = end
    }
  }
  return words
}
