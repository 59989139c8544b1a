// Works out a commit's steps, and refuses one that could not be finished or would show rows that are not its own.
import { PenstockError, say, type TableSchema } from '@penstock/core'
import { keyOf } from '../file-tables/committed-files.ts'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import type { Commit, CommitPlan, Location, Partition, PartitionValues } from '../file-tables/host.ts'
import { changedMeanwhile } from '../file-tables/manifest-of-load.ts'
import { partitionPath } from '../file-tables/partition-names.ts'
import { visibleFiles } from '../file-tables/walk.ts'
import { describe, trustsStatistics } from './description.ts'
import { needsEscapes, settingsToAdd, UNCHECKED_NULL } from './partition-spec.ts'
import { idOf, type Partitions, type Registered } from './partitions.ts'
import type { HiveServer } from './server.ts'
import { addPartitions, type Steps, type WrittenPartition } from './steps.ts'
import { locationOf, type Stores } from './stores.ts'
import { detailsOf, keysOf } from './table.ts'

export interface Planning {
  readonly server: HiveServer
  readonly stores: Stores
  /** Those of the table as it is now. */
  readonly partitions: () => Partitions
}

/** Leftovers are the files in folders that become part of the table with this commit. */
type Changes = Pick<Steps, 'outdated' | 'dropped' | 'written'> & { readonly newFolders: readonly Location[] }

export function unlikeTable({ name, partitionKeys = [] }: TableSchema, { spelled }: Registered): PenstockError {
  const partition = partitionPath(partitionKeys, spelled)
  return new PenstockError(
    'invalid',
    say(
      `The partition ${partition} of "${name}" has an older format or older columns than the table, so Hive would misread new rows there.`,
      `“${name}”的分区 ${partition} 仍使用旧的格式或字段，Hive 会读错写入其中的新数据。`,
    ),
    say(
      'Overwrite that partition, or alter it to match the table (ALTER TABLE … CASCADE).',
      '请覆盖该分区，或将其修改为与表一致（ALTER TABLE … CASCADE）。',
    ),
  )
}

function strayFiles(table: string, url: string, isNew: boolean): PenstockError {
  return new PenstockError(
    'invalid',
    say(
      `${url} is not part of "${table}", and would become so with this load. Dropping an external table or partition leaves its files.`,
      `${url} 不属于“${table}”，但本次写入会使其成为该表的数据。删除外部表或其分区时，文件会被保留。`,
    ),
    isNew
      ? say(
          'Remove the files in that table’s folder, or choose another table name.',
          '请删除该表目录中的文件，或换一个表名。',
        )
      : say(
          'Remove that folder, or register it with MSCK REPAIR TABLE.',
          '请删除该目录，或用 MSCK REPAIR TABLE 注册该分区。',
        ),
  )
}

function noNullPartition(table: string): PenstockError {
  return new PenstockError(
    'denied',
    say(
      `A row of "${table}" has NULL in a partition field, and this server forbids the settings with which that partition is added.`,
      `“${table}”有一行的分区字段为 NULL，而此服务器禁止修改添加该分区所需的配置。`,
    ),
    say(
      `Filter those rows out, or have ${Object.keys(UNCHECKED_NULL).join(' and ')} added to hive.security.authorization.sqlstd.confwhitelist.append.`,
      `请过滤掉这些行，或将 ${Object.keys(UNCHECKED_NULL).join(' 和 ')} 加入 hive.security.authorization.sqlstd.confwhitelist.append。`,
    ),
  )
}

function checkCanSpell(table: TableSchema, values: PartitionValues): void {
  if (!needsEscapes(values) || keysOf(table).every(({ type }, i) => values[i] !== null || type.kind === 'text')) return
  const partition = partitionPath(table.partitionKeys!, values)
  throw new PenstockError(
    'invalid',
    say(
      `Hive has no way to add the partition ${partition} to "${table.name}": it joins a NULL that is no text with text that needs escapes.`,
      `Hive 无法向“${table.name}”添加分区 ${partition}：它同时含有非文本类型的 NULL 和需要转义的文本。`,
    ),
    say(
      'Give every partition field the type string, or filter those rows out.',
      '请将所有分区字段的类型改为 string，或过滤掉这些行。',
    ),
  )
}

function inUsualFolder({ partitionKeys = [] }: TableSchema, { values }: Partition): WrittenPartition {
  return { values, location: partitionPath(partitionKeys, values), isNew: true }
}

