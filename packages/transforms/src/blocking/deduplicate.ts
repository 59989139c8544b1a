import { isNested, type Batch, type ColumnSchema, type TableSchema } from '@penstock/core'
import { followingTable } from '../derive.ts'
import { columnAt } from '../faults.ts'
import type { Planner, Reading, Step } from '../step.ts'
import { asKey, asOperand } from './forms.ts'
import { InputTable } from './input-table.ts'
import { keptRows, withTables } from './query.ts'

async function* read(
  step: Step<'deduplicate'>,
  keys: readonly ColumnSchema[],
  by: ColumnSchema | undefined,
  names: readonly string[],
  reading: Reading,
): AsyncGenerator<Batch> {
  const t = new InputTable(step, 0, 't')
  // Ties go to the first row, and a source's order can depend on the columns that it is asked for: so it is asked for all.
  const all = step.inputs[0]!.table.schema.columns.map(({ name }) => name)
  const rows = t.keep(all, true)
  const groups = [
    ...keys.map(({ name, type }) => t.add(name, asKey(type))),
    ...(step.options.keys.length === 0 ? ['kind'] : []),
  ].join(', ')
  const order =
    by && `${t.add(by.name, asOperand(by, step.zone))} ${step.options.keep === 'greatest' ? 'desc' : 'asc'} nulls last`
  const chosen = order
    ? `select rowid, bytes from t qualify row_number() over (partition by ${groups} order by ${order}, rowid) = 1`
    : `select min(rowid) as rowid, arg_min(bytes, rowid) as bytes from t group by ${groups}`
  for await (const batch of withTables(step, [t], reading, (session) =>
    keptRows(session, 't', rows, `from (${chosen}) t`),
  ))
    yield { ...batch, columns: names.map((name) => batch.columns[all.indexOf(name)]!) }
}

/** The table with a key that its rows now have. It becomes the primary key where there is none and no part may be NULL. */
export function keyedBy(table: TableSchema, keys: readonly ColumnSchema[]): TableSchema {
  // Few targets can index a nested value or JSON.
  if (keys.length === 0 || keys.some(({ type }) => isNested(type) || type.kind === 'json')) return table
  const names = keys.map(({ name }) => name)
  const isPrimary = table.primaryKey.length === 0 && keys.every(({ nullable }) => !nullable)
  return isPrimary ? { ...table, primaryKey: names } : { ...table, uniqueKeys: [...table.uniqueKeys, names] }
}

export const deduplicate: Planner<'deduplicate'> = (step) => {
  const table = step.inputs[0]!.table.schema
  const { options } = step
  const named = [...new Set(options.keys.map((name, i) => columnAt(step, ['keys', i], table, name)))]
  const keys = named.length > 0 ? named : table.columns
  const by = options.by === undefined ? undefined : columnAt(step, ['by'], table, options.by)
  const own = (columns: readonly ColumnSchema[]): Map<string, string> =>
    new Map(columns.map(({ name }) => [name, name]))
  const schema = keyedBy(followingTable(table, table.columns, own(table.columns)), named)
  // A range of any other column would leave out some of a key's rows, and another of them would be kept.
  return { out: { schema, carried: own(keys), read: (names, reading) => read(step, keys, by, names, reading) } }
}
