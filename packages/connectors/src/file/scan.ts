// A described table's files, as they are now.
import { posix } from 'node:path'
import type { DataFile, Location, PartitionTest, Scan } from '../file-tables/host.ts'
import type { Storage, StoredFile } from '../storage/storage.ts'
import { isMember, readLayout, type Details } from './details.ts'
import { areAlike, type FileKinds } from './file-kinds.ts'
import { listPlace } from './listing.ts'
import { partitionsOn } from './partition-columns.ts'
import { baseOf } from './place.ts'

/** A connection has one store, whatever address it is reached by. */
export const locationOf = (path: string): Location => ({ store: '', path })

export function dataFile(details: Details, keys: readonly string[], file: StoredFile): DataFile {
  const found = partitionsOn(baseOf(details), posix.dirname(file.path))
  const values = keys.map((key) => found.get(key) ?? null)
  return { ...file, ...locationOf(file.path), ...readLayout(details, file.path), values }
}

export async function scanTable(
  storage: Storage,
  kinds: FileKinds,
  details: Details,
  keys: readonly string[],
  wanted: PartitionTest,
): Promise<Scan> {
  const mayEnter = (folder: string): boolean => {
    const found = partitionsOn(baseOf(details), folder)
    return keys.length === 0 || !keys.every((key) => found.has(key)) || wanted(keys.map((key) => found.get(key)!))
  }
  const { files, work, holds } = await listPlace(storage, details, mayEnter)
  const found = details.takes === 'all' ? [] : await kinds.all(files)
  return {
    files: files.filter((_, i) => isMember(details, found[i] ?? {})).map((file) => dataFile(details, keys, file)),
    work: work.map(locationOf),
    admit: (file) =>
      holds(file.path) && areAlike(file.format, details.format) ? dataFile(details, keys, file) : undefined,
  }
}
