// Columns to the bytes that Cassandra takes, one loop for each type.
import {
  bitAt,
  bytesColumn,
  comparer,
  copyBytes,
  isPresent,
  newCells,
  say,
  takeColumn,
  textsOf,
  ticksOf,
  viewOf,
  widthOf,
} from '@penstock/core'
import type { Cells, Column, Localized } from '@penstock/core'
import { NANOSECONDS } from '../decode.ts'
import { vintBytes } from '../integers.ts'
import { durationBytes, inetBytes, numberBytes } from '../spelt-values.ts'
import { SCALARS, vectorWidth, type CqlType } from '../types.ts'

/** Told of each row whose value Cassandra would refuse or change. */
export type Refuse = (row: number, reason: Localized) => void

export const NULL = -1
export const UNSET = -2

const REASONS = {
  duration: say('is not a duration such as 1y6mo2d3h4m5s', '不是形如 1y6mo2d3h4m5s 的时长'),
  inet: say('is not an IP address', '不是 IP 地址'),
  varint: say('is not a whole number', '不是整数'),
  decimal: say('is not a number', '不是数字'),
  time: say('is not before 24:00', '不早于 24:00'),
  null: say('has a NULL element, which a collection cannot hold', '含有 NULL 元素，而集合不能包含 NULL'),
  repeat: say(
    'repeats an element or key, and Cassandra would keep only one',
    '含有重复的元素或键，而 Cassandra 只会保留一个',
  ),
  size: say('has another number of elements than the vector', '的元素个数与向量维数不符'),
}

/** Those whose order in Cassandra is that of `comparer`. The server puts the others in order itself. */
const ORDERED = /^(?:text|ascii|blob|boolean|(?:tiny|small|big|var)?int|decimal|date|time|timestamp)$/
const SMALL_DIGITS = 14
const NANOSECONDS_PER_DAY = 86_400e9

function withOffsets(
  bytes: Uint8Array,
  { length, validity }: Pick<Column, 'length' | 'validity'>,
  offsets: Int32Array,
): Cells {
  const cells = newCells(bytes, length)
  cells.starts.set(offsets.subarray(0, length))
  for (let row = 0; row < length; row++)
    cells.lengths[row] = isPresent(validity, row) ? offsets[row + 1]! - offsets[row]! : NULL
  return cells
}

function withWidth(bytes: Uint8Array, { length, validity }: Column, width: number): Cells {
  const cells = newCells(bytes, length)
  for (let row = 0; row < length; row++) {
    cells.starts[row] = row * width
    cells.lengths[row] = isPresent(validity, row) ? width : NULL
  }
  return cells
}

function bigEndian(column: Column): Cells {
  const width = widthOf(column.type)
  const bytes = Buffer.from(column.data.subarray(0, column.length * width))
  if (width === 2) bytes.swap16()
  else if (width === 4) bytes.swap32()
  else if (width === 8) bytes.swap64()
  return withWidth(bytes, column, width)
}

function parsed(
  column: Column,
  refuse: Refuse,
  reason: Localized,
  parse: (text: string) => Uint8Array | undefined,
): Cells {
  const values = textsOf(column).map((text, row) => {
    const bytes = text === null ? null : parse(text)
    if (bytes === undefined) refuse(row, reason)
    return bytes ?? null
  })
  const all = bytesColumn(values, SCALARS.blob)
  return withOffsets(all.data, all, all.offsets)
}

/** Undefined if some value is too long for a double, or is not plain digits. */
function smallNumbers({ length, validity, data, offsets }: Column, hasScale: boolean): Cells | undefined {
  const cells = newCells(new Uint8Array(length * 10), length)
  for (let row = 0; row < length; row++) {
    cells.lengths[row] = NULL
    if (!isPresent(validity, row)) continue
    const end = offsets[row + 1]!
    const isNegative = data[offsets[row]!] === 0x2d
    const start = offsets[row]! + Number(isNegative)
    if (end - start > SMALL_DIGITS) return undefined
    let value = 0
    let scale = 0
    for (let at = start; at < end; at++) {
      const digit = data[at]! - 0x30
      if (digit >= 0 && digit <= 9) value = value * 10 + digit
      else if (data[at] === 0x2e && hasScale) scale = end - at - 1
      else return undefined
    }
    if (isNegative) value = -value
    // From the last byte back, until what is left is only the sign of the byte just written.
    let at = row * 10 + 10
    do {
      cells.bytes[--at] = value & 0xff
      value = Math.floor(value / 256)
    } while (value !== -(cells.bytes[at]! >> 7))
    if (hasScale) cells.view.setInt32((at -= 4), scale)
    cells.starts[row] = at
    cells.lengths[row] = row * 10 + 10 - at
  }
  return cells
}

/** Each row's cells one after another, each after its length, as a tuple's fields and a statement's values are. */
export function joinCells(parts: readonly Cells[], count: number, absent = NULL): Cells {
  const lengths = new Int32Array(count).fill(4 * parts.length)
  for (const part of parts) for (let row = 0; row < count; row++) lengths[row]! += Math.max(part.lengths[row]!, 0)
  const starts = new Int32Array(count)
  let total = 0
  for (let row = 0; row < count; row++) total = (starts[row] = total) + lengths[row]!
  const bytes = new Uint8Array(total)
  const [view, ends] = [viewOf(bytes), starts.slice()]
  for (const part of parts) {
    for (let row = 0; row < count; row++) {
      const length = part.lengths[row]!
      view.setInt32(ends[row]!, length < 0 ? absent : length)
      if (length > 0) copyBytes(part.view, part.starts[row]!, view, ends[row]! + 4, length)
      ends[row]! += 4 + Math.max(length, 0)
    }
  }
  return { bytes, view, count, starts, lengths }
}

