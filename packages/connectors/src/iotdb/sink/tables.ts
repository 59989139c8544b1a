// Tables of the table model. The server would create them on first write, but without comments, and would convert
// values to fit one that exists.
import { PenstockError, say, type TableLoad } from '@penstock/core'
import type { IotdbServer } from '../server.ts'
import { tablesIn } from '../stored.ts'
import { literal, quoteName } from '../text.ts'
import type { SentColumn } from './layout.ts'
import { detailsOf, namerOf } from './target.ts'

export function tableSql(database: string, table: string): string {
  return `${quoteName(database)}.${quoteName(table)}`
}

const commentSql = (comment: string | undefined): string => (comment ? ` COMMENT ${literal(comment)}` : '')

function columnSql({ name, dataType, category, comment }: SentColumn): string {
  return `${quoteName(name)} ${dataType} ${category}${commentSql(comment)}`
}

export function createTableSql(
  database: string,
  table: string,
  columns: readonly SentColumn[],
  comment?: string,
): string {
  const list = columns.map((column) => `  ${columnSql(column)}`).join(',\n')
  return `CREATE TABLE IF NOT EXISTS ${tableSql(database, table)} (\n${list}\n)${commentSql(comment)}`
}

/** Asks first, since creating takes a right that writing does not. */
export async function ensureDatabase(server: IotdbServer, database: string): Promise<void> {
  if ((await server.rows('show databases')).some(([name]) => name === database)) return
  await server.execute(`CREATE DATABASE IF NOT EXISTS ${quoteName(database)}`)
}

export async function addColumns(
  server: IotdbServer,
  database: string,
  table: string,
  columns: readonly SentColumn[],
): Promise<void> {
  for (const column of columns)
    await server.execute(`ALTER TABLE ${tableSql(database, table)} ADD COLUMN IF NOT EXISTS ${columnSql(column)}`)
}

/** Gives the table these columns and, if the load replaces rows, none of those rows. */
export async function readyTable(
  server: IotdbServer,
  database: string,
  table: string,
  columns: readonly SentColumn[],
  { replace, mode, scope, target }: TableLoad,
): Promise<void> {
  const name = tableSql(database, table)
  if (replace) await server.execute(`DROP TABLE IF EXISTS ${name}`)
  const stored = (await tablesIn(server, database, [table])).get(table)
  if (!stored) return server.execute(createTableSql(database, table, columns, target.comment))
  const missing = columns.filter((column) => {
    const own = stored.columns.find((other) => other.name === column.name)
    const [has, wanted] = [own, column].map((one) => `${one?.dataType} ${one?.category}`)
    if (!own || has === wanted) return !own
    throw new PenstockError(
      'invalid',
      say(
        `Table "${table}" has "${column.name}" as ${has}, not as ${wanted}.`,
        `表“${table}”中的“${column.name}”是 ${has}，而不是 ${wanted}。`,
      ),
      say(
        'Give the field that type and part in the mapping, or another name.',
        '请在映射中改用该类型和用途，或换一个字段名。',
      ),
    )
  })
  await addColumns(server, database, table, missing)
  if (mode !== 'overwrite') return
  // Deleting only the rows would leave each device its attributes.
  const where =
    scope && scope.column !== namerOf(detailsOf(target))
      ? ` WHERE ${quoteName(scope.column)} = ${literal(scope.value)}`
      : ''
  await server.execute(`DELETE DEVICES FROM ${name}${where}`)
}
