import type { Localized } from '../localized.ts'
import { entryType, type LogicalType } from '../types.ts'

/**
 * One column of a batch, in Apache Arrow's layout (little-endian). Columns are never changed once made.
 *
 * | kind                              | `data`                                        |
 * | --------------------------------- | --------------------------------------------- |
 * | boolean                           | a bitmap                                      |
 * | int, float                        | one value of `bits` per row                   |
 * | decimal                           | the unscaled value, in 128 bits               |
 * | date                              | days since 1970, in 32 bits                   |
 * | time, timestamp, instant, duration| microseconds (since midnight or 1970), 64 bits|
 * | uuid                              | 16 bytes                                      |
 * | text, json, numeric, bits, binary | bytes (UTF-8 but for binary), by `offsets`    |
 * | array                             | unused: `offsets` point into `elements`       |
 * | map                               | as an array of structs of `key` and `value`   |
 * | struct                            | unused: each of `fields` has `length` rows    |
 */
export interface Column {
  readonly type: LogicalType
  readonly length: number
  /** A set bit means that the row has a value in `data`. Left out when every row has one. */
  readonly validity: Uint8Array | undefined
  readonly data: Uint8Array
  /** `length + 1` entries from 0; empty for fixed-width kinds. */
  readonly offsets: Int32Array
  readonly elements: Column | undefined
  /** Where the struct itself is NULL, so are its fields. */
  readonly fields: readonly Column[] | undefined
  /** Nanoseconds, 0 to 999, after each row's microsecond. It may be left out when all are 0. */
  readonly nanos: Uint16Array | undefined
  /** Rare values that the layout cannot hold, as their source's text. Their rows are clear in `validity`. */
  readonly outliers: ReadonlyMap<number, string> | undefined
}

/** What a row does to its table, for sources that report changes. */
export const ROW_KINDS = ['insert', 'update-before', 'update-after', 'delete'] as const
export type RowKind = (typeof ROW_KINDS)[number]

/** A row that a transform could not make. */
export interface RowFailure {
  readonly node: string
  readonly column?: string
  readonly reason: Localized
  /** The row that went in, as text, by column. */
  readonly values: Readonly<Record<string, string | null>>
}

export interface Batch {
  readonly length: number
  readonly columns: readonly Column[]
  /**
   * Rows that the source could not read as its schema says, with the reason, which names the place. The engine rejects
   * them. Their cells are NULL, or outliers that hold the text that was found.
   */
  readonly unreadable?: ReadonlyMap<number, Localized>
  /** Each row's place in `ROW_KINDS`. Left out where all are inserts. */
  readonly kinds?: Uint8Array
  /** Rows that were lost on the way here, and are not among `length`, which may then be 0. The engine rejects them. */
  readonly failures?: readonly RowFailure[]
}

const NO_OFFSETS = new Int32Array(0)
const NO_DATA = new Uint8Array(0)

/** Gives every column the same shape, which keeps the loops over them monomorphic. */
export function makeColumn(parts: Pick<Column, 'type' | 'length'> & Partial<Column>): Column {
  return {
    type: parts.type,
    length: parts.length,
    validity: parts.validity,
    data: parts.data ?? NO_DATA,
    offsets: parts.offsets ?? NO_OFFSETS,
    elements: parts.elements,
    fields: parts.fields,
    nanos: parts.nanos,
    outliers: parts.outliers?.size ? parts.outliers : undefined,
  }
}

/** The same bytes under another type of the same layout. */
export function retype(column: Column, type: LogicalType): Column {
  return makeColumn({ ...column, type })
}

/** Bytes per row, or 0 where rows have no fixed number of bytes. */
export function widthOf(type: LogicalType): number {
  switch (type.kind) {
    case 'int':
    case 'float':
      return type.bits / 8
    case 'date':
      return 4
    case 'time':
    case 'timestamp':
    case 'instant':
    case 'duration':
      return 8
    case 'decimal':
    case 'uuid':
      return 16
    case 'boolean':
    case 'numeric':
    case 'text':
    case 'binary':
    case 'bits':
    case 'json':
    case 'array':
    case 'map':
    case 'struct':
      return 0
  }
}

/** Whether the column's bytes already are its canonical text. */
export function holdsText({ kind }: LogicalType): boolean {
  return kind === 'text' || kind === 'json' || kind === 'numeric' || kind === 'bits'
}

export function newBitmap(length: number): Uint8Array {
  return new Uint8Array((length + 7) >> 3)
}

export function bitAt(bitmap: Uint8Array, index: number): boolean {
  return (bitmap[index >> 3]! & (1 << (index & 7))) !== 0
}

export function setBit(bitmap: Uint8Array, index: number): void {
  bitmap[index >> 3]! |= 1 << (index & 7)
}

export function isPresent(validity: Uint8Array | undefined, row: number): boolean {
  return validity === undefined || bitAt(validity, row)
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}

/** The column with these rows moved out of `data` and into its outliers. */
export function withOutliers(column: Column, outliers: ReadonlyMap<number, string> | undefined): Column {
  if (!outliers?.size) return column
  const validity = column.validity?.slice() ?? newBitmap(column.length).fill(0xff)
  for (const row of outliers.keys()) validity[row >> 3]! &= ~(1 << (row & 7))
  return makeColumn({ ...column, validity, outliers })
}

/** Roughly the memory that it holds. */
export function columnBytes({ data, offsets, elements, fields = [] }: Column): number {
  const inner = elements ? [elements] : fields
  return inner.reduce((sum, column) => sum + columnBytes(column), data.byteLength + offsets.byteLength)
}

export function batchBytes({ columns }: Batch): number {
  return columns.reduce((sum, column) => sum + columnBytes(column), 0)
}

export function nullColumn(type: LogicalType, length: number): Column {
  const hasOffsets = widthOf(type) === 0 && type.kind !== 'boolean' && type.kind !== 'struct'
  const element = type.kind === 'array' ? type.element : type.kind === 'map' ? entryType(type) : undefined
  return makeColumn({
    type,
    length,
    validity: newBitmap(length),
    data: type.kind === 'boolean' ? newBitmap(length) : new Uint8Array(length * widthOf(type)),
    offsets: hasOffsets ? new Int32Array(length + 1) : undefined,
    elements: element && nullColumn(element, 0),
    fields: type.kind === 'struct' ? type.fields.map((field) => nullColumn(field.type, length)) : undefined,
  })
}
