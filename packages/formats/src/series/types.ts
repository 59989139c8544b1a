// The data types that IoTDB and TsFile share.
import { isTemporal, type ColumnSchema, type LogicalType, type TemporalType } from '@penstock/core'

/** With their numbers on the wire and in files. */
export const DATA_TYPES = {
  BOOLEAN: 0,
  INT32: 1,
  INT64: 2,
  FLOAT: 3,
  DOUBLE: 4,
  TEXT: 5,
  TIMESTAMP: 8,
  DATE: 9,
  BLOB: 10,
  STRING: 11,
} as const

export type DataType = keyof typeof DATA_TYPES

export const TIME_DIGITS = { s: 0, ms: 3, us: 6, ns: 9 } as const
export type TimePrecision = keyof typeof TIME_DIGITS

/** Every decimal of this many digits is the shortest text of its nearest double. */
const DOUBLE_DIGITS = 15

export function isDataType(name: string): name is DataType {
  return Object.hasOwn(DATA_TYPES, name)
}

export function dataTypeOf(id: number): DataType | undefined {
  return (Object.keys(DATA_TYPES) as DataType[]).find((name) => DATA_TYPES[name] === id)
}

export function timeType(precision: TimePrecision): TemporalType {
  return { kind: 'instant', precision: TIME_DIGITS[precision], ticks: true }
}

export function precisionOf({ precision }: TemporalType): TimePrecision | undefined {
  return (Object.keys(TIME_DIGITS) as TimePrecision[]).find((unit) => TIME_DIGITS[unit] === precision)
}

const PLAIN_TYPES: Readonly<Record<Exclude<DataType, 'TIMESTAMP'>, LogicalType>> = {
  BOOLEAN: { kind: 'boolean' },
  INT32: { kind: 'int', bits: 32 },
  INT64: { kind: 'int', bits: 64 },
  FLOAT: { kind: 'float', bits: 32 },
  DOUBLE: { kind: 'float', bits: 64 },
  TEXT: { kind: 'text' },
  STRING: { kind: 'text' },
  BLOB: { kind: 'binary' },
  DATE: { kind: 'date' },
}

const DATES = ['1000-01-01', '9999-12-31'] as const
const NANOSECOND_TIMES = ['1677-09-21 00:12:43.145225+00', '2262-04-11 23:47:16.854774+00'] as const

/** Without a precision, a TIMESTAMP is the bare count that is stored. */
export function seriesColumn(name: string, dataType: DataType, precision: TimePrecision | undefined): ColumnSchema {
  const column = { name, nativeType: dataType, nullable: true }
  if (dataType === 'DATE') return { ...column, type: PLAIN_TYPES.DATE, limits: { range: DATES } }
  if (dataType !== 'TIMESTAMP') return { ...column, type: PLAIN_TYPES[dataType] }
  if (!precision) return { ...column, type: PLAIN_TYPES.INT64 }
  return { ...column, type: timeType(precision), ...(precision === 'ns' && { limits: { range: NANOSECOND_TIMES } }) }
}

/** The nearest that loses nothing. Readings whose size is only `guessed` are doubles, and one that is too long is rejected. */
export function dataTypeFor(type: LogicalType, precision: TimePrecision, guessed = false): DataType {
  if (isTemporal(type)) {
    const fits = (type.kind === 'instant' || type.kind === 'timestamp') && type.precision <= TIME_DIGITS[precision]
    return fits ? 'TIMESTAMP' : 'STRING'
  }
  switch (type.kind) {
    case 'boolean':
      return 'BOOLEAN'
    case 'int': {
      const bits = type.unsigned ? type.bits * 2 : type.bits
      return bits <= 32 ? 'INT32' : bits === 64 ? 'INT64' : 'STRING'
    }
    case 'float':
      return type.bits === 32 ? 'FLOAT' : 'DOUBLE'
    case 'decimal':
      if (type.scale === 0 && type.precision <= 18) return 'INT64'
      return guessed || type.precision <= DOUBLE_DIGITS ? 'DOUBLE' : 'STRING'
    case 'date':
      return 'DATE'
    case 'binary':
      return 'BLOB'
    default:
      return 'STRING'
  }
}
