// A TsBlock: some rows of a result, by column, big-endian.
import { gatherBytes, isPresent, makeColumn, newCells, type Column, type LogicalType } from '@penstock/core'
import { countSet, gather, regularOffsets, spread } from '@penstock/formats/columnar/rows'
import { DATA_TYPES } from '@penstock/formats/series/types'
import { ByteReader, ProtocolError } from '../thrift/wire.ts'

const [BITS, INT32S, INT64S, BINARIES, RUN, DICTIONARY] = [0, 1, 2, 3, 4, 5]
/** A run takes no room for its rows, so only these stop a false count. Servers send about a thousand. */
const MOST_ROWS = 2 ** 24
const MOST_RUN_BYTES = 2 ** 28
const MOST_NESTING = 4

const REVERSED = Uint8Array.from({ length: 256 }, (_, byte) =>
  [0, 1, 2, 3, 4, 5, 6, 7].reduce((sum, bit) => sum | (((byte >> bit) & 1) << (7 - bit)), 0),
)

/** Numbers as they are stored, and all text as bytes. */
export interface Block {
  readonly length: number
  readonly time: Column
  readonly values: readonly Column[]
}

function repeated(one: Column, length: number): Column {
  const { type, offsets } = one
  if (one.data.length * length > MOST_RUN_BYTES) throw new ProtocolError('a block is too long')
  const size = type.kind === 'boolean' ? (length + 7) >> 3 : one.data.length * length
  const data = new Uint8Array(size)
  if (type.kind === 'boolean') data.fill(one.data[0]! & 1 ? 0xff : 0)
  else if (size > 0) Buffer.from(data.buffer).fill(one.data)
  return makeColumn({
    type,
    length,
    data,
    validity: isPresent(one.validity, 0) ? undefined : new Uint8Array((length + 7) >> 3),
    offsets: offsets.length > 0 ? regularOffsets(length, one.data.length) : undefined,
  })
}

class BlockReader extends ByteReader {
  block(): Block {
    const types = this.binary()
    const length = this.rowCount()
    const [time, ...values] = Array.from(this.take(types.length + 1), (encoding, i) =>
      this.column(encoding, types[i - 1] ?? DATA_TYPES.INT64, length, 0),
    )
    return { length, time: time!, values }
  }

  private rowCount(): number {
    const count = this.i32()
    if (count < 0 || count > MOST_ROWS) throw new ProtocolError(`a block has ${count} rows`)
    return count
  }

  private column(encoding: number, dataType: number, length: number, depth: number): Column {
    if (depth > MOST_NESTING) throw new ProtocolError('a block is nested too deeply')
    if (encoding === RUN) return repeated(this.column(this.byte(), dataType, 1, depth + 1), length)
    if (encoding === DICTIONARY) {
      const entries = this.column(this.byte(), dataType, this.rowCount(), depth + 1)
      if (this.i32() !== length) throw new ProtocolError('a block’s columns differ in length')
      return gather(entries, new Int32Array(this.numbers(length, 4).buffer))
    }
    const validity = this.byte() ? this.bits(length, 0xff) : undefined
    if (encoding === BITS)
      return makeColumn({ type: { kind: 'boolean' }, length, validity, data: this.bits(length, 0) })
    if (encoding === BINARIES) return this.binaries(length, validity)
    if (encoding !== INT32S && encoding !== INT64S) throw new ProtocolError(`a block has the encoding ${encoding}`)
    const isFloat = dataType === DATA_TYPES.FLOAT || dataType === DATA_TYPES.DOUBLE
    const bits = encoding === INT32S ? 32 : 64
    const type: LogicalType = { kind: isFloat ? 'float' : 'int', bits }
    const present = countSet(validity, length)
    const dense = makeColumn({ type, length: present, data: this.numbers(present, bits / 8) })
    return validity ? spread(dense, validity, length) : dense
  }

  /** They come highest bit first. */
  private bits(length: number, flip: number): Uint8Array {
    const bits = new Uint8Array(this.take((length + 7) >> 3))
    for (let i = 0; i < bits.length; i++) bits[i] = REVERSED[bits[i]! ^ flip]!
    if (length & 7) bits[bits.length - 1]! &= (1 << (length & 7)) - 1
    return bits
  }

  private numbers(count: number, width: number): Uint8Array {
    const data = new Uint8Array(this.take(count * width))
    if (width === 4) Buffer.from(data.buffer).swap32()
    else Buffer.from(data.buffer).swap64()
    return data
  }

  private binaries(length: number, validity: Uint8Array | undefined): Column {
    const cells = newCells(this.bytes, length)
    const { starts, lengths } = cells
    for (let row = 0; row < length; row++) {
      if (isPresent(validity, row)) starts[row] = this.pass((lengths[row] = this.i32()))
      else lengths[row] = -1
    }
    return gatherBytes(cells, { kind: 'binary' })
  }
}

export function decodeBlock(bytes: Uint8Array): Block {
  return new BlockReader(bytes).block()
}
