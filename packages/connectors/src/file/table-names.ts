// What the tables at a connection's path are called, and which files a name stands for.
import { posix } from 'node:path'
import { hasCode } from '@penstock/core'
import { loadFormat, parseFileName } from '@penstock/formats'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import type { Readers } from '../file-tables/readers.ts'
import { isHidden } from '../file-tables/walk.ts'
import type { Listing, Storage, StoredFile } from '../storage/storage.ts'
import { isMember } from './details.ts'
import { areAlike, isPartName, type FileKind, type FileKinds } from './file-kinds.ts'
import { listPlace } from './listing.ts'
import type { FileSourceOptions } from './manifest.ts'
import { baseOf, isPartitionFolder, isPattern, isVisibleFolder, notePathOf, pathWithin, type Place } from './place.ts'
import { locationOf } from './scan.ts'
import { readNote } from './table-note.ts'

export interface NamedPlace extends Place {
  readonly sheet?: string
}

type KindTest = (kind: FileKind) => boolean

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

  /** Where a job's own path leads. A connection to one file, or to a pattern, reaches nothing beside it. */
  async resolve(given: string): Promise<Place> {
    const root = await this.placeAt(this.root)
    return this.placeAt(pathWithin(root.path, posix.resolve(baseOf(root), given), this.mayLeave))
  }

  /** For a name that is not listed, which may be a path or a pattern within the folder. */
  async unlisted(name: string): Promise<Place | undefined> {
    const root = await this.placeAt(this.root)
    if (root.kind === 'folder') return this.resolve(name)
    return name === posix.basename(root.path) ? root : undefined
  }

  async sources(options: FileSourceOptions): Promise<Map<string, NamedPlace>> {
    const { format } = options
    const root = await this.placeAt(this.root)
    if (root.kind === 'pattern') {
      const { files } = await listPlace(this.storage, root)
      return new Map(files.length > 0 ? [[patternName(root), root]] : [])
    }
    if (root.kind === 'file') {
      const file = await this.storage.stat(root.path)
      return new Map(file ? await this.tablesIn(file, stemOf(file.path), options) : [])
    }
    const listing = await this.storage.list(root.path)
    if (!listing) return new Map()
    if (this.isOneTable(listing)) return new Map([[stemOf(root.path), root]])

    const plain = await this.tablesOf(
      listing,
      ({ format: own }) => (format ? areAlike(own, format) : own !== undefined),
      options,
    )
    if (plain.size > 0 || !format) return plain
    return this.tablesOf(listing, (kind) => isMember({ format, takes: 'unknown' }, kind), options)
  }

  /** A target is a folder, unless its name has a format's ending. */
  async targets(): Promise<string[]> {
    const listing = await this.storage.list(this.root)
    const sole = soleTableAt(this.root)
    if (sole !== undefined) return listing || (await this.storage.stat(this.root)) ? [sole] : []
    if (!listing) return []
    const files = listing.files.map(({ path }) => path).filter((path) => !isHidden(path) && hasEnding(path))
    return [...(await this.tableFolders(listing, ({ format }) => format !== undefined)), ...files].map((path) =>
      posix.basename(path),
    )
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

  private async tablesOf(
    listing: Listing,
    isData: KindTest,
    options: FileSourceOptions,
  ): Promise<Map<string, NamedPlace>> {
    const tables = new Map<string, NamedPlace>()
    for (const path of await this.tableFolders(listing, isData))
      tables.set(this.folderName(path, listing), { kind: 'folder', path })
    const files = await this.dataFiles(listing, isData)
    const stems = Map.groupBy(files, ({ path }) => stemOf(path))
    const named = await mapConcurrently(files, (file) => {
      const stem = stemOf(file.path)
      const isUnique = stems.get(stem)!.length === 1 && !tables.has(stem)
      return this.tablesIn(file, isUnique ? stem : posix.basename(file.path).replaceAll('.', '_'), options)
    })
    for (const [wanted, place] of named.flat()) {
      let name = wanted
      for (let n = 2; tables.has(name); n++) name = `${wanted}_${n}`
      tables.set(name, place)
    }
    return tables
  }

  private async tableFolders({ folders }: Listing, isData: KindTest): Promise<string[]> {
    const visible = folders.filter(isVisibleFolder)
    // One that may not be looked into is listed, so that describing it says why.
    const held = await mapConcurrently(visible, (folder) =>
      this.holdsData(folder, isData).catch((error: unknown) => hasCode(error, 'denied') || Promise.reject(error)),
    )
    return visible.filter((_, i) => held[i])
  }

  private async holdsData(folder: string, isData: KindTest): Promise<boolean> {
    const listing = await this.storage.list(folder)
    if (!listing) return false
    if (this.hasNote(folder, listing.files)) {
      const place = locationOf(notePathOf({ kind: 'folder', path: folder }))
      const note = await readNote(this.storage, [place]).catch((error: unknown) =>
        hasCode(error, 'bad-file') ? undefined : Promise.reject(error),
      )
      return !note || isData({ format: note.format })
    }
    if ((await this.dataFiles(listing, isData)).length > 0) return true
    for (const inner of listing.folders)
      if (isVisibleFolder(inner) && (await this.holdsData(inner, isData))) return true
    return false
  }

  private async dataFiles({ files }: Listing, isData: KindTest): Promise<StoredFile[]> {
    const visible = files.filter(({ path }) => !isHidden(path))
    const kinds = await this.kinds.all(visible)
    return visible.filter((_, i) => isData(kinds[i]!))
  }

  private async tablesIn(
    file: StoredFile,
    name: string,
    { format: given, sheet }: FileSourceOptions,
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
