import { databaseSyncJob, type CursorStatus, type RunAction, type TableReport } from '@penstock/core'
import { inspect } from '@penstock/runtime'
import { failure, synced } from './databases.ts'
import { MemoryStore, runSync, type Place, type SyncOptions } from './run.ts'

/** One job, run again and again on one state store. */
export function jobOf(from: Place, to: Place, given: SyncOptions = {}) {
  const options = { store: new MemoryStore(), ...given }
  return {
    store: options.store,
    run: (action?: RunAction) => runSync(from, to, { ...options, action }),
    /** The run must succeed. Gives its first table's report. */
    ok: async (action?: RunAction): Promise<TableReport> =>
      (await synced(from, to, { ...options, action })).report.tables[0],
    fails: (action?: RunAction) => failure(from, to, { ...options, action }),
    cursors(): Promise<CursorStatus[]> {
      const { source, sink, settings } = options
      const document = databaseSyncJob({
        source: { connection: 'from', allTables: !source?.tables, ...source },
        sink: { connection: 'to', ...sink },
        settings,
      })
      const connections = { from: from.connection, to: to.connection, ...options.connections }
      return inspect('cursors', { document, connections }, new AbortController().signal, options.store)
    },
  }
}
