import { hasCode, type Turn } from '@penstock/core'
import type { TextRow } from '../sql/dialect.ts'
import type { ServerOptions } from '../sql/options.ts'
import { Pool } from '../sql/pool.ts'
import type { RowSet } from './row-set.ts'
import { HiveSession, type Settings } from './session.ts'
import { quote, tableName } from './text.ts'

/** One database of one HiveServer2. */
export class HiveServer {
  readonly options: ServerOptions
  readonly database: string
  private readonly pool: Pool<HiveSession>
  private readonly signal: AbortSignal
  private unstoppable: HiveServer | undefined
  private readonly inDatabase = new WeakSet<HiveSession>()
  private readonly permitted = new Map<Settings, boolean>()

  constructor(options: ServerOptions, database: string, signal: AbortSignal) {
    this.options = options
    this.database = database
    this.signal = signal
    this.pool = new Pool({ connect: () => HiveSession.open(options), kill: (by, id) => by.kill(id) }, signal)
  }

  /** For finishing a commit, which must also happen after a stop. */
  evenIfStopped(): HiveServer {
    if (!this.signal.aborted) return this
    return (this.unstoppable ??= new HiveServer(this.options, this.database, new AbortController().signal))
  }

  table(name: string): string {
    return tableName(this.database, name)
  }

  /** A statement that fails leaves its session fit for the next. */
  async use<Result>(work: (session: HiveSession) => Promise<Result>): Promise<Result> {
    const session = await this.pool.acquire()
    try {
      return await work(session)
    } finally {
      this.pool.release(session)
    }
  }

  /** `wished` is left out where the server forbids it. */
  query(sql: string, wished?: Settings): Promise<TextRow[]> {
    return this.wishing(wished, (session, settings) => session.query(sql, settings))
  }

  async execute(sql: string, wished?: Settings): Promise<void> {
    await this.wishing(wished, (session, settings) => session.execute(sql, settings))
  }

  async wishing<Result>(
    wished: Settings | undefined,
    work: (session: HiveSession, settings?: Settings) => Promise<Result>,
  ): Promise<Result> {
    if (!wished || this.permitted.get(wished) === false) return this.use(work)
    try {
      return await this.use((session) => work(session, wished))
    } catch (error) {
      if (!hasCode(error, 'denied') || (await this.permits(wished))) throw error
      return this.use(work)
    }
  }

  async permits(settings: Settings): Promise<boolean> {
    if (!this.permitted.has(settings)) {
      const tried = this.use((session) => session.execute(`DESCRIBE DATABASE ${quote(this.database)}`, settings))
      const isPermitted = await tried.then(
        () => true,
        (error: unknown) => (hasCode(error, 'denied') ? false : Promise.reject(error)),
      )
      this.permitted.set(settings, isPermitted)
    }
    return this.permitted.get(settings)!
  }

  /** Users' SQL may name tables without their database. */
  async enterDatabase(session: HiveSession): Promise<void> {
    if (this.inDatabase.has(session)) return
    await session.execute(`USE ${quote(this.database)}`)
    this.inDatabase.add(session)
  }

  async *read(sql: string): AsyncGenerator<RowSet> {
    const session = await this.pool.acquire()
    try {
      await this.enterDatabase(session)
      yield* session.read(sql)
    } finally {
      this.pool.release(session)
    }
  }

  /** In a session that is not used again, since they may change its settings. */
  async runUserSql(statements: readonly string[], turn: Turn): Promise<void> {
    await this.use(async (session) => {
      try {
        await this.enterDatabase(session)
        for (const statement of statements) {
          await turn.confirm()
          await session.execute(statement.replace(/;\s*$/, ''))
          await turn.ran?.()
        }
      } finally {
        // After a stop it is already cut off, and the pool ends it on the server.
        if (session.usable) await session.end()
      }
    })
  }

  async close(): Promise<void> {
    await Promise.all([this.pool.close(), this.unstoppable?.close()])
  }
}
