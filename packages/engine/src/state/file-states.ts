import type { InventoryEntry, StateStore } from '@penstock/core'
import { shortHash } from '../plan/units.ts'
import { RouteStates } from './route-states.ts'

export interface LoadedFile extends InventoryEntry {
  /** It was missing in some run, so another file of its name is a new one. */
  readonly gone?: true
}

export interface FileState {
  /** Oldest first. */
  readonly loaded?: readonly LoadedFile[]
  /** Those of a load that may have committed. The target's record of that load decides. */
  readonly pending?: { readonly id: string; readonly files: readonly InventoryEntry[] }
}

/** Keyed by source table and target table. */
export class FileStates extends RouteStates<FileState> {
  constructor(store: StateStore) {
    super(store, 'files', ({ table, targetName, shard }) => shortHash(table.name, targetName, shard?.value))
  }
}
