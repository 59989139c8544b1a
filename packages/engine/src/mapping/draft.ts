import { type ColumnSchema, type TableSchema } from '@penstock/core'
import { type Unit } from '../plan/units.ts'
import { Findings } from './findings.ts'
import { mappedKey } from './keys.ts'
import { datePartColumn, type PlannedField } from './partitions.ts'

export interface Draft {
  readonly unit: Unit
  readonly source: TableSchema
  readonly fields: readonly PlannedField[]
  readonly keys: readonly string[]
  readonly findings: Findings
}

/** The column that a field reads, as its values reach the target. */
export function valuesOf({ source: name, datePart }: PlannedField, source: TableSchema): ColumnSchema | undefined {
  const column = source.columns.find((candidate) => candidate.name === name)
  return column && datePart ? datePartColumn(column) : column
}

export function mappedSeries({ series }: TableSchema, fields: readonly PlannedField[]): TableSchema['series'] {
  const [time, ...device] = (series && mappedKey([series.time, ...series.device], fields)) ?? []
  return time === undefined ? undefined : { time, device }
}
