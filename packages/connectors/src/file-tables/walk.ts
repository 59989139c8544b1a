import { posix } from 'node:path'
import type { Listing, Storage, StoredFile } from '../storage/storage.ts'
import { mapConcurrently } from './concurrently.ts'
import type { DataFile, Partition, TableHost } from './host.ts'

export function isHidden(path: string): boolean {
  return /^[._]/.test(posix.basename(path))
}

/** Each folder's listing, hidden names included, outermost first. `enter` chooses among the subfolders. */
export async function walk(
  storage: Storage,
  root: string,
  enter: (folder: string) => boolean,
): Promise<Map<string, Listing>> {
  const listings = new Map<string, Listing>()
  for (let level = [root]; level.length > 0;) {
    const found = await mapConcurrently(level, (folder) => storage.list(folder))
    for (const [i, listing] of found.entries()) if (listing) listings.set(level[i]!, listing)
    level = found.flatMap((listing) => listing?.folders.filter(enter) ?? [])
  }
  return listings
}

/** Every file that is not hidden, at any depth. */
export async function visibleFiles(storage: Storage, root: string): Promise<StoredFile[]> {
  const listings = await walk(storage, root, (folder) => !isHidden(folder))
  return [...listings.values()].flatMap(({ files }) => files.filter(({ path }) => !isHidden(path)))
}

export async function scanPartitions(
  host: Pick<TableHost, 'storageOf'>,
  partitions: readonly Partition[],
): Promise<DataFile[]> {
  const found = await mapConcurrently(partitions, async (partition) => {
    const files = await visibleFiles(host.storageOf(partition.store, true), partition.path)
    return files.map((file) => ({ ...partition, ...file }))
  })
  return found.flat()
}
