// What the engine asks of transforms. It routes tables between nodes; here one table at a time is made.
import type { Batch, RowFailure, TableSchema, TransformNode } from '@penstock/core'

/** Told apart by identity. */
export interface Table {
  readonly schema: TableSchema
}

/** A table at one of a transform's outputs. Its schema says which columns `vary`, their `recipe`, and which keys hold. */
export interface Derived extends Table {
  readonly node: string
  readonly port: string
  readonly inputs: readonly Table[]
  /** Its rows follow from each row of the first input alone, so that input may be split, and there is no other. */
  readonly rowWise: boolean
  /**
   * Its columns that hold a column of the first input unchanged, with that column's name. Reading only a range of such
   * a column there gives exactly that range here.
   */
  readonly carried: ReadonlyMap<string, string>
}

export interface Input {
  /** What it goes by at this node: in a query, and in a column of origins. */
  readonly name: string
  readonly table: Table
}

export interface Application {
  /** Its parameters are filled. `table-merge` comes with the tables to merge; the other table steps never come. */
  readonly node: TransformNode
  /** One table; left then right; or all of them, as the spec says. */
  readonly inputs: readonly Input[]
  /** The outputs that lead somewhere. Rows that fail a validation are rejected unless `failed` does. */
  readonly usedPorts: readonly string[]
  /** The options that hold a parameter, and so may differ in the next run: by path, as in `columns.0.expression`, the text as written. */
  readonly filled: ReadonlyMap<string, string>
}

export interface ReadHost {
  /** Whether the host gives this table's rows. It does for every table that is not derived, and may for others. */
  supplies(table: Table): boolean
  /**
   * Batches of these columns, at least one, with no unreadable rows. `isFirst` says that only first inputs lead from
   * the table being read to this one.
   */
  rowsOf(table: Table, columns: readonly string[], isFirst: boolean): AsyncIterable<Batch>
  /** More rows have left this table's port. Called for every table that is made on the way, fused or not. */
  count(table: Derived, rows: number): void
  /** It may throw, which ends the read. */
  fail(failure: RowFailure): void
  /** A node has computed with this many more all-zero dates of a column as NULL. */
  nulled?(node: string, column: string, count: number): void
  /** Aborting interrupts DuckDB, and the read fails as `stopped`. */
  readonly signal: AbortSignal
}

export interface TransformerSettings {
  readonly timeZone: string
  /** What `now()` gives, in milliseconds. By default, the time at which the transformer is made. */
  readonly now?: number
  /** For a preview: less memory and disk may be used. */
  readonly small?: boolean
}

/** One for a run or an inspection. It loads DuckDB only when a step needs it. Calls may overlap. */
export interface Transformer {
  /** By output port. It reads no rows. A fault is a `PenstockError` whose `at` names the node and the setting. */
  apply(application: Application): Promise<Readonly<Record<string, Derived>>>
  /** Non-empty batches of bounded size, with the schema's types. Leaving the loop early frees everything. */
  read(table: Derived, columns: readonly string[], host: ReadHost): AsyncIterable<Batch>
  close(): Promise<void>
}
