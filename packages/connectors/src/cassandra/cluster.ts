// One endpoint's client, and the statements that it runs.
import type { Client, QueryOptions, types } from 'cassandra-driver'
import { listNames, PenstockError, say, type ConnectorContext, type ProblemCode } from '@penstock/core'
import { stoppedError } from '../sql/pool.ts'
import { resolveName } from './cql.ts'
import { newClient } from './driver.ts'
import { connectError, requestError } from './errors.ts'
import { CONSISTENCY_LEVELS, type CassandraOptions } from './manifest.ts'
import { contactsOf, nodesOf, type Contact, type Node } from './nodes.ts'

/** Longer than the server's own limits, so that its answer comes first. Its longest is a minute, for TRUNCATE. */
export const DATA_TIMEOUT_MILLISECONDS = 30_000
const SCHEMA_TIMEOUT_MILLISECONDS = 90_000

export interface Keyspace {
  readonly name: string
  /** The fewest copies of a row in any data centre that has some. */
  readonly copies: number
}

export class Cluster {
  /** With the namespace's keyspace. */
  readonly options: CassandraOptions
  readonly context: ConnectorContext
  readonly nodes: readonly Node[]
  /** How often a node has been seen to go down. */
  nodesLost = 0
  private connecting: Promise<Client> | undefined
  private found: Keyspace | undefined
  private isClosed = false
  private readonly waiting = new Set<(error: Error) => void>()
  private readonly stop = (): void => void this.close()

  constructor(options: CassandraOptions, context: ConnectorContext) {
    this.options = options
    this.context = context
    this.nodes = nodesOf(options)
    context.signal.addEventListener('abort', this.stop)
  }

  checkOpen(): void {
    if (this.isClosed || this.context.signal.aborted) throw stoppedError()
  }

  async client(): Promise<Client> {
    this.checkOpen()
    return this.untilClosed((this.connecting ??= this.connect()))
  }

  /** For the driver's own failures, as `Client.execute` throws them. */
  failure(error: unknown, refusal: ProblemCode): unknown {
    return this.isClosed ? stoppedError() : requestError(error, this.options, refusal)
  }

  async execute(cql: string, values: unknown[], how: QueryOptions, refusal: ProblemCode): Promise<types.ResultSet> {
    const client = await this.client()
    return this.untilClosed(client.execute(cql, values, { readTimeout: DATA_TIMEOUT_MILLISECONDS, ...how })).catch(
      (error: unknown) => Promise.reject(this.failure(error, refusal)),
    )
  }

  /** For the system's tables. */
  async rows<Row>(cql: string, ...values: string[]): Promise<Row[]> {
    const rows: Row[] = []
    let pageState: string | undefined
    do {
      const result = await this.execute(cql, values, { pageState, isIdempotent: true }, 'server')
      rows.push(...(result.rows as Row[]))
      pageState = result.pageState
    } while (pageState)
    return rows
  }

  /** A change of schema, or a user's statement. */
  async change(cql: string, refusal: ProblemCode = 'server'): Promise<void> {
    const how = { readTimeout: SCHEMA_TIMEOUT_MILLISECONDS, consistency: CONSISTENCY_LEVELS.LOCAL_QUORUM }
    await this.execute(cql, [], how, refusal)
  }

  /** The server's clock, in milliseconds since 1970. */
  async now(): Promise<number> {
    const [row] = await this.rows<{ now: Date }>('SELECT toTimestamp(now()) AS now FROM system.local')
    return row!.now.getTime()
  }

  keyspaces(): Promise<{ name: string; replication: Record<string, string> }[]> {
    return this.rows('SELECT keyspace_name AS name, replication FROM system_schema.keyspaces')
  }

  async keyspace(): Promise<Keyspace> {
    if (this.found) return this.found
    const given = this.options.database
    if (given === undefined) {
      throw new PenstockError(
        'invalid',
        say('No keyspace is chosen.', '未选择键空间。'),
        say(
          'Choose one, or name it in the URL: cassandra://host/keyspace.',
          '请选择键空间，或写在 URL 中：cassandra://主机/键空间。',
        ),
      )
    }
    const all = await this.keyspaces()
    const names = all.map(({ name }) => name)
    const found = all.find(({ name }) => name === resolveName(names, given))
    if (found) {
      const factors = Object.values(found.replication).map((factor) => Number.parseInt(factor))
      return (this.found = { name: found.name, copies: Math.min(...factors.filter((factor) => factor > 0)) })
    }
    const known = listNames(names.filter((name) => !isSystemKeyspace(name)))
    throw new PenstockError(
      'not-found',
      say(`There is no keyspace "${given}".`, `键空间“${given}”不存在。`),
      say(
        `Check its name, or create it with the replication that it needs. Keyspaces: ${known || 'none'}.`,
        `请检查名称，或按所需的副本策略创建它。现有键空间：${known || '无'}。`,
      ),
    )
  }

  async close(): Promise<void> {
    this.isClosed = true
    this.context.signal.removeEventListener('abort', this.stop)
    for (const reject of this.waiting) reject(stoppedError())
    // Not awaited: a client that is still connecting, or whose node hangs, takes until its timeout.
    this.discard()
  }

  private discard(): void {
    this.connecting?.then((client) => client.shutdown()).catch(() => {})
    this.connecting = undefined
  }

  private untilClosed<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.waiting.add(reject)
      void work.then(resolve, reject).finally(() => this.waiting.delete(reject))
    })
  }

  private async connect(): Promise<Client> {
    let contacts: Contact[] = []
    let client: Client | undefined
    try {
      contacts = await contactsOf(this.nodes)
      const own = (client = newClient(this.options, contacts))
      await own.connect()
      own.on('hostDown', () => {
        this.nodesLost++
        // The driver would wait ever longer between attempts, and the engine's next try should connect at once.
        if (own.getState().getConnectedHosts().length > 0) return
        own.removeAllListeners('hostDown')
        this.discard()
      })
      return own
    } catch (error) {
      this.connecting = undefined
      await client?.shutdown()
      const nodeAt = (endpoint: string): Node =>
        contacts.find(({ address, port }) => endpoint === `${address}:${port}`) ?? this.nodes[0]!
      throw connectError(error, this.options, nodeAt)
    }
  }
}

export function isSystemKeyspace(name: string): boolean {
  return /^system(?:_(?:auth|distributed|schema|traces|views|virtual_schema|cluster_metadata))?$/.test(name)
}
