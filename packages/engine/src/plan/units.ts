import { hash } from 'node:crypto'
import { fitName, listNames, PenstockError, routesOf, say, toProblem, wantedTableName } from '@penstock/core'
import type { JobDocument, JobSettings, Problem, Relation, Route, SinkTable, SourceTable } from '@penstock/core'
import type { TableMapping, TableSchema, TableSummary } from '@penstock/core'
import { mapTable } from '../mapping/map-table.ts'
import type { Endpoints, SinkEnd, SourceEnd } from './endpoints.ts'

/** One target table's work. */
export interface Unit {
  /** The same in every run while the unit reads the same rows into the same table. */
  readonly key: string
  readonly from: SourceEnd
  readonly into: SinkEnd
  readonly table: SourceTable
  readonly settings: Omit<SinkTable, 'source'>
  readonly targetName: string
  /** The source's description, or why there is none. */
  readonly source: TableSchema | Problem
  readonly existing: TableSchema | undefined
}

export function shortHash(...parts: readonly unknown[]): string {
  return hash('sha256', JSON.stringify(parts)).slice(0, 16)
}

/** Finds exact names, then a name that differs only by case if just one does and no other wanted name is exactly it. */
function nameFinder(tables: readonly TableSummary[], wanted: readonly string[]): (name: string) => string | undefined {
  const alike = Map.groupBy(
    tables.map(({ name }) => name),
    (name) => name.toLowerCase(),
  )
  const claimed = new Set(wanted)
  return (name) => {
    const names = alike.get(name.toLowerCase()) ?? []
    if (names.includes(name)) return name
    return names.length === 1 && !claimed.has(names[0]!) ? names[0] : undefined
  }
}

function missingTable(name: string, { address }: SourceEnd, tables: readonly TableSummary[]): Problem {
  const known = listNames(tables.map((table) => table.name))
  return {
    code: 'not-found',
    message: say(
      `There is no table "${name}" in ${address}, or this user may not see it.`,
      `${address} 中没有表“${name}”，或该用户无权查看。`,
    ),
    remedy: say(
      `Check the name and the user’s rights. Visible: ${known || 'none'}.`,
      `请检查表名和用户权限。可见的表：${known || '无'}。`,
    ),
  }
}

function byName(tables: readonly TableSchema[]): Map<string, TableSchema> {
  return new Map(tables.map((table) => [table.name, table]))
}

async function describeSources(from: SourceEnd, only?: string): Promise<[SourceTable, TableSchema | Problem][]> {
  const { node, catalog } = from
  const listed = await catalog.listTables()
  const find = nameFinder(
    listed,
    node.tables.map(({ name }) => name),
  )
  const exact = (table: SourceTable): string => (table.query ? table.name : (find(table.name) ?? table.name))
  const named = new Set(node.tables.map(exact))
  const others = node.allTables ? listed.filter(({ name, kind }) => kind === 'table' && !named.has(name)) : []
  const all: SourceTable[] = [...node.tables, ...others.map(({ name }) => ({ name }))]
  const tables = only === undefined ? all : [all.find(({ name }) => name === only) ?? { name: only }]
  const described = byName(await catalog.describeTables(tables.filter(({ query }) => !query).map(exact)))
  const results: [SourceTable, TableSchema | Problem][] = []
  for (const table of tables) {
    const schema = table.query
      ? await catalog.describeQuery(table.name, table.query).catch(toProblem)
      : described.get(exact(table))
    results.push([table, schema ?? missingTable(table.name, from, listed)])
  }
  return results
}

/** The units of one route, or only that of the source table `only`. */
export async function planRoute(endpoints: Endpoints, route: Route, only?: string): Promise<Unit[]> {
  const [from, into] = await Promise.all([endpoints.source(route.source), endpoints.sink(route.sink)])
  const [sources, listed] = await Promise.all([describeSources(from, only), into.catalog.listTables()])
  if (sources.length === 0) {
    throw new PenstockError(
      'not-found',
      say(
        `There are no tables in ${from.address}, or this user may see none.`,
        `${from.address} 中没有表，或该用户无权查看。`,
      ),
      say('Check the database, the schema and the user’s rights.', '请检查库名称、模式和用户权限。'),
    )
  }
  const settingsOf = new Map(into.node.tables.map((table) => [table.source, table]))
  const wanted = sources.map(([{ name }, source]) =>
    fitName(
      wantedTableName('columns' in source ? source.name : name, into.node.naming, settingsOf.get(name)?.name),
      into.manifest.names,
    ),
  )
  const find = nameFinder(listed, wanted)
  const existing = byName(await into.catalog.describeTables(wanted.flatMap((name) => find(name) ?? [])))
  return sources.map(([table, source], i) => {
    const targetName = find(wanted[i]!) ?? wanted[i]!
    return {
      key: shortHash(from.address, table.name, table.query, table.filter, into.address, wanted[i], into.node.mode),
      from,
      into,
      table,
      settings: settingsOf.get(table.name) ?? {},
      targetName,
      source,
      existing: existing.get(targetName),
    }
  })
}

function refused(unit: Unit, en: string, zh: string): Unit {
  const remedy = say('Give it another target name.', '请修改目标表名称。')
  return { ...unit, source: { code: 'invalid', message: say(en, zh), remedy } }
}

export async function planJob(endpoints: Endpoints, document: JobDocument): Promise<Unit[]> {
  const units = (await Promise.all(routesOf(document).map((route) => planRoute(endpoints, route)))).flat()
  const placeOf = ({ into, targetName }: Unit): string => JSON.stringify([into.address, targetName])
  const writers = Map.groupBy(units, placeOf)
  const read = new Set(
    units.filter(({ table }) => !table.query).map(({ from, table }) => JSON.stringify([from.address, table.name])),
  )
  return units.map((unit) => {
    const { targetName: name } = unit
    const rivals = writers.get(placeOf(unit))!.map(({ table }) => table.name)
    if (rivals.length > 1)
      return refused(
        unit,
        `${listNames(rivals)} would all be written to "${name}".`,
        `${listNames(rivals)} 都会写入“${name}”。`,
      )
    if (read.has(placeOf(unit)))
      return refused(
        unit,
        `"${name}" is both a source and a target of this job.`,
        `“${name}”既是此作业的来源，又是目标。`,
      )
    return unit
  })
}

/** The unit with both its tables described afresh. */
export async function describeAgain(unit: Unit): Promise<Unit> {
  const [existing] = await unit.into.catalog.describeTables([unit.targetName])
  const [source = unit.source] =
    unit.table.query || !('columns' in unit.source) ? [] : await unit.from.catalog.describeTables([unit.source.name])
  return { ...unit, source, existing }
}

export function relationOf({ source, table }: Unit): Relation {
  if (!('columns' in source)) throw PenstockError.from(source)
  return { schema: source, query: table.query, filter: table.filter }
}

export function mapUnit(unit: Unit, { timeZone }: JobSettings): Promise<TableMapping> {
  const { into, targetName, existing, settings } = unit
  const { schema: source } = relationOf(unit)
  return mapTable({
    source,
    targetName,
    existing,
    settings,
    timeZone,
    mode: into.node.mode,
    names: into.manifest.names,
    sink: into.sink,
  })
}
