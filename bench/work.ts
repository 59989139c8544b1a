import type { ServerName } from '@penstock/servers'
import type { ScratchDatabase } from '@penstock/testing'
import type { Dialect, Shape } from './shapes.ts'

export interface Route {
  readonly from: Dialect
  readonly to: Dialect
  readonly tables: number
  /** Rows in each table, unless the command line says otherwise. */
  readonly rows: number
}

const oneTable = (from: Dialect, to: Dialect): Route => ({ from, to, tables: 1, rows: 1_000_000 })

export const ROUTES = {
  'mysql-postgres': oneTable('mysql', 'postgres'),
  'postgres-postgres': oneTable('postgres', 'postgres'),
  'mysql-mysql': oneTable('mysql', 'mysql'),
  'postgres-mysql': oneTable('postgres', 'mysql'),
  'many-tables': { from: 'mysql', to: 'postgres', tables: 500, rows: 100 },
} satisfies Record<string, Route>

/** Without TLS, so that every tool does the same work whatever its default. */
export const SERVERS: Readonly<Record<Dialect, ServerName>> = { mysql: 'mariadb-plain', postgres: 'postgres-plain' }

export const PARALLELISM = 2

export interface Tables {
  readonly shape: Shape
  readonly tables: readonly string[]
}

/** What every tool is asked: create these tables in an empty target, with their rows and their key. */
export interface Copy extends Tables {
  readonly source: ScratchDatabase
  readonly target: ScratchDatabase
  /** Only scenarios set these, and only Penstock reads them. */
  readonly cursor?: string
  readonly mode?: 'upsert'
  readonly verify?: boolean
}

export interface Measurement {
  readonly seconds: number
  readonly cpuSeconds: number
  readonly peakMegabytes: number
}

export interface Session {
  /** The version or setup that the report should name. */
  readonly note?: string
  copy(work: Copy): Promise<Measurement>
  close?(): Promise<void>
}

export interface Tool {
  /** Another project's tool: its failure is reported, and does not fail the benchmark. */
  readonly peer?: boolean
  /** Why it cannot take part in a route. */
  unsuited?(route: Route): string | undefined
  /** Installs or starts it, outside the timing. */
  open(): Promise<Session>
}
