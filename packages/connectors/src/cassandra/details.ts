import type { TableSchema } from '@penstock/core'
import { qualified } from './cql.ts'
import type { ConsistencyLevel, SourceOptions } from './manifest.ts'

/** How a table lays out its rows. */
export interface Layout {
  readonly partitionKey: readonly string[]
  readonly clusteringKey: readonly string[]
  readonly descending: readonly string[]
  /** The columns that have one value for each partition. */
  readonly statics: readonly string[]
}

/** `TableSchema.details`. */
export interface Details extends Layout, Pick<SourceOptions, 'allowFiltering' | 'fetchSize'> {
  readonly keyspace: string
  /** The table of a materialized view. */
  readonly base?: string
  readonly level: ConsistencyLevel
  /** The expressions behind the columns that are not the table's own. A column with several is their greatest. */
  readonly computed?: readonly (readonly [column: string, selectors: readonly string[]])[]
}

export function detailsOf({ details }: TableSchema): Details {
  return details as Details
}

export function keyOf({ partitionKey, clusteringKey }: Layout): string[] {
  return [...partitionKey, ...clusteringKey]
}

export function tableCql(table: TableSchema): string {
  return qualified(detailsOf(table).keyspace, table.name)
}

/** Without statics, the key. With them, a partition may have no rows, and reads as one whose clustering key is NULL. */
export function requiredColumns(layout: Layout): readonly string[] {
  return layout.statics.length > 0 ? layout.partitionKey : keyOf(layout)
}
