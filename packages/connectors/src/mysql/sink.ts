import { hasCode, type ColumnSchema } from '@penstock/core'
import { sameColumns } from '../sql/catalog-rows.ts'
import { scratchColumns } from '../sql/design.ts'
import type { Merge, SinkDialect, SqlSession, SqlText } from '../sql/dialect.ts'
import { replacedName } from '../sql/ledger.ts'
import { incomingKeys } from './catalog.ts'
import { addKeys, columnDefinition, createTable, mysqlDesigner } from './design.ts'
import { DUPLICATE_KEY_NAME, NO_SUCH_THREAD } from './errors.ts'
import type { MysqlSession } from './session.ts'
import { literal, quote } from './text.ts'

export function kill(session: MysqlSession, id: string): Promise<void> {
  return session.executeUnless(NO_SUCH_THREAD, `kill ${Number(id)}`)
}

async function withoutKeyChecks(session: SqlSession, statements: readonly string[]): Promise<void> {
  await session.execute('set foreign_key_checks = 0')
  try {
    for (const statement of statements) await session.execute(statement)
  } catch (error) {
    if (hasCode(error, 'rejected')) await session.execute('set foreign_key_checks = 1')
    throw error
  }
  await session.execute('set foreign_key_checks = 1')
}

/** The keys are set too: a collation may match two spellings of one. */
function assignments({ columns }: Merge, target: string): string {
  return columns.map((name) => `${target}.${quote(name)} = s.${quote(name)}`).join(', ')
}

/** MODIFY drops whatever it does not restate, such as a default, so it starts from the column's present definition. */
function redefine(createStatement: string, old: ColumnSchema, { name, nativeType, nullable }: ColumnSchema): string {
  const names = [quote(name), `"${name.replaceAll('"', '""')}"`]
  const lines = createStatement.split('\n').map((line) => line.trim().replace(/,$/, ''))
  const rest = lines.flatMap((line) =>
    names.flatMap((quoted) => (line.startsWith(`${quoted} `) ? [line.slice(quoted.length + 1)] : [])),
  )[0]
  if (rest === undefined) return columnDefinition({ ...old, nativeType, nullable })
  const [type, options] = rest.startsWith(old.nativeType) ? [nativeType, rest.slice(old.nativeType.length)] : ['', rest]
  return `${quote(name)} ${type}${nullable && !old.nullable ? options.replace(' NOT NULL', ' NULL') : options}`
}

export function mysqlSink(text: SqlText): SinkDialect<MysqlSession> {
  return {
    designTable: mysqlDesigner(text),
    createStaging(name, { target, columns }, kind) {
      const what = kind === 'temporary' ? `TEMPORARY TABLE ${quote(name)}` : `TABLE ${text.table(name)}`
      return [
        createTable(what, kind === 'new-table' ? target : { columns: scratchColumns(target, columns), primaryKey: [] }),
      ]
    },
    dropTemporary: (name) => `drop temporary table ${quote(name)}`,
    async buildKeys(session, staging, table) {
      for (const statement of addKeys(text.table(staging), table))
        await session.executeUnless(DUPLICATE_KEY_NAME, statement)
    },
    publish(staging, table, { id, replace }) {
      const name = text.table(table.name)
      return [
        `rename table ${replace ? `${name} to ${text.table(replacedName(id))}, ` : ''}${text.table(staging)} to ${name}`,
      ]
    },
    async alterTable(session, table, columns) {
      const [[, definition] = []] = await session.query(`show create table ${text.table(table.name)}`)
      const changes = columns.map((column) => {
        const old = table.columns.find(({ name }) => name === column.name)
        return old ? `modify ${redefine(String(definition), old, column)}` : `add ${columnDefinition(column)}`
      })
      return [`alter table ${text.table(table.name)} ${changes.join(', ')}`]
    },
    beforeUserSql: ['set autocommit = 0'],
    transactionalDdl: false,
    createNamespace: `create database if not exists ${quote(text.namespace)} character set utf8mb4`,
    ledgerOptions: 'engine = InnoDB default charset = utf8mb4 collate = utf8mb4_bin',
    async begin(session) {
      await session.execute('start transaction')
    },

    tryLock: (name) => `get_lock(${literal(`penstock ${name}`)}, 0)`,
    unlockAll: 'do release_all_locks()',
    lockWholeTable: (table) => ['set lock_wait_timeout = 1, wait_timeout = 3', `lock tables ${table} write`],
    async evict(session, names) {
      const [users = []] = await session.query(
        `select ${names.map((name) => `is_used_lock(${literal(`penstock ${name}`)})`).join(', ')}`,
      )
      const others = users.filter((id) => id !== null && id !== session.id)
      for (const id of others) await kill(session, String(id))
      return others.length
    },

    incomingKeys: (session) => incomingKeys(session, text.namespace),
    insertOptions: '',
    updateMatching: (merge) =>
      `update ${merge.rows} as s join ${text.table(merge.target.name)} as t on ${merge.match} set ${assignments(merge, 't')}`,
    deleteWhere: (table, condition) => `delete t from ${text.table(table.name)} as t where ${condition}`,
    fingerprint(columns, alias) {
      // A FLOAT's own text has only six digits.
      const exact = columns.map(({ name, type }) => `${alias}.${quote(name)}${type.kind === 'float' ? ' + 0e0' : ''}`)
      return `unhex(sha2(concat_ws(',', ${exact.map((value) => `ifnull(sha2(${value}, 256), '')`).join(', ')}), 256))`
    },
    upsertClause(merge) {
      // The clause fires on any unique key, so with a second one it could overwrite an unrelated row.
      const { target, keys } = merge
      const unique = [target.primaryKey, ...target.uniqueKeys].filter((key) => key.length > 0)
      if (unique.length !== 1 || !sameColumns(unique[0]!, keys)) return undefined
      return `on duplicate key update ${assignments(merge, text.table(target.name))}`
    },
    executeTogether: withoutKeyChecks,
    executeDelete: (session, statement) => withoutKeyChecks(session, [statement]),
    uncheckedTogether: true,
  }
}
