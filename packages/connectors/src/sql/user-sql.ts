import type { LoadKey, TableLoad } from '@penstock/core'
import type { Dialect, SqlSession } from './dialect.ts'

export function hasUserSql({ sqlBefore, sqlAfter }: TableLoad): boolean {
  return Boolean(sqlBefore?.length) || Boolean(sqlAfter?.length)
}

/** Runs a table's own statements within the open transaction. The session must not be used again afterwards. */
export async function runUserSql(
  { sink, text }: Dialect,
  session: SqlSession,
  load: LoadKey,
  statements: readonly string[] = [],
): Promise<void> {
  if (statements.length === 0) return
  for (const statement of sink.beforeUserSql) await session.execute(statement)
  for (const statement of statements) await session.query(statement.replace(/@table\b/g, () => text.table(load.table)))
}
