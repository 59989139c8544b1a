import { hasCode, type ColumnSchema, type ForeignKey, type TableSchema, type TableSummary } from '@penstock/core'
import { byTable } from '../sql/catalog-rows.ts'
import type { CatalogDialect, SqlSession, SqlText, TextRow } from '../sql/dialect.ts'
import { noDatabaseChosen } from './errors.ts'
import type { MysqlSession } from './session.ts'
import { literal, quote } from './text.ts'
import { parseType } from './types.ts'
import { nativeTypeOf } from './wire.ts'

const SYSTEM_DATABASES = ['information_schema', 'mysql', 'performance_schema', 'sys']

/** With a single name the server opens one table rather than all. */
function chosen(database: string, names?: readonly string[], schemaColumn = 'table_schema'): string {
  if (!database) throw noDatabaseChosen()
  const inDatabase = `${schemaColumn} = ${literal(database)}`
  if (!names) return inDatabase
  const list = names.map(literal).join(', ')
  return `${inDatabase} and table_name ${names.length === 1 ? `= ${list}` : `in (${list})`}`
}

function readSummaries(session: SqlSession, database: string, names?: readonly string[]): Promise<TextRow[]> {
  return session.query(
    `select table_name, table_type, table_comment, table_rows, engine from information_schema.tables
     where ${chosen(database, names)} and table_type not in ('SEQUENCE', 'TEMPORARY')`,
  )
}

function summaryOf([name, type, comment, rows]: TextRow): TableSummary {
  if (type?.includes('VIEW')) return { name: String(name), kind: 'view' }
  return {
    name: String(name),
    kind: 'table',
    comment: comment || undefined,
    estimatedRows: rows ? Number(rows) : undefined,
  }
}

async function foreignKeys(session: SqlSession, database: string, condition: string): Promise<ForeignKey[]> {
  const rows = await session.query(
    `select constraint_name, table_schema, table_name, referenced_table_schema, referenced_table_name, column_name,
       referenced_column_name
     from information_schema.key_column_usage
     where ${condition} and referenced_table_name is not null order by ordinal_position`,
  )
  const elsewhere = (schema: string | null | undefined): string | undefined =>
    schema === database ? undefined : String(schema)
  return [...Map.groupBy(rows, (row) => JSON.stringify(row.slice(0, 3))).values()].map((parts) => {
    const [name, tableSchema, table, referencedSchema, referencedTable] = parts[0]!
    return {
      name: String(name),
      table: String(table),
      columns: parts.map((part) => String(part[5])),
      referencedTable: String(referencedTable),
      referencedColumns: parts.map((part) => String(part[6])),
      tableSchema: elsewhere(tableSchema),
      referencedSchema: elsewhere(referencedSchema),
    }
  })
}

export function incomingKeys(session: SqlSession, database: string): Promise<ForeignKey[]> {
  return foreignKeys(session, database, `referenced_table_schema = ${literal(database)}`)
}

function typed(session: MysqlSession, spelling: string, collation?: string): Omit<ColumnSchema, 'name' | 'nullable'> {
  // MySQL 8 reports a short name that MariaDB does not take.
  const nativeType = spelling === 'geomcollection' ? 'geometrycollection' : spelling
  const known = parseType(nativeType, collation, session.server.isMariaDb)
  return { nativeType, collation, ...(known ?? { type: { kind: 'text' }, customType: true }) }
}

async function describeColumns(session: MysqlSession, from: string): Promise<ColumnSchema[]> {
  const fields = await session.fields(`select * from ${from}`)
  return fields.map((field) => ({ name: field.name, nullable: true, ...typed(session, nativeTypeOf(field)) }))
}

/** MariaDB's JSON is text with a check. */
async function jsonChecks(session: MysqlSession, database: string, names: readonly string[]): Promise<TextRow[]> {
  if (!session.server.isMariaDb) return []
  return session.query(
    `select table_name, check_clause from information_schema.check_constraints
     where ${chosen(database, names, 'constraint_schema')}`,
  )
}

