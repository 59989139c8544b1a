// Statements on whichever node answers.
import { hasCode, retype, rowTexts, type Batch, type ConnectorContext } from '@penstock/core'
import { stoppedError } from '../sql/pool.ts'
import type { IotdbOptions } from './manifest.ts'
import { nodesOf, sessionPool, type SessionPool } from './nodes.ts'
import { resultColumns, storedBatches, type ResultColumn } from './result.ts'
import type { ServerFacts } from './session.ts'
import type { Node } from './status.ts'

export type TextRow = (string | null)[]

export interface Fetching {
  readonly fetchRows?: number
  /** Picks the columns that batches have, once the result's are known. By default, all. */
  readonly choose?: (columns: readonly ResultColumn[]) => readonly ResultColumn[]
}

export class IotdbServer {
  /** With the namespace's database. */
  readonly options: IotdbOptions
  readonly context: ConnectorContext
  readonly nodes: readonly Node[]
  readonly pool: SessionPool
  private known: ServerFacts | undefined

  constructor(options: IotdbOptions, context: ConnectorContext) {
    this.options = options
    this.context = context
    this.nodes = nodesOf(options)
    this.pool = sessionPool(this.nodes, options, context.signal)
  }

  async facts(): Promise<ServerFacts> {
    return (this.known ??= await this.pool.use(({ facts }) => Promise.resolve(facts)))
  }

  /** Empty for a user who may not ask for it. */
  async clusterId(): Promise<string> {
    return this.rows('show clusterid').then(
      ([row]) => String(row?.[0]),
      (error: unknown) => (hasCode(error, 'denied', 'query') ? '' : Promise.reject(error)),
    )
  }

  async execute(sql: string): Promise<void> {
    await this.rows(sql)
  }

  /** Stored values. Leaving the loop early ends the query. */
  async *read(sql: string, { fetchRows, choose = (all) => all }: Fetching = {}): AsyncGenerator<Batch> {
    const session = await this.pool.acquire()
    try {
      const { reply, blocks, close } = await session.query(sql, fetchRows)
      try {
        for await (const batch of storedBatches(blocks, choose(resultColumns(reply)))) {
          if (this.context.signal.aborted) throw stoppedError()
          yield batch
        }
      } finally {
        await close()
      }
    } finally {
      this.pool.release(session)
    }
  }

  /** It starts the query, and ends it at its first rows. */
  async columnsOf(sql: string): Promise<ResultColumn[]> {
    return this.pool.use(async (session) => {
      const { reply, close } = await session.query(sql, 1)
      await close()
      return resultColumns(reply)
    })
  }

  /** For small results. Times are counts, and dates are numbers. */
  async rows(sql: string, how?: Fetching): Promise<TextRow[]> {
    const batches = await Array.fromAsync(this.read(sql, how))
    return batches.flatMap(({ length, columns }) => {
      const texts = columns.map((column) => (column.type.kind === 'binary' ? retype(column, { kind: 'text' }) : column))
      return rowTexts({ length, columns: texts })
    })
  }
}
