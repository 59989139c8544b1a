// SeaTunnel's job for a route, with the settings at which it is fastest.
import { join } from 'node:path'
import type { ScratchDatabase } from '@penstock/testing'
import { fileOf, hasFolder, isDatabase, isFiles, isKeyspace, type End } from '../ends.ts'
import { typeFor } from '../shapes.ts'
import { PARALLELISM, type Copy } from '../work.ts'

function jdbc({ connection: { connector, options } }: ScratchDatabase): object {
  const { host, port, database, user, password } = options
  const [driver, scheme, settings] =
    connector === 'mysql'
      ? ['com.mysql.cj.jdbc.Driver', 'mysql', 'useSSL=false&rewriteBatchedStatements=true&tinyInt1isBit=false']
      : ['org.postgresql.Driver', 'postgresql', 'reWriteBatchedInserts=true']
  return {
    plugin_name: 'Jdbc',
    driver,
    url: `jdbc:${scheme}://${host}:${port}/${database}?${settings}`,
    user,
    password,
  }
}

const inSchema = ({ connection }: ScratchDatabase, table: string): string =>
  connection.connector === 'postgres' ? `public.${table}` : table

function sourceOf({ source, shape }: Copy<End>, table: string): object {
  if (isDatabase(source)) {
    return { ...jdbc(source), table_path: `${source.database}.${inSchema(source, table)}`, 'split.size': 250_000 }
  }
  if (isKeyspace(source)) {
    const { host, port, user: username, password } = source.connection.options
    const login = { host: `${host}:${port}`, username, password, datacenter: 'datacenter1', keyspace: source.keyspace }
    // It does not split a table.
    return { plugin_name: 'Cassandra', parallelism: 1, ...login, cql: `select * from ${table}` }
  }
  const format = isFiles(source) && source.format
  // It does not split a file, and a second reader may read it again.
  const file = { plugin_name: 'LocalFile', parallelism: 1, path: fileOf(source, table), file_format_type: format }
  if (format !== 'csv') return file
  // It infers no types.
  const fields = Object.fromEntries(shape.columns.map(({ name, type }) => [name, typeFor(type, 'hive')]))
  return { ...file, field_delimiter: ',', skip_header_row_number: 1, schema: { fields } }
}

function sinkOf({ target, shape }: Copy<End>, table: string): object {
  if (isDatabase(target)) {
    return {
      ...jdbc(target),
      generate_sink_sql: true,
      database: target.database,
      table: inSchema(target, table),
      create_index: shape.key !== undefined,
      enable_upsert: false,
      use_copy_statement: target.connection.connector === 'postgres',
      batch_size: 10_000,
    }
  }
  if (!hasFolder(target)) throw new Error('It is timed into SQL databases and files.')
  const format = isFiles(target) ? target.format : 'orc'
  return {
    plugin_name: 'LocalFile',
    path: join(target.folder.path, table),
    tmp_path: join(target.folder.path, '.staging'),
    file_format_type: format,
    compress_codec: format === 'orc' ? 'zlib' : 'snappy',
  }
}

export function seaTunnelJob(work: Copy<End>): object {
  const table = work.tables[0]!
  return {
    env: { 'job.mode': 'BATCH', parallelism: PARALLELISM },
    source: [sourceOf(work, table)],
    sink: [sinkOf(work, table)],
  }
}
