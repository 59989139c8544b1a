import type { SqlText } from '../sql/dialect.ts'

export function quote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``
}

/** Sessions use utf8mb4 and never set NO_BACKSLASH_ESCAPES. */
export function literal(text: string): string {
  return `'${text.replaceAll('\\', '\\\\').replaceAll("'", "''").replaceAll('\0', '\\0')}'`
}

export function mysqlText(database: string): SqlText {
  const table = (name: string, namespace = database): string => `${quote(namespace)}.${quote(name)}`
  return { namespace: database, quote, literal, table, ownRows: ({ name }) => table(name) }
}
