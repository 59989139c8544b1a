import { run } from '@penstock/servers'
import type { ScratchDatabase } from '@penstock/testing'
import { assertContents, checksums } from './checksum.ts'
import {
  asDatabase,
  emptyEnd,
  fileOf,
  isDatabase,
  isDialect,
  isKeyspace,
  isSeries,
  type End,
  type Kind,
} from './ends.ts'
import { runReader } from './python.ts'
import { familyOf, tableSql, typeFor } from './shapes.ts'
import { apache } from './tools/apache.ts'
import { clientCommand, pipeCommand } from './tools/floor.ts'
import { penstockCli } from './tools/penstock-cli.ts'
import type { Tables } from './work.ts'

/** Generates rows in MariaDB. Each table has its own range of row numbers, so no two are alike. */
export async function generateRows({ sql }: ScratchDatabase, { shape, tables }: Tables, rows: number): Promise<void> {
  const values = shape.columns.map(({ value }) => value).join(', ')
  const statements = tables.map(
    (table, index) => `${tableSql(shape, 'mysql', table).create}
      insert into ${table} select ${values} from seq_${index * rows + 1}_to_${(index + 1) * rows};
      analyze table ${table};`,
  )
  await sql(statements.join('\n'))
}

/** Gives Postgres the same rows, settled so that the first tool to read them pays nothing extra. */
export async function mirrorRows(source: ScratchDatabase, target: ScratchDatabase, tables: Tables): Promise<void> {
  await run(pipeCommand({ ...tables, source, target }))
  await target.sql('vacuum (freeze, analyze)')
}

const CSV_TO_PARQUET = `
import duckdb, json, pyarrow.parquet
source, target, columns = sys.argv[1:]
rows = duckdb.read_csv(source, header=True, auto_detect=False, columns=json.loads(columns)).to_arrow_reader(131_072)
with pyarrow.parquet.ParquetWriter(target, rows.schema, compression='snappy') as writer:
    for batch in rows:
        writer.write_batch(batch)`

/** Puts the generated rows where a route reads them. Postgres writes the CSV file, and pyarrow the Parquet file. */
export async function sourceOf(
  kind: Kind,
  generated: ScratchDatabase,
  tables: Tables,
  cleanup: AsyncDisposableStack,
): Promise<End> {
  if (kind === 'mysql') return generated
  const end = cleanup.adopt(await emptyEnd(kind), ({ drop }) => drop())
  await using steps = new AsyncDisposableStack()
  const table = tables.tables[0]!
  if (isDatabase(end)) {
    await mirrorRows(generated, end, tables)
  } else if (isSeries(end)) {
    await (await apache.open()).copy({ ...tables, source: generated, target: end })
  } else if (isKeyspace(end)) {
    // Cassandra keeps milliseconds. A fault in this load shows when each tool's output is checked against MariaDB.
    const times = tables.shape.columns.filter(({ type }) => familyOf(type) === 'datetime')
    for (const { name } of times) await generated.sql(`alter table ${table} modify ${name} datetime(3)`)
    const session = steps.adopt(await penstockCli.open(), async (opened) => opened.close?.())
    const { seconds, cpuSeconds, peakMegabytes } = await session.copy({ ...tables, source: generated, target: end })
    console.error(
      `Loaded in ${seconds.toFixed(1)} s, with ${cpuSeconds.toFixed(1)} s of CPU and ${peakMegabytes.toFixed(0)} MB`,
    )
    return end
  } else if (kind === 'csv') {
    const postgres = asDatabase(await sourceOf('postgres', generated, tables, steps))
    await run(clientCommand(postgres, [`\\copy ${table} to '${fileOf(end, table)}' (format csv, header)`]))
    return end
  } else {
    const csv = fileOf(await sourceOf('csv', generated, tables, steps), table)
    const columns = tables.shape.columns.map(({ name, type }) => [
      name,
      typeFor(type, 'postgres').replace(' not null', ''),
    ])
    await runReader(CSV_TO_PARQUET, csv, fileOf(end, table), JSON.stringify(Object.fromEntries(columns)))
  }
  await assertContents(end, tables, await checksums(generated, tables, { unkeyed: !isDialect(kind) }))
  return end
}
