// Fixed-width values, between a batch's layout and DuckDB's.
import {
  bitAt,
  isTemporal,
  newBitmap,
  say,
  setBit,
  viewOf,
  widthOf,
  type Column,
  type LogicalType,
} from '@penstock/core'
import { SqlError } from '../errors.ts'

export interface Layout {
  /** Bytes per row in DuckDB. */
  readonly width: number
  readonly encode: (column: Column) => Uint8Array
  /** NULL rows are zero in `bytes`. */
  readonly decode: (bytes: Uint8Array, rows: number) => Pick<Column, 'data'> & Partial<Column>
}

const MICROS_PER_DAY = 86_400_000_000n

const same = (width: number): Layout => ({
  width,
  encode: ({ data, length }) => data.subarray(0, length * width),
  decode: (data) => ({ data }),
})

const BOOLEANS: Layout = {
  width: 1,
  encode({ data, length }) {
    const bytes = new Uint8Array(length)
    for (let row = 0; row < length; row++) bytes[row] = Number(bitAt(data, row))
    return bytes
  },
  decode(bytes, rows) {
    const data = newBitmap(rows)
    for (let row = 0; row < rows; row++) if (bytes[row]) setBit(data, row)
    return { data }
  },
}

/** DuckDB keeps a decimal in the fewest bytes that its precision allows. */
const narrowDecimals = (width: 2 | 4 | 8): Layout => ({
  width,
  encode({ data, length }) {
    const from = viewOf(data)
    const to = width === 2 ? new Int16Array(length) : new Int32Array((length * width) / 4)
    if (width < 8) for (let row = 0; row < length; row++) to[row] = from.getInt32(row * 16, true)
    else for (let i = 0; i < to.length; i++) to[i] = from.getInt32((i >> 1) * 16 + (i & 1) * 4, true)
    return new Uint8Array(to.buffer)
  },
  decode({ buffer }, rows) {
    const from = width === 2 ? new Int16Array(buffer) : new Int32Array(buffer)
    const to = new Int32Array(rows * 4)
    for (let row = 0, at = 0; row < rows; row++, at += 4) {
      to[at] = from[width === 8 ? row * 2 : row]!
      to[at + 1] = width === 8 ? from[row * 2 + 1]! : to[at]! >> 31
      to[at + 2] = to[at + 3] = to[at + 1]! >> 31
    }
    return { data: new Uint8Array(to.buffer) }
  },
})

/** DuckDB keeps a UUID as a little-endian integer with its top bit flipped. `top` is where that byte goes. */
function turnUuids(bytes: Uint8Array, rows: number, top: 0 | 15): Uint8Array {
  const turned = new Uint8Array(rows * 16)
  const [from, to] = [viewOf(bytes), viewOf(turned)]
  for (let at = 0; at < turned.length; at += 16) {
    for (let i = 0; i < 16; i += 4) to.setInt32(at + i, from.getInt32(at + 12 - i), true)
    turned[at + top]! ^= 0x80
  }
  return turned
}

const UUIDS: Layout = {
  width: 16,
  encode: ({ data, length }) => turnUuids(data, length, 15),
  decode: (bytes, rows) => ({ data: turnUuids(bytes, rows, 0) }),
}

const NANOSECONDS: Layout = {
  width: 8,
  encode({ data, length, nanos }) {
    const from = viewOf(data)
    const to = new BigInt64Array(length)
    for (let row = 0; row < length; row++) to[row] = from.getBigInt64(row * 8, true) * 1000n + BigInt(nanos?.[row] ?? 0)
    return new Uint8Array(to.buffer)
  },
  decode(data, rows) {
    const values = new BigInt64Array(data.buffer)
    const nanos = new Uint16Array(rows)
    for (let row = 0; row < rows; row++) {
      const rest = Number(values[row]! % 1000n)
      values[row] = values[row]! / 1000n - (rest < 0 ? 1n : 0n)
      nanos[row] = rest < 0 ? rest + 1000 : rest
    }
    return { data, nanos }
  },
}

function notADuration(): SqlError {
  const detail = 'An interval of months, or of more than 290,000 years, is no fixed span of time.'
  const message = say(detail, '含有月份或超过 29 万年的间隔不是固定时长。')
  const remedy = say('Cast it to VARCHAR.', '请将它转换为 VARCHAR。')
  return new SqlError(message, remedy, { detail, isAboutValue: true })
}

/** Months, days and microseconds. */
const INTERVALS: Layout = {
  width: 16,
  encode({ data, length }) {
    const from = viewOf(data)
    const to = new BigInt64Array(length * 2)
    for (let row = 0; row < length; row++) to[row * 2 + 1] = from.getBigInt64(row * 8, true)
    return new Uint8Array(to.buffer)
  },
  decode(bytes, rows) {
    const from = viewOf(bytes)
    const to = new BigInt64Array(rows)
    for (let row = 0, at = 0; row < rows; row++, at += 16) {
      if (from.getInt32(at, true) !== 0) throw notADuration()
      to[row] = from.getBigInt64(at + 8, true)
      const days = from.getInt32(at + 4, true)
      if (days === 0) continue
      const micros = to[row]! + BigInt(days) * MICROS_PER_DAY
      to[row] = micros
      if (to[row] !== micros) throw notADuration()
    }
    return { data: new Uint8Array(to.buffer) }
  },
}

const DECIMALS = [narrowDecimals(2), narrowDecimals(4), narrowDecimals(8)] as const

/** Undefined for strings and nested types. */
export function layoutOf(type: LogicalType): Layout | undefined {
  if (type.kind === 'boolean') return BOOLEANS
  if (type.kind === 'uuid') return UUIDS
  if (type.kind === 'duration') return INTERVALS
  if (isTemporal(type) && type.precision > 6) return NANOSECONDS
  if (type.kind === 'decimal' && type.precision <= 18)
    return DECIMALS[type.precision <= 4 ? 0 : type.precision <= 9 ? 1 : 2]
  return widthOf(type) > 0 ? same(widthOf(type)) : undefined
}

/** An infinite date or timestamp is the greatest number of its width, or that negated. */
export function setInfinity(view: DataView, row: number, width: number, sign: number): void {
  if (width === 4) view.setInt32(row * 4, sign * 0x7fff_ffff, true)
  else view.setBigInt64(row * 8, BigInt(sign) * 0x7fff_ffff_ffff_ffffn, true)
}

/** The infinite dates or timestamps, which are made zero in `bytes`. */
export function takeInfinities(bytes: Uint8Array, width: number): Map<number, string> | undefined {
  const words = new Int32Array(bytes.buffer)
  const step = width / 4
  let found: Map<number, string> | undefined
  for (let top = step - 1; top < words.length; top += step) {
    const high = words[top]!
    if (high !== 0x7fff_ffff && high > -0x7fff_ffff) continue
    const sign = Math.sign(high)
    const isEnd = step === 1 ? high === sign * 0x7fff_ffff : words[top - 1] === -sign && high !== -0x7fff_ffff
    if (!isEnd) continue
    ;(found ??= new Map()).set((top + 1) / step - 1, sign > 0 ? 'infinity' : '-infinity')
    words.fill(0, top + 1 - step, top + 1)
  }
  return found
}
