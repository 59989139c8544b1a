/** Below this, a second connection costs more than it saves. */
const LEAST_ROWS_PER_SPLIT = 100_000
/** Bounds the work that a crash can undo. */
const MOST_ROWS_PER_SPLIT = 2_500_000
const MOST_SPLITS = 256

/** The row counts above are for a table of about this many columns. */
const USUAL_COLUMNS = 12

/** `staged` says that rows pass through staging anyway; otherwise one task spares them a second write. */
export function splitCount(rowCount: number, columns: number, parallelism: number, staged: boolean): number {
  const rows = rowCount * Math.max(1, columns / USUAL_COLUMNS)
  if (!staged && rows <= MOST_ROWS_PER_SPLIT) return 1
  const rounds = Math.ceil(rows / MOST_ROWS_PER_SPLIT / parallelism)
  return Math.max(1, Math.min(rounds * parallelism, Math.floor(rows / LEAST_ROWS_PER_SPLIT), MOST_SPLITS))
}
