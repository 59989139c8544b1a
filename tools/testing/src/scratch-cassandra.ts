import { randomBytes } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { HOST, PASSWORD, USER, type Server } from '@penstock/servers'
import { pythonProcess, type Python } from './python-process.ts'
import { ensureCassandraClient } from './python.ts'
import { runningServer } from './servers.ts'

const python = pythonProcess(
  ensureCassandraClient,
  readFileSync(new URL('cassandra_client.py', import.meta.url), 'utf8'),
)

/** Text, or a list for a collection, a tuple or a user type. A map is a list of pairs. */
export type CqlValue = string | null | CqlValue[]

export interface ScratchCassandra {
  readonly server: Server
  readonly keyspace: string
  readonly url: string
  readonly connection: { readonly connector: 'cassandra'; readonly options: Record<string, string | number> }
  /** Runs statements in the keyspace with Apache's Python client, and gives the rows of them all. */
  readonly cql: (...statements: string[]) => Promise<CqlValue[][]>
  /** Its script also finds `session`, which is in the keyspace. */
  readonly python: Python
  readonly drop: () => Promise<void>
}

/** An empty keyspace with one copy of each row. `own` is a server other than the shared one. It needs 'cassandra-client'. */
export async function scratchCassandra(own?: Server): Promise<ScratchCassandra> {
  const server = own ?? (await runningServer('cassandra'))
  const keyspace = `s${randomBytes(5).toString('hex')}`
  const { port } = server.place
  // With the process id, so that a server which was restarted gets a new session.
  const onServer: Python = (script, given = null) =>
    python(`session, given = session_on(*given[0]), given[1]\n${script}`, [
      [HOST, port, USER, PASSWORD, server.pid],
      given,
    ])
  const inKeyspace: Python = (script, given) => onServer(`session.set_keyspace("${keyspace}")\n${script}`, given)
  const replication = "{'class': 'SimpleStrategy', 'replication_factor': 1}"
  await onServer('session.execute(given)', `CREATE KEYSPACE ${keyspace} WITH replication = ${replication}`)
  return {
    server,
    keyspace,
    url: server.url(keyspace),
    connection: {
      connector: 'cassandra',
      options: { host: HOST, port, user: USER, password: PASSWORD, database: keyspace },
    },
    cql: (...statements) =>
      inKeyspace('result = [exact(row) for cql in given for row in session.execute(cql)]', statements),
    python: inKeyspace,
    drop: () => onServer('session.execute(given)', `DROP KEYSPACE ${keyspace}`),
  }
}
