import { randomBytes } from 'node:crypto'
import { HOST, PASSWORD, USER, type Server, type ServerName } from '@penstock/servers'
import { runningServer } from './servers.ts'
import { runSql, type Rows } from './sql.ts'

export interface ScratchDatabase {
  readonly url: string
  readonly database: string
  readonly connection: {
    readonly connector: 'mysql' | 'postgres'
    readonly options: { host: string; port: number; user: string; password: string; database: string }
  }
  readonly server: Server
  /** Runs statements through the server's own client, in a new UTC session. Bytes come as `0xAB` or `\xab`. */
  readonly sql: (text: string) => Promise<Rows>
  /** Drops the database, ending any connection still in it. */
  readonly drop: () => Promise<void>
}

/** Makes an empty database with a name of its own, on a shared server (started if need be) or a private one. */
export async function scratchDatabase(where: ServerName | Server): Promise<ScratchDatabase> {
  const server = typeof where === 'string' ? await runningServer(where) : where
  const connector = server.kind.scheme
  if (connector !== 'mysql' && connector !== 'postgres') throw new Error(`${connector} is not MySQL or Postgres.`)
  const database = `scratch_${randomBytes(6).toString('hex')}`
  await runSql(server, undefined, `create database ${database}`)
  return {
    url: server.url(database),
    database,
    connection: {
      connector,
      options: { host: HOST, port: server.place.port, user: USER, password: PASSWORD, database },
    },
    server,
    sql: (text) => runSql(server, database, text),
    drop: () => (connector === 'mysql' ? dropMysql : dropPostgres)(server, database),
  }
}

async function dropMysql(server: Server, database: string): Promise<void> {
  // A connection left in a transaction would block the drop. One may end by itself before it is killed.
  const users = await runSql(
    server,
    undefined,
    `select id from information_schema.processlist where db = '${database}'`,
  )
  await Promise.allSettled(users.map(([id]) => runSql(server, undefined, `kill ${id}`)))
  await runSql(server, undefined, `set foreign_key_checks = 0; drop database if exists ${database}`)
}

async function dropPostgres(server: Server, database: string): Promise<void> {
  await runSql(server, undefined, `drop database if exists ${database} with (force)`)
}
