// What the rows already in a target mean for a load.
import { hasCode, listNames, PenstockError, say, type TableMapping } from '@penstock/core'
import { targetHasRows } from '../incremental/watermark.ts'
import { namedPartition, ownRanges, shardRanges } from '../plan/own-rows.ts'
import { schemaOf, targetPlace, type Unit } from '../plan/units.ts'
import type { RunContext } from './context.ts'

/** For a load with no cursor. */
export async function checkRowsAlreadyThere(unit: Unit, { progress }: RunContext, first: boolean): Promise<void> {
  const { targetName: name, into } = unit
  const hasRows = (): Promise<boolean> => targetHasRows(unit, ownRanges(unit, namedPartition(unit)))
  if (into.node.mode === 'require-empty' && (await hasRows())) {
    throw new PenstockError(
      'server',
      say(
        `"${name}" is not empty, and this job writes only to empty tables.`,
        `“${name}”不是空表，而此作业只写入空表。`,
      ),
      say('Empty it, or choose another write mode.', '请先清空该表，或选择其他数据添加模式。'),
    )
  }
  if (into.node.mode !== 'append' || !first || unit.from.node.onlyNewFiles) return
  // A row that is written again under its key stays one row.
  if (into.manifest.sink?.idempotent && (unit.existing?.series ?? unit.existing?.primaryKey.length)) return
  // A user who may only insert cannot look.
  if (
    await hasRows().catch((error: unknown) => (hasCode(error, 'denied', 'invalid') ? false : Promise.reject(error)))
  ) {
    progress.logTable(
      unit,
      'warn',
      say(
        `"${name}" is not empty, and append adds every source row to it again.`,
        `“${name}”不是空表，追加模式会再次写入源表的所有数据。`,
      ),
    )
  }
}

/** Rows from before a table was sharded would be loaded again as their shard's. */
export async function refuseUnshardedRows(unit: Unit): Promise<void> {
  const { shard, targetName: name } = unit
  if (!shard || (await targetHasRows(unit, shardRanges(unit)))) return
  if (!(await targetHasRows(unit, [{ column: shard.column, oneOf: [], orNull: true }]))) return
  throw new PenstockError(
    'server',
    say(
      `"${name}" has rows whose "${shard.column}" is NULL, so they belong to no shard.`,
      `“${name}”中有些行的“${shard.column}”为 NULL，不属于任何分片。`,
    ),
    say(
      `Set it to their shard’s value, such as '${shard.value}', or delete them.`,
      `请将其设为所属分片的值（例如 '${shard.value}'），或删除这些行。`,
    ),
  )
}

/** No shard's overwrite or verification reaches the rows of one that is gone. */
export async function warnOfLostShards(units: readonly Unit[], { progress }: RunContext): Promise<void> {
  for (const shards of Map.groupBy(
    units.filter(({ shard }) => shard),
    targetPlace,
  ).values()) {
    const [first] = shards as [Unit]
    if (!shards.every(schemaOf)) continue
    const noneOf = shards.map(({ shard }) => shard!.value)
    if (!(await targetHasRows(first, [{ column: first.shard!.column, noneOf, orNull: true }]).catch(() => false)))
      continue
    const [name, list] = [first.targetName, listNames(noneOf)]
    progress.log(
      'warn',
      say(
        `"${name}" also has rows of shards other than ${list}. They are left as they are.`,
        `“${name}”中还有 ${list} 之外的分片的数据，这些行保持不变。`,
      ),
    )
  }
}

/**
 * With no memory of the table, the columns that it gained after its first rows. NULL in a column that the source
 * requires can only mean that, and columns are added at the end.
 */
export async function guessLateColumns(
  unit: Unit,
  { source, fields, keys, cursorField }: TableMapping,
): Promise<string[][]> {
  const late: string[][] = []
  let certain = 0
  for (const { name, nullable } of unit.existing?.columns.toReversed() ?? []) {
    const from = source.columns.find((column) => column.name === fields.find(({ target }) => target === name)?.source)
    if (!from) continue
    if (!nullable || name === cursorField || keys.includes(name)) break
    if (!(await targetHasRows(unit, [{ column: name, oneOf: [], orNull: true }]))) break
    late.push([name])
    if (!from.nullable) certain = late.length
  }
  return late.slice(0, certain).toReversed()
}
