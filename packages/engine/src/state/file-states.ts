import type { InventoryEntry, StateStore } from '@penstock/core'
import { shortHash } from '../plan/units.ts'
import { RouteStates, type RouteEnds } from './route-states.ts'

export interface LoadedFile extends InventoryEntry {
  /** It was missing in some run, so another file of its name is a new one. */
  readonly gone?: true
}

export interface FileState {
  /** The table's name, if it was found by listing the source, where it shows only while it has files. */
  readonly listedAs?: string
  /** Oldest first. */
  readonly loaded?: readonly LoadedFile[]
  /** Those of a load that may have committed. The target's record of that load decides. */
  readonly pending?: { readonly id: string; readonly files: readonly InventoryEntry[] }
}

/** Keyed by source table and target table and, as all that is sent as messages, by job. */
export class FileStates extends RouteStates<FileState> {
  constructor(store: StateStore, jobKey: string) {
    super(store, 'files', ({ table, targetName, shard, into }) =>
      shortHash(table.name, targetName, shard?.value, ...(into.sink.messenger ? [jobKey] : [])),
    )
  }

  /** Changes the state of each table between these ends. Says whether there is any. */
  async changeEach(ends: RouteEnds, change: (state: FileState) => FileState): Promise<boolean> {
    const entries = await this.entriesOf(ends)
    for (const key of entries.keys()) await entries.put(key, change(entries.get(key) as FileState))
    return entries.keys().length > 0
  }
}
