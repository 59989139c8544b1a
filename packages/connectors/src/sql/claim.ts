import {
  hasCode,
  type Claim,
  type ColumnSchema,
  type FinishedLoad,
  type LoadKey,
  type Receipt,
  type TableLoad,
  type TableSchema,
} from '@penstock/core'
import { commitStaged, publishTable, runDueSql } from './commit.ts'
import type { SqlSession } from './dialect.ts'
import { fencedError, replacedName, stagingName, thinnedName, type CommitRecord, type LoadRecord } from './ledger.ts'
import { evictLoad, lockTable } from './locks.ts'
import type { SqlTarget } from './target.ts'
import { hasUserSql } from './user-sql.ts'

export class SqlClaim implements Claim {
  readonly committed = new Map<string, CommitRecord>()
  readonly partlyStaged = new Set<string>()
  private readonly target: SqlTarget
  private readonly keys: readonly LoadKey[]
  /** What earlier attempts left, by load id. */
  private readonly earlier = new Map<string, LoadRecord>()
  private session: SqlSession
  /** The session is between statements and outside any transaction. */
  private clean = false

  constructor(target: SqlTarget, session: SqlSession, keys: readonly LoadKey[]) {
    this.target = target
    this.session = session
    this.keys = keys
  }

  get recorded(): boolean {
    return this.target.ledger !== undefined
  }

  /** Locks the tables, fences out earlier attempts, and finds what they got done. */
  async take(): Promise<void> {
    for (const key of this.keys) {
      const records = await this.lock(key)
      const own = records.find(({ id }) => id === key.id)
      for (const other of records) if (other !== own) await this.clearIfAbandoned(other)
      if (own) await this.takeOver(key)
      else await this.inTransaction(false, () => this.target.ledger?.add(this.session, key))
      const record = this.committed.get(key.id)
      if (record?.sqlAfter === 'due') await runDueSql(this.target, key, record)
    }
    this.clean = true
  }

  async prepare(load: TableLoad): Promise<ReadonlyMap<number, Receipt>> {
    const { dialect, ledger } = this.target
    const earlier = this.earlier.get(load.id)
    const staging = stagingName(load.id)
    if (earlier?.signature === load.signature && !load.direct && (await this.isIntact(earlier))) return earlier.staged
    if (load.direct && !earlier) return new Map()
    await this.inTransaction(false, async () => {
      await ledger?.restart(this.session, load)
      if (earlier || !ledger) await this.dropStaging(load)
      if (load.direct) return
      // Rows that may share a key must be thinned out before they meet the new table's key.
      const kind = load.create && !load.repeatedKeys ? 'new-table' : 'scratch'
      for (const statement of dialect.sink.createStaging(staging, load, kind)) await this.session.execute(statement)
    })
    return new Map()
  }

  async alter(table: TableSchema, columns: readonly ColumnSchema[]): Promise<void> {
    const statements = await this.target.dialect.sink.alterTable(this.session, table, columns)
    await this.inTransaction(true, async () => {
      for (const statement of statements) await this.session.execute(statement)
    })
  }

  async reopen(key: LoadKey): Promise<void> {
    await this.target.ledger?.mark(this.session, key, undefined)
    this.committed.delete(key.id)
  }

  async commit(loads: readonly FinishedLoad[]): Promise<void> {
    const [first] = loads
    this.clean = false
    if (first?.load.create) await publishTable(this.target, this.session, first)
    else await commitStaged(this.target, this.session, loads)
    for (const { load } of loads) if (!load.create || load.replace || load.repeatedKeys) await this.dropStaging(load)
    // A user's statement may have changed the session's settings.
    this.clean = !loads.some(({ load }) => hasUserSql(load))
  }

  async abandon(): Promise<ReadonlyMap<string, Receipt>> {
    const { pool, ledger } = this.target
    pool.discard(this.session)
    this.clean = false
    this.session = await pool.acquireEvenIfStopped()
    const landed = new Map<string, Receipt>()
    for (const key of this.keys) {
      if (!ledger) await this.dropStaging(key)
      else if ((await this.lock(key)).some(({ id }) => id === key.id)) {
        await this.takeOver(key)
        const receipt = this.committed.get(key.id)
        if (receipt) landed.set(key.id, receipt)
        else await this.clear(key)
      }
    }
    this.clean = true
    return landed
  }

  async release(): Promise<void> {
    const { pool, dialect } = this.target
    if (this.clean) await pool.releaseAfter(this.session, dialect.sink.unlockAll)
    else pool.discard(this.session)
  }

