import { PenstockError, say, type StateReader, type StateStore } from '@penstock/core'
import { shortHash, type Unit } from '../plan/units.ts'
import { Entries } from './entries.ts'

function writtenElsewhere(): PenstockError {
  return new PenstockError(
    'busy',
    say('Another job syncs the same table to the same target.', '另一个作业正在把同一张表同步到同一目标。'),
    say('Run them one after the other.', '请依次运行它们。'),
  )
}

export interface RouteEnds {
  readonly from: { readonly address: string }
  readonly into: { readonly address: string }
}

/** State that belongs to a source and a target rather than to a job, so it outlives versions and even jobs. */
export class RouteStates<State extends object, Store extends StateReader = StateStore> {
  private readonly store: Store
  private readonly folder: string
  private readonly keyOf: (unit: Unit) => string
  private readonly byRoute = new Map<string, Promise<Entries<Store>>>()

  constructor(store: Store, folder: string, keyOf: (unit: Unit) => string) {
    this.store = store
    this.folder = folder
    this.keyOf = keyOf
  }

  /** `fresh` reads the store again, for a caller that has just locked the table. */
  async get(unit: Unit, fresh = false): Promise<Partial<State>> {
    const entries = await this.entriesOf(unit)
    if (fresh) await entries.refresh(this.keyOf(unit))
    return entries.get(this.keyOf(unit)) ?? {}
  }

  async change(this: RouteStates<State>, unit: Unit, change: Partial<State>): Promise<void> {
    const entries = await this.entriesOf(unit)
    try {
      await entries.put(this.keyOf(unit), { ...(await this.get(unit)), ...change })
    } catch (error) {
      // The next attempt then starts from what the other job wrote.
      await entries.refresh(this.keyOf(unit))
      throw error
    }
  }

  protected entriesOf({ from, into }: RouteEnds): Promise<Entries<Store>> {
    const prefix = `${this.folder}/${shortHash(from.address, into.address)}/`
    const entries = this.byRoute.get(prefix) ?? Entries.read(this.store, prefix, writtenElsewhere)
    this.byRoute.set(prefix, entries)
    return entries
  }
}
