import { hasCode, rowsWhere, takeRows, topRows } from '@penstock/core'
import type { Batch, OpenRelation, ReadRequest, Relation, Source, SplitRequest, TableSchema } from '@penstock/core'
import { concatBatches } from '@penstock/formats/columnar/rows'
import { Condition } from '../file-tables/conditions.ts'
import type { Cluster } from './cluster.ts'
import { pageCells } from './decode.ts'
import { detailsOf } from './details.ts'
import { varintOf } from './integers.ts'
import { fetchPage, scan, selectCql, type Tokens } from './scan.ts'

/** The least token and the number of tokens, for the partitioners that spread keys evenly. */
const RINGS: Readonly<Record<string, readonly [least: bigint, size: bigint]>> = {
  'org.apache.cassandra.dht.Murmur3Partitioner': [-(2n ** 63n), 2n ** 64n],
  'org.apache.cassandra.dht.RandomPartitioner': [0n, 2n ** 127n],
}
const SAMPLE_ROWS = 500

export function tokenRanges([least, size]: readonly [bigint, bigint], count: number): Tokens[] {
  const edge = (i: number): string | null =>
    i % count === 0 ? null : String(least + (size * BigInt(i)) / BigInt(count))
  return Array.from({ length: count }, (_, i) => [edge(i), edge(i + 1)])
}

const firstRows = (batch: Batch, count: number): Batch =>
  batch.length <= count
    ? batch
    : takeRows(
        batch,
        rowsWhere(count, () => true),
      )

export class CassandraSource implements Source {
  private readonly cluster: Cluster

  constructor(cluster: Cluster) {
    this.cluster = cluster
  }

  /** From how much of the ring the first rows cover. The server's own estimates count partitions, and lag by minutes. */
  async estimateRows({ schema }: Relation): Promise<number | undefined> {
    const ring = await this.ring()
    if (!ring) return undefined
    const { count, bytes, next } = await fetchPage(
      this.cluster,
      { schema },
      selectCql({ relation: { schema } }, []),
      SAMPLE_ROWS,
    )
    if (next === undefined) return count
    const last = pageCells({ count, bytes }, 1)[0]!
    const start = last.starts[count - 1]!
    const token = varintOf(bytes.subarray(start, start + last.lengths[count - 1]!))
    return Math.round((count * Number(ring[1])) / Number(token - ring[0] + 1n))
  }

  async open(relation: Relation, { count, earlier }: SplitRequest): Promise<OpenRelation> {
    const ring = await this.ring()
    const isSplit = (await this.takesTokens(relation)) && ring && count > 1
    const splits = isSplit ? tokenRanges(ring, count).map((tokens) => ({ pieces: tokens })) : [{}]
    return { splits: earlier ?? splits, stable: true, close: async () => {} }
  }

  async *read(request: ReadRequest): AsyncGenerator<Batch> {
    const { descendingBy, columns, limit = Infinity } = request
    const own = (batch: Batch): Batch => ({ ...batch, columns: batch.columns.slice(0, columns.length) })
    if (descendingBy === undefined) {
      let left = limit
      for await (const batch of this.matching(request, columns, limit)) {
        yield own(firstRows(batch, left))
        if ((left -= batch.length) <= 0) return
      }
      return
    }
    // CQL orders rows only within a partition.
    let best: Batch | undefined
    for await (const batch of this.matching(request, [...columns, descendingBy])) {
      const top = topRows(batch, limit)
      best = best ? topRows(concatBatches([best, top]), limit) : top
    }
    if (best?.length) yield own(best)
  }

  overlaps({ schema }: Relation, _: readonly string[], target: TableSchema): boolean {
    const { base = schema.name, keyspace } = detailsOf(schema)
    return keyspace === detailsOf(target).keyspace && base === target.name
  }

  async now(): Promise<{ instant: string; wallClock: string }> {
    const wallClock = new Date(await this.cluster.now()).toISOString().replace('T', ' ').slice(0, -1)
    return { instant: `${wallClock}+00`, wallClock }
  }

  private async ring(): Promise<readonly [bigint, bigint] | undefined> {
    const [row] = await this.cluster.rows<{ partitioner: string }>('SELECT partitioner FROM system.local')
    return RINGS[row!.partitioner]
  }

  /** A filter that names partitions, or ends in LIMIT, takes no range of tokens. A bad one fails here, before any write. */
  private async takesTokens(relation: Relation): Promise<boolean> {
    const attempt = (tokens?: Tokens): Promise<unknown> =>
      fetchPage(this.cluster, relation, selectCql({ relation, tokens }, []), 1)
    try {
      await attempt(['0', '1'])
      return true
    } catch (error) {
      if (!hasCode(error, 'query')) throw error
      await attempt()
      return false
    }
  }

  /** CQL has no OR and no test for NULL, so ranges are checked here. */
  private async *matching(
    { relation, split, where = [] }: ReadRequest,
    wanted: readonly string[],
    limit?: number,
  ): AsyncGenerator<Batch> {
    const names = [...new Set([...wanted, ...where.map(({ column }) => column)])]
    const columns = names.map((name) => relation.schema.columns.find((column) => column.name === name)!)
    const conditions = where.map((range) => new Condition(range, columns[names.indexOf(range.column)]!))
    const tokens = split?.pieces as Tokens | undefined
    const request = { relation, columns, tokens, ranges: where, limit: where.length > 0 ? undefined : limit }
    for await (const all of scan(this.cluster, request)) {
      const batch = { ...all, columns: wanted.map((name) => all.columns[names.indexOf(name)]!) }
      const tests = conditions.map((each) => each.rowTest(all.columns[names.indexOf(each.column.name)]!))
      const rows = tests.length > 0 ? rowsWhere(all.length, (row) => tests.every((test) => test(row))) : undefined
      if (!rows || rows.length === all.length) yield batch
      else if (rows.length > 0) yield takeRows(batch, rows)
    }
  }
}
