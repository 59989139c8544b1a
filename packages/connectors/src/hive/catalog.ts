import { hasCode, PenstockError, say } from '@penstock/core'
import type { Catalog, ColumnSchema, Probe, Purpose, TableSchema, TableSummary } from '@penstock/core'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import { subquery } from '../sql/select.ts'
import { childOf } from '../storage/paths.ts'
import { plainColumn } from './columns.ts'
import { describe, type Description, type HiveColumn } from './description.ts'
import type { HiveServer } from './server.ts'
import type { HiveSession } from './session.ts'
import type { Stores } from './stores.ts'
import { detailsOf, NO_KEYS, tableOf } from './table.ts'
import { alias, quote } from './text.ts'

/** Hive folds names to lower case, so no table has another kind. */
const TABLE_NAME = /^[a-z\d_]+$/
/** For more, one listing saves asking about each that is missing. */
const FEW_TABLES = 4

export function unlessMissing(error: unknown): undefined {
  if (!hasCode(error, 'not-found')) throw error
}

/** A result's description gives only the kind of a nested type. Hive 4 can name all of it; in older ones it is text. */
async function withNestedTypes(
  session: HiveSession,
  query: string,
  columns: readonly HiveColumn[],
): Promise<HiveColumn[]> {
  const nested = columns.filter(({ nativeType }) => /^(?:array|map|struct|uniontype)$/.test(nativeType))
  if (nested.length === 0) return [...columns]
  const list = nested.map(({ name }) => `typeof(q.${quote(name)})`).join(', ')
  const [types] = await session
    .query(`SELECT ${list} FROM (SELECT 1) one LEFT JOIN (SELECT * FROM ${subquery(query)} q LIMIT 0) q`)
    .catch((error: unknown) => (hasCode(error, 'query') ? [] : Promise.reject(error)))
  return columns.map((column) => ({ ...column, nativeType: types?.[nested.indexOf(column)] ?? column.nativeType }))
}

export class HiveCatalog implements Catalog {
  private readonly server: HiveServer
  private readonly stores: Stores
  /** As last described; undefined for one that was missing. */
  private readonly known = new Map<string, TableSchema | undefined>()
  private databaseUrl: string | undefined

  constructor(server: HiveServer, stores: Stores) {
    this.server = server
    this.stores = stores
  }

  async probe(): Promise<Probe> {
    const start = performance.now()
    const server = await this.server.use((session) => session.server())
    await this.locateDatabase()
    const { user, tls } = this.server.options
    const encrypted = tls !== 'off'
    return { server, user, encrypted, verified: encrypted, milliseconds: Math.round(performance.now() - start) }
  }

  async listNamespaces(): Promise<string[]> {
    return (await this.server.query('SHOW DATABASES')).map(([name]) => name!).sort()
  }

  async listTables(): Promise<TableSummary[]> {
    const { database } = this.server
    const rows = await this.server.use((session) => session.tables(database.replaceAll('_', '\\_')))
    if (rows.length === 0) await this.locateDatabase()
    return rows
      .filter(([, own]) => own === database)
      .map(([, , name, type, comment]): TableSummary => {
        return { name: name!, kind: type?.endsWith('VIEW') ? 'view' : 'table', ...(comment && { comment }) }
      })
      .sort((a, b) => (a.name < b.name ? -1 : 1))
  }

  async describeTables(names: readonly string[], purpose?: Purpose): Promise<TableSchema[]> {
    const listed =
      names.length > FEW_TABLES ? await this.server.query(`SHOW TABLES IN ${quote(this.server.database)}`) : undefined
    const existing = listed && new Set(listed.flat())
    const described = await mapConcurrently(names, async (name) => {
      if (existing?.has(name) === false) return void this.known.set(name, undefined)
      return this.describe(name, purpose?.side === 'sink').catch((error: unknown): TableSchema => {
        if (!hasCode(error, 'denied', 'server', 'query')) throw error
        return { ...NO_KEYS, name, kind: 'table', columns: [], unreadable: error.problem }
      })
    })
    return described.filter((table) => table !== undefined)
  }

  async describeQuery(name: string, query: string): Promise<TableSchema> {
    const columns = await this.server.use(async (session) => {
      await this.server.enterDatabase(session)
      const own = alias(name)
      const found = await session.columnsOf(`SELECT * FROM ${subquery(query)} ${quote(own)} LIMIT 0`)
      const bare = found.map((column) => ({ ...column, name: column.name.slice(column.name.indexOf('.') + 1) }))
      return withNestedTypes(session, query, bare)
    })
    return { ...NO_KEYS, name, kind: 'query', columns: columns.map(plainColumn) }
  }

  /** Hive enforces NOT NULL on what it writes itself, so it binds a target and says nothing of a source's rows. */
  async describe(name: string, asTarget: boolean): Promise<TableSchema | undefined> {
    const description = await this.description(name)
    const table = description && (await tableOf(name, description, this.stores))
    this.known.set(name, table)
    if (!table || !asTarget) return table
    const constrained = (column: ColumnSchema): ColumnSchema => ({
      ...column,
      nullable: !description.notNull.has(column.name),
    })
    return { ...table, columns: table.columns.map(constrained) }
  }

  async description(name: string): Promise<Description | undefined> {
    if (!TABLE_NAME.test(name)) return undefined
    return describe(this.server, this.server.table(name)).catch(async (error: unknown) => {
      unlessMissing(error)
      // The database may be what is missing.
      await this.locateDatabase()
      return undefined
    })
  }

  /** As it was last described, or else as it is now. */
  async lastKnown(name: string): Promise<TableSchema | undefined> {
    return this.known.has(name) ? this.known.get(name) : this.describe(name, false)
  }

  /** Where a table is, or would be created. One that is recreated stays where it was. */
  async homeOf(name: string): Promise<string> {
    const table = await this.lastKnown(name)
    return (table && detailsOf(table)?.url) ?? childOf(await this.locateDatabase(), name)
  }

  async locateDatabase(): Promise<string> {
    const { database } = this.server
    if (!/^\w+$/.test(database)) {
      throw new PenstockError(
        'not-found',
        say(`"${database}" is not the name of a Hive database.`, `“${database}”不是有效的 Hive 库名称。`),
        say('Use only letters, digits and underscores.', '请只使用字母、数字和下划线。'),
      )
    }
    this.databaseUrl ??= (await this.server.query(`DESCRIBE DATABASE ${quote(database)}`))[0]!.slice(2)[0]!
    return this.databaseUrl
  }
}
