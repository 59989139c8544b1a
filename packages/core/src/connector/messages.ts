// Sinks whose rows leave as messages, which can be neither read back nor taken back.
import type { Batch } from '../batch/column.ts'
import { PenstockError, toProblem, type Problem } from '../errors.ts'
import { say } from '../localized.ts'
import type { ColumnSchema } from '../schema.ts'
import type { TableOptions } from './manifest.ts'
import type { Sink } from './sink.ts'

/** One table's rows on their way out. */
export interface Mailing {
  readonly table: string
  /** Those of each batch, in order. */
  readonly columns: readonly Pick<ColumnSchema, 'name' | 'type'>[]
  readonly options: TableOptions
  /** The job's. */
  readonly timeZone: string
}

export interface Message {
  /** How many rows it carries: those that follow the last message's. */
  readonly rows: number
  /**
   * Resolves once the receiver has accepted all of it. Any retry happens in here, since the engine makes none. If it
   * fails as `rejected`, its rows are packed again in halves, until the one at fault can be set aside.
   */
  send(): Promise<void>
}

export interface Messenger {
  /** How many messages may be on their way at once. With one, they arrive in the source's order. */
  readonly writers: number
  /** Messages that hold each row of the batch once, in order. It sends nothing. */
  pack(batch: Batch): Iterable<Message>
}

/** A message as its readers will see it. */
export interface ShownMessage {
  readonly text: string
  readonly mentions: readonly string[]
}

/** Rows as canonical text, as a preview has them. */
export interface SampleMailing extends Mailing {
  readonly rows: readonly (readonly (string | null)[])[]
}

function onlyMessages(): never {
  throw new PenstockError('invalid', say('This target only takes messages.', '此目标只能接收消息。'))
}

function faultOf(work: () => unknown): Problem | undefined {
  try {
    work()
    return undefined
  } catch (error) {
    return toProblem(error)
  }
}

/**
 * The sink of a manifest with `sink.messages`. It takes every value as it is, and its catalog must describe no target.
 * `messenger` only checks its options and prepares, so a dry run calls it too.
 */
export function messageSink(connector: string, messenger: (mailing: Mailing) => Messenger): Sink {
  const limits = { outliers: ['invalid-date', 'non-finite', 'shaped-array'] } as const
  return {
    messenger,
    async designTable(wanted, _types, options = {}) {
      const columns = wanted.columns.map((column) => ({ ...column, nullable: true, limits }))
      const unwritable = faultOf(() => messenger({ table: wanted.name, columns, options, timeZone: 'UTC' }))
      return { schema: { ...wanted, connector, columns, unwritable }, ddl: '', notices: [] }
    },
    claim: onlyMessages,
    execute: onlyMessages,
    openTask: onlyMessages,
    forget: async () => {},
  }
}
