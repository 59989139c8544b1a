import { isPerTableSql, say, tableIdentity } from '@penstock/core'
import type { Unit } from '../plan/units.ts'
import type { RunContext } from './context.ts'
import { isRepeatable } from './run-group.ts'

/**
 * Skips the tables that a rerun of failed ones would otherwise load again, as it is safe to. For the others the target's
 * own record decides. SQL before the load may have emptied any of them, so with that none is skipped here.
 */
export function withoutLanded(
  units: readonly Unit[],
  landed: readonly string[] = [],
  context: RunContext,
): readonly Unit[] {
  const { progress, journal } = context
  if (!journal.resumed || units.some(({ into }) => !into.node.sqlBefore.every(isPerTableSql))) return units
  const identities = new Set(landed)
  const skipped = new Set(
    units.filter((unit) => isRepeatable(unit, context) && identities.has(tableIdentity(progress.of(unit)))),
  )
  for (const unit of skipped) {
    progress.update(unit, { status: 'skipped' })
    progress.logTable(unit, 'info', say('skipped: it did not fail.', '已跳过：该表没有失败。'))
  }
  return units.filter((unit) => !skipped.has(unit))
}
