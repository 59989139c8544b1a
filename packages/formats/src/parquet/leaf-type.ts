// What a leaf of a Parquet schema means, and the leaf that holds a logical type.
import { decimalType, holdsText, type IntType, type LogicalType, type TemporalType } from '@penstock/core'
import { check } from '../columnar/damage.ts'
import { decimalSize } from '../columnar/numbers.ts'
import type { Annotation, SchemaElement } from './metadata.ts'

type LeafElement = Omit<SchemaElement, 'name'>
type Converted = NonNullable<SchemaElement['converted']>

const MAX_PRECISION = 1_000
const WIDTHS = { BOOLEAN: 0, BYTES: 0, INT32: 4, FLOAT: 4, INT64: 8, DOUBLE: 8, INT96: 12 }

/** Bytes per stored value; 0 for booleans and byte strings. */
export function storedWidth({ physical, length = 0 }: LeafElement): number {
  check(physical && physical !== 'UNKNOWN' && (physical !== 'FIXED' || length > 0))
  return physical === 'FIXED' ? length : WIDTHS[physical]
}

/** Old writers give only a converted type. */
function annotationOf({ annotation, converted, precision = 0, scale = 0 }: LeafElement): Annotation {
  if (annotation && Object.keys(annotation).length > 0) return annotation
  const [name, detail] = converted?.split('_') ?? []
  const clock = { isUtc: true, unit: detail === 'MILLIS' ? { millis: {} } : { micros: {} } }
  if (name === 'INT' || name === 'UINT') return { integer: { bits: Number(detail), signed: name === 'INT' } }
  if (name === 'TIME') return { time: clock }
  if (name === 'TIMESTAMP') return { timestamp: clock }
  if (name === 'DECIMAL') return { decimal: { precision, scale } }
  if (name === 'DATE') return { date: {} }
  if (name === 'JSON') return { json: {} }
  return name === 'UTF8' || name === 'ENUM' ? { string: {} } : {}
}

function annotatedType(element: LeafElement): LogicalType | undefined {
  const { physical, length } = element
  const { integer, decimal, time, timestamp, ...marks } = annotationOf(element)
  const isBytes = physical === 'BYTES' || physical === 'FIXED'
  const unit = (time ?? timestamp)?.unit
  if (marks.null) return { kind: 'text' }
  if (decimal) {
    const { precision, scale } = decimal
    check(isBytes || physical === 'INT32' || physical === 'INT64')
    check(precision >= 1 && precision <= MAX_PRECISION && scale >= 0 && scale <= precision)
    return decimalType(precision, scale)
  }
  if (integer) {
    check(physical === 'INT64' || (physical === 'INT32' && [8, 16, 32].includes(integer.bits)))
    const bits = physical === 'INT64' ? 64 : (integer.bits as IntType['bits'])
    return integer.signed ? { kind: 'int', bits } : { kind: 'int', bits, unsigned: true }
  }
  if (unit && physical !== 'INT96') {
    check(physical === 'INT64' ? unit.millis || unit.micros || unit.nanos : physical === 'INT32' && time && unit.millis)
    const precision = unit.millis ? 3 : unit.micros ? 6 : 9
    return { kind: time ? 'time' : timestamp!.isUtc ? 'instant' : 'timestamp', precision }
  }
  if (marks.date && physical === 'INT32') return { kind: 'date' }
  if (!isBytes) return undefined
  if (marks.string || marks.enum || isInterval(element)) return { kind: 'text' }
  if (marks.json) return { kind: 'json' }
  if (marks.uuid && physical === 'FIXED' && length === 16) return { kind: 'uuid' }
  return marks.float16 && physical === 'FIXED' && length === 2 ? { kind: 'float', bits: 32 } : undefined
}

export function isInterval({ converted, physical, length }: LeafElement): boolean {
  return converted === 'INTERVAL' && physical === 'FIXED' && length === 12
}

