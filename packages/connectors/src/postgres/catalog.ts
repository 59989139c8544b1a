import type { ColumnSchema, ForeignKey, TableSchema, TableSummary } from '@penstock/core'
import { byTable } from '../sql/catalog-rows.ts'
import type { CatalogDialect, SqlSession, TextRow } from '../sql/dialect.ts'
import type { PostgresSession } from './session.ts'
import { literal } from './text.ts'
import { describeSelect, resolveTypes } from './type-catalog.ts'

const SUMMARY = `c.relname, c.relkind, obj_description(c.oid, 'pg_class'), c.reltuples::bigint`

function summaryOf([name, kind, comment, rows]: TextRow): TableSummary {
  return {
    name: String(name),
    kind: kind === 'r' || kind === 'p' ? 'table' : 'view',
    comment: comment ?? undefined,
    estimatedRows: kind !== 'v' && Number(rows) >= 0 ? Number(rows) : undefined,
  }
}

function inSchema(schema: string, alias = 'c'): string {
  return `${alias}.relnamespace = (select oid from pg_namespace where nspname = ${literal(schema)})`
}

/** A JSON list of the names that a list of column numbers stands for. */
function columnNames(table: string, numbers: string): string {
  return `(select json_agg(attname order by place) from unnest(${numbers}) with ordinality as k (number, place)
           left join pg_attribute on attrelid = ${table} and attnum = number)`
}

const namesIn = (json: string | null | undefined): string[] => JSON.parse(json ?? '[]') as string[]

/** Foreign keys whose own table is `c` and whose referenced table is `r`. */
async function foreignKeys(session: SqlSession, schema: string, condition: string): Promise<ForeignKey[]> {
  const rows = await session.query(
    `select k.conname, c.relname, ${columnNames('c.oid', 'k.conkey')}, r.relname, ${columnNames('r.oid', 'k.confkey')},
       (select nullif(nspname, ${literal(schema)}) from pg_namespace where oid = c.relnamespace),
       (select nullif(nspname, ${literal(schema)}) from pg_namespace where oid = r.relnamespace)
     from pg_constraint k join pg_class c on c.oid = k.conrelid join pg_class r on r.oid = k.confrelid
     where k.contype = 'f' and ${condition}`,
  )
  return rows.map(([name, table, columns, referencedTable, referencedColumns, tableSchema, referencedSchema]) => ({
    name: String(name),
    table: String(table),
    columns: namesIn(columns),
    referencedTable: String(referencedTable),
    referencedColumns: namesIn(referencedColumns),
    tableSchema: tableSchema ?? undefined,
    referencedSchema: referencedSchema ?? undefined,
  }))
}

export function incomingKeys(session: SqlSession, schema: string): Promise<ForeignKey[]> {
  // A partition's copy of its parent table's key adds nothing.
  return foreignKeys(session, schema, `${inSchema(schema, 'r')} and not (c.relispartition and k.conparentid <> 0)`)
}

async function describeTables(
  session: PostgresSession,
  schema: string,
  names: readonly string[],
): Promise<TableSchema[]> {
  const chosen = `${inSchema(schema)} and c.relkind in ('r', 'p', 'v', 'm', 'f')
                  and c.relname = any (array[${names.map(literal).join(', ')}]::name[])`
  const tables = await session.query(`select ${SUMMARY} from pg_class c where ${chosen}`)
  if (tables.length === 0) return []
  const columnRows = await session.query(
    `select c.relname, a.atttypid, a.atttypmod, a.attname, a.attnotnull, d.description,
       a.atthasdef or a.attidentity <> '', a.attgenerated <> ''
     from pg_class c join pg_attribute a on a.attrelid = c.oid
       left join pg_description d on (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, a.attnum)
     where ${chosen} and a.attnum > 0 and not a.attisdropped order by a.attnum`,
  )
  const indexesOf = byTable(
    await session.query(
      `select c.relname, ${columnNames('c.oid', '(i.indkey::int2[])[0:i.indnkeyatts - 1]')}, i.indisprimary,
         i.indisunique and i.indexprs is null, i.indimmediate
       from pg_class c join pg_index i on i.indrelid = c.oid
       where ${chosen} and i.indisvalid and i.indpred is null order by i.indexrelid`,
    ),
  )
  const keys = Map.groupBy(await foreignKeys(session, schema, chosen), (key) => key.table)
  const typeOf = await resolveTypes(
    session,
    columnRows.map(([, oid, modifier]) => ({ oid: Number(oid), modifier: Number(modifier) })),
  )
  const columnsOf = byTable(columnRows)
  const columnOf = ([oid, modifier, name, notNull, comment, hasDefault, generated]: TextRow): ColumnSchema => ({
    name: String(name),
    ...typeOf({ oid: Number(oid), modifier: Number(modifier) }),
    nullable: notNull !== 't',
    comment: comment ?? undefined,
    hasDefault: hasDefault === 't',
    generated: generated === 't',
  })
  return tables.map((row) => {
    const summary = summaryOf(row)
    const indexes = indexesOf(summary.name)
    return {
      ...summary,
      connector: 'postgres',
      columns: columnsOf(summary.name).map(columnOf),
      primaryKey: namesIn(indexes.find(([, primary]) => primary === 't')?.[0]),
      uniqueKeys: indexes
        .filter(([, primary, unique, immediate]) => primary !== 't' && unique === 't' && immediate === 't')
        .map(([columns]) => namesIn(columns)),
      foreignKeys: keys.get(summary.name) ?? [],
      indexed: [...new Set(indexes.flatMap(([columns]) => namesIn(columns)[0] ?? []))],
      partitioned: row[1] === 'p',
    }
  })
}

export function postgresCatalog(schema: string): CatalogDialect<PostgresSession> {
  return {
    async probe(session) {
      const [[version, user] = []] = await session.query(`select current_setting('server_version'), current_user`)
      const { tls } = session
      return {
        server: `PostgreSQL ${version?.split(' ')[0]}`,
        user: String(user),
        encrypted: Boolean(tls),
        verified: Boolean(tls?.verify),
      }
    },
    async listNamespaces(session, level) {
      const rows = await session.query(
        level === 'database'
          ? `select datname from pg_database
             where datallowconn and not datistemplate and has_database_privilege(oid, 'connect') order by 1`
          : `select nspname from pg_namespace where nspname not like 'pg\\_%' and nspname <> 'information_schema' order by 1`,
      )
      return rows.map(([name]) => String(name))
    },
    async listTables(session) {
      // A partition's rows are read through its parent, and an extension's tables are not the user's.
      const rows = await session.query(
        `select ${SUMMARY} from pg_class c
         where ${inSchema(schema)} and c.relkind in ('r', 'p', 'v', 'm', 'f') and not c.relispartition and not exists
           (select 1 from pg_depend where (classid, objid, deptype) = ('pg_class'::regclass, c.oid, 'e'))`,
      )
      return rows.map(summaryOf)
    },
    describeTables: (session, names) => describeTables(session, schema, names),
    describeColumns: (session, from) => describeSelect(session, `select * from ${from} limit 0`),
  }
}
