// Whether a relation's points are a target's too. Clearing that target would delete them before they are read.
import type { Relation, TableSchema } from '@penstock/core'
import type { Details, StoredDetails, TablesDetails, TreeDetails } from './details.ts'
import { namesIn, shapeOf } from './query-shape.ts'
import { isPath, pathNodes, patternTest } from './text.ts'

/** A path within an expression, which leads below the query's FROM. */
const LEADS_BELOW = /[\p{L}_`*]\w*\.|\*\*/u

function reaches(pattern: string, { parent, devices }: TreeDetails): boolean {
  // Any last node that the pattern takes is as good as another.
  const nodes = parent === undefined ? pathNodes(devices) : [...pathNodes(parent), pathNodes(pattern).at(-1) ?? '']
  return patternTest(pattern)(nodes)
}

function inTree({ schema, query }: Relation, columns: readonly string[], target: TableSchema): boolean {
  const [own, place] = [schema.details as Details, target.details as TreeDetails]
  // Thousands of devices may each be held against as many targets.
  if (own.model === 'tree' && !own.devices.includes('*') && !own.devices.startsWith(place.parent ?? place.devices))
    return false
  const series = target.columns.map(({ name }) => name).filter((name) => name !== place.time && name !== place.device)
  if (own.model === 'tree') {
    const stored = new Map(Object.entries(own.stored ?? {}))
    return reaches(own.devices, place) && columns.some((name) => series.includes(stored.get(name) ?? name))
  }
  const { items, from, where = '' } = shapeOf(query!, 'tree')
  const expressions = [...items.map(({ expression }) => expression), where]
  const leadsBelow = items.length === 0 || expressions.some((text) => LEADS_BELOW.test(text))
  const patterns = from.filter(isPath).flatMap((path) => (leadsBelow ? [path, `${path}.**`] : path))
  const names = namesIn(items.length === 0 ? query! : expressions.join('\n'))
  const mayName = names.has('*') || series.some((name) => names.has(name.toLowerCase()))
  return mayName && patterns.some((pattern) => reaches(pattern, place))
}

function inTables({ schema, query }: Relation, database: string | undefined, place: TablesDetails): boolean {
  const [own, { tables = [] }] = [schema.details as Details, place]
  if (own.model === 'table') return own.database === place.database && own.tables!.some((name) => tables.includes(name))
  const names = namesIn(query!)
  return (database === place.database || names.has(place.database)) && tables.some((name) => names.has(name))
}

/** Both are on one server. A query counts as reading whatever it names. */
export function overlaps(
  { sqlDialect, database }: { readonly sqlDialect: 'tree' | 'table'; readonly database?: string },
  relation: Relation,
  columns: readonly string[],
  target: TableSchema,
): boolean {
  const place = target.details as StoredDetails
  if (place.model !== sqlDialect) return false
  return place.model === 'tree' ? inTree(relation, columns, target) : inTables(relation, database, place)
}
