// Protocol buffer messages as plain objects, described by tables of their fields.
import protobuf from 'protobufjs/minimal.js'
import { check, parsed } from '../columnar/damage.ts'

interface Scalars {
  /** Counts, places and enums. */
  uint: number
  sint: bigint
  double: number
  string: string
  bytes: Uint8Array
}

type Field = readonly [number: number, type: keyof Scalars | Shape, repeated?: 'repeated']
export interface Shape {
  readonly [name: string]: Field
}

type Value<Type> = Type extends keyof Scalars ? Scalars[Type] : Type extends Shape ? Message<Type> : never
export type Message<Of extends Shape> = {
  readonly [Name in keyof Of]?: Of[Name][2] extends 'repeated' ? readonly Value<Of[Name][1]>[] : Value<Of[Name][1]>
}

const [VARINT, EIGHT_BYTES, SIZED] = [0, 1, 2]

function wireTypeOf(type: Field[1]): number {
  return type === 'uint' || type === 'sint' ? VARINT : type === 'double' ? EIGHT_BYTES : SIZED
}

function readValue(type: Field[1], reader: protobuf.Reader): unknown {
  if (typeof type === 'object') return readMessage(type, reader.bytes())
  if (type !== 'sint' && type !== 'uint') return reader[type]()
  const { low, high } = type === 'sint' ? reader.sint64() : reader.uint64()
  return type === 'sint' ? (BigInt(high) << 32n) | BigInt(low >>> 0) : (high >>> 0) * 2 ** 32 + (low >>> 0)
}

function readMessage(shape: Shape, bytes: Uint8Array): object {
  const reader = protobuf.Reader.create(bytes)
  const message: Record<string, unknown> = {}
  const names = Object.keys(shape)
  while (reader.pos < reader.len) {
    const tag = reader.uint32()
    const name = names.find((candidate) => shape[candidate]![0] === tag >>> 3)
    if (name === undefined) {
      reader.skipType(tag & 7)
      continue
    }
    const [, type, repeated] = shape[name]!
    const list = repeated && ((message[name] ??= []) as unknown[])
    if (list && type === 'uint' && (tag & 7) === SIZED) {
      const packed = protobuf.Reader.create(reader.bytes())
      while (packed.pos < packed.len) list.push(readValue(type, packed))
      continue
    }
    check((tag & 7) === wireTypeOf(type))
    if (list) list.push(readValue(type, reader))
    else message[name] = readValue(type, reader)
  }
  return message
}

/** Unknown fields are skipped. Bytes that are no such message are `Damage`. */
export function decode<Of extends Shape>(shape: Of, bytes: Uint8Array): Message<Of> {
  return parsed(() => readMessage(shape, bytes))
}

function writeMessage(shape: Shape, message: Readonly<Record<string, unknown>>, writer: protobuf.Writer): void {
  for (const [name, [number, type, repeated]] of Object.entries(shape)) {
    if (message[name] === undefined) continue
    const values = (repeated ? message[name] : [message[name]]) as never[]
    if (repeated && type === 'uint') {
      writer.uint32((number << 3) | SIZED).uint64s(values)
      continue
    }
    for (const value of values) {
      writer.uint32((number << 3) | wireTypeOf(type))
      if (type === 'uint') writer.uint64(value)
      else if (type === 'sint') writer.sint64(String(value))
      else if (typeof type === 'string') writer[type](value)
      else {
        writeMessage(type, value, writer.fork())
        writer.ldelim()
      }
    }
  }
}

export function encode<Of extends Shape>(shape: Of, message: Message<Of>): Uint8Array {
  const writer = protobuf.Writer.create()
  writeMessage(shape, message, writer)
  return writer.finish()
}
