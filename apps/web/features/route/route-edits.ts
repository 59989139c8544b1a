import type { JobSettings, Route, SinkTable, SourceTable } from '@penstock/core'

/** What the editors of one source and its sink take, whether a wizard or a canvas holds them. */
export interface RouteEditorProps {
  readonly route: Route
  readonly settings: JobSettings
  readonly onChange: (route: Route) => void
}

export function hasSettings(entry: SourceTable | SinkTable): boolean {
  return Object.values(entry).filter((value) => value !== undefined).length > 1
}

/** `name`, or `name_2` and so on when it is taken in any case. */
export function freeName(name: string, names: readonly string[]): string {
  const taken = new Set(names.map((other) => other.toLowerCase()))
  let candidate = name
  for (let number = 2; taken.has(candidate.toLowerCase()); number++) candidate = `${name}_${number}`
  return candidate
}

/** Puts `entry` in the place of the item that `isOld` finds, or at the end. */
export function replaced<Item>(items: readonly Item[], isOld: (item: Item) => boolean, entry: Item): Item[] {
  const index = items.findIndex(isOld)
  return index < 0 ? [...items, entry] : items.with(index, entry)
}

/** A sink lists only the tables that need more than the defaults, so an emptied entry goes. */
export function withSinkTable(route: Route, source: string, changes: Partial<SinkTable>): Route {
  const isOld = (table: SinkTable): boolean => table.source === source
  const entry = { source, ...route.sink.tables.find(isOld), ...changes }
  return { ...route, sink: { ...route.sink, tables: replaced(route.sink.tables, isOld, entry).filter(hasSettings) } }
}

/** Adds a table, or replaces the one called `oldName`, whose mapping follows it. */
export function withSourceTable(route: Route, table: SourceTable, oldName = table.name): Route {
  const tables = replaced(route.source.tables, ({ name }) => name === oldName, table)
  return withSinkTable({ ...route, source: { ...route.source, tables } }, oldName, { source: table.name })
}

export interface Selection {
  readonly allTables: boolean
  /** Every table, view and query that the job takes. */
  readonly names: ReadonlySet<string>
  /** Those of them that `allTables` brings in without being named. */
  readonly implied: ReadonlySet<string>
}

/** Tables that stay keep their settings; those that go take their mappings with them. */
export function withSelection({ source, sink }: Route, { allTables, names, implied }: Selection): Route {
  const before = new Map(source.tables.map((table) => [table.name, table]))
  const tables = [...names]
    .map((name) => before.get(name) ?? { name })
    .filter((table) => !implied.has(table.name) || hasSettings(table))
  return {
    source: { ...source, allTables, tables },
    sink: { ...sink, tables: sink.tables.filter((table) => names.has(table.source)) },
  }
}
