// What `TableSchema.details` holds: where a table's columns come from.

/** A source table's options. Bounds are counts of ticks, and both are included. */
export interface Reading {
  readonly from?: string
  readonly through?: string
  readonly fetchRows?: number
}

interface Named {
  /** Set for a source's table, where what has gone missing is a fault. A target's reads as NULL, or as no rows. */
  readonly reading?: Reading
  /** The column that holds each point's time, if there is one. */
  readonly time?: string
  /** The plain name of each series or stored column, by the column's name, where they differ. */
  readonly stored?: Readonly<Record<string, string>>
}

/** Every other column is a measurement, which is NULL for a device that lacks it. */
export interface TreeDetails extends Named {
  readonly model: 'tree'
  /** A device or a pattern, as SQL. */
  readonly devices: string
  /** The column that says which device a row is from. */
  readonly device?: string
  /** Set where `devices` is this path and `.*`: `device` then holds the last node's plain name, not the whole path. */
  readonly parent?: string
  /** Some measurement differs in type from one device to another. */
  readonly mixed?: boolean
}

/** Every other column is a stored one, which is NULL for a table that lacks it. */
export interface TablesDetails extends Named {
  readonly model: 'table'
  readonly database: string
  /** A missing one has no rows. Left out for all that the database has when it is read. */
  readonly tables?: readonly string[]
  /** The column that holds the name of each row's table. */
  readonly table?: string
}

export type StoredDetails = TreeDetails | TablesDetails

export interface QueryDetails extends Pick<Named, 'reading' | 'time'> {
  readonly model: 'query'
  /** The server's name for each column. */
  readonly results: readonly string[]
}

export type Details = StoredDetails | QueryDetails
