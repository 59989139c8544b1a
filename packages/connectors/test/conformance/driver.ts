import type { ColumnSchema, Connection, Endpoint, LogicalType, TableOptions } from '@penstock/core'
import type { Need } from '@penstock/testing'

export type Texts = (string | null)[]

/** What the checks of a source need of a namespace. */
export interface SourceSubject {
  open(signal: AbortSignal): Promise<Endpoint>
  /** Makes a table with an integer `id`, its key where there are keys, and a text column `note` that may be NULL. */
  createNotes(table: string, rows: readonly Texts[]): Promise<void>
  /** Where a table is whatever its options say: those of one that was made. */
  optionsOf?(table: string): TableOptions
  drop(): Promise<void>
}

/** For a connector with no sink, so that the test itself must put every table there. */
export interface ReadOnlySubject extends SourceSubject {
  createTable(table: string, columns: Readonly<Record<string, LogicalType>>, rows: readonly Texts[]): Promise<void>
}

/**
 * One empty namespace. Apart from `open`, everything goes through the system's own client, so that a fault in the
 * connector's reading cannot hide one in its writing.
 */
export interface Subject extends SourceSubject {
  /** The rows in the order of the first column, as canonical text. */
  rows(table: string, columns: Readonly<Record<string, LogicalType>>): Promise<Texts[]>
  /** Every table, the connector's own included. For files, also whatever else was left in the namespace. */
  tables(): Promise<string[]>
  /** Left out by a system with no SQL; the checks of queries, views, keys and rights then do not apply. */
  readonly sql?: SqlSubject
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

/** A connector that is only read. */
export interface SourceDriver<Own extends SourceSubject = ReadOnlySubject> extends Omit<Driver, 'create' | 'hasSql'> {
  /** It connects to nothing, so no call of its catalog can be under way. */
  readonly serverless?: boolean
  create(): Promise<Own>
}

/** The receiver of a sink that takes messages. */
export interface Receiver {
  readonly connection: Connection
  /** What no error may show. A refusal echoes it. */
  readonly secret: string
  /** The rows that it has accepted, in order, read without the connector's code. */
  rows(): Record<string, string | null>[]
  /** Every later request is refused, or never answered. */
  turn(to: 'refusing' | 'silent'): void
  /** How many requests have reached it. */
  requests(): number
  close(): Promise<void>
}

export interface MessageDriver {
  readonly name: string
  /** With them, a message holds at most three rows. */
  readonly options: TableOptions
  /** A value's canonical text as its receiver gives it. */
  readonly spell: (text: string | null, type: LogicalType) => string | null
  create(): Promise<Receiver>
}
