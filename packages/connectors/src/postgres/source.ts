import type { SourceDialect, SqlText } from '../sql/dialect.ts'
import { literal, quote } from './text.ts'
import { wireType } from './types.ts'

/** From this version on, a range of pages is read without scanning the rest. */
const PAGE_RANGE_VERSION = 140_000
/** When a table is stored this nearly in key order, key ranges read as fast as page ranges, and can be resumed. */
const ORDERED_CORRELATION = 0.9

export function postgresSource(text: SqlText): SourceDialect {
  return {
    // Always a cast, so the bytes are what the decoder expects even if the table is altered meanwhile.
    // An inet's own cast would add /32 to a lone address.
    selectExpression: ({ name, type, nativeType }) =>
      nativeType === 'inet' ? `abbrev(${quote(name)}::inet)` : `${quote(name)}::${wireType(type)}`,
    compare: ({ name }, comparison, value) => `${quote(name)} ${comparison} ${literal(value)}`,
    isOrdered: ({ type, nativeType }) =>
      type.kind === 'text'
        ? /^(?:text|character|citext)/.test(nativeType)
        : type.kind !== 'json' && type.kind !== 'array',
    beginRead: (snapshot) => [
      'begin isolation level repeatable read, read only',
      // DDL that queues behind the snapshot's holder would otherwise block this reader for ever.
      ...(snapshot ? [`set transaction snapshot ${literal(snapshot)}`, `set local lock_timeout = '30s'`] : []),
    ],
    nowQuery: `select (now() at time zone 'UTC')::text, localtimestamp::text`,
    async estimateRows(session, select) {
      const [plan] = await session.query(`explain ${select}`)
      return Number(/ rows=(\d+)/.exec(plan?.[0] ?? '')?.[1] ?? 0)
    },
    async exportSnapshot(session, from) {
      await session.query(`select ${from} limit 0`)
      return String((await session.query('select pg_export_snapshot()'))[0]?.[0])
    },
    async pagesToSplit(session, { name, partitioned, primaryKey: [key] }) {
      const [[version, pages, correlation] = []] = await session.query(
        `select current_setting('server_version_num'),
           pg_relation_size(${literal(text.table(name))}) / current_setting('block_size')::int,
           (select min(abs(correlation)) from pg_stats
            where (schemaname, tablename, attname) = (${[text.namespace, name, key ?? ''].map(literal).join(', ')}))`,
      )
      const keyIsGood = key !== undefined && Number(correlation) >= ORDERED_CORRELATION
      return partitioned || keyIsGood || Number(version) < PAGE_RANGE_VERSION ? undefined : Number(pages)
    },
    pageCondition: (from, below) => `ctid >= '(${from},0)'${below === null ? '' : ` and ctid < '(${below},0)'`}`,
  }
}
