import type { TableLoad } from '@penstock/core'
import { matchOn } from './apply.ts'
import { sameColumns } from './catalog-rows.ts'
import type { SqlSession } from './dialect.ts'
import { stagingName } from './ledger.ts'
import { refuseReferenced } from './references.ts'
import { columnOf } from './select.ts'
import type { SqlTarget } from './target.ts'

/** The temporary table that holds the rows to delete. */
export function removedName(loadId: string): string {
  return `${stagingName(loadId)}_gone`
}

async function deleteMatches(
  target: SqlTarget,
  session: SqlSession,
  load: TableLoad,
  columns: readonly string[],
): Promise<void> {
  const { sink, text } = target.dialect
  const table = load.target
  const removed = text.quote(removedName(load.id))
  const deleteWhere = async (condition: string): Promise<void> => {
    await refuseReferenced(target, session, table.name, condition)
    await sink.executeDelete(session, sink.deleteWhere(table, condition))
  }
  const isUnique = [table.primaryKey, ...table.uniqueKeys].some((key) => key.length > 0 && sameColumns(key, load.keys))
  if (isUnique && load.keys.every((name) => !columnOf(table, name).nullable)) {
    return deleteWhere(`exists (select 1 from ${removed} as s where ${matchOn(text, load.keys)})`)
  }

  // Equal rows cannot be told apart, so all of them go, and as many as should stay are put back.
  const print = (alias: string): string =>
    sink.fingerprint(
      columns.map((name) => columnOf(table, name)),
      alias,
    )
  const kept = text.quote(`${stagingName(load.id)}_kept`)
  const all = table.columns.filter(({ generated }) => !generated).map(({ name }) => text.quote(name))
  await session.execute(
    `create temporary table ${kept} as select ${all.join(', ')} from (
       select ${all.map((name) => `t.${name}`).join(', ')}, gone.copies as _penstock_copies,
         row_number() over (partition by gone.fingerprint) as _penstock_rank
       from ${text.ownRows(table)} as t
         join (select ${print('s')} as fingerprint, count(*) as copies from ${removed} as s group by 1) as gone
           on gone.fingerprint = ${print('t')}) as ranked
     where _penstock_rank > _penstock_copies`,
  )
  await deleteWhere(`${print('t')} in (select ${print('s')} from ${removed} as s)`)
  await session.execute(
    `insert into ${text.table(table.name)} (${all.join(', ')}) ${sink.insertOptions} select ${all.join(', ')} from ${kept}`,
  )
}

/** Deletes one row of the target for each row of the temporary table. */
export function removeRows(
  target: SqlTarget,
  session: SqlSession,
  load: TableLoad,
  columns: readonly string[],
): Promise<void> {
  return session.keepingInstants(load.target.columns, () => deleteMatches(target, session, load, columns))
}
