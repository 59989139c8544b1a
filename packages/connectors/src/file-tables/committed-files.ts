// A table's files as its commits say, even while one of them is half moved or its writer is dead.
import { isDeepStrictEqual } from 'node:util'
import { PenstockError, say } from '@penstock/core'
import { mapConcurrently } from './concurrently.ts'
import { commitTagOf } from './file-names.ts'
import type { DataFile, Location, Scan, TableHost } from './host.ts'
import { RECEIPT, WorkFolder, type Attempt, type Manifest } from './work-folder.ts'

type Stores = Pick<TableHost, 'storageOf'>

const MOST_SCANS = 6

interface Unfinished {
  readonly work: WorkFolder
  readonly attempt: Attempt
  readonly manifest: Manifest
}

export interface CommittedFiles<Found extends Scan = Scan> {
  readonly scan: Found
  readonly files: readonly DataFile[]
  /** The columns of each table that an unfinished commit creates. */
  readonly creates: readonly (readonly string[])[]
  /** Where to look for a note, in order. */
  placesOf(note: Location): Location[]
}

export const keyOf = ({ store, path }: Location): string => `${store} ${path}`

async function unfinishedIn(work: WorkFolder): Promise<Unfinished[]> {
  const found: Unfinished[] = []
  for (const attempt of await work.attempts()) {
    if (!attempt.claim || !(await work.isStaged(attempt, RECEIPT))) continue
    const manifest = await work.manifestOf(attempt)
    if (manifest) found.push({ work, attempt, manifest })
  }
  return found
}

async function overlay(host: Stores, files: readonly DataFile[], scan: Scan, commit: Unfinished): Promise<DataFile[]> {
  const { work, attempt, manifest } = commit
  const gone = new Set([...manifest.removed, ...manifest.added.map(({ file }) => file)].map(keyOf))
  const added = await mapConcurrently(manifest.added, async ({ staged, file: written }): Promise<DataFile[]> => {
    const file = scan.admit ? scan.admit(written) : written
    if (!file) return []
    const waiting = await work.storage.stat(work.staged(attempt, staged))
    if (waiting) return [{ ...file, version: waiting.version, stagedAt: { ...work.location, path: waiting.path } }]
    const moved = await host.storageOf(file.store, true).stat(file.path)
    return moved ? [{ ...file, ...moved }] : []
  })
  return [...files.filter((file) => !gone.has(keyOf(file))), ...added.flat()]
}

async function settle<Found extends Scan>(
  host: Stores,
  scan: Found,
  commits: readonly Unfinished[],
): Promise<CommittedFiles<Found>> {
  let { files } = scan
  for (const commit of commits) files = await overlay(host, files, scan, commit)
  return {
    scan,
    files: files.toSorted((a, b) => (a.path < b.path ? -1 : 1)),
    creates: commits.flatMap(({ manifest }) => (manifest.creates ? [manifest.creates] : [])),
    placesOf(note) {
      for (const { work, attempt, manifest } of commits) {
        const landing = manifest.notes.find(({ to }) => keyOf(to) === keyOf(note))
        if (landing) return [{ ...work.location, path: work.staged(attempt, landing.staged) }, note]
        if (manifest.removed.some((file) => keyOf(file) === keyOf(note))) return []
      }
      return [note]
    },
  }
}

/** Others may add files all the time. Only ours arriving, or any going, can be a commit. */
function mayShowCommit(before: readonly DataFile[], after: readonly DataFile[]): boolean {
  const [old, now] = [new Set(before.map(keyOf)), new Set(after.map(keyOf))]
  const own = (files: readonly DataFile[]): string[] =>
    files
      .filter(({ path }) => commitTagOf(path))
      .map(keyOf)
      .sort()
  return !old.isSubsetOf(now) || !isDeepStrictEqual(own(before), own(after))
}

/** A commit that began and ended during one scan shows as a difference from the next. */
export async function committedFiles<Found extends Scan>(
  host: Stores,
  look: () => Promise<Found>,
): Promise<CommittedFiles<Found>> {
  let scan = await look()
  for (let scans = 1; scans < MOST_SCANS; scans++) {
    const commits = await mapConcurrently(scan.work, (location) => unfinishedIn(new WorkFolder(host, location)))
    const next = await look()
    if (next.work.length <= scan.work.length && !mayShowCommit(scan.files, next.files))
      return settle(host, scan, commits.flat())
    scan = next
  }
  throw new PenstockError(
    'transient',
    say('The table’s files keep changing while they are listed.', '列出表的文件时，这些文件一直在变化。'),
    say('Run again once its writer has finished.', '请等写入方完成后重新运行。'),
  )
}
