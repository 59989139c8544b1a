// The files at a place, before anything is known of what they hold.
import { posix } from 'node:path'
import { PenstockError, say } from '@penstock/core'
import { isHidden, walk } from '../file-tables/walk.ts'
import type { Storage, StoredFile } from '../storage/storage.ts'
import { baseOf, isVisibleFolder, isWithin, tableFoldersOf, WORK_FOLDER, workFolderOf, type Place } from './place.ts'

export interface Listed {
  readonly files: readonly StoredFile[]
  /** The work folders of the tables that they may belong to. */
  readonly work: readonly string[]
  /** Whether a file of this path would be among them. */
  readonly holds: (path: string) => boolean
}

interface Matcher {
  /** Both take a path from the base. */
  readonly mayEnter: (folder: string) => boolean
  readonly takes: (file: string) => boolean
}

const EVERYTHING: Matcher = { mayEnter: () => true, takes: () => true }

const TABLE_LOGS = new Map([
  ['_delta_log', 'Delta Lake'],
  ['.hoodie', 'Hudi'],
])

/** The folder of such a table also holds files of rows that were since changed or deleted. */
function refuseLoggedTable(storage: Storage, folders: readonly string[]): void {
  const log = folders.find((folder) => TABLE_LOGS.has(posix.basename(folder)))
  if (log === undefined) return
  const [url, kind] = [storage.urlOf(posix.dirname(log)), TABLE_LOGS.get(posix.basename(log))!]
  throw new PenstockError(
    'invalid',
    say(
      `${url} is a ${kind} table, and only its own log says which of its files count.`,
      `${url} 是 ${kind} 表，只有它自己的日志能确定哪些文件有效。`,
    ),
    say(
      'Use plain Parquet in another folder, and have that table’s own tools export or import it.',
      '请改用其他目录中的普通 Parquet 文件，并用该表自己的工具导出或导入。',
    ),
  )
}

/** A folder that fits is taken with all that is in it. */
async function matcherOf(pattern: string): Promise<Matcher> {
  const { default: picomatch } = await import('picomatch')
  const compile = (glob: string): ((path: string) => boolean) =>
    picomatch(glob.replace(/[()|]/g, '\\$&'), { nonegate: true, noextglob: true, posix: true, dot: true })
  const steps = pattern.split('/')
  const fixedSteps = steps.slice(0, steps.includes('**') ? steps.indexOf('**') : undefined).map(compile)
  const [fits, liesInFit] = [compile(pattern), compile(`${pattern}/**`)]
  return {
    mayEnter: (folder) => folder.split('/').every((name, i) => fixedSteps[i]?.(name) ?? true),
    takes: (file) => fits(file) || liesInFit(file),
  }
}

/** `mayEnter` can pass over folders, such as partitions that are not wanted. */
export async function listPlace(
  storage: Storage,
  place: Place,
  mayEnter: (folder: string) => boolean = () => true,
): Promise<Listed> {
  const base = baseOf(place)
  if (place.kind === 'file') {
    const file = await storage.stat(place.path)
    return { files: file ? [file] : [], work: [workFolderOf(place)], holds: (path) => path === place.path }
  }
  const matcher = place.kind === 'pattern' ? await matcherOf(posix.relative(base, place.path)) : EVERYTHING
  const holds = (path: string): boolean => isWithin(base, path) && matcher.takes(posix.relative(base, path))
  const enter = (folder: string): boolean =>
    isVisibleFolder(folder) && matcher.mayEnter(posix.relative(base, folder)) && mayEnter(folder)
  const listings = [...(await walk(storage, base, enter)).values()]
  const folders = listings.flatMap((listing) => listing.folders)
  if (place.kind === 'folder') refuseLoggedTable(storage, folders)
  const within = folders.filter((folder) => posix.basename(folder) === WORK_FOLDER)
  const above = tableFoldersOf(base).slice(1)
  return {
    files: listings.flatMap(({ files }) => files.filter(({ path }) => !isHidden(path) && holds(path))),
    work: [...within, ...above.map((path) => workFolderOf({ kind: 'folder', path }))],
    holds,
  }
}
