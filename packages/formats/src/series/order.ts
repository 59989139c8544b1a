// The order of points: by device number, then by time, and otherwise as they came.
import { isPresent, takeColumn, viewOf, widthOf, type Column } from '@penstock/core'

const DIGIT_BITS = 11
const DIGIT_MASK = (1 << DIGIT_BITS) - 1
/** So few are compared sooner than their digits are counted. */
const FEW_ROWS = 100

/** The data of a column of a fixed width, where a typed array may lie over it. */
export function alignedData({ type, data }: Column): Uint8Array {
  return data.byteOffset % widthOf(type) === 0 ? data : new Uint8Array(data)
}

/** One word for each 32-bit value. For each 64-bit one, such as a time, two halves: the low one, then the high one. */
export function halvesOf(column: Column): Int32Array {
  const { buffer, byteOffset } = alignedData(column)
  return new Int32Array(buffer, byteOffset, (column.length * widthOf(column.type)) / 4)
}

export function compareTimes(a: Int32Array, i: number, b: Int32Array, j: number): number {
  return a[2 * i + 1]! - b[2 * j + 1]! || (a[2 * i]! >>> 0) - (b[2 * j]! >>> 0)
}

/** Where the rows of each digit start, once they are sorted by it, and then their count. */
function digitStarts(digits: Int32Array, radix: number): Int32Array {
  const starts = new Int32Array(radix + 1)
  for (let i = 0; i < digits.length; i++) starts[digits[i]! + 1]!++
  for (let digit = 1; digit <= radix; digit++) starts[digit]! += starts[digit - 1]!
  return starts
}

/** One stable pass of a counting sort, by the digit at each row's place. It leaves each start at its digit's end. */
function sortByDigit(rows: Int32Array, digits: Int32Array, starts: Int32Array, sorted: Int32Array): void {
  for (let i = 0; i < rows.length; i++) sorted[starts[digits[i]!]!++] = rows[i]!
}

function countingUp(length: number): Int32Array {
  const numbers = new Int32Array(length)
  for (let i = 0; i < length; i++) numbers[i] = i
  return numbers
}

function ascends(rows: Int32Array, times: Int32Array): boolean {
  for (let i = 1; i < rows.length; i++) if (compareTimes(times, rows[i - 1]!, times, rows[i]!) > 0) return false
  return true
}

/** Fills `keys` with one half of each row's time, so that they sort as unsigned numbers. Gives the bits that vary. */
function fillKeys(keys: Int32Array, rows: Int32Array, times: Int32Array, half: number): number {
  let varying = 0
  for (let i = 0; i < rows.length; i++) {
    keys[i] = times[2 * rows[i]! + half]! ^ (half << 31)
    varying |= keys[i]! ^ keys[0]!
  }
  return varying
}

function fillDigits(digits: Int32Array, keys: Int32Array, shift: number): void {
  for (let i = 0; i < keys.length; i++) digits[i] = (keys[i]! >>> shift) & DIGIT_MASK
}

/** In place. Keys move with their rows, so that no pass reads at random. */
function sortByTime(rows: Int32Array, times: Int32Array, room: Int32Array): void {
  const { length } = rows
  if (length <= FEW_ROWS) return void rows.sort((a, b) => compareTimes(times, a, times, b) || a - b)
  const [keys, digits, moved] = [0, 1, 2].map((i) => room.subarray(i * length, (i + 1) * length)) as [
    Int32Array,
    Int32Array,
    Int32Array,
  ]
  for (const half of [0, 1]) {
    const varying = fillKeys(keys, rows, times, half)
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      if (((varying >>> shift) & DIGIT_MASK) === 0) continue
      fillDigits(digits, keys, shift)
      const starts = digitStarts(digits, DIGIT_MASK + 1)
      for (const values of [rows, keys]) {
        sortByDigit(values, digits, starts.slice(), moved)
        values.set(moved)
      }
    }
  }
}

/** The rows in order. `times` are `halvesOf` a column. */
export function pointOrder(devices: Int32Array, times: Int32Array): Int32Array {
  let last = 0
  for (let row = 0; row < devices.length; row++) if (devices[row]! > last) last = devices[row]!
  const [order, ends] = [new Int32Array(devices.length), digitStarts(devices, last + 1)]
  sortByDigit(countingUp(devices.length), devices, ends, order)
  let room = new Int32Array()
  for (let device = 0, start = 0; device <= last; start = ends[device++]!) {
    const rows = order.subarray(start, ends[device])
    if (ascends(rows, times)) continue
    if (room.length < 3 * rows.length) room = new Int32Array(3 * rows.length)
    sortByTime(rows, times, room)
  }
  return order
}

/** Where in `order` each point starts, and then its length. Undefined when no two rows share a point. */
export function pointStarts(order: Int32Array, devices: Int32Array, times: Int32Array): Int32Array | undefined {
  const starts = new Int32Array(order.length + 1)
  let count = Math.min(order.length, 1)
  for (let i = 1; i < order.length; i++) {
    const [row, before] = [order[i]!, order[i - 1]!]
    if (
      times[2 * row] !== times[2 * before] ||
      times[2 * row + 1] !== times[2 * before + 1] ||
      devices[row] !== devices[before]
    )
      starts[count++] = i
  }
  starts[count] = order.length
  return count === order.length ? undefined : starts.subarray(0, count + 1)
}

/** Each point's last value that is not NULL, which is how IoTDB merges them. */
export function mergedValues(column: Column, order: Int32Array, starts: Int32Array): Column {
  const rows = new Int32Array(starts.length - 1)
  for (let point = 0; point < rows.length; point++) {
    let i = starts[point + 1]! - 1
    while (i > starts[point]! && !isPresent(column.validity, order[i]!)) i--
    rows[point] = order[i]!
  }
  return takeColumn(column, rows)
}

export function timeAt({ data }: Column, row: number): bigint {
  return viewOf(data).getBigInt64(row * 8, true)
}
