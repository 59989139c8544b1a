import type { Batch } from '../batch/column.ts'
import type { Problem } from '../errors.ts'
import type { Field } from '../job/document.ts'
import type { NameRules } from '../job/names.ts'
import type { Localized } from '../localized.ts'
import type { ColumnSchema, TableSchema } from '../schema.ts'
import type { TableOptions } from './manifest.ts'
import type { Mailing, Messenger } from './messages.ts'

export interface TableDesign {
  /** Exactly what `describeTables` would say of it once created. */
  readonly schema: TableSchema
  readonly ddl: string
  readonly notices: readonly Localized[]
}

/** What one task did, or a whole load. */
export interface Receipt {
  readonly read: number
  readonly written: number
  readonly rejected: number
  /** All-zero dates that became NULL, by target column. */
  readonly zeroDates: Readonly<Record<string, number>>
  /** Rows with no value to store, which are not among `written`. */
  readonly skipped?: number
  /** Rows, among `written`, that fell on the same point as an earlier one of the load and were merged into it. */
  readonly merged?: number
}

export interface LoadKey {
  /** 16 hex digits, the same in every attempt to finish this piece of work. */
  readonly id: string
  readonly table: string
  /** Grows with each attempt. Once a claim has a higher one, this attempt can commit nothing. */
  readonly fence: number
  /** Like `sqlBefore`. A claim runs them if an earlier attempt landed the table without them. */
  readonly sqlAfter?: readonly string[]
}

/** One table's write, as plain JSON. */
export interface TableLoad extends LoadKey {
  readonly target: TableSchema
  /** A new table appears at commit, whole. */
  readonly create: boolean
  /** It takes the place of a table of that name. */
  readonly replace?: boolean
  /** The columns of each batch, in order. */
  readonly columns: readonly string[]
  readonly mode: 'append' | 'overwrite' | 'upsert'
  readonly options?: TableOptions
  /** For a target with `partitionKeys`, all of which are among `columns`. */
  readonly partitions?: {
    /** The keys that have one value in every row, as canonical text. */
    readonly fixed: Readonly<Record<string, string | null>>
    /** `partitions` replaces those that get rows and, if every key is fixed, that one even when no row arrives. */
    readonly overwrite: 'partitions' | 'table'
  }
  /** Sets of `columns` on which no two of the source's rows agree. */
  readonly uniqueOn?: readonly (readonly string[])[]
  /** What `Sink.noteFor` gave. */
  readonly note?: unknown
  /** The target column whose bounds later runs will ask for. */
  readonly cursor?: string
  /** Overwrite replaces only the rows that have this value. */
  readonly scope?: { readonly column: string; readonly value: string }
  /** Users' statements, run in the transaction that applies the rows, with `@table` standing for the table. */
  readonly sqlBefore?: readonly string[]
  readonly keys: readonly string[]
  /** Set where rows may share a key: upsert keeps one, the greatest by `latestBy`. */
  readonly repeatedKeys?: {
    readonly latestBy?: string
    /** A later row of a key may be in the target and not among these. */
    readonly partial?: boolean
  }
  /** NOT NULL columns of a created table that become nullable if a zero date reaches them. */
  readonly zeroDateColumns: readonly string[]
  readonly tasks: number
  /** Staged tasks are kept for a later attempt with the same signature. */
  readonly signature: string
  /** The one task applies its rows and commits them itself, with no staging. Only for a table that exists. */
  readonly direct: boolean
  /** A `write` that fails as `rejected` is undone alone and the task goes on, so that bad rows can be found. */
  readonly careful: boolean
}

export interface TaskWriter {
  /** Batches have the target columns' types and are within their limits. It pulls no faster than the server takes. */
  write(batches: AsyncIterable<Batch> | Iterable<Batch>): Promise<void>
  /**
   * In a direct load: has `finish` delete one row of the table for each of these, which were read from it and
   * have `columns`. It fails rather than reach another table.
   */
  remove(columns: readonly string[], batch: Batch): Promise<void>
  /** Of the rows given to `write` so far. */
  losses?(): Pick<Receipt, 'skipped' | 'merged'>
  /** Keeps the rows and the receipt in one step. A direct load is then committed. */
  finish(receipt: Receipt): Promise<void>
  /** Discards whatever was not finished. Always called, and never fails. */
  close(): Promise<void>
}

export interface FinishedLoad {
  readonly load: TableLoad
  readonly receipt: Receipt
}

