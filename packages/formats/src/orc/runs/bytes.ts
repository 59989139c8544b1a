// Run-length coding of bytes. Booleans use it too, eight to a byte with the first in the highest bit.
import { placeBits } from '../../columnar/bitmaps.ts'
import { ByteBuffer } from '../../columnar/byte-buffer.ts'
import type { RunDecoder } from './packing.ts'

const SHORTEST_REPEAT = 3
const LONGEST_REPEAT = 130
const MOST_LITERALS = 128

const REVERSED = Uint8Array.from({ length: 256 }, (_, byte) => {
  let reversed = 0
  for (let bit = 0; bit < 8; bit++) reversed |= ((byte >> bit) & 1) << (7 - bit)
  return reversed
})

export const decodeBytes: RunDecoder = (input, out) => {
  const header = input.view.getInt8(input.at++)
  const count = header < 0 ? -header : header + SHORTEST_REPEAT
  out.reserve(count)
  const { bytes, length } = out
  if (header < 0) for (let i = 0; i < count; i++) bytes[length + i] = input.bytes[input.at++]!
  else bytes.fill(input.bytes[input.at++]!, length, length + count)
  out.length += count
}

/** Gives a bitmap as columns have them, with the first value in the lowest bit. */
export const decodeBits: RunDecoder = (input, out) => {
  const start = out.length
  decodeBytes(input, out)
  const { bytes, length } = out
  for (let i = start; i < length; i++) bytes[i] = REVERSED[bytes[i]!]!
}

export function encodeBytes(values: Uint8Array, out: ByteBuffer): void {
  const count = values.length
  out.reserve(count + Math.ceil(count / MOST_LITERALS))
  const { bytes } = out
  const repeatsAt = (at: number): boolean =>
    at + 2 < count && values[at] === values[at + 1] && values[at] === values[at + 2]
  for (let start = 0, end = 1; start < count; start = end++) {
    if (repeatsAt(start)) {
      while (end < count && end - start < LONGEST_REPEAT && values[end] === values[start]) end++
      bytes[out.length++] = end - start - SHORTEST_REPEAT
      bytes[out.length++] = values[start]!
    } else {
      while (end < count && end - start < MOST_LITERALS && !repeatsAt(end)) end++
      bytes[out.length++] = start - end
      for (let i = start; i < end; i++) bytes[out.length++] = values[i]!
    }
  }
}

/** Gathers a stripe's bits. */
export class BitEncoder {
  readonly bitmap = new ByteBuffer()
  private count = 0

  /** No `bits` means that all are set. */
  add(bits: Uint8Array | undefined, count: number): void {
    const { bitmap } = this
    const size = (this.count + count + 7) >> 3
    bitmap.reserve(size - bitmap.length)
    placeBits(bits, count, bitmap.bytes, this.count)
    bitmap.length = size
    this.count += count
  }

  finish(out: ByteBuffer): void {
    encodeBytes(
      this.bitmap.contents().map((byte) => REVERSED[byte]!),
      out,
    )
  }
}
