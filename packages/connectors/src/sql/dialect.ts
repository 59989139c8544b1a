import type {
  Batch,
  ColumnSchema,
  ForeignKey,
  NamespaceLevel,
  Probe,
  TableDesign,
  TableLoad,
  TableSchema,
  TableSummary,
} from '@penstock/core'

export type TextRow = (string | null)[]
export type Batches = AsyncIterable<Batch> | Iterable<Batch>
export type Comparison = '<' | '<=' | '=' | '>=' | '>'

/** One connection, used for one thing at a time. Failures arrive already classified. */
export interface SqlSession {
  /** The server's own id for it. */
  readonly id: string
  /** False once the connection is lost or destroyed. */
  readonly usable: boolean
  /** Runs one statement. */
  query(sql: string): Promise<TextRow[]>
  /** Runs one statement and returns how many rows it touched. */
  execute(sql: string): Promise<number>
  /** As `execute`, for a user's statement: it is sent once, and the server's warnings are no failure. */
  executeAsWritten(sql: string): Promise<number>
  /** Streams a select list made of `selectExpression`s. If the loop is left early, the session must be destroyed. */
  read(sql: string, columns: readonly ColumnSchema[]): AsyncIterable<Batch>
  /** Bulk-loads into a quoted table, and fails unless the server took every row unchanged. */
  load(table: string, columns: readonly ColumnSchema[], batches: Batches): Promise<void>
  /** Runs statements that move or compare these columns between tables, so that no time zone can alter an instant. */
  keepingInstants(columns: readonly ColumnSchema[], work: () => Promise<void>): Promise<void>
  end(): Promise<void>
  /** Calls in flight fail with `reason`. */
  destroy(reason?: Error): void
}

/** Quoting. Every name and value that reaches SQL passes through here. */
export interface SqlText {
  /** The schema or database that holds the endpoint's tables. */
  readonly namespace: string
  readonly quote: (name: string) => string
  readonly literal: (text: string) => string
  /** A table's qualified name; by default in `namespace`. */
  readonly table: (name: string, namespace?: string) => string
  /** The same, leaving out the rows of any table that inherits from it. */
  readonly ownRows: (table: TableSchema) => string
}

export interface CatalogDialect<Session> {
  probe(session: Session): Promise<Omit<Probe, 'milliseconds'>>
  listNamespaces(session: Session, level: NamespaceLevel): Promise<string[]>
  listTables(session: Session): Promise<TableSummary[]>
  describeTables(session: Session, names: readonly string[]): Promise<TableSchema[]>
  /** The columns of `select * from ${from}`, without running it. */
  describeColumns(session: Session, from: string): Promise<ColumnSchema[]>
}

export interface SourceDialect {
  /** Selects a column in the form that the decoder expects for its logical type. */
  selectExpression(column: ColumnSchema): string
  /** Compares a column with canonical text, exactly and so that an index can serve it. */
  compare(column: ColumnSchema, comparison: Comparison, value: string): string
  /** Whether `order by` and `compare` agree on the column's order. */
  isOrdered(column: ColumnSchema): boolean
  /** Statements that start a read-only transaction. */
  beginRead(snapshot?: string): string[]
  estimateRows(session: SqlSession, select: string): Promise<number | undefined>
  /** Gives two text values: the time in UTC, and on the server's wall clock. */
  readonly nowQuery: string
  /** Within `beginRead`, names the snapshot for other sessions, and keeps `from` as it is. */
  exportSnapshot?(session: SqlSession, from: string): Promise<string>
  /** The table's size in pages, if ranges of pages are a better way to split it than its key. */
  pagesToSplit?(session: SqlSession, table: TableSchema): Promise<number | undefined>
  pageCondition?(from: number, below: number | null): string
}

/** What two aliased tables must share for a row of one to be a row of the other. */
export interface Merge {
  readonly target: TableSchema
  /** A table or subquery, to be aliased `s`. The target is aliased `t`. */
  readonly rows: string
  readonly columns: readonly string[]
  readonly keys: readonly string[]
  readonly match: string
  /** The target's rows that the merge is about, as a condition. */
  readonly scope: string
}

export type StagingKind = 'new-table' | 'scratch' | 'temporary'

export interface SinkDialect<Session> {
  designTable(session: Session, wanted: TableSchema, types: ReadonlyMap<string, string>): Promise<TableDesign>
  /** Statements that make the table that rows are first loaded into. */
  createStaging(name: string, load: TableLoad, kind: StagingKind): string[]
  dropTemporary(name: string): string
  /** The slow part of finishing a new table, where it can be done before the commit. Safe to repeat. */
  buildKeys(session: Session, staging: string, table: TableSchema): Promise<void>
  /** Statements that turn staging into the new table. */
  publish(staging: string, table: TableSchema, load: TableLoad): string[]
  /** Whether `publish` can share a transaction with the commit record. */
  readonly transactionalDdl: boolean
  readonly createNamespace: string
  /** Statements that add the columns that `table` lacks and change the others, keeping all else about them. */
  alterTable(session: SqlSession, table: TableSchema, columns: readonly ColumnSchema[]): Promise<string[]>
  /** Statements that keep a transaction going even if a user's statement commits by itself, as DDL may. */
  readonly beforeUserSql: readonly string[]
  /** An expression that is equal for two rows only if these columns hold exactly the same. */
  fingerprint(columns: readonly ColumnSchema[], alias: string): string
  /** Deletes the rows of the target, aliased `t`, that meet a condition. */
  deleteWhere(table: TableSchema, condition: string): string
  /** What follows the column list of the ledger's definition. */
  readonly ledgerOptions: string
  /** Starts a transaction. One that is not `durable` may be lost in a crash, until a durable one follows it. */
  begin(session: SqlSession, durable: boolean): Promise<void>

  /** An expression that is 1 when the session got the lock. */
  tryLock(name: string): string
  readonly unlockAll: string
  /** Statements that keep everyone else out of a quoted table until the session ends or idles, or fail quickly. */
  readonly lockWholeTable: (table: string) => string[]
  /** Ends whichever sessions hold these locks. Returns how many there were. */
  evict(session: Session, names: readonly string[]): Promise<number>

  /** Foreign keys that lead into any table of the namespace, from anywhere. */
  incomingKeys(session: SqlSession): Promise<ForeignKey[]>
  /** What goes between an insert's column list and its select. */
  readonly insertOptions: string
  updateMatching(merge: Merge): string
  /** One statement that does both halves of a merge, where the target's keys make that safe. */
  upsertClause(merge: Merge): string | undefined
  /** Runs statements whose rows refer to each other, so that only their joint result must be consistent. */
  executeTogether(session: SqlSession, statements: readonly string[]): Promise<void>
  /** Runs a delete that must not reach other tables, even through keys that this user cannot see. */
  executeDelete(session: SqlSession, statement: string): Promise<void>
  /** Whether `executeTogether` leaves foreign keys for the caller to check. */
  readonly uncheckedTogether: boolean
}

/** All that differs between SQL databases. The rest of this folder is written against it. */
export interface Dialect<Session extends SqlSession = SqlSession> {
  readonly connector: string
  readonly address: string
  readonly label: string
  connect(): Promise<Session>
  /** Ends another session of the same user, if it is still there. */
  kill(session: Session, id: string): Promise<void>
  /** Makes `text.namespace` the session's default, where connecting does not. */
  readonly enterNamespace?: string
  readonly text: SqlText
  readonly catalog: CatalogDialect<Session>
  readonly source: SourceDialect
  readonly sink: SinkDialect<Session>
}
