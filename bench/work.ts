import type { ScratchDatabase } from '@penstock/testing'
import type { End, Kind } from './ends.ts'
import type { Shape, ShapeName } from './shapes.ts'

export interface Route {
  readonly from: Kind
  readonly to: Kind
  readonly tables: number
  /** Rows in each table, unless the command line says otherwise. */
  readonly rows: number
  /** For a route that takes only time series. */
  readonly shape?: ShapeName
}

const oneTable = (from: Kind, to: Kind): Route => ({ from, to, tables: 1, rows: 1_000_000 })

export const ROUTES = {
  'mysql-postgres': oneTable('mysql', 'postgres'),
  'postgres-postgres': oneTable('postgres', 'postgres'),
  'mysql-mysql': oneTable('mysql', 'mysql'),
  'postgres-mysql': oneTable('postgres', 'mysql'),
  'mysql-parquet': oneTable('mysql', 'parquet'),
  'postgres-parquet': oneTable('postgres', 'parquet'),
  'mysql-hive': oneTable('mysql', 'hive'),
  'csv-postgres': oneTable('csv', 'postgres'),
  'parquet-postgres': oneTable('parquet', 'postgres'),
  'csv-parquet': oneTable('csv', 'parquet'),
  'parquet-orc': oneTable('parquet', 'orc'),
  'mysql-iotdb': { ...oneTable('mysql', 'iotdb'), shape: 'sensors' },
  'iotdb-parquet': { ...oneTable('iotdb', 'parquet'), shape: 'sensors' },
  'cassandra-parquet': oneTable('cassandra', 'parquet'),
  'csv-tsfile': { ...oneTable('csv', 'tsfile'), shape: 'sensors-unsorted' },
  'parquet-tsfile': { ...oneTable('parquet', 'tsfile'), shape: 'sensors-unsorted' },
  'many-tables': { from: 'mysql', to: 'postgres', tables: 500, rows: 100 },
} satisfies Record<string, Route>

export const PARALLELISM = 2

export interface Tables {
  readonly shape: Shape
  readonly tables: readonly string[]
  /** The digits of a second that are checked, where that is not all. */
  readonly timeDigits?: number | undefined
}

export interface Step {
  readonly transform: string
  readonly options: object
}

/** What every tool is asked: create these tables in an empty target, with their rows and their key. */
export interface Copy<Ends extends End = ScratchDatabase> extends Tables {
  readonly source: Ends
  readonly target: Ends
  /** Only scenarios set these, and only Penstock reads them. */
  readonly cursor?: string
  readonly mode?: 'upsert'
  readonly verify?: boolean
  /** Makes it a job file, which only the command line runs. Two tables are the left and right of the first step. */
  readonly steps?: readonly Step[]
}

export interface Measurement {
  readonly seconds: number
  readonly cpuSeconds: number
  readonly peakMegabytes: number
  /** Of the files written. */
  readonly megabytes?: number
  readonly ofPyarrow?: number
}

export interface Session {
  /** The version or setup that the report should name. */
  readonly note?: string
  copy(work: Copy<End>): Promise<Measurement>
  close?(): Promise<void>
}

export interface Tool {
  /** Another project's tool: its failure is reported, and does not fail the benchmark. */
  readonly peer?: boolean
  /** It is also timed on the routes of time series. */
  readonly series?: boolean
  /** Why it cannot take part in a route. */
  unsuited?(route: Route): string | undefined
  /** For a peer that cannot keep microseconds on a route. It is checked to these digits, and the report says so. */
  timeDigits?(route: Route): number | undefined
  /** Installs or starts it, outside the timing. */
  open(): Promise<Session>
}
