import type { Localized } from '../localized.ts'
import type { TableSchema, TableSummary } from '../schema.ts'
import type { SharedState } from '../state-store.ts'
import type { Probe } from './inspection.ts'
import type { ConnectionOptions, Namespace, NamespaceLevel, TableOptions } from './manifest.ts'
import type { Sink } from './sink.ts'
import type { Source } from './source.ts'

/** The part of this machine's disk that a studio's users may reach. Paths are absolute. */
export interface FileAccess {
  /** A relative folder is taken from the first. */
  readonly roots: readonly string[]
  /** Out of reach, unless a root lies within: the studio's own database and key are there. */
  readonly denied: readonly string[]
}

export interface ConnectorContext {
  /** Left out on the command line, which reaches whatever its user does. */
  readonly fileAccess?: FileAccess
  /** Aborting ends every call in flight, on the server too, with a `stopped` error. */
  readonly signal: AbortSignal
  /** Shared by every job, thread and worker of the installation. Left out where nothing is sent or written. */
  readonly shared?: SharedState
  /** Set where a person waits: a rate limit that would take more milliseconds than this fails as `busy` instead. */
  readonly mostWait?: number
  /** Tells the user something about how the work is being done. */
  readonly notice: (message: Localized) => void
}

/** A connector's implementation. It connects when first asked for something. */
export type OpenEndpoint = (options: ConnectionOptions, namespace: Namespace, context: ConnectorContext) => Endpoint

/**
 * One namespace of one system. Calls may overlap, and the engine bounds how many do.
 * Every failure is a `PenstockError` whose code says whether trying again can help.
 */
export interface Endpoint {
  /** Names the server and namespace, with no secret. Two endpoints with one address hold the same tables. */
  readonly address: string
  /** A short name for the namespace, such as its database's. */
  readonly label: string
  /** Set where the connection names one file: every table that is written goes by this name. */
  readonly soleTable?: string
  /** The same for every endpoint of one installation, however its address is spelt. Empty if it cannot be learnt. */
  installation?(): Promise<string>
  readonly catalog: Catalog
  readonly source?: Source
  readonly sink?: Sink
  close(): Promise<void>
}

/** What tables are listed or described for. By default it is for reading, with no options. */
export interface Purpose {
  readonly side: 'source' | 'sink'
  /** For the empty name, the node's own. */
  readonly optionsOf: (table: string) => TableOptions
}

export interface Catalog {
  probe(): Promise<Probe>
  listNamespaces(level: NamespaceLevel): Promise<string[]>
  /** Tables and views by name, without Penstock's own. */
  listTables(purpose?: Purpose): Promise<TableSummary[]>
  /**
   * In a fixed number of round trips where the system allows. Names are exact; a missing one is left out. A fault of
   * one table is in its `unreadable`, so that the others go on.
   */
  describeTables(names: readonly string[], purpose?: Purpose): Promise<TableSchema[]>
  describeQuery(name: string, query: string, options?: TableOptions): Promise<TableSchema>
}
