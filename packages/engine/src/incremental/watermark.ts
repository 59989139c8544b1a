import { PenstockError, say, type Range, type Source, type TableMapping } from '@penstock/core'
import { ownRanges } from '../plan/own-rows.ts'
import type { Unit } from '../plan/units.ts'
import type { CursorState } from '../state/cursor-states.ts'
import { greatest, type Cursor } from './cursor.ts'

/** The target, read through its source side. */
export function targetReader({ into }: Unit): Source {
  if (into.source) return into.source
  const { title } = into.manifest
  throw new PenstockError(
    'invalid',
    say(`${title} cannot be read back, which this needs.`, `此操作需要读取目标，而 ${title} 不支持读取。`),
  )
}

export async function targetHasRows(unit: Unit, where: readonly Range[] = ownRanges(unit)): Promise<boolean> {
  const { existing } = unit
  if (!existing) return false
  const columns = existing.columns.slice(0, 1).map(({ name }) => name)
  const read = targetReader(unit).read({ relation: { schema: existing }, columns, where, limit: 1 })
  return (await Array.fromAsync(read)).length > 0
}

/** The target's greatest cursor that is not above a source value. */
export function greatestInTarget(
  unit: Unit,
  { target }: TableMapping,
  cursor: Cursor,
  through: string | undefined,
): Promise<string | undefined> {
  return greatest(targetReader(unit), { schema: target }, cursor.target, ownRanges(unit), cursor.toTarget(through))
}

/** A cursor above the bound proves nothing: it may be a row dated in the future, or one of a run that was cut short. */
export async function watermarkOf(
  unit: Unit,
  mapping: TableMapping,
  cursor: Cursor,
  { bound }: CursorState,
): Promise<string | undefined> {
  // A bound that the cursor's type no longer reads is as good as none.
  const value = bound === undefined ? undefined : cursor.parse(bound)
  return mapping.exists && value !== undefined ? greatestInTarget(unit, mapping, cursor, value) : undefined
}
