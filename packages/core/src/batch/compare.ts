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

/** For each row, a number that is greater only where its value is. Equal numbers, and NaN, say nothing. */
function roughValues({ type, length, data }: Column): Float64Array | undefined {
  const width = widthOf(type)
  if (width === 0 || type.kind === 'uuid' || (type.kind === 'int' && (type.unsigned || width === 1))) return undefined
  const view = viewOf(data)
  const values = new Float64Array(length)
  if (type.kind === 'float') {
    for (let row = 0; row < length; row++)
      values[row] = width === 4 ? view.getFloat32(row * 4, true) : view.getFloat64(row * 8, true)
  } else if (width === 2) for (let row = 0; row < length; row++) values[row] = view.getInt16(row * 2, true)
  else if (width === 4) for (let row = 0; row < length; row++) values[row] = view.getInt32(row * 4, true)
  else {
    for (let row = 0, at = 0; row < length; row++, at += width) {
      const high = view.getInt32(at + 4, true)
      const fits = width === 8 || (view.getInt32(at + 8) === high >> 31 && view.getInt32(at + 12) === high >> 31)
      values[row] = fits ? high * 2 ** 32 + view.getUint32(at, true) : Number.NaN
    }
  }
  return values
}

/** The rows of the least and the greatest value; undefined where no row has one. */
export function extremeRows(column: Column): [least: number, greatest: number] | undefined {
  const { length, validity } = column
  const compare = comparer(column, column)
  const rough = roughValues(column)
  let [least, greatest] = [-1, -1]
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue
    if (least < 0) least = greatest = row
    else if (rough && rough[row]! > rough[greatest]!) greatest = row
    else if (rough && rough[row]! < rough[greatest]! && rough[row]! > rough[least]!) continue
    else if (compare(row, greatest) > 0) greatest = row
    else if (compare(row, least) < 0) least = row
  }
  return least < 0 ? undefined : [least, greatest]
}