/** Impala and old Spark leave text unannotated, so bytes are text where the table has text. */
export function leafType(element: LeafElement, expected?: LogicalType): LogicalType {
  const annotated = annotatedType(element)
  const { physical, length } = element
  if (annotated) return annotated
  if (physical === 'BOOLEAN') return { kind: 'boolean' }
  if (physical === 'INT96') return { kind: 'timestamp', precision: 9 }
  if (physical === 'INT32' || physical === 'INT64') return { kind: 'int', bits: physical === 'INT32' ? 32 : 64 }
  if (physical === 'FLOAT' || physical === 'DOUBLE') return { kind: 'float', bits: physical === 'FLOAT' ? 32 : 64 }
  if (expected && holdsText(expected)) return { kind: 'text' }
  return physical === 'FIXED' ? { kind: 'binary', length, fixed: true } : { kind: 'binary' }
}

const TEXT: LeafElement = { physical: 'BYTES', converted: 'UTF8', annotation: { string: {} } }

function decimalElement(precision: number, scale: number, hive: boolean): LeafElement {
  const meaning = { converted: 'DECIMAL', precision, scale, annotation: { decimal: { precision, scale } } } as const
  // Hive 2 and 3 read decimals only from bytes.
  if (precision <= 18 && !hive) return { ...meaning, physical: precision <= 9 ? 'INT32' : 'INT64' }
  return { ...meaning, physical: 'FIXED', length: Math.ceil((precision * Math.log2(10) + 1) / 8) }
}

function integerElement({ bits, unsigned = false }: IntType, hive: boolean): LeafElement {
  if (unsigned && hive)
    return bits === 64 ? decimalElement(20, 0, hive) : integerElement({ kind: 'int', bits: (bits * 2) as 64 }, hive)
  const physical = bits === 64 ? 'INT64' : 'INT32'
  if (bits >= 32 && !unsigned) return { physical }
  return {
    physical,
    converted: `${unsigned ? 'U' : ''}INT_${bits}`,
    annotation: { integer: { bits, signed: !unsigned } },
  }
}

function clockElement({ kind, precision }: TemporalType): LeafElement {
  const unit = precision <= 3 ? 'millis' : precision <= 6 ? 'micros' : 'nanos'
  const name = kind === 'time' ? 'time' : 'timestamp'
  return {
    physical: kind === 'time' && unit === 'millis' ? 'INT32' : 'INT64',
    // The specification asks for this on wall-clock times too, though old readers then take them for UTC.
    converted: unit === 'nanos' ? undefined : (`${name}_${unit}`.toUpperCase() as Converted),
    annotation: { [name]: { isUtc: kind === 'instant', unit: { [unit]: {} } } },
  }
}

/** The nearest leaf that loses nothing. For Hive, only those that its versions 2 to 4 read. */
export function leafElement(type: LogicalType, hive: boolean): LeafElement {
  switch (type.kind) {
    case 'boolean':
      return { physical: 'BOOLEAN' }
    case 'int':
      return integerElement(type, hive)
    case 'float':
      return { physical: type.bits === 32 ? 'FLOAT' : 'DOUBLE' }
    case 'decimal':
    case 'numeric': {
      const size = decimalSize(type)
      return size && (size.precision <= 38 || !hive) ? decimalElement(size.precision, size.scale, hive) : TEXT
    }
    case 'binary':
      return type.fixed && type.length && !hive ? { physical: 'FIXED', length: type.length } : { physical: 'BYTES' }
    case 'date':
      return { physical: 'INT32', converted: 'DATE', annotation: { date: {} } }
    case 'time':
      return hive ? TEXT : clockElement(type)
    case 'timestamp':
    case 'instant':
      return hive ? { physical: 'INT96' } : clockElement(type)
    case 'json':
      return hive ? TEXT : { physical: 'BYTES', converted: 'JSON', annotation: { json: {} } }
    case 'uuid':
      return hive ? TEXT : { physical: 'FIXED', length: 16, annotation: { uuid: {} } }
    default:
      return TEXT
  }
}
