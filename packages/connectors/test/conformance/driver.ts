import type { ColumnSchema, Endpoint, LogicalType, TableOptions } from '@penstock/core'
import type { Need } from '@penstock/testing'

export type Texts = (string | null)[]

/**
 * One empty namespace. Apart from `open`, everything goes through the system's own client, so that a fault in the
 * connector's reading cannot hide one in its writing.
 */
export interface Subject {
  open(signal: AbortSignal): Promise<Endpoint>
  /** Makes a table with an integer `id`, its key where there are keys, and a text column `note` that may be NULL. */
  createNotes(table: string, rows: readonly Texts[]): Promise<void>
  /** The rows in the order of the first column, as canonical text. */
  rows(table: string, columns: Readonly<Record<string, LogicalType>>): Promise<Texts[]>
  /** Every table, the connector's own included. For files, also whatever else was left in the namespace. */
  tables(): Promise<string[]>
  /** Left out by a system with no SQL; the checks of queries, views, keys and rights then do not apply. */
  readonly sql?: SqlSubject
  drop(): Promise<void>
}

export interface SqlSubject {
  run(statements: string): Promise<Texts[]>
  quote(name: string): string
  /** Comments on a table that `createNotes` made, and on its `note`. */
  comment(table: string, onTable: string, onNote: string): string
  /** Makes each insert into `table` add its `id` to the table `audit`. */
  auditTrigger(table: string): string
  /** Lets another user read the table, and gives the query that counts such rights. */
  grant(table: string): Promise<string>
  /** A query that does not end in a test's time. */
  readonly endlessQuery: string
  /** Counts the connections that are running it. */
  readonly countEndlessQueries: string
}

/** All that a connector needs to join the conformance suite. */
export interface Driver {
  readonly name: string
  readonly needs: readonly Need[]
  /** Whether its subjects have `sql`. */
  readonly hasSql: boolean
  /** It keeps tables as files, so it has no keys, no upsert and no direct loads, and splits go by files. */
  readonly filesOnly?: boolean
  /**
   * A time series: rows show as they are written, and there are no locks, staging or direct loads. Its tables have a
   * `time` beside their columns, which keys them and which splits go by.
   */
  readonly idempotent?: boolean
  /** Though it is idempotent, it is no time series: its tables have keys of their own. */
  readonly keyed?: boolean
  /** The oddest name that it takes for a table, if not the usual one. It must sort before `b_b`. */
  readonly awkwardName?: string
  /** Names that it keeps for itself, which no column can have. */
  readonly reservedNames?: readonly string[]
  /** It does not keep the order of columns. */
  readonly unordered?: boolean
  /** In place of sample values that lie outside its types, by the sample's name. */
  readonly samples?: Readonly<Record<string, readonly [string, string]>>
  /** Makes NULL of the random values that lie outside a designed column's limits, as the engine would reject them. */
  readonly withinLimits?: (column: ColumnSchema, texts: Texts) => Texts
  /** Passed with each design and load. */
  readonly options?: TableOptions
  create(): Promise<Subject>
}
