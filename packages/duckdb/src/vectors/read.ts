import duckdb, { type DataChunk, type Vector } from '@duckdb/node-bindings'
import {
  entryType,
  isDated,
  isPresent,
  makeColumn,
  newBitmap,
  setBit,
  takeColumn,
  withOutliers,
  type Batch,
  type Column,
  type LogicalType,
} from '@penstock/core'
import { countSet, sliceBits } from '@penstock/formats/columnar/bitmaps'
import { endOfPiece } from '../pieces.ts'
import { layoutOf, takeInfinities, type Layout } from './layouts.ts'
import { getBytes, getStrings, getValidity, stringSizes } from './memory.ts'

type Validity = Uint8Array | undefined

/** A vector that can be copied out a range of rows at a time. */
interface Reader {
  /** Adds the bytes that each row will take. */
  weigh(weights: Float64Array): void
  read(start: number, end: number): Partial<Column>
}

interface ColumnReader extends Reader {
  read(start: number, end: number): Column
}

// Loops stay out of closures, which are made anew for each chunk and so would be compiled again and again.
function addWidth(weights: Float64Array, width: number): void {
  for (let row = 0; row < weights.length; row++) weights[row]! += width
}

function addSizes(weights: Float64Array, sizes: Uint32Array): void {
  for (let row = 0; row < sizes.length; row++) weights[row]! += sizes[row]! + 4
}

function clearNulls(bytes: Uint8Array, width: number, validity: Uint8Array, start: number): void {
  for (let row = start, at = 0; at < bytes.length; row++, at += width) {
    if (!isPresent(validity, row)) for (let i = 0; i < width; i++) bytes[at + i] = 0
  }
}

function fixedReader(vector: Vector, type: LogicalType, validity: Validity, { width, decode }: Layout): Reader {
  return {
    weigh: (weights) => addWidth(weights, width),
    read(start, end) {
      const bytes = getBytes(vector, width, start, end)
      if (validity) clearNulls(bytes, width, validity, start)
      const outliers = isDated(type) ? takeInfinities(bytes, width) : undefined
      return { ...decode(bytes, end - start), outliers }
    },
  }
}

function stringReader(vector: Vector, rows: number, validity: Validity): Reader {
  const sizes = stringSizes(vector, rows, validity)
  return {
    weigh: (weights) => addSizes(weights, sizes),
    read: (start, end) => getStrings(vector, start, sizes.subarray(start, end)),
  }
}

function structReader(vector: Vector, types: readonly LogicalType[], rows: number, validity: Validity): Reader {
  const fields = types.map((type, i) => readerOf(duckdb.struct_vector_get_child(vector, i), type, rows, validity))
  return {
    weigh: (weights) => fields.forEach((field) => field.weigh(weights)),
    read: (start, end) => ({ fields: fields.map((field) => field.read(start, end)) }),
  }
}

/** DuckDB's lists may lie in any order, share elements and leave some unused. */
function listReader(vector: Vector, element: LogicalType, rows: number, validity: Validity): Reader {
  const entries = new Uint32Array(getBytes(vector, 16, 0, rows).buffer)
  const eachElement = (start: number, end: number, visit: (at: number, row: number) => void): void => {
    for (let row = start; row < end; row++) {
      const count = isPresent(validity, row) ? entries[row * 4 + 2]! : 0
      for (let i = 0; i < count; i++) visit(entries[row * 4]! + i, row)
    }
  }
  const size = duckdb.list_vector_get_size(vector)
  const used = newBitmap(size)
  eachElement(0, rows, (at) => setBit(used, at))
  const elements = readerOf(duckdb.list_vector_get_child(vector), element, size, used)
  return {
    weigh(weights) {
      const inner = new Float64Array(size)
      elements.weigh(inner)
      eachElement(0, rows, (at, row) => (weights[row]! += inner[at]!))
    },
    read(start, end) {
      const offsets = new Int32Array(end - start + 1)
      for (let row = start, i = 0; row < end; row++, i++) {
        offsets[i + 1] = offsets[i]! + (isPresent(validity, row) ? entries[row * 4 + 2]! : 0)
      }
      const places = new Int32Array(offsets[end - start]!)
      let count = 0
      eachElement(start, end, (at) => (places[count++] = at))
      const first = places.reduce((least, at) => Math.min(least, at), size)
      const last = places.reduce((most, at) => Math.max(most, at + 1), first)
      const span = elements.read(first, last)
      const isInOrder = places.every((at, i) => at === first + i)
      return {
        offsets,
        elements: isInOrder
          ? span
          : takeColumn(
              span,
              places.map((at) => at - first),
            ),
      }
    },
  }
}

function partsReader(vector: Vector, type: LogicalType, rows: number, validity: Validity): Reader {
  const layout = layoutOf(type)
  if (layout) return fixedReader(vector, type, validity, layout)
  if (type.kind === 'array') return listReader(vector, type.element, rows, validity)
  if (type.kind === 'map') return listReader(vector, entryType(type), rows, validity)
  if (type.kind !== 'struct') return stringReader(vector, rows, validity)
  return structReader(
    vector,
    type.fields.map((field) => field.type),
    rows,
    validity,
  )
}

/** Rows that are clear in `wanted` may hold anything, and are read as NULL. */
function readerOf(vector: Vector, type: LogicalType, rows: number, wanted?: Uint8Array): ColumnReader {
  const own = getValidity(vector, rows)
  const all = own && wanted ? own.map((byte, at) => byte & wanted[at]!) : (own ?? wanted)
  const validity = countSet(all, rows) < rows ? all : undefined
  const parts = partsReader(vector, type, rows, validity)
  return {
    weigh: (weights) => parts.weigh(weights),
    read(start, end) {
      const length = end - start
      const column = makeColumn({
        ...parts.read(start, end),
        type,
        length,
        validity: validity && sliceBits(validity, start, length),
      })
      return withOutliers(column, column.outliers)
    },
  }
}

/** The chunk's rows in batches of at most `mostBytes`, or of one larger row. Its columns have the outgoing types. */
export function* readChunk(chunk: DataChunk, types: readonly LogicalType[], mostBytes: number): Generator<Batch> {
  const rows = duckdb.data_chunk_get_size(chunk)
  const readers = types.map((type, i) => readerOf(duckdb.data_chunk_get_vector(chunk, i), type, rows))
  const weights = new Float64Array(rows)
  for (const reader of readers) reader.weigh(weights)
  for (let start = 0, end = 0; start < rows; start = end) {
    end = endOfPiece(weights, start, mostBytes)
    yield { length: end - start, columns: readers.map((reader) => reader.read(start, end)) }
  }
}
