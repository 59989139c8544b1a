import { PenstockError, say, type StateReader, type StateStore } from '@penstock/core'
import { shortHash, type Unit } from '../plan/units.ts'
import { Entries } from './entries.ts'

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
  /** The target columns that have been loaded, and those that joined them later, oldest first. */
  readonly loaded?: readonly string[]
  readonly late?: readonly (readonly string[])[]
  readonly rejected?: RejectedRange
}

function writtenElsewhere(): PenstockError {
  return new PenstockError(
    'busy',
    say('Another job syncs the same table by the same cursor.', '另一个作业正在用同一增量字段同步同一张表。'),
    say('Run them one after the other.', '请依次运行它们。'),
  )
}

/** Keyed by source table, filter, cursor and target table, so that it outlives versions and even jobs. */
export class CursorStates<Store extends StateReader = StateStore> {
  private readonly store: Store
  private readonly byRoute = new Map<string, Promise<Entries<Store>>>()

  constructor(store: Store) {
    this.store = store
  }

  /** `fresh` reads the store again, for a caller that has just locked the table. */
  async get(unit: Unit, fresh = false): Promise<CursorState> {
    const entries = await this.entriesOf(unit)
    if (fresh) await entries.refresh(keyOf(unit))
    return entries.get(keyOf(unit)) ?? {}
  }

  async change(this: CursorStates, unit: Unit, change: CursorState): Promise<void> {
    await (await this.entriesOf(unit)).put(keyOf(unit), { ...(await this.get(unit)), ...change })
  }

  private entriesOf({ from, into }: Unit): Promise<Entries<Store>> {
    const prefix = `cursor/${shortHash(from.address, into.address)}/`
    const entries = this.byRoute.get(prefix) ?? Entries.read(this.store, prefix, writtenElsewhere)
    this.byRoute.set(prefix, entries)
    return entries
  }
}

function keyOf({ table, cursor, targetName, shard }: Unit): string {
  return shortHash(table.name, table.query, table.filter, cursor?.toLowerCase(), targetName, shard?.value)
}
