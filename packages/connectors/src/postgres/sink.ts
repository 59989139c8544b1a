import { sameColumns } from '../sql/catalog-rows.ts'
import { scratchColumns } from '../sql/design.ts'
import type { Merge, SinkDialect, SqlText } from '../sql/dialect.ts'
import { incomingKeys } from './catalog.ts'
import { createTable, finishTable, postgresDesigner } from './design.ts'
import type { PostgresSession } from './session.ts'
import { quote } from './text.ts'

/** An advisory lock's number, from the hex digest that names it. */
function lockNumber(name: string): bigint {
  return BigInt(`0x${name.slice(0, 15)}`)
}

function assignments({ columns, keys }: Merge, from: string): string {
  const changed = columns.filter((name) => !keys.includes(name))
  return changed.map((name) => `${quote(name)} = ${from}.${quote(name)}`).join(', ')
}

export function postgresSink(text: SqlText): SinkDialect<PostgresSession> {
  return {
    designTable: postgresDesigner(text),
    createStaging(name, { target, columns, zeroDateColumns }, kind) {
      if (kind !== 'new-table') {
        const what = kind === 'temporary' ? `TEMPORARY TABLE ${quote(name)}` : `UNLOGGED TABLE ${text.table(name)}`
        return [createTable(what, scratchColumns(target, columns))]
      }
      const relaxed = target.columns.map((column) =>
        zeroDateColumns.includes(column.name) ? { ...column, nullable: true } : column,
      )
      return [createTable(`TABLE ${text.table(name)}`, relaxed)]
    },
    dropTemporary: (name) => `drop table pg_temp.${quote(name)}`,
    // Keys are built in `publish`, after the rename, so that they are named for the real table.
    buildKeys: async () => {},
    publish(staging, table, { zeroDateColumns, replace }) {
      const required = table.columns.filter(({ name, nullable }) => !nullable && zeroDateColumns.includes(name))
      return [
        ...(replace ? [`drop table ${text.table(table.name)}`] : []),
        `alter table ${text.table(staging)} rename to ${quote(table.name)}`,
        ...finishTable(
          text,
          table,
          required.map(({ name }) => `ALTER ${quote(name)} SET NOT NULL`),
        ),
      ]
    },
    transactionalDdl: true,
    async alterTable(_session, table, columns) {
      const changes = columns.flatMap(({ name, nativeType, nullable }) => {
        const old = table.columns.find((column) => column.name === name)
        if (!old) return [`add ${quote(name)} ${nativeType}`]
        return [
          ...(old.nativeType === nativeType ? [] : [`alter ${quote(name)} type ${nativeType}`]),
          ...(nullable && !old.nullable ? [`alter ${quote(name)} drop not null`] : []),
        ]
      })
      const added = columns.filter(({ name }) => !table.columns.some((column) => column.name === name))
      const comments = finishTable(text, {
        ...table,
        columns: added,
        comment: undefined,
        primaryKey: [],
        uniqueKeys: [],
        indexed: [],
      })
      return [`alter table ${text.table(table.name)} ${changes.join(', ')}`, ...comments]
    },
    beforeUserSql: [],
    createNamespace: `create schema if not exists ${quote(text.namespace)}`,
    ledgerOptions: '',
    async begin(session, durable) {
      await session.execute('begin')
      await session.execute(durable ? 'set constraints all deferred' : 'set local synchronous_commit = off')
    },

    tryLock: (name) => `pg_try_advisory_lock(${lockNumber(name)})::int`,
    unlockAll: 'select pg_advisory_unlock_all()',
    lockWholeTable: (table) => [
      'begin',
      `set local idle_in_transaction_session_timeout = '3s'`,
      `lock table ${table} nowait`,
    ],
    async evict(session, names) {
      const holders = await session.query(
        `select pg_terminate_backend(pid) from pg_locks
         where locktype = 'advisory' and objsubid = 1 and granted and pid <> pg_backend_pid()
           and database = (select oid from pg_database where datname = current_database())
           and (classid::bigint << 32 | objid::bigint) in (${names.map(lockNumber).join(', ')})`,
      )
      return holders.length
    },

    incomingKeys: (session) => incomingKeys(session, text.namespace),
    insertOptions: 'overriding system value',
    updateMatching: (merge) =>
      `update ${text.ownRows(merge.target)} as t set ${assignments(merge, 's')} from ${merge.rows} as s where ${merge.match}`,
    deleteWhere: (table, condition) => `delete from ${text.ownRows(table)} as t where ${condition}`,
    fingerprint: (columns, alias) => `row(${columns.map(({ name }) => `${alias}.${quote(name)}`).join(', ')})::text`,
    upsertClause(merge) {
      const { target, keys } = merge
      if (![target.primaryKey, ...target.uniqueKeys].some((key) => sameColumns(key, keys))) return undefined
      const changes = assignments(merge, 'excluded')
      return `on conflict (${keys.map(quote).join(', ')}) do ${changes ? `update set ${changes}` : 'nothing'}`
    },
    async executeTogether(session, statements) {
      // Foreign keys are checked when a statement ends, so these become one.
      await session.execute(`with ${statements.map((sql, i) => `step_${i} as (${sql})`).join(', ')} select 1`)
    },
    // Every role sees every key in the catalog, so none is left to surprise a delete.
    async executeDelete(session, statement) {
      await session.execute(statement)
    },
    uncheckedTogether: false,
  }
}
