import type { ScratchDatabase } from '@penstock/testing'
import type { Column, Dialect } from './shapes.ts'
import type { Tables } from './work.ts'

/** One text for one value on either server, whichever type a tool chose for it. */
function valueText({ name, type }: Column, dialect: Dialect): string {
  if (dialect === 'mysql') {
    if (type === 'datetime(6)') return `date_format(${name}, '%Y-%m-%d %H:%i:%s.%f')`
    return `cast(${type === 'json' ? `json_loose(${name})` : name} as char)`
  }
  if (type === 'datetime(6)') return `to_char(${name}, 'YYYY-MM-DD HH24:MI:SS.US')`
  if (type === 'json') return `${name}::jsonb::text`
  return type === 'tinyint(1)' ? `${name}::int::text` : `${name}::text`
}

function checksumQuery(columns: readonly Column[], dialect: Dialect, table: string): string {
  const values = columns.map((column) => `coalesce(${valueText(column, dialect)}, '<null>')`)
  const hash =
    dialect === 'mysql'
      ? `cast(conv(left(md5(concat_ws('|', ${values.join(', ')})), 15), 16, 10) as unsigned)`
      : `('x' || left(md5(array_to_string(array[${values.join(', ')}], '|')), 15))::bit(60)::bigint`
  return `select count(*), sum(${hash}) from ${table};`
}

/** A line for each table: its row count, the sum of its rows' hashes, and its primary key. The server computes them. */
export async function checksums({ sql, connection }: ScratchDatabase, { shape, tables }: Tables): Promise<string[]> {
  const dialect = connection.connector
  const sums = await sql(tables.map((table) => checksumQuery(shape.columns, dialect, table)).join('\n'))
  const keys = await sql(
    dialect === 'mysql'
      ? `select table_name, column_name from information_schema.statistics
         where table_schema = database() and index_name = 'PRIMARY'`
      : `select indrelid::regclass, attname from pg_index
         join pg_attribute on attrelid = indrelid and attnum = any (indkey) where indisprimary`,
  )
  return tables.map((table, index) => {
    const [count, sum] = sums[index]!
    const key = keys.filter(([owner]) => owner === table).map(([, name]) => name)
    return `${table}: ${count} rows, checksum ${sum}, key (${key.join(', ')})`
  })
}

export async function assertContents(
  database: ScratchDatabase,
  tables: Tables,
  expected: readonly string[],
): Promise<void> {
  const found = await checksums(database, tables)
  const index = expected.findIndex((line, at) => line !== found[at])
  if (index >= 0) throw new Error(`Wrong contents. Expected ${expected[index]}; found ${found[index]}.`)
}
