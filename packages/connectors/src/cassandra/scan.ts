// One SELECT over a table or a range of its tokens, page by page.
import { hasCode, nullColumn, PenstockError, retype, say } from '@penstock/core'
import type { Batch, ColumnSchema, Localized, Range, Relation, TableSchema } from '@penstock/core'
import { valueOf } from '../file-tables/fit-column.ts'
import type { Cluster } from './cluster.ts'
import { nameList, quoteName } from './cql.ts'
import { decodeColumn, greatestCells, pageCells, type Oddity } from './decode.ts'
import { detailsOf, tableCql } from './details.ts'
import { RAW, type Page } from './driver.ts'
import { CONSISTENCY_LEVELS } from './manifest.ts'
import { encodeColumn } from './sink/encode.ts'
import { typeOf } from './types.ts'

const PAGE_BYTES = 2 ** 20
/** Cassandra pages by rows, so pages start small and grow as the size of a row becomes known. */
const FIRST_PAGE_ROWS = 16
const PAGE_GROWTH = 16
const MOST_PAGE_ROWS = 10_000

/** Above the first and through the second. An end that is null is open. */
export type Tokens = readonly [above: string | null, through: string | null]

export interface Scan {
  readonly relation: Relation
  readonly columns: readonly ColumnSchema[]
  readonly tokens?: Tokens
  /** The server is asked to apply those that it can; the caller checks them all. */
  readonly ranges?: readonly Range[]
  /** It ends with the page that reaches this many rows. */
  readonly limit?: number
}

export function tokenCql(schema: TableSchema): string {
  return `token(${nameList(detailsOf(schema).partitionKey)})`
}

/** Each partition is in the order of the first clustering column, so a range of that skips the rest of it. */
function sliceOf({ schema, filter }: Relation, ranges: readonly Range[]): string[] {
  const column = schema.columns.find(({ name }) => name === detailsOf(schema).clusteringKey[0])
  const range = ranges.find((each) => each.column === column?.name)
  const isOrdered = /^(?:(?:tiny|small|big)?int|date|timestamp)$/.test(column?.nativeType ?? '')
  if (filter || !column || column.nullable || !range || !isOrdered) return []
  const ends = [
    ['>=', range.from],
    ['<=', range.through],
  ] as const
  return ends.flatMap(([sign, text]) => {
    const value = text === undefined ? undefined : valueOf(text, column.type)
    if (!value || value.outliers) return []
    const hex = Buffer.from(encodeColumn(value, typeOf(column), () => {}).bytes).toString('hex')
    return `${quoteName(column.name)} ${sign} blobAs${column.nativeType}(0x${hex})`
  })
}

export function selectCql(
  { relation, tokens: [above, through] = [null, null], ranges = [] }: Omit<Scan, 'columns'>,
  selectors: readonly string[],
): string {
  const { schema, filter } = relation
  const slice = sliceOf(relation, ranges)
  const conditions = [
    // A line of its own ends any comment in it.
    ...(filter ? [`${filter}\n`] : []),
    ...(above === null ? [] : [`${tokenCql(schema)} > ${above}`]),
    ...(through === null ? [] : [`${tokenCql(schema)} <= ${through}`]),
    ...slice,
  ]
  const [first = tokenCql(schema), ...others] = selectors
  return [
    `SELECT ${[`${first} AS ${RAW}`, ...others].join(', ')} FROM ${tableCql(schema)}`,
    ...(conditions.length > 0 ? [`WHERE ${conditions.join(' AND ')}`] : []),
    ...(slice.length > 0 || detailsOf(schema).allowFiltering ? ['ALLOW FILTERING'] : []),
  ].join(' ')
}

