// Moves staged rows into existing tables, inside the caller's transaction.
import type { TableLoad } from '@penstock/core'
import { refuseAmbiguousKeys } from './ambiguous-keys.ts'
import type { Merge, SqlSession, SqlText } from './dialect.ts'
import { checkReferences, refuseLostParents, stillReferenced } from './references.ts'
import type { SqlTarget } from './target.ts'

export interface Staged {
  readonly load: TableLoad
  /** The quoted table that holds its rows. */
  readonly rows: string
}

/** Whether some row may point at one that only arrives later. */
function pointsForward(loads: readonly TableLoad[]): boolean {
  return loads.some(({ target }, i) =>
    target.foreignKeys.some(
      (key) => !key.referencedSchema && loads.slice(i).some(({ table }) => table === key.referencedTable),
    ),
  )
}

/** Whether rows can go straight into the table, with no merge. */
export async function loadsInPlace(target: SqlTarget, session: SqlSession, load: TableLoad): Promise<boolean> {
  if (load.mode === 'upsert' || (pointsForward([load]) && target.dialect.sink.uncheckedTogether)) return false
  return load.mode === 'append' || (await stillReferenced(target, session, [load])).size === 0
}

function scopeOf({ dialect: { text } }: SqlTarget, { scope }: TableLoad): string {
  return scope ? `t.${text.quote(scope.column)} = ${text.literal(scope.value)}` : '1 = 1'
}

/** A delete, unlike a truncate, lets readers go on seeing the old rows until the commit. */
function clearStatement(target: SqlTarget, load: TableLoad): string {
  return target.dialect.sink.deleteWhere(load.target, scopeOf(target, load))
}

export async function clearForOverwrite(target: SqlTarget, session: SqlSession, load: TableLoad): Promise<void> {
  await target.dialect.sink.executeDelete(session, clearStatement(target, load))
}

export function matchOn({ quote }: SqlText, keys: readonly string[]): string {
  return keys.map((key) => `t.${quote(key)} = s.${quote(key)}`).join(' and ')
}

/** One row per key: the latest. One that has no cursor, or may not be its key's latest, yields to a later one in the target. */
function latestRows({ dialect: { text } }: SqlTarget, { load, rows }: Staged, keys: readonly string[]): string {
  const list = (names: readonly string[]): string => names.map(text.quote).join(', ')
  const latest = load.repeatedKeys?.latestBy === undefined ? undefined : text.quote(load.repeatedKeys.latestBy)
  const order = latest ? `order by ${latest} is null, ${latest} desc` : ''
  const isLater = `${load.repeatedKeys?.partial ? `t.${latest} > s.${latest} or ` : ''}(s.${latest} is null and t.${latest} is not null)`
  const notOlder = `where not exists (select 1 from ${text.ownRows(load.target)} as t where ${matchOn(text, keys)} and (${isLater}))`
  const ranked = `select ${list(load.columns)}, row_number() over (partition by ${list(keys)} ${order}) as _penstock_rank
                  from ${rows} as s ${latest && load.mode === 'upsert' ? notOlder : ''}`
  return `(select ${list(load.columns)} from (${ranked}) as ranked where _penstock_rank = 1)`
}

function mergeOf(target: SqlTarget, staged: Staged, keys: readonly string[]): Merge {
  const { load } = staged
  const rows = load.repeatedKeys ? latestRows(target, staged, keys) : staged.rows
  const match = matchOn(target.dialect.text, keys)
  return { target: load.target, rows, columns: load.columns, keys, match, scope: scopeOf(target, load) }
}

function insertStatement({ dialect }: SqlTarget, merge: Merge): string {
  const { quote, table } = dialect.text
  const values = merge.columns.map((name) => `s.${quote(name)}`).join(', ')
  return `insert into ${table(merge.target.name)} (${merge.columns.map(quote).join(', ')}) ${dialect.sink.insertOptions}
          select ${values} from ${merge.rows} as s`
}

/** Updates come first, since they may free a unique value that a new row takes. */
function upsertStatements(target: SqlTarget, merge: Merge): string[] {
  const { sink, text } = target.dialect
  const insert = insertStatement(target, merge)
  const clause = sink.upsertClause(merge)
  if (clause) return [`${insert} ${clause}`]
  const insertNew = `${insert} where not exists (select 1 from ${text.ownRows(merge.target)} as t where ${merge.match})`
  return merge.columns.length > merge.keys.length ? [sink.updateMatching(merge), insertNew] : [insertNew]
}

/**
 * `staged` lists parents first. Overwrite empties a table and fills it, unless rows elsewhere still refer to it:
 * then it is merged by key, so that nothing cascades.
 */
async function applyInOrder(target: SqlTarget, session: SqlSession, staged: readonly Staged[]): Promise<void> {
  const { sink } = target.dialect
  const loads = staged.map(({ load }) => load)
  const overwritten = loads.filter(({ mode }) => mode === 'overwrite')
  const keptKeys = await stillReferenced(target, session, overwritten)
  const steps = staged.map((item) => {
    const kept = keptKeys.get(item.load.table)
    return { load: item.load, kept, merge: mergeOf(target, item, kept ?? item.load.keys) }
  })
  const together = pointsForward(loads)
  const run = async (statements: readonly string[], isDelete: boolean): Promise<void> => {
    if (together && statements.length > 0) return sink.executeTogether(session, statements)
    for (const statement of statements)
      await (isDelete ? sink.executeDelete(session, statement) : session.execute(statement))
  }
  const merged = steps.filter(({ kept }) => kept).toReversed()

  for (const { load, kept, merge } of steps)
    if (kept || load.mode === 'upsert') await refuseAmbiguousKeys(target, session, merge)
  for (const { merge } of merged) await refuseLostParents(target, session, merge, 'before-update')
  const cleared = overwritten.filter(({ table }) => !keptKeys.has(table)).toReversed()
  await run(
    cleared.map((load) => clearStatement(target, load)),
    true,
  )
  const fill = steps.flatMap(({ load, kept, merge }) =>
    kept || load.mode === 'upsert' ? upsertStatements(target, merge) : [insertStatement(target, merge)],
  )
  await run(fill, false)
  for (const { merge } of merged) {
    await refuseLostParents(target, session, merge, 'before-delete')
    const isMissing = `${merge.scope} and not exists (select 1 from ${merge.rows} as s where ${merge.match})`
    await sink.executeDelete(session, sink.deleteWhere(merge.target, isMissing))
  }
  if (together && sink.uncheckedTogether) for (const load of loads) await checkReferences(target, session, load.target)
}

export function applyStaged(target: SqlTarget, session: SqlSession, staged: readonly Staged[]): Promise<void> {
  const columns = staged.flatMap(({ load }) => load.target.columns)
  return session.keepingInstants(columns, () => applyInOrder(target, session, staged))
}
