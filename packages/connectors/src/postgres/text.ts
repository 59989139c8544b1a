import type { SqlText } from '../sql/dialect.ts'

export function quote(name: string): string {
  return `"${name.replaceAll('"', '""')}"`
}

/** Sessions set `standard_conforming_strings`, so only the quote is special. */
export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`
}

export function postgresText(schema: string): SqlText {
  const table = (name: string, namespace = schema): string => `${quote(namespace)}.${quote(name)}`
  return {
    namespace: schema,
    quote,
    literal,
    table,
    ownRows: ({ name, kind, partitioned }) => (kind === 'table' && !partitioned ? `only ${table(name)}` : table(name)),
  }
}
