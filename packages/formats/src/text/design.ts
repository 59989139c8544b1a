import type { ColumnSchema, ValueLimits } from '@penstock/core'
import { fileColumn } from '../columnar/names.ts'

/** Canonical text holds every value of every type, outliers included. */
export function designText({ name, type }: ColumnSchema, limits?: ValueLimits): ColumnSchema {
  return fileColumn(name, type, true, { outliers: ['invalid-date', 'non-finite', 'shaped-array'], ...limits })
}
