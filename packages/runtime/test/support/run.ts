import { randomUUID } from 'node:crypto'
import {
  databaseSyncJob,
  type Connection,
  type DatabaseSync,
  type FileAccess,
  type RejectedRow,
  type RunAction,
  type RunEvent,
  type RunInputs,
  type RunReport,
  type StateEntry,
  type StateStore,
} from '@penstock/core'
import { runJob } from '@penstock/runtime'

export class MemoryStore implements StateStore {
  readonly entries = new Map<string, StateEntry>()
  /** By run id. */
  readonly rejects = new Map<string, RejectedRow[]>()

  async list(prefix: string): Promise<StateEntry[]> {
    return [...this.entries.values()].filter(({ key }) => key.startsWith(prefix))
  }

  async put(key: string, value: string, revision: number): Promise<boolean> {
    if ((this.entries.get(key)?.revision ?? 0) !== revision) return false
    this.entries.set(key, { key, value, revision: revision + 1 })
    return true
  }

  async remove(prefix: string): Promise<void> {
    for (const { key } of await this.list(prefix)) this.entries.delete(key)
  }

  async keepRejects(runId: string, rows: readonly RejectedRow[]): Promise<void> {
    this.rejects.set(runId, [...(this.rejects.get(runId) ?? []), ...rows])
  }
}

/** A scratch database, or anything else that has a connection. */
export interface Place {
  readonly connection: Connection
}

export interface SyncOptions extends DatabaseSync {
  /** Give the same store and key to make two runs runs of one job. */
  readonly store?: MemoryStore
  readonly jobKey?: string
  readonly runId?: string
  readonly startOver?: boolean
  readonly action?: RunAction
  readonly inputs?: RunInputs
  readonly fileAccess?: FileAccess
  /** For shards, beside `from` and `to`. */
  readonly connections?: Record<string, Connection>
  readonly signal?: AbortSignal
  readonly onEvent?: (event: RunEvent) => void
}

export interface SyncResult {
  readonly report: RunReport
  /** In English. */
  readonly log: string[]
  readonly rejected: RejectedRow[]
}

/** Runs a database sync on this thread. Unless `source.tables` names some, it takes every table. */
export async function runSync(from: Place, to: Place, options: SyncOptions = {}): Promise<SyncResult> {
  const { source, sink, settings, store = new MemoryStore(), jobKey = 'job', runId = randomUUID(), startOver } = options
  const document = databaseSyncJob({
    source: { connection: 'from', allTables: !source?.tables, ...source },
    sink: { connection: 'to', ...sink },
    settings,
    parameters: options.parameters,
  })
  const log: string[] = []
  const onEvent = (event: RunEvent): void => {
    if (event.kind === 'log') log.push(event.message.en)
    options.onEvent?.(event)
  }
  const report = await runJob(
    {
      jobKey,
      runId,
      document,
      connections: { from: from.connection, to: to.connection, ...options.connections },
      startOver,
      action: options.action,
      inputs: options.inputs,
      fileAccess: options.fileAccess,
    },
    { store, signal: options.signal ?? new AbortController().signal, onEvent },
  )
  return { report, log, rejected: store.rejects.get(runId) ?? [] }
}
