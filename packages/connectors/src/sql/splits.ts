import { textsOf, type ColumnSchema, type Relation, type Split } from '@penstock/core'
import type { Dialect, SqlSession } from './dialect.ts'
import { fromClause, selectStatement, type Selection } from './select.ts'

/** Integer keys are cut evenly when their span is within this many times the row count. */
const DENSE_FACTOR = 3n

/** Ranges that meet at the ascending `bounds`. The ends are open and the first takes NULL, so no row is missed. */
export function rangesBetween(column: string, bounds: readonly string[]): Split[] {
  if (bounds.length === 0) return [{}]
  return [undefined, ...bounds].map((from, i) => ({ range: { column, from, below: bounds[i], orNull: i === 0 } }))
}

export function evenBounds(min: bigint, max: bigint, count: number): bigint[] {
  const span = max - min + 1n
  const parts = span < BigInt(count) ? span : BigInt(count)
  return Array.from({ length: Number(parts) - 1 }, (_, i) => min + (span * BigInt(i + 1)) / parts)
}

export function pageSplits(pages: number, count: number): Split[] {
  const bounds = evenBounds(0n, BigInt(Math.max(pages, 1) - 1), count).map(Number)
  return bounds.length === 0 ? [{}] : [0, ...bounds].map((from, i) => ({ pages: [from, bounds[i] ?? null] }))
}

/** Bounds that cut the relation into at most `count` parts of about the same number of rows. */
export async function findBounds(
  dialect: Dialect,
  session: SqlSession,
  relation: Relation,
  column: ColumnSchema,
  count: number,
): Promise<string[]> {
  const first = async (how: Partial<Selection>, descending = false): Promise<string | undefined> => {
    const order = { column: column.name, descending }
    const sql = selectStatement(dialect, { relation, columns: [column], order, limit: 1, ...how })
    const [batch] = await Array.fromAsync(session.read(sql, [column]))
    const values = batch?.columns[0]
    return values && !values.outliers ? (textsOf(values)[0] ?? undefined) : undefined
  }
  const from = fromClause(dialect, relation)
  const estimate = relation.schema.kind === 'table' && (await dialect.source.estimateRows(session, `select 1 ${from}`))
  // Small estimates are the stale ones, and small tables are cheap to count.
  const rows =
    estimate && estimate > 50_000 ? estimate : Number((await session.query(`select count(*) ${from}`))[0]?.[0])

  if (column.type.kind === 'int') {
    const [min, max] = [await first({}), await first({}, true)]
    if (min === undefined || max === undefined || rows === 0) return []
    if (BigInt(max) - BigInt(min) <= DENSE_FACTOR * BigInt(rows)) {
      return evenBounds(BigInt(min), BigInt(max), count).map(String)
    }
  }
  // Each bound is found above the last, so they ascend by the server's own comparison, whatever the collation.
  const step = Math.max(1, Math.ceil(rows / count))
  const bounds: string[] = []
  while (bounds.length < count - 1) {
    const last = bounds.at(-1)
    const bound = await first(
      last === undefined
        ? { offset: step }
        : { offset: step - 1, conditions: [dialect.source.compare(column, '>', last)] },
    )
    if (bound === undefined) break
    bounds.push(bound)
  }
  return bounds
}
