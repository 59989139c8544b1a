// A page's values, in the encodings that the Java and C++ libraries and IoTDB use unless told otherwise.
import { gatherBytes, gatherFixed, makeColumn, newBitmap, newCells, say, setBit, viewOf, widthOf } from '@penstock/core'
import type { Column, LogicalType } from '@penstock/core'
import { check, Damage } from '../columnar/damage.ts'
import { BitReader } from './bits.ts'
import { decodeDeltas } from './delta.ts'
import { ENCODING, type ByteReader } from './layout.ts'

const ENCODING_NAMES =
  'PLAIN DICTIONARY RLE DIFF TS_2DIFF BITMAP GORILLA_V1 REGULAR GORILLA ZIGZAG FREQ CHIMP SPRINTZ RLBE CAMEL'.split(' ')

function unsupported(encoding: number): Damage {
  const name = ENCODING_NAMES[encoding] ?? String(encoding)
  return new Damage(
    say(
      `has the ${name} encoding, which cannot be read for its type.`,
      `使用了 ${name} 编码，该类型的这种编码无法读取。`,
    ),
    say('Load the file into IoTDB, and read it from there.', '请先将该文件加载到 IoTDB，再从 IoTDB 读取。'),
  )
}

/** Each value is the last one with some of its bits flipped. */
function gorilla(input: ByteReader, count: number, size: 32 | 64): Uint8Array {
  check(count <= input.left * 8)
  const data = new Uint8Array((count * size) / 8)
  const [view, bits, countBits] = [viewOf(data), new BitReader(input.take(input.left)), size === 32 ? 5 : 6]
  let [high, low, trailing, width] = [0, 0, 0, size as number]
  for (let row = 0; row < count; row++) {
    if (row === 0 || bits.read(1)) {
      if (row > 0 && bits.read(1)) {
        const leading = bits.read(countBits)
        width = bits.read(countBits) + 1
        trailing = size - leading - width
        check(trailing >= 0)
      }
      const inHigh = Math.min(Math.max(trailing + width - 32, 0), width)
      high ^= bits.read(inHigh) << Math.max(trailing - 32, 0)
      low ^= bits.read(width - inHigh) << trailing
    }
    view.setInt32((row * size) / 8, low, true)
    if (size === 64) view.setInt32(row * 8 + 4, high, true)
  }
  return data
}

/** Blocks of repeats and of groups of eight packed values. */
function runLengthBits(input: ByteReader, count: number): Uint8Array {
  const data = newBitmap(count)
  for (let row = 0; row < count;) {
    const end = input.varint() + input.at
    const width = input.byte()
    check(width <= 32)
    while (input.at < end) {
      const header = input.varint()
      const isRun = (header & 1) === 0
      const length = isRun ? header >>> 1 : ((header >>> 1) - 1) * 8 + input.byte()
      check(length >= 0 && row + length <= count)
      const bytes = input.take(isRun ? (width + 7) >> 3 : (header >>> 1) * width)
      const bits = new BitReader(bytes)
      for (let i = 0; i < length; i++, row++) if (isRun ? bytes[0] : bits.read(width)) setBit(data, row)
    }
  }
  return data
}

function plain(input: ByteReader, count: number, type: LogicalType): Column {
  check(count <= input.left)
  if (type.kind === 'boolean') {
    const data = newBitmap(count)
    for (const [row, byte] of input.take(count).entries()) if (byte) setBit(data, row)
    return makeColumn({ type, length: count, data })
  }
  const width = widthOf(type)
  if (type.kind === 'int' && width === 4) {
    const numbers = Int32Array.from({ length: count }, () => input.zigzag())
    return makeColumn({ type, length: count, data: new Uint8Array(numbers.buffer) })
  }
  const cells = newCells(input.bytes, count)
  for (let row = 0; row < count; row++) cells.starts[row] = input.pass((cells.lengths[row] = width || input.zigzag()))
  return width > 0 ? gatherFixed(cells, type, false) : gatherBytes(cells, type)
}

/** `type` is a `storedType`. */
export function decodeValues(input: ByteReader, count: number, type: LogicalType, encoding: number): Column {
  if (encoding === ENCODING.plain || count === 0) return plain(input, count, type)
  let data: Uint8Array
  if (encoding === ENCODING.runLength && type.kind === 'boolean') data = runLengthBits(input, count)
  else if (encoding === ENCODING.gorilla && (type.kind === 'float' || type.kind === 'int'))
    data = gorilla(input, count, type.bits as 32 | 64)
  else if (encoding === ENCODING.delta && type.kind === 'int') {
    data = decodeDeltas(input, type.bits === 32 ? 1 : 2)
    check(data.length === count * widthOf(type))
  } else throw unsupported(encoding)
  return makeColumn({ type, length: count, data })
}
