// The rare values that a column's SQL type cannot hold.
import { isUtf8 } from 'node:buffer'
import {
  isPresent,
  isTemporal,
  rowsWhere,
  secondsAt,
  takeColumn,
  textsOf,
  viewOf,
  type Column,
  type LogicalType,
} from '@penstock/core'

/** Whole seconds either side of 1970 that 64 bits of nanoseconds hold. */
const NANOSECOND_REACH = 9_223_372_036

/** 1 or -1 for an infinite date or timestamp, which SQL has too. */
export function infinitySign({ kind }: LogicalType, outlier: string): number {
  const isDated = kind === 'date' || kind === 'timestamp' || kind === 'instant'
  return isDated ? Number(outlier === 'infinity') - Number(outlier === '-infinity') : 0
}

function isAllUtf8({ data, offsets, length }: Column): boolean {
  const end = offsets[length]!
  for (let row = 1; row < length; row++) if (offsets[row]! < end && data[offsets[row]!]! >> 6 === 2) return false
  return isUtf8(data.subarray(0, end))
}

function refusal(column: Column): ((row: number) => boolean) | undefined {
  const { type, data, offsets, nanos } = column
  if (type.kind === 'bits') return (row) => offsets[row] === offsets[row + 1]
  if (type.kind === 'text' || type.kind === 'json') {
    return isAllUtf8(column) ? undefined : (row) => !isUtf8(data.subarray(offsets[row], offsets[row + 1]))
  }
  if (!isTemporal(type) || type.precision <= 6) return undefined
  if (type.kind === 'duration') return nanos && ((row) => nanos[row] !== 0)
  const view = viewOf(data)
  return (row) => Math.abs(secondsAt(view, row * 8)) >= NANOSECOND_REACH
}

/** Rows that have a value in the column's layout but can have none in SQL. It does not look into lists or structs. */
export function refusedRows(column: Column): number[] {
  const refuses = refusal(column)
  return refuses ? rowsWhere(column.length, (row) => isPresent(column.validity, row) && refuses(row)) : []
}

function rowsBeyond(column: Column): number[] {
  const { type, length, validity, offsets, elements, fields = [], outliers = [] } = column
  const odd = [...outliers].filter(([, text]) => infinitySign(type, text) === 0).map(([row]) => row)
  const inner = new Set(elements && rowsBeyond(elements))
  const holdsOne = (row: number): boolean => {
    for (let at = offsets[row]!; at < offsets[row + 1]!; at++) if (inner.has(at)) return true
    return false
  }
  const lists = inner.size > 0 ? rowsWhere(length, (row) => isPresent(validity, row) && holdsOne(row)) : []
  return [...odd, ...refusedRows(column), ...lists, ...fields.flatMap(rowsBeyond)]
}

/**
 * The text, by row, of values in which a query sees a NULL that is not there: invalid dates, decimal NaN, arrays of
 * several dimensions, text that is not UTF-8, empty bit strings, and nanoseconds in a duration or beyond 1677 to 2262.
 */
export function beyondSql(column: Column): Map<number, string> | undefined {
  const rows = [...new Set(rowsBeyond(column))].sort((a, b) => a - b)
  if (rows.length === 0) return undefined
  return new Map(textsOf(takeColumn(column, rows)).map((text, place) => [rows[place]!, text!]))
}
