import type { Batch, LogicalType } from '@penstock/core'

export interface DuckSettings {
  readonly timeZone: string
  /** For a preview: less memory and disk may be used. */
  readonly small?: boolean
}

export interface ValueType {
  readonly type: LogicalType
  /**
   * The query only passes it on, so every value comes back exactly, outliers too. SQL can tell whether such a value is
   * NULL or equals another of its type, and nothing else.
   */
  readonly carried?: boolean
}

export interface Field extends ValueType {
  readonly name: string
}

export interface SqlTable {
  readonly name: string
  /** Their names differ without regard to case. */
  readonly fields: readonly Field[]
}

export interface ResultColumn {
  readonly name: string
  /** It holds every value that the column can have. */
  readonly type: LogicalType
  /** DuckDB's own name for the type. */
  readonly sqlType: string
}

/** An object in the tree that DuckDB's `json_serialize_sql` gives. */
export type SyntaxNode = Readonly<Record<string, unknown>>

/** Runs a prepared query over these batches as one table. Rows keep their order. */
export type Step = (...batches: readonly Batch[]) => AsyncIterable<Batch>

/**
 * A connection with tables of its own. It takes one call at a time, and stays usable after a `SqlError`. Each query is
 * one SELECT, whose columns are cast to `results` and come in non-empty batches of bounded size.
 */
export interface Session {
  /** Makes `table`, which then holds only the batches that the step is running on. */
  prepare(table: SqlTable, sql: string, results: readonly ValueType[]): Promise<Step>
  /** Makes and fills a table, which spills to disk. Its `rowid` rises in the order of arrival. */
  load(table: SqlTable, batches: AsyncIterable<Batch> | Iterable<Batch>): Promise<void>
  query(sql: string, results: readonly ValueType[]): AsyncIterable<Batch>
  close(): Promise<void>
}

/** One database under one memory budget. Calls may overlap. */
export interface Duck {
  /** The tree of one SELECT. */
  parse(sql: string): Promise<SyntaxNode>
  /** The text of such a tree. */
  print(tree: SyntaxNode): Promise<string>
  /** What `json_serialize_plan` gives, before optimising: the type of each part of each expression. It may be empty. */
  plan(sql: string, tables: readonly SqlTable[]): Promise<SyntaxNode>
  /** Whether the same rows may give another result next time, as with `random()` and `now()`. */
  varies(tree: SyntaxNode): Promise<boolean>
  /** The columns of one SELECT over these tables. It reads no rows. */
  describe(sql: string, tables: readonly SqlTable[]): Promise<ResultColumn[]>
  /** Aborting interrupts its query, which fails as `stopped`. */
  session(signal?: AbortSignal): Promise<Session>
  close(): Promise<void>
}
