// Takes each file once. The files of a load are noted before it starts, and count as loaded once the target shows
// that load as committed.
import { formatCount, listNames, PenstockError, say, upstreamOf } from '@penstock/core'
import type { InventoryEntry, JobDocument } from '@penstock/core'
import type { Endpoints } from '../plan/endpoints.ts'
import { nothingToRead } from '../plan/sources.ts'
import { relationOf, type Unit } from '../plan/units.ts'
import type { RunContext } from '../run/context.ts'
import type { Feed } from '../run/feed.ts'
import type { FileStates, LoadedFile } from '../state/file-states.ts'

/** Of the files that are no longer there, this many are remembered in case they come back. */
const MOST_GONE_FILES = 100_000

const takesFiles = ({ from }: Unit, { action }: RunContext): boolean =>
  from.node.onlyNewFiles === true && action.kind === 'sync'

/** A key may be in several files. With a commit for each, the last file wins, as if each had come for its own run. */
export const takesFilesInTurn = (unit: Unit, context: RunContext): boolean =>
  takesFiles(unit, context) && unit.into.node.mode === 'upsert'

/** What was sent as messages cannot be dropped, as a table can. */
const hasTarget = ({ existing, into }: Unit): boolean => Boolean(existing ?? into.sink.messenger)

function firstByName(files: readonly InventoryEntry[]): InventoryEntry[] {
  const collator = new Intl.Collator('en', { numeric: true })
  return files.toSorted((a, b) => collator.compare(a.name, b.name)).slice(0, 1)
}

function inventoryOf(unit: Unit): Promise<InventoryEntry[]> {
  return unit.from.source.inventory!(relationOf(unit))
}

function changedFiles(names: readonly string[]): PenstockError {
  const list = listNames(names)
  return new PenstockError(
    'bad-file',
    say(
      `${list} changed after being loaded. Reading it again would double rows, and passing over it could lose some.`,
      `${list} 在写入之后又发生了变化：重新读取会产生重复数据，跳过则可能丢失数据。`,
    ),
    say(
      'Give new data a new file name, or use upsert. To leave it unread, adopt the files as they are (--adopt).',
      '请为新数据使用新的文件名，或改用更新插入模式；如果不需要读取，请按现状接管这些文件（--adopt）。',
    ),
  )
}

/** A target that no longer exists starts afresh. */
function freshFiles(unit: Unit, present: readonly InventoryEntry[], loaded: readonly LoadedFile[]): InventoryEntry[] {
  const known = new Map(hasTarget(unit) ? loaded.map((file) => [file.name, file]) : [])
  const fresh = present.filter(({ name, version }) => known.get(name)?.version !== version)
  const changed = fresh.map(({ name }) => name).filter((name) => known.has(name) && !known.get(name)!.gone)
  if (changed.length > 0 && unit.into.node.mode !== 'upsert') throw changedFiles(changed)
  return fresh
}

function markGone(loaded: readonly LoadedFile[], present: readonly InventoryEntry[]): LoadedFile[] {
  const versions = new Map(present.map(({ name, version }) => [name, version]))
  const marked = loaded.map(({ name, version, gone }): LoadedFile => {
    const isThere = versions.has(name) && (!gone || versions.get(name) === version)
    return isThere ? { name, version } : { name, version, gone: true }
  })
  let spare = marked.filter(({ gone }) => gone).length - MOST_GONE_FILES
  return marked.filter(({ gone }) => !gone || spare-- <= 0)
}

/** It takes no lock. A folder that has been emptied since its files were loaded has nothing new. */
export async function hasNoNewFiles(unit: Unit, { files }: RunContext): Promise<boolean> {
  const { loaded, pending } = await files.get(unit)
  if (!loaded || !hasTarget(unit)) return false
  const isEmptied = 'code' in unit.source && unit.source.code === 'not-found'
  const present = isEmptied ? [] : await inventoryOf(unit)
  if ((pending && !isEmptied) || freshFiles(unit, present, loaded).length > 0) return false
  await files.change(unit, { loaded: markGone(loaded, present) })
  return true
}

