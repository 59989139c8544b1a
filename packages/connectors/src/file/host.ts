// How tables in plain folders are scanned and written.
import { posix } from 'node:path'
import { findByName, parseOrThrow, PenstockError, say } from '@penstock/core'
import type { ColumnSchema, ConnectorContext, TableDesign, TableLoad, TableOptions, TableSchema } from '@penstock/core'
import { FORMATS } from '@penstock/formats'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import { commitTagOf } from '../file-tables/file-names.ts'
import type {
  Commit,
  CommitPlan,
  DataFile,
  Location,
  Note,
  Partition,
  PartitionTest,
  PartitionValues,
  Scan,
  TableHost,
} from '../file-tables/host.ts'
import { partitionPath } from '../file-tables/partition-names.ts'
import type { Storage } from '../storage/storage.ts'
import type { FileCatalog } from './catalog.ts'
import type { Describer } from './describe.ts'
import { designTable, newDetails } from './design.ts'
import { detailsOf } from './details.ts'
import { sinkOptions } from './manifest.ts'
import { isPartitionFolder, notePathOf, workFolderOf } from './place.ts'
import { locationOf, scanTable } from './scan.ts'
import { noteText } from './table-note.ts'
import { soleTableAt, type TableNames } from './table-names.ts'

/** Of one name, on common disks and in HDFS. */
const MOST_NAME_BYTES = 255

interface Parts {
  readonly root: string
  readonly names: TableNames
  readonly catalog: FileCatalog
  readonly describer: Describer
  /** For clearing up after a stop. */
  readonly unstoppable: Storage
}

function noteOf(table: TableSchema, size?: number): Note {
  const { format, ending, write: settings, ...place } = detailsOf(table)
  const partitionKeys = [...(table.partitionKeys ?? [])]
  return {
    ...locationOf(notePathOf(place)),
    text: noteText({ format, ending, settings, partitionKeys, size }, table.columns),
  }
}

function notTheTables(url: string, table: string): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      `Replacing "${table}" would remove ${url}, which may not be its data. Nothing was changed.`,
      `替换“${table}”会删除 ${url}，而它可能不是该表的数据。未做任何修改。`,
    ),
    say(
      'Move or remove that file yourself, or write to another folder.',
      '请自行移走或删除该文件，或改为写入其他目录。',
    ),
  )
}

export class FolderHost implements TableHost<undefined> {
  readonly writesEmptyFiles = true
  readonly notice: ConnectorContext['notice']
  private readonly parts: Parts
  /** By table, the folders that only its work folder has brought about. */
  private readonly madeFolders = new Map<string, string>()
  private isRootChecked = false

  constructor(parts: Parts, notice: ConnectorContext['notice']) {
    this.notice = notice
    this.parts = parts
  }

  storageOf(_store: string, stoppable: boolean): Storage {
    return stoppable ? this.parts.describer.storage : this.parts.unstoppable
  }

  nameOf({ path }: DataFile): string {
    const { root } = this.parts
    return path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path
  }

  mayRewrite(table: TableSchema): boolean {
    const { format, hasNote } = detailsOf(table)
    return hasNote || FORMATS[format].typed
  }

  scan(table: TableSchema, wanted: PartitionTest): Promise<Scan> {
    const { storage, kinds } = this.parts.describer
    return scanTable(storage, kinds, detailsOf(table), table.partitionKeys ?? [], wanted)
  }

  describe(table: string, options?: TableOptions): Promise<TableSchema | undefined> {
    return this.parts.catalog.describeTarget(table, options)
  }

  async designTable(
    wanted: TableSchema,
    types: ReadonlyMap<string, string>,
    options: TableOptions = {},
  ): Promise<TableDesign> {
    const { names, describer } = this.parts
    if (!wanted.files) await this.checkRoot()
    const details = wanted.files
      ? detailsOf(wanted)
      : newDetails(wanted.name, await names.target(wanted.name), parseOrThrow(sinkOptions, options))
    return designTable(describer.connector, wanted, types, details, await describer.locate(details.path))
  }

  async workFolder(table: string): Promise<Location> {
    await this.checkRoot()
    const place = await this.parts.names.target(table)
    if (place.kind === 'folder' && !(await this.parts.describer.storage.list(place.path)))
      this.madeFolders.set(table, place.path)
    return locationOf(workFolderOf(place))
  }

