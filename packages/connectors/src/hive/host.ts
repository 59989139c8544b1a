// Hive's tables, as the code that reads and commits files needs them.
import { hasCode, parseOrThrow, PenstockError, say } from '@penstock/core'
import type { ColumnSchema, TableDesign, TableLoad, TableOptions, TableSchema } from '@penstock/core'
import type {
  Commit,
  CommitPlan,
  Confirm,
  Layout,
  Location,
  Partition,
  PartitionTest,
  PartitionValues,
  Scan,
  TableHost,
} from '../file-tables/host.ts'
import { changedMeanwhile } from '../file-tables/manifest-of-load.ts'
import { partitionPath } from '../file-tables/partition-names.ts'
import { storedColumns } from '../file-tables/table-file.ts'
import { scanPartitions } from '../file-tables/walk.ts'
import { childOf } from '../storage/paths.ts'
import type { Storage } from '../storage/storage.ts'
import type { HiveCatalog } from './catalog.ts'
import { badParquetName } from './columns.ts'
import { alterTable } from './ddl.ts'
import { designTable } from './design.ts'
import { COMPRESSIONS, hiveSinkOptions, type HiveFormat } from './manifest.ts'
import { Partitions } from './partitions.ts'
import { planCommit, unlikeTable } from './plan-commit.ts'
import { SameStore } from './same-store.ts'
import type { HiveServer } from './server.ts'
import { StepRunner, type Steps } from './steps.ts'
import { locationOf, type Stores } from './stores.ts'
import { detailsOf } from './table.ts'

/** Within the table's folder, where the user has rights and moves are renames. Hive passes over hidden names. */
const WORK_FOLDER = '.penstock'
const MAX_FOLDER_BYTES = 255
const MAX_PARTITION_NAME = 767

export interface HiveScan extends Scan {
  /** Whether every partition has the table's format and columns. */
  readonly isUniform: boolean
}

function workFolderIn(url: string): Location {
  return locationOf(childOf(url, WORK_FOLDER))
}

function checkedPath({ name, partitionKeys = [] }: TableSchema, values: PartitionValues): string {
  const path = partitionPath(partitionKeys, values)
  const fits = path.split('/').every((folder) => Buffer.byteLength(folder) <= MAX_FOLDER_BYTES)
  if (fits && path.length <= MAX_PARTITION_NAME) return path
  const start = path.slice(0, 80)
  throw new PenstockError(
    'rejected',
    say(
      `The name of the partition ${start}… of "${name}" is too long for a folder.`,
      `“${name}”的分区 ${start}… 名称过长，无法用作目录名。`,
    ),
    say('Partition by a field with shorter values.', '请改用取值较短的字段分区。'),
  )
}

/** Hive refuses some changes that lose nothing, such as from a date to a timestamp. */
function explainAlter(error: unknown): never {
  if (!hasCode(error, 'server')) throw error
  throw new PenstockError(
    'server',
    error.problem.message,
    say(
      'Alter the table in Hive yourself, or have the job recreate it.',
      '请在 Hive 中手动修改该表，或让作业重建该表。',
    ),
  )
}

/** A table that names its own compression keeps it. */
function layoutToWrite({ target, options = {} }: TableLoad): Layout {
  const layout = detailsOf(target)!.layout!
  const asked = parseOrThrow(hiveSinkOptions, options).compression
  const usable = COMPRESSIONS[layout.format as HiveFormat].find((name) => name === asked)
  return { ...layout, settings: { ...layout.settings, compression: layout.settings.compression ?? usable } }
}

export class HiveHost implements TableHost<Steps> {
  readonly sameStore: SameStore
  private readonly server: HiveServer
  private readonly stores: Stores
  private readonly catalog: HiveCatalog
  private readonly partitions = new Map<string, Partitions>()
  /** The folders that were made to stage tables that do not exist yet. */
  private readonly unborn = new Map<string, Location>()
  /** Steps that this run planned. Any others come from a manifest that was left unfinished. */
  private readonly planned = new WeakSet<Steps>()
  /** Those that may have taken something away. */
  private readonly destructive = new WeakSet<Steps>()

  constructor(server: HiveServer, stores: Stores, catalog: HiveCatalog) {
    this.server = server
    this.stores = stores
    this.catalog = catalog
    this.sameStore = new SameStore(server, stores)
  }

  storageOf(store: string, stoppable: boolean): Storage {
    return this.stores.storageOf(store, stoppable)
  }

