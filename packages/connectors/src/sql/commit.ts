// Lands staged rows together with their commit record.
import {
  PenstockError,
  say,
  type FinishedLoad,
  type LoadKey,
  type Receipt,
  type TableLoad,
  type TableSchema,
} from '@penstock/core'
import { applyStaged } from './apply.ts'
import type { SqlSession } from './dialect.ts'
import { commitRecord, stagingName, thinnedName } from './ledger.ts'
import { lockTask } from './locks.ts'
import type { SqlTarget } from './target.ts'
import { runUserSql } from './user-sql.ts'

/** Into tables that exist, in one transaction. */
export async function commitStaged(
  target: SqlTarget,
  session: SqlSession,
  loads: readonly FinishedLoad[],
): Promise<void> {
  const { dialect, ledger } = target
  await dialect.sink.begin(session, true)
  for (const { load } of loads) await runUserSql(dialect, session, load, load.sqlBefore)
  await applyStaged(
    target,
    session,
    loads.map(({ load }) => ({ load, rows: dialect.text.table(stagingName(load.id)) })),
  )
  for (const { load, receipt } of loads) await ledger?.mark(session, load, commitRecord(load, receipt))
  // After the record, so that a statement which commits by itself takes the record with it.
  for (const { load } of loads) await runUserSql(dialect, session, load, load.sqlAfter)
  await session.execute('commit')
}

/** Copies one row per key into a second staging table, and returns its name. */
async function thinOut(target: SqlTarget, session: SqlSession, load: TableLoad): Promise<string> {
  const { sink, text } = target.dialect
  const name = thinnedName(load.id)
  await session.execute(`drop table if exists ${text.table(name)}`)
  for (const statement of sink.createStaging(name, load, 'new-table')) await session.execute(statement)
  const into: TableLoad = { ...load, mode: 'append', target: { ...load.target, name } }
  await applyStaged(target, session, [{ load: into, rows: text.table(stagingName(load.id)) }])
  return name
}

function withZeroDatesAllowed({ load, receipt }: FinishedLoad): TableSchema {
  const columns = load.target.columns.map((column) =>
    load.zeroDateColumns.includes(column.name) && receipt.zeroDates[column.name]
      ? { ...column, nullable: true }
      : column,
  )
  return { ...load.target, columns }
}

async function refuseIfReferenced(target: SqlTarget, session: SqlSession, table: string): Promise<void> {
  const key = (await target.keysInto(session, table)).find(
    (candidate) => candidate.table !== table || candidate.tableSchema,
  )
  if (!key) return
  throw new PenstockError(
    'server',
    say(
      `"${table}" cannot be recreated, since "${key.table}" has a foreign key to it.`,
      `“${key.table}”有外键引用“${table}”，因此无法重建该表。`,
    ),
    say('Use the overwrite mode instead.', '请改用覆盖模式。'),
  )
}

/** As a new table: its keys are built, and it takes its name. */
export async function publishTable(target: SqlTarget, session: SqlSession, finished: FinishedLoad): Promise<void> {
  const { dialect, ledger } = target
  const { load, receipt } = finished
  if (load.replace) await refuseIfReferenced(target, session, load.table)
  const staging = load.repeatedKeys ? await thinOut(target, session, load) : stagingName(load.id)
  const table = withZeroDatesAllowed(finished)
  await dialect.sink.buildKeys(session, staging, table)
  await dialect.sink.begin(session, true)
  await ledger?.mark(session, load, commitRecord(load, receipt, dialect.sink.transactionalDdl ? undefined : staging))
  for (const statement of dialect.sink.publish(staging, table, load)) await session.execute(statement)
  if (dialect.sink.transactionalDdl) await runUserSql(dialect, session, load, load.sqlAfter)
  await session.execute('commit')
  if (!dialect.sink.transactionalDdl && load.sqlAfter?.length) await runDueSql(target, load, receipt)
}

/** The statements that follow a rename which committed by itself. They have a record of their own. */
export async function runDueSql({ dialect, ledger, pool }: SqlTarget, key: LoadKey, receipt: Receipt): Promise<void> {
  const session = await pool.acquire()
  try {
    await lockTask(dialect, session, key, 0)
    await dialect.sink.begin(session, true)
    await ledger?.mark(session, key, commitRecord(key, receipt))
    await runUserSql(dialect, session, key, key.sqlAfter)
    await session.execute('commit')
  } finally {
    pool.discard(session)
  }
}