/** A table whose files have all gone is no longer listed. A source with no table is a fault until it has had one. */
export async function noteTablesGone(
  document: JobDocument,
  units: readonly Unit[],
  endpoints: Endpoints,
  files: FileStates,
): Promise<void> {
  const sources = document.nodes
    .filter((node) => node.kind === 'source')
    .filter((node) => node.onlyNewFiles && node.allTables)
  const routes = document.nodes
    .filter((node) => node.kind === 'sink')
    .flatMap((sink) =>
      sources.filter(({ id }) => upstreamOf(document, sink.id).has(id)).map((source) => ({ source, sink })),
    )
  for (const { source, sink } of routes) {
    const ends = { from: await endpoints.source(source, source), into: await endpoints.sink(sink) }
    const own = units.filter(({ from }) => from.node.id === source.id)
    const names = new Set(own.map(({ table }) => table.name))
    const hadTables = await files.changeEach(ends, (state) => {
      const { listedAs, loaded } = state
      return listedAs === undefined || names.has(listedAs) || !loaded
        ? state
        : { ...state, loaded: markGone(loaded, []) }
    })
    if (own.length === 0 && !hadTables) throw nothingToRead(ends.from.address, true)
  }
}

export async function pendingLoadId(unit: Unit, context: RunContext): Promise<string | undefined> {
  return takesFiles(unit, context) ? (await context.files.get(unit, true)).pending?.id : undefined
}

/** With the table claimed. */
export async function newFilesFeed(unit: Unit, context: RunContext): Promise<Feed> {
  const { files, journal, progress } = context
  const id = journal.loadId(unit)
  const { loaded = [], pending } = await files.get(unit, true)
  // After reading, so that a run which has been replaced cannot write over its successor's note.
  await journal.confirm()
  if (pending && pending.id !== id) {
    throw new PenstockError(
      'transient',
      say('Another job has begun to load these files.', '另一个作业已开始写入这些文件。'),
    )
  }
  const present = await inventoryOf(unit)
  const fresh = freshFiles(unit, present, loaded)
  const taken = takesFilesInTurn(unit, context) ? firstByName(fresh) : fresh
  await files.change(unit, {
    listedAs: unit.from.node.tables.some(
      ({ name, pattern }) => name === (pattern === undefined ? unit.table.name : unit.name),
    )
      ? undefined
      : unit.table.name,
    loaded: hasTarget(unit) ? markGone(loaded, present) : [],
    pending: { id, files: taken },
  })
  const [some, all] = [formatCount(fresh.length), formatCount(present.length)]
  progress.logTable(unit, 'info', say(`${some} of ${all} files are new.`, `${all} 个文件中有 ${some} 个新文件。`))
  return { onlyFiles: taken.map(({ name }) => name), hasMore: taken.length < fresh.length }
}

/** Once the unit's load is known to have committed, and before the target's record of that may go. */
export async function noteFilesLoaded(unit: Unit, context: RunContext): Promise<void> {
  if (!takesFiles(unit, context)) return
  const { loaded = [], pending } = await context.files.get(unit)
  if (pending?.id !== context.journal.loadId(unit)) return
  const names = new Set(pending.files.map(({ name }) => name))
  const earlier = loaded.filter(({ name }) => !names.has(name))
  await context.files.change(unit, { loaded: [...earlier, ...pending.files], pending: undefined })
}

/** Those that a verification covers: a repair must leave the others to the next sync. */
export async function loadedFiles(unit: Unit, { files }: RunContext): Promise<string[] | undefined> {
  if (!unit.from.node.onlyNewFiles) return undefined
  const versions = new Map((await files.get(unit)).loaded?.map(({ name, version }) => [name, version]))
  return (await inventoryOf(unit)).filter(({ name, version }) => versions.get(name) === version).map(({ name }) => name)
}

/** Forgets every file or, to adopt them, takes those that are there as loaded. */
export async function setLoadedFiles(
  unit: Unit,
  kind: 'reset' | 'adopt',
  { files, progress }: RunContext,
): Promise<void> {
  const { loaded: before = [] } = await files.get(unit)
  const present = kind === 'adopt' ? await inventoryOf(unit) : []
  // Once a run has loaded some, adopting settles only those: a file that is new must still be read.
  const names = new Set(before.filter(({ gone }) => !gone).map(({ name }) => name))
  const adopted = new Map(
    present.filter(({ name }) => before.length === 0 || names.has(name)).map((file) => [file.name, file]),
  )
  if (kind === 'reset') await files.change(unit, { loaded: undefined, pending: undefined })
  else await files.change(unit, { loaded: [...before.filter(({ name }) => !adopted.has(name)), ...adopted.values()] })
  const count = formatCount(adopted.size)
  progress.logTable(
    unit,
    'info',
    kind === 'reset'
      ? say('the next run loads every file again.', '下次运行将重新写入所有文件。')
      : say(`${count} files count as loaded, as they are now.`, `${count} 个文件已按现状视为已写入。`),
  )
}
