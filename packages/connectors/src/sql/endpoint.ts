import type { Catalog, ConnectorContext, Endpoint } from '@penstock/core'
import type { Dialect, SqlSession } from './dialect.ts'
import { OWN_PREFIX } from './ledger.ts'
import { SessionPool } from './pool.ts'
import { subquery } from './select.ts'
import { SqlSink } from './sink.ts'
import { SqlSource } from './source.ts'

function sqlCatalog(pool: SessionPool): Catalog {
  const { catalog, connector, text } = pool.dialect
  return {
    async probe() {
      const start = performance.now()
      const probe = await pool.use((session) => catalog.probe(session))
      return { ...probe, milliseconds: Math.round(performance.now() - start) }
    },
    listNamespaces: (level) => pool.use((session) => catalog.listNamespaces(session, level)),
    async listTables() {
      const tables = await pool.use((session) => catalog.listTables(session))
      return tables.filter(({ name }) => !name.startsWith(OWN_PREFIX)).sort((a, b) => (a.name < b.name ? -1 : 1))
    },
    describeTables: async (names) =>
      names.length === 0 ? [] : pool.use((session) => catalog.describeTables(session, names)),
    async describeQuery(name, query) {
      const from = `${subquery(query)} as ${text.quote(name)}`
      const columns = await pool.use((session) => catalog.describeColumns(session, from))
      return { name, kind: 'query', connector, columns, primaryKey: [], uniqueKeys: [], foreignKeys: [], indexed: [] }
    },
  }
}

export function sqlEndpoint<Session extends SqlSession>(
  dialect: Dialect<Session>,
  context: ConnectorContext,
): Endpoint {
  const pool = new SessionPool<SqlSession>(dialect, context.signal)
  return {
    address: dialect.address,
    label: dialect.label,
    catalog: sqlCatalog(pool),
    source: new SqlSource(pool, context),
    sink: new SqlSink(pool, context),
    close: () => pool.close(),
  }
}
