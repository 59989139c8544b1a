import { findByName, isUniqueOn, listNames, say, type Field, type TableMapping, type TableSchema } from '@penstock/core'
import type { Unit } from '../plan/units.ts'
import type { Findings } from './findings.ts'
import type { PlannedField } from './partitions.ts'

/** The target columns that a source key maps to, if all of it is mapped. */
export function mappedKey(key: readonly string[], fields: readonly PlannedField[]): string[] | undefined {
  const mapped = key.flatMap(
    (name) => fields.find(({ source, datePart }) => source === name && !datePart)?.target ?? [],
  )
  return key.length > 0 && mapped.length === key.length ? mapped : undefined
}

/** Ids may collide between shards, so the shard column leads every key. */
export function withShard({ shard }: Unit, key: readonly string[]): string[] {
  return shard && key.length > 0 && !key.includes(shard.column) ? [shard.column, ...key] : [...key]
}

export function resolveKeys(unit: Unit, source: TableSchema, fields: readonly Field[], findings: Findings): string[] {
  const { existing, settings, into } = unit
  const columns = fields.map(({ target }) => ({ name: target }))
  const isMapped = (key: readonly string[]): boolean => key.length > 0 && key.every((name) => findByName(columns, name))
  const ownKeys = existing ? [existing.primaryKey, ...existing.uniqueKeys] : []
  const own = [...ownKeys, unit.intake?.keys ?? []].find(isMapped)
  const chosen = settings.keys ?? own ?? mappedKey(source.primaryKey, fields) ?? []
  // A time series keeps its shards apart in its own way.
  const keys = own && unit.intake ? [...chosen] : withShard(unit, chosen)
  if (isMapped(keys)) return keys.map((name) => findByName(columns, name)!.name)
  if (keys.length > 0 || into.node.mode === 'upsert') {
    findings.problem(
      keys.length > 0
        ? say(
            `The key (${listNames(keys)}) is not among the mapped fields.`,
            `键（${listNames(keys)}）不在已映射的字段中。`,
          )
        : say('Upsert needs a key, and this table has none.', '更新插入需要键，而该表没有主键。'),
      say('Choose the target columns that identify a row.', '请选择能唯一标识一行的目标字段。'),
    )
  }
  return []
}

/** Whether two source rows can have the same key in the target. */
export function mayRepeatKeys(mapping: TableMapping): boolean {
  return !uniqueTargetKeys(mapping).some((key) => key.every((name) => mapping.keys.includes(name)))
}

/** The source's keys that reach the target unchanged, by their names there. */
export function uniqueTargetKeys({ source, fields }: TableMapping): string[][] {
  const exact = fields.filter(({ round }) => !round)
  return [source.primaryKey, ...source.uniqueKeys]
    .map((key) => mappedKey(key, exact))
    .filter((key) => key !== undefined)
}

/** Whether the target holds one row per key at most. */
export function hasUniqueKey({ target, keys }: TableMapping): boolean {
  return isUniqueOn(target, keys)
}

function checkOwnKey({ target: { name, primaryKey, series }, keys }: TableMapping, findings: Findings): boolean {
  if (primaryKey.length > 0 && keys.toSorted().join() === primaryKey.toSorted().join()) return true
  const list = listNames(primaryKey)
  findings.problem(
    series || !list
      ? say('A time series can only be upserted by device and time.', '时间序列只能按设备和时间更新插入。')
      : say(`"${name}" can only be upserted by its own key.`, `“${name}”只能按其自身的主键更新插入。`),
    list
      ? say(`Make (${list}) the key.`, `请将键设为（${list}）。`)
      : say('Choose its time field, or another write mode.', '请指定时间字段，或选择其他数据添加模式。'),
  )
  return false
}

/** Upsert by the target's own key would fold rows that the source tells apart, unless the user has asked for that. */
export function checkUpsertKey(mapping: TableMapping, { into, settings, intake }: Unit, findings: Findings): void {
  const { source, target, keys, fields } = mapping
  if (intake && into.node.mode === 'upsert' && !checkOwnKey(mapping, findings)) return
  const isUnsure = into.node.mode === 'upsert' && !settings.keys && keys.length > 0 && source.primaryKey.length > 0
  if (!isUnsure || !mayRepeatKeys({ ...mapping, fields: fields.map((field) => ({ ...field, round: false })) })) return
  const [theirs, ours] = [listNames(keys), listNames(source.primaryKey)]
  findings.problem(
    say(
      `The key of "${target.name}" is (${theirs}) but the source’s is (${ours}), so upsert could fold several rows into one.`,
      `“${target.name}”的键是（${theirs}），而源表的键是（${ours}），更新插入可能把多行合并为一行。`,
    ),
    say(
      'Change the target’s key, or choose the key yourself (--key) to keep one row for each.',
      '请修改目标表的键，或手动指定键（--key）以便每个键只保留一行。',
    ),
  )
}
