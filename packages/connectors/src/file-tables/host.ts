// What a connector says of its tables, so that `FileSource` and `FileSink` can read and write them.
import type { ColumnSchema, Sink, TableLoad, TableOptions, TableSchema } from '@penstock/core'
import type { FormatName, ReadOptions, WriteSettings } from '@penstock/formats'
import type { Storage, StoredFile } from '../storage/storage.ts'

/** Plain JSON with no secret, like all the data here: it is kept in splits and manifests. */
export interface Location {
  /** Whatever `TableHost.storageOf` needs, such as `hdfs://nameservice`. Equal for one store. */
  readonly store: string
  readonly path: string
}

/** How rows are laid out in a file. */
export interface Layout {
  readonly format: FormatName
  readonly settings: ReadOptions & WriteSettings
  /** Of new files, without the dot. By default, the format's usual one. */
  readonly ending?: string
  /**
   * How a file's columns become the table's, whose types they are cast to. Names are matched without regard to case,
   * and a column that the file lacks is NULL. With `every-name`, one that the table lacks is a fault.
   */
  readonly match: 'position' | 'name' | 'every-name'
}

/** One for each of `partitionKeys`: unescaped text, or null. */
export type PartitionValues = readonly (string | null)[]

/** A folder of files. A table without partition keys is one partition, with no values. */
export interface Partition extends Location, Layout {
  readonly values: PartitionValues
}

export interface DataFile extends Partition, StoredFile {
  /** Where its bytes are, if it is committed and not yet moved to `path`. */
  readonly stagedAt?: Location
}

/** A small file that lands with the data. */
export interface Note extends Location {
  readonly text: string
}

/** Whether a partition may matter. Leaving out those that do not only saves time. */
export type PartitionTest = (values: PartitionValues) => boolean

export interface Scan {
  readonly files: readonly DataFile[]
  /** The work folders in which a commit to these files may be under way. They need not exist. */
  readonly work: readonly Location[]
  /** How a file of such a commit is read; undefined if it is not the table's. By default, as it was written. */
  readonly admit?: (file: DataFile) => DataFile | undefined
}

export interface Commit {
  readonly load: TableLoad
  /** Unique to this commit. */
  readonly tag: string
  /** The table as it is now. */
  readonly existing: TableSchema | undefined
  /** The partitions that get files, and one that an overwrite names in full, even if it gets none. */
  readonly written: readonly Partition[]
  readonly added: readonly DataFile[]
  readonly removed: readonly DataFile[]
  /** Whether the commit takes away a partition's old rows. Always true when the table is recreated. */
  readonly replaces: PartitionTest
}

export interface CommitPlan<Steps> {
  /** Kept in the manifest, and handed to `beforeMoves` and `afterMoves`, perhaps by another job's run. */
  readonly steps?: Steps
  readonly notes?: readonly Note[]
  /** Files that `scan` does not show, and that must not become part of the table. */
  readonly alsoRemoved?: readonly (Location & Pick<StoredFile, 'version'>)[]
}

/** Fails as `fenced` once another attempt has taken over. Call it just before each step that is not harmless when late. */
export type Confirm = () => Promise<void>

export interface TableHost<Steps = unknown> {
  /** A table that has no partition keys and no rows gets one file, which shows its columns. */
  readonly writesEmptyFiles?: boolean
  /** Hears what a format has to say of the rows that it writes. */
  readonly notice?: WriteSettings['notice']
  /** Whether a table that is one file holds nothing but its rows, so that writing them anew loses nothing. */
  mayRewrite?(table: TableSchema): boolean
  /** A file's name in the inventory. By default, its path. */
  nameOf?(file: DataFile): string
  /** Once a table's work folder may be gone. */
  tidy?(table: string): Promise<void>
  /** `stoppable` is false for clearing up after a stop, which the run's signal must not end. */
  storageOf(store: string, stoppable: boolean): Storage
  /** The table's files now. `scanPartitions` lists them for a connector that knows its partitions. */
  scan(table: TableSchema, wanted: PartitionTest): Promise<Scan>
  /** As a target, afresh; undefined if there is none. */
  describe(table: string, options?: TableOptions): Promise<TableSchema | undefined>
  designTable: Sink['designTable']
  /**
   * A hidden folder for this table's locks, staging and commit records, which is removed when empty. It must be the
   * same before and after the table is created, and outlast `beforeMoves`. Files move fastest within its store.
   */
  workFolder(table: string): Promise<Location>
  /** Where and how rows with these values (canonical text) are written. Asked once a task for each partition. */
  partitionFor(load: TableLoad, values: PartitionValues): Promise<Partition>
  /** `land` puts a note in place at once, unless this attempt has been taken over. */
  alter(table: TableSchema, columns: readonly ColumnSchema[], land: (note: Note) => Promise<void>): Promise<void>
  /** Just before the commit point, with the table locked. It changes nothing, and is the last chance to refuse. */
  planCommit(commit: Commit): Promise<CommitPlan<Steps>>
  /** After the commit point. Repeated until it has once ended, and never once a file has moved. */
  beforeMoves?(steps: Steps, confirm: Confirm): Promise<void>
  /** Whether the commit is called off if `beforeMoves` fails for a reason that will not pass. */
  canUndo?(steps: Steps): boolean
  /** Once new files are in place and old ones are gone. Repeated until it has once ended. */
  afterMoves?(steps: Steps, confirm: Confirm): Promise<void>
}