  /** Returns the table's records as they stand once it is locked. */
  private async lock(key: LoadKey): Promise<LoadRecord[]> {
    const { dialect, ledger } = this.target
    const read = async (): Promise<LoadRecord[]> => (await ledger?.read(this.session, key.table)) ?? []
    const locked = await lockTable(dialect, this.session, key).then(
      () => true,
      (error: unknown) => (hasCode(error, 'busy') ? false : Promise.reject(error)),
    )
    const records = await read()
    const own = records.find(({ id }) => id === key.id)
    if (own && own.fence > key.fence) throw fencedError(key.table)
    if (own || !locked) await evictLoad(dialect, this.session, key, own?.tasks ?? 1)
    if (locked) return records
    await lockTable(dialect, this.session, key)
    return read()
  }

  private async takeOver(key: LoadKey): Promise<void> {
    const { dialect, ledger } = this.target
    await ledger?.raiseFence(this.session, key)
    const record = (await ledger?.read(this.session, key.table))?.find(({ id }) => id === key.id)
    if (!record) throw fencedError(key.table)
    // A task that began after the first eviction has passed its check of the fence.
    await evictLoad(dialect, this.session, key, record.tasks)
    this.earlier.set(key.id, record)
    if (!record.committed && record.staged.size > 0) this.partlyStaged.add(key.id)
    if (!record.committed) return
    if (await this.stillHolds(record, record.committed)) {
      this.committed.set(key.id, record.committed)
      await this.dropStaging(key)
    } else await ledger?.mark(this.session, key, undefined)
  }

  /** The target wins over the record: the table may never have been renamed, or have been dropped or emptied since. */
  private async stillHolds({ table }: LoadKey, { written, renamedFrom, sqlAfter }: CommitRecord): Promise<boolean> {
    if (renamedFrom !== undefined && (await this.firstRow(renamedFrom)) !== 'no-table') return false
    const found = await this.firstRow(table)
    return found === 'no-row' ? written === 0 || sqlAfter === 'ran' : found !== 'no-table'
  }

  private async firstRow(table: string): Promise<'row' | 'no-row' | 'no-table' | 'hidden'> {
    try {
      const rows = await this.session.query(`select 1 from ${this.target.dialect.text.table(table)} limit 1`)
      return rows.length > 0 ? 'row' : 'no-row'
    } catch (error) {
      if (!hasCode(error, 'not-found', 'denied')) throw error
      return hasCode(error, 'denied') ? 'hidden' : 'no-table'
    }
  }

  /** With the table's lock in hand, any other load of it is over. A committed one keeps its record for its own job. */
  private async clearIfAbandoned(other: LoadRecord): Promise<void> {
    const { dialect, ledger } = this.target
    if (!other.committed) await evictLoad(dialect, this.session, other, other.tasks)
    const now = other.committed
      ? other
      : (await ledger?.read(this.session, other.table))?.find(({ id }) => id === other.id)
    if (now?.committed && (await this.stillHolds(now, now.committed))) return this.dropStaging(other)
    if (now?.committed) await ledger?.mark(this.session, now, undefined)
    await this.clear(other)
  }

  private async clear(key: LoadKey): Promise<void> {
    await this.dropStaging(key)
    await this.target.ledger?.remove(this.session, key)
  }

  private async dropStaging({ id }: LoadKey): Promise<void> {
    const { table } = this.target.dialect.text
    const drop = this.session.execute(
      `drop table if exists ${[stagingName, thinnedName, replacedName].map((name) => table(name(id))).join(', ')}`,
    )
    // A user who may only insert has no staging, and may not ask to drop any.
    await (this.recorded ? drop : drop.catch((error: unknown) => hasCode(error, 'denied') || Promise.reject(error)))
  }

  private async isIntact({ id, staged }: LoadRecord): Promise<boolean> {
    const expected = [...staged.values()].reduce((sum, { written }) => sum + written, 0)
    try {
      const [row] = await this.session.query(`select count(*) from ${this.target.dialect.text.table(stagingName(id))}`)
      return Number(row?.[0]) === expected
    } catch (error) {
      if (hasCode(error, 'not-found')) return false
      throw error
    }
  }

  private async inTransaction(durable: boolean, work: () => Promise<void> | undefined): Promise<void> {
    this.clean = false
    await this.target.dialect.sink.begin(this.session, durable)
    await work()
    await this.session.execute('commit')
    this.clean = true
  }
}
