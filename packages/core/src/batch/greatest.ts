import { isPresent, type Batch } from './column.ts'
import { comparer, extremeRows } from './compare.ts'
import { rowsWhere, takeRows } from './take.ts'

/** By the last column, greatest first, leaving out its NULLs. */
export function topRows(batch: Batch, limit: number): Batch {
  const key = batch.columns.at(-1)!
  if (limit === 1) return takeRows(batch, extremeRows(key)?.slice(1) ?? [])
  const compare = comparer(key, key)
  const rows = rowsWhere(batch.length, (row) => isPresent(key.validity, row))
  return takeRows(batch, rows.sort((a, b) => compare(b, a)).slice(0, limit))
}
