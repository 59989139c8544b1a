// Which of a target's rows are a unit's own, where several sources feed one table.
import { findByName, textsOf, type Range, type StateReader } from '@penstock/core'
import { Conformer } from '../conform/conformer.ts'
import { steadyConstants, type TableMemories } from '../state/table-memory.ts'
import type { Unit } from './units.ts'

const COMPARABLE = new Set(['text', 'int', 'decimal', 'date', 'boolean', 'timestamp'])

/** Tags each unit with the constants that tell its rows apart: those in the key, and those that never change. */
export function withTags(units: readonly Unit[], memories: TableMemories<StateReader>): Promise<Unit[]> {
  return Promise.all(
    units.map(async (unit) => {
      const { existing, settings } = unit
      const keys = settings.keys ?? [...(existing?.primaryKey ?? []), ...(existing?.uniqueKeys.flat() ?? [])]
      const inKey = (settings.fields ?? []).flatMap(({ target, constant }) =>
        typeof constant === 'string' && keys.includes(target) ? [[target, constant] as const] : [],
      )
      return { ...unit, tags: { ...steadyConstants(unit, await memories.get(unit)), ...Object.fromEntries(inKey) } }
    }),
  )
}

export function shardRanges({ shard }: Unit): Range[] {
  return shard ? [{ column: shard.column, oneOf: [shard.value] }] : []
}

/** The target's rows of the unit's shard that carry its tags. */
export function ownRanges(unit: Unit): Range[] {
  const tagged = Object.entries(unit.tags ?? {}).flatMap(([name, constant]) => {
    const target = findByName(unit.existing?.columns ?? [], name)
    if (!target || !COMPARABLE.has(target.type.kind) || target.limits?.respells) return []
    const field = { target, constant, round: true, required: false, nullsZeroDates: false }
    const [column] = new Conformer([field], 'UTC').conform({ length: 1, columns: [] }).batch.columns
    const oneOf = textsOf(column!).filter((text) => text !== null)
    return oneOf.length > 0 ? [{ column: target.name, oneOf }] : []
  })
  return [...shardRanges(unit), ...tagged]
}
