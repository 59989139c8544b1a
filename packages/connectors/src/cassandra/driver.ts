// All that relies on the internals of cassandra-driver, which is pinned for that reason: pages come out as bytes, and
// rows go in as bytes, with no object for each value.
import { auth, Client, policies, types, type ExecutionOptions, type Host, type HostMap } from 'cassandra-driver'
// @ts-expect-error An internal module, which has no types.
import Connection from 'cassandra-driver/lib/connection.js'
// @ts-expect-error An internal module, which has no types.
import requests from 'cassandra-driver/lib/requests.js'
// @ts-expect-error An internal module, which has no types.
import streams from 'cassandra-driver/lib/streams.js'
import { PenstockError, say } from '@penstock/core'
import { CONNECT_TIMEOUT_MILLISECONDS, serverName } from '../sql/network.ts'
import type { CassandraOptions } from './manifest.ts'
import { isAllowed, tlsOptions, type Contact } from './nodes.ts'

/** A result whose first column has this alias comes as one `Page`. */
export const RAW = 'penstock_raw'

/** Each cell is a 32-bit length, negative for NULL, and that many bytes. More may follow the last row. */
export interface Page {
  readonly count: number
  readonly bytes: Uint8Array
}

/** The values of a prepared statement, in the layout of a page's row. */
export interface Bound {
  readonly values: Uint8Array
  readonly count: number
  readonly consistency: number
  /** Microseconds since 1970. */
  readonly timestamp: number
}

interface Frame {
  readonly header: unknown
  readonly flagsInfo: unknown
  readonly meta: { readonly columns: readonly { readonly name: string }[] }
}

interface FrameReader {
  readonly offset: number
  readInt(): number
  slice(from: number): Uint8Array
}

interface Parser {
  parseRows: (this: Parser, frame: Frame, reader: FrameReader) => void
  push(item: unknown): void
}

interface ExecuteRequest {
  readonly options: { getRawQueryOptions(): { readonly bound?: Bound } | undefined }
  writeQueryParameters: (this: ExecuteRequest, writer: { add(bytes: Uint8Array): void }, ...rest: unknown[]) => void
}

const parser = (streams as { Parser: { prototype: Parser } }).Parser.prototype
const { parseRows } = parser
parser.parseRows = function (frame, reader) {
  if (frame.meta.columns[0]?.name !== RAW) return parseRows.call(this, frame, reader)
  const page: Page = { count: reader.readInt(), bytes: reader.slice(reader.offset) }
  this.push({ header: frame.header, result: { rows: [page], meta: frame.meta, flags: frame.flagsInfo } })
}

const WITH_VALUES_AND_TIMESTAMP = 0x21

const request = (requests as { ExecuteRequest: { prototype: ExecuteRequest } }).ExecuteRequest.prototype
const { writeQueryParameters } = request
request.writeQueryParameters = function (writer, ...rest) {
  const bound = this.options.getRawQueryOptions()?.bound
  if (!bound) return writeQueryParameters.call(this, writer, ...rest)
  const { values, count, consistency, timestamp } = bound
  const body = Buffer.allocUnsafe(values.length + 13)
  body.writeUInt16BE(consistency, 0)
  body[2] = WITH_VALUES_AND_TIMESTAMP
  body.writeUInt16BE(count, 3)
  body.set(values, 5)
  body.writeUInt32BE(Math.floor(timestamp / 2 ** 32), values.length + 5)
  body.writeUInt32BE(timestamp >>> 0, values.length + 9)
  writer.add(body)
}

/**
 * Requests in flight, by stream. The driver has a Map, whose outgrown tables each point to the next: once one is old,
 * every later request outlives the young collections, and a long load holds a hundred megabytes of them.
 */
class Operations {
  private readonly slots: unknown[] = []

  get(stream: number): unknown {
    return this.slots[stream]
  }

  set(stream: number, operation: unknown): void {
    this.slots[stream] = operation
  }

  delete(stream: number): void {
    this.slots[stream] = undefined
  }

  values(): unknown[] {
    return this.slots.filter(Boolean)
  }
}

const connection = (Connection as { prototype: { bindSocketListeners: () => void } }).prototype
const { bindSocketListeners } = connection
connection.bindSocketListeners = function () {
  bindSocketListeners.call(Object.assign(this, { _operations: new Operations() }))
}

type Plan = (error: Error, hosts: Iterator<Host>) => void

/** The nodes of one data centre, by default that of the first to answer, less those at refused addresses. */
export class LocalNodes extends policies.loadBalancing.RoundRobinPolicy {
  private dataCenter: string | undefined

  constructor(dataCenter: string | undefined) {
    super()
    this.dataCenter = dataCenter
  }

  override init(client: Client, hosts: HostMap, done: (error: Error) => void): void {
    const first = (client as unknown as { controlConnection: { host: Host } }).controlConnection.host
    const wanted = (this.dataCenter ??= first.datacenter)
    const known = [...new Set(hosts.values().map(({ datacenter }) => datacenter))]
    if (known.includes(wanted)) return super.init(client, hosts, done)
    done(
      new PenstockError(
        'invalid',
        say(`The cluster has no data centre "${wanted}".`, `集群中没有数据中心“${wanted}”。`),
        say(`Leave it out, or use one of: ${known.join(', ')}.`, `请留空，或使用：${known.join(', ')}。`),
      ),
    )
  }

  private readonly allowed = new WeakMap<Host, boolean>()

  override getDistance(host: Host): types.distance {
    if (!this.allowed.has(host)) this.allowed.set(host, isAllowed(host.address))
    return host.datacenter === this.dataCenter && this.allowed.get(host) ? types.distance.local : types.distance.ignored
  }

  override newQueryPlan(keyspace: string, options: ExecutionOptions, done: Plan): void {
    super.newQueryPlan(keyspace, options, (error, all) => {
      const next = (): IteratorResult<Host> => {
        const item = all.next()
        return item.done || this.getDistance(item.value) === types.distance.local ? item : next()
      }
      done(error, { next })
    })
  }
}

export function newClient(options: CassandraOptions, contacts: readonly Contact[]): Client {
  const { user, password = '', localDataCenter } = options
  return new Client({
    contactPoints: contacts.map(({ address, port }) => serverName({ host: address, port })),
    // The other nodes are taken to listen on this port.
    protocolOptions: { port: contacts[0]!.port, maxVersion: types.protocolVersion.v4 },
    authProvider: user === undefined ? undefined : new auth.PlainTextAuthProvider(user, password),
    sslOptions: tlsOptions(options, contacts),
    policies: { loadBalancing: new policies.loadBalancing.TokenAwarePolicy(new LocalNodes(localDataCenter)) },
    socketOptions: {
      connectTimeout: CONNECT_TIMEOUT_MILLISECONDS,
      readTimeout: CONNECT_TIMEOUT_MILLISECONDS,
      keepAliveDelay: 30_000,
    },
    // The timer of a heartbeat outlives a connection that failed to start, and keeps the process alive for a minute.
    pooling: { maxRequestsPerConnection: 32_000, heartBeatInterval: 0 },
    monitorReporting: { enabled: false },
    applicationName: 'Penstock',
  })
}
