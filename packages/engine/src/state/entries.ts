import type { PenstockError, StateReader, StateStore } from '@penstock/core'

/** The state store's entries under one prefix, as JSON, read once and written by compare-and-set. */
export class Entries<Store extends StateReader = StateStore> {
  private readonly store: Store
  private readonly prefix: string
  private readonly conflict: () => PenstockError
  private readonly known = new Map<string, { value: string; revision: number }>()
  private readonly lastWrites = new Map<string, Promise<void>>()

  private constructor(store: Store, prefix: string, conflict: () => PenstockError) {
    this.store = store
    this.prefix = prefix
    this.conflict = conflict
  }

  /** `conflict` makes the error for an entry that someone else has written since. */
  static async read<Store extends StateReader>(
    store: Store,
    prefix: string,
    conflict: () => PenstockError,
  ): Promise<Entries<Store>> {
    const entries = new Entries(store, prefix, conflict)
    await entries.refresh('')
    return entries
  }

  get(key: string): unknown {
    const entry = this.known.get(key)
    return entry && JSON.parse(entry.value)
  }

  keys(): string[] {
    return [...this.known.keys()]
  }

  async refresh(key: string): Promise<void> {
    for (const entry of await this.store.list(this.prefix + key))
      this.known.set(entry.key.slice(this.prefix.length), entry)
  }

  /** Writes the value, unless it is the one already there. */
  put(this: Entries, key: string, given: unknown): Promise<void> {
    const value = JSON.stringify(given)
    return this.inTurn(key, async () => {
      const { value: old, revision = 0 } = this.known.get(key) ?? {}
      if (value === old) return
      if (!(await this.store.put(this.prefix + key, value, revision))) throw this.conflict()
      this.known.set(key, { value, revision: revision + 1 })
    })
  }

  /** Fails if someone else has written the entry. */
  confirm(key: string): Promise<void> {
    return this.inTurn(key, async () => {
      const stored = (await this.store.list(this.prefix + key)).find((entry) => entry.key === this.prefix + key)
      if (stored?.revision !== this.known.get(key)?.revision) throw this.conflict()
    })
  }

  async removeUnder(this: Entries, folder: string): Promise<void> {
    if (this.known.keys().some((key) => key.startsWith(folder))) await this.store.remove(this.prefix + folder)
  }

  private inTurn(key: string, work: () => Promise<void>): Promise<void> {
    const done = (this.lastWrites.get(key) ?? Promise.resolve()).then(work, work)
    this.lastWrites.set(key, done)
    return done
  }
}
