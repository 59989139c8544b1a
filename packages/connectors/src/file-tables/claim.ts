import { posix } from 'node:path'
import { hasCode, PenstockError, say } from '@penstock/core'
import type {
  Claim,
  ColumnSchema,
  FinishedLoad,
  LoadKey,
  Problem,
  Receipt,
  Source,
  TableLoad,
  TableSchema,
} from '@penstock/core'
import { keyOf } from './committed-files.ts'
import { mapConcurrently } from './concurrently.ts'
import type { Location, TableHost } from './host.ts'
import { confirmClaim, keepAlive, lockTable, lostClaim } from './lock.ts'
import { changedMeanwhile, stageManifest } from './manifest-of-load.ts'
import { filesLost, land, RollForward } from './roll-forward.ts'
import { readJson, writeText } from './small-files.ts'
import { adoptTasks, isRecord } from './staged-tasks.ts'
import { RECEIPT, WorkFolder, type Attempt, type Manifest } from './work-folder.ts'

/** Whoever takes over removes it, so that it cannot land late. */
const ALTERED_NOTE = 'altered'

function refuseUnfit({ mode, scope, target, table }: TableLoad): void {
  if (mode === 'upsert') throw new Error('Files cannot be upserted.')
  if (mode !== 'overwrite' || !scope || target.partitionKeys?.includes(scope.column)) return
  throw new PenstockError(
    'invalid',
    say(
      `One shard’s rows of "${table}" cannot be replaced, since they share files with the others’.`,
      `无法只替换“${table}”中一个分片的数据，因为各分片共用文件。`,
    ),
    say(`Partition the target by "${scope.column}", or append.`, `请按“${scope.column}”对目标分区，或改用追加模式。`),
  )
}

function unfinished(table: string, { code, message }: Problem): PenstockError {
  return new PenstockError(
    code,
    say(`A commit to "${table}" could not be finished. ${message.en}`, `“${table}”的提交未能完成。${message.zh}`),
    say(
      'Once that is mended, the next run finishes it. No row is lost.',
      '排除故障后，下次运行会完成该提交，数据不会丢失。',
    ),
  )
}

/** The right to write one table. Files have no foreign keys, so tables never commit together. */
export class FileClaim implements Claim {
  readonly recorded = true
  readonly committed = new Map<string, Receipt>()
  readonly partlyStaged = new Set<string>()
  private readonly host: TableHost
  private readonly source: Source
  private readonly key: LoadKey
  private readonly work: WorkFolder
  /** The same folder, for what must be done even after a stop. */
  private readonly cleanUp: WorkFolder
  private own: Attempt | undefined
  private stopBeating: (() => Promise<void>) | undefined
  /** Fenced attempts at this load, whose staging may be of use. */
  private earlier: Attempt[] = []
  private madeFolders: Location[] = []
  private state: 'idle' | 'staging' | 'committing' = 'idle'

  constructor(host: TableHost, source: Source, key: LoadKey, location: Location) {
    this.host = host
    this.source = source
    this.key = key
    this.work = new WorkFolder(host, location)
    this.cleanUp = new WorkFolder(host, location, false)
  }

  /** Locks the table, fences out whoever held it, and finishes what they had committed. */
  async take(): Promise<void> {
    const { work, key } = this
    const { own, others, remains } = await lockTable(work, this.cleanUp, key)
    this.own = own
    this.stopBeating = keepAlive(work, own)
    let isReshaped = false
    for (const other of others) {
      const manifest = await work.fence(other)
      if (manifest) {
        const wasUnfinished = await work.isStaged(other, RECEIPT)
        await this.rollForward(other, manifest)
        isReshaped ||= wasUnfinished && other.id !== key.id && (manifest.creates ?? manifest.notes).length > 0
      }
      if (!manifest && other.id === key.id && (await this.hasFinishedTasks(other))) this.earlier.push(other)
      else await work.clear(other)
    }
    for (const attempt of remains) await work.clear(attempt)
    // The engine described the table before that commit was finished.
    if (isReshaped) throw changedMeanwhile(key.table)
    const receipt = await this.receiptIn(work)
    if (receipt && (await this.stillHolds(receipt))) this.committed.set(key.id, receipt)
    else if (receipt) await this.reopen()
    if (this.earlier.length > 0) this.partlyStaged.add(key.id)
  }

  alter(table: TableSchema, columns: readonly ColumnSchema[]): Promise<void> {
    const { host, work, key } = this
    return host.alter(table, columns, async ({ text, ...to }) => {
      const staged = work.staged(key, ALTERED_NOTE)
      await writeText(work.storage, staged, text)
      await confirmClaim(work, key)
      await land(work, staged, to)
    })
  }

