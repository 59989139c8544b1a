// Which of a target's rows are a unit's own, where several sources feed one table.
import { findByName, textsOf, type Range, type StateReader } from '@penstock/core'
import { Conformer } from '../conform/conformer.ts'
import { constantFields, steadyConstants, type TableMemories } from '../state/table-memory.ts'
import { isIncremental, type Unit } from './units.ts'

const COMPARABLE = new Set(['text', 'int', 'decimal', 'date', 'boolean', 'timestamp'])

/** Tags each unit with the constants that tell its rows apart: those in the key, those that name its partition, and those that never change. */
export function withTags(units: readonly Unit[], memories: TableMemories<StateReader>): Promise<Unit[]> {
  return Promise.all(
    units.map(async (unit) => {
      const { existing, settings } = unit
      const keys = settings.keys ?? [...(existing?.primaryKey ?? []), ...(existing?.uniqueKeys.flat() ?? [])]
      const inKey = (settings.fields ?? []).flatMap(({ target, constant }) =>
        typeof constant === 'string' && keys.includes(target) ? [[target, constant] as const] : [],
      )
      // An incremental table's rows lie in the partitions of all its runs.
      const named = isIncremental(unit) ? {} : namedPartition(unit)
      const steady = steadyConstants(unit, await memories.get(unit))
      return { ...unit, tags: { ...steady, ...Object.fromEntries(inKey), ...named } }
    }),
  )
}

export function shardRanges({ shard }: Unit): Range[] {
  return shard ? [{ column: shard.column, oneOf: [shard.value] }] : []
}

/** The partition keys that have one value in all of the unit's rows. */
export function namedPartition({ partitions, settings, existing }: Unit): Record<string, string> {
  const keys = existing?.partitionKeys?.map((name) => ({ name })) ?? []
  const named = constantFields({ partitions, settings }).filter(({ target }) => findByName(keys, target))
  return Object.fromEntries(named.map(({ target, constant }) => [target, constant]))
}

/** The target's rows of the unit's shard that carry its tags. */
export function ownRanges(unit: Unit, tags = unit.tags ?? {}): Range[] {
  const tagged = Object.entries(tags).flatMap(([name, constant]) => {
    const target = findByName(unit.existing?.columns ?? [], name)
    if (!target || !COMPARABLE.has(target.type.kind) || target.limits?.respells) return []
    const field = { target, constant, round: true, required: false, nullsZeroDates: false }
    const [column] = new Conformer([field], 'UTC').conform({ length: 1, columns: [] }).batch.columns
    const oneOf = textsOf(column!).filter((text) => text !== null)
    return oneOf.length > 0 ? [{ column: target.name, oneOf }] : []
  })
  return [...shardRanges(unit), ...tagged]
}
