// One task's rows, from batches to acknowledged writes.
import { comparer, formatCount, isPresent, listNames, PenstockError, rowsWhere, say } from '@penstock/core'
import type { Batch, Cells, Column, Receipt, TableLoad, TaskWriter } from '@penstock/core'
import type { Cluster } from '../cluster.ts'
import { quoteName } from '../cql.ts'
import { detailsOf } from '../details.ts'
import { RAW, type Page } from '../driver.ts'
import { CONSISTENCY_LEVELS } from '../manifest.ts'
import { decodePage } from '../scan.ts'
import { cellAt, NULL, UNSET } from './encode.ts'
import { sinkOptionsOf, type LoadOptions } from './options.ts'
import { hashKeys, MOST_SEEN_KEYS, SeenKeys } from './seen-keys.ts'
import type { Request, Sender } from './sender.ts'
import { EncodedRows, insertCql, oneRowCql } from './statements.ts'

/** What the tasks of one attempt at a load have in common. */
export class LoadState {
  readonly sender: Sender
  readonly seen = new SeenKeys()
  /** By a key's hash, the last of its writes that must first look at what the table holds. */
  readonly turns = new Map<number, Promise<unknown>>()
  saidUnsure = false

  constructor(sender: Sender) {
    this.sender = sender
  }
}

const REPEATED = say(
  'an earlier row has the same key, and Cassandra would keep only one of them.',
  '与之前的某行主键相同，而 Cassandra 只会保留其中一行。',
)
const REPEATED_REMEDY = say(
  'Give the table a key that tells them apart (clusteringKey), or use upsert to keep one row for each key.',
  '请为目标表选择能区分这些行的主键（clusteringKey），或使用更新插入模式，每个主键只保留一行。',
)

export class CassandraWriter implements TaskWriter {
  private readonly cluster: Cluster
  private readonly load: TableLoad
  private readonly state: LoadState
  private readonly options: LoadOptions
  private readonly mayRepeat: boolean
  private readonly absent: number
  /** Before all of this task's writes, so that a deletion never takes one of them. */
  private readonly startedAt: number
  private pending = 0
  private failure: { readonly error: unknown } | undefined
  private merged = 0

  constructor(cluster: Cluster, load: TableLoad, state: LoadState) {
    const { mode, create, target, uniqueOn = [] } = load
    this.cluster = cluster
    this.load = load
    this.state = state
    this.options = sinkOptionsOf(load.options)
    this.mayRepeat = !uniqueOn.some((unique) => unique.every((name) => target.primaryKey.includes(name)))
    // A NULL leaves a tombstone, which is of no use where there can be nothing to clear.
    const clears =
      mode === 'upsert' ? this.mayRepeat || !create : mode === 'append' && !create && this.options.nulls === 'clear'
    this.absent = clears ? NULL : UNSET
    this.startedAt = state.sender.nextTimestamp()
  }

  async write(batches: AsyncIterable<Batch> | Iterable<Batch>): Promise<void> {
    for await (const batch of batches) await this.writeBatch(batch)
    await this.drain()
  }

  async remove(columns: readonly string[], batch: Batch): Promise<void> {
    const { target } = this.load
    const missing = listNames(target.primaryKey.filter((name) => !columns.includes(name)))
    if (missing !== '') {
      throw new PenstockError(
        'invalid',
        say(
          `Rows of "${target.name}" are deleted by key, and ${missing} is not compared.`,
          `“${target.name}”只能按主键删除行，而 ${missing} 未参与比对。`,
        ),
        say('Map a source field to it.', '请为其映射源表字段。'),
      )
    }
    const rows = new EncodedRows(target, columns, batch)
    const [whole, bare] = [target.primaryKey, detailsOf(target).partitionKey].map((key) =>
      this.requests(rows, `DELETE ${oneRowCql(target, key)}`, key),
    )
    // A NULL in the key stands for a partition that has static values and no rows.
    await this.each(rows, (row) => (rows.isNull(target.primaryKey.at(-1)!, row) ? bare : whole)!(row, this.startedAt))
    await this.drain()
  }

  losses(): Pick<Receipt, 'merged'> {
    return { merged: this.merged || undefined }
  }

  async finish(): Promise<void> {}

  async close(): Promise<void> {
    await this.settled()
  }

  private requests(
    rows: EncodedRows,
    cql: string,
    names: readonly string[],
    absent?: number,
  ): (row: number, timestamp: number) => Request {
    let values: Cells | undefined
    const consistency = CONSISTENCY_LEVELS[this.options.consistencyLevel]
    const { hasManyNodes } = this.state.sender
    return (row, timestamp) => ({
      cql,
      values: cellAt((values ??= rows.values(names, absent)), row),
      count: names.length,
      consistency,
      timestamp,
      routingKey: hasManyNodes ? rows.routingKey(row) : undefined,
    })
  }

  /** Fails if a row has a NULL in its key, unless it stands for a partition that has static values and no rows. */
  private inserts(rows: EncodedRows): (row: number, timestamp: number) => Request {
    const { target, columns } = this.load
    const { partitionKey, clusteringKey, statics } = detailsOf(target)
    const insert = (names: readonly string[]): ReturnType<typeof this.requests> =>
      this.requests(rows, insertCql(target, names, this.options.ttl), names, this.absent)
    const whole = insert(columns)
    if (statics.length === 0) return whole
    const shared = columns.filter((name) => partitionKey.includes(name) || statics.includes(name))
    const bare = insert(shared)
    const isBare = (row: number): boolean => columns.every((name) => shared.includes(name) || rows.isNull(name, row))
    const [faulty] = rowsWhere(
      rows.length,
      (row) => clusteringKey.some((name) => rows.isNull(name, row)) && !isBare(row),
    )
    if (faulty !== undefined) throw rows.rejection(faulty, say('its key holds a NULL.', '主键中含有 NULL。'))
    return (row, timestamp) => (isBare(row) ? bare : whole)(row, timestamp)
  }

