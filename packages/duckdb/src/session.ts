import duckdb from '@duckdb/node-bindings'
import { batchBytes, entryType, rowTexts, say, type Batch, type LogicalType } from '@penstock/core'
import { storedType, unpack } from './carried.ts'
import type { Connection, Statement } from './connection.ts'
import type { ResultColumn, Session, SqlTable, Step, SyntaxNode, ValueType } from './contract.ts'
import { SqlError } from './errors.ts'
import { GUARDS } from './growth.ts'
import { resultColumn } from './result-types.ts'
import { outgoingType, quoteText } from './sql-text.ts'
import { checkReach, functionName, nodesOf, selectIn } from './syntax.ts'
import { createTable, TableWriter } from './table-writer.ts'

/** A smaller table can stay in memory. */
const LONG_TABLE_BYTES = 8 << 20
const ONLY_COMMENTS = /^(?:[\s;]|--.*(?:\n|$)|\/\*(?:[^*]|\*(?!\/))*\*\/)*$/

interface Owner {
  /** SQL that readies the database for a long table. */
  roomFor(streams: number): string
  onClose(): void
}

/** How many runs of values DuckDB stores for a column. */
function streamsOf(type: LogicalType): number {
  if (type.kind === 'struct') return type.fields.reduce((sum, field) => sum + streamsOf(field.type), 1)
  if (type.kind === 'map') return 1 + streamsOf(entryType(type))
  return type.kind === 'array' ? 1 + streamsOf(type.element) : 1
}

export class DuckSession implements Session {
  private readonly connection: Connection
  private readonly owner: Owner
  private readonly tables = new Set<string>()

  constructor(connection: Connection, owner: Owner) {
    this.connection = connection
    this.owner = owner
  }

  /** The first column of a query of our own. */
  async texts(sql: string): Promise<string[]> {
    const statement = await this.connection.prepare('', sql)
    const batches = await Array.fromAsync(this.connection.rows(statement, [{ kind: 'text' }]))
    this.connection.forget(statement)
    return batches.flatMap((batch) => rowTexts(batch).map(([text]) => text!))
  }

  async parse(sql: string): Promise<SyntaxNode> {
    if (sql.includes('\0')) {
      const remedy = say('Write it as chr(0).', '请写作 chr(0)。')
      const place = { offset: sql.indexOf('\0'), length: 1 }
      throw new SqlError(say('The SQL holds a NUL character.', 'SQL 中含有 NUL 字符。'), remedy, place)
    }
    const [serialized] = await this.texts(`SELECT json_serialize_sql(${quoteText(sql)})::VARCHAR`)
    return selectIn(serialized!, sql)
  }

  /** The query, once checked, without the semicolon that may end it, so that it can stand in brackets. */
  private async checked(sql: string): Promise<string> {
    const tree = await this.parse(sql)
    checkReach(tree, sql, [...this.tables])
    const guards = new Set(nodesOf(tree).map((node) => GUARDS.get(functionName(node) ?? '')))
    for (const guard of guards) if (guard) await this.connection.run(guard)
    for (const { index } of sql.matchAll(/;/g)) {
      const before = sql.slice(0, index)
      if (ONLY_COMMENTS.test(sql.slice(index)) && (await this.parse(before).catch(() => false))) return before
    }
    return sql
  }

  async define(table: SqlTable): Promise<void> {
    await this.connection.run(createTable(table))
    this.tables.add(table.name)
  }

  async describe(sql: string): Promise<ResultColumn[]> {
    const { prepared } = await this.connection.prepare(await this.checked(sql))
    if (duckdb.nparams(prepared) > 0) {
      const remedy = say('Write a job parameter as ${name}.', '任务参数请写作 ${name}。')
      throw new SqlError(say('The SQL has a placeholder with no value.', 'SQL 中有未赋值的占位符。'), remedy, {})
    }
    return Array.from({ length: duckdb.prepared_statement_column_count(prepared) }, (_, i) =>
      resultColumn(
        duckdb.prepared_statement_column_name(prepared, i),
        duckdb.prepared_statement_column_logical_type(prepared, i),
      ),
    )
  }

  async plan(sql: string): Promise<SyntaxNode> {
    await this.describe(sql)
    const [serialized] = await this.texts(`SELECT json_serialize_plan(${quoteText(sql)}, optimize := false)::VARCHAR`)
    // It is empty for a constant that has no JSON, such as a BIGNUM.
    return JSON.parse(serialized || '{}') as SyntaxNode
  }

  async print(node: SyntaxNode): Promise<string> {
    // The number that stands for no place is beyond a double's digits, and DuckDB would refuse it once rounded.
    const json = JSON.stringify({ statements: [{ node, named_param_map: [] }] }, (key, value: unknown) =>
      key.startsWith('query_location') ? undefined : value,
    )
    const [sql] = await this.texts(`SELECT json_deserialize_sql(${quoteText(json)})`)
    return sql!
  }

  /** The casts make sure that each vector has the layout in which it will be read. */
  private async select(sql: string, results: readonly ValueType[]): Promise<Statement> {
    const casts = results.map((result, i) => `CAST(#${i + 1} AS ${outgoingType(storedType(result))})`)
    return this.connection.prepare(await this.checked(sql), `SELECT ${casts.join(', ')} FROM (`, '\n)')
  }

  private async *rows(statement: Statement, results: readonly ValueType[]): AsyncGenerator<Batch> {
    for await (const { length, columns } of this.connection.rows(statement, results.map(storedType))) {
      yield {
        length,
        columns: results.map(({ type, carried }, i) => (carried ? unpack(columns[i]!, type) : columns[i]!)),
      }
    }
  }

  async prepare(table: SqlTable, sql: string, results: readonly ValueType[]): Promise<Step> {
    // DuckDB plans the query and the append again for each batch, and optimising them takes longer than running them.
    await this.connection.run('SET SESSION enable_optimizer = false')
    await this.define(table)
    const statement = await this.select(sql, results)
    const writer = new TableWriter(this.connection, table)
    return (...batches) => this.runOn(batches, writer, statement, results)
  }

  /** Rolling back is the cheapest way to empty the table, and frees its memory at once. */
  private async *runOn(
    batches: readonly Batch[],
    writer: TableWriter,
    statement: Statement,
    results: readonly ValueType[],
  ): AsyncGenerator<Batch> {
    await this.connection.run('BEGIN')
    try {
      writer.append(batches)
      yield* this.rows(statement, results)
    } finally {
      await this.connection.run('ROLLBACK')
    }
  }

  async load(table: SqlTable, batches: AsyncIterable<Batch> | Iterable<Batch>): Promise<void> {
    await this.define(table)
    const writer = new TableWriter(this.connection, table)
    const streams = table.fields.reduce((sum, field) => sum + streamsOf(storedType(field)), 0)
    let room = LONG_TABLE_BYTES
    for await (const batch of batches) {
      if (room > 0 && (room -= batchBytes(batch)) <= 0) await this.connection.run(this.owner.roomFor(streams))
      writer.append([batch])
    }
  }

  async *query(sql: string, results: readonly ValueType[]): AsyncGenerator<Batch> {
    const statement = await this.select(sql, results)
    try {
      yield* this.rows(statement, results)
    } finally {
      this.connection.forget(statement)
    }
  }

  async close(): Promise<void> {
    await this.connection.close()
    this.owner.onClose()
  }
}
