import { decimalType, entryType, isTemporal, mapLeaves, type ColumnSchema, type LogicalType } from '@penstock/core'
import { Precision, type TimeUnit } from 'apache-arrow/enum'
import { Field, Schema } from 'apache-arrow/schema'
import * as arrow from 'apache-arrow/type'
import { fileColumn } from '../columnar/names.ts'
import { decimalSize } from '../columnar/numbers.ts'
import { tickLimits } from '../columnar/ticks.ts'
import { EXTENSION_KEY } from './read-schema.ts'

function nearestLeaf(type: LogicalType): LogicalType {
  if (isTemporal(type)) return { kind: type.kind, precision: Math.ceil(type.precision / 3) * 3 }
  switch (type.kind) {
    case 'int':
      return type.unsigned ? type : { kind: 'int', bits: type.bits }
    case 'decimal':
    case 'numeric': {
      const size = decimalSize(type)
      return size ? decimalType(size.precision, size.scale) : { kind: 'text' }
    }
    case 'text':
    case 'bits':
      return { kind: 'text' }
    case 'binary':
      return { kind: 'binary' }
    default:
      return type
  }
}

export function designArrow({ name, type, nullable }: ColumnSchema): ColumnSchema {
  const nearest = mapLeaves(type, nearestLeaf)
  return fileColumn(name, nearest, nullable, tickLimits(nearest))
}

/** Seconds, milliseconds, microseconds or nanoseconds. */
export const unitOf = (precision: number): TimeUnit => Math.ceil(precision / 3)

export const tickBits = ({ kind, precision }: { kind: string; precision: number }): 32 | 64 =>
  kind === 'time' && precision <= 3 ? 32 : 64

function arrowType(type: LogicalType): arrow.DataType {
  switch (type.kind) {
    case 'boolean':
      return new arrow.Bool()
    case 'int':
      return new arrow.Int(!type.unsigned, type.bits)
    case 'float':
      return new arrow.Float(type.bits === 32 ? Precision.SINGLE : Precision.DOUBLE)
    case 'decimal':
      return new arrow.Decimal(type.scale, type.precision, 128)
    case 'numeric':
      return type.precision === undefined ? new arrow.Utf8() : new arrow.Decimal(type.scale ?? 0, type.precision, 256)
    case 'date':
      return new arrow.DateDay()
    case 'time':
      return new arrow.Time(unitOf(type.precision), tickBits(type))
    case 'timestamp':
    case 'instant':
      return new arrow.Timestamp(unitOf(type.precision), type.kind === 'instant' ? 'UTC' : undefined)
    case 'duration':
      return new arrow.Duration(unitOf(type.precision))
    case 'uuid':
      return new arrow.FixedSizeBinary(16)
    case 'binary':
      return new arrow.Binary()
    case 'text':
    case 'bits':
    case 'json':
      return new arrow.Utf8()
    case 'array':
      return new arrow.List(arrowField('item', type.element, true))
    case 'struct':
      return new arrow.Struct(type.fields.map((field) => arrowField(field.name, field.type, true)))
    case 'map': {
      const entry = entryType(type).fields.map((field) => arrowField(field.name, field.type, field.name !== 'key'))
      return new arrow.Map_(new Field<arrow.Struct>('entries', new arrow.Struct(entry), false))
    }
  }
}

function arrowField(name: string, type: LogicalType, nullable: boolean): Field {
  const isExtension = type.kind === 'uuid' || type.kind === 'json'
  const metadata = isExtension ? { [EXTENSION_KEY]: `arrow.${type.kind}`, 'ARROW:extension:metadata': '' } : {}
  return new Field(name, arrowType(type), nullable, new Map(Object.entries(metadata)))
}

export function arrowSchema(columns: readonly ColumnSchema[]): Schema {
  return new Schema(columns.map(({ name, type, nullable }) => arrowField(name, type, nullable)))
}
