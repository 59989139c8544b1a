// Where a table's files are: one file, a folder, or whatever fits a pattern.
import { posix } from 'node:path'
import { PenstockError, say } from '@penstock/core'
import { isHidden } from '../file-tables/walk.ts'
import { parsePartitionFolder } from '../file-tables/partition-names.ts'

export interface Place {
  readonly kind: 'file' | 'folder' | 'pattern'
  readonly path: string
}

const WILD = /[*?]|\[.+]|\{.*,.*}/

export const WORK_FOLDER = '.penstock'
const FOLDER_NOTE = '.penstock-table.json'

export const isPattern = (path: string): boolean => WILD.test(path)

export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`)

export const isPartitionFolder = (path: string): boolean => parsePartitionFolder(posix.basename(path)) !== undefined

/** Spark names a partition `_key=value`, and does not take that for hidden. */
export const isVisibleFolder = (path: string): boolean =>
  !isHidden(path) || (posix.basename(path).startsWith('_') && isPartitionFolder(path))

/** A path given in a job, which may not lead out of the connection's folder unless `mayLeave`. */
export function pathWithin(folder: string, given: string, mayLeave = false): string {
  const path = posix.resolve(folder, given)
  if (mayLeave || isWithin(folder, path)) return path
  throw new PenstockError(
    'denied',
    say(`The path "${given}" leads out of the connection’s folder.`, `路径“${given}”超出了数据源的目录。`),
    say('Give a path within it, or use another connection.', '请使用该目录内的路径，或改用其他数据源。'),
  )
}

/** The folder that holds all of its files. */
export function baseOf({ kind, path }: Place): string {
  if (kind === 'folder') return path
  let base = posix.dirname(path)
  while (kind === 'pattern' && isPattern(base)) base = posix.dirname(base)
  return base
}

/** The folder and, if it is a partition, those above it up to its table's. */
export function tableFoldersOf(folder: string): string[] {
  return isPartitionFolder(folder) ? [folder, ...tableFoldersOf(posix.dirname(folder))] : [folder]
}

export function workFolderOf({ kind, path }: Place): string {
  return kind === 'file'
    ? posix.join(posix.dirname(path), `${WORK_FOLDER}-${posix.basename(path)}.work`)
    : posix.join(path, WORK_FOLDER)
}

export function notePathOf({ kind, path }: Place): string {
  return kind === 'file'
    ? posix.join(posix.dirname(path), `.${posix.basename(path)}.penstock.json`)
    : posix.join(path, FOLDER_NOTE)
}
