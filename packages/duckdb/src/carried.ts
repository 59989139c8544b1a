// A column that a query only passes on travels as plain integers and bytes, with its outliers in a field beside them.
import {
  entryType,
  holdsText,
  isTemporal,
  makeColumn,
  newBitmap,
  nullColumn,
  retype,
  setBit,
  textColumn,
  textsOf,
  widthOf,
  type Column,
  type LogicalType,
  type StructType,
} from '@penstock/core'
import type { ValueType } from './contract.ts'

const TEXT: LogicalType = { kind: 'text' }
const NANOS: LogicalType = { kind: 'int', bits: 16, unsigned: true }
const WITH_OUTLIERS = new Set(['date', 'timestamp', 'instant', 'decimal', 'numeric', 'array'])

const hasNanos = (type: LogicalType): boolean => isTemporal(type) && type.precision > 6
const isWrapped = (type: LogicalType): boolean => WITH_OUTLIERS.has(type.kind) || hasNanos(type)

/** The type of the same layout that has no meaning for DuckDB to check or change. */
function plainType(type: LogicalType): LogicalType {
  if (holdsText(type)) return { kind: 'binary' }
  if (type.kind === 'date' || isTemporal(type)) return { kind: 'int', bits: widthOf(type) === 4 ? 32 : 64 }
  if (type.kind === 'array') return { kind: 'array', element: carriedType(type.element) }
  if (type.kind === 'map') return { kind: 'array', element: carriedType(entryType(type)) }
  return type.kind === 'struct' ? structOf(type.fields.map((field) => carriedType(field.type))) : type
}

function structOf(types: readonly LogicalType[]): StructType {
  return { kind: 'struct', fields: types.map((type, place) => ({ name: `f${place}`, type })) }
}

function carriedType(type: LogicalType): LogicalType {
  return isWrapped(type) ? structOf([plainType(type), TEXT, ...(hasNanos(type) ? [NANOS] : [])]) : plainType(type)
}

/** The type in which the values lie in DuckDB. */
export function storedType({ type, carried }: ValueType): LogicalType {
  return carried ? carriedType(type) : type
}

export function pack(column: Column): Column {
  const { type, length, validity, outliers } = column
  const plain = makeColumn({
    ...retype(column, plainType(type)),
    elements: column.elements && pack(column.elements),
    fields: column.fields?.map(pack),
    nanos: undefined,
    outliers: undefined,
  })
  if (!isWrapped(type)) return plain
  const texts = outliers && textColumn(Array.from({ length }, (_, row) => outliers.get(row) ?? null))
  const fields = [plain, texts ?? nullColumn(TEXT, length)]
  if (hasNanos(type)) {
    const { buffer, byteOffset } = column.nanos ?? new Uint16Array(length)
    fields.push(makeColumn({ type: NANOS, length, validity, data: new Uint8Array(buffer, byteOffset, length * 2) }))
  }
  const present = outliers ? Uint8Array.from(validity ?? newBitmap(length)) : validity
  for (const row of outliers?.keys() ?? []) setBit(present!, row)
  return makeColumn({ type: carriedType(type), length, validity: present, fields })
}

function outliersIn(texts: Column): Map<number, string> | undefined {
  if (texts.data.length === 0) return undefined
  return new Map(textsOf(texts).flatMap((text, row) => (text === null ? [] : [[row, text] as const])))
}

export function unpack(packed: Column, type: LogicalType): Column {
  const [plain, texts, nanos] = (isWrapped(type) ? packed.fields : [packed]) as [Column, Column?, Column?]
  const element = type.kind === 'array' ? type.element : type.kind === 'map' ? entryType(type) : undefined
  return makeColumn({
    ...plain,
    type,
    elements: element && unpack(plain.elements!, element),
    fields: type.kind === 'struct' ? type.fields.map((field, i) => unpack(plain.fields![i]!, field.type)) : undefined,
    nanos: nanos && new Uint16Array(nanos.data.slice().buffer),
    outliers: texts && outliersIn(texts),
  })
}

/** Makes a list of carried values, given as SQL, into a carried list. */
export function carriedList(list: string): string {
  return `{f0: ${list}, f1: NULL}`
}
