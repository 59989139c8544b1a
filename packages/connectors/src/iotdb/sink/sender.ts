// Sends calls, several at a time, to the nodes that lead their devices, and again after a fault that may pass.
import { setTimeout as sleep } from 'node:timers/promises'
import { hasCode, PenstockError, say } from '@penstock/core'
import { serverName } from '../../sql/network.ts'
import { serverError } from '../../sql/server-errors.ts'
import type { IotdbOptions } from '../manifest.ts'
import { sessionPool, type SessionPool } from '../nodes.ts'
import type { IotdbServer } from '../server.ts'
import { failureIn, statusError, type Node, type Status } from '../status.ts'
import type { Call } from './calls.ts'
import type { SinkOptions } from './options.ts'

const RETRIES = 3
const BACKOFF_MILLISECONDS = 200
const LONGEST_BACKOFF_MILLISECONDS = 5_000
const OUTSIDE_TTL = 607

export function backoffOf(attempt: number, options: SinkOptions): number {
  const { retryBackoffMultiplierMs = BACKOFF_MILLISECONDS, maxRetryBackoffMs = LONGEST_BACKOFF_MILLISECONDS } = options
  return Math.min(attempt * retryBackoffMultiplierMs, maxRetryBackoffMs)
}

/** The failure that trying again cannot mend, if there is one; else any. */
function refusalOf(node: Node, status: Status, call: Call): PenstockError | undefined {
  if (!failureIn(status)) return undefined
  const parts = status.parts.some(failureIn) ? status.parts : [status]
  const errors = parts.flatMap((part, i) => {
    const failure = failureIn(part)
    if (!failure) return []
    const message = `${failure.message.replace(/\.?\s*$/, '')}, writing to ${call.nameOf(i)}`
    return failure.code === OUTSIDE_TTL
      ? serverError(node, 'value', message)
      : statusError(node, { ...failure, message })
  })
  return errors.find((error) => !hasCode(error, 'transient')) ?? errors[0]
}

export interface Sending {
  /** With the database that tablets go to. */
  readonly connection: IotdbOptions
  readonly options: SinkOptions
  readonly mostInFlight: number
  /** False once the server may have lost writes that it acknowledged, so that going on is of no use. */
  readonly isIntact: () => boolean
}

export class Sender {
  private readonly server: IotdbServer
  private readonly how: Sending
  /** The configured nodes' pool, and one for each leader. */
  private readonly pools = new Map<Node | undefined, SessionPool>()
  /** By name; undefined for one that cannot be reached from here. */
  private readonly nodes = new Map<string, Node | undefined>()
  private readonly leaders = new Map<number, string>()
  private readonly inFlight = new Set<Promise<void>>()
  private readonly closing = new AbortController()
  private failure: { readonly error: unknown } | undefined

  constructor(server: IotdbServer, how: Sending) {
    this.server = server
    this.how = how
  }

  readonly leaderOf = (device: number): Node | undefined => this.nodes.get(this.leaders.get(device) ?? '')

  /** Waits for room, not for the answer. */
  async send(call: Call): Promise<void> {
    while (this.inFlight.size >= this.how.mostInFlight) await Promise.race(this.inFlight)
    if (this.failure) await this.drain()
    const sent = this.deliver(call)
      .catch((error: unknown) => void (this.failure ??= { error }))
      .finally(() => this.inFlight.delete(sent))
    this.inFlight.add(sent)
  }

  /** Waits for the answers to what has been sent. */
  async idle(): Promise<void> {
    await Promise.all(this.inFlight)
  }

  /** Also fails with the first failure since it was last called. */
  async drain(): Promise<void> {
    await this.idle()
    const { failure } = this
    this.failure = undefined
    if (failure) throw failure.error
  }

  /** A write that is on its way is waited for, or it could land after the next attempt has cleared its place. */
  async close(): Promise<void> {
    this.closing.abort()
    await this.idle()
    await Promise.all([...this.pools.values()].map((pool) => pool.close()))
  }

  private async deliver(call: Call): Promise<void> {
    const { options, isIntact } = this.how
    const { signal, notice } = this.server.context
    let { leader } = call
    for (let attempt = 1; ;) {
      try {
        return await this.sendTo(leader, call)
      } catch (error) {
        if (leader && hasCode(error, 'unreachable', 'tls')) {
          // A node may go by an address that only its cluster can reach. Any other passes the write on.
          this.nodes.set(serverName(leader), undefined)
        } else {
          if (!hasCode(error, 'transient', 'unreachable') || attempt > (options.maxRetries ?? RETRIES) || !isIntact())
            throw error
          const [wait, { en, zh }] = [backoffOf(attempt++, options), error.problem.message]
          notice(say(`${en} Writing again in ${wait} ms.`, `${zh}${wait} 毫秒后重新写入。`))
          await sleep(wait, undefined, { signal: AbortSignal.any([signal, this.closing.signal]) })
        }
        leader = undefined
      }
    }
  }

  private async sendTo(leader: Node | undefined, call: Call): Promise<void> {
    const { server, how } = this
    const pool =
      this.pools.get(leader) ?? sessionPool(leader ? [leader] : server.nodes, how.connection, server.context.signal)
    this.pools.set(leader, pool)
    const [node, status] = await pool.use(
      async (session) => [session.node, await session.insert(call.method, call.fields)] as const,
    )
    const refusal = refusalOf(node, status, call)
    if (refusal) throw refusal
    if (how.connection.enableCacheLeader) this.learnLeaders(status, call)
  }

  private learnLeaders(status: Status, { deviceOf }: Call): void {
    for (const [part, { redirect }] of (status.parts.length > 0 ? status.parts : [status]).entries()) {
      const device = deviceOf(part)
      // A node that listens on every address gives none.
      if (!redirect || device === undefined || redirect.host === '0.0.0.0' || redirect.host === '::') continue
      const name = serverName(redirect)
      if (!this.nodes.has(name)) this.nodes.set(name, redirect)
      this.leaders.set(device, name)
    }
  }
}
