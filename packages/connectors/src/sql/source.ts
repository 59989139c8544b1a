import { say } from '@penstock/core'
import type {
  Batch,
  ConnectorContext,
  OpenRelation,
  ReadRequest,
  Relation,
  Source,
  Split,
  SplitRequest,
} from '@penstock/core'
import type { SqlSession } from './dialect.ts'
import type { SessionPool } from './pool.ts'
import { columnOf, fromClause, rangeCondition, selectStatement } from './select.ts'
import { findBounds, pageSplits, rangesBetween } from './splits.ts'

const WHOLE: OpenRelation = { splits: [{}], stable: false, close: async () => {} }

export class SqlSource implements Source {
  private readonly pool: SessionPool
  private readonly context: ConnectorContext

  constructor(pool: SessionPool, context: ConnectorContext) {
    this.pool = pool
    this.context = context
  }

  async estimateRows(relation: Relation): Promise<number | undefined> {
    if (relation.schema.kind !== 'table') return undefined
    const { dialect } = this.pool
    const whole = fromClause(dialect, { schema: relation.schema })
    return this.pool.use((session) => dialect.source.estimateRows(session, `select 1 ${whole}`))
  }

  async now(): Promise<{ instant: string; wallClock: string }> {
    const [row] = await this.pool.use((session) => session.query(this.pool.dialect.source.nowQuery))
    return { instant: `${row?.[0]}+00`, wallClock: String(row?.[1]) }
  }

  async open(relation: Relation, request: SplitRequest): Promise<OpenRelation> {
    if (request.count <= 1 && !request.earlier) return WHOLE
    const { pool } = this
    const session = await pool.acquire()
    const close = (): Promise<void> => pool.releaseAfter(session, 'commit')
    try {
      await this.beginRead(session)
      const snapshot = await pool.dialect.source.exportSnapshot?.(session, fromClause(pool.dialect, relation))
      const splits = request.earlier ?? (await this.split(session, relation, request))
      const column = splits[0]?.range?.column
      const stable = column !== undefined && relation.schema.primaryKey.includes(column)
      if (snapshot !== undefined && splits.length > 1) return { splits, stable, snapshot, close }
      await close()
      if (column !== undefined && !stable) this.warnOfMovingRows(relation, column)
      return { ...WHOLE, splits, stable }
    } catch (error) {
      pool.discard(session)
      throw error
    }
  }

  async *read(request: ReadRequest): AsyncGenerator<Batch> {
    const { relation, where = [], split = {}, snapshot, limit, descendingBy } = request
    const { dialect } = this.pool
    const columns = request.columns.map((name) => columnOf(relation.schema, name))
    const conditions = [...where, ...(split.range ? [split.range] : [])].map((range) =>
      rangeCondition(dialect, relation.schema, range),
    )
    if (split.pages && dialect.source.pageCondition) conditions.push(dialect.source.pageCondition(...split.pages))
    const order = descendingBy === undefined ? undefined : { column: descendingBy, descending: true }
    const sql = selectStatement(dialect, { relation, columns, conditions, order, limit })
    // SQL that a user wrote must not be able to change the source.
    const inTransaction = Boolean(snapshot ?? relation.query ?? relation.filter)

    const session = await this.pool.acquire()
    let finished = false
    try {
      if (inTransaction) await this.beginRead(session, snapshot)
      yield* session.read(sql, columns)
      if (inTransaction) await session.execute('commit')
      finished = true
    } finally {
      if (finished) this.pool.release(session)
      else this.pool.discard(session)
    }
  }

  private async beginRead(session: SqlSession, snapshot?: string): Promise<void> {
    for (const statement of this.pool.dialect.source.beginRead(snapshot)) await session.execute(statement)
  }

  private async split(session: SqlSession, relation: Relation, request: SplitRequest): Promise<Split[]> {
    const { dialect } = this.pool
    const { schema } = relation
    if (request.column === undefined && schema.kind === 'table') {
      const pages = await dialect.source.pagesToSplit?.(session, schema)
      if (pages !== undefined) return pageSplits(pages, request.count)
    }
    const name = request.column ?? schema.primaryKey[0]
    if (name === undefined) return [{}]
    const column = columnOf(schema, name)
    if (dialect.source.isOrdered(column)) {
      return rangesBetween(name, await findBounds(dialect, session, relation, column, request.count))
    }
    this.context.notice(
      say(
        `${schema.name}: "${name}" (${column.nativeType}) cannot be cut into ranges, so one reader takes the table.`,
        `${schema.name}：字段“${name}”（${column.nativeType}）无法按范围切分，将使用单个读取任务。`,
      ),
    )
    return [{}]
  }

  private warnOfMovingRows({ schema }: Relation, column: string): void {
    this.context.notice(
      say(
        `${schema.name}: "${column}" is not in the primary key. A row whose "${column}" changes during the run can be missed or read twice.`,
        `${schema.name}：“${column}”不是主键字段。运行期间该字段被修改的行可能被漏读或重复读取。`,
      ),
    )
  }
}
