// Cassandra has no locks, transactions or staging. A claim readies the table, and at the end checks that no write was lost.
import { setTimeout as sleep } from 'node:timers/promises'
import { hasCode, listNames, PenstockError, say } from '@penstock/core'
import type { Claim, ColumnSchema, FinishedLoad, Receipt, Source, TableLoad, TableSchema } from '@penstock/core'
import type { Cluster } from '../cluster.ts'
import { quoteName } from '../cql.ts'
import { detailsOf, tableCql } from '../details.ts'
import { CONSISTENCY_LEVELS } from '../manifest.ts'
import { typeCql, typeOf } from '../types.ts'
import { createCql, createTypesCql } from './design.ts'
import { sinkOptionsOf } from './options.ts'
import { Sender } from './sender.ts'
import { CassandraWriter, LoadState } from './writer.ts'

/** A node marks its log every tenth of a second, and after a crash replays it only as far as the last mark. */
const LOG_MARK_MILLISECONDS = 150

export async function newLoadState(cluster: Cluster, { options }: TableLoad): Promise<LoadState> {
  return new LoadState(await Sender.open(cluster, sinkOptionsOf(options).concurrency))
}

export class CassandraClaim implements Claim {
  readonly recorded = false
  readonly committed = new Map<string, Receipt>()
  readonly partlyStaged = new Set<string>()
  private readonly cluster: Cluster
  private readonly source: Source
  private readonly states: Map<string, LoadState>
  private readonly prepared: string[] = []
  private readonly nodesLost: number

  /** `states` is where the tasks of prepared loads find what they share, by load id. */
  constructor(cluster: Cluster, source: Source, states: Map<string, LoadState>) {
    this.cluster = cluster
    this.source = source
    this.states = states
    this.nodesLost = cluster.nodesLost
  }

  async alter(table: TableSchema, columns: readonly ColumnSchema[]): Promise<void> {
    const typeNow = ({ name }: ColumnSchema): string | undefined =>
      table.columns.find((column) => column.name === name)?.nativeType
    const changed = listNames(
      columns.filter((column) => (typeNow(column) ?? column.nativeType) !== column.nativeType).map(({ name }) => name),
    )
    if (changed !== '') {
      throw new PenstockError(
        'server',
        say(
          `Cassandra cannot change the type of ${changed} in "${table.name}".`,
          `Cassandra 无法修改“${table.name}”中 ${changed} 的类型。`,
        ),
        say('Recreate the table, or map the field to a new column.', '请重建该表，或将字段映射到新的列。'),
      )
    }
    const added = columns.filter((column) => typeNow(column) === undefined)
    if (added.length === 0) return
    const list = added.map((column) => `${quoteName(column.name)} ${typeCql(typeOf(column))}`).join(', ')
    for (const cql of createTypesCql(detailsOf(table).keyspace, added)) await this.cluster.change(cql)
    await this.cluster.change(`ALTER TABLE ${tableCql(table)} ADD (${list})`)
  }

  async reopen(): Promise<void> {}

  async prepare(load: TableLoad): Promise<ReadonlyMap<number, Receipt>> {
    const { cluster } = this
    const { target, scope, create, replace, mode } = load
    if (scope && !target.primaryKey.includes(scope.column)) {
      throw new PenstockError(
        'invalid',
        say(
          `"${scope.column}" is not in the key of "${target.name}", so one shard’s rows could replace another’s.`,
          `“${scope.column}”不在“${target.name}”的主键中，不同分片的行可能互相覆盖。`,
        ),
        say(
          'Use a table with it in the key, such as one that the job creates.',
          '请使用主键包含该列的表，例如由作业自动创建的表。',
        ),
      )
    }
    if (replace || (mode === 'overwrite' && !create)) await this.checkLevel(load)
    if (replace) await cluster.change(`DROP TABLE IF EXISTS ${tableCql(target)}`)
    if (create) for (const cql of createCql(target)) await cluster.change(cql)
    else if (mode === 'overwrite' && !scope) await cluster.change(`TRUNCATE ${tableCql(target)}`)
    const state = await newLoadState(cluster, load)
    if (mode === 'overwrite' && scope && !create) await this.clearShard(load, scope, state)
    this.states.set(load.id, state)
    this.prepared.push(load.id)
    return new Map()
  }

  /** A node acknowledges a write before it is on disk. If that was the only copy, a crash may have taken it. */
  async commit(loads: readonly FinishedLoad[]): Promise<void> {
    const { cluster } = this
    const { copies } = await cluster.keyspace()
    if (copies > 1 && !loads.some(({ load }) => /ONE|ANY/.test(sinkOptionsOf(load.options).consistencyLevel))) return
    if (loads.some(({ receipt }) => receipt.written > 0))
      await sleep(LOG_MARK_MILLISECONDS, undefined, { signal: cluster.context.signal })
    await cluster.now()
    if (cluster.nodesLost === this.nodesLost) return
    throw new PenstockError(
      'transient',
      say(
        'A Cassandra node went down during the load, and may have lost rows that only it had acknowledged.',
        '写入期间有 Cassandra 节点停止，仅由该节点确认的数据可能已丢失。',
      ),
      say('Check the nodes, then run again.', '请检查节点后重新运行。'),
    )
  }

  async abandon(): Promise<ReadonlyMap<string, Receipt>> {
    return new Map()
  }

  async release(): Promise<void> {
    for (const id of this.prepared) this.states.delete(id)
  }

  /** A level that cannot be met must fail before the table is emptied, not after. */
  private async checkLevel({ target, options }: TableLoad): Promise<void> {
    const consistency = CONSISTENCY_LEVELS[sinkOptionsOf(options).readLevel]
    await this.cluster
      .execute(`SELECT * FROM ${tableCql(target)} LIMIT 1`, [], { consistency }, 'server')
      // A user may have the right to write and not to read.
      .catch((error: unknown) => (hasCode(error, 'denied') ? undefined : Promise.reject(error)))
  }

  private async clearShard(
    load: TableLoad,
    { column, value }: NonNullable<TableLoad['scope']>,
    state: LoadState,
  ): Promise<void> {
    const { target } = load
    const writer = new CassandraWriter(this.cluster, load, state)
    const request = { relation: { schema: target }, columns: target.primaryKey, where: [{ column, oneOf: [value] }] }
    for await (const batch of this.source.read(request)) await writer.remove(target.primaryKey, batch)
  }
}
