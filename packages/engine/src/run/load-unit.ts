import { randomUUID } from 'node:crypto'
import {
  findByName,
  formatCount,
  hasCode,
  say,
  type Claim,
  type FinishedLoad,
  type LoadKey,
  type Receipt,
  type SplitRequest,
  type TableLoad,
  type TableMapping,
} from '@penstock/core'
import { mayRepeatKeys, uniqueTargetKeys } from '../mapping/keys.ts'
import { fixedPartition } from '../mapping/partitions.ts'
import { splitCount } from '../plan/split-count.ts'
import { relationOf, shortHash, type Unit } from '../plan/units.ts'
import { spreadNotice, staysNotice, type Spread } from '../pool/spread.ts'
import type { RunContext } from './context.ts'
import type { Feed } from './feed.ts'
import { mapUnit, prepareFeed } from './prepare-unit.ts'
import { rowHostOf, rowPlanOf } from './readers.ts'
import { addReceipts, NOTHING } from './receipts.ts'
import { Rejects } from './rejects.ts'
import type { RowPlan } from './task-rows.ts'
import { runTask, type Task, type TaskHost } from './task.ts'
import { perTableSql } from './user-sql.ts'

export interface Attempt {
  readonly claim: Claim
  readonly key: LoadKey
  /** The table commits on its own, not with others. */
  readonly alone: boolean
  readonly careful: boolean
  /** Notices are logged on the first attempt only. */
  readonly first: boolean
}

export interface Loaded extends FinishedLoad {
  readonly feed: Feed
  readonly bound: string | undefined
}

async function splitRequest(
  unit: Unit,
  { target, fields }: TableMapping,
  feed: Feed,
  { claim, key, careful, alone }: Attempt,
  context: RunContext,
): Promise<SplitRequest> {
  const { table, from, into, existing } = unit
  const { filesOnly, idempotent = false } = into.manifest.sink!
  const takesMany = (claim.recorded || idempotent) && !target.oneWriter && !target.files?.single
  if (careful || !takesMany || feed.comparison) return { count: 1 }
  const relation = { ...relationOf(unit), onlyFiles: feed.onlyFiles }
  const wanted = table.splitColumn ?? from.node.splitColumn
  const found = wanted === undefined ? undefined : findByName(relation.schema.columns, wanted)?.name
  // A table's own split column must exist; the node's applies only where it does.
  const column = found ?? table.splitColumn
  // New files may have come since the earlier splits were made.
  const earlier = claim.partlyStaged.has(key.id) && !feed.onlyFiles ? context.journal.load(key.id).splits : undefined
  const splits = table.splits ?? relation.schema.splits
  if (splits ?? column) return { count: splits ?? context.parallelism, column, earlier }
  const rows = await from.source.estimateRows(relation)
  if (rows && !table.filter) context.progress.update(unit, { estimatedRows: rows })
  const staged = !existing || into.node.mode === 'upsert' || !alone || filesOnly === true || idempotent
  const count = splitCount(rows ?? 0, relation.schema.columns.length, context.parallelism, staged)
  // Each task writes a file into each partition that it meets.
  const scatters = fields.some((field) => field.source !== undefined && target.partitionKeys?.includes(field.target))
  return { count: scatters ? Math.min(count, context.parallelism) : count, earlier }
}

type LoadShape = Omit<TableLoad, 'tasks' | 'signature' | 'direct'>

function loadShape(
  unit: Unit,
  mapping: TableMapping,
  feed: Feed,
  { fields, timeZone }: RowPlan,
  attempt: Attempt,
  { action }: RunContext,
): LoadShape {
  const { node } = unit.into
  // A window has no upper end, so it holds each key's latest row. A range, or one half of a batch, may not.
  const partial = action.kind !== 'sync' || (attempt.careful && !feed.comparison)
  const mode = feed.mode ?? (node.mode === 'require-empty' ? 'append' : node.mode)
  return {
    ...attempt.key,
    sqlBefore: action.kind === 'sync' ? perTableSql(node).sqlBefore : undefined,
    target: mapping.target,
    create: !mapping.exists,
    replace: unit.replaces,
    columns: fields.map(({ target }) => target.name),
    mode,
    options: unit.options,
    partitions: mapping.target.partitionKeys && {
      fixed: fixedPartition(mapping.target.partitionKeys, fields, timeZone),
      overwrite: node.overwrite ?? 'partitions',
    },
    cursor: mapping.cursorField,
    uniqueOn: uniqueTargetKeys(mapping),
    scope: unit.shard,
    keys: mapping.keys,
    repeatedKeys:
      mode === 'upsert' && !feed.verifier && mayRepeatKeys(mapping)
        ? { latestBy: mapping.cursorField, partial }
        : undefined,
    zeroDateColumns: fields
      .filter(({ nullsZeroDates, target }) => nullsZeroDates && !target.nullable)
      .map(({ target }) => target.name),
    careful: attempt.careful,
  }
}

