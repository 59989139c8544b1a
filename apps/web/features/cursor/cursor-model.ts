import { findByName, type CursorChoices, type SourceNode, type SourceTable } from '@penstock/core'
import type { PlannedTable } from '../route/planned-tables.ts'
import { hasSettings } from '../route/route-edits.ts'

export interface CursorRow {
  readonly table: PlannedTable
  readonly choices: CursorChoices
  /** Its own cursor, or else the one for all tables. */
  readonly cursor: string | undefined
  /** Absent when it has no cursor, or names a column that cannot be one. */
  readonly column: CursorChoices['columns'][number] | undefined
}

export type CursorChanges = Pick<SourceTable, 'cursor' | 'lookback'>

export function cursorRows(
  source: SourceNode,
  tables: readonly PlannedTable[],
  answers: readonly CursorChoices[],
): CursorRow[] {
  const byTable = new Map(answers.map((choices) => [choices.table, choices]))
  return tables.map((table) => {
    const choices = byTable.get(table.name) ?? { table: table.name, columns: [] }
    const cursor = table.reading.cursor ?? source.cursor
    return { table, choices, cursor, column: cursor === undefined ? undefined : findByName(choices.columns, cursor) }
  })
}

/** Each name with how often it occurs, the commonest first. */
export function byFrequency(names: readonly string[]): [name: string, count: number][] {
  return [...Map.groupBy(names, (name) => name)]
    .map(([name, uses]): [string, number] => [name, uses.length])
    .toSorted((one, other) => other[1] - one[1])
}

/** Changes many tables in one pass. A whole-database job lists only those that need more than the defaults. */
export function withCursors(
  source: SourceNode,
  rows: readonly CursorRow[],
  changesOf: (row: CursorRow) => CursorChanges,
): SourceNode {
  const tables = new Map(source.tables.map((table) => [table.name, table]))
  for (const row of rows) {
    const { name, kind, reading, missing } = row.table
    const entry = { ...reading, ...changesOf(row) }
    if (source.allTables && kind === 'table' && !missing && !hasSettings(entry)) tables.delete(name)
    else tables.set(name, entry)
  }
  return { ...source, tables: [...tables.values()] }
}

/** Tables that lack the column keep a cursor of their own. */
export function withCursorForAll(source: SourceNode, rows: readonly CursorRow[], cursor?: string): SourceNode {
  const able = rows.filter(({ choices }) => cursor !== undefined && findByName(choices.columns, cursor))
  return withCursors(
    { ...source, cursor },
    able.filter(({ table }) => table.reading.cursor),
    ({ table, column, choices }) => ({
      cursor: undefined,
      // A lookback means nothing in another unit.
      lookback: column?.unit === findByName(choices.columns, cursor ?? '')?.unit ? table.reading.lookback : undefined,
    }),
  )
}

export function awaitsSuggestion({ column, choices }: CursorRow): boolean {
  return !column && choices.suggested !== undefined
}

/** Fills in the tables that have no usable cursor. A whole database also gets the commonest as its default. */
export function withSuggestions(source: SourceNode, rows: readonly CursorRow[]): SourceNode {
  const open = rows.filter(awaitsSuggestion)
  const commonest = byFrequency(open.flatMap(({ choices }) => choices.suggested ?? []))[0]?.[0]
  const cursor = source.cursor ?? (source.allTables ? commonest : undefined)
  return withCursors({ ...source, cursor }, open, ({ choices: { suggested } }) => ({
    cursor: suggested === cursor ? undefined : suggested,
  }))
}
