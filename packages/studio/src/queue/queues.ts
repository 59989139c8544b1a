import { once } from 'node:events'
import {
  createPostgresBackend,
  createRedisBackend,
  withBackend,
  type BackendClasses,
  type FlowJob,
  type IQueueBackend,
} from 'bullmq'
import { CONNECT_TIMEOUT_MS } from '../database/database.ts'
import { logFault } from '../log.ts'
import { DEFAULT_GROUP, type Settings } from '../settings.ts'

/** Inspections never wait behind runs, nor behind previews of nodes, which run a user's SQL on the worker. */
export type QueueKind = 'runs' | 'inspections' | 'previews' | 'tasks'

/** Postgres holds the truth, so a message only says which row to look at. */
interface Message {
  readonly id: string
}

/** Each worker has a queue of tasks of its own. */
export interface TaskMessage extends Message {
  readonly worker: string
}

/** `name` is the kind of the queue, or `flow` for the parent of some tasks. */
type Handler = (id: string, name: string) => Promise<void>

export interface Consumer {
  /** Takes no more messages, and waits for those in hand. */
  close(): Promise<void>
}

interface Producer extends Consumer {
  add(name: string, message: Message, options: { jobId: string }): Promise<unknown>
  getWaitingCount(): Promise<number>
  obliterate(options: { force: true }): Promise<void>
}

interface FlowProducer extends Consumer {
  add(flow: FlowJob): Promise<unknown>
}

interface Backend {
  producer(name: string): Producer
  flowProducer(): FlowProducer
  consumer(name: string, concurrency: number, handle: Handler): Consumer
}

const ANSWER_WITHIN_MS = 5_000
const FLEETING = { removeOnComplete: true, removeOnFail: true }

function backendOf<Kind extends IQueueBackend, Connection>(
  { Queue, Worker, FlowProducer }: BackendClasses<Kind, Connection>,
  options: { readonly connection: Connection; readonly prefix?: string },
  leaseMs: number,
): Backend {
  const onError = (error: Error): void => logFault('reach the queue', error)
  return {
    producer: (name) => new Queue<Message>(name, { ...options, defaultJobOptions: FLEETING }).on('error', onError),
    flowProducer: () => new FlowProducer(options).on('error', onError),
    consumer: (name, concurrency, handle) =>
      new Worker<Message>(name, (job) => handle(job.data.id, job.name), {
        ...options,
        concurrency,
        lockDuration: leaseMs,
        stalledInterval: leaseMs,
      })
        .on('error', onError)
        .on('failed', (_, error) => logFault(`handle a message of ${name}`, error)),
  }
}

async function timeOut(): Promise<never> {
  await once(AbortSignal.timeout(ANSWER_WITHIN_MS), 'abort')
  throw new Error('The queue did not answer.')
}

/** The BullMQ queues of every worker group, on Redis or else on the studio's Postgres. */
export class Queues {
  readonly #backend: Backend
  readonly #producers = new Map<string, Consumer>()

  /** `prefix` keeps apart the studios that share one Redis. */
  constructor({ databaseUrl, redisUrl, leaseMs }: Settings, prefix: string) {
    const postgres = {
      connectionString: databaseUrl,
      max: 2,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      idleTimeoutMillis: 60_000,
    }
    this.#backend = redisUrl
      ? backendOf(withBackend(createRedisBackend), { connection: { url: redisUrl }, prefix }, leaseMs)
      : backendOf(withBackend(createPostgresBackend), { connection: postgres }, leaseMs)
  }

  /** Does nothing while a message with the same `key` is waiting or in hand. */
  async send(kind: QueueKind, group: string, id: string, key = id): Promise<void> {
    await this.#use(`${kind}-${group}`, (producer) => producer.add(kind, { id }, { jobId: key }))
  }

  /** Sends tasks as the children of one flow. Its parent is delivered once they have all been handled. */
  async sendFlow(parent: TaskMessage, tasks: readonly TaskMessage[]): Promise<void> {
    const children = tasks.map(({ worker, id }) => ({
      name: 'tasks',
      queueName: `tasks-${worker}`,
      data: { id },
      opts: { ...FLEETING, removeDependencyOnFailure: true },
    }))
    const flow = {
      name: 'flow',
      queueName: `tasks-${parent.worker}`,
      data: { id: parent.id },
      opts: FLEETING,
      children,
    }
    await this.#through(
      'flows',
      () => this.#backend.flowProducer(),
      (producer) => producer.add(flow),
    )
  }

  /** For the queue of a worker that has gone. */
  async remove(kind: QueueKind, owner: string): Promise<void> {
    const producer = this.#backend.producer(`${kind}-${owner}`)
    try {
      await Promise.race([producer.obliterate({ force: true }), timeOut()])
    } finally {
      await Promise.race([producer.close(), timeOut()])
    }
  }

  /** Rejects unless the queues answer. */
  async ping(): Promise<void> {
    await this.#use(`runs-${DEFAULT_GROUP}`, (producer) => producer.getWaitingCount())
  }

  consume(kind: QueueKind, group: string, concurrency: number, handle: Handler): Consumer {
    return this.#backend.consumer(`${kind}-${group}`, concurrency, handle)
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#producers.values()].map((producer) => producer.close()))
    this.#producers.clear()
  }

  #use(name: string, call: (producer: Producer) => Promise<unknown>): Promise<void> {
    return this.#through(name, () => this.#backend.producer(name), call)
  }

  async #through<Kind extends Consumer>(
    name: string,
    make: () => Kind,
    call: (producer: Kind) => Promise<unknown>,
  ): Promise<void> {
    const producer = (this.#producers.get(name) as Kind | undefined) ?? make()
    this.#producers.set(name, producer)
    try {
      await Promise.race([call(producer), timeOut()])
    } catch (error) {
      // A queue whose first connection failed stays broken, so the next call makes a new one.
      if (this.#producers.get(name) === producer) this.#producers.delete(name)
      producer.close().catch(() => {})
      throw error
    }
  }
}
