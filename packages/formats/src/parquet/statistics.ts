import { viewOf, type Column } from '@penstock/core'
import { ByteBuffer } from '../columnar/byte-buffer.ts'
import { sliceColumn } from '../columnar/rows.ts'
import type { Statistics } from './metadata.ts'
import type { Leaf } from './schema.ts'
import { writePlain } from './to-stored.ts'

/** Longer bounds would swell the footer, and are of little use. */
const MAX_BOUND_BYTES = 256

function storedValue(leaf: Leaf, column: Column, row: number): Uint8Array {
  const out = new ByteBuffer()
  writePlain(leaf, sliceColumn(column, row, row + 1), out)
  return out.contents().slice(leaf.element.physical === 'BYTES' ? 4 : 0)
}

/** The specification wants a least of -0 and a greatest of +0 for either zero. False where a bound is NaN. */
function settleFloat(bytes: Uint8Array, zeroSign: number): boolean {
  const value = bytes.length === 4 ? viewOf(bytes).getFloat32(0, true) : viewOf(bytes).getFloat64(0, true)
  if (value === 0) bytes[bytes.length - 1] = zeroSign
  return !Number.isNaN(value)
}

/** `ends` has the least and the greatest value, if there is any. */
export function statisticsOf(leaf: Leaf, nulls: number, ends: Column | undefined): Statistics {
  const { type, element } = leaf
  if (!ends || element.physical === 'INT96') return { nulls }
  const [least, greatest] = [storedValue(leaf, ends, 0), storedValue(leaf, ends, 1)]
  if (Math.max(least.length, greatest.length) > MAX_BOUND_BYTES) return { nulls }
  if (type.kind === 'float' && !(settleFloat(least, 0x80) && settleFloat(greatest, 0))) return { nulls }
  const isSigned =
    element.physical !== 'BYTES' && element.physical !== 'FIXED' && !(type.kind === 'int' && type.unsigned)
  return { nulls, least, greatest, ...(isSigned && { signedLeast: least, signedGreatest: greatest }) }
}
