// The constants and the smallest parts of a version 4 TsFile. Fixed-width numbers are big-endian.
import { viewOf } from '@penstock/core'
import { ByteBuffer } from '../columnar/byte-buffer.ts'
import { check } from '../columnar/damage.ts'
import type { Codec } from '../compression.ts'

export const MAGIC = new TextEncoder().encode('TsFile')
export const VERSION = 4

export const MARKER = { chunkGroup: 0, separator: 2, manyPages: 1, onePage: 5 } as const
/** Added to a chunk's marker and to a series' flags, where a device's values share one column of times. */
export const ALIGNED = { time: 0x80, value: 0x40 } as const
/** The data type of that column of times. */
export const VECTOR = 6
export const ENCODING = { plain: 0, runLength: 2, delta: 4, gorilla: 8 } as const
export const CATEGORY = { tag: 0, field: 1 } as const
export const NODE = { innerDevice: 0, leafDevice: 1, innerSeries: 2, leafSeries: 3 } as const

export const COMPRESSION = { none: 0, snappy: 1, gzip: 2, lz4: 7, zstd: 8 } as const satisfies Partial<
  Record<Codec | 'none', number>
>

/** The format records neither, so our files keep them among their properties. */
export const PROPERTY = { precision: 'penstock.time_precision', columns: 'penstock.columns' } as const

/** The bitmaps of pages run from the highest bit of each byte. */
export const REVERSED_BITS = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number.parseInt(Array.from(byte.toString(2).padStart(8, '0')).reverse().join(''), 2),
)

const encoder = new TextEncoder()
const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

export class ByteWriter extends ByteBuffer {
  i32(value: number): void {
    this.reserve(4)
    this.view.setInt32(this.length, value)
    this.length += 4
  }

  i64(value: bigint | number): void {
    this.reserve(8)
    this.view.setBigInt64(this.length, BigInt(value))
    this.length += 8
  }

  f32(value: number): void {
    this.reserve(4)
    this.view.setFloat32(this.length, value)
    this.length += 4
  }

  f64(value: number): void {
    this.reserve(8)
    this.view.setFloat64(this.length, value)
    this.length += 8
  }

  zigzag(value: number): void {
    this.varint(((value << 1) ^ (value >> 31)) >>> 0)
  }

  /** After a variable-length size. */
  text(value: string | null): void {
    if (value === null) return this.zigzag(-1)
    const bytes = encoder.encode(value)
    this.zigzag(bytes.length)
    this.append(bytes)
  }

  /** After a size of four bytes. */
  sized(value: Uint8Array | string): void {
    const bytes = typeof value === 'string' ? encoder.encode(value) : value
    this.i32(bytes.length)
    this.append(bytes)
  }

  /** Null segments at the end are left out. */
  deviceId(segments: readonly (string | null)[]): void {
    const count = segments.findLastIndex((segment) => segment !== null) + 1
    this.varint(count)
    for (const segment of segments.slice(0, count)) this.text(segment)
  }
}

/** Reading beyond the end is `Damage`. */
export class ByteReader {
  readonly bytes: Uint8Array
  readonly view: DataView
  at = 0

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
    this.view = viewOf(bytes)
  }

  get left(): number {
    return this.bytes.length - this.at
  }

  /** Moves past some bytes, and says where they start. */
  pass(size: number): number {
    check(size >= 0 && size <= this.left)
    this.at += size
    return this.at - size
  }

  take(size: number): Uint8Array {
    return this.bytes.subarray(this.pass(size), this.at)
  }

  byte(): number {
    return this.bytes[this.pass(1)]!
  }

  i32(): number {
    return this.view.getInt32(this.pass(4))
  }

  i64(): bigint {
    return this.view.getBigInt64(this.pass(8))
  }

  offset(): number {
    return Number(this.i64())
  }

  varint(): number {
    let value = 0
    for (let shift = 0; ; shift += 7) {
      check(shift < 35)
      const byte = this.byte()
      value |= (byte & 0x7f) << shift
      if (byte < 0x80) return value >>> 0
    }
  }

  zigzag(): number {
    const value = this.varint()
    return (value >>> 1) ^ -(value & 1)
  }

  text(): string | null {
    const size = this.zigzag()
    return size < 0 ? null : decoder.decode(this.take(size))
  }

  sizedText(): string {
    return decoder.decode(this.take(this.i32()))
  }

  /** Each item takes a byte at least, which bounds a damaged count. */
  list<Item>(count: number, item: () => Item): Item[] {
    check(count >= 0 && count <= this.left)
    return Array.from({ length: count }, item)
  }

  deviceId(): (string | null)[] {
    return this.list(this.varint(), () => this.text())
  }
}