  async tidy(table: string): Promise<void> {
    const folder = this.madeFolders.get(table)
    if (folder !== undefined) await this.parts.unstoppable.removeIfEmpty(folder)
  }

  async partitionFor({ target }: TableLoad, values: PartitionValues): Promise<Partition> {
    const { path, format, write: settings, ending } = detailsOf(target)
    const folders = partitionPath(target.partitionKeys ?? [], values)
    const long = folders
      .split('/')
      .find((name) => Buffer.byteLength(name) > MOST_NAME_BYTES)
      ?.slice(0, 40)
    if (long) {
      throw new PenstockError(
        'invalid',
        say(`The partition ${long}… is too long to name a folder.`, `分区 ${long}… 过长，无法用作目录名。`),
        say('Partition by a shorter field.', '请改用较短的字段分区。'),
      )
    }
    return { ...locationOf(posix.join(path, folders)), format, settings, ending, match: 'every-name', values }
  }

  /** Old files stay as they are. A table that is one file changes when it is next written. */
  async alter(
    described: TableSchema,
    altered: readonly ColumnSchema[],
    land: (note: Note) => Promise<void>,
  ): Promise<void> {
    if (described.files?.single) return
    // Another job may have added columns since this one looked.
    const now = await this.describe(described.name)
    const table = now && detailsOf(now).hasNote && !now.unreadable ? now : described
    const changed = table.columns.map((column) => altered.find(({ name }) => name === column.name) ?? column)
    const added = altered.filter((column) => !changed.includes(column))
    await land(
      noteOf({
        ...table,
        columns: changed.toSpliced(changed.length - (table.partitionKeys?.length ?? 0), 0, ...added),
      }),
    )
  }

  async planCommit(commit: Commit): Promise<CommitPlan<undefined>> {
    const { load, existing, added } = commit
    const { target } = load
    const details = detailsOf(target)
    const { typed } = FORMATS[details.format]
    if (details.kind === 'file') {
      // Rows kept from someone else's file may be spelled their way, so that file stays without a note.
      const isOwn = load.create || load.mode === 'overwrite' || details.hasNote
      return { notes: !typed && isOwn && added[0] ? [noteOf(target, added[0].size)] : [] }
    }
    await this.checkRemovals(commit)
    const hadNote = existing !== undefined && detailsOf(existing).hasNote
    if (hadNote && !load.create) return {}
    return { notes: hadNote || !typed || target.partitionKeys || load.cursor !== undefined ? [noteOf(target)] : [] }
  }

  /** Someone else's file is replaced only if it lies where the table's do and, unless the table is recreated, is like them. */
  private async checkRemovals({ load, removed }: Commit): Promise<void> {
    const { readers } = this.parts.describer
    const { path } = detailsOf(load.target)
    const written = load.columns.map((name) => ({ name }))
    await mapConcurrently(removed, async (file) => {
      const folders = posix.relative(path, file.path).split('/').slice(0, -1)
      if (!folders.every(isPartitionFolder)) throw notTheTables(readers.urlOf(file), load.table)
      if (load.replace || commitTagOf(file.path)) return
      const { columns } = await readers.open(file, load.target.columns)
      const shared = columns.filter(({ name }) => findByName(written, name)).length
      if (columns.length > 0 && shared <= Math.min(columns.length, written.length) / 2)
        throw notTheTables(readers.urlOf(file), load.table)
    })
  }

  /** A table within a table would be read as part of it. */
  private async checkRoot(): Promise<void> {
    if (this.isRootChecked) return
    const { root, names, describer } = this.parts
    const listing = await describer.storage.list(root)
    const url = describer.storage.urlOf(root)
    if (!listing && /[*?]/.test(root)) {
      throw new PenstockError(
        'invalid',
        say(`${url} is a pattern, which cannot be written to.`, `${url} 是通配符，不能作为写入位置。`),
        say('Give a folder or a file.', '请指定目录或文件。'),
      )
    }
    this.isRootChecked = !listing || soleTableAt(root) !== undefined || !names.isOneTable(listing)
    if (this.isRootChecked) return
    const name = posix.basename(root)
    throw new PenstockError(
      'invalid',
      say(
        `${url} is itself a table, and a target is the folder that holds tables.`,
        `${url} 本身就是一张表，而目标应为存放各表的目录。`,
      ),
      say(
        `Choose the folder above it, and "${name}" as the table’s name.`,
        `请选择它的上级目录，并将目标表命名为“${name}”。`,
      ),
    )
  }
}
