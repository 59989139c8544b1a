import { randomBytes } from 'node:crypto'
import { HOST, jdbcGateway, PASSWORD, USER, type Server } from '@penstock/servers'
import { scratchFolder, type ScratchFolder, type Store } from './scratch-folder.ts'
import { runningServer } from './servers.ts'
import type { Rows } from './sql.ts'

export interface ScratchHive {
  readonly url: string
  readonly database: string
  readonly connection: { readonly connector: 'hive'; readonly options: Record<string, string | number> }
  readonly server: Server
  /** The database's own folder, which holds one for each table. */
  readonly folder: ScratchFolder
  /** Runs statements in one session of Hive's own JDBC driver, and gives the rows of them all. Bytes come in hex. */
  readonly sql: (...statements: string[]) => Promise<Rows>
  readonly drop: () => Promise<void>
}

/** Makes an empty Hive database whose tables are kept in the given store. */
export async function scratchHive({ on = 'local' }: { readonly on?: Store } = {}): Promise<ScratchHive> {
  const [server, folder] = await Promise.all([runningServer('hive'), scratchFolder(on)])
  const database = `scratch_${randomBytes(6).toString('hex')}`
  const { path: _, ...store } = folder.connection.options
  await runJdbc(server, [`create database ${database} location '${folder.location}'`])
  return {
    url: server.url(database) + (on === 'local' ? '' : `?${new URLSearchParams(store).toString()}`),
    database,
    connection: {
      connector: 'hive',
      options: { host: HOST, port: server.place.port, user: USER, password: PASSWORD, database, ...store },
    },
    server,
    folder,
    sql: (...statements) => runJdbc(server, [`use ${database}`, ...statements]),
    async drop() {
      await runJdbc(server, ['use default', `drop database if exists ${database} cascade`])
      await folder.drop()
    },
  }
}

async function runJdbc(server: Server, statements: readonly string[]): Promise<Rows> {
  const reply = await fetch(jdbcGateway(server.place), { method: 'POST', body: JSON.stringify(statements) })
  if (!reply.ok) throw new Error((await reply.json()) as string)
  return (await reply.json()) as Rows
}
