import { openEndpoint } from '@penstock/connectors'
import type { LogicalType } from '@penstock/core'
import { scratchDatabase, type ServerName } from '@penstock/testing'
import type { Driver, SqlSubject } from '../conformance/driver.ts'

/** What one SQL server spells its own way. */
interface Spelling extends Omit<SqlSubject, 'run' | 'grant'> {
  readonly literal: (text: string) => string
  /** Selects a column as canonical text. */
  readonly canonical: (column: string, type: LogicalType) => string
  readonly namespace: string
  /** A user who is always there, so that no test has to remove one. */
  readonly grantee: string
  readonly countGrants: (table: string) => string
}

function sqlDriver(name: ServerName, spelling: Spelling): Driver {
  const { quote, literal, canonical, namespace, grantee, countGrants } = spelling
  return {
    name,
    needs: [name],
    hasSql: true,
    async create() {
      const { sql: run, connection, drop } = await scratchDatabase(name)
      const granted: string[] = []
      return {
        open: (signal) => openEndpoint(connection, {}, { signal, notice: () => {} }),
        async createNotes(table, rows) {
          const values = rows.map((row) => `(${row.map((text) => (text === null ? 'null' : literal(text))).join()})`)
          await run(`create table ${quote(table)} (id int primary key, note varchar(1000));
            ${rows.length > 0 ? `insert into ${quote(table)} values ${values.join()}` : ''}`)
        },
        rows(table, columns) {
          const list = Object.entries(columns).map(([column, type]) => canonical(quote(column), type))
          return run(`select ${list.join()} from ${quote(table)} order by 1`)
        },
        async tables() {
          const rows = await run(`select table_name from information_schema.tables where table_schema = ${namespace}`)
          return rows.map(([table]) => String(table)).sort()
        },
        sql: {
          ...spelling,
          run,
          async grant(table) {
            granted.push(table)
            await run(`grant select on ${table} to ${grantee}`)
            return countGrants(table)
          },
        },
        async drop() {
          // MySQL keeps a table's grants after its database is gone.
          for (const table of granted) await run(`revoke select on ${table} from ${grantee}`)
          await drop()
        },
      }
    },
  }
}

const MYSQL: Spelling = {
  quote: (name) => `\`${name.replaceAll('`', '``')}\``,
  literal: (text) => `'${text.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`,
  canonical(column, { kind }) {
    if (kind === 'binary') return `concat('\\\\x', lower(hex(${column})))`
    return kind === 'bits' ? `bin(${column})` : column
  },
  namespace: 'database()',
  grantee: 'current_user',
  countGrants: (table) => `select count(*) from mysql.tables_priv where db = database() and table_name = '${table}'`,
  comment: (table, onTable, onNote) =>
    `alter table ${table} comment '${onTable}', modify note text comment '${onNote}'`,
  auditTrigger: (table) =>
    `create trigger audited after insert on ${table} for each row insert into audit values (new.id)`,
  endlessQuery: 'select benchmark(1e12, md5(rand())) as v',
  countEndlessQueries: `select count(*) from information_schema.processlist
    where db = database() and info like '%benchmark%' and id <> connection_id()`,
}

export const mariadbDriver = sqlDriver('mariadb', MYSQL)
export const mysqlDriver = sqlDriver('mysql', MYSQL)

export const postgresDriver = sqlDriver('postgres', {
  quote: (name) => `"${name.replaceAll('"', '""')}"`,
  literal: (text) => `'${text.replaceAll("'", "''")}'`,
  canonical: (column, { kind }) => (kind === 'boolean' || kind === 'array' ? `to_json(${column})` : column),
  namespace: `'public'`,
  grantee: 'public',
  countGrants: (table) =>
    `select count(*) from information_schema.table_privileges where table_name = '${table}' and grantee = 'PUBLIC'`,
  comment: (table, onTable, onNote) =>
    `comment on table ${table} is '${onTable}'; comment on column ${table}.note is '${onNote}'`,
  auditTrigger: (table) => `create function audit() returns trigger language plpgsql
      as 'begin insert into audit values (new.id); return new; end';
    create trigger audited after insert on ${table} for each row execute function audit()`,
  endlessQuery: 'select pg_sleep(600)::text as v',
  countEndlessQueries: `select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`,
})
