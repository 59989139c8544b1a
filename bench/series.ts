// What the time-series routes share. Their shapes have a `time` in milliseconds and a `device`.
import { HOST } from '@penstock/servers'
import type { Series } from './ends.ts'
import { familyOf, type Shape } from './shapes.ts'

export const SERIES_CLIENTS = { 'apache-iotdb': '2.0.11', tsfile: '2.5.0' } as const

/** Defines `session` and `parent`, under which the devices are, from the first arguments: `loginOf`. */
export const OPEN_SESSION = `
from iotdb.Session import Session
host, port, parent, *rest = sys.argv[1:]
session = Session(host, int(port), fetch_size=100_000, enable_redirection=False)
session.open()`

export function loginOf({ iotdb }: Series, table: string): string[] {
  return [HOST, String(iotdb.server.place.port), `${iotdb.tree.path}.${table}`]
}

/** For a TsFile of these rows, as `penstock tsfile --schema` takes it. */
export function schemaFile({ columns }: Shape, table: string): string {
  const types: Readonly<Record<string, string>> = { bigint: 'INT64', int: 'INT64', double: 'DOUBLE', varchar: 'STRING' }
  const lines = columns.map(({ name, type }) => `${name} ${types[familyOf(type)]},`)
  return [`table_name=${table}`, 'tag_columns', 'device', 'time_column=time', 'source_columns', ...lines].join('\n')
}