/** The pool, if the unit's tasks go there. The log says whether they do. */
function spreadFor(
  unit: Unit,
  tasks: number,
  feed: Feed,
  { claim, first }: Attempt,
  { spread, progress }: RunContext,
): Spread | undefined {
  if (!spread) return undefined
  const reason = spread.whyStays(unit, feed, claim.recorded)
  if (first && tasks > 0) progress.logTable(unit, 'info', reason ? staysNotice(reason) : spreadNotice(tasks))
  return reason ? undefined : spread
}

/** Runs every task to its end, stopping the others at the first failure, which it then throws. */
async function runTasks(
  unit: Unit,
  tasks: readonly Task[],
  feed: Feed,
  staged: Receipt,
  attempt: Attempt,
  context: RunContext,
): Promise<Receipt> {
  const { progress, journal } = context
  const failure = new AbortController()
  const rejects = new Rejects(context.settings.errorLimit, staged.rejected, context.keptRows.attempt(unit))
  const beforeCommit = async ({ read }: Receipt): Promise<void> => {
    rejects.check(read)
    await feed.beforeCommit?.(staged.rejected)
  }
  const direct = tasks[0]?.load.direct === true
  const { verifier } = feed
  const host: TaskHost = {
    ...rowHostOf(unit, feed, rejects, context),
    sink: unit.into.sink,
    signal: AbortSignal.any([context.signal, failure.signal]),
    choose: verifier && ((reader, writer) => verifier.compare(reader, writer)),
    async beforeFinish(receipt) {
      await rejects.save()
      if (!direct) return receipt
      await beforeCommit(receipt)
      progress.update(unit, { status: 'committing' })
      if (!attempt.claim.recorded) await journal.beginCommit(attempt.key.id)
      return receipt
    },
  }

  let total = staged
  progress.update(unit, { read: staged.read, rejected: staged.rejected })
  const spread = spreadFor(unit, tasks.length, feed, attempt, context)
  const run = (task: Task): Promise<unknown> =>
    (spread ? spread.run(unit, task, host, context) : runTask(task, host)).then(
      (receipt) => (total = addReceipts(total, receipt)),
      (error: unknown) => failure.abort(error),
    )
  await Promise.all(tasks.map((task) => (spread?.inSlot ?? context.inSlot)(() => run(task))))
  if (hasCode(failure.signal.reason, 'rejected')) await rejects.save()
  failure.signal.throwIfAborted()
  if (!direct) await beforeCommit(total)
  return total
}

async function withNote(
  load: TableLoad,
  { into: { sink } }: Unit,
  feed: Feed,
  { journal }: RunContext,
): Promise<TableLoad> {
  if (!sink.noteFor) return load
  const note = (feed.comparison ? undefined : journal.load(load.id).note) ?? (await sink.noteFor(load))
  await journal.saveLoad(load.id, { note })
  return { ...load, note }
}

/** Moves a unit's rows into staging or, where one task can do it all, into the table. */
export async function loadUnit(unit: Unit, attempt: Attempt, context: RunContext): Promise<Loaded> {
  const { claim, key } = attempt
  const { journal, progress } = context
  const mapped = await mapUnit(unit, context)
  const { mapping } = mapped
  const feed = await prepareFeed(unit, mapped, claim, attempt.first, context)
  const plan = rowPlanOf(unit, mapping, feed, context)
  const opened = await unit.from.source.open(
    plan.read.relation,
    await splitRequest(unit, mapping, feed, attempt, context),
  )
  try {
    const { splits, snapshot } = opened
    const { filesOnly, idempotent } = unit.into.manifest.sink!
    const stable = opened.stable && !feed.restarts && !idempotent
    const shape = loadShape(unit, mapping, feed, plan, attempt, context)
    const planned: TableLoad = {
      ...shape,
      tasks: splits.length,
      signature: stable
        ? shortHash(
            splits,
            plan.fields,
            plan.timeZone,
            shape.keys,
            shape.create,
            shape.repeatedKeys,
            unit.options,
            shape.target.partitionKeys,
            plan.read.relation.schema.files,
            ...plan.read.relation.schema.columns.flatMap(({ recipe }) => recipe ?? []),
          )
        : randomUUID(),
      direct: mapping.exists && attempt.alone && splits.length === 1 && !filesOnly && !idempotent,
    }
    const load = await withNote(planned, unit, feed, context)
    const staged = await claim.prepare(load)
    // Rows staged earlier may have changed since, so only the bound from before then covers them.
    const bound = staged.size > 0 ? journal.load(key.id).bound : feed.bound
    if (stable) await journal.saveLoad(key.id, { splits, bound })
    if (staged.size > 0) {
      const [done, all] = [formatCount(staged.size), formatCount(splits.length)]
      progress.logTable(
        unit,
        'info',
        say(`resuming: ${done} of ${all} splits are already staged.`, `断点续传：${all} 个切分中已有 ${done} 个完成。`),
      )
    }
    const tasks = splits
      .map((split, number): Task => ({ ...plan, number, read: { ...plan.read, split, snapshot }, load }))
      .filter(({ number }) => !staged.has(number))
    const receipt = await runTasks(
      unit,
      tasks,
      feed,
      [...staged.values()].reduce(addReceipts, NOTHING),
      attempt,
      context,
    )
    return { load, receipt, feed, bound }
  } finally {
    await opened.close()
  }
}
