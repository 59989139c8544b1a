import { viewOf } from '@penstock/core'

/** Bytes that grow at the end. A loop may `reserve` room, write through `bytes` or `view`, then set `length`. */
export class ByteBuffer {
  bytes: Uint8Array
  view: DataView
  length = 0

  constructor(capacity = 64) {
    this.bytes = new Uint8Array(capacity)
    this.view = viewOf(this.bytes)
  }

  /** Makes room for `count` more bytes, which may replace `bytes` and `view`. The room is not always zero. */
  reserve(count: number): void {
    if (this.length + count <= this.bytes.length) return
    const grown = new Uint8Array(Math.max(this.length + count, this.bytes.length * 2))
    grown.set(this.contents())
    this.bytes = grown
    this.view = viewOf(grown)
  }

  byte(value: number): void {
    this.reserve(1)
    this.bytes[this.length++] = value
  }

  /** Little-endian. */
  int32(value: number): void {
    this.reserve(4)
    this.view.setInt32(this.length, value, true)
    this.length += 4
  }

  /** Seven bits a byte, lowest first, of a whole number from 0 to 2^53. */
  varint(value: number): void {
    this.reserve(8)
    let rest = value
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.bytes[this.length++] = (rest & 0x7f) | 0x80
    this.bytes[this.length++] = rest
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length)
    this.bytes.set(bytes, this.length)
    this.length += bytes.length
  }

  /** Not a copy, so it changes if the buffer is emptied and written again. */
  contents(): Uint8Array {
    return this.bytes.subarray(0, this.length)
  }

  /** A copy of the contents. The buffer is then empty, and keeps its room. */
  take(): Uint8Array {
    const taken = this.bytes.slice(0, this.length)
    this.length = 0
    return taken
  }
}

export function concatBytes(pieces: readonly Uint8Array[]): Uint8Array {
  const joined = new ByteBuffer(pieces.reduce((sum, piece) => sum + piece.length, 0))
  for (const piece of pieces) joined.append(piece)
  return joined.bytes
}

/** The same memory, but never a `Buffer`, whose `slice` does not copy. */
export function plainBytes(bytes: ArrayBufferView): Uint8Array {
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}
