import { PenstockError, say, type ColumnSchema, type Range, type Relation, type TableSchema } from '@penstock/core'
import type { SourceDialect, SqlText } from './dialect.ts'

/** The part of a dialect that a SELECT is made from. */
export interface SelectDialect {
  readonly text: Pick<SqlText, 'quote' | 'ownRows'>
  readonly source: Pick<SourceDialect, 'compare' | 'selectExpression'>
}

/** A closing semicolon and any remarks after it. One with no quote or star in it cannot end a string or a comment. */
const ENDING = /;(?:[\s;]|--[^\n'"`$*]*(?=\n|$))*$/

/** The line break ends any comment in the user's SQL. */
export function subquery(query: string): string {
  return `(${query.replace(ENDING, '')}\n)`
}

export function columnOf(table: TableSchema, name: string): ColumnSchema {
  const column = table.columns.find((candidate) => candidate.name === name)
  if (column) return column
  throw new PenstockError(
    'not-found',
    say(`"${table.name}" has no column "${name}".`, `“${table.name}”中没有字段“${name}”。`),
  )
}

export function rangeCondition({ text, source }: SelectDialect, table: TableSchema, range: Range): string {
  const column = columnOf(table, range.column)
  const anyOf = (values: readonly string[]): string =>
    `(${values.map((value) => source.compare(column, '=', value)).join(' or ') || '1 = 0'})`
  const bounds = [
    range.oneOf !== undefined && anyOf(range.oneOf),
    range.noneOf !== undefined && `not ${anyOf(range.noneOf)}`,
    range.from !== undefined && source.compare(column, '>=', range.from),
    range.through !== undefined && source.compare(column, '<=', range.through),
    range.below !== undefined && source.compare(column, '<', range.below),
  ].filter((bound) => bound !== false)
  const within = bounds.join(' and ') || `${text.quote(column.name)} is not null`
  return range.orNull && column.nullable ? `(${within} or ${text.quote(column.name)} is null)` : within
}

/** `from … where …`. The relation goes by its own name, which a filter may use. */
export function fromClause({ text }: SelectDialect, relation: Relation, conditions: readonly string[] = []): string {
  const { schema, query, filter } = relation
  const rows = query ? `${subquery(query)} as ${text.quote(schema.name)}` : text.ownRows(schema)
  const all = filter ? [subquery(filter.replace(/^\s*where\b/i, '')), ...conditions] : conditions
  return all.length > 0 ? `from ${rows} where ${all.join(' and ')}` : `from ${rows}`
}

export interface Selection {
  readonly relation: Relation
  readonly columns: readonly ColumnSchema[]
  readonly conditions?: readonly string[]
  readonly order?: { readonly column: string; readonly descending?: boolean }
  readonly limit?: number
  readonly offset?: number
}

export function selectStatement(dialect: SelectDialect, selection: Selection): string {
  const { relation, columns, conditions = [], order, limit, offset } = selection
  const { quote } = dialect.text
  const list = columns.map((column) => dialect.source.selectExpression(column)).join(', ')
  // Qualified, since a bare name would mean the selected expression, which no index serves.
  const sorted = order && `${quote(relation.schema.name)}.${quote(order.column)}`
  return [
    `select ${list} ${fromClause(dialect, relation, sorted ? [...conditions, `${sorted} is not null`] : conditions)}`,
    sorted && `order by ${sorted}${order.descending ? ' desc' : ''}`,
    limit !== undefined && `limit ${limit}`,
    offset && `offset ${offset}`,
  ]
    .filter(Boolean)
    .join(' ')
}
