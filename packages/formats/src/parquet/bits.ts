// Parquet packs small numbers lowest bit first.
import { viewOf } from '@penstock/core'
import type { ByteBuffer } from '../columnar/byte-buffer.ts'
import { check } from '../columnar/damage.ts'

export type Numbers = Uint8Array | Int32Array

/** The widest value that one 32-bit load holds, wherever in a byte it starts. */
const ONE_LOAD_BITS = 25

export function bitsFor(greatest: number): number {
  return 32 - Math.clz32(greatest)
}

/** Goes through a page. Reading beyond its end throws. */
export class PageCursor {
  readonly bytes: Uint8Array
  readonly view: DataView
  at = 0
  /** The bits of the byte at `at` that are used up. */
  private shift = 0

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
    this.view = viewOf(bytes)
  }

  byte(): number {
    return this.view.getUint8(this.at++)
  }

  varint(): number {
    let value = 0
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.byte()
      value += (byte & 0x7f) * scale
      if (byte < 0x80) return value
      check(scale < 2 ** 35)
    }
  }

  take(count: number): Uint8Array {
    check(count >= 0 && this.at + count <= this.bytes.length)
    return this.bytes.subarray(this.at, (this.at += count))
  }

  /** Bytes that follow their 32-bit length. */
  sized(): Uint8Array {
    return this.take(viewOf(this.take(4)).getInt32(0, true))
  }

  rest(): Uint8Array {
    return this.bytes.subarray(this.at)
  }

  moveTo(at: number): void {
    this.at = at
    this.shift = 0
  }

  /** The next `width` bits, at most 32. */
  bits(width: number): number {
    let value = 0
    for (let got = 0; got < width;) {
      const count = Math.min(8 - this.shift, width - got)
      value |= ((this.view.getUint8(this.at) >> this.shift) & ((1 << count) - 1)) << got
      got += count
      this.at += (this.shift + count) >> 3
      this.shift = (this.shift + count) & 7
    }
    return value
  }

  /** Fills `out` from `start` to `end` with values of `width` bits. */
  unpack(width: number, out: Numbers, start: number, end: number): void {
    const { view } = this
    const mask = (1 << width) - 1
    const lastLoad = width <= ONE_LOAD_BITS ? this.bytes.length - 4 : -1
    let { at, shift } = this
    let i = start
    for (; i < end && at <= lastLoad; i++) {
      out[i] = (view.getInt32(at, true) >>> shift) & mask
      at += (shift + width) >> 3
      shift = (shift + width) & 7
    }
    this.at = at
    this.shift = shift
    for (; i < end; i++) out[i] = this.bits(width)
  }
}

/** Packs values of at most 24 bits, padded with zeros to a whole number of eights. */
export function pack(values: Numbers, start: number, end: number, width: number, out: ByteBuffer): void {
  const size = Math.ceil((end - start) / 8) * width
  out.reserve(size + 4)
  const { view } = out
  let at = out.length
  let held = 0
  let shift = 0
  for (let i = start; i < end; i++) {
    held |= values[i]! << shift
    view.setInt32(at, held, true)
    shift += width
    at += shift >> 3
    held >>>= shift & ~7
    shift &= 7
  }
  out.length += size
  if (at < out.length) out.bytes.fill(0, at + 1, out.length)[at] = held
}