  async scan(table: TableSchema, wanted: PartitionTest): Promise<HiveScan> {
    const { url, layout } = detailsOf(table)!
    if (!layout) throw changedMeanwhile(table.name)
    const partitions = table.partitionKeys && this.partitionsOf(table)
    const places = partitions
      ? await partitions.locate((await partitions.list()).filter(({ values }) => wanted(values)))
      : [{ url, values: [], isLikeTable: true }]
    const folders = places.map((place): Partition => ({ ...layout, ...locationOf(place.url), values: place.values }))
    return {
      files: await scanPartitions(this, folders),
      work: [workFolderIn(url)],
      admit: (file) => ({ ...file, ...layout }),
      isUniform: places.every(({ isLikeTable }) => isLikeTable),
    }
  }

  describe(table: string): Promise<TableSchema | undefined> {
    return this.catalog.describe(table, true)
  }

  async designTable(
    wanted: TableSchema,
    types: ReadonlyMap<string, string>,
    options?: TableOptions,
  ): Promise<TableDesign> {
    const place = {
      name: this.server.table(wanted.name),
      url: await this.catalog.homeOf(wanted.name),
      stores: this.stores,
    }
    return designTable(place, wanted, types, options)
  }

  async workFolder(name: string): Promise<Location> {
    const [table, url] = [await this.catalog.lastKnown(name), await this.catalog.homeOf(name)]
    const problem = table?.unwritable ?? table?.unreadable
    if (problem) throw PenstockError.from(problem)
    await this.sameStore.confirm(table ? url : await this.catalog.locateDatabase(), 'write')
    if (!table) this.unborn.set(name, locationOf(url))
    this.partitions.delete(name)
    return workFolderIn(url)
  }

  async tidy(table: string): Promise<void> {
    const home = this.unborn.get(table)
    if (home) await this.storageOf(home.store, false).removeIfEmpty(home.path)
  }

  async partitionFor(load: TableLoad, values: PartitionValues): Promise<Partition> {
    const { target } = load
    const at = (url: string): Partition => ({ ...layoutToWrite(load), ...locationOf(url), values })
    const home = detailsOf(target)!.url
    if (values.length === 0) return at(home)
    const old = load.create ? undefined : await this.partitionsOf(target).find(values)
    if (!old) return at(childOf(home, checkedPath(target, values)))
    const [place] = await this.partitionsOf(target).locate([old])
    if (!place!.isLikeTable && load.mode !== 'overwrite') throw unlikeTable(target, old)
    const isAtHome = place!.url.startsWith(childOf(home, ''))
    if (!isAtHome) await this.sameStore.confirm(place!.url, 'write')
    return at(place!.url)
  }

  async alter(table: TableSchema, columns: readonly ColumnSchema[]): Promise<void> {
    const { name } = table
    const fault = badParquetName(storedColumns({ ...table, columns }), detailsOf(table)!.layout!)
    if (fault) throw fault
    const now = await this.catalog.description(name)
    if (!now) throw changedMeanwhile(name)
    this.partitions.delete(name)
    for (const statement of alterTable(this.server.table(name), now, columns))
      await this.server.execute(statement).catch(explainAlter)
  }

  async planCommit(commit: Commit): Promise<CommitPlan<Steps>> {
    const { table, create, target } = commit.load
    const now = await this.catalog.lastKnown(table)

    const storedAs = (schema: TableSchema): string =>
      JSON.stringify([detailsOf(schema), schema.columns.map(({ name }) => name)])
    if (now && (create ? detailsOf(now)?.url !== detailsOf(target)!.url : storedAs(now) !== storedAs(target)))
      throw changedMeanwhile(table)
    const { server, stores } = this
    const plan = await planCommit(commit, { server, stores, partitions: () => this.partitionsOf(target) })
    if (plan.steps) this.planned.add(plan.steps)
    return plan
  }

  async beforeMoves(steps: Steps, confirm: Confirm): Promise<void> {
    const runner = new StepRunner(this.server.evenIfStopped(), steps, confirm)
    try {
      await runner.beforeMoves()
      this.unborn.delete(steps.target.name)
    } finally {
      if (runner.hasDropped) this.destructive.add(steps)
    }
  }

  canUndo(steps: Steps): boolean {
    if (this.planned.has(steps)) return !this.destructive.has(steps)
    return steps.creates !== 'in-place' && steps.dropped.length === 0
  }

  async afterMoves(steps: Steps, confirm: Confirm): Promise<void> {
    this.partitions.delete(steps.target.name)
    this.unborn.delete(steps.target.name)
    await new StepRunner(this.server.evenIfStopped(), steps, confirm).afterMoves(!this.planned.has(steps))
  }

  /** Users' statements may have moved or changed any. */
  forgetPartitions(): void {
    this.partitions.clear()
  }

  private partitionsOf(table: TableSchema): Partitions {
    if (!this.partitions.has(table.name)) this.partitions.set(table.name, new Partitions(this.server, table))
    return this.partitions.get(table.name)!
  }
}
