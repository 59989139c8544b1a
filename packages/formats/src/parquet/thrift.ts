// Gives names and types to the numbered fields of Thrift structs. A field of the wrong type is `Damage`.
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js'
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js'
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js'
import { check, parsed } from '../columnar/damage.ts'

export interface Shape<Value> {
  /** Its number in the compact protocol. */
  readonly wireType: number
  read(wire: unknown): Value
  write(value: Value): unknown
}

export type ValueOf<Of> = Of extends Shape<infer Value> ? Value : never
type Fields = Record<string, readonly [id: number, shape: Shape<unknown>]>
type Values<Of extends Fields> = { readonly [Name in keyof Of]: ValueOf<Of[Name][1]> }

const [TRUE, FALSE, BYTE, I32, I64, BINARY, LIST, STRUCT] = [1, 2, 3, 5, 6, 8, 9, 12]
const decoder = new TextDecoder('utf-8', { ignoreBOM: true })

function simple<Value>(wireType: number, fits: (wire: unknown) => wire is Value): Shape<Value> {
  const read = (wire: unknown): Value => {
    check(fits(wire))
    return wire
  }
  return { wireType, read, write: (value) => value }
}

export const bool = simple(TRUE, (wire) => typeof wire === 'boolean')
export const i8 = simple(BYTE, (wire) => typeof wire === 'number')
export const i32 = simple(I32, (wire): wire is number => Number.isInteger(wire))
export const binary = simple<Uint8Array>(BINARY, (wire) => wire instanceof Uint8Array)
const big = simple(I64, (wire) => typeof wire === 'bigint')
export const i64: Shape<number> = { wireType: I64, read: (wire) => Number(big.read(wire)), write: BigInt }
export const text: Shape<string> = {
  wireType: BINARY,
  read: (wire) => decoder.decode(binary.read(wire)),
  write: (value) => value,
}

/** An enum whose values are the places of these names. A later addition reads as `UNKNOWN`. */
export function oneOf<const Name extends string>(...names: Name[]): Shape<Name | 'UNKNOWN'> {
  return {
    wireType: I32,
    read: (wire) => names[i32.read(wire)] ?? 'UNKNOWN',
    write: (name) => names.indexOf(name as Name),
  }
}

export function list<Item>(item: Shape<Item>): Shape<readonly Item[]> {
  return {
    wireType: LIST,
    read(wire) {
      check(Array.isArray(wire))
      return wire.map((own) => item.read(own))
    },
    write: (items) => items.map((own) => item.write(own)),
  }
}

export function struct<Needed extends Fields, Optional extends Fields>(
  needed: Needed,
  optional: Optional,
): Shape<Values<Needed> & Partial<Values<Optional>>> {
  const fields = Object.entries({ ...needed, ...optional })
    .map(([name, [id, shape]]) => ({ name, id, shape, key: `field_${id}`, isNeeded: name in needed }))
    .sort((a, b) => a.id - b.id)
  return {
    wireType: STRUCT,
    read(wire) {
      check(typeof wire === 'object')
      const value: Record<string, unknown> = {}
      for (const { name, shape, key, isNeeded } of fields) {
        const own = (wire as Record<string, unknown>)[key]
        if (own !== undefined || isNeeded) value[name] = shape.read(own)
      }
      return value as Values<Needed> & Partial<Values<Optional>>
    },
    write: (value) =>
      new ThriftStruct(
        fields
          .filter(({ name }) => value[name] !== undefined)
          .map(({ name, id, shape }) => [
            id,
            value[name] === false ? FALSE : shape.wireType,
            shape.write(value[name]) as never,
          ]),
      ),
  }
}

/** The library follows a varint of any length, in quadratic time, and a run of 0xff bytes is common damage. */
class VarintGuard extends DataView<ArrayBufferLike> {
  private run = 0

  override getUint8(at: number): number {
    const byte = super.getUint8(at)
    this.run = byte < 0x80 ? 0 : this.run + 1
    check(this.run < 64)
    return byte
  }
}

/** The struct at the start of `bytes`, and its length. */
export function decode<Value>(shape: Shape<Value>, bytes: Uint8Array): [value: Value, length: number] {
  const reader = { view: new VarintGuard(bytes.buffer, bytes.byteOffset, bytes.length), offset: 0 }
  return [shape.read(parsed(() => deserializeTCompactProtocol(reader))), reader.offset]
}

export function encode<Value>(shape: Shape<Value>, value: Value): Uint8Array {
  const writer = new ByteWriter(64)
  serializeTCompactProtocol(writer, shape.write(value) as never)
  return writer.getBytes()
}
