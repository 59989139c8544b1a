import type { Localized } from '../localized.ts'
import type { TableSchema, TableSummary } from '../schema.ts'
import type { Probe } from './inspection.ts'
import type { ConnectionOptions, Namespace, NamespaceLevel } from './manifest.ts'
import type { Sink } from './sink.ts'
import type { Source } from './source.ts'

export interface ConnectorContext {
  /** Aborting ends every call in flight, on the server too, with a `stopped` error. */
  readonly signal: AbortSignal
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
  readonly catalog: Catalog
  readonly source?: Source
  readonly sink?: Sink
  close(): Promise<void>
}

export interface Catalog {
  probe(): Promise<Probe>
  listNamespaces(level: NamespaceLevel): Promise<string[]>
  /** Tables and views by name, without Penstock's own. */
  listTables(): Promise<TableSummary[]>
  /** In a fixed number of round trips, however many there are. Names are exact; a missing one is left out. */
  describeTables(names: readonly string[]): Promise<TableSchema[]>
  describeQuery(name: string, query: string): Promise<TableSchema>
}
