import { hasCode, type ColumnSchema, type TableDesign, type TableSchema } from '@penstock/core'
import { ddlText, designedSchema, plainIndexes, unknownType } from '../sql/design.ts'
import type { SqlText } from '../sql/dialect.ts'
import type { PostgresSession } from './session.ts'
import { literal, quote } from './text.ts'
import { describeSelect } from './type-catalog.ts'
import { nativeTypeFor } from './types.ts'

export function createTable(what: string, columns: readonly ColumnSchema[]): string {
  const lines = columns.map(
    ({ name, nativeType, nullable }) => `  ${quote(name)} ${nativeType}${nullable ? '' : ' NOT NULL'}`,
  )
  return `CREATE ${what} (\n${lines.join(',\n')}\n)`
}

/** Keys, indexes and comments, which are added once the rows are in. `more` are further `ALTER TABLE` clauses. */
export function finishTable(text: SqlText, table: TableSchema, more: readonly string[] = []): string[] {
  const name = text.table(table.name)
  const list = (columns: readonly string[]): string => columns.map(quote).join(', ')
  const changes = [
    ...more,
    ...(table.primaryKey.length > 0 ? [`ADD PRIMARY KEY (${list(table.primaryKey)})`] : []),
    ...table.uniqueKeys.map((columns) => `ADD UNIQUE (${list(columns)})`),
  ]
  const comment = (what: string, words: string | undefined): string[] =>
    words ? [`COMMENT ON ${what} IS ${literal(words.replaceAll('\0', ''))}`] : []
  return [
    ...(changes.length > 0 ? [`ALTER TABLE ${name} ${changes.join(', ')}`] : []),
    ...plainIndexes(table).map((column) => `CREATE INDEX ON ${name} (${quote(column)})`),
    ...comment(`TABLE ${name}`, table.comment),
    ...table.columns.flatMap((column) => comment(`COLUMN ${name}.${quote(column.name)}`, column.comment)),
  ]
}

/** Designs tables, asking the server what each type name means, once per name. */
export function postgresDesigner(
  text: SqlText,
): (session: PostgresSession, wanted: TableSchema, types: ReadonlyMap<string, string>) => Promise<TableDesign> {
  const known = new Map<string, ColumnSchema | undefined>()

  const lookUp = async (session: PostgresSession, name: string): Promise<ColumnSchema | undefined> => {
    if (known.has(name)) return known.get(name)
    // The server parses the text as a type name and nothing else before it goes into a statement.
    const [[isType] = []] = await session
      .query(`select typtype <> 'p' from pg_type where oid = to_regtype(${literal(name)})`)
      .catch((error: unknown) => (hasCode(error, 'query', 'rejected', 'denied', 'server') ? [] : Promise.reject(error)))
    const [column] = isType === 't' ? await describeSelect(session, `select null::${name}\n limit 0`) : []
    known.set(name, column)
    return column
  }

  return async (session, wanted, types) => {
    const columns: ColumnSchema[] = []
    for (const { name, type, nativeType, madeType, nullable, comment } of wanted.columns) {
      const byHand = types.get(name)
      const own = byHand ?? (wanted.connector === 'postgres' && !madeType ? nativeType : undefined)
      let found = own === undefined ? undefined : await lookUp(session, own)
      if (byHand === undefined) found ??= await lookUp(session, nativeTypeFor(type))
      if (!found) throw unknownType(name, byHand ?? nativeType, 'PostgreSQL')
      columns.push({ ...found, name, nullable, comment })
    }
    const schema = designedSchema('postgres', wanted, columns)
    const ddl = ddlText([createTable(`TABLE ${text.table(schema.name)}`, columns), ...finishTable(text, schema)])
    return { schema, ddl, notices: [] }
  }
}
