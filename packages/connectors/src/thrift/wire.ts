// Thrift's binary protocol: https://github.com/apache/thrift/blob/master/doc/specs/thrift-binary-protocol.md
import { viewOf } from '@penstock/core'

export const TYPE = {
  stop: 0,
  bool: 2,
  byte: 3,
  double: 4,
  i16: 6,
  i32: 8,
  i64: 10,
  binary: 11,
  struct: 12,
  map: 13,
  set: 14,
  list: 15,
} as const

export type TypeName = Exclude<keyof typeof TYPE, 'stop'>

/** The upper half of a message's first word. The lower half is its kind. */
export const VERSION = 0x8001
export const MESSAGE = { call: 1, reply: 2, exception: 3 } as const

/** The peer sent what is not Thrift, or not what the call returns. Its connection is of no further use. */
export class ProtocolError extends Error {}

/** The server could not make the call, as when it has no such method. */
export class ApplicationError extends Error {}

export class FrameTooLong extends ProtocolError {}

export const MAX_DEPTH = 64

/** Big-endian, and never past the end. */
export class ByteReader {
  protected readonly bytes: Uint8Array
  protected readonly view: DataView
  protected at = 0

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
    this.view = viewOf(bytes)
  }

  byte(): number {
    return this.view.getInt8(this.pass(1))
  }

  i16(): number {
    return this.view.getInt16(this.pass(2))
  }

  i32(): number {
    return this.view.getInt32(this.pass(4))
  }

  take(size: number): Uint8Array {
    return this.bytes.subarray(this.pass(size), this.at)
  }

  binary(): Uint8Array {
    return this.take(this.i32())
  }

  /** Moves past some bytes, and says where they start. */
  protected pass(size: number): number {
    if (size < 0 || size > this.bytes.length - this.at) throw new ProtocolError('a message ends too soon')
    this.at += size
    return this.at - size
  }

  /** Checked against what is left, before anything of that size is made. */
  protected count(leastBytesEach: number): number {
    const count = this.i32()
    this.at = this.pass(count * leastBytesEach)
    return count
  }
}
