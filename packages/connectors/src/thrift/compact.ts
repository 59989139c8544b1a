// Whole messages between the binary protocol and the compact one, so that there is one codec:
// https://github.com/apache/thrift/blob/master/doc/specs/thrift-compact-protocol.md
import { ByteBuffer } from '@penstock/formats/columnar/byte-buffer'
import { ByteReader, MAX_DEPTH, ProtocolError, TYPE, VERSION } from './wire.ts'

const PROTOCOL_ID = 0x82
const COMPACT_VERSION = 1
const [TRUE, FALSE] = [1, 2]
const LONG_LIST = 15

/** By the compact protocol's number. */
const BINARY_TYPES: readonly number[] = (
  ['stop', 'bool', 'bool', 'byte', 'i16', 'i32', 'i64', 'double', 'binary', 'list', 'set', 'map', 'struct'] as const
).map((name) => TYPE[name])

const INTEGER_WIDTHS: Readonly<Record<number, number>> = { [TYPE.i16]: 2, [TYPE.i32]: 4, [TYPE.i64]: 8 }

const compactType = (type: number): number => BINARY_TYPES.indexOf(type)

function binaryType(type: number): number {
  if (type in BINARY_TYPES) return BINARY_TYPES[type]!
  throw new ProtocolError(`a value has the unknown type ${type}`)
}

class Compactor extends ByteReader {
  readonly out = new ByteBuffer(this.bytes.length)

  message(): Uint8Array {
    const [kind, name] = [this.i32() & 0xff, this.binary()]
    this.out.append(Uint8Array.of(PROTOCOL_ID, (kind << 5) | COMPACT_VERSION))
    this.out.varint(this.i32())
    this.out.varint(name.length)
    this.out.append(name)
    this.value(TYPE.struct)
    return this.out.contents()
  }

  private zigzag(value: bigint): void {
    let rest = (value << 1n) ^ (value >> 63n)
    for (; rest >= 0x80n; rest >>= 7n) this.out.byte(Number(rest & 0x7fn) | 0x80)
    this.out.byte(Number(rest))
  }

  private fields(): void {
    for (let type, last = 0; (type = this.byte()) !== TYPE.stop;) {
      const id = this.i16()
      const code = type === TYPE.bool ? (this.byte() ? TRUE : FALSE) : compactType(type)
      const isNear = id > last && id - last <= 15
      this.out.byte(isNear ? ((id - last) << 4) | code : code)
      if (!isNear) this.zigzag(BigInt(id))
      if (type !== TYPE.bool) this.value(type)
      last = id
    }
    this.out.byte(TYPE.stop)
  }

  private value(type: number): void {
    const { out } = this
    if (type === TYPE.struct) this.fields()
    else if (type === TYPE.bool) out.byte(this.byte() ? TRUE : FALSE)
    else if (type === TYPE.byte) out.byte(this.byte())
    else if (type === TYPE.double) out.append(this.take(8).toReversed())
    else if (type === TYPE.i64) this.zigzag(this.view.getBigInt64(this.pass(8)))
    else if (type in INTEGER_WIDTHS) this.zigzag(BigInt(type === TYPE.i16 ? this.i16() : this.i32()))
    else if (type === TYPE.binary) {
      const bytes = this.binary()
      out.varint(bytes.length)
      out.append(bytes)
    } else if (type === TYPE.map) {
      const [key, value, count] = [this.byte(), this.byte(), this.i32()]
      out.varint(count)
      if (count > 0) out.byte((compactType(key) << 4) | compactType(value))
      for (let i = 0; i < count * 2; i++) this.value(i % 2 ? value : key)
    } else {
      const [item, count] = [this.byte(), this.i32()]
      out.byte((Math.min(count, LONG_LIST) << 4) | compactType(item))
      if (count >= LONG_LIST) out.varint(count)
      for (let i = 0; i < count; i++) this.value(item)
    }
  }
}

class Expander extends ByteReader {
  readonly out = new ByteBuffer(this.bytes.length + 4_096)

  message(): Uint8Array {
    if ((this.byte() & 0xff) !== PROTOCOL_ID) throw new ProtocolError('the reply is not in Thrift’s compact protocol')
    this.integer(BigInt(VERSION * 0x1_0000 + ((this.byte() & 0xff) >> 5)), 4)
    const sequence = this.varint()
    this.value(TYPE.binary, 0)
    this.integer(sequence, 4)
    this.value(TYPE.struct, 0)
    return this.out.contents()
  }

  private varint(): bigint {
    for (let value = 0n, shift = 0n; shift < 70n; shift += 7n) {
      const byte = this.byte()
      value |= BigInt(byte & 0x7f) << shift
      if (byte >= 0) return value
    }
    throw new ProtocolError('a number is too long')
  }

  private zigzag(): bigint {
    const value = this.varint()
    return (value >> 1n) ^ -(value & 1n)
  }

  private integer(value: bigint, width: number): void {
    for (let i = width - 1; i >= 0; i--) this.out.byte(Number((value >> BigInt(i * 8)) & 0xffn))
  }

  private fields(depth: number): void {
    for (let head, id = 0n; (head = this.byte() & 0xff) !== TYPE.stop;) {
      const type = binaryType(head & 15)
      id = head >> 4 ? id + BigInt(head >> 4) : this.zigzag()
      this.out.byte(type)
      this.integer(id, 2)
      if (type === TYPE.bool) this.out.byte((head & 15) === TRUE ? 1 : 0)
      else this.value(type, depth + 1)
    }
    this.out.byte(TYPE.stop)
  }

  /** Each item takes a byte or more, so a false count soon meets the message's end. */
  private items(types: readonly number[], count: bigint, depth: number): void {
    for (const type of types) this.out.byte(type)
    this.integer(count, 4)
    for (let i = 0n; i < count; i++) for (const type of types) this.value(type, depth + 1)
  }

  private value(type: number, depth: number): void {
    const { out } = this
    if (depth > MAX_DEPTH) throw new ProtocolError('a message is nested too deeply')
    if (type === TYPE.struct) this.fields(depth)
    else if (type === TYPE.bool) out.byte(this.byte() === TRUE ? 1 : 0)
    else if (type === TYPE.byte) out.byte(this.byte())
    else if (type === TYPE.double) out.append(this.take(8).toReversed())
    else if (type in INTEGER_WIDTHS) this.integer(this.zigzag(), INTEGER_WIDTHS[type]!)
    else if (type === TYPE.binary) {
      const length = this.varint()
      this.integer(length, 4)
      out.append(this.take(Number(length)))
    } else if (type === TYPE.map) {
      const count = this.varint()
      const types = count > 0n ? this.byte() & 0xff : 0
      this.items([binaryType(types >> 4), binaryType(types & 15)], count, depth)
    } else if (type === TYPE.list || type === TYPE.set) {
      const head = this.byte() & 0xff
      this.items([binaryType(head & 15)], head >> 4 === LONG_LIST ? this.varint() : BigInt(head >> 4), depth)
    } else throw new ProtocolError('a value has no type')
  }
}

export const toCompact = (message: Uint8Array): Uint8Array => new Compactor(message).message()
export const fromCompact = (message: Uint8Array): Uint8Array => new Expander(message).message()
