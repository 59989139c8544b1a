// Settles how a unit is mapped and which rows it takes, by the run's action.
import { hasCode, PenstockError, say, type Claim, type TableMapping } from '@penstock/core'
import { lowerBound, planIncrement, reloadFeed, withColumns, type IncrementalPlan } from '../incremental/feeds.ts'
import { targetHasRows } from '../incremental/watermark.ts'
import { mapTable } from '../mapping/map-table.ts'
import { evolve, schemaChangeError, type Evolution } from '../mapping/schema-change.ts'
import type { Unit } from '../plan/units.ts'
import { verifyFeed } from '../verify/verify-unit.ts'
import type { RunContext } from './context.ts'
import type { Feed } from './feed.ts'
import { readerOf } from './readers.ts'

export interface Mapped {
  readonly mapping: TableMapping
  readonly evolution: Evolution
}

function notSyncedYet({ alter }: Evolution): PenstockError {
  const names = alter.map(({ name }) => name).join(', ')
  return new PenstockError(
    'invalid',
    say(`The target does not match the source’s columns (${names}).`, `目标表与源表的字段不一致（${names}）。`),
    say('Run the job first, so that it can follow the change.', '请先运行一次作业，使目标表跟随变更。'),
  )
}

/** Changes nothing, and fails if the unit cannot run. */
export async function mapUnit(unit: Unit, { action, journal, settings, progress }: RunContext): Promise<Mapped> {
  const evolution = await evolve(unit, journal.schema(unit))
  const { alter, changes, lostKey } = evolution
  if (action.kind !== 'sync' && alter.length > 0) throw notSyncedYet(evolution)
  const mapping = await mapTable(evolution.unit, settings.timeZone, action.kind === 'verify' && !action.repair)
  if (action.kind === 'sync' && changes.length > 0) {
    progress.update(unit, { schemaChanges: changes })
    const asks = lostKey || (unit.into.node.onSchemaChange === 'stop' && mapping.problems.length === 0)
    if (asks && !action.acceptSchemaChanges) throw schemaChangeError(evolution)
  }
  if (mapping.problems[0]) throw PenstockError.from(mapping.problems[0])
  return { mapping, evolution }
}

function logWindow(unit: Unit, { watermark, window }: IncrementalPlan, { progress }: RunContext): void {
  const from = window?.source.from
  progress.logTable(
    unit,
    'info',
    from === undefined
      ? say('reading every row, since no watermark limits it.', '没有可用的水位，将读取全部数据。')
      : say(`the watermark is ${watermark}; reading from ${from}.`, `水位为 ${watermark}，从 ${from} 开始读取。`),
  )
}

/** Whether an incremental unit has nothing to write. It takes no lock, so most quiet runs leave the target untouched. */
export async function isUpToDate(unit: Unit, context: RunContext): Promise<boolean> {
  const { journal, cursors } = context
  if (!unit.existing || (await cursors.get(unit)).bound === undefined) return false
  const { mapping, evolution } = await mapUnit(unit, context)
  if (evolution.changes.length > 0) return false
  const plan = await planIncrement(unit, mapping, context)
  const { feed, state } = plan
  if (!feed.comparison || feed.bound !== state.bound) return false
  let rejected = false
  const admit: Feed['admit'] = (rejection) => {
    rejected ||= feed.admit?.(rejection) !== 'known'
    return 'known'
  }
  for await (const _ of readerOf(unit, mapping, { ...feed, admit }, context).reader.wanted()) return false
  if (rejected) return false
  await journal.saveSchema(unit, evolution.state)
  logWindow(unit, plan, context)
  return true
}

function logMapping(unit: Unit, { mapping, evolution }: Mapped, { progress }: RunContext): void {
  const { name } = mapping.target
  if (unit.replaces) progress.logTable(unit, 'info', say(`recreating "${name}".`, `将重建目标表“${name}”。`))
  else if (!mapping.exists) progress.logTable(unit, 'info', say(`creating "${name}".`, `将创建目标表“${name}”。`))
  for (const change of evolution.changes) progress.logTable(unit, 'warn', change)
  for (const notice of mapping.notices) progress.logTable(unit, 'info', notice)
  for (const { target, warnings } of mapping.fields) {
    for (const { en, zh } of warnings)
      progress.logTable(unit, 'info', say(`column "${target}": ${en}`, `字段“${target}”：${zh}`))
  }
}

async function checkRowsAlreadyThere(unit: Unit, { progress }: RunContext, first: boolean): Promise<void> {
  const { targetName: name, into } = unit
  if (into.node.mode === 'require-empty' && (await targetHasRows(unit))) {
    throw new PenstockError(
      'server',
      say(
        `"${name}" is not empty, and this job writes only to empty tables.`,
        `“${name}”不是空表，而此作业只写入空表。`,
      ),
      say('Empty it, or choose another write mode.', '请先清空该表，或选择其他数据添加模式。'),
    )
  }
  if (into.node.mode !== 'append' || !first) return
  // A user who may only insert cannot look.
  const hasRows = await targetHasRows(unit).catch((error: unknown) =>
    hasCode(error, 'denied', 'invalid') ? false : Promise.reject(error),
  )
  if (hasRows) {
    progress.logTable(
      unit,
      'warn',
      say(
        `"${name}" is not empty, and append adds every source row to it again.`,
        `“${name}”不是空表，追加模式会再次写入源表的所有数据。`,
      ),
    )
  }
}

/** With the table claimed: follows schema changes, then says which rows to take. Notices are logged if `first`. */
export async function prepareFeed(
  unit: Unit,
  mapped: Mapped,
  claim: Claim,
  first: boolean,
  context: RunContext,
): Promise<Feed> {
  const { action, cursors, journal } = context
  const { mapping, evolution } = mapped
  if (action.kind === 'verify' || action.kind === 'reload' || action.kind === 'retry-rejected') {
    const feed = await (action.kind === 'verify'
      ? verifyFeed(unit, mapping, action.deleteExtras === true, context)
      : reloadFeed(unit, mapping, action, context))
    if (unit.cursor !== undefined) await lowerBound(unit, mapping, context)
    return feed
  }

  if (first) logMapping(unit, mapped, context)
  if (unit.cursor === undefined) await checkRowsAlreadyThere(unit, context, first)
  else {
    // Saved before the table changes, since afterwards nothing shows which columns are new.
    const state = await cursors.get(unit, true)
    const loaded = state.loaded ?? unit.existing?.columns.map(({ name }) => name)
    await cursors.change(unit, withColumns({ ...state, loaded }, mapping))
  }
  if (unit.existing && evolution.alter.length > 0) await claim.alter(unit.existing, evolution.alter)
  await journal.saveSchema(unit, evolution.state)
  if (unit.cursor === undefined) return {}

  await lowerBound(unit, mapping, context)
  const plan = await planIncrement(evolution.unit, mapping, context)
  logWindow(unit, plan, context)
  return plan.feed
}
