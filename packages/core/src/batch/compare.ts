// The order of values, for statistics and for ranges over files.
import { bitAt, isPresent, viewOf, widthOf, type Column } from './column.ts'

type Comparer = (rowOfA: number, rowOfB: number) => number

function compareBytes(a: Uint8Array, atA: number, endA: number, b: Uint8Array, atB: number, endB: number): number {
  const shared = Math.min(endA - atA, endB - atB)
  for (let i = 0; i < shared; i++) if (a[atA + i] !== b[atB + i]) return a[atA + i]! - b[atB + i]!
  return endA - atA - (endB - atB)
}

/** Canonical decimals of any length. */
function compareNumerics(a: string, b: string): number {
  const [[wholeA = '', partA = ''], [wholeB = '', partB = '']] = [a.split('.'), b.split('.')]
  const digits = Math.max(partA.length, partB.length)
  return Number(BigInt(wholeA + partA.padEnd(digits, '0')) - BigInt(wholeB + partB.padEnd(digits, '0')))
}

function integerComparer(a: Column, b: Column): Comparer {
  const [viewA, viewB, width] = [viewOf(a.data), viewOf(b.data), widthOf(a.type)]
  const unsigned = a.type.kind === 'int' && a.type.unsigned === true
  if (width === 1) return unsigned ? (i, j) => a.data[i]! - b.data[j]! : (i, j) => viewA.getInt8(i) - viewB.getInt8(j)
  if (width === 2) {
    const mask = unsigned ? 0xffff : -1
    return (i, j) => (viewA.getInt16(i * 2, true) & mask) - (viewB.getInt16(j * 2, true) & mask)
  }
  const flip = unsigned ? 0x80000000 : 0
  return (i, j) => {
    let at = width - 4
    let order = (viewA.getInt32(i * width + at, true) ^ flip) - (viewB.getInt32(j * width + at, true) ^ flip)
    while (order === 0 && at > 0) {
      at -= 4
      order = viewA.getUint32(i * width + at, true) - viewB.getUint32(j * width + at, true)
    }
    return order || (a.nanos?.[i] ?? 0) - (b.nanos?.[j] ?? 0)
  }
}

/**
 * Compares a present value of `a` with one of `b`: below 0 if it is less. They have one type, which is not nested.
 * Text is ordered by its bytes, and NaN is greater than every number.
 */
export function comparer(a: Column, b: Column): Comparer {
  const { type } = a
  if (type.kind === 'boolean') return (i, j) => Number(bitAt(a.data, i)) - Number(bitAt(b.data, j))
  if (type.kind === 'uuid') return (i, j) => compareBytes(a.data, i * 16, i * 16 + 16, b.data, j * 16, j * 16 + 16)
  if (type.kind === 'float') {
    const [viewA, viewB] = [viewOf(a.data), viewOf(b.data)]
    return (i, j) => {
      const x = type.bits === 32 ? viewA.getFloat32(i * 4, true) : viewA.getFloat64(i * 8, true)
      const y = type.bits === 32 ? viewB.getFloat32(j * 4, true) : viewB.getFloat64(j * 8, true)
      return x === y ? 0 : x - y || Number(Number.isNaN(x)) - Number(Number.isNaN(y))
    }
  }
  if (type.kind === 'numeric') {
    const decoder = new TextDecoder()
    const textAt = ({ data, offsets }: Column, row: number): string =>
      decoder.decode(data.subarray(offsets[row], offsets[row + 1]))
    return (i, j) => compareNumerics(textAt(a, i), textAt(b, j))
  }
  if (widthOf(type) > 0) return integerComparer(a, b)
  return (i, j) => compareBytes(a.data, a.offsets[i]!, a.offsets[i + 1]!, b.data, b.offsets[j]!, b.offsets[j + 1]!)
}

/** The rows of the least and the greatest value; undefined where no row has one. */
export function extremeRows(column: Column): [least: number, greatest: number] | undefined {
  const compare = comparer(column, column)
  let [least, greatest] = [-1, -1]
  for (let row = 0; row < column.length; row++) {
    if (!isPresent(column.validity, row)) continue
    if (least < 0) least = greatest = row
    else if (compare(row, greatest) > 0) greatest = row
    else if (compare(row, least) < 0) least = row
  }
  return least < 0 ? undefined : [least, greatest]
}
