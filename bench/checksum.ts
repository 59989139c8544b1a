import { run } from '@penstock/servers'
import { PYARROW } from '@penstock/testing'
import { isDatabase, isFiles, isKeyspace, isSeries, visibleFiles, type End, type Files } from './ends.ts'
import { DUCKDB, pythonWith, runReader } from './python.ts'
import { loginOf, OPEN_SESSION, SERIES_CLIENTS } from './series.ts'
import { familyOf, type Column, type Dialect } from './shapes.ts'
import type { Tables } from './work.ts'

type Reader = Dialect | 'hive' | 'duckdb'

/** How each reader spells a value, by its type in MariaDB, whichever type a tool chose for it. */
interface Spelling extends Partial<Record<string, (name: string) => string>> {
  readonly other: (name: string) => string
  /** With six digits of fraction. */
  readonly datetime: (name: string) => string
  /** The first 60 bits of the MD5 of the texts, joined by `|`. */
  readonly hash: (texts: string) => string
}

const SPELLINGS: Readonly<Record<Reader, Spelling>> = {
  mysql: {
    other: (name) => `cast(${name} as char)`,
    datetime: (name) => `date_format(${name}, '%Y-%m-%d %H:%i:%s.%f')`,
    json: (name) => `cast(json_loose(${name}) as char)`,
    hash: (texts) => `cast(conv(left(md5(concat_ws('|', ${texts})), 15), 16, 10) as unsigned)`,
  },
  postgres: {
    other: (name) => `${name}::text`,
    datetime: (name) => `to_char(${name}, 'YYYY-MM-DD HH24:MI:SS.US')`,
    json: (name) => `${name}::jsonb::text`,
    tinyint: (name) => `${name}::int::text`,
    double: (name) => `${name}::float8::text`,
    decimal: (name) => `regexp_replace(${name}::text::numeric(38, 10)::text, '0{8}$', '')`,
    hash: (texts) => `('x' || left(md5(array_to_string(array[${texts}], '|')), 15))::bit(60)::bigint`,
  },
  duckdb: {
    other: (name) => `${name}::text`,
    datetime: (name) => `strftime(${name}::timestamp, '%Y-%m-%d %H:%M:%S.%f')`,
    json: (name) => `replace(replace(json(${name})::text, '":', '": '), ',', ', ')`,
    tinyint: (name) => `${name}::int::text`,
    double: (name) => `regexp_replace(${name}::double::text, '[.]0$', '')`,
    decimal: (name) => `regexp_replace(${name}::text::decimal(38, 10)::text, '0{8}$', '')`,
    hash: (texts) => `('0x' || left(md5(concat_ws('|', ${texts})), 15))::bigint`,
  },
  hive: {
    other: (name) => `cast(${name} as string)`,
    datetime: (name) => `date_format(${name}, 'yyyy-MM-dd HH:mm:ss.SSSSSS')`,
    tinyint: (name) => `cast(cast(${name} as int) as string)`,
    double: (name) => `regexp_replace(cast(${name} as string), '[.]0$', '')`,
    hash: (texts) => `cast(conv(substr(md5(concat_ws('|', ${texts})), 1, 15), 16, 10) as decimal(28, 0))`,
  },
}

/** Out of IoTDB, a time may have become a timestamp, and a device is its whole path. */
const ROLES = {
  time: (name: string) => `case when typeof(${name}) = 'BIGINT' then ${name}::text else epoch_ms(${name})::text end`,
  device: (name: string) => `regexp_extract(${name}, '[^.]*$')`,
} as const

function valueText({ name, type, role }: Column, reader: Reader, timeDigits = 6): string {
  if (role && reader === 'duckdb') return ROLES[role](name)
  const family = familyOf(type)
  const text = (SPELLINGS[reader][family] ?? SPELLINGS[reader].other)(name)
  return `coalesce(${family === 'datetime' ? `substr(${text}, 1, ${20 + timeDigits})` : text}, '<null>')`
}

