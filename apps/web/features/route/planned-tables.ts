import {
  findByName,
  fitName,
  fitsPattern,
  repeatedNames,
  wantedTableName,
  withoutStars,
  type Manifest,
  type NameRules,
  type Route,
  type SinkTable,
  type SourceNode,
  type SourceTable,
  type TableSummary,
} from '@penstock/core'
import { parseFileName } from '@penstock/formats/options'

/** One table of a job as a run would take it now. */
export interface PlannedTable extends TableSummary {
  readonly reading: SourceTable
  readonly writing: SinkTable | undefined
  /** The source does not have it. */
  readonly missing: boolean
  /** The target name asked for. */
  readonly wanted: string
  /** What that becomes: within the target's limits, and spelt like the table that exists. */
  readonly target: string
  /** Unknown until the target's tables are listed. */
  readonly exists: boolean | undefined
  /** Another table has the same target. */
  readonly clashes: boolean
}

export interface Catalogs {
  readonly source: readonly TableSummary[] | undefined
  readonly target: readonly TableSummary[] | undefined
  readonly targetNames?: NameRules
  /** The source has a tree of devices, so a table may be a path that it does not list. */
  readonly takesPaths?: boolean
  /** A table is whatever its options say, so none is missing. */
  readonly definesTables?: boolean
  readonly takesFiles?: boolean
  /** Fills parameters into a name. */
  readonly fill?: (name: string) => string
}

export function columnNamesOf({ names, columnNames = names }: Manifest): NameRules {
  return columnNames
}

/** What taking all of a source's tables is called. */
export function wholeOf({ levels }: Manifest): 'wholeFolder' | 'wholeDatabase' {
  return levels.includes('folder') ? 'wholeFolder' : 'wholeDatabase'
}

/** It says itself what it reads, so its name need not be one of the source's. */
export function isDefined({ query, pattern, options }: SourceTable): boolean {
  return Boolean(query ?? pattern ?? options?.['path'])
}

export function isSeriesPath(name: string): boolean {
  return name.startsWith('root.') || name.includes('*')
}

/** Core's `findByName`, given only the few candidates that could match. */
export function nameFinder<Item extends { readonly name: string }>(
  items: readonly Item[],
): (name: string) => Item | undefined {
  const alike = Map.groupBy(items, ({ name }) => name.toLowerCase())
  return (name) => findByName(alike.get(name.toLowerCase()) ?? [], name)
}

export function patternMatches(pattern: string, tables: readonly TableSummary[] = []): TableSummary[] {
  return tables.filter(({ kind, name }) => kind === 'table' && fitsPattern(pattern, name))
}

/** Whether any of these tables is merged from several. */
export function isSharded(source: SourceNode, tables: readonly SourceTable[] = source.tables): boolean {
  return source.shards.length > 0 || tables.some(({ pattern }) => pattern)
}

export function shardColumnOf(source: SourceNode, { reading }: PlannedTable): string | undefined {
  return isSharded(source, [reading]) ? source.shardColumn : undefined
}

export function planTables({ source, sink }: Route, catalogs: Catalogs): PlannedTable[] {
  const { fill = (name: string): string => name } = catalogs
  const findSource = nameFinder(catalogs.source ?? [])
  // A file is listed without its extension, and may be named with it.
  const findFile = (name: string): TableSummary | undefined =>
    catalogs.takesFiles ? findSource(parseFileName(name).stem) : undefined
  const findTarget = nameFinder(catalogs.target ?? [])
  const writings = new Map(sink.tables.map((table) => [table.source, table]))
  const merged = new Set(
    source.tables.flatMap(({ pattern }) => (pattern ? patternMatches(pattern, catalogs.source) : [])),
  )
  const implied = source.allTables
    ? (catalogs.source ?? []).filter((table) => table.kind === 'table' && !merged.has(table))
    : []
  const readings = new Map<string, SourceTable>(implied.map(({ name }) => [name, { name }]))
  for (const table of source.tables) readings.set(table.name, table)

  const tables = [...readings.values()].map((reading): Omit<PlannedTable, 'clashes'> => {
    const { name, query } = reading
    const isOwn = isDefined(reading) || (catalogs.definesTables === true && reading.options !== undefined)
    const found = isOwn ? undefined : (findSource(fill(name)) ?? findFile(fill(name)))
    const isPath = catalogs.takesPaths === true && isSeriesPath(name)
    const writing = writings.get(name)
    const wanted = wantedTableName(isPath && !query ? withoutStars(name) : name, sink.naming, writing?.name)
    const fitted = catalogs.targetNames ? fitName(fill(wanted), catalogs.targetNames) : fill(wanted)
    const existing = findTarget(fitted)
    return {
      name,
      kind: query ? 'query' : (found?.kind ?? (isPath ? 'view' : 'table')),
      estimatedRows: found?.estimatedRows,
      reading,
      writing,
      missing: catalogs.source !== undefined && !isOwn && !catalogs.definesTables && !isPath && !found,
      wanted,
      target: existing?.name ?? fitted,
      exists: catalogs.target && existing !== undefined,
    }
  })
  const clashing = new Set(repeatedNames(tables.map(({ target }) => target)))
  return tables.map((table) => Object.assign(table, { clashes: clashing.has(table.target) }))
}
