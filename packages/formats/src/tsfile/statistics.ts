// What each page, chunk and series says of its values. IoTDB answers aggregates from it, unchecked.
import { extremeRows, viewOf, type Column } from '@penstock/core'
import { countSet } from '../columnar/bitmaps.ts'
import { alignedData, halvesOf } from '../series/order.ts'
import type { DataType } from '../series/types.ts'
import type { ByteReader, ByteWriter } from './layout.ts'

type Value = number | bigint | Uint8Array
type Kept = 'least' | 'greatest' | 'first' | 'last'

export interface Span {
  readonly count: number
  readonly start: bigint
  readonly end: bigint
}

export interface Statistics extends Span, Partial<Readonly<Record<Kept, Value>>> {
  readonly sum?: number | bigint
}

export const NO_VALUES: Statistics = { count: 0, start: 2n ** 63n - 1n, end: -(2n ** 63n) }

type Form = 'byte' | 'i32' | 'i64' | 'f32' | 'f64' | 'sized'
const SIZES = { byte: 1, i32: 4, i64: 8, f32: 4, f64: 8 } as const
const OF_NUMBERS: readonly Kept[] = ['least', 'greatest', 'first', 'last']

/** What follows the span, for each type that has more. */
const LAYOUTS: Readonly<Partial<Record<DataType, { values: readonly Kept[]; form: Form; sum?: 'i64' | 'f64' }>>> = {
  BOOLEAN: { values: ['first', 'last'], form: 'byte', sum: 'i64' },
  INT32: { values: OF_NUMBERS, form: 'i32', sum: 'i64' },
  DATE: { values: OF_NUMBERS, form: 'i32', sum: 'i64' },
  INT64: { values: OF_NUMBERS, form: 'i64', sum: 'f64' },
  TIMESTAMP: { values: OF_NUMBERS, form: 'i64', sum: 'f64' },
  FLOAT: { values: OF_NUMBERS, form: 'f32', sum: 'f64' },
  DOUBLE: { values: OF_NUMBERS, form: 'f64', sum: 'f64' },
  TEXT: { values: ['first', 'last'], form: 'sized' },
  STRING: { values: ['first', 'last', 'least', 'greatest'], form: 'sized' },
}

const ARRAYS = { i32: Int32Array, f32: Float32Array, f64: Float64Array } as const

/** The least, the greatest and the sum. They stay in an array, since the engine would box each step of a result. */
function summarise(numbers: Float64Array): Float64Array {
  const found = Float64Array.of(Infinity, -Infinity, 0)
  for (let row = 0; row < numbers.length; row++) {
    const number = numbers[row]!
    if (number < found[0]!) found[0] = number
    if (number > found[1]!) found[1] = number
    found[2]! += number
  }
  return found
}

/** NaN is a bound only where there is nothing else. */
function ofNumbers(column: Column, form: keyof typeof ARRAYS): Omit<Statistics, keyof Span> {
  const data = alignedData(column)
  const own = new ARRAYS[form](data.buffer as ArrayBuffer, data.byteOffset, column.length)
  const found = summarise(own instanceof Float64Array ? own : new Float64Array(own))
  if (found[0]! > found[1]!) found.fill(Number.NaN, 0, 2)
  const [least, greatest, sum] = found
  return { least, greatest, first: own[0], last: own.at(-1), sum: form === 'i32' ? BigInt(sum!) : sum }
}

function sumOfLongs(halves: Int32Array): number {
  let sum = 0
  for (let at = 0; at < halves.length; at += 2) sum += halves[at + 1]! * 2 ** 32 + (halves[at]! >>> 0)
  return sum
}

/** `values` has no NULL and at least one row, and is one page's, so that a sum of INT32 is exact in a double. */
export function statisticsOf(values: Column, dataType: DataType, span: Span): Statistics {
  const form = LAYOUTS[dataType]?.form
  if (!form) return span
  const { data, offsets, length } = values
  if (form === 'byte') {
    const bit = (row: number): number => (data[row >> 3]! >> (row & 7)) & 1
    return { ...span, first: bit(0), last: bit(length - 1), sum: BigInt(countSet(data, length)) }
  }
  if (form !== 'i64' && form !== 'sized') return { ...span, ...ofNumbers(values, form) }
  const view = viewOf(data)
  // A copy, so that it keeps no batch alive.
  const at = (row: number): Value =>
    form === 'i64' ? view.getBigInt64(row * 8, true) : new Uint8Array(data.subarray(offsets[row], offsets[row + 1]))
  const ends = { ...span, first: at(0), last: at(length - 1) }
  if (dataType === 'TEXT') return ends
  const [least, greatest] = extremeRows(values)!.map(at)
  return { ...ends, least, greatest, sum: form === 'i64' ? sumOfLongs(halvesOf(values)) : 0 }
}

function isBelow(a: Value | undefined, b: Value | undefined): boolean {
  if (a === undefined || b === undefined) return false
  return a instanceof Uint8Array ? Buffer.compare(a, b as Uint8Array) < 0 : a < (b as number)
}

/** `later` follows `earlier` in time. */
export function joinStatistics(earlier: Statistics, later: Statistics): Statistics {
  if (earlier.count === 0 || later.count === 0) return earlier.count === 0 ? later : earlier
  const hasNoBounds = Number.isNaN(earlier.least)
  return {
    count: earlier.count + later.count,
    start: earlier.start,
    end: later.end,
    first: earlier.first,
    last: later.last,
    least: hasNoBounds || isBelow(later.least, earlier.least) ? later.least : earlier.least,
    greatest: hasNoBounds || isBelow(earlier.greatest, later.greatest) ? later.greatest : earlier.greatest,
    sum:
      typeof earlier.sum === 'bigint'
        ? earlier.sum + (later.sum as bigint)
        : (earlier.sum ?? 0) + Number(later.sum ?? 0),
  }
}

/** The column of times has no data type. */
export function writeStatistics(out: ByteWriter, statistics: Statistics, dataType: DataType | undefined): void {
  out.varint(statistics.count)
  out.i64(statistics.start)
  out.i64(statistics.end)
  const layout = dataType && LAYOUTS[dataType]
  if (!layout) return
  const { form, sum } = layout
  for (const name of layout.values) {
    if (form === 'sized') out.sized((statistics[name] as Uint8Array | undefined) ?? '')
    else out[form]((statistics[name] ?? 0) as number)
  }
  if (sum) out[sum]((statistics.sum ?? 0) as number)
}

export function readSpan(input: ByteReader, dataType: DataType | undefined): Span {
  const span = { count: input.varint(), start: input.i64(), end: input.i64() }
  const { values = [], form = 'byte', sum } = (dataType && LAYOUTS[dataType]) ?? {}
  for (const _ of values) input.pass(form === 'sized' ? input.i32() : SIZES[form])
  if (sum) input.pass(8)
  return span
}
