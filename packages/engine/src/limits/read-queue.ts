// The queue for a connection's reads. It is one entry of the shared state, so every run and worker stands in it.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import type { SharedState } from '@penstock/core'
import pLimit from 'p-limit'

export interface QueueTiming {
  readonly pollMilliseconds: number
  /** The places of a process that has died are free after this long. */
  readonly leaseMilliseconds: number
  /** A reader that takes no rows for this long may be waiting for another read. */
  readonly stallMilliseconds: number
}

const USUAL_TIMING: QueueTiming = { pollMilliseconds: 200, leaseMilliseconds: 30_000, stallMilliseconds: 1_000 }

interface Place {
  readonly id: string
  readonly reading: boolean
  /** In milliseconds since 1970. */
  readonly until: number
}

interface Ticket {
  reading: boolean
  readonly admitted: PromiseWithResolvers<void>
}

export interface QueueSetup {
  readonly shared: SharedState
  readonly key: string
  readonly most: number
  readonly signal: AbortSignal
  readonly onWait: () => void
  readonly timing?: QueueTiming
}

export class ReadQueue {
  /** Whether a read is waiting, here or anywhere. */
  isWanted = false
  readonly timing: QueueTiming
  private readonly setup: QueueSetup
  private readonly owner = randomUUID()
  private readonly tickets = new Map<string, Ticket>()
  private readonly inTurn = pLimit(1)
  private readonly closing = new AbortController()
  private readonly ended: AbortSignal
  private issued = 0
  private isPolling = false

  constructor(setup: QueueSetup) {
    this.setup = setup
    this.timing = setup.timing ?? USUAL_TIMING
    this.ended = AbortSignal.any([setup.signal, this.closing.signal])
    this.ended.addEventListener('abort', () => this.turnAway(this.ended.reason))
  }

  /** Waits until a read may start. Gives the function that ends it, which never fails and may be called again. */
  async enter(): Promise<() => Promise<void>> {
    this.ended.throwIfAborted()
    const id = `${this.owner}/${this.issued++}`
    const ticket: Ticket = { reading: false, admitted: Promise.withResolvers() }
    this.tickets.set(id, ticket)
    const leave = async (): Promise<void> => (this.tickets.delete(id) ? this.update() : undefined)
    void this.update().then(() => (ticket.reading || this.ended.aborted ? undefined : this.setup.onWait()))
    if (!this.isPolling) void this.poll()
    try {
      await ticket.admitted.promise
      return leave
    } catch (error) {
      await leave()
      throw error
    }
  }

  async close(): Promise<void> {
    this.closing.abort()
    this.tickets.clear()
    if (this.issued > 0) await this.update()
  }

  private turnAway(reason: unknown): void {
    for (const { admitted } of this.tickets.values()) admitted.reject(reason)
  }

  private async poll(): Promise<void> {
    this.isPolling = true
    while (this.tickets.size > 0) {
      await sleep(this.timing.pollMilliseconds)
      if (this.tickets.size > 0) await this.update()
    }
    this.isPolling = false
  }

  /** If the state cannot be reached, reads that wait fail, and those under way go on. */
  private update(): Promise<void> {
    return this.inTurn(async () => {
      while (!(await this.tryUpdate())) await sleep(Math.random() * 20)
    }).catch((error: unknown) => this.turnAway(error))
  }

  private async tryUpdate(): Promise<boolean> {
    const { shared, key } = this.setup
    const entry = (await shared.list(key)).find((found) => found.key === key)
    const places = this.next(entry ? (JSON.parse(entry.value) as Place[]) : [])
    const value = JSON.stringify(places)
    if (value !== entry?.value && !(await shared.put(key, value, entry?.revision ?? 0))) return false
    this.isWanted = places.some(({ reading }) => !reading)
    for (const { id, reading } of places) {
      const ticket = this.tickets.get(id)
      if (!ticket || !reading) continue
      ticket.reading = true
      ticket.admitted.resolve()
    }
    return true
  }

  /** Drops places that were left or have lapsed, adds and renews its own, and starts those whose turn has come. */
  private next(stored: readonly Place[]): Place[] {
    const now = Date.now()
    const { leaseMilliseconds } = this.timing
    const kept = stored.filter(({ id, until }) => (id.startsWith(this.owner) ? this.tickets.has(id) : until > now))
    const added = [...this.tickets]
      .filter(([id]) => !kept.some((place) => place.id === id))
      .map(([id, { reading }]) => ({ id, reading, until: now }))
    const places = [...kept, ...added]
    let free = this.setup.most - places.filter(({ reading }) => reading).length
    return places.map((place) => {
      const reading = place.reading || free-- > 0
      if (!this.tickets.has(place.id)) return place
      const isFresh = place.until - now > leaseMilliseconds * 0.8
      return { id: place.id, reading, until: isFresh ? place.until : now + leaseMilliseconds }
    })
  }
}
