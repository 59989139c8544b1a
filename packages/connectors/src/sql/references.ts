// Keeps a target's foreign keys true, and keeps an overwrite from reaching other tables through them.
import { PenstockError, say, type ForeignKey, type TableLoad, type TableSchema } from '@penstock/core'
import type { Merge, SqlSession, SqlText } from './dialect.ts'
import type { SqlTarget } from './target.ts'

function joinOn({ quote }: SqlText, key: ForeignKey): string {
  return key.columns.map((column, i) => `c.${quote(column)} = t.${quote(key.referencedColumns[i]!)}`).join(' and ')
}

function wouldReach(table: string, child: string): PenstockError {
  return new PenstockError(
    'server',
    say(
      `Overwriting "${table}" would remove or change rows that "${child}" refers to.`,
      `覆盖“${table}”会删除或修改被“${child}”引用的行。`,
    ),
    say(
      `Overwrite "${child}" in the same job, or use the upsert mode.`,
      `请在同一作业中一并覆盖“${child}”，或改用更新插入模式。`,
    ),
  )
}

/** Of tables overwritten together, those that cannot simply be emptied, each with the columns to merge it by. */
export async function stillReferenced(
  target: SqlTarget,
  session: SqlSession,
  loads: readonly TableLoad[],
): Promise<Map<string, readonly string[]>> {
  const { table: qualified } = target.dialect.text
  const kept = new Map<string, readonly string[]>()
  const isEmptied = (key: ForeignKey): boolean =>
    !key.tableSchema && !kept.has(key.table) && loads.some(({ table }) => table === key.table)
  // A table that is merged keeps its rows, so its own parents must be merged too.
  for (let before = -1; before < kept.size;) {
    before = kept.size
    for (const load of loads.filter(({ table }) => !kept.has(table))) {
      const key = (await target.keysInto(session, load.table)).find((candidate) => !isEmptied(candidate))
      if (!key || (await session.query(`select 1 from ${qualified(load.table)} limit 1`)).length === 0) continue
      const by = [load.target.primaryKey, key.referencedColumns].find(
        (columns) => columns.length > 0 && columns.every((column) => load.columns.includes(column)),
      )
      if (!by) throw wouldReach(load.table, key.table)
      kept.set(load.table, by)
    }
  }
  return kept
}

/** Fails if a row that another table refers to is not among the staged rows, with the same referenced values. */
export async function refuseLostParents(
  target: SqlTarget,
  session: SqlSession,
  merge: Merge,
  when: 'before-update' | 'before-delete',
): Promise<void> {
  const { text } = target.dialect
  const { name } = merge.target
  for (const key of await target.keysInto(session, name)) {
    const others = key.referencedColumns.filter(
      (column) => !merge.keys.includes(column) && merge.columns.includes(column),
    )
    const isSelf = key.table === name && !key.tableSchema
    if (isSelf || (when === 'before-update' && others.length === 0)) continue
    const same = [merge.match, ...others.map((column) => `t.${text.quote(column)} = s.${text.quote(column)}`)]
    const lost = await session.query(
      `select 1 from ${text.table(name)} as t
       where ${merge.scope} and not exists (select 1 from ${merge.rows} as s where ${same.join(' and ')})
         and exists (select 1 from ${text.table(key.table, key.tableSchema)} as c where ${joinOn(text, key)}) limit 1`,
    )
    if (lost.length > 0) throw wouldReach(name, key.table)
  }
}

/** Fails if any row of `table`, aliased `t`, that meets the condition is referred to. */
export async function refuseReferenced(
  target: SqlTarget,
  session: SqlSession,
  table: string,
  condition: string,
): Promise<void> {
  const { text } = target.dialect
  for (const key of await target.keysInto(session, table)) {
    const referenced = await session.query(
      `select 1 from ${text.table(table)} as t where ${condition}
         and exists (select 1 from ${text.table(key.table, key.tableSchema)} as c where ${joinOn(text, key)}) limit 1`,
    )
    if (referenced.length === 0) continue
    throw new PenstockError(
      'server',
      say(
        `Rows of "${key.table}" refer to extra rows of "${table}", so those cannot be deleted.`,
        `“${key.table}”中有行引用了“${table}”的多余行，因此无法删除。`,
      ),
      say(`Delete the extra rows of "${key.table}" first.`, `请先删除“${key.table}”中的多余行。`),
    )
  }
}

/** Does the server's check, for rows that were written with it off. */
export async function checkReferences({ dialect }: SqlTarget, session: SqlSession, table: TableSchema): Promise<void> {
  const { text } = dialect
  for (const key of table.foreignKeys) {
    const columns = key.columns.map((column) => `c.${text.quote(column)}`)
    const [orphan] = await session.query(
      `select ${columns.join(', ')} from ${text.table(table.name)} as c
       where ${columns.map((column) => `${column} is not null`).join(' and ')} and not exists
         (select 1 from ${text.table(key.referencedTable, key.referencedSchema)} as t where ${joinOn(text, key)}) limit 1`,
    )
    if (!orphan) continue
    const row = key.columns.map((column, i) => `${column}=${orphan[i]}`).join(', ')
    throw new PenstockError(
      'rejected',
      say(
        `A row of "${table.name}" (${row}) refers to one that "${key.referencedTable}" lacks, which breaks foreign key "${key.name}".`,
        `“${table.name}”中的一行（${row}）引用了“${key.referencedTable}”中不存在的行，违反外键“${key.name}”。`,
      ),
      say(`Load the missing rows of "${key.referencedTable}" too.`, `请同时同步“${key.referencedTable}”中缺少的行。`),
    )
  }
}