export function cellAt({ bytes, starts, lengths }: Cells, row: number): Uint8Array {
  return bytes.subarray(starts[row], starts[row]! + Math.max(lengths[row]!, 0))
}

/** A set's elements or a map's entries, in the order that Cassandra keeps them. */
function inOrder({ length, offsets, validity, elements }: Column, { kind, parts }: CqlType, refuse: Refuse): Column {
  if ((kind !== 'set' && kind !== 'map') || parts[0]!.parts.length > 0) return elements!
  const keys = kind === 'map' ? elements!.fields![0]! : elements!
  const compare = comparer(keys, keys)
  let order: Int32Array | undefined
  for (let row = 0; row < length; row++) {
    let at = offsets[row]! + 1
    while (at < offsets[row + 1]! && compare(at - 1, at) < 0) at++
    if (at >= offsets[row + 1]! || !isPresent(validity, row)) continue
    order ??= Int32Array.from({ length: keys.length }, (_, i) => i)
    const own = order.subarray(offsets[row], offsets[row + 1]).sort(compare)
    if (own.some((element, i) => i > 0 && compare(own[i - 1]!, element) === 0)) refuse(row, REASONS.repeat)
  }
  return order && ORDERED.test(parts[0]!.kind) ? takeColumn(elements!, order) : elements!
}

/** Elements of a fixed size have no length before them, and the others have a vint. */
function vectorItems(cells: Cells, element: CqlType): Cells {
  if (vectorWidth(element) > 0) return cells
  const items = Array.from(cells.lengths, (length, i) =>
    Buffer.concat([vintBytes(BigInt(Math.max(length, 0))), cellAt(cells, i)]),
  )
  const all = bytesColumn(items, SCALARS.blob)
  return withOffsets(all.data, all, all.offsets)
}

function collections(column: Column, type: CqlType, refuse: Refuse): Cells {
  const { length, offsets, validity } = column
  const { dimensions } = type
  const elements = inOrder(column, type, refuse)
  const inRow: Refuse = (element, reason) => {
    const row = offsets.findIndex((offset) => offset > element) - 1
    if (row >= 0 && isPresent(validity, row)) refuse(row, reason)
  }
  const parts = (type.kind === 'map' ? elements.fields! : [elements]).map((part, i) =>
    encodeColumn(part, type.parts[i]!, inRow),
  )
  for (const { lengths } of parts) for (let i = 0; i < lengths.length; i++) if (lengths[i]! < 0) inRow(i, REASONS.null)
  const items = dimensions ? vectorItems(parts[0]!, type.parts[0]!) : joinCells(parts, elements.length)
  const head = dimensions ? 0 : 4
  const bytes = new Uint8Array(items.lengths.reduce((sum, size) => sum + Math.max(size, 0), length * head))
  const [view, ends] = [viewOf(bytes), new Int32Array(length + 1)]
  for (let row = 0, at = 0; row < length; row++) {
    const size = offsets[row + 1]! - offsets[row]!
    if (!dimensions) view.setInt32(at, size)
    else if (size !== dimensions && isPresent(validity, row)) refuse(row, REASONS.size)
    at += head
    for (let i = offsets[row]!; i < offsets[row + 1]!; i++) {
      copyBytes(items.view, items.starts[i]!, view, at, items.lengths[i]!)
      at += Math.max(items.lengths[i]!, 0)
    }
    ends[row + 1] = at
  }
  return withOffsets(bytes, column, ends)
}

function times(column: Column, refuse: Refuse): Cells {
  const cells = bigEndian(ticksOf(column, NANOSECONDS, { misfit: () => {} }))
  for (let row = 0; row < cells.count; row++) {
    const nanoseconds = cells.view.getInt32(row * 8) * 2 ** 32 + cells.view.getUint32(row * 8 + 4)
    if (nanoseconds >= NANOSECONDS_PER_DAY && cells.lengths[row]! > 0) refuse(row, REASONS.time)
  }
  return cells
}

/** The column has the logical type of `type`. */
export function encodeColumn(column: Column, type: CqlType, refuse: Refuse): Cells {
  const { kind } = type
  const { length, validity, data, fields } = column
  if (fields) {
    const cells = joinCells(
      fields.map((field, i) => encodeColumn(field, type.parts[i]!, refuse)),
      length,
    )
    for (let row = 0; row < length; row++) if (!isPresent(validity, row)) cells.lengths[row] = NULL
    return cells
  }
  if (column.elements) return collections(column, type, refuse)
  if (kind === 'inet' || kind === 'duration')
    return parsed(column, refuse, REASONS[kind], kind === 'inet' ? inetBytes : durationBytes)
  if (kind === 'decimal' || kind === 'varint') {
    const hasScale = kind === 'decimal'
    return (
      smallNumbers(column, hasScale) ?? parsed(column, refuse, REASONS[kind], (text) => numberBytes(text, hasScale))
    )
  }
  if (kind === 'boolean')
    return withWidth(
      Uint8Array.from({ length }, (_, row) => Number(bitAt(data, row))),
      column,
      1,
    )
  if (kind === 'time') return times(column, refuse)
  if (widthOf(column.type) === 0) return withOffsets(data, column, column.offsets)
  const cells = bigEndian(kind === 'timestamp' ? ticksOf(column, SCALARS.timestamp, { misfit: () => {} }) : column)
  // 1970 is day 2^31.
  if (kind === 'date') for (let row = 0; row < length; row++) cells.bytes[row * 4]! ^= 0x80
  return cells
}
