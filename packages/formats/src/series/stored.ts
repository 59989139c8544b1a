// Values as IoTDB and TsFile keep them: a time as a 64-bit count, a date as the number yyyyMMdd.
import {
  dayNumber,
  fillDate,
  instantsFromTicks,
  isPresent,
  isRealDate,
  makeColumn,
  TICKS,
  ticksOf,
  viewOf,
  withOutliers,
} from '@penstock/core'
import type { Column, Conversion, LogicalType } from '@penstock/core'

const DATE_NUMBER: LogicalType = { kind: 'int', bits: 32 }

export function storedType(type: LogicalType): LogicalType {
  return type.kind === 'instant' ? TICKS : type.kind === 'date' ? DATE_NUMBER : type
}

/** The column is of a `seriesColumn`, and within its limits. */
export function toStored(column: Column): Column {
  const { type, length, validity } = column
  if (type.kind === 'instant') return ticksOf(column, type, { misfit: () => {} })
  if (type.kind !== 'date') return column
  const data = new Uint8Array(length * 4)
  const [from, to] = [viewOf(column.data), viewOf(data)]
  const date = { year: 0, month: 0, day: 0 }
  for (let row = 0; row < length; row++) {
    fillDate(from.getInt32(row * 4, true), date)
    to.setInt32(row * 4, date.year * 10_000 + date.month * 100 + date.day, true)
  }
  return makeColumn({ type: DATE_NUMBER, length, validity, data })
}

/** Nothing checks a date's number when it is written, so one that is no date becomes an outlier. */
export function fromStored(stored: Column, type: LogicalType, how: Pick<Conversion, 'misfit'>): Column {
  if (type.kind === 'instant') return instantsFromTicks(stored, type, how)
  if (type.kind !== 'date') return stored
  const { length, validity } = stored
  const data = new Uint8Array(length * 4)
  const [from, to] = [viewOf(stored.data), viewOf(data)]
  const outliers = new Map<number, string>()
  for (let row = 0; row < length; row++) {
    const number = from.getInt32(row * 4, true)
    const [year, month, day] = [(number / 10_000) | 0, ((number / 100) | 0) % 100, number % 100]
    if (isRealDate(year, month, day)) to.setInt32(row * 4, dayNumber(year, month, day), true)
    else if (isPresent(validity, row)) outliers.set(row, String(number))
  }
  return withOutliers(makeColumn({ type, length, validity, data }), outliers)
}
