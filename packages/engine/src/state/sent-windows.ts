import { sentFolder, type StateReader, type StateStore } from '@penstock/core'
import { pathOf, shortHash, type Unit } from '../plan/units.ts'
import type { RejectedRange } from './cursor-states.ts'
import { Entries } from './entries.ts'
import { takenOver } from './journal.ts'

/** A table is followed for this many sets of parameter values. */
const MOST_WINDOWS = 100

/** Where an incremental table stands with a message sink. */
export interface SentWindow {
  /** Names the log, which has every row that was sent and is not below `floor`. */
  readonly log: number
  /** The source's greatest cursor before the last finished run began to read. */
  readonly bound?: string
  /** Runs read from here. It never goes down, since rows below it are no longer remembered. */
  readonly floor?: string
  /** For time series, each device's own floor. One that has none is read whole. */
  readonly devices?: Readonly<Record<string, string>>
  readonly rejected?: RejectedRange
}

interface Saved extends SentWindow {
  /** Hashes of the query and filter, and of the run's parameters. */
  readonly reads: string
  readonly work: string
}

/**
 * One table's windows, latest first. They belong to the job, since two jobs that tell one group of the same rows each
 * mean to. An edited query goes on with the window that it had; other parameter values have one of their own.
 */
export class SentWindows<Store extends StateReader = StateStore> {
  private readonly entries: Entries<Store>
  private readonly folder: string
  private readonly identity: Pick<Saved, 'reads' | 'work'>

  private constructor(entries: Entries<Store>, folder: string, identity: Pick<Saved, 'reads' | 'work'>) {
    this.entries = entries
    this.folder = folder
    this.identity = identity
  }

  static async open<Store extends StateReader>(
    store: Store,
    jobKey: string,
    work: unknown,
    unit: Unit,
  ): Promise<SentWindows<Store>> {
    const { from, into, shard, targetName } = unit
    // By the cursor's name in the source, since a step may rename it.
    const { table } = unit.stream?.origin ?? unit
    const cursor = table.cursor ?? from.node.cursor
    const key = shortHash(from.address, into.address, table.name, cursor?.toLowerCase(), shard?.value, targetName)
    const folder = `${sentFolder(jobKey)}/${key}`
    const identity = { reads: shortHash(table.query, table.filter, ...pathOf(unit)), work: shortHash(work) }
    return new SentWindows(await Entries.read(store, `${folder}/windows`, takenOver), folder, identity)
  }

  get own(): SentWindow | undefined {
    const { reads, work } = this.identity
    const [latest] = this.all
    if (latest?.work === work) return latest
    return this.all.find((window) => window.reads === reads)
  }

  /** What values that have not run yet start from, so that a filter by date misses nothing on each new day. */
  get latest(): SentWindow | undefined {
    return this.all[0]
  }

  get unusedLog(): number {
    return Math.max(0, ...this.all.map(({ log }) => log)) + 1
  }

  logFolder(log: number): string {
    return `${this.folder}/${log}`
  }

  /** Takes the place of `own`. Gives the logs that are no longer needed. */
  async save(this: SentWindows, window: SentWindow): Promise<number[]> {
    const [before, log] = [this.all, this.own?.log]
    const after = [{ ...window, ...this.identity }, ...before.filter((other) => other.log !== log)]
    const kept = after.slice(0, MOST_WINDOWS)
    await this.entries.put('', kept)
    return before.map((old) => old.log).filter((old) => !kept.some((other) => other.log === old))
  }

  async forget(this: SentWindows, store: StateStore): Promise<void> {
    await store.remove(`${this.folder}/`)
  }

  private get all(): readonly Saved[] {
    return (this.entries.get('') as Saved[] | undefined) ?? []
  }
}