function filterError({ problem: { message } }: PenstockError, { name }: TableSchema): PenstockError {
  return new PenstockError(
    'query',
    say(`The filter of "${name}" was refused. ${message.en}`, `“${name}”的过滤条件被拒绝。${message.zh}`),
    message.en.includes('use ALLOW FILTERING')
      ? say('Turn on allowFiltering, or filter by the key.', '请启用 allowFiltering，或按主键过滤。')
      : say('Write it as the condition of a CQL WHERE.', '请按 CQL 的 WHERE 条件书写。'),
  )
}

export async function fetchPage(
  cluster: Cluster,
  { schema, filter }: Relation,
  cql: string,
  fetchSize: number,
  pageState?: string,
): Promise<Page & { readonly next: string | undefined }> {
  const { level } = detailsOf(schema)
  // The driver would send ONE in its place.
  if (level === 'ANY') {
    throw new PenstockError(
      'invalid',
      say('The consistency level ANY is only for writing.', '一致性级别 ANY 只能用于写入。'),
      say('Read with ONE or a stronger level.', '读取时请使用 ONE 或更高的级别。'),
    )
  }
  const how = { fetchSize, pageState, consistency: CONSISTENCY_LEVELS[level], isIdempotent: true }
  const result = await cluster.execute(cql, [], how, 'query').catch((error: unknown) => {
    throw filter && hasCode(error, 'query') ? filterError(error, schema) : error
  })
  return { ...(result.rows[0] as unknown as Page), next: result.pageState ?? undefined }
}

function oddReason({ name, nativeType }: ColumnSchema, why: Oddity): Localized {
  return why === 'empty'
    ? say(
        `"${name}" (${nativeType}) holds a value of no bytes, which is neither NULL nor of its type.`,
        `“${name}”（${nativeType}）中有长度为零的值，它既不是 NULL，也不是该类型的有效值。`,
      )
    : say(
        `"${name}" (${nativeType}) holds a value beyond the range that Penstock carries.`,
        `“${name}”（${nativeType}）中的值超出了 Penstock 支持的范围。`,
      )
}

export function decodePage(page: Page, columns: readonly ColumnSchema[], widths: readonly number[]): Batch {
  const cells = pageCells(
    page,
    widths.reduce((sum, width) => sum + width, 0),
  )
  const unreadable = new Map<number, Localized>()
  const decoded = columns.map((column, i) => {
    const own = cells.splice(0, widths[i])
    if (own.length === 0) return nullColumn(column.type, page.count)
    const odd = (row: number, why: Oddity): void => void unreadable.set(row, oddReason(column, why))
    return retype(decodeColumn(greatestCells(own), typeOf(column), odd), column.type)
  })
  return { length: page.count, columns: decoded, ...(unreadable.size > 0 && { unreadable }) }
}

/** The next page is on its way while the caller works on this one. */
export async function* scan(cluster: Cluster, request: Scan): AsyncGenerator<Batch> {
  const { relation, columns, limit = Infinity } = request
  const details = detailsOf(relation.schema)
  const computed = new Map(details.computed)
  const selectors = columns.map(({ name }) => computed.get(name) ?? [quoteName(name)])
  const widths = selectors.map(({ length }) => length)
  const cql = selectCql(request, selectors.flat())
  let rows = Math.min(details.fetchSize ?? FIRST_PAGE_ROWS, Math.max(limit, 1))
  let pending: ReturnType<typeof fetchPage> | undefined = fetchPage(cluster, relation, cql, rows)
  let total = 0
  while (pending) {
    const page: Awaited<typeof pending> = await pending
    total += page.count
    const fitting = Math.ceil((PAGE_BYTES * page.count) / (page.bytes.length + 1)) || rows
    rows = details.fetchSize ?? Math.min(fitting, rows * PAGE_GROWTH, MOST_PAGE_ROWS)
    pending = page.next === undefined || total >= limit ? undefined : fetchPage(cluster, relation, cql, rows, page.next)
    // The caller may leave without waiting for it.
    pending?.catch(() => {})
    if (page.count > 0) yield decodePage(page, columns, widths)
    cluster.checkOpen()
  }
}
