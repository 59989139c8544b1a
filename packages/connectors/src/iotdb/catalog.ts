import { PenstockError, say, toProblem, withoutStars } from '@penstock/core'
import type { Catalog, Probe, Purpose, TableOptions, TableSchema, TableSummary } from '@penstock/core'
import type { DataType } from '@penstock/formats/series/types'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import { queryDescription } from './describe-query.ts'
import { describe, type Description, type Found } from './describe.ts'
import { iotdbManifest } from './manifest.ts'
import type { IotdbServer } from './server.ts'
import { isEncrypted } from './session.ts'
import { devicesUnder, eachSeries, tablesIn, type Series, type StoredTable } from './stored.ts'
import { hasWildcard, isPath, pathNodes, pathSql, patternSql, quoteName, readablePath } from './text.ts'

/** The sink's view of the catalog. */
export interface Targets {
  listTargets(purpose: Purpose): Promise<TableSummary[]>
  describeTargets(names: readonly string[], purpose: Purpose): Promise<TableSchema[]>
}

const SYSTEM_DATABASE = /^(?:information_schema|(?:root\.)?__\w+)$/
const ROLES = { TIME: 'time', TAG: 'tag', ATTRIBUTE: 'attribute', FIELD: undefined } as const
/** Beyond this many devices, one look at the whole database is quicker than one at each. */
const MOST_LOOKUPS = 50

/** The first that holds every value of them all. */
function commonType(types: ReadonlySet<DataType>): DataType {
  const within = (...wider: DataType[]): boolean => types.isSubsetOf(new Set(wider))
  if (types.size === 1) return [...types][0]!
  if (within('INT32', 'INT64')) return 'INT64'
  return within('INT32', 'FLOAT', 'DOUBLE') ? 'DOUBLE' : types.has('BLOB') ? 'BLOB' : 'STRING'
}

function storedNames(found: readonly Found[], names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.flatMap((name, i) => (name === found[i]!.name ? [] : [[name, found[i]!.name]])))
}

function devicesDescription(name: string, path: string, series: readonly Series[]): Description {
  const byName = Map.groupBy(series, (each) => each.name)
  const types = [...byName.keys()].sort().map((key) => [key, new Set(byName.get(key)!.map((s) => s.dataType))] as const)
  const found: Found[] = [
    { name: 'Time', dataType: 'TIMESTAMP', role: 'time' },
    { name: 'Device', dataType: 'STRING', role: 'device' },
    ...types.map(([measurement, own]) => ({ name: measurement, dataType: commonType(own) })),
  ]
  const mixed = types.some(([, own]) => own.size > 1)
  return {
    name,
    ...(hasWildcard(path) ? { kind: 'view', plainName: withoutStars(name) } : { kind: 'table' }),
    found,
    isKeyed: true,
    details: (names) => ({
      model: 'tree',
      devices: patternSql(path),
      device: names[1],
      stored: storedNames(found, names),
      mixed,
    }),
  }
}

function tableSummary(name: string, { isView, comment }: StoredTable): TableSummary {
  return { name, kind: isView ? 'view' : 'table', ...(comment && { comment }) }
}

function tableDescription(database: string, name: string, table: StoredTable): Description {
  const found = table.columns.map(({ category, ...column }): Found => ({ ...column, role: ROLES[category] }))
  return {
    ...tableSummary(name, table),
    found,
    isKeyed: true,
    details: (names) => ({ model: 'table', database, tables: [name], stored: storedNames(found, names) }),
  }
}

export class IotdbCatalog implements Catalog {
  private readonly server: IotdbServer
  private readonly targets: Targets
  private readonly isTree: boolean

  constructor(server: IotdbServer, targets: Targets) {
    this.server = server
    this.targets = targets
    this.isTree = server.options.sqlDialect === 'tree'
  }

  async probe(): Promise<Probe> {
    const { options } = this.server
    const start = performance.now()
    const { version } = await this.server.pool.use(({ facts }) => Promise.resolve(facts))
    const encrypted = isEncrypted(options)
    const milliseconds = Math.round(performance.now() - start)
    return { server: `IoTDB ${version}`, user: options.user, encrypted, verified: encrypted, milliseconds }
  }

