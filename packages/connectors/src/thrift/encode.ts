import { MESSAGE, TYPE, VERSION, type TypeName } from './wire.ts'

/** A value as it is sent. Its parts are joined once, when the message is whole. */
export interface Encoded {
  readonly type: TypeName
  readonly parts: readonly Uint8Array[]
}

/** By field id. A field that is undefined is left out. */
export type Fields = Readonly<Record<number, Encoded | undefined>>

function filled(size: number, fill: (bytes: Buffer) => void): Buffer {
  const bytes = Buffer.alloc(size)
  fill(bytes)
  return bytes
}

function fixed(type: TypeName, size: number, fill: (bytes: Buffer) => void): Encoded {
  return { type, parts: [filled(size, fill)] }
}

export const bool = (value: boolean): Encoded => fixed('bool', 1, (bytes) => bytes.writeInt8(value ? 1 : 0))
export const byte = (value: number): Encoded => fixed('byte', 1, (bytes) => bytes.writeInt8(value))
export const i16 = (value: number): Encoded => fixed('i16', 2, (bytes) => bytes.writeInt16BE(value))
export const i32 = (value: number): Encoded => fixed('i32', 4, (bytes) => bytes.writeInt32BE(value))
export const i64 = (value: bigint): Encoded => fixed('i64', 8, (bytes) => bytes.writeBigInt64BE(value))
export const double = (value: number): Encoded => fixed('double', 8, (bytes) => bytes.writeDoubleBE(value))

export function binary(value: Uint8Array): Encoded {
  return { type: 'binary', parts: [...i32(value.length).parts, value] }
}

export const text = (value: string): Encoded => binary(Buffer.from(value))

export function struct(fields: Fields): Encoded {
  const parts = Object.entries(fields).flatMap(([id, value]) =>
    value ? [Uint8Array.of(TYPE[value.type]), ...i16(Number(id)).parts, ...value.parts] : [],
  )
  return { type: 'struct', parts: [...parts, Uint8Array.of(TYPE.stop)] }
}

export function list(type: TypeName, items: readonly Encoded[]): Encoded {
  const head = [Uint8Array.of(TYPE[type]), ...i32(items.length).parts]
  return { type: 'list', parts: [...head, ...items.flatMap(({ parts }) => parts)] }
}

export function textMap(values: Readonly<Record<string, string>>): Encoded {
  const entries = Object.entries(values)
  const head = [Uint8Array.of(TYPE.binary, TYPE.binary), ...i32(entries.length).parts]
  return { type: 'map', parts: [...head, ...entries.flat().flatMap((part) => text(part).parts)] }
}

export function encodeCall(method: string, sequence: number, args: Fields): Buffer {
  const head = filled(4, (bytes) => bytes.writeUInt32BE(VERSION * 0x1_0000 + MESSAGE.call))
  return Buffer.concat([head, ...[text(method), i32(sequence), struct(args)].flatMap(({ parts }) => parts)])
}