async function describeTables(session: MysqlSession, text: SqlText, names: readonly string[]): Promise<TableSchema[]> {
  const database = text.namespace
  const asked = new Set(names)
  const found = (await readSummaries(session, database, names)).filter(([name]) => asked.has(String(name)))
  if (found.length === 0) return []
  const where = chosen(database, names)
  const columnsOf = byTable(
    await session.query(
      `select table_name, column_name, column_type, is_nullable, column_comment, collation_name, column_default, extra
       from information_schema.columns where ${where} order by ordinal_position`,
    ),
  )
  const indexesOf = byTable(
    await session.query(
      `select table_name, index_name, column_name, non_unique, sub_part from information_schema.statistics
       where ${where} and index_type <> 'FULLTEXT' order by index_name, seq_in_index`,
    ),
  )
  const checksOf = byTable(await jsonChecks(session, database, names))
  const keys = Map.groupBy(await foreignKeys(session, database, where), (key) => key.table)

  const columnOf = (
    [name, type, nullable, comment, collation, initial, extra]: TextRow,
    table: string,
  ): ColumnSchema => {
    const isJson = checksOf(table).some(
      ([check]) => check?.replaceAll('"', '`') === `json_valid(${quote(String(name))})`,
    )
    return {
      name: String(name),
      ...typed(
        session,
        isJson ? 'json' : String(type).replace(/\s*\/\*.*\*\/$/, ''),
        isJson ? undefined : (collation ?? undefined),
      ),
      nullable: nullable === 'YES',
      comment: comment || undefined,
      hasDefault: (initial !== null && initial !== 'NULL') || /auto_increment/i.test(extra ?? ''),
      generated: /(?:virtual|stored) generated/i.test(extra ?? ''),
    }
  }

  const tables: TableSchema[] = []
  for (const row of found) {
    const summary = summaryOf(row)
    const { name, kind } = summary
    const indexes = [...Map.groupBy(indexesOf(name), ([index]) => index)].map(([index, parts]) => ({
      primary: index === 'PRIMARY',
      unique: parts.every(([, column, repeats]) => column !== null && repeats === '0'),
      columns: parts.map(([, column]) => column),
    }))
    const listed = columnsOf(name).map((column) => columnOf(column, name))
    tables.push({
      ...summary,
      connector: 'mysql',
      // The catalog's types for a view's expressions are not always those that the server sends.
      columns: kind === 'view' ? await viewColumns(session, text, name, listed) : listed,
      primaryKey: indexes.find(({ primary }) => primary)?.columns.map(String) ?? [],
      uniqueKeys: indexes.filter(({ primary, unique }) => unique && !primary).map(({ columns }) => columns.map(String)),
      foreignKeys: keys.get(name) ?? [],
      indexed: [...new Set(indexes.flatMap(({ columns }) => columns[0] ?? []))],
      noRollback: kind === 'table' && !/^(?:innodb|rocksdb|ndb)/i.test(row[4] ?? ''),
    })
  }
  return tables
}

/** A broken or forbidden view is described as listed, so that it fails alone, when it is read. */
async function viewColumns(
  session: MysqlSession,
  text: SqlText,
  name: string,
  listed: ColumnSchema[],
): Promise<ColumnSchema[]> {
  try {
    return await describeColumns(session, text.table(name))
  } catch (error) {
    if (hasCode(error, 'transient')) throw error
    return listed
  }
}

export function mysqlCatalog(text: SqlText): CatalogDialect<MysqlSession> {
  return {
    async probe(session) {
      const [[user] = []] = await session.query('select current_user()')
      const { tls, server } = session
      const product = `${server.isMariaDb ? 'MariaDB' : 'MySQL'} ${server.version.split('-')[0]}`
      return { server: product, user: String(user), encrypted: Boolean(tls), verified: Boolean(tls?.verify) }
    },
    async listNamespaces(session) {
      const names = (await session.query('show databases')).map(([name]) => String(name))
      return names.filter((name) => !SYSTEM_DATABASES.includes(name))
    },
    listTables: async (session) => (await readSummaries(session, text.namespace)).map(summaryOf),
    describeTables: (session, names) => describeTables(session, text, names),
    describeColumns,
  }
}