  private async writeBatch(batch: Batch): Promise<void> {
    const { target, columns, mode, careful, repeatedKeys } = this.load
    const { seen, sender } = this.state
    const rows = new EncodedRows(target, columns, batch)
    const insert = this.inserts(rows)
    if (!this.mayRepeat) return this.each(rows, (row) => insert(row, sender.nextTimestamp()))

    const hashes = hashKeys(rows.values(target.primaryKey))
    const own = new SeenKeys()
    const repeats = new Set<number>()
    for (let row = 0; row < rows.length; row++) {
      if (seen.has(hashes, row) || own.has(hashes, row)) repeats.add(row)
      own.add(hashes, row)
    }
    const [first] = repeats
    if (first !== undefined && mode !== 'upsert') throw rows.rejection(first, REPEATED, REPEATED_REMEDY)
    const note = (): void => {
      for (let row = 0; row < rows.length; row++) seen.add(hashes, row)
      this.merged += repeats.size
      if (seen.isFull) this.sayUnsure()
    }
    // A careful load writes the rows of a refused batch again, so they count only once they are in.
    if (!careful) note()
    const by = repeatedKeys?.latestBy
    if (by === undefined || target.primaryKey.includes(by))
      await this.each(rows, (row) => insert(row, sender.nextTimestamp()))
    else {
      // Another task's row of a key may overtake the one that was seen first.
      const isOpen = repeatedKeys?.partial === true || this.load.tasks > 1 || seen.isFull
      const mayBeOlder = (row: number): boolean => isOpen || repeats.has(row)
      await this.writeLatest(rows, batch.columns[columns.indexOf(by)]!, by, { insert, hashes, mayBeOlder })
    }
    if (!careful) return
    await this.drain()
    note()
  }

  /** Rows of one key take turns, and one that may not be the latest is first compared with what the table holds. */
  private writeLatest(
    rows: EncodedRows,
    cursor: Column,
    by: string,
    { insert, hashes, mayBeOlder }: Rivalry,
  ): Promise<void> {
    const { target } = this.load
    const { sender, turns } = this.state
    const column = target.columns.find(({ name }) => name === by)!
    const select = this.requests(rows, `SELECT ${quoteName(by)} AS ${RAW} ${oneRowCql(target)}`, target.primaryKey)
    const isOutdated = async (row: number): Promise<boolean> => {
      const result = await sender.send({ ...select(row, 0), consistency: CONSISTENCY_LEVELS[this.options.readLevel] })
      const [held] = decodePage(result.rows[0] as unknown as Page, [column], [1]).columns as [Column]
      if (held.length === 0 || !isPresent(held.validity, 0)) return false
      return !isPresent(cursor.validity, row) || comparer(held, cursor)(0, row) > 0
    }
    return this.each(
      rows,
      (row) => insert(row, 0),
      (request, row) => {
        const hash = hashes[row * 2]!
        const earlier = turns.get(hash)
        const turn = (async () => {
          await earlier?.catch(() => {})
          if (mayBeOlder(row) && (await isOutdated(row))) return
          await sender.send({ ...request, timestamp: sender.nextTimestamp() })
        })().finally(() => turns.get(hash) === turn && turns.delete(hash))
        turns.set(hash, turn)
        return turn
      },
    )
  }

  private async each(
    rows: EncodedRows,
    requestFor: (row: number) => Request,
    send?: (request: Request, row: number) => Promise<unknown>,
  ): Promise<void> {
    const { sender } = this.state
    for (let row = 0; row < rows.length; row++) {
      while (sender.isFull) await sender.room()
      if (this.failure) return this.drain()
      const request = requestFor(row)
      void this.follow(request.values.length, send ? send(request, row) : sender.send(request))
    }
  }

  private async follow(bytes: number, work: Promise<unknown>): Promise<void> {
    const { sender } = this.state
    this.pending++
    sender.occupy(bytes)
    try {
      await work
    } catch (error) {
      this.failure ??= { error }
    }
    this.pending--
    sender.release(bytes)
  }

  private async settled(): Promise<void> {
    while (this.pending > 0) await this.state.sender.room()
  }

  /** No row counts as written before this has passed. */
  private async drain(): Promise<void> {
    await this.settled()
    const { failure } = this
    this.failure = undefined
    if (failure) throw failure.error
  }

  private sayUnsure(): void {
    if (this.state.saidUnsure) return
    this.state.saidUnsure = true
    const [most, { table }] = [formatCount(MOST_SEEN_KEYS), this.load]
    this.cluster.context.notice(
      say(
        `"${table}" gets over ${most} rows whose key is not known to be unique, so two later ones that share a key may go unnoticed.`,
        `写入“${table}”的数据超过 ${most} 行且无法确定主键是否唯一，此后主键相同的行可能不会被发现。`,
      ),
    )
  }
}

interface Rivalry {
  readonly insert: (row: number, timestamp: number) => Request
  readonly hashes: Int32Array
  readonly mayBeOlder: (row: number) => boolean
}
