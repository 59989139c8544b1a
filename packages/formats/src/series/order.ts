// The order of points: by device number, then by time, and otherwise as they came.
import { isPresent, takeColumn, viewOf, type Column } from '@penstock/core'

const DIGIT_BITS = 11
const DIGIT_MASK = (1 << DIGIT_BITS) - 1

/** The two halves of each row's 64-bit time: the low one, then the high one. */
export function halvesOf({ data, length }: Column): Int32Array {
  const aligned = data.byteOffset % 4 === 0 ? data : new Uint8Array(data)
  return new Int32Array(aligned.buffer, aligned.byteOffset, length * 2)
}

export function compareTimes(a: Int32Array, i: number, b: Int32Array, j: number): number {
  return a[2 * i + 1]! - b[2 * j + 1]! || (a[2 * i]! >>> 0) - (b[2 * j]! >>> 0)
}

/** One stable pass of a counting sort, by each row's digit. */
function sortByDigit(rows: Int32Array, digits: ArrayLike<number>, radix: number): Int32Array {
  const starts = new Int32Array(radix + 1)
  for (let row = 0; row < rows.length; row++) starts[digits[row]! + 1]!++
  for (let digit = 1; digit < radix; digit++) starts[digit]! += starts[digit - 1]!
  const sorted = new Int32Array(rows.length)
  for (let i = 0; i < rows.length; i++) sorted[starts[digits[rows[i]!]!]!++] = rows[i]!
  return sorted
}

function sortByTime(given: Int32Array, times: Int32Array): Int32Array {
  let rows = given
  const digits = new Uint16Array(rows.length)
  for (const half of [0, 1]) {
    // With its sign flipped, the high half sorts as an unsigned number does.
    const flip = half << 31
    let varying = 0
    for (let row = 0; row < rows.length; row++) varying |= times[2 * row + half]! ^ times[half]!
    for (let shift = 0; shift < 32; shift += DIGIT_BITS) {
      if (((varying >>> shift) & DIGIT_MASK) === 0) continue
      for (let row = 0; row < rows.length; row++) digits[row] = ((times[2 * row + half]! ^ flip) >>> shift) & DIGIT_MASK
      rows = sortByDigit(rows, digits, DIGIT_MASK + 1)
    }
  }
  return rows
}

/** The rows in order. `times` are `halvesOf` a column. */
export function pointOrder(devices: Int32Array, times: Int32Array): Int32Array {
  const rows = new Int32Array(devices.length)
  let last = 0
  for (let row = 0; row < rows.length; row++) {
    rows[row] = row
    if (devices[row]! > last) last = devices[row]!
  }
  const latest = new Int32Array(last + 1).fill(-1)
  let ascends = true
  for (let row = 0; row < rows.length && ascends; row++) {
    const before = latest[devices[row]!]!
    ascends = before < 0 || compareTimes(times, before, times, row) <= 0
    latest[devices[row]!] = row
  }
  return sortByDigit(ascends ? rows : sortByTime(rows, times), devices, last + 1)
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