function forNewTable({ load, written }: Commit): Changes {
  const { target } = load
  const isPartitioned = target.partitionKeys !== undefined
  return {
    outdated: [],
    dropped: [],
    written: isPartitioned ? written.map((partition) => inUsualFolder(target, partition)) : [],
    // All of it, since dropping the table would delete whatever is there.
    newFolders: load.replace && isPartitioned ? written : [locationOf(detailsOf(target)!.url)],
  }
}

async function forPlainTable({ load }: Commit, { server }: Planning): Promise<Changes> {
  const outdated = trustsStatistics(await describe(server, server.table(load.table))) ? [[]] : []
  return { outdated, dropped: [], written: [], newFolders: [] }
}

async function forPartitions({ load, written, replaces }: Commit, planning: Planning): Promise<Changes> {
  const { target } = load
  const partitions = planning.partitions()
  const listed = await partitions.list()

  const found = await mapConcurrently(written, async (partition) => {
    const old = await partitions.find(partition.values)
    if (!old) {
      const usual = inUsualFolder(target, partition)
      if (!partition.path.endsWith(`/${usual.location}`)) throw changedMeanwhile(load.table)
      return { partition, written: usual }
    }
    const description = await partitions.describe(old)
    const { url, isLikeTable } = await partitions.placeOf(description)
    if (keyOf(locationOf(url)) !== keyOf(partition)) throw changedMeanwhile(load.table)
    if (!isLikeTable && !replaces(old.values)) throw unlikeTable(target, old)
    const stays = isLikeTable ? old : undefined
    return {
      partition,
      written: { values: old.values, location: url, isNew: !isLikeTable },
      old,
      stays,
      trusted: trustsStatistics(description),
    }
  })
  const staying = new Set(found.map(({ stays }) => stays && idOf(stays.spelled)))
  const going = await partitions.locate(listed.filter((old) => replaces(old.values) && !staying.has(idOf(old.spelled))))
  // Dropping one that lies in the table's own folder would take the staged files with it, so it is only emptied.
  const home = `${keyOf(locationOf(detailsOf(target)!.url))}/`
  const holdsHome = Map.groupBy(going, ({ url }) => home.startsWith(`${keyOf(locationOf(url))}/`))
  const outdated = [
    ...found.flatMap(({ stays, trusted }) => (stays && trusted ? stays : [])),
    ...(holdsHome.get(true) ?? []),
  ]
  return {
    outdated: outdated.map(({ spelled }) => spelled),
    dropped: (holdsHome.get(false) ?? []).map(({ spelled }) => spelled),
    written: found.map((own) => own.written),
    newFolders: found.filter(({ old }) => !old).map(({ partition }) => partition),
  }
}

export async function planCommit(commit: Commit, planning: Planning): Promise<CommitPlan<Steps>> {
  const { load, written, removed } = commit
  const { server, stores } = planning
  const { target } = load
  if (!load.create && load.mode === 'append' && written.length === 0) return {}
  const { newFolders, ...changes } = load.create
    ? forNewTable(commit)
    : await (target.partitionKeys ? forPartitions : forPlainTable)(commit, planning)

  const gone = new Set(removed.map(keyOf))
  const found = await mapConcurrently(newFolders, async ({ store, path }) =>
    (await visibleFiles(stores.storageOf(store), path)).map((file) => ({ store, ...file })),
  )
  const leftovers = found.flat().filter((file) => !gone.has(keyOf(file)))
  const clears = load.create ? load.replace : load.mode === 'overwrite'
  if (leftovers[0] && !clears) throw strayFiles(load.table, stores.urlOf(leftovers[0]), load.create)

  const added = changes.written.filter(({ isNew }) => isNew)
  const withNull = added.filter(({ values }) => values.includes(null))
  if (withNull.length > 0 && !(await server.permits(UNCHECKED_NULL))) throw noNullPartition(load.table)
  for (const { values } of withNull) checkCanSpell(target, values)
  if (added[0] && !load.create) {
    // Hive checks the user's rights for a statement that it only explains.
    const statement = addPartitions(server.table(load.table), target.partitionKeys!, [added[0]])
    await server.query(`EXPLAIN ${statement}`, settingsToAdd(added[0].values))
  }
  const creates = load.create ? (load.replace ? 'in-place' : 'new') : undefined
  return { steps: { database: server.database, target, creates, ...changes }, alsoRemoved: leftovers }
}