  async reopen(): Promise<void> {
    for (const { done } of await this.ownAttempts(this.work)) if (done) await this.work.storage.remove(done.path)
    this.committed.delete(this.key.id)
  }

  async prepare(load: TableLoad): Promise<ReadonlyMap<number, Receipt>> {
    refuseUnfit(load)
    this.state = 'staging'
    const adopted = new Map<number, Receipt>()
    for (const attempt of this.earlier) {
      await adoptTasks(this.work, attempt, load, adopted)
      await this.work.clear(attempt)
    }
    this.earlier = []
    return adopted
  }

  async commit([finished]: readonly FinishedLoad[]): Promise<void> {
    const { host, work, key } = this
    await confirmClaim(work, key)
    const manifest = await stageManifest(host, work, finished!)
    await this.makeFolders(manifest)
    this.state = 'committing'
    if (!(await work.commit(this.own!, manifest))) throw await lostClaim(work, key)
    if (!(await this.rollForward(this.own!, manifest))) throw filesLost(key.table)
    this.state = 'idle'
    this.madeFolders = []
  }

  async abandon(): Promise<ReadonlyMap<string, Receipt>> {
    const { cleanUp, key } = this
    const own = this.own!
    // A full disk has no room for the fence, and had none for the manifest.
    const manifest =
      this.state === 'committing' ? await cleanUp.fence(own).catch(() => cleanUp.manifestOf(own)) : undefined
    // Past the commit point there is no way back. What cannot be finished now is left to the next claim.
    if (manifest) await new RollForward(this.host, cleanUp, key.table, own, manifest).run()
    for (const attempt of [...this.earlier, own]) await cleanUp.clear(attempt)
    for (const { store, path } of this.madeFolders) await cleanUp.storageOf(store).removeIfEmpty(path)
    this.state = 'idle'
    this.earlier = []
    const receipt = await this.receiptIn(cleanUp)
    return new Map(receipt ? [[key.id, receipt]] : [])
  }

  async release(): Promise<void> {
    await this.stopBeating?.()
    await this.letGo().catch(() => {})
  }

  private async letGo(): Promise<void> {
    const { cleanUp, own } = this
    if (own && this.state !== 'idle' && (await cleanUp.stillClaims(own)))
      return writeText(cleanUp.storage, cleanUp.pathOf(own, '.left'), '')
    if (own) await cleanUp.clear(own)
    await cleanUp.storage.removeIfEmpty(cleanUp.location.path)
  }

  private rollForward(attempt: Attempt, manifest: Manifest): Promise<boolean> {
    const { host, work, key } = this
    return new RollForward(host, work, key.table, attempt, manifest).run().catch(async (error: unknown) => {
      const isStuck = hasCode(error, 'denied', 'server', 'invalid', 'query') && (await work.stillClaims(attempt))
      throw isStuck ? unfinished(key.table, error.problem) : error
    })
  }

  /** Before the commit point, where a folder that cannot be made still changes nothing. */
  private async makeFolders({ added }: Manifest): Promise<void> {
    const folders = new Map<string, Location>()
    for (const { file } of added) {
      let path = file.path
      for (let level = 0; level < file.values.length; level++) {
        path = posix.dirname(path)
        if (level === 0 || posix.basename(path).includes('='))
          folders.set(keyOf({ ...file, path }), { store: file.store, path })
      }
    }
    this.madeFolders = [...folders.values()].sort((a, b) => b.path.length - a.path.length)
    await mapConcurrently(this.madeFolders, ({ store, path }) => this.work.storageOf(store).makeFolder(path))
  }

  private async hasFinishedTasks(attempt: Attempt): Promise<boolean> {
    const { work } = this
    await work.storage.remove(work.staged(attempt, ALTERED_NOTE))
    const listing = await work.storage.list(work.pathOf(attempt))
    return listing?.files.some(({ path }) => isRecord(path)) ?? false
  }

  private async ownAttempts(work: WorkFolder): Promise<Attempt[]> {
    return (await work.attempts()).filter(({ id, fence }) => id === this.key.id && fence <= this.key.fence)
  }

  private async receiptIn(work: WorkFolder): Promise<Receipt | undefined> {
    const done = (await this.ownAttempts(work)).find((attempt) => attempt.done)?.done
    return done && readJson<Receipt>(work.storage, done.path)
  }

  /** The target wins over the record: the table may have been dropped or emptied since. */
  private async stillHolds({ written }: Receipt): Promise<boolean> {
    const schema = await this.host.describe(this.key.table)
    if (!schema || schema.unreadable || written === 0) return schema !== undefined
    return (await Array.fromAsync(this.source.read({ relation: { schema }, columns: [], limit: 1 }))).length > 0
  }
}
