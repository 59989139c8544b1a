import type { RunReport } from '@penstock/core'
import { scratchDatabase, type ScratchDatabase, type Server } from '@penstock/testing'
import { expect, onTestFinished } from 'vitest'
import { runSync, type Place, type SyncOptions, type SyncResult } from './run.ts'

export const MYSQL_FAMILY = ['mariadb', 'mysql'] as const
export const SQL_SERVERS = [...MYSQL_FAMILY, 'postgres'] as const
export type SqlServer = (typeof SQL_SERVERS)[number]

/** A database that `setUp` has run in, dropped when the running test ends. */
export async function scratch(where: SqlServer | Server, setUp?: string): Promise<ScratchDatabase> {
  const database = await scratchDatabase(where)
  onTestFinished(database.drop)
  if (setUp) await database.sql(setUp)
  return database
}

export function isPostgres({ connection }: Place): boolean {
  return connection.connector === 'postgres'
}

/** What went wrong in a run, in English: its own error, then each table's as `table: message`. */
export function errorsOf({ error, tables }: RunReport): string[] {
  return [
    ...(error ? [error.message.en] : []),
    ...tables.flatMap((table) => (table.error ? [`${table.name}: ${table.error.message.en}`] : [])),
  ]
}

/** Runs a sync that must succeed. */
export async function synced(from: Place, to: Place, options?: SyncOptions): Promise<SyncResult> {
  const result = await runSync(from, to, options)
  expect(errorsOf(result.report)).toEqual([])
  expect(result.report.status).toBe('succeeded')
  return result
}

/** Runs a sync that must fail, and gives its errors, one a line. */
export async function failure(from: Place, to: Place, options?: SyncOptions): Promise<string> {
  const { report } = await runSync(from, to, options)
  expect(report.status).toBe('failed')
  return errorsOf(report).join('\n')
}

/** Each row as one line, its values joined by `|`, with `∅` for NULL. */
export async function lines(database: ScratchDatabase, sql: string): Promise<string[]> {
  return (await database.sql(sql)).map((row) => row.map((value) => value ?? '∅').join('|'))
}

function namespaceOf(database: ScratchDatabase): string {
  return isPostgres(database) ? 'public' : database.database
}

/** Every table and view, Penstock's own included. */
export async function tableNames(database: ScratchDatabase): Promise<string[]> {
  const sql = `select table_name from information_schema.tables where table_schema = '${namespaceOf(database)}'`
  return (await lines(database, sql)).sort()
}

/** Rows of table name, column name and type, in column order. */
export function columnTypes(database: ScratchDatabase): ReturnType<ScratchDatabase['sql']> {
  return database.sql(
    isPostgres(database)
      ? `select relname, attname, format_type(atttypid, atttypmod) from pg_attribute join pg_class c on c.oid = attrelid
         where relnamespace = 'public'::regnamespace and relkind = 'r' and attnum > 0 order by relname, attnum`
      : `select table_name, column_name, concat(column_type) from information_schema.columns
         where table_schema = database() order by table_name, ordinal_position`,
  )
}

/** A select of the whole numbers `n` from 1 to `count`, which every server reads. */
export function numbers(count: number): string {
  const digits =
    '(select 0 as d union all select 1 union all select 2 union all select 3 union all select 4 union all select 5 union all select 6 union all select 7 union all select 8 union all select 9)'
  const places = Array.from(String(count - 1), (_, place) => place)
  const sum = places.map((place) => `d${place}.d * ${10 ** place}`).join(' + ')
  const tables = places.map((place) => `${digits} as d${place}`).join(', ')
  return `(select ${sum} + 1 as n from ${tables} where ${sum} < ${count}) as numbers`
}

/** The same database, reached as a new user who has only `rights` on each of `tables`. */
export async function withRights(
  database: ScratchDatabase,
  rights: string,
  tables: readonly string[],
  password = 'limited-pw',
): Promise<Place & { readonly url: string }> {
  const user = `user_${crypto.randomUUID().slice(0, 8)}`
  const postgres = isPostgres(database)
  await database.sql(`create user ${user} ${postgres ? 'password' : 'identified by'} '${password}';
    ${tables.map((table) => `grant ${rights} on ${table} to ${user};`).join('\n')}`)
  onTestFinished(async () => void (await database.sql(`${postgres ? `drop owned by ${user};` : ''} drop user ${user}`)))
  const { connector, options } = database.connection
  return {
    connection: { connector, options: { ...options, user, password } },
    url: Object.assign(new URL(database.url), { username: user, password }).href,
  }
}
