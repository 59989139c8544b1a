import { newBitmap } from '@penstock/core'

const BITS_SET = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll('0', '').length)

/** How many of the first `length` bits are set. No bitmap means all. */
export function countSet(bitmap: Uint8Array | undefined, length: number): number {
  if (!bitmap) return length
  const whole = length >> 3
  let count = 0
  for (let i = 0; i < whole; i++) count += BITS_SET[bitmap[i]!]!
  return length & 7 ? count + BITS_SET[bitmap[whole]! & ((1 << (length & 7)) - 1)]! : count
}

/** The places of the set bits among the first `length`. */
export function setPlaces(bitmap: Uint8Array, length: number): Int32Array {
  const places = new Int32Array(length + 1)
  let count = 0
  for (let i = 0; i < length; i++) {
    places[count] = i
    count += (bitmap[i >> 3]! >> (i & 7)) & 1
  }
  return places.subarray(0, count)
}

export function sliceBits(bitmap: Uint8Array, start: number, length: number): Uint8Array {
  const [first, shift] = [start >> 3, start & 7]
  if (shift === 0) return bitmap.subarray(first, first + ((length + 7) >> 3))
  const slice = newBitmap(length)
  for (let i = 0; i < slice.length; i++) slice[i] = (bitmap[first + i]! | ((bitmap[first + i + 1] ?? 0) << 8)) >> shift
  return slice
}

/** Copies `length` bits to place `at` of a bitmap that is clear from there on. No `bits` means all set. */
export function placeBits(bits: Uint8Array | undefined, length: number, to: Uint8Array, at: number): void {
  const [first, shift] = [at >> 3, at & 7]
  for (let i = 0; i * 8 < length; i++) {
    const byte = (bits ? bits[i]! : 0xff) & (0xff >> Math.max(i * 8 + 8 - length, 0))
    to[first + i]! |= byte << shift
    if (byte >> (8 - shift)) to[first + i + 1] = byte >> (8 - shift)
  }
}
