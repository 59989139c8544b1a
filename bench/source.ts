import { run } from '@penstock/servers'
import type { ScratchDatabase } from '@penstock/testing'
import { tableSql } from './shapes.ts'
import { pipeCommand } from './tools/floor.ts'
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
