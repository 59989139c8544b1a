// The ways in which a query sees a column. Keys are carried, so that every digit counts and an outlier equals its like.
import {
  gatherBytes,
  isPresent,
  makeColumn,
  newCells,
  typeText,
  type Column,
  type ColumnSchema,
  type LogicalType,
  type TimeZone,
} from '@penstock/core'
import type { ValueType } from '@penstock/duckdb'
import { checked, computingType, forComputing, hasNanos } from '../expression/operands.ts'
import type { Refuse } from '../rows/ops.ts'
import { castExactly, withNulls } from '../rows/values.ts'

export interface Form extends ValueType {
  readonly prepare?: (column: Column, refuse: Refuse) => Column
}

export const asCarried = ({ type }: Pick<ColumnSchema, 'type'>): Form => ({ type, carried: true })

const [POINT, ZERO] = [0x2e, 0x30]

/** It may spell one number in several ways, as 1.5 and 1.50. */
export const hasFreeScale = (type: LogicalType): boolean => type.kind === 'numeric' && type.scale === undefined

function withoutTrailingZeros(column: Column): Column {
  const { data, offsets, length, validity, type, outliers } = column
  const cells = newCells(data, length)
  for (let row = 0; row < length; row++) {
    const start = offsets[row]!
    let [point, end] = [start, offsets[row + 1]!]
    while (point < end && data[point] !== POINT) point++
    while (end > point && (data[end - 1] === ZERO || end - 1 === point)) end--
    cells.starts[row] = start
    cells.lengths[row] = isPresent(validity, row) ? end - start : -1
  }
  return makeColumn({ ...gatherBytes(cells, type), outliers })
}

/** For grouping the values of one column. */
export function asKey(type: LogicalType): Form {
  return hasFreeScale(type) ? { type, carried: true, prepare: withoutTrailingZeros } : asCarried({ type })
}

/** For matching a column of type `from` with another, both as `to`. A value that `to` cannot hold equals none of its values. */
export function asMatchKey(from: LogicalType, to: LogicalType, zone: TimeZone): Form {
  const key = asKey(to)
  if (typeText(from) === typeText(to)) return key
  return {
    ...key,
    prepare(column, refuse) {
      const misfits = new Set<number>()
      const made = withNulls(
        castExactly(column, to, { zone }, (row) => misfits.add(row)),
        misfits,
      )
      return key.prepare?.(made, refuse) ?? made
    },
  }
}

/** For computing and ordering. A time keeps its nanoseconds. */
export function asOperand({ name, type }: ColumnSchema, zone: TimeZone): Form {
  const keepsType = hasNanos(type) && type.kind !== 'duration'
  return {
    type: keepsType ? type : computingType(type),
    prepare(column, refuse) {
      const named: Refuse = (row, reason) => refuse(row, reason, name)
      return keepsType ? checked(column, named) : forComputing(column, zone, named)
    },
  }
}
