import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { HOST, type Server } from '@penstock/servers'
import { pythonProcess, type Python } from './python-process.ts'
import { ensureSeriesClients } from './python.ts'
import { runningServer } from './servers.ts'

/** A database takes seconds to create and 80 MB to keep, so all tests share one of each model. */
const TREE_DATABASE = 'root.scratch'
const TABLE_DATABASE = 'scratch'

const PRECISIONS = { iotdb: 'ms', 'iotdb-us': 'us', 'iotdb-ns': 'ns', 'iotdb-fast': 'ms' } as const

const python = pythonProcess(ensureSeriesClients, readFileSync(new URL('iotdb_client.py', import.meta.url), 'utf8'))

/** INT64 and times come as digits, DATE as yyyyMMdd, BLOB in hex, and NaN and the infinities by name. */
export type SeriesRows = (string | number | boolean | null)[][]

export interface ScratchModel {
  readonly url: string
  readonly connection: { readonly connector: 'iotdb'; readonly options: Record<string, string | boolean> }
  /** Runs statements with Apache's Python client, and gives the rows of them all. A tree query's times come first. */
  readonly sql: (...statements: string[]) => Promise<SeriesRows>
  /** Its script also finds `session`, an open `iotdb.Session`. */
  readonly python: Python
}

export interface ScratchIotdb {
  readonly server: Server
  readonly precision: 'ms' | 'us' | 'ns'
  /** Nothing is below `path` yet. It is the connection's database. */
  readonly tree: ScratchModel & { readonly path: string }
  /** The database is shared: the name of each table must start with `prefix`. */
  readonly table: ScratchModel & { readonly database: string; readonly prefix: string }
  readonly drop: () => Promise<void>
}

function modelOn(server: Server, compact: boolean, sqlDialect: 'tree' | 'table', database: string): ScratchModel {
  const { port } = server.place
  const login = [HOST, port, compact, sqlDialect, sqlDialect === 'table' ? database : null]
  const inSession: Python = (script, given = null) =>
    python(`session, given = session_on(*given[0]), given[1]\n${script}`, [login, given])
  const options = { nodeUrls: `${HOST}:${port}`, user: 'root', password: 'root', sqlDialect, database }
  return {
    url: server.url(database) + (compact ? '?enableRpcCompression=true' : ''),
    connection: { connector: 'iotdb', options: { ...options, enableRpcCompression: compact } },
    sql: (...statements) => inSession('result = [row for sql in given for row in rows_of(session, sql)]', statements),
    python: inSession,
  }
}

function unless(pattern: RegExp): (error: Error) => void {
  return (error) => {
    if (!pattern.test(error.message)) throw error
  }
}

/** A fresh corner of both models. `own` is a private server of that name. It needs 'series-clients'. */
export async function scratchIotdb(name: keyof typeof PRECISIONS = 'iotdb', own?: Server): Promise<ScratchIotdb> {
  const server = own ?? (await runningServer(name))
  const id = `s${randomBytes(5).toString('hex')}`
  const [path, prefix, compact] = [`${TREE_DATABASE}.${id}`, `${id}_`, name === 'iotdb-ns']
  const tree = { ...modelOn(server, compact, 'tree', path), path }
  const table = { ...modelOn(server, compact, 'table', TABLE_DATABASE), database: TABLE_DATABASE, prefix }
  await tree.sql(`create database ${TREE_DATABASE}`).catch(unless(/already/))
  await table.sql(`create database if not exists ${TABLE_DATABASE}`).catch(unless(/already/))
  return {
    server,
    precision: PRECISIONS[name],
    tree,
    table,
    async drop() {
      await tree.sql(`delete timeseries ${path}.**`).catch(unless(/not exist/))
      const mine = (await table.sql('show tables')).map(([first]) => String(first)).filter((n) => n.startsWith(prefix))
      await table.sql(...mine.map((each) => `drop table "${each.replaceAll('"', '""')}"`))
    },
  }
}