/** The sole right to write some tables, held until `release`. */
export interface Claim {
  /** Whether the target keeps commit records. Without them, loads have one task and an unknown outcome stays unknown. */
  readonly recorded: boolean
  /** By load id, the loads that an earlier attempt committed. */
  readonly committed: ReadonlyMap<string, Receipt>
  /** The ids of loads for which an earlier attempt staged some tasks. */
  readonly partlyStaged: ReadonlySet<string>
  /** Adds the columns that the table lacks, and gives the others their new type and nullability. */
  alter(table: TableSchema, columns: readonly ColumnSchema[]): Promise<void>
  /** Lets a committed load be done again, which is safe for one that writes only what the target lacks. */
  reopen(key: LoadKey): Promise<void>
  /** Makes staging ready. Returns, by task number, what an earlier attempt staged and is still intact. */
  prepare(load: TableLoad): Promise<ReadonlyMap<number, Receipt>>
  /** Lands staged loads, all or none. Several come together, parents first, only where foreign keys tie them. */
  commit(loads: readonly FinishedLoad[]): Promise<void>
  /**
   * After a failure or a stop: ends this attempt's writers and drops its staging, if the target can be reached.
   * Returns the loads that turn out to have committed all the same.
   */
  abandon(): Promise<ReadonlyMap<string, Receipt>>
  /** Always called last, and never fails. Staging that was not abandoned stays for the next attempt. */
  release(): Promise<void>
}

/** Ties users' statements to the run that may still send them. */
export interface Turn {
  readonly job: string
  /** Fails if a later run of the job has started. */
  readonly confirm: () => Promise<void>
  /** A table named without its schema is in the endpoint's, whatever the login's own search path. */
  readonly inNamespace?: boolean
  /** Awaited after each statement, with the rows that it touched if the server says. */
  readonly ran?: (rows?: number) => Promise<void>
}

/** One source table on its way to a sink. */
export interface Offer {
  /** The target's name. */
  readonly table: string
  readonly source: TableSchema
  readonly fields: readonly Field[]
  readonly shard?: { readonly column: string; readonly value: string }
  readonly options: TableOptions
}

/** How a sink whose options name columns takes an offer. */
export interface Intake {
  /** With the defaults that come from the source. The target is described, designed and loaded with these. */
  readonly options: TableOptions
  readonly columnNames: NameRules
  /** Whether a field with this target is written at all. */
  readonly takes: (target: string) => boolean
  /** The target columns that identify a row, whatever the source's key. Empty if no column does. */
  readonly keys: readonly string[]
  /** What it fills that a table of another name could fill too. */
  readonly shares: readonly string[]
  /** Faults of the options. */
  readonly problems: readonly Problem[]
}

/** Rows as a target holds them, and for each the last of the given rows that it came from. */
export interface StoredRows {
  readonly batch: Batch
  readonly rows: readonly number[]
}

export interface Storing {
  readonly target: TableSchema
  readonly columns: readonly string[]
  /** Rows that fall on one point become one. */
  readonly merges: boolean
  /** Rows that would store nothing are left out. */
  readonly skips: boolean
}

/**
 * Call order for a table: `claim`, `prepare`, `openTask` for each task, `commit`, `release`. Unless the sink is
 * `idempotent`, tasks may be opened in other processes.
 */
export interface Sink {
  /** Where the connection makes them stricter than its manifest's. */
  readonly tableNames?: NameRules
  /** Set by `messageSink`. The engine then claims nothing and opens no task. */
  readonly messenger?: (mailing: Mailing) => Messenger
  intakeFor?(offer: Offer): Intake
  /** For comparing rows with a target that does not hold each as it comes. Undefined where it does hold these. */
  asStored?(batch: Batch, how: Storing): StoredRows | undefined
  /**
   * The nearest lossless table to `wanted`, whose names already fit. `types` overrides column types, in this
   * system's own spelling. It changes nothing.
   */
  designTable(wanted: TableSchema, types: ReadonlyMap<string, string>, options?: TableOptions): Promise<TableDesign>
  /**
   * Fails as `busy` while other work holds a table, and as `fenced` when a later attempt has been here. It ends the
   * connections of an earlier attempt at the same loads, and clears what abandoned loads left.
   */
  claim(keys: readonly LoadKey[]): Promise<Claim>
  /** Ends the connection of any earlier call for the same job, confirms the turn, then runs users' statements in order. */
  execute(statements: readonly string[], turn: Turn): Promise<void>
  /**
   * Plain JSON that must be the same in each attempt to write the same rows, such as where generated times start. It is
   * asked with the table claimed, and afresh for a load that writes only what the target lacks.
   */
  noteFor?(load: TableLoad): Promise<unknown>
  openTask(load: TableLoad, task: number): Promise<TaskWriter>
  /** Drops the commit records of loads that no run will ask about again. It is the last call, and works after a stop. */
  forget(loads: readonly Omit<LoadKey, 'fence'>[]): Promise<void>
}
