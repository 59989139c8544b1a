import { hasCode, type Batch, type Receipt, type TableLoad, type TaskWriter } from '@penstock/core'
import { applyStaged, clearForOverwrite, loadsInPlace } from './apply.ts'
import type { Batches, SqlSession } from './dialect.ts'
import { commitRecord, stagingName } from './ledger.ts'
import { lockTask } from './locks.ts'
import { removedName, removeRows } from './removal.ts'
import { columnOf } from './select.ts'
import type { SqlTarget } from './target.ts'
import { hasUserSql, runUserSql } from './user-sql.ts'

/** One task is one transaction, which holds its rows and its line in the ledger. */
export class SqlTaskWriter implements TaskWriter {
  private readonly target: SqlTarget
  private readonly session: SqlSession
  private readonly load: TableLoad
  private readonly task: number
  /** A direct load that must be merged passes through a temporary table. */
  private temporary: string | undefined
  /** The columns of the rows given to `remove`. */
  private removing: readonly string[] | undefined
  private finished = false

  constructor(target: SqlTarget, session: SqlSession, load: TableLoad, task: number) {
    this.target = target
    this.session = session
    this.load = load
    this.task = task
  }

  async begin(): Promise<void> {
    const { target, session, load } = this
    const { sink } = target.dialect
    await lockTask(target.dialect, session, load, this.task)
    if (load.direct && !(await loadsInPlace(target, session, load))) {
      this.temporary = `${stagingName(load.id)}_rows`
      for (const statement of sink.createStaging(this.temporary, load, 'temporary')) await session.execute(statement)
    }
    await sink.begin(session, load.direct)
    if (load.direct && load.sqlBefore?.length) {
      // A statement that commits by itself, as MySQL's TRUNCATE does, cannot wait for the check at the end.
      await target.ledger?.holdFence(session, load)
      await runUserSql(target.dialect, session, load, load.sqlBefore)
    }
    if (load.direct && load.mode === 'overwrite' && !this.temporary) await clearForOverwrite(target, session, load)
  }

  async write(batches: Batches): Promise<void> {
    if (!this.load.careful) return this.send(batches)
    const { session } = this
    await session.execute('savepoint careful')
    try {
      await this.send(batches)
      if (this.load.mode === 'upsert') await this.merge()
    } catch (error) {
      if (!hasCode(error, 'rejected')) throw error
      await session.execute('rollback to savepoint careful')
      await session.execute('release savepoint careful')
      throw error
    }
    await session.execute('release savepoint careful')
  }

  async remove(columns: readonly string[], batch: Batch): Promise<void> {
    const { session, load } = this
    const { sink, text } = this.target.dialect
    const name = removedName(load.id)
    if (!this.removing) {
      for (const statement of sink.createStaging(name, { ...load, columns }, 'temporary'))
        await session.execute(statement)
    }
    this.removing = columns
    await session.load(
      text.quote(name),
      columns.map((column) => columnOf(load.target, column)),
      [batch],
    )
  }

  async finish(receipt: Receipt): Promise<void> {
    const { session, load } = this
    const { ledger } = this.target
    if (this.removing) await removeRows(this.target, session, load, this.removing)
    await this.merge()
    if (load.direct) {
      await ledger?.mark(session, load, commitRecord(load, receipt))
      await runUserSql(this.target.dialect, session, load, load.sqlAfter)
    } else {
      await ledger?.holdFence(session, load)
      await ledger?.add(session, load, this.task, receipt)
    }
    await session.execute('commit')
    this.finished = true
  }

  async close(): Promise<void> {
    const { pool, dialect } = this.target
    if (!this.finished || this.removing || hasUserSql(this.load)) return pool.discard(this.session)
    const drop = this.temporary ? [dialect.sink.dropTemporary(this.temporary)] : []
    await pool.releaseAfter(this.session, ...drop, dialect.sink.unlockAll)
  }

  private async send(batches: Batches): Promise<void> {
    const { load, temporary } = this
    const { quote, table } = this.target.dialect.text
    const into = temporary ? quote(temporary) : table(load.direct ? load.table : stagingName(load.id))
    const columns = load.columns.map((name) => columnOf(load.target, name))
    await this.session.load(into, columns, batches)
  }

  private async merge(): Promise<void> {
    if (!this.temporary) return
    const rows = this.target.dialect.text.quote(this.temporary)
    await applyStaged(this.target, this.session, [{ load: this.load, rows }])
    if (this.load.careful) await this.session.execute(`delete from ${rows}`)
  }
}
