import { PenstockError, say } from '@penstock/core'
import type { Dialect, SqlSession } from './dialect.ts'

/** Beyond this, an idle connection may have been dropped by the server or a firewall. */
const MAX_IDLE_MILLISECONDS = 10_000

export function stoppedError(): PenstockError {
  return new PenstockError('stopped', say('The run was stopped.', '运行已停止。'))
}

type Pooled = Pick<SqlSession, 'id' | 'usable' | 'execute' | 'end' | 'destroy'>

export interface Opener<Session> {
  connect(): Promise<Session>
  /** Ends another session of the same user, if it is still there. */
  kill(session: Session, id: string): Promise<void>
}

/** Reuses connections. It sets no limit of its own, since the engine bounds the work in flight. */
export class Pool<Session extends Pooled, Own extends Opener<Session> = Opener<Session>> {
  readonly dialect: Own
  private readonly signal: AbortSignal
  private readonly idle: { session: Session; since: number }[] = []
  private readonly busy = new Set<Session>()
  private readonly interrupted: string[] = []
  private closed = false

  constructor(dialect: Own, signal: AbortSignal) {
    this.dialect = dialect
    this.signal = signal
    signal.addEventListener('abort', this.interrupt)
  }

  private readonly interrupt = (): void => {
    for (const session of this.busy) {
      if (session.usable) this.interrupted.push(session.id)
      session.destroy(stoppedError())
    }
  }

  async acquire(): Promise<Session> {
    const session = await this.acquireEvenIfStopped()
    if (!this.signal.aborted) return session
    this.release(session)
    throw stoppedError()
  }

  /** For clearing up, which must also happen after a stop. */
  async acquireEvenIfStopped(): Promise<Session> {
    let session: Session | undefined
    for (let entry; !session && (entry = this.idle.pop());) {
      if (entry.session.usable && Date.now() - entry.since < MAX_IDLE_MILLISECONDS) session = entry.session
      else void entry.session.end()
    }
    session ??= await this.dialect.connect()
    // A connection that was still being made when the pool closed would keep the process alive.
    if (this.closed) {
      await session.end()
      throw stoppedError()
    }
    this.busy.add(session)
    return session
  }

  /** The session must hold no transaction or lock. */
  release(session: Session): void {
    if (this.busy.delete(session) && session.usable) this.idle.push({ session, since: Date.now() })
  }

  /** Releases the session if the statements that tidy it succeed. Never fails. */
  async releaseAfter(session: Session, ...statements: readonly string[]): Promise<void> {
    try {
      for (const statement of statements) await session.execute(statement)
      this.release(session)
    } catch {
      this.discard(session)
    }
  }

  /** For a session in an unknown state: the server undoes its transaction and frees its locks. */
  discard(session: Session): void {
    this.busy.delete(session)
    session.destroy()
  }

  async use<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const session = await this.acquire()
    try {
      const result = await work(session)
      this.release(session)
      return result
    } catch (error) {
      this.discard(session)
      throw error
    }
  }

  async close(): Promise<void> {
    this.signal.removeEventListener('abort', this.interrupt)
    if (this.interrupted.length > 0) await this.killInterrupted().catch(() => {})
    this.closed = true
    for (const session of this.busy) this.discard(session)
    await Promise.all(this.idle.splice(0).map(({ session }) => session.end()))
  }

  /** A server that is busy with a query does not notice that its client has gone. */
  private async killInterrupted(): Promise<void> {
    const session = await this.acquireEvenIfStopped()
    for (const id of this.interrupted.splice(0)) await this.dialect.kill(session, id)
    this.release(session)
  }
}

export class SessionPool<Session extends SqlSession = SqlSession> extends Pool<Session, Dialect<Session>> {}

/** Makes a driver's call fail when its connection closes, which drivers do not always do. */
export class Lifeline {
  private failure: Error | undefined
  private readonly waiting = new Set<(error: Error) => void>()

  get intact(): boolean {
    return this.failure === undefined
  }

  cut(error: Error): void {
    this.failure ??= error
    for (const reject of this.waiting) reject(this.failure)
  }

  async hold<Result>(call: () => Promise<Result>): Promise<Result> {
    if (this.failure) throw this.failure
    const { promise, resolve, reject } = Promise.withResolvers<Result>()
    this.waiting.add(reject)
    try {
      call().then(resolve, reject)
      return await promise
    } finally {
      this.waiting.delete(reject)
    }
  }
}
