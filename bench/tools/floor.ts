import type { Command } from '@penstock/servers'
import type { ScratchDatabase } from '@penstock/testing'
import { asDatabase, fileOf, isDatabase, isDialect, type End } from '../ends.ts'
import { measure } from '../measure.ts'
import { tableSql } from '../shapes.ts'
import { line, script } from '../shell.ts'
import type { Copy, Tool } from '../work.ts'

/** One call of a database's own client, in one session. */
export function clientCommand({ server, database, connection }: ScratchDatabase, statements: string[]): Command {
  const wanted = statements.filter(Boolean)
  return connection.connector === 'mysql'
    ? server.client(database, ['--quick', '--skip-column-names', `--execute=${wanted.join(' ')}`])
    : server.client(database, ['--single-transaction', ...wanted.map((sql) => `--command=${sql}`)])
}

/** The cheapest format that each pair of clients shares. MariaDB's client prints NULL as a bare word. */
function statements({ source, target }: Copy, table: string): [read: string, write: string] {
  const select = `select * from ${table}`
  const load = `load data local infile '/dev/stdin' into table ${table} character set utf8mb4`
  const pairs: Record<string, [string, string]> = {
    'mysql-postgres': [select, `copy ${table} from stdin (null 'NULL')`],
    'postgres-postgres': [`copy ${table} to stdout (format binary)`, `copy ${table} from stdin (format binary)`],
    // The word is read as NULL only when fields may be enclosed, here by a character that no row has.
    'mysql-mysql': [select, `${load} fields optionally enclosed by x'01'`],
    'postgres-mysql': [`copy ${table} to stdout`, load],
  }
  return pairs[`${source.connection.connector}-${target.connection.connector}`]!
}

export function pipeCommand(work: Copy): Command {
  const { source, target, shape, tables } = work
  return script(
    tables.map((table) => {
      const [read, write] = statements(work, table)
      const { create, finish } = tableSql(shape, target.connection.connector, table)
      return `${line(clientCommand(source, [read]))} | ${line(clientCommand(target, [create, write, finish]))}`
    }),
  )
}

function command(work: Copy<End>): Command {
  const { source, shape, tables } = work
  const target = asDatabase(work.target)
  if (isDatabase(source)) return pipeCommand({ ...work, source, target })
  const table = tables[0]!
  const load = `\\copy ${table} from '${fileOf(source, table)}' (format csv, header)`
  return clientCommand(target, [tableSql(shape, 'postgres', table).create, load])
}

export const floor: Tool = {
  unsuited({ from, to, tables }) {
    if (!isDialect(to) || from === 'parquet') return 'The servers’ own clients know neither Parquet nor ORC.'
    return tables > 1 ? 'A pipe for each table would time only the start of its clients.' : undefined
  },
  open: () => Promise.resolve({ copy: (work) => measure(command(work)) }),
}
