import type { ColumnSchema, LogicalType } from '@penstock/core'
import { fileColumn } from '../columnar/names.ts'
import type { DateOrder, DecimalMark } from './spelling.ts'

/** How a column's numbers are written. `plain` has a point and no thousands marks; with `unknown`, 1.234 is refused too. */
export type Marks = DecimalMark | 'plain' | 'unknown'

/** A column of an untyped file, with all that it takes to read its cells. */
export interface TextColumn {
  readonly schema: ColumnSchema
  /** Someone chose its type, so `007` is the number 7, and a float may round. */
  readonly declared: boolean
  readonly marks: Marks
  /** Without it, 01/02/2024 is refused. */
  readonly dateOrder?: DateOrder
}

/** For cells that hold canonical text. */
export function plainColumn(name: string, type: LogicalType, declared = false): TextColumn {
  return { schema: fileColumn(name, type, true), declared, marks: 'plain' }
}
