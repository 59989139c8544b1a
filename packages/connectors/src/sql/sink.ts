import {
  hasCode,
  say,
  type Claim,
  type ConnectorContext,
  type ForeignKey,
  type LoadKey,
  type Sink,
  type TableDesign,
  type TableLoad,
  type TableSchema,
  type TaskWriter,
  type Turn,
} from '@penstock/core'
import { SqlClaim } from './claim.ts'
import { Ledger } from './ledger.ts'
import { takeOverJobSql } from './locks.ts'
import type { SessionPool } from './pool.ts'
import type { SqlTarget } from './target.ts'
import { SqlTaskWriter } from './task-writer.ts'

const RECORDS_PER_DELETE = 200
const MAX_LEDGER_SET_UPS = 5
const MAX_CLEAN_UPS = 3

export class SqlSink implements Sink {
  private readonly pool: SessionPool
  private readonly context: ConnectorContext
  private opened: Promise<SqlTarget> | undefined
  /** The highest that this run has claimed with. Records above it are a later run's. */
  private fence = 0

  constructor(pool: SessionPool, context: ConnectorContext) {
    this.pool = pool
    this.context = context
  }

  designTable(wanted: TableSchema, types: ReadonlyMap<string, string>): Promise<TableDesign> {
    return this.pool.use((session) => this.pool.dialect.sink.designTable(session, wanted, types))
  }

  async claim(keys: readonly LoadKey[]): Promise<Claim> {
    for (const { fence } of keys) this.fence = Math.max(this.fence, fence)
    for (let tries = 1; ; tries++) {
      const claim = new SqlClaim(await this.target(), await this.pool.acquire(), keys)
      try {
        await claim.take()
        return claim
      } catch (error) {
        await claim.release()
        // Another run found the ledger empty and dropped it.
        if (!hasCode(error, 'not-found') || tries === MAX_LEDGER_SET_UPS) throw error
        this.opened = undefined
      }
    }
  }

  async execute(statements: readonly string[], turn: Turn): Promise<void> {
    const session = await this.pool.acquire()
    try {
      // Confirmed with the lock in hand, so that any later run will find this connection and end it.
      await takeOverJobSql(this.pool.dialect, session, turn.job)
      const { enterNamespace } = this.pool.dialect
      if (turn.inNamespace && enterNamespace) await session.query(enterNamespace)
      await turn.confirm()
      for (const statement of statements) {
        const rows = await session.executeAsWritten(statement)
        await turn.ran?.(rows)
      }
    } finally {
      // A user's statement may have changed the session's settings.
      this.pool.discard(session)
    }
  }

  async openTask(load: TableLoad, task: number): Promise<TaskWriter> {
    const writer = new SqlTaskWriter(await this.target(), await this.pool.acquire(), load, task)
    try {
      await writer.begin()
      return writer
    } catch (error) {
      await writer.close()
      throw error
    }
  }

  async forget(loads: readonly Omit<LoadKey, 'fence'>[]): Promise<void> {
    const ledger = (await this.opened)?.ledger
    if (!ledger) return
    this.opened = undefined
    for (let tries = 1; ; tries++) {
      try {
        return await this.cleanUp(ledger, loads)
      } catch (error) {
        if (!hasCode(error, 'transient', 'unreachable') || tries === MAX_CLEAN_UPS) throw error
      }
    }
  }

  private async cleanUp(ledger: Ledger, loads: readonly Omit<LoadKey, 'fence'>[]): Promise<void> {
    const session = await this.pool.acquireEvenIfStopped()
    try {
      for (let i = 0; i < loads.length; i += RECORDS_PER_DELETE) {
        await ledger.forget(session, loads.slice(i, i + RECORDS_PER_DELETE), this.fence)
      }
      await ledger.dropIfEmpty(session)
    } finally {
      await session.end()
      this.pool.discard(session)
    }
  }

  private target(): Promise<SqlTarget> {
    this.opened ??= this.openTarget().catch((error: unknown) => {
      this.opened = undefined
      throw error
    })
    return this.opened
  }

  private async openTarget(): Promise<SqlTarget> {
    const { pool } = this
    const { dialect } = pool
    const ledger = new Ledger(dialect)
    const recorded = await pool.use((session) => ledger.setUp(session))
    if (!recorded) {
      this.context.notice(
        say(
          `This user may not keep commit records in "${dialect.text.namespace}", so each table has one writer and cannot resume.`,
          `该用户无权在“${dialect.text.namespace}”中保存提交记录，因此每张表只有一个写入任务，且无法断点续传。`,
        ),
      )
    }
    let incoming: Map<string, ForeignKey[]> | undefined
    return {
      dialect,
      pool,
      ledger: recorded ? ledger : undefined,
      async keysInto(session, table) {
        incoming ??= Map.groupBy(await dialect.sink.incomingKeys(session), (key) => key.referencedTable)
        return incoming.get(table) ?? []
      },
    }
  }
}
