// Reading through HiveServer2, which is exact for whatever Hive can run, and slow.
import { PenstockError, say, type Batch, type ColumnSchema, type ReadRequest, type Relation } from '@penstock/core'
import { DEFAULT_PARTITION } from '../file-tables/partition-names.ts'
import { Selection } from '../file-tables/selection.ts'
import type { Comparison } from '../sql/dialect.ts'
import { fromClause, rangeCondition, selectStatement, type SelectDialect } from '../sql/select.ts'
import { decodeRows, selectExpression } from './decode.ts'
import type { HiveServer } from './server.ts'
import { literal, quote } from './text.ts'
import { typeSql } from './types.ts'

function compare({ name, type }: ColumnSchema, comparison: Comparison, value: string): string {
  const typed = (): string => {
    if (type.kind === 'text') return literal(value)
    if (type.kind === 'binary') return `unhex(${literal(value.slice(2))})`
    return `cast(${literal(type.kind === 'instant' ? value.replace(/\+00$/, ' UTC') : value)} as ${typeSql(type)})`
  }
  return `${quote(name)} ${comparison} ${typed()}`
}

/** Hive shows the NULL partition of a text key as the name of its folder. */
function withNullPartitions(dialect: SelectDialect, relation: Relation): Relation {
  const { schema } = relation
  const isTextKey = ({ name, type }: ColumnSchema): boolean =>
    type.kind === 'text' && !!schema.partitionKeys?.includes(name)
  if (!schema.columns.some(isTextKey)) return relation
  const list = schema.columns.map((column) => {
    const name = quote(column.name)
    // Joined to nothing, so that Hive compares the text and makes no special case of that name.
    const shown = DEFAULT_PARTITION.slice(0, column.type.kind === 'text' ? column.type.length : undefined)
    const isNull = `concat(${name}, '') = ${literal(shown)}`
    return isTextKey(column) ? `if(${isNull}, null, ${name}) as ${name}` : name
  })
  return { schema, query: `select ${list.join(', ')} ${fromClause(dialect, relation)}` }
}

function refuseNestedBytes({ name, nativeType }: ColumnSchema): void {
  if (!/[<,:]binary[,>]/.test(nativeType)) return
  throw new PenstockError(
    'invalid',
    say(
      `HiveServer2 garbles the bytes within "${name}" (${nativeType}).`,
      `HiveServer2 无法正确返回字段“${name}”（${nativeType}）中的二进制值。`,
    ),
    say(
      'Leave the column out, select those values with hex(), or read the table from its files, with no filter.',
      '请不要读取该字段，或在查询中用 hex() 转换这些值，或不加过滤条件，直接从文件读取该表。',
    ),
  )
}

export async function* readFromServer(server: HiveServer, request: ReadRequest): AsyncGenerator<Batch> {
  const { where = [], limit, descendingBy } = request
  const dialect: SelectDialect = {
    text: { quote, ownRows: ({ name }) => server.table(name) },
    source: { compare, selectExpression },
  }
  const relation = withNullPartitions(dialect, request.relation)
  // This also refuses a bound that Hive would turn into NULL.
  const { columns } = new Selection({ ...request, descendingBy: undefined })
  columns.forEach(refuseNestedBytes)
  const sql = selectStatement(dialect, {
    relation,
    // With no columns, the rows are only counted.
    columns: columns.length > 0 ? columns : relation.schema.columns.slice(0, 1),
    conditions: where.map((range) => rangeCondition(dialect, relation.schema, range)),
    order: descendingBy === undefined ? undefined : { column: descendingBy, descending: true },
    limit,
  })
  for await (const rows of server.read(sql)) yield decodeRows(rows, columns)
}

export async function serverClock(server: HiveServer): Promise<{ instant: string; wallClock: string }> {
  const [row] = await server.query('SELECT cast(unix_timestamp() as string), substr(current_timestamp, 1, 26)')
  const wallClock = String(row?.[1])
    .replace(/(\.\d*?)0+$/, '$1')
    .replace(/\.$/, '')
  const second = new Date(Number(row?.[0]) * 1_000).toISOString().slice(0, 19).replace('T', ' ')
  return { instant: `${second}${wallClock.slice(19)}+00`, wallClock }
}
