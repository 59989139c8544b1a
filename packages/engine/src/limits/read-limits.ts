// Holds a run's reads to its job's rate limit, and to each connection's limit on reads at once.
import {
  optionFields,
  readLimitOf,
  say,
  type Connection,
  type ConnectorContext,
  type Manifest,
  type SharedState,
  type Source,
} from '@penstock/core'
import { isProbe, overriding } from '../graph/shared-source.ts'
import { shortHash } from '../plan/units.ts'
import { paced, type RateLimit, type Spend } from './pace.ts'
import { queuedRead } from './queued-read.ts'
import { ReadQueue } from './read-queue.ts'

/** A run of many tables waits often, and says so no more often than this. */
const NOTICE_MILLISECONDS = 60_000

type LimitContext = Pick<ConnectorContext, 'signal' | 'notice'> & { readonly shared: SharedState }

export interface ReadPlace {
  /** The connection's id. */
  readonly name: string
  readonly connection: Connection
  readonly manifest: Manifest
  readonly address: string
}

export class ReadLimits {
  private readonly context: LimitContext
  private readonly rate: RateLimit | undefined
  private readonly spend: Spend
  private readonly queues = new Map<string, ReadQueue>()

  constructor(context: LimitContext, rate: RateLimit | undefined, spend: Spend) {
    this.context = context
    this.rate = rate
    this.spend = spend
  }

  paced(source: Source): Source {
    const { rate } = this
    if (!rate?.rowsPerSecond && !rate?.bytesPerSecond) return source
    const spend = (seconds: number): Promise<void> => this.spend(seconds, this.context.signal)
    return overriding(source, {
      read: (request) => (isProbe(request) ? source.read(request) : paced(source.read(request), rate, spend)),
    })
  }

  queued(source: Source, place: ReadPlace): Source {
    const most = readLimitOf(place.connection)
    if (most === undefined) return source
    const queue = this.queues.get(place.name) ?? this.newQueue(place, most)
    this.queues.set(place.name, queue)
    return overriding(source, { read: (request) => queuedRead(() => source.read(request), queue) })
  }

  async close(): Promise<void> {
    const queues = [...this.queues.values()]
    this.queues.clear()
    await Promise.all(queues.map((queue) => queue.close()))
  }

  private newQueue({ name, connection, manifest, address }: ReadPlace, most: number): ReadQueue {
    const { shared, signal, notice } = this.context
    // Two job files may give one name to different servers.
    const server = optionFields(manifest).map(
      (field) => field.address && !field.secret && connection.options[field.name],
    )
    let noticed = -Infinity
    const onWait = (): void => {
      if (performance.now() - noticed < NOTICE_MILLISECONDS) return
      noticed = performance.now()
      notice(
        say(
          `Waiting to read from ${address}: its connection allows ${most} at once.`,
          `正在等待读取 ${address}：该数据源最多允许 ${most} 个并发读取。`,
        ),
      )
    }
    return new ReadQueue({ shared, signal, most, onWait, key: `reads/${shortHash(name, server.filter(Boolean))}` })
  }
}
