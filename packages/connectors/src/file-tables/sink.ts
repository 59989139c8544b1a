import { PenstockError, say } from '@penstock/core'
import type { Claim, LoadKey, Sink, TableLoad, TaskWriter, Turn } from '@penstock/core'
import { FileClaim } from './claim.ts'
import { mapConcurrently } from './concurrently.ts'
import type { Location, TableHost } from './host.ts'
import type { FileSource } from './source.ts'
import { FileTaskWriter } from './task-writer.ts'
import { WorkFolder } from './work-folder.ts'

export class FileSink<Steps = unknown> implements Sink {
  readonly designTable: Sink['designTable']
  private readonly host: TableHost
  private readonly source: FileSource
  /** By table, its work folder and the highest fence that this run has claimed with. Records above it are a later run's. */
  private readonly claimed = new Map<string, { readonly location: Location; readonly fence: number }>()

  constructor(host: TableHost<Steps>, source: FileSource) {
    this.host = host
    this.source = source
    this.designTable = (...given) => host.designTable(...given)
  }

  async claim(keys: readonly LoadKey[]): Promise<Claim> {
    const [key] = keys
    if (!key || keys.length > 1) throw new Error('Tables kept as files are claimed one at a time.')
    const location = await this.host.workFolder(key.table)
    this.claimed.set(key.table, { location, fence: Math.max(key.fence, this.claimed.get(key.table)?.fence ?? 0) })
    const claim = new FileClaim(this.host, this.source, key, location)
    try {
      await claim.take()
      return claim
    } catch (error) {
      await claim.release()
      throw error
    }
  }

  execute(_statements: readonly string[], _turn: Turn): Promise<void> {
    return Promise.reject(new PenstockError('invalid', say('Files cannot run SQL.', '文件不能执行 SQL。')))
  }

  async openTask(load: TableLoad, task: number): Promise<TaskWriter> {
    const { host } = this
    const work = new WorkFolder(host, this.claimed.get(load.table)?.location ?? (await host.workFolder(load.table)))
    const writer = new FileTaskWriter(host, this.source.readers, work, load, task)
    await writer.begin()
    return writer
  }

  async forget(loads: readonly Omit<LoadKey, 'fence'>[]): Promise<void> {
    const byTable = Map.groupBy(loads, ({ table }) => table)
    await mapConcurrently([...this.claimed], async ([table, { location, fence }]) => {
      const ids = new Set(byTable.get(table)?.map(({ id }) => id))
      const work = new WorkFolder(this.host, location, false)
      for (const attempt of ids.size > 0 ? await work.attempts() : []) {
        if (!ids.has(attempt.id) || attempt.fence > fence) continue
        // Letting go may have failed after the commit.
        if (attempt.done && (attempt.claim ?? attempt.staging ?? attempt.beat)) await work.clear(attempt)
        if (attempt.done) await work.storage.remove(attempt.done.path)
      }
      await work.storage.removeIfEmpty(location.path)
      await this.host.tidy?.(table)
    })
  }
}
