import type { TableOptions } from '../connector/manifest.ts'
import type { Problem } from '../errors.ts'
import type { Localized } from '../localized.ts'
import type { TableSchema } from '../schema.ts'
import type { Field } from './document.ts'
import { findByName } from './names.ts'

/** A field with its names resolved: `source` and `target` are exactly those of the two schemas. */
export interface MappedField extends Field {
  /** It comes from the table's partition settings, not from its `fields`. */
  readonly partition?: boolean
  readonly datePart?: string
  /** What this pair can lose or reject. */
  readonly warnings: readonly Localized[]
}

/** How one source table reaches its target, as a run would do it now. */
export interface TableMapping {
  readonly source: TableSchema
  /** The table as it is, or as it will be created. */
  readonly target: TableSchema
  readonly exists: boolean
  /** Columns of `target` that it does not have yet, and that a run would add. */
  readonly added?: readonly string[]
  /** The statements that create it, when it does not exist. */
  readonly ddl?: string
  readonly fields: readonly MappedField[]
  /** The target columns that identify a row. */
  readonly keys: readonly string[]
  /** The target field of the cursor, for an incremental table. */
  readonly cursorField?: string
  readonly notices: readonly Localized[]
  /** Faults that would fail this table. */
  readonly problems: readonly Problem[]
}

/** Pairs columns of the same name, exact spelling first. Without a target, every column maps to one of its own name. */
export function sameNameFields(source: TableSchema, target?: TableSchema): Field[] {
  if (!target) return source.columns.map(({ name }) => ({ source: name, target: name }))
  const writable = target.columns.filter((column) => !column.generated)
  return source.columns.flatMap((column) => {
    const match = findByName(writable, column.name)
    return match && findByName(source.columns, match.name) === column
      ? [{ source: column.name, target: match.name }]
      : []
  })
}

/** A table's own options over its node's. Column types add up. */
export function tableOptions(ofNode: TableOptions = {}, own: TableOptions = {}): TableOptions {
  const isRecord = (value: unknown): value is object =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
  const merged = Object.entries(own).flatMap(([name, value]) => {
    const shared = ofNode[name]
    return value === undefined
      ? []
      : [[name, isRecord(value) && isRecord(shared) ? { ...shared, ...value } : value] as const]
  })
  return { ...ofNode, ...Object.fromEntries(merged) }
}
