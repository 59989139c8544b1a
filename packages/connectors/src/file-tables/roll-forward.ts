// Carries out a manifest. Any claim may do so, any number of times, even two at once.
import { posix } from 'node:path'
import { hasCode, PenstockError, say } from '@penstock/core'
import { mapConcurrently } from './concurrently.ts'
import type { Confirm, Location, TableHost } from './host.ts'
import { fenced } from './lock.ts'
import { BEFORE_MOVES, RECEIPT, type Attempt, type Manifest, type WorkFolder } from './work-folder.ts'

export function filesLost(table: string): PenstockError {
  return new PenstockError(
    'transient',
    say(
      `Files of an unfinished commit to "${table}" were removed, so it was called off.`,
      `“${table}”未完成的提交中有文件被删除，该提交已取消。`,
    ),
  )
}

/** False if the file is in neither place. */
export async function land(work: WorkFolder, staged: string, to: Location): Promise<boolean> {
  const storage = work.storageOf(to.store)
  if (to.store === work.location.store) {
    if (await storage.move(staged, to.path)) return true
  } else if (await work.storage.stat(staged)) {
    const copy = posix.join(posix.dirname(to.path), `.${posix.basename(to.path)}.copy`)
    const output = await storage.create(copy)
    try {
      for await (const chunk of work.storage.stream(staged)) await output.write(chunk)
      await output.end()
    } finally {
      await output.abort()
    }
    const isWanted = (await work.storage.stat(staged)) !== undefined
    await (isWanted ? storage.move(copy, to.path) : storage.remove(copy))
    await work.storage.remove(staged)
  }
  return (await storage.stat(to.path)) !== undefined
}

export class RollForward {
  private readonly host: TableHost
  private readonly work: WorkFolder
  private readonly attempt: Attempt
  private readonly manifest: Manifest
  private readonly table: string

  constructor(host: TableHost, work: WorkFolder, table: string, attempt: Attempt, manifest: Manifest) {
    this.host = host
    this.work = work
    this.table = table
    this.attempt = attempt
    this.manifest = manifest
  }

  /** Whether the load has landed. If not, someone removed files of it, and it must be done again. */
  async run(): Promise<boolean> {
    const { host, work, attempt, manifest } = this
    if (!(await work.isStaged(attempt, RECEIPT))) return this.hasLanded()
    await this.beforeMoves()
    const isWhole = await this.moveFiles()
    if (!isWhole) {
      // With the receipt still here, no later commit can be what took them.
      await this.while(RECEIPT)()
      if (await this.oldFilesAreIntact()) return this.undo()
    }
    await this.while(RECEIPT)()
    await mapConcurrently(manifest.removed, async (file) => {
      // Another writer may since have used the name again.
      if (await this.isAsListed(file)) await work.storageOf(file.store).remove(file.path)
    })
    for (const { store, path } of manifest.emptied) await work.storageOf(store).removeIfEmpty(path)
    if (manifest.steps !== undefined) await host.afterMoves?.(manifest.steps, this.while(RECEIPT))
    const receipt = work.staged(attempt, RECEIPT)
    if (isWhole) return (await work.storage.move(receipt, work.pathOf(attempt, '.done'))) || this.hasLanded()
    await work.storage.remove(receipt)
    return false
  }

  private async hasLanded(): Promise<boolean> {
    return (await this.work.storage.stat(this.work.pathOf(this.attempt, '.done'))) !== undefined
  }

  private while(staged: string): Confirm {
    return async () => {
      if (!(await this.work.isStaged(this.attempt, staged))) throw fenced(this.table)
    }
  }

  private async beforeMoves(): Promise<void> {
    const { host, work, attempt } = this
    const { steps } = this.manifest
    if (steps === undefined || !(await work.isStaged(attempt, BEFORE_MOVES))) return
    try {
      await host.beforeMoves?.(steps, this.while(BEFORE_MOVES))
    } catch (error) {
      const lasts = hasCode(error, 'denied', 'query', 'server', 'invalid')
      if (lasts && host.canUndo?.(steps) && (await work.isStaged(attempt, BEFORE_MOVES))) await work.clear(attempt)
      throw error
    }
    await work.storage.remove(work.staged(attempt, BEFORE_MOVES))
  }

  private async moveFiles(): Promise<boolean> {
    const { work, attempt, manifest } = this
    const landed = await mapConcurrently(manifest.added, ({ staged, file }) =>
      land(work, work.staged(attempt, staged), file),
    )
    if (landed.includes(false)) return false
    for (const { staged, to } of manifest.notes) await land(work, work.staged(attempt, staged), to)
    return true
  }

  private async isAsListed({ store, path, version }: Manifest['removed'][number]): Promise<boolean> {
    return (await this.work.storageOf(store).stat(path))?.version === version
  }

  private async oldFilesAreIntact(): Promise<boolean> {
    return !(await mapConcurrently(this.manifest.removed, (file) => this.isAsListed(file))).includes(false)
  }

  private async undo(): Promise<false> {
    await mapConcurrently(this.manifest.added, ({ file }) => this.work.storageOf(file.store).remove(file.path))
    await this.work.storage.remove(this.work.staged(this.attempt, RECEIPT))
    return false
  }
}
