import { copyBytes } from './cells.ts'
import { bitAt, makeColumn, newBitmap, setBit, viewOf, widthOf, type Batch, type Column } from './column.ts'

type Rows = ArrayLike<number>

function takeBits(bitmap: Uint8Array, rows: Rows): Uint8Array {
  const taken = newBitmap(rows.length)
  for (let i = 0; i < rows.length; i++) if (bitAt(bitmap, rows[i]!)) setBit(taken, i)
  return taken
}

/** Rows that follow each other, as most do after a filter, are copied in one piece. */
function takeBytes({ data, offsets }: Column, rows: Rows): Partial<Column> {
  const count = rows.length
  const ends = new Int32Array(count + 1)
  for (let i = 0, total = 0; i < count; i++) ends[i + 1] = total += offsets[rows[i]! + 1]! - offsets[rows[i]!]!
  const taken = new Uint8Array(ends[count]!)
  const [from, to] = [viewOf(data), viewOf(taken)]
  for (let first = 0, next = 1; first < count; first = next++) {
    while (next < count && rows[next] === rows[next - 1]! + 1) next++
    copyBytes(from, offsets[rows[first]!]!, to, ends[first]!, ends[next]! - ends[first]!)
  }
  return { data: taken, offsets: ends }
}

function takeValues(column: Column, rows: Rows): Partial<Column> {
  const { type, data, offsets, elements, fields, nanos } = column
  const width = widthOf(type)
  if (type.kind === 'boolean') return { data: takeBits(data, rows) }
  if (fields) return { fields: fields.map((field) => takeColumn(field, rows)) }
  if (width > 0) {
    const taken = new Uint8Array(rows.length * width)
    const [from, to] = [viewOf(data), viewOf(taken)]
    const count = rows.length
    if (width === 8) for (let i = 0; i < count; i++) to.setBigInt64(i * 8, from.getBigInt64(rows[i]! * 8, true), true)
    else if (width === 4) for (let i = 0; i < count; i++) to.setInt32(i * 4, from.getInt32(rows[i]! * 4, true), true)
    else for (let i = 0; i < count; i++) copyBytes(from, rows[i]! * width, to, i * width, width)
    return { data: taken, nanos: nanos && Uint16Array.from(rows, (row) => nanos[row]!) }
  }
  if (elements) {
    const inner: number[] = []
    const taken = new Int32Array(rows.length + 1)
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]!
      for (let at = offsets[row]!; at < offsets[row + 1]!; at++) inner.push(at)
      taken[i + 1] = inner.length
    }
    return { offsets: taken, elements: takeColumn(elements, inner) }
  }
  return takeBytes(column, rows)
}

function takeSparse<Value>(byRow: ReadonlyMap<number, Value> | undefined, rows: Rows): Map<number, Value> | undefined {
  if (!byRow) return undefined
  const taken = new Map<number, Value>()
  for (let i = 0; i < rows.length; i++) {
    const value = byRow.get(rows[i]!)
    if (value !== undefined) taken.set(i, value)
  }
  return taken
}

/** The given rows, in the given order; a row may repeat. */
export function takeColumn(column: Column, rows: Rows): Column {
  return makeColumn({
    ...takeValues(column, rows),
    type: column.type,
    length: rows.length,
    validity: column.validity && takeBits(column.validity, rows),
    outliers: takeSparse(column.outliers, rows),
  })
}

export function takeRows(batch: Batch, rows: Rows): Batch {
  const columns = batch.columns.map((column) => takeColumn(column, rows))
  const { unreadable, kinds } = batch
  return {
    length: rows.length,
    columns,
    unreadable: takeSparse(unreadable, rows),
    kinds: kinds && Uint8Array.from(rows, (row) => kinds[row]!),
  }
}

export function rowsWhere(length: number, keep: (row: number) => boolean): number[] {
  const rows: number[] = []
  for (let row = 0; row < length; row++) if (keep(row)) rows.push(row)
  return rows
}
