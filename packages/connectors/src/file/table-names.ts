// What the tables at a connection's path are called, and which files a name stands for.
import { posix } from 'node:path'
import { hasCode } from '@penstock/core'
import { loadFormat, parseFileName, type FormatName } from '@penstock/formats'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import type { Readers } from '../file-tables/readers.ts'
import { isHidden } from '../file-tables/walk.ts'
import type { Listing, Storage, StoredFile } from '../storage/storage.ts'
import { isMember } from './details.ts'
import { areAlike, isPartName, type FileKinds } from './file-kinds.ts'
import { listPlace } from './listing.ts'
import type { FileSourceOptions } from './manifest.ts'
import { baseOf, isPartitionFolder, isPattern, isVisibleFolder, notePathOf, pathWithin, type Place } from './place.ts'
import { locationOf } from './scan.ts'

export interface NamedPlace extends Place {
  readonly sheet?: string
}

const stemOf = (path: string): string => parseFileName(posix.basename(path)).stem
const hasEnding = (path: string): boolean => parseFileName(posix.basename(path)).format !== undefined

/** `orders-*.csv` is "orders", and `orders/*.csv` too. */
function patternName(place: Place): string {
  const base = baseOf(place)
  const [fixed = ''] = posix.relative(base, place.path).split(/[*?[{/]/, 1)
  return (!fixed.includes('=') && !isPartName(`${fixed}0`) && fixed.replace(/[-_. \d]+$/, '')) || posix.basename(base)
}

/** The one table that is written where the path names a file. */
export function soleTableAt(root: string): string | undefined {
  return hasEnding(root) ? stemOf(root) : undefined
}

export class TableNames {
  private readonly root: string
  private readonly mayLeave: boolean
  private readonly storage: Storage
  private readonly kinds: FileKinds
  private readonly readers: Readers

  constructor(root: string, mayLeave: boolean, storage: Storage, kinds: FileKinds, readers: Readers) {
    this.root = root
    this.mayLeave = mayLeave
    this.storage = storage
    this.kinds = kinds
    this.readers = readers
  }

  /** A name that is there is taken literally, whatever signs it holds. */
  async placeAt(path: string): Promise<Place> {
    if (await this.storage.stat(path)) return { kind: 'file', path }
    if (!isPattern(path) && !hasEnding(path)) return { kind: 'folder', path }
    if (await this.storage.list(path)) return { kind: 'folder', path }
    return { kind: isPattern(path) ? 'pattern' : 'file', path }
  }

  /** Where a job's own path leads. */
  async resolve(given: string): Promise<Place> {
    return this.placeAt(pathWithin(baseOf(await this.placeAt(this.root)), given, this.mayLeave))
  }

  async sources({ format, sheet }: FileSourceOptions): Promise<Map<string, NamedPlace>> {
    const root = await this.placeAt(this.root)
    if (root.kind === 'pattern') {
      const { files } = await listPlace(this.storage, root)
      return new Map(files.length > 0 ? [[patternName(root), root]] : [])
    }
    if (root.kind === 'file') {
      const file = await this.storage.stat(root.path)
      return new Map(file ? await this.tablesIn(file, stemOf(file.path), format, sheet) : [])
    }
    const listing = await this.storage.list(root.path)
    if (!listing) return new Map()
    if (this.isOneTable(listing)) return new Map([[stemOf(root.path), root]])

    const tables = new Map<string, NamedPlace>()
    for (const path of await this.tableFolders(listing, format))
      tables.set(this.folderName(path, listing), { kind: 'folder', path })
    const files = await this.dataFiles(listing, format)
    const stems = Map.groupBy(files, ({ path }) => stemOf(path))
    const named = await mapConcurrently(files, (file) => {
      const stem = stemOf(file.path)
      const isUnique = stems.get(stem)!.length === 1 && !tables.has(stem)
      return this.tablesIn(file, isUnique ? stem : posix.basename(file.path), format, sheet)
    })
    for (const [name, place] of named.flat())
      tables.set(
        tables.has(name) ? `${posix.basename(place.path)}${place.sheet ? `_${place.sheet}` : ''}` : name,
        place,
      )
    return tables
  }

  /** A target is a folder, unless its name has a format's ending. */
  async targets(): Promise<string[]> {
    const listing = await this.storage.list(this.root)
    const sole = soleTableAt(this.root)
    if (sole !== undefined) return listing || (await this.storage.stat(this.root)) ? [sole] : []
    if (!listing) return []
    const files = listing.files.map(({ path }) => path).filter((path) => !isHidden(path) && hasEnding(path))
    return [...(await this.tableFolders(listing)), ...files].map((path) => posix.basename(path))
  }

  async target(name: string): Promise<Place> {
    const path = soleTableAt(this.root) === undefined ? pathWithin(this.root, `./${name}`) : this.root
    const isFile = hasEnding(path) && !(await this.storage.list(path))
    return { kind: isFile ? 'file' : 'folder', path }
  }

  /** Its files are the parts of a table, or its folders partitions. */
  isOneTable({ files, folders }: Listing): boolean {
    const visible = folders.filter(isVisibleFolder)
    if (this.hasNote(this.root, files)) return true
    if (visible.length > 0) return visible.every(isPartitionFolder)
    const paths = files.map(({ path }) => path).filter((path) => !isHidden(path))
    return paths.some(isPartName) && paths.every((path) => isPartName(path) || !hasEnding(path) || /\.txt$/i.test(path))
  }

  private hasNote(folder: string, files: readonly StoredFile[]): boolean {
    return files.some(({ path }) => path === notePathOf({ kind: 'folder', path: folder }))
  }

  /** Spark's `orders.parquet/` is "orders". */
  private folderName(path: string, { folders }: Listing): string {
    const stem = stemOf(path)
    const isShared = hasEnding(path) && folders.some((other) => other !== path && stemOf(other) === stem)
    return isShared || !hasEnding(path) ? posix.basename(path) : stem
  }

  private async tableFolders({ folders }: Listing, format?: FormatName): Promise<string[]> {
    const visible = folders.filter(isVisibleFolder)
    // One that may not be looked into is listed, so that describing it says why.
    const held = await mapConcurrently(visible, (folder) =>
      this.holdsData(folder, format).catch((error: unknown) => hasCode(error, 'denied') || Promise.reject(error)),
    )
    return visible.filter((_, i) => held[i])
  }

  private async holdsData(folder: string, format: FormatName | undefined): Promise<boolean> {
    const listing = await this.storage.list(folder)
    if (!listing) return false
    if ((await this.dataFiles(listing, format)).length > 0) return true
    if (this.hasNote(folder, listing.files) && (await this.dataFiles(listing, undefined)).length === 0) return true
    for (const inner of listing.folders)
      if (isVisibleFolder(inner) && (await this.holdsData(inner, format))) return true
    return false
  }

  private async dataFiles({ files }: Listing, format: FormatName | undefined): Promise<StoredFile[]> {
    const visible = files.filter(({ path }) => !isHidden(path))
    const kinds = await this.kinds.all(visible)
    const plain = visible.filter((_, i) => (format ? areAlike(kinds[i]!.format, format) : kinds[i]!.format))
    return plain.length > 0 || !format
      ? plain
      : visible.filter((_, i) => isMember({ format, takes: 'unknown' }, kinds[i]!))
  }

  private async tablesIn(
    file: StoredFile,
    name: string,
    given: FormatName | undefined,
    sheet: string | undefined,
  ): Promise<[string, NamedPlace][]> {
    const place = { kind: 'file', path: file.path } as const
    const format = given ?? parseFileName(posix.basename(file.path)).format
    if (format !== 'excel' || sheet !== undefined) return [[name, place]]
    const input = this.readers.inputOf({
      ...file,
      ...locationOf(file.path),
      format,
      settings: {},
      match: 'name',
      values: [],
    })
    // Describing a damaged workbook says what is wrong with it.
    const sheets = await (
      await loadFormat(format)
    ).sheets!(input).catch((error: unknown) => (hasCode(error, 'bad-file', 'denied') ? [] : Promise.reject(error)))
    return sheets.length < 2 ? [[name, place]] : sheets.map((own) => [`${name}_${own}`, { ...place, sheet: own }])
  }
}
