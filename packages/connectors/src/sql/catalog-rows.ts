import type { TextRow } from './dialect.ts'

/** Catalog rows by the table that their first value names, without that value. */
export function byTable(rows: readonly TextRow[]): (table: string) => TextRow[] {
  const groups = Map.groupBy(rows, ([table]) => table)
  return (table) => groups.get(table)?.map((row) => row.slice(1)) ?? []
}

export function sameColumns(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((name) => b.includes(name))
}
