// Tables of the table model. The server would create them on first write, but without comments, and would convert
// values to fit one that exists.
import { listNames, PenstockError, say, type TableLoad } from '@penstock/core'
import type { IotdbServer } from '../server.ts'
import { tablesIn, type StoredTable } from '../stored.ts'
import { literal, quoteName } from '../text.ts'
import type { SentColumn } from './layout.ts'
import { sinkOptionsOf } from './options.ts'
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

/** A value in a row must not be enough to empty a table that has nothing to do with the job. */
function checkOwn(table: string, { columns }: StoredTable, load: TableLoad): void {
  if (namerOf(detailsOf(load.target)) === undefined) return
  const known = new Set([...load.columns, ...(sinkOptionsOf(load.options).offered?.known ?? [])])
  const list = listNames(
    columns.filter(({ name, category }) => category !== 'TIME' && !known.has(name)).map(({ name }) => name),
  )
  if (list === '') return
  throw new PenstockError(
    'invalid',
    say(
      `A row names the table "${table}", which is not overwritten because it has columns from elsewhere (${list}).`,
      `有数据行指向表“${table}”，但该表含有其他来源的字段（${list}），因此不会被覆盖。`,
    ),
    say(
      'Leave those rows out, write to another database, or drop that table yourself.',
      '请排除这些行、写入其他数据库，或自行删除该表。',
    ),
  )
}

/** Gives the table these columns and, if the load replaces rows, none of those rows. */
export async function readyTable(
  server: IotdbServer,
  database: string,
  table: string,
  columns: readonly SentColumn[],
  load: TableLoad,
): Promise<void> {
  const { replace, mode, scope, target } = load
  const name = tableSql(database, table)
  const stored = (await tablesIn(server, database, [table])).get(table)
  if (stored && (replace || mode === 'overwrite')) checkOwn(table, stored, load)
  if (stored && replace) await server.execute(`DROP TABLE ${name}`)
  if (!stored || replace) return server.execute(createTableSql(database, table, columns, target.comment))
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
  // Deleting only the rows leaves each device its attributes, but deleting devices takes a `*` for a wildcard.
  const what = scope?.value.includes('*') ? '' : 'DEVICES '
  const where =
    scope && scope.column !== namerOf(detailsOf(target))
      ? ` WHERE ${quoteName(scope.column)} = ${literal(scope.value)}`
      : ''
  await server.execute(`DELETE ${what}FROM ${name}${where}`)
}
