import { connect, type Socket } from 'node:net'
import type { Duplex } from 'node:stream'
import { createConnection, type Connection } from 'mysql2'
import { CONNECT_TIMEOUT_MILLISECONDS, type TlsPlan } from '../sql/network.ts'
import type { ServerOptions } from '../sql/options.ts'

/** The parts of the driver that are not in its public types. Its version is pinned, and tests cover each. */
export type DriverConnection = Connection & { stream: Duplex; sequenceId: number }

function openSocket({ host, port }: ServerOptions): Socket {
  const socket = connect({ host, port, noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 })
  // The driver gives TLS no name for an IP address, and Node would then check the certificate against "localhost".
  return Object.assign(socket, { _host: host })
}

export function openConnection(options: ServerOptions, tls: TlsPlan | undefined): DriverConnection {
  const { host, port, user, password, database } = options
  return createConnection({
    host,
    port,
    user,
    password,
    database,
    stream: () => openSocket(options),
    ssl: tls && { ...tls.files, rejectUnauthorized: tls.verify, verifyIdentity: tls.verifyHost },
    charset: 'utf8mb4_general_ci',
    connectTimeout: CONNECT_TIMEOUT_MILLISECONDS,
    connectAttributes: { program_name: 'penstock' },
    flags: ['-IGNORE_SPACE'],
    disableEval: true,
    rowsAsArray: true,
    typeCast: (field) => field.string('utf8'),
  }) as DriverConnection
}
