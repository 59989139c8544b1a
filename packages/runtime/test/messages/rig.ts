// A table and a message sink in memory, so that histories run in milliseconds and can be cut at any step.
import { randomUUID } from 'node:crypto'
import { databaseSyncJob, messageSink, parseColumn, PenstockError, rowTexts, say, TimeZone } from '@penstock/core'
import type { DatabaseSync, Endpoint, LogicalType, Manifest, Range, RunAction, RunReport } from '@penstock/core'
import { runJob } from '@penstock/engine'
import * as z from 'zod'
import { MemoryStore } from '../support/run.ts'

export type Row = Record<string, string | null>

const BASE = {
  urlSchemes: [],
  options: z.object({}),
  fromUrl: () => ({}),
  levels: [],
  sql: { backslashEscapes: false },
}
const NAMES = { maxLength: Infinity, unit: 'characters' } as const
const MANIFESTS: Record<string, Manifest> = {
  table: { ...BASE, id: 'table', title: 'Table', names: NAMES, source: { queries: false } },
  mail: {
    ...BASE,
    id: 'mail',
    title: 'Mail',
    names: NAMES,
    sink: { modes: ['append'], messages: {}, guarantee: say('', ''), commonTypes: [] },
  },
}
const INTEGER: LogicalType = { kind: 'int', bits: 64 }
const typeOf = (name: string): LogicalType => (name === 'tick' ? INTEGER : { kind: 'text' })
const HOW = { zone: new TimeZone('UTC'), round: false, misfit: () => {} }
const none = async (): Promise<never[]> => []

function isWithin(row: Row, { column, from, through, orNull }: Range): boolean {
  if (row[column] === null) return orNull === true
  return Number(row[column]) >= Number(from ?? -Infinity) && Number(row[column]) <= Number(through ?? Infinity)
}

/** Once dead it keeps nothing more, as if its process had been killed. */
class MortalStore extends MemoryStore {
  writesLeft = Infinity

  override async put(key: string, value: string, revision: number): Promise<boolean> {
    if (this.writesLeft-- <= 0) throw new Error('killed')
    return super.put(key, value, revision)
  }

  override async remove(prefix: string): Promise<void> {
    if (this.writesLeft-- <= 0) throw new Error('killed')
    return super.remove(prefix)
  }
}

export interface RigRun extends DatabaseSync {
  readonly action?: RunAction
  readonly jobKey?: string
  readonly startOver?: boolean
  readonly signal?: AbortSignal
}

export class Rig {
  readonly store = new MortalStore()
  columns = ['tick', 'text']
  rows: Row[] = []
  readonly received: Row[] = []
  writers = 1
  rowsPerMessage = 1
  batchRows = 3
  mostAtOnce = 0
  /** It may throw, to refuse the message. */
  onMessage: (rows: Row[]) => unknown = () => {}
  onBatch: () => unknown = () => {}
  private atOnce = 0
  private readings = 0

  run({ source, sink, action, jobKey = 'job', startOver, signal, ...rest }: RigRun = {}): Promise<RunReport> {
    const document = databaseSyncJob({
      ...rest,
      source: { connection: 'table', tables: [{ name: 'events' }], ...source },
      sink: { connection: 'mail', ...sink },
    })
    const connections = { table: { connector: 'table', options: {} }, mail: { connector: 'mail', options: {} } }
    return runJob(
      { jobKey, runId: randomUUID(), document, connections, action, startOver },
      { store: this.store, signal: signal ?? new AbortController().signal, onEvent: () => {} },
      {
        manifestOf: (id) => MANIFESTS[id],
        openEndpoint: async ({ connector }) => (connector === 'table' ? this.table() : this.mail()),
      },
    )
  }

  /** The `text` of each row that came since the last call, sorted. */
  drain(): string[] {
    return this.received
      .splice(0)
      .map(({ text }) => String(text))
      .sort()
  }

  private table(): Endpoint {
    const columns = this.columns.map((name) => ({ name, type: typeOf(name), nativeType: 'any', nullable: true }))
    const keys = { primaryKey: [], uniqueKeys: [], foreignKeys: [], indexed: [] }
    const schema = { name: 'events', kind: 'table', connector: 'table', columns, ...keys } as const
    const { batchRows, onBatch } = this
    // No two readings come in the same order. A filter is the start of the text.
    const rowsOf = (filter = ''): Row[] =>
      (this.readings++ % 2 ? this.rows.toReversed() : this.rows).filter(({ text }) =>
        (text ?? '').startsWith(filter.replaceAll("'", '')),
      )
    return {
      address: 'table',
      label: 'table',
      catalog: { listTables: async () => [schema], describeTables: async () => [schema] },
      source: {
        async *read({ relation, columns: names, where = [], descendingBy, limit }) {
          let rows = rowsOf(relation.filter).filter((row) => where.every((range) => isWithin(row, range)))
          if (descendingBy) rows = rows.sort((a, b) => Number(b.tick) - Number(a.tick)).slice(0, limit)
          for (let at = 0; at < rows.length; at += batchRows) {
            if (!descendingBy) await onBatch()
            const some = rows.slice(at, at + batchRows)
            const texts = (name: string) => some.map((row) => row[name] ?? null)
            yield { length: some.length, columns: names.map((name) => parseColumn(texts(name), typeOf(name), HOW)) }
          }
        },
      },
      close: async () => {},
    } as unknown as Endpoint
  }

  private mail(): Endpoint {
    const { writers, rowsPerMessage } = this
    const send = async (rows: Row[]): Promise<void> => {
      if (this.store.writesLeft < 0) throw new Error('killed')
      this.mostAtOnce = Math.max(this.mostAtOnce, ++this.atOnce)
      try {
        await this.onMessage(rows)
        this.received.push(...rows)
      } finally {
        this.atOnce--
      }
    }
    const sink = messageSink('mail', ({ columns }) => ({
      writers,
      *pack(batch) {
        const rows = rowTexts(batch).map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])))
        for (let at = 0; at < rows.length; at += rowsPerMessage) {
          const own = rows.slice(at, at + rowsPerMessage)
          yield { rows: own.length, send: () => send(own) }
        }
      },
    }))
    const catalog = { listTables: none, describeTables: none }
    return { address: 'mail', label: 'mail', catalog, sink, close: async () => {} } as unknown as Endpoint
  }
}

export function refusal(code: 'transient' | 'rejected' | 'server'): PenstockError {
  return new PenstockError(code, say('No.', '不。'))
}
