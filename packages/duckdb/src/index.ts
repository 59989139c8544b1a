import type { Duck, DuckSettings } from './contract.ts'

export { BatchFile, type Spooled } from './batch-file.ts'
export { beyondSql } from './beyond-sql.ts'
export { carriedList } from './carried.ts'
export type * from './contract.ts'
export { stopQueries } from './ending.ts'
export { spanIn, SqlError } from './errors.ts'
export { endOfPiece } from './pieces.ts'
export { rowNumbers } from './row-numbers.ts'
export { quoteName, quoteText, sqlType } from './sql-text.ts'
export { functionName, nodesOf } from './syntax.ts'

/** DuckDB itself is loaded here, and by nothing else that this package exports. */
export async function openDuck(settings: DuckSettings): Promise<Duck> {
  const { Database } = await import('./database.ts')
  return Database.open(settings)
}