  async listNamespaces(): Promise<string[]> {
    const names = (await this.server.rows('show databases')).map(([name]) => name!)
    return names.filter((name) => !SYSTEM_DATABASE.test(name)).sort()
  }

  async listTables(purpose?: Purpose): Promise<TableSummary[]> {
    if (purpose?.side === 'sink') return this.targets.listTargets(purpose)
    const tables = await (this.isTree ? this.listDevices() : this.listOwnTables())
    return tables.sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name))
  }

  async describeTables(names: readonly string[], purpose?: Purpose): Promise<TableSchema[]> {
    if (purpose?.side === 'sink') return this.targets.describeTargets(names, purpose)
    if (names.length === 0) return []
    const descriptions = await (this.isTree ? this.describeDevices(names) : this.describeOwnTables(names))
    return Promise.all(
      descriptions.map((description) => {
        const { name, kind } = description
        const bare = {
          name,
          kind,
          connector: iotdbManifest.id,
          columns: [],
          primaryKey: [],
          uniqueKeys: [],
          foreignKeys: [],
          indexed: [],
        }
        return describe(this.server, description, purpose?.optionsOf(name)).catch((error: unknown) => ({
          ...bare,
          unreadable: toProblem(error),
        }))
      }),
    )
  }

  async describeQuery(name: string, query: string, options?: TableOptions): Promise<TableSchema> {
    return describe(this.server, await queryDescription(this.server, name, query), options)
  }

  /** A device goes by its path below the database. The pattern for all of them is listed too, as a view. */
  private async listDevices(): Promise<TableSummary[]> {
    const { database } = this.server.options
    const above = database ? pathNodes(database) : []
    const patterns = [...(above.length > 0 ? [pathSql(above)] : []), `${pathSql(above)}.**`]
    const paths = (await mapConcurrently(patterns, (pattern) => devicesUnder(this.server, pattern))).flat()
    const devices = paths.map(pathNodes).filter(([first]) => database || !first!.startsWith('__'))
    const nameOf = (nodes: readonly string[]): string =>
      database && nodes.length > above.length ? readablePath(nodes.slice(above.length)) : `root.${readablePath(nodes)}`
    const wholes = database
      ? devices.some(({ length }) => length > above.length)
        ? [database]
        : []
      : await this.listNamespaces()
    return [
      ...devices.map((nodes) => ({ name: nameOf(nodes), kind: 'table' as const })),
      ...wholes.map((whole) => ({ name: `${whole}.**`, kind: 'view' as const })),
    ]
  }

  private async describeDevices(names: readonly string[]): Promise<Description[]> {
    const { database = 'root' } = this.server.options
    const paths = new Map(names.map((name) => [name, name.startsWith('root.') ? name : `${database}.${name}`]))
    const all = names.length > MOST_LOOKUPS ? await eachSeries(this.server, `${patternSql(database)}.**`) : []
    const known = Map.groupBy(all, ({ device }) => pathSql(pathNodes(device)))
    const described = await mapConcurrently(
      [...paths].filter(([, path]) => isPath(path)),
      async ([name, path]) => {
        const devices = patternSql(path)
        const wasSeen = all.length > 0 && !name.startsWith('root.') && !hasWildcard(path)
        const series = known.get(devices) ?? (wasSeen ? [] : await eachSeries(this.server, devices))
        return series.length > 0 ? [devicesDescription(name, path, series)] : []
      },
    )
    return described.flat()
  }

  /** With no database there are no tables to list, though a query may name its own. */
  private async listOwnTables(): Promise<TableSummary[]> {
    const { database } = this.server.options
    if (!database) return []
    const tables = await tablesIn(this.server, database)
    if (tables.size === 0) await this.server.rows(`show tables from ${quoteName(database)}`)
    return Array.from(tables, ([name, table]) => tableSummary(name, table))
  }

  private async describeOwnTables(names: readonly string[]): Promise<Description[]> {
    const { database } = this.server.options
    if (!database) {
      throw new PenstockError(
        'invalid',
        say('No database is chosen.', '尚未选择数据库。'),
        say('Name one, as in iotdb://host:6667/plant.', '请指定数据库，例如 iotdb://host:6667/plant。'),
      )
    }
    const tables = await tablesIn(this.server, database, names)
    return names.flatMap((name) => (tables.has(name) ? [tableDescription(database, name, tables.get(name)!)] : []))
  }
}
