import { newCells, type Cells } from '@penstock/core'
import type { Encoded } from './encode.ts'
import { ApplicationError, ByteReader, MAX_DEPTH, MESSAGE, ProtocolError, TYPE, VERSION } from './wire.ts'

const WIDTHS: Readonly<Record<number, number>> = {
  [TYPE.bool]: 1,
  [TYPE.byte]: 1,
  [TYPE.double]: 8,
  [TYPE.i16]: 2,
  [TYPE.i32]: 4,
  [TYPE.i64]: 8,
}

/** A list of numbers or strings stays in the message, as cells, so that no object is made for each of its values. */
class Scalars {
  readonly cells: Cells

  constructor(cells: Cells) {
    this.cells = cells
  }
}

type Value = boolean | number | bigint | Uint8Array | Struct | Scalars | Value[] | Map<Value, Value>

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true })

/** A struct that was received. Each accessor fails unless the field is there and has that type. */
export class Struct implements Encoded {
  readonly type = 'struct'
  /** As it arrived, so that a handle can be sent back. */
  readonly parts: readonly Uint8Array[]
  private readonly fields: ReadonlyMap<number, Value>

  constructor(fields: ReadonlyMap<number, Value>, bytes: Uint8Array) {
    this.fields = fields
    this.parts = [bytes]
  }

  /** The id of the one field that a union has. */
  get chosen(): number {
    return this.fields.keys().next().value ?? -1
  }

  has(id: number): boolean {
    return this.fields.has(id)
  }

  bool(id: number): boolean {
    return this.field(id, (value) => typeof value === 'boolean')
  }

  number(id: number): number {
    return this.field(id, (value) => typeof value === 'number')
  }

  i64(id: number): bigint {
    return this.field(id, (value) => typeof value === 'bigint')
  }

  bytes(id: number): Uint8Array {
    return this.field(id, (value) => value instanceof Uint8Array)
  }

  text(id: number): string {
    return utf8.decode(this.bytes(id))
  }

  struct(id: number): Struct {
    return this.field(id, (value) => value instanceof Struct)
  }

  structs(id: number): Struct[] {
    return this.field(id, (value) => Array.isArray(value) && value.every((item) => item instanceof Struct)) as Struct[]
  }

  /** Numbers are big-endian. */
  cells(id: number): Cells {
    return this.field(id, (value) => value instanceof Scalars).cells
  }

  texts(id: number): string[] {
    const { bytes, starts, lengths } = this.cells(id)
    return Array.from(starts, (start, i) => utf8.decode(bytes.subarray(start, start + lengths[i]!)))
  }

  /** A map from strings, as a struct's accessors give its values: each is field 0 of a struct of its own. */
  entries(id: number): Map<string, Struct> {
    const entries = [...this.field(id, (value) => value instanceof Map)].map(([key, value]) => {
      const entry = new Struct(new Map([[0, value]]).set(1, key), new Uint8Array())
      return [entry.text(1), entry] as const
    })
    return new Map(entries)
  }

  private field<Wanted extends Value>(id: number, is: (value: Value) => value is Wanted): Wanted
  private field(id: number, is: (value: Value) => boolean): Value
  private field(id: number, is: (value: Value) => boolean): Value {
    const value = this.fields.get(id)
    if (value === undefined || !is(value)) throw new ProtocolError(`field ${id} is missing, or has another type`)
    return value
  }
}

class Reader extends ByteReader {
  struct(depth = 0): Struct {
    const start = this.at
    const fields = new Map<number, Value>()
    for (let type; (type = this.byte()) !== TYPE.stop;) fields.set(this.i16(), this.value(type, depth + 1))
    return new Struct(fields, this.bytes.subarray(start, this.at))
  }

  private value(type: number, depth: number): Value {
    if (depth > MAX_DEPTH) throw new ProtocolError('a message is nested too deeply')
    switch (type) {
      case TYPE.bool:
        return this.byte() !== 0
      case TYPE.byte:
        return this.byte()
      case TYPE.i16:
        return this.i16()
      case TYPE.i32:
        return this.i32()
      case TYPE.i64:
        return this.view.getBigInt64(this.pass(8))
      case TYPE.double:
        return this.view.getFloat64(this.pass(8))
      case TYPE.binary:
        return this.binary()
      case TYPE.struct:
        return this.struct(depth)
      case TYPE.list:
      case TYPE.set:
        return this.list(this.byte(), depth + 1)
      case TYPE.map:
        return this.map(this.byte(), this.byte(), depth + 1)
      default:
        throw new ProtocolError(`a value has the unknown type ${type}`)
    }
  }

  private list(type: number, depth: number): Value {
    const width = WIDTHS[type]
    if (width === undefined && type !== TYPE.binary) {
      return Array.from({ length: this.count(1) }, () => this.value(type, depth))
    }
    const cells = newCells(this.bytes, this.count(width ?? 4))
    for (let i = 0; i < cells.count; i++) {
      cells.lengths[i] = width ?? this.i32()
      cells.starts[i] = this.pass(cells.lengths[i]!)
    }
    return new Scalars(cells)
  }

  private map(keyType: number, valueType: number, depth: number): Value {
    const entry = (): [Value, Value] => [this.value(keyType, depth), this.value(valueType, depth)]
    return new Map(Array.from({ length: this.count(2) }, entry))
  }
}

/** The result is field 0; any other is an exception that the method declares. */
export function decodeReply(bytes: Uint8Array, sequence: number): Struct {
  const reader = new Reader(bytes)
  if ((reader.i16() & 0xffff) !== VERSION) throw new ProtocolError('the reply is not in Thrift’s binary protocol')
  const kind = reader.i16()
  reader.binary()
  const isOurs = reader.i32() === sequence
  const body = reader.struct()
  if (kind === MESSAGE.exception) throw new ApplicationError(body.has(1) ? body.text(1) : 'the call failed')
  if (kind !== MESSAGE.reply || !isOurs) throw new ProtocolError('the reply is to another call')
  return body
}
