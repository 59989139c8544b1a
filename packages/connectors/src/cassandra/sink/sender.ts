// The writes of one load: their timestamps, how many are in flight, and their retries.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Client, QueryOptions, types } from 'cassandra-driver'
import { DATA_TIMEOUT_MILLISECONDS, type Cluster } from '../cluster.ts'
import type { Bound } from '../driver.ts'
import { mayPass } from '../errors.ts'

const RETRY_MILLISECONDS = [100, 1_000, 4_000]
const MOST_BYTES_IN_FLIGHT = 16 * 2 ** 20

export interface Request extends Bound {
  readonly cql: string
  /** Sends it straight to a node that holds its partition. */
  readonly routingKey?: Buffer
}

export class Sender {
  private readonly cluster: Cluster
  private readonly client: Client
  private readonly most: number
  /** The server's clock less ours, in milliseconds. A write with an earlier timestamp than the stored one is lost. */
  private readonly offset: number
  private last = 0
  private inFlight = 0
  private bytes = 0
  private readonly waiting: (() => void)[] = []

  private constructor(cluster: Cluster, client: Client, most: number, now: number) {
    this.cluster = cluster
    this.client = client
    this.most = most
    this.offset = now - performance.now()
  }

  static async open(cluster: Cluster, most: number): Promise<Sender> {
    // The server's reading is cut to a millisecond.
    return new Sender(cluster, await cluster.client(), most, (await cluster.now()) + 1)
  }

  get hasManyNodes(): boolean {
    return this.client.hosts.length > 1
  }

  get isFull(): boolean {
    return this.inFlight >= this.most || this.bytes >= MOST_BYTES_IN_FLIGHT
  }

  /** Later than every earlier one and its retries, so rows take effect in the order that they were given. */
  nextTimestamp(): number {
    const now = Math.floor((performance.now() + this.offset) * 1_000)
    return (this.last = Math.max(now, this.last + RETRY_MILLISECONDS.length + 1))
  }

  /** Resolves when some write in flight ends. */
  room(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve))
  }

  occupy(bytes: number): void {
    this.inFlight++
    this.bytes += bytes
  }

  release(bytes: number): void {
    this.inFlight--
    this.bytes -= bytes
    for (const wake of this.waiting.splice(0)) wake()
  }

  /**
   * Each retry is a microsecond later. With the same timestamp, the elements of a list would be added to those of a
   * try that did arrive, so the driver is not let to retry.
   */
  async send(request: Request): Promise<types.ResultSet> {
    for (let tries = 0; ; tries++) {
      const bound = tries === 0 ? request : { ...request, timestamp: request.timestamp + tries }
      const how = { prepare: true, readTimeout: DATA_TIMEOUT_MILLISECONDS, routingKey: request.routingKey, bound }
      try {
        return await this.client.execute(request.cql, [], how as QueryOptions)
      } catch (error) {
        const wait = mayPass(error) ? RETRY_MILLISECONDS[tries] : undefined
        if (wait === undefined) throw this.cluster.failure(error, 'rejected')
        await sleep(wait, undefined, { signal: this.cluster.context.signal })
      }
    }
  }
}