function checksumQuery({ shape, timeDigits }: Tables, reader: Reader, table: string): string {
  const texts = shape.columns.map((column) => valueText(column, reader, timeDigits))
  return `select count(*), sum(${SPELLINGS[reader].hash(texts.join(', '))}) from ${table}`
}

const SUM = `
import duckdb
duckdb.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
print(*duckdb.sql(query).fetchall()[0])`

const SUM_FILES = `
import pyarrow.dataset
query, format, *paths = sys.argv[1:]
files = pyarrow.dataset.dataset(paths, format=format).scanner().to_reader()${SUM}`

const SUM_TSFILES = `
import pyarrow, tsfile
query, _, *paths = sys.argv[1:]
parts = []
for path in paths:
    with tsfile.TsFileReader(path) as reader:
        [(table, schema)] = reader.get_all_table_schemas().items()
        with reader.query_table(table, [n for n in schema.get_column_names() if n != 'time'], batch_size=65536) as rows:
            parts += iter(rows.read_arrow_batch, None)
files = pyarrow.concat_tables(parts)
files = files.set_column(0, 'time', files['time'].cast('int64'))${SUM}`

const SUM_IOTDB = `${OPEN_SESSION}
import pyarrow
query = rest[0]
files = pyarrow.Table.from_pandas(session.execute_query_statement(f'select * from {parent}.* align by device', 600_000).todf())${SUM}`

/** Apache's own packages read the points. */
async function sumSeries(script: string, ...args: string[]): Promise<string[]> {
  const python = await pythonWith({ ...SERIES_CLIENTS, ...PYARROW, ...DUCKDB })
  return (await run(python(script, ...args))).trim().split('\n').at(-1)!.split(' ')
}

/** pyarrow reads the files, and DuckDB adds them up. They hold one table. */
async function sumFiles(end: Files, tables: Tables): Promise<string[]> {
  const { paths } = await visibleFiles(end)
  if (paths.length === 0) return ['0']
  const query = checksumQuery(tables, 'duckdb', 'files')
  if (end.format === 'tsfile') return sumSeries(SUM_TSFILES, query, end.format, ...paths)
  return (await runReader(SUM_FILES, query, end.format, ...paths)).trim().split(' ')
}

async function sums(end: End, tables: Tables): Promise<(string | null)[][]> {
  if (isFiles(end)) return [await sumFiles(end, tables)]
  if (isSeries(end))
    return [await sumSeries(SUM_IOTDB, ...loginOf(end, tables.tables[0]!), checksumQuery(tables, 'duckdb', 'files'))]
  if (isKeyspace(end)) throw new Error('A keyspace is only read.')
  const queries = tables.tables.map((table) => checksumQuery(tables, end.connection.connector, table))
  return isDatabase(end) ? end.sql(queries.join(';\n')) : end.sql(...queries)
}

async function primaryKeys(end: End): Promise<(string | null)[][]> {
  if (!isDatabase(end)) return []
  return end.sql(
    end.connection.connector === 'mysql'
      ? `select table_name, column_name from information_schema.statistics
         where table_schema = database() and index_name = 'PRIMARY'`
      : `select indrelid::regclass, attname from pg_index
         join pg_attribute on attrelid = indrelid and attnum = any (indkey) where indisprimary`,
  )
}

/** A line for each table: its row count, the sum of its rows' hashes, and its primary key unless that is `unkeyed`. */
export async function checksums(end: End, tables: Tables, { unkeyed = false } = {}): Promise<string[]> {
  const [found, keys] = [await sums(end, tables), unkeyed ? [] : await primaryKeys(end)]
  return tables.tables.map((table, index) => {
    const [count, sum] = found[index]!
    const key = keys.filter(([owner]) => owner === table).map(([, name]) => name)
    return `${table}: ${count} rows, checksum ${sum}, key (${key.join(', ')})`
  })
}

export async function assertContents(end: End, tables: Tables, expected: readonly string[]): Promise<void> {
  const found = await checksums(end, tables)
  const index = expected.findIndex((line, at) => line !== found[at])
  if (index >= 0) throw new Error(`Wrong contents. Expected ${expected[index]}; found ${found[index]}.`)
}
