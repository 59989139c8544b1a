// The mix of repeated and bit-packed runs in which Parquet keeps levels and dictionary ids.
import type { ByteBuffer } from '../columnar/byte-buffer.ts'
import { check } from '../columnar/damage.ts'
import { pack, PageCursor, type Numbers } from './bits.ts'

export interface NumberSource {
  /** Fills `out` with the next numbers. */
  read(out: Numbers): void
  /** Passes over the next `count` numbers, if it can see at once that they are all `value`. */
  skipRepeats?(value: number, count: number): boolean
}

export class RleDecoder implements NumberSource {
  private readonly cursor: PageCursor
  private readonly width: number
  private left = 0
  private isPacked = false
  private value = 0

  constructor(bytes: Uint8Array, width: number) {
    check(width <= 32)
    this.cursor = new PageCursor(bytes)
    this.width = width
  }

  read(out: Numbers): void {
    for (let at = 0; at < out.length;) {
      if (this.left === 0) this.startRun()
      const end = Math.min(at + this.left, out.length)
      if (this.isPacked) this.cursor.unpack(this.width, out, at, end)
      else out.fill(this.value, at, end)
      this.left -= end - at
      at = end
    }
  }

  skipRepeats(value: number, count: number): boolean {
    if (this.left === 0) this.startRun()
    const isRepeated = !this.isPacked && this.value === value && this.left >= count
    if (isRepeated) this.left -= count
    return isRepeated
  }

  private startRun(): void {
    const header = this.cursor.varint()
    this.isPacked = header % 2 === 1
    this.left = Math.floor(header / 2) * (this.isPacked ? 8 : 1)
    if (!this.isPacked) this.value = this.cursor.bits((this.width + 7) & ~7)
  }
}

/** The first writers packed levels with no runs, and highest bit first. */
export function oldPackedLevels(bytes: Uint8Array, width: number): NumberSource {
  let bit = 0
  return {
    read(out) {
      for (let i = 0; i < out.length; i++, bit += width)
        out[i] =
          (((bytes[bit >> 3]! << 8) | (bytes[(bit >> 3) + 1] ?? 0)) >> (16 - (bit & 7) - width)) & ((1 << width) - 1)
    },
  }
}

/** Some readers unpack a whole run at once. */
const LONGEST_PACKED_RUN = 504

export function writeRepeat(value: number, count: number, width: number, out: ByteBuffer): void {
  out.varint(count * 2)
  for (let shift = 0; shift < width; shift += 8) out.byte(value >> shift)
}

export function encodeRle(values: Numbers, width: number, out: ByteBuffer): void {
  const { length } = values
  const packRun = (start: number, end: number): void => {
    if (end === start) return
    out.varint(Math.ceil((end - start) / 8) * 2 + 1)
    pack(values, start, end, width, out)
  }
  // A repeated run has a header, and so has the packed run that follows it.
  const shortestRepeat = width < 4 ? 24 : 8
  let packedStart = 0
  for (let at = 0; at < length;) {
    const value = values[at]!
    let end = at + 1
    while (end < length && values[end] === value) end++
    if (end - at >= shortestRepeat) {
      packRun(packedStart, at)
      writeRepeat(value, end - at, width, out)
      packedStart = at = end
      continue
    }
    at = Math.min(at + 8, length)
    if (at - packedStart === LONGEST_PACKED_RUN) {
      packRun(packedStart, at)
      packedStart = at
    }
  }
  packRun(packedStart, length)
}
