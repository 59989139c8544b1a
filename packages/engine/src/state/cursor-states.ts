import type { StateReader, StateStore } from '@penstock/core'
import { pathOf, shortHash } from '../plan/units.ts'
import { RouteStates } from './route-states.ts'

/** Rows that were rejected, and that the watermark may since have passed. */
export interface RejectedRange {
  readonly count: number
  /** Their least and greatest cursor in the source. An end that is left out is open. */
  readonly from?: string
  readonly through?: string
  /** Hashes of the latest of them, so that a row still in the window is not counted against the limit again. */
  readonly known: readonly string[]
}

export interface CursorState {
  /** The source's greatest cursor before the last finished run began to read. */
  readonly bound?: string
  /** For time series, each device's own, by `deviceKey`. `bound` caps them all. */
  readonly devices?: Readonly<Record<string, string>>
  readonly rejected?: RejectedRange
}

/** Keyed by source table, filter, cursor and target table. */
export class CursorStates<Store extends StateReader = StateStore> extends RouteStates<CursorState, Store> {
  constructor(store: Store) {
    super(store, 'cursor', (unit) => {
      const { table, cursor, targetName, shard } = unit
      return shortHash(
        table.name,
        table.query,
        table.filter,
        cursor?.toLowerCase(),
        targetName,
        shard?.value,
        ...pathOf(unit),
      )
    })
  }
}
