// What a route reads from and writes to.
import { stat } from 'node:fs/promises'
import { join } from 'node:path'
import { sharedServer, type ServerName } from '@penstock/servers'
import { scratchCassandra, scratchDatabase, scratchFolder, scratchHive, scratchIotdb } from '@penstock/testing'
import type { ScratchCassandra, ScratchDatabase, ScratchFolder, ScratchHive, ScratchIotdb } from '@penstock/testing'
import type { Dialect } from './shapes.ts'

export type FileFormat = 'csv' | 'parquet' | 'orc' | 'tsfile'
export type Kind = Dialect | FileFormat | 'hive' | 'iotdb' | 'cassandra'

export interface Files {
  readonly format: FileFormat
  readonly folder: ScratchFolder
  readonly drop: () => Promise<void>
}

/** In the tree model. A table's devices lie under its name. */
export interface Series extends Pick<ScratchIotdb['tree'], 'url' | 'connection'> {
  readonly iotdb: ScratchIotdb
  readonly drop: () => Promise<void>
}

export type End = ScratchDatabase | Files | ScratchHive | Series | ScratchCassandra

/** Without TLS, so that every tool does the same work whatever its default. */
export const SERVERS: Readonly<Record<Dialect, ServerName>> = { mysql: 'mariadb-plain', postgres: 'postgres-plain' }

export const isDialect = (kind: Kind): kind is Dialect => Object.hasOwn(SERVERS, kind)
export const isDatabase = (end: End): end is ScratchDatabase => !('folder' in end) && !isSeries(end) && !isKeyspace(end)
export const isKeyspace = (end: End): end is ScratchCassandra => 'keyspace' in end
export const hasFolder = (end: End): end is Files | ScratchHive => 'folder' in end
export const isSeries = (end: End): end is Series => 'iotdb' in end
export const isFiles = (end: End): end is Files => 'format' in end

export function asDatabase(end: End): ScratchDatabase {
  if (!isDatabase(end)) throw new Error('A SQL database is needed here.')
  return end
}

export async function emptyEnd(kind: Kind): Promise<End> {
  if (isDialect(kind)) return scratchDatabase(SERVERS[kind])
  if (kind === 'hive') return scratchHive()
  if (kind === 'cassandra') {
    const server = sharedServer('cassandra-fast')
    await server.up()
    return scratchCassandra(server)
  }
  if (kind === 'iotdb') {
    const iotdb = await scratchIotdb('iotdb-fast')
    return { iotdb, url: iotdb.tree.url, connection: iotdb.tree.connection, drop: iotdb.drop }
  }
  const folder = await scratchFolder('local')
  return { format: kind, folder, drop: folder.drop }
}

/** The one file that holds a table, in a source or in a peer's output. */
export function fileOf(end: End, table: string): string {
  if (!isFiles(end)) throw new Error('A folder of files is needed here.')
  return join(end.folder.path, `${table}.${end.format}`)
}

/** The files that readers see, and their size. */
export async function visibleFiles({ folder }: Files | ScratchHive): Promise<{ paths: string[]; bytes: number }> {
  const paths = (await folder.list()).filter((name) => !/(^|\/)[._]/.test(name)).map((name) => join(folder.path, name))
  const sizes = await Promise.all(paths.map(async (path) => (await stat(path)).size))
  return { paths, bytes: sizes.reduce((sum, size) => sum + size, 0) }
}

/** The name by which Penstock reads a table. */
export function sourceTable(end: End, table: string): string {
  return isSeries(end) ? `${table}.*` : table
}
