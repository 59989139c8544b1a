import { join } from 'node:path'
import { SERVERS_FOLDER } from './folders.ts'
import type { ServerKind } from './kind.ts'
import { cassandra } from './kinds/cassandra.ts'
import { hdfs } from './kinds/hdfs.ts'
import { hive } from './kinds/hive.ts'
import { iotdb } from './kinds/iotdb.ts'
import { mariadb } from './kinds/mariadb.ts'
import { mysql } from './kinds/mysql.ts'
import { postgres } from './kinds/postgres.ts'
import { redis } from './kinds/redis.ts'
import { s3, S3_PORT } from './kinds/s3.ts'
import { Server } from './server.ts'

interface Entry {
  readonly kind: ServerKind
  /** Below the range that the kernel hands out, so no outgoing connection holds it. */
  readonly port: number
  readonly tls: boolean
  /** Started only when named. */
  readonly onDemand?: boolean
}

const CATALOG = {
  mariadb: { kind: mariadb, port: 23306, tls: true },
  mysql: { kind: mysql, port: 23307, tls: true },
  postgres: { kind: postgres, port: 25432, tls: true },
  redis: { kind: redis, port: 26390, tls: false },
  hive: { kind: hive, port: 20000, tls: false },
  hdfs: { kind: hdfs, port: 29870, tls: false },
  s3: { kind: s3, port: S3_PORT, tls: false },
  iotdb: { kind: iotdb({ precision: 'ms', compact: false }), port: 26660, tls: false },
  'iotdb-ns': { kind: iotdb({ precision: 'ns', compact: true }), port: 26670, tls: false },
  cassandra: { kind: cassandra({ fast: false }), port: 29042, tls: true },
  'cassandra-fast': { kind: cassandra({ fast: true }), port: 29052, tls: true, onDemand: true },
  'iotdb-us': { kind: iotdb({ precision: 'us', compact: false }), port: 26680, tls: false, onDemand: true },
  'iotdb-fast': {
    kind: iotdb({ precision: 'ms', compact: false, fast: true }),
    port: 26690,
    tls: false,
    onDemand: true,
  },
  'mariadb-plain': { kind: mariadb, port: 23308, tls: false, onDemand: true },
  'postgres-plain': { kind: postgres, port: 25433, tls: false, onDemand: true },
} satisfies Record<string, Entry>

export type ServerName = keyof typeof CATALOG

export const SERVER_NAMES = Object.keys(CATALOG) as readonly ServerName[]
export const DEFAULT_SERVERS: readonly ServerName[] = SERVER_NAMES.filter((name) => !('onDemand' in CATALOG[name]))

export function isServerName(name: string): name is ServerName {
  return Object.hasOwn(CATALOG, name)
}

/** The instance that all tests on this machine share. It may not be running yet: see `Server.up`. */
export function sharedServer(name: ServerName): Server {
  const { kind, port, tls } = CATALOG[name]
  return new Server(kind, { folder: join(SERVERS_FOLDER, name), port, tls })
}
