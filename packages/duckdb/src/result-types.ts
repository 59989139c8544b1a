import duckdb, { type LogicalType as DuckType } from '@duckdb/node-bindings'
import type { LogicalType } from '@penstock/core'
import type { ResultColumn } from './contract.ts'
import { sqlType } from './sql-text.ts'

const { Type } = duckdb
const TEXT: LogicalType = { kind: 'text' }

const EQUALS: Readonly<Record<number, LogicalType>> = {
  [Type.BOOLEAN]: { kind: 'boolean' },
  [Type.TINYINT]: { kind: 'int', bits: 8 },
  [Type.SMALLINT]: { kind: 'int', bits: 16 },
  [Type.INTEGER]: { kind: 'int', bits: 32 },
  [Type.BIGINT]: { kind: 'int', bits: 64 },
  [Type.UTINYINT]: { kind: 'int', bits: 8, unsigned: true },
  [Type.USMALLINT]: { kind: 'int', bits: 16, unsigned: true },
  [Type.UINTEGER]: { kind: 'int', bits: 32, unsigned: true },
  [Type.UBIGINT]: { kind: 'int', bits: 64, unsigned: true },
  [Type.FLOAT]: { kind: 'float', bits: 32 },
  [Type.DOUBLE]: { kind: 'float', bits: 64 },
  [Type.VARCHAR]: TEXT,
  [Type.BLOB]: { kind: 'binary' },
  [Type.BIT]: { kind: 'bits' },
  [Type.UUID]: { kind: 'uuid' },
  [Type.DATE]: { kind: 'date' },
  [Type.TIME]: { kind: 'time', precision: 6 },
  [Type.TIME_NS]: { kind: 'time', precision: 9 },
  [Type.TIMESTAMP]: { kind: 'timestamp', precision: 6 },
  [Type.TIMESTAMP_NS]: { kind: 'timestamp', precision: 9 },
  [Type.TIMESTAMP_TZ]: { kind: 'instant', precision: 6 },
  [Type.TIMESTAMP_TZ_NS]: { kind: 'instant', precision: 9 },
}

/** Any other type, such as ENUM, INTERVAL or TIMETZ, is read as its text. */
const HOLDERS: Readonly<Record<number, LogicalType>> = {
  [Type.HUGEINT]: { kind: 'numeric', precision: 39, scale: 0 },
  [Type.UHUGEINT]: { kind: 'numeric', precision: 39, scale: 0 },
  [Type.BIGNUM]: { kind: 'numeric' },
  [Type.TIMESTAMP_S]: { kind: 'timestamp', precision: 0 },
  [Type.TIMESTAMP_MS]: { kind: 'timestamp', precision: 3 },
  [Type.UNION]: { kind: 'json' },
  [Type.VARIANT]: { kind: 'json' },
}

function structOf(type: DuckType): LogicalType | undefined {
  const fields = Array.from({ length: duckdb.struct_type_child_count(type) }, (_, place) => ({
    name: duckdb.struct_type_child_name(type, place) || String(place + 1),
    type: logicalTypeOf(duckdb.struct_type_child_type(type, place)),
  }))
  return fields.length > 0 ? { kind: 'struct', fields } : undefined
}

function equalOf(type: DuckType): LogicalType | undefined {
  if (duckdb.logical_type_get_alias(type) === 'JSON') return { kind: 'json' }
  const id = duckdb.get_type_id(type)
  switch (id) {
    case Type.DECIMAL:
      return { kind: 'decimal', precision: duckdb.decimal_width(type), scale: duckdb.decimal_scale(type) }
    case Type.LIST:
      return { kind: 'array', element: logicalTypeOf(duckdb.list_type_child_type(type)) }
    case Type.ARRAY:
      return { kind: 'array', element: logicalTypeOf(duckdb.array_type_child_type(type)) }
    case Type.MAP:
      return {
        kind: 'map',
        key: logicalTypeOf(duckdb.map_type_key_type(type)),
        value: logicalTypeOf(duckdb.map_type_value_type(type)),
      }
    case Type.STRUCT:
      return structOf(type)
    default:
      return EQUALS[id]
  }
}

function logicalTypeOf(type: DuckType): LogicalType {
  return equalOf(type) ?? HOLDERS[duckdb.get_type_id(type)] ?? TEXT
}

export function resultColumn(name: string, type: DuckType): ResultColumn {
  const equal = equalOf(type)
  const id = duckdb.get_type_id(type)
  return { name, type: logicalTypeOf(type), sqlType: equal ? sqlType(equal) : (Type[id] ?? 'VARCHAR') }
}
