// What finished tasks have staged. A task's record is written last, so a task without one left nothing that counts.
import { hash } from 'node:crypto'
import { posix } from 'node:path'
import type { Receipt, TableLoad } from '@penstock/core'
import type { Bounds } from '@penstock/formats'
import { mapConcurrently } from './concurrently.ts'
import type { Partition } from './host.ts'
import { readJson } from './small-files.ts'
import type { Attempt, WorkFolder } from './work-folder.ts'

export interface StagedFile {
  /** Its name in the attempt's staging. It has no ending, so that no reader's pattern takes it for data. */
  readonly staged: string
  readonly size: number
  readonly partition: Partition
  readonly cursor?: Bounds
}

export interface TaskRecord {
  readonly signature: string
  readonly receipt: Receipt
  readonly files: readonly StagedFile[]
  /** The version of the one file whose rows it kept. */
  readonly kept?: string
}

export const recordName = (task: number): string => `task-${task}`

export const isRecord = (path: string): boolean => /^task-\d+$/.test(posix.basename(path))

/** Staging is of use only to a load that would write the same rows in the same way. */
export function signatureOf({ signature, target, options, tasks, cursor }: TableLoad): string {
  const { columns, partitionKeys, files } = target
  return hash('sha256', JSON.stringify([signature, columns, partitionKeys, files?.format, options, tasks, cursor]))
}

/** Moves an earlier attempt's intact tasks into this one's staging, out of its reach should it wake. */
export async function adoptTasks(
  work: WorkFolder,
  earlier: Attempt,
  load: TableLoad,
  adopted: Map<number, Receipt>,
): Promise<void> {
  const { storage } = work
  const listed = (await storage.list(work.pathOf(earlier)))?.files ?? []
  const sizes = new Map(listed.map(({ path, size }) => [posix.basename(path), size]))
  const move = (name: string): Promise<boolean> => storage.move(work.staged(earlier, name), work.staged(load, name))
  for (let task = 0; task < load.tasks; task++) {
    const name = recordName(task)
    if (adopted.has(task) || !sizes.has(name)) continue
    const record = await readJson<TaskRecord>(storage, work.staged(earlier, name))
    if (record?.signature !== signatureOf(load) || record.kept !== undefined) continue
    if (record.files.some(({ staged, size }) => sizes.get(staged) !== size)) continue
    const moved = await mapConcurrently(record.files, ({ staged }) => move(staged))
    if (!moved.includes(false) && (await move(name))) adopted.set(task, record.receipt)
  }
}
