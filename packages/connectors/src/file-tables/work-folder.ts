// A table's hidden work folder. For each attempt at a load (`ID-FENCE`) it holds:
//
//   ID-FENCE.MACHINE-PID.claim   the attempt exists. Once removed, it never comes back
//   ID-FENCE.beat, .left         it is alive; it has let go of the table
//   ID-FENCE/                    its staging, and its `outcome`
//   ID-FENCE.done                the receipt of its commit, until the load is forgotten
//
// `outcome` is created once, by the attempt (a manifest: the commit point) or by whoever takes over (an empty one: the
// fence). It counts only while the claim is there. No name is used twice, so a process that wakes late can remove or
// move nothing but what is already over.
import { posix } from 'node:path'
import type { LoadKey } from '@penstock/core'
import { childOf } from '../storage/paths.ts'
import type { Storage, StoredFile } from '../storage/storage.ts'
import type { DataFile, Location, TableHost } from './host.ts'
import { readJson } from './small-files.ts'

export type AttemptKey = Pick<LoadKey, 'id' | 'fence'>

export interface Attempt extends AttemptKey {
  claim?: StoredFile & { readonly owner: string }
  beat?: StoredFile
  left?: StoredFile
  done?: StoredFile
  staging?: string
}

export interface Manifest<Steps = unknown> {
  /** `staged` is a name in the attempt's staging. */
  readonly added: readonly { readonly staged: string; readonly file: DataFile }[]
  readonly notes: readonly { readonly staged: string; readonly to: Location }[]
  readonly removed: readonly (Location & { readonly version: string })[]
  /** Removed if they hold nothing, in this order. */
  readonly emptied: readonly Location[]
  readonly steps?: Steps
  /** The names of the columns, if it creates the table. */
  readonly creates?: readonly string[]
}

/** Staged with a manifest, and taken away once the step of that name is over. */
export const BEFORE_MOVES = 'before-moves'
export const RECEIPT = 'receipt'
const OUTCOME = 'outcome'

const ENTRY = /^([\da-f]+)-(\d+)(?:\.(?:([\w-]+)\.(claim)|(beat|left|done)))?$/

export class WorkFolder {
  readonly location: Location
  readonly storage: Storage
  readonly storageOf: (store: string) => Storage

  constructor(host: Pick<TableHost, 'storageOf'>, location: Location, stoppable = true) {
    this.location = location
    this.storageOf = (store) => host.storageOf(store, stoppable)
    this.storage = this.storageOf(location.store)
  }

  /** With no ending, the attempt's staging. */
  pathOf({ id, fence }: AttemptKey, ending = ''): string {
    return childOf(this.location.path, `${id}-${fence}${ending}`)
  }

  staged(attempt: AttemptKey, name: string): string {
    return this.pathOf(attempt, `/${name}`)
  }

  async isStaged(attempt: AttemptKey, name: string): Promise<boolean> {
    return (await this.storage.stat(this.staged(attempt, name))) !== undefined
  }

  /** Highest fence first. */
  async attempts(): Promise<Attempt[]> {
    const { files = [], folders = [] } = (await this.storage.list(this.location.path)) ?? {}
    const attempts = new Map<string, Attempt>()
    for (const entry of [...files, ...folders]) {
      const path = typeof entry === 'string' ? entry : entry.path
      const [, id, fence, owner, claim, mark] = ENTRY.exec(posix.basename(path)) ?? []
      if (id === undefined) continue
      const attempt = attempts.get(`${id}-${fence}`) ?? { id, fence: Number(fence) }
      attempts.set(`${id}-${fence}`, attempt)
      if (typeof entry === 'string') attempt.staging = entry
      else if (claim) attempt.claim = { ...entry, owner: owner! }
      else if (mark) attempt[mark as 'beat' | 'left' | 'done'] = entry
    }
    return [...attempts.values()].sort((a, b) => b.fence - a.fence)
  }

  async stillClaims({ claim }: Attempt): Promise<boolean> {
    return claim !== undefined && (await this.storage.stat(claim.path)) !== undefined
  }

  hasOutcome(attempt: AttemptKey): Promise<boolean> {
    return this.isStaged(attempt, OUTCOME)
  }

  /** The commit point. False if the attempt has been fenced. */
  async commit(attempt: Attempt, manifest: Manifest): Promise<boolean> {
    const path = this.staged(attempt, OUTCOME)
    return (await this.storage.createIfAbsent(path, Buffer.from(JSON.stringify(manifest)))) && this.stillClaims(attempt)
  }

  /** Keeps the attempt from committing. If it already has, gives its manifest. */
  async fence(attempt: Attempt): Promise<Manifest | undefined> {
    const fenced = await this.storage.createIfAbsent(this.staged(attempt, OUTCOME), Buffer.from('null'))
    return fenced ? undefined : this.manifestOf(attempt)
  }

  async manifestOf(attempt: Attempt): Promise<Manifest | undefined> {
    const manifest = await readJson<Manifest | null>(this.storage, this.staged(attempt, OUTCOME))
    return manifest && (await this.stillClaims(attempt)) ? manifest : undefined
  }

  /** All but its receipt. The claim goes first, since without it the rest means nothing. */
  async clear(attempt: Attempt): Promise<void> {
    if (attempt.claim) await this.storage.remove(attempt.claim.path)
    await Promise.all(['', '.beat', '.left'].map((ending) => this.storage.remove(this.pathOf(attempt, ending))))
  }
}
