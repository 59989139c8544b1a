import type { Batch } from '../batch/column.ts'
import type { TableSchema } from '../schema.ts'

/** What is read: a table, view or query, less the rows that its filter drops. */
export interface Relation {
  readonly schema: TableSchema
  readonly query?: string
  readonly filter?: string
  /** Only these files, by their `inventory` names. */
  readonly onlyFiles?: readonly string[]
}

export interface DeviceHead {
  /** The text of each of `series.device`. */
  readonly device: readonly (string | null)[]
  readonly latest?: string
}

export interface InventoryEntry {
  /** Its path from the endpoint's folder, so that it stays the same when the table's pattern is edited. */
  readonly name: string
  /** Changes whenever the file does. */
  readonly version: string
}

/** Rows by one column. Bounds are canonical text; those left out are open. NULL matches only with `orNull`. */
export interface Range {
  readonly column: string
  readonly from?: string
  readonly through?: string
  readonly below?: string
  /** For exact values, which cannot be instants. */
  readonly oneOf?: readonly string[]
  readonly noneOf?: readonly string[]
  readonly orNull?: boolean
}

/** Plain JSON that only the source which made it interprets. The empty split is the whole relation. */
export interface Split {
  readonly range?: Range
  /** Storage positions, from the first and below the second. */
  readonly pages?: readonly [from: number, below: number | null]
  /** Files, or runs of their row groups. Each names its file's version, so that equal splits hold equal rows. */
  readonly pieces?: readonly unknown[]
}

export interface SplitRequest {
  /** At most this many. */
  readonly count: number
  /** By default the source chooses. */
  readonly column?: string
  /** Splits of an earlier attempt, to be used again. */
  readonly earlier?: readonly Split[]
}

export interface OpenRelation {
  /** Between them they hold every row once. */
  readonly splits: readonly Split[]
  /** No row can move from one split to another, so splits finished by an earlier attempt still count. */
  readonly stable: boolean
  /** Lets reads on other connections see one moment. It holds until `close`. */
  readonly snapshot?: string
  close(): Promise<void>
}

export interface ReadRequest {
  readonly relation: Relation
  readonly columns: readonly string[]
  /** All must hold. */
  readonly where?: readonly Range[]
  readonly split?: Split
  readonly snapshot?: string
  readonly limit?: number
  /** Greatest first, by this column, leaving out its NULLs. */
  readonly descendingBy?: string
}

export interface Source {
  /** The relation's size, cheaply and roughly; undefined when there is no cheap way to know. */
  estimateRows(relation: Relation): Promise<number | undefined>
  open(relation: Relation, request: SplitRequest): Promise<OpenRelation>
  /**
   * Non-empty batches of bounded size, with the types of `relation.schema`. The server waits while the caller does.
   * Leaving the loop early frees the connection.
   */
  read(request: ReadRequest): AsyncIterable<Batch>
  /** For a schema with `series`: every device, with its latest time that is not after `through`. */
  latestByDevice?(relation: Relation, through: string | undefined): Promise<DeviceHead[]>
  /** For a sink that clears a target before it writes: whether these columns' values are in `target`, of the same installation. */
  overlaps?(relation: Relation, columns: readonly string[], target: TableSchema): boolean
  /** The files that hold the relation now. */
  inventory?(relation: Relation): Promise<InventoryEntry[]>
  /** The server's clock, as the canonical text of an instant and of a wall-clock time. */
  now(): Promise<{ readonly instant: string; readonly wallClock: string }>
}
