// Settles how a unit is mapped and which rows it takes, by the run's action.
import { isDeepStrictEqual } from 'node:util'
import { PenstockError, say, type Claim, type TableMapping } from '@penstock/core'
import { lowerBound, planIncrement, reloadFeed, type IncrementalPlan } from '../incremental/feeds.ts'
import { newFilesFeed } from '../incremental/new-files.ts'
import { mapAsRemembered, type Mapped } from '../mapping/remembered.ts'
import type { Evolution } from '../mapping/schema-change.ts'
import type { Unit } from '../plan/units.ts'
import { verifyFeed } from '../verify/verify-unit.ts'
import type { RunContext } from './context.ts'
import type { Feed } from './feed.ts'
import { readerOf } from './readers.ts'
import { checkRowsAlreadyThere, guessLateColumns, refuseUnshardedRows } from './target-checks.ts'

function notSyncedYet({ alter }: Evolution): PenstockError {
  const names = alter.map(({ name }) => name).join(', ')
  return new PenstockError(
    'invalid',
    say(`The target does not match the source’s columns (${names}).`, `目标表与源表的字段不一致（${names}）。`),
    say('Run the job first, so that it can follow the change.', '请先运行一次作业，使目标表跟随变更。'),
  )
}

/** Changes nothing, and fails if the unit cannot run. */
export async function mapUnit(unit: Unit, { action, memories, settings, progress }: RunContext): Promise<Mapped> {
  const readOnly = action.kind === 'verify' && !action.repair
  const mapped = await mapAsRemembered(unit, await memories.get(unit), settings.timeZone, readOnly)
  const { mapping, evolution, changes, question } = mapped
  if (action.kind !== 'sync' && evolution.alter.length > 0) throw notSyncedYet(evolution)
  if (action.kind === 'sync' && changes.length > 0) progress.update(unit, { schemaChanges: changes })
  if (question && !readOnly && !(action.kind === 'sync' && action.acceptSchemaChanges))
    throw PenstockError.from(question)
  if (mapping.problems[0]) throw PenstockError.from(mapping.problems[0])
  return mapped
}

function logWindow(unit: Unit, { watermark, window, feed }: IncrementalPlan, { progress }: RunContext): void {
  if (feed.windows) {
    const message = say(
      `the watermark is ${watermark}; each device is read from its own.`,
      `水位为 ${watermark}，每个设备从各自的水位开始读取。`,
    )
    return progress.logTable(unit, 'info', message)
  }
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
  const { memories, cursors } = context
  if (!unit.existing || (await cursors.get(unit)).bound === undefined) return false
  const { mapping, memory } = await mapUnit(unit, context)
  if (!isDeepStrictEqual(JSON.parse(JSON.stringify(memory)), await memories.get(unit))) return false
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
  logWindow(unit, plan, context)
  return true
}

function logMapping(unit: Unit, { mapping, changes }: Mapped, { progress }: RunContext): void {
  const { name } = mapping.target
  if (unit.replaces) progress.logTable(unit, 'info', say(`recreating "${name}".`, `将重建目标表“${name}”。`))
  else if (!mapping.exists) progress.logTable(unit, 'info', say(`creating "${name}".`, `将创建目标表“${name}”。`))
  for (const change of changes) progress.logTable(unit, 'warn', change)
  for (const notice of mapping.notices) progress.logTable(unit, 'info', notice)
  for (const { target, warnings } of mapping.fields) {
    for (const { en, zh } of warnings)
      progress.logTable(unit, 'info', say(`column "${target}": ${en}`, `字段“${target}”：${zh}`))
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
  const { action, memories } = context
  const { mapping, evolution } = mapped
  if (action.kind === 'verify' || action.kind === 'reload' || action.kind === 'retry-rejected') {
    const feed = await (action.kind === 'verify'
      ? verifyFeed(unit, mapping, action.deleteExtras === true, context)
      : reloadFeed(unit, mapping, action, context))
    if (unit.cursor !== undefined) await lowerBound(unit, mapping, context)
    // It may be the first to write rows since a step was edited.
    const { recipes, redone } = mapped.memory
    if (recipes ?? redone) await memories.change(unit, { recipes, redone })
    return feed
  }

  if (first) logMapping(unit, mapped, context)
  await refuseUnshardedRows(unit)
  if (unit.cursor === undefined) await checkRowsAlreadyThere(unit, context, first)
  const isStranger = unit.cursor !== undefined && !(await memories.get(unit)).loaded
  const late = [...(isStranger ? await guessLateColumns(unit, mapping) : []), ...(mapped.memory.late ?? [])]
  if (unit.existing && evolution.alter.length > 0) {
    // Saved first, since afterwards nothing shows which columns are new.
    await memories.change(unit, { loaded: mapped.memory.loaded, late })
    await claim.alter(unit.existing, evolution.alter)
  }
  const { mode, ...settled } = mapped.memory
  // A mode that never landed a row must not change what verify takes for history.
  await memories.change(unit, { ...settled, late, mode: (await memories.get(unit)).mode ?? mode })
  let feed: Feed = {}
  if (unit.cursor !== undefined) feed = await incrementalFeed(evolution.unit, mapping, context)
  else if (unit.from.node.onlyNewFiles) feed = await newFilesFeed(unit, context)
  return {
    ...feed,
    async afterCommit(receipt, bound) {
      await feed.afterCommit?.(receipt, bound)
      await memories.change(unit, { mode })
    },
  }
}

async function incrementalFeed(unit: Unit, mapping: TableMapping, context: RunContext): Promise<Feed> {
  await context.cursors.get(unit, true)
  await lowerBound(unit, mapping, context)
  const plan = await planIncrement(unit, mapping, context)
  logWindow(unit, plan, context)
  return plan.feed
}
