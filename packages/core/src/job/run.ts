import type { FileAccess } from '../connector/contract.ts'
import type { Connection } from '../connector/manifest.ts'
import type { Problem } from '../errors.ts'
import type { Localized } from '../localized.ts'
import type { StateStore } from '../state-store.ts'
import type { RunAction } from './action.ts'
import type { JobDocument } from './document.ts'
import type { PortCount } from './flow.ts'
import type { RunInputs } from './parameters.ts'
import type { TaskPool } from './pool.ts'
import type { Verification } from './verification.ts'

export interface RunRequest {
  /**
   * The same for every run of a job: the next run finds interrupted work by it, takes it over and fences out the
   * earlier attempt. So start a run only when the job's last one has ended, died or lost its lease.
   */
  readonly jobKey: string
  readonly runId: string
  readonly document: JobDocument
  /** By the ids that the document names, with secrets in the clear. */
  readonly connections: Readonly<Record<string, Connection>>
  /** Load every table, even those that an unfinished earlier run committed. */
  readonly startOver?: boolean
  /** By default, `sync`. */
  readonly action?: RunAction
  /** The same in every attempt of one run. By default it is now, with the document's own values. */
  readonly inputs?: RunInputs
  readonly fileAccess?: FileAccess
}

export interface RunHost {
  readonly store: StateStore
  /** Aborting stops the run: tables not yet committed stay unchanged. */
  readonly signal: AbortSignal
  readonly onEvent: (event: RunEvent) => void
  /** Takes the tasks that can run in other processes. */
  readonly pool?: TaskPool
}

/** `skipped` means that an earlier, unfinished run had committed the table. */
export type TableStatus = 'waiting' | 'running' | 'committing' | 'done' | 'skipped' | 'failed' | 'stopped'

export interface TableReport {
  /** Its place in the run, from 0. */
  readonly index: number
  /** The source table. */
  readonly name: string
  /** Its value in the shard column, where it is one of several that feed the target. */
  readonly shard?: string
  readonly target: string
  /** The id of the sink node. Runs of a release without the canvas lack it. */
  readonly sink?: string
  readonly status: TableStatus
  readonly estimatedRows?: number
  readonly read: number
  /** Rows that this run committed: 0 until the table lands. */
  readonly written: number
  readonly rejected: number
  /** All-zero dates that became NULL. */
  readonly zeroDates: number
  /** In a time-series target: rows with no value to store, and rows merged into another's point. */
  readonly skipped?: number
  readonly merged?: number
  readonly seconds: number
  /** Changes in the source's columns that this run found, and what it did about each. */
  readonly schemaChanges?: readonly Localized[]
  readonly verification?: Verification
  readonly error?: Problem
}

/** Tells a table from the others of its job, in any run. */
export function tableIdentity({ name, shard, sink, target }: TableReport): string {
  return JSON.stringify([name, shard, sink, target])
}

export type LogLevel = 'info' | 'warn' | 'error'

export type RunEvent =
  /** `time` is in milliseconds since 1970. */
  | { readonly kind: 'log'; readonly time: number; readonly level: LogLevel; readonly message: Localized }
  /** Every table once the run is planned; after that only those that changed, a few times a second. */
  | { readonly kind: 'progress'; readonly tables: readonly TableReport[] }
  /** Every port of the sources and transforms that rows have reached, a few times a second. */
  | { readonly kind: 'flow'; readonly ports: readonly PortCount[] }

export interface RunReport {
  readonly status: 'succeeded' | 'failed' | 'stopped'
  readonly seconds: number
  /** Whether it went on with an earlier run's work. */
  readonly resumed: boolean
  readonly tables: readonly TableReport[]
  /** Why the run as a whole could not go on. Single tables carry their own errors. */
  readonly error?: Problem
}
