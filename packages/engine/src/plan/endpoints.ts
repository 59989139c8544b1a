import {
  PenstockError,
  say,
  type Connection,
  type ConnectorContext,
  type Endpoint,
  type Manifest,
  type Namespace,
  type Shard,
  type Sink,
  type SinkNode,
  type Source,
  type SourceNode,
} from '@penstock/core'
import type { ReadLimits } from '../limits/read-limits.ts'

/** The engine's only way to a connector. */
export interface Connectors {
  readonly manifestOf: (id: string) => Manifest
  readonly openEndpoint: (connection: Connection, namespace: Namespace, context: ConnectorContext) => Promise<Endpoint>
}

export interface SourceEnd extends Endpoint {
  readonly node: SourceNode
  readonly place: Shard
  readonly source: Source
}

export interface SinkEnd extends Endpoint {
  readonly node: SinkNode
  readonly manifest: Manifest
  readonly sink: Sink
}

function cannot(manifest: Manifest, en: string, zh: string): PenstockError {
  return new PenstockError('invalid', say(`${manifest.title} cannot ${en}.`, `${manifest.title} 不支持${zh}。`))
}

interface Closable {
  close(): Promise<void>
}

/** A job's endpoints, each opened once and all closed together. */
export class Endpoints {
  readonly signal: AbortSignal
  private readonly connectors: Connectors
  private readonly connections: Readonly<Record<string, Connection>>
  readonly context: ConnectorContext
  /** Left out where a person waits for a few rows. */
  private readonly limits: ReadLimits | undefined
  private readonly opened = new Map<string, Promise<Endpoint>>()
  private readonly others: Closable[] = []

  constructor(
    connectors: Connectors,
    connections: Readonly<Record<string, Connection>>,
    context: ConnectorContext,
    limits?: ReadLimits,
  ) {
    this.limits = limits
    this.signal = context.signal
    this.connectors = connectors
    this.connections = connections
    this.context = context
  }

  /** `place` is the node's own, or one of its shards. */
  async source(node: SourceNode, place: Shard): Promise<SourceEnd> {
    const [manifest, endpoint] = await this.open(node.id, place)
    if (!endpoint.source) throw cannot(manifest, 'be read', '作为来源')
    const { connection, database, schema, folder } = place
    const source = this.queued(this.limits?.paced(endpoint.source) ?? endpoint.source, connection, endpoint)
    return { ...endpoint, node, place: { connection, database, schema, folder }, source }
  }

  async sink(node: SinkNode): Promise<SinkEnd> {
    const [manifest, endpoint] = await this.open(node.id, node)
    if (!endpoint.sink) throw cannot(manifest, 'be written', '作为目标')
    const source = endpoint.source && this.queued(endpoint.source, node.connection, endpoint)
    return { ...endpoint, node, manifest, source, sink: endpoint.sink }
  }

  manifestOf = (id: string): Manifest | undefined =>
    Object.hasOwn(this.connections, id) ? this.connectors.manifestOf(this.connections[id]!.connector) : undefined

  /** For what reads from the endpoints, and must end with them. */
  closeLater<Other extends Closable>(other: Other): Other {
    this.others.push(other)
    return other
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.others.splice(0).map((other) => other.close()))
    const opened = [...this.opened.values()]
    this.opened.clear()
    await Promise.allSettled(opened.map(async (endpoint) => (await endpoint).close()))
    await this.limits?.close()
  }

  private queued(source: Source, name: string, { address }: Endpoint): Source {
    const place = { name, connection: this.connections[name]!, manifest: this.manifestOf(name)!, address }
    return this.limits?.queued(source, place) ?? source
  }

  private async open(id: string, { connection: name, database, schema, folder }: Shard): Promise<[Manifest, Endpoint]> {
    const connection = Object.hasOwn(this.connections, name) ? this.connections[name] : undefined
    if (!connection) {
      throw new PenstockError(
        'invalid',
        say(
          `Node "${id}" uses the connection "${name}", which does not exist.`,
          `节点“${id}”使用的数据源“${name}”不存在。`,
        ),
        say('Choose another, or define it.', '请选择其他数据源，或先定义它。'),
      )
    }
    const key = JSON.stringify([id, name, database, schema, folder])
    const endpoint =
      this.opened.get(key) ?? this.connectors.openEndpoint(connection, { database, schema, folder }, this.context)
    this.opened.set(key, endpoint)
    return [this.connectors.manifestOf(connection.connector), await endpoint]
  }
}
