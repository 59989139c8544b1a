// Works out what a staged load adds to its table and takes from it, and stages the rest of what the commit needs.
import { posix } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { PenstockError, say, textsOf } from '@penstock/core'
import type { FinishedLoad, TableLoad, TableSchema } from '@penstock/core'
import { childOf } from '../storage/paths.ts'
import { keyOf } from './committed-files.ts'
import { mapConcurrently } from './concurrently.ts'
import { dataFileName, newCommitTag } from './file-names.ts'
import { valueOf } from './fit-column.ts'
import type { DataFile, Location, Partition, PartitionTest, PartitionValues, TableHost } from './host.ts'
import { lostClaim } from './lock.ts'
import { PartitionWriter } from './partition-writer.ts'
import { readJson, writeText } from './small-files.ts'
import { recordName, type StagedFile, type TaskRecord } from './staged-tasks.ts'
import { storedColumns } from './table-file.ts'
import { BEFORE_MOVES, RECEIPT, type Manifest, type WorkFolder } from './work-folder.ts'

export function changedMeanwhile(table: string): PenstockError {
  return new PenstockError(
    'transient',
    say(
      `"${table}" was created, changed or removed by something else during this run.`,
      `本次运行期间，“${table}”被其他程序创建、修改或删除。`,
    ),
  )
}

function isAsPlanned({ create, replace, target }: TableLoad, existing: TableSchema | undefined): boolean {
  if (create) return replace === true || !existing
  const shapeOf = (table: TableSchema): unknown => [table.files?.format, table.partitionKeys ?? []]
  if (!existing || !isDeepStrictEqual(shapeOf(existing), shapeOf(target))) return false
  // Others may have added columns. One file gains its new columns only now.
  const now = storedColumns(existing)
  return target.files?.single === true || storedColumns(target).every(({ name }, place) => now[place]?.name === name)
}

/** A folder may spell its value in any way that the key's type reads. */
function canonical({ columns, partitionKeys = [] }: TableSchema, values: PartitionValues): PartitionValues {
  return partitionKeys.map((key, level) => {
    const text = values[level] ?? null
    const value = valueOf(text, columns.find(({ name }) => name === key)!.type)
    return value ? (textsOf(value)[0] ?? null) : text
  })
}

/** The one partition that an overwrite names in full. */
function namedPartition({ mode, partitions, target }: TableLoad): PartitionValues | undefined {
  const values = target.partitionKeys?.map((key) => partitions?.fixed[key])
  return mode === 'overwrite' && values?.length && values.every((value) => value !== undefined) ? values : undefined
}

function replacedBy(load: TableLoad, written: readonly Partition[]): PartitionTest {
  const { target, mode, partitions, scope } = load
  if (load.replace) return () => true
  if (mode !== 'overwrite') return () => false
  const keys = target.partitionKeys ?? []
  const idOf = (values: PartitionValues): string => JSON.stringify(canonical(target, values))
  const only = keys.length > 0 && partitions?.overwrite === 'partitions'
  const ids = new Set(only ? written.map(({ values }) => idOf(values)) : [])
  return (values) =>
    (!scope || canonical(target, values)[keys.indexOf(scope.column)] === scope.value) &&
    (!only || ids.has(idOf(values)))
}

/** The partition folders that the removals may leave empty, innermost first. */
function emptiedBy(removed: readonly DataFile[], written: readonly Partition[]): Location[] {
  const folders = new Map<string, Location>()
  for (const { store, path, values } of removed) {
    let folder = posix.dirname(path)
    for (let level = 0; level < values.length && posix.basename(folder).includes('='); level++) {
      folders.set(keyOf({ store, path: folder }), { store, path: folder })
      folder = posix.dirname(folder)
    }
  }
  for (const partition of written) folders.delete(keyOf(partition))
  return [...folders.values()].sort((a, b) => b.path.length - a.path.length)
}

function named(files: readonly StagedFile[], tag: string, { target, cursor }: TableLoad): Manifest['added'] {
  const column = target.columns.find(({ name }) => name === cursor)
  return files.map(({ staged, size, partition, cursor: bounds }, number) => {
    const name = dataFileName(tag, number, partition, column && bounds && { column, size, bounds })
    const path = target.files?.single ? partition.path : childOf(partition.path, name)
    return { staged, file: { ...partition, path, size, version: '', modified: 0 } }
  })
}

async function finishedTasks(work: WorkFolder, load: TableLoad): Promise<TaskRecord[]> {
  const tasks = Array.from({ length: load.tasks }, (_, task) => work.staged(load, recordName(task)))
  const records = await mapConcurrently(tasks, (path) => readJson<TaskRecord>(work.storage, path))
  if (records.every((record) => record !== undefined)) return records
  throw await lostClaim(work, load)
}

export async function stageManifest(
  host: TableHost,
  work: WorkFolder,
  { load, receipt }: FinishedLoad,
): Promise<Manifest> {
  const { target, table } = load
  const records = await finishedTasks(work, load)
  const existing = await host.describe(table, load.options)
  if (existing?.unreadable && !load.create) throw PenstockError.from(existing.unreadable)
  if (!isAsPlanned(load, existing)) throw changedMeanwhile(table)
  if (existing?.unwritable) throw PenstockError.from(existing.unwritable)

  const files = records.flatMap((record) => record.files)
  const startsAfresh = load.create || load.mode === 'overwrite'
  if (files.length === 0 && startsAfresh && host.writesEmptyFiles && !target.partitionKeys?.length)
    files.push(...(await PartitionWriter.emptyFile(work, load, await host.partitionFor(load, []))))
  const values = namedPartition(load)
  const partitions = [
    ...files.map(({ partition }) => partition),
    ...(values ? [await host.partitionFor(load, values)] : []),
  ]
  const written = [...new Map(partitions.map((partition) => [keyOf(partition), partition])).values()]
  const replaces = replacedBy(load, written)
  const kept = records[0]?.kept
  const old = existing && (startsAfresh || kept !== undefined) ? (await host.scan(existing, replaces)).files : []
  if (kept !== undefined && old[0]?.version !== kept) throw changedMeanwhile(table)

  const tag = newCommitTag()
  const added = named(files, tag, load)
  const taken = new Set(added.map(({ file }) => keyOf(file)))
  const removed = old.filter((file) => replaces(file.values) && !taken.has(keyOf(file)))
  const plan = await host.planCommit({
    load,
    tag,
    existing,
    written,
    added: added.map(({ file }) => file),
    removed,
    replaces,
  })

  const notes = (plan.notes ?? []).map(({ text, ...to }, i) => ({ staged: `note-${i}`, to, text }))
  const small = [...notes, { staged: RECEIPT, text: JSON.stringify(receipt) }]
  if (plan.steps !== undefined) small.push({ staged: BEFORE_MOVES, text: '' })
  await mapConcurrently(small, ({ staged, text }) => writeText(work.storage, work.staged(load, staged), text))
  return {
    added,
    notes: notes.map(({ staged, to }) => ({ staged, to })),
    removed: [...removed, ...(plan.alsoRemoved ?? [])].map(({ store, path, version }) => ({ store, path, version })),
    emptied: emptiedBy(removed, written),
    steps: plan.steps,
    creates: load.create ? target.columns.map(({ name }) => name) : undefined,
  }
}
