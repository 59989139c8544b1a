import { randomUUID } from 'node:crypto'
import { findByName, formatCount, hasCode, PenstockError, say } from '@penstock/core'
import type {
  Claim,
  FinishedLoad,
  LoadKey,
  Receipt,
  Relation,
  SplitRequest,
  TableLoad,
  TableMapping,
} from '@penstock/core'
import { fieldPlans } from '../mapping/field-plans.ts'
import { mappedKey } from '../mapping/map-table.ts'
import { splitCount } from '../plan/split-count.ts'
import { mapUnit, relationOf, shortHash, type Unit } from '../plan/units.ts'
import type { RunContext } from './context.ts'
import { addReceipts, NOTHING } from './receipts.ts'
import { Rejects } from './rejects.ts'
import { runTask, type Task } from './task.ts'

export interface Attempt {
  readonly claim: Claim
  readonly key: LoadKey
  /** The table commits on its own, not with others. */
  readonly alone: boolean
  readonly careful: boolean
  /** Notices are logged on the first attempt only. */
  readonly first: boolean
}

async function hasRows({ into, existing }: Unit): Promise<boolean> {
  if (!existing || !into.source) return false
  const columns = existing.columns.slice(0, 1).map(({ name }) => name)
  try {
    return (await Array.fromAsync(into.source.read({ relation: { schema: existing }, columns, limit: 1 }))).length > 0
  } catch (error) {
    if (hasCode(error, 'denied')) return false
    throw error
  }
}

async function logMapping(unit: Unit, mapping: TableMapping, { progress }: RunContext): Promise<void> {
  const { name } = mapping.target
  if (!mapping.exists) progress.logTable(unit, 'info', say(`creating "${name}".`, `将创建目标表“${name}”。`))
  for (const notice of mapping.notices) progress.logTable(unit, 'info', notice)
  for (const { target, warnings } of mapping.fields) {
    for (const { en, zh } of warnings)
      progress.logTable(unit, 'info', say(`column "${target}": ${en}`, `字段“${target}”：${zh}`))
  }
  if (unit.into.node.mode === 'append' && (await hasRows(unit))) {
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

async function splitRequest(
  unit: Unit,
  relation: Relation,
  attempt: Attempt,
  context: RunContext,
): Promise<SplitRequest> {
  const { table, from, into, existing } = unit
  if (attempt.careful || !attempt.claim.recorded) return { count: 1 }
  const { columns } = relation.schema
  const column = table.splitColumn ?? from.node.splitColumn
  const found = column === undefined ? undefined : findByName(columns, column)?.name
  const earlier = context.journal.load(attempt.key.id).splits
  const chosen = table.splitColumn === undefined ? found : (found ?? column)
  if (table.splits ?? chosen) return { count: table.splits ?? context.parallelism, column: chosen, earlier }
  const rows = await from.source.estimateRows(relation)
  if (rows && !table.filter) context.progress.update(unit, { estimatedRows: rows })
  return {
    count: splitCount(rows ?? 0, context.parallelism, !existing || into.node.mode === 'upsert' || !attempt.alone),
    earlier,
  }
}

function mayRepeatKeys({ source, fields, keys }: TableMapping): boolean {
  return ![source.primaryKey, ...source.uniqueKeys].some((key) =>
    mappedKey(key, fields)?.every((name) => keys.includes(name)),
  )
}

/** Runs every task to its end, stopping the others at the first failure, which it then throws. */
async function runTasks(
  unit: Unit,
  tasks: readonly Task[],
  staged: Receipt,
  attempt: Attempt,
  context: RunContext,
): Promise<Receipt> {
  const { progress, journal } = context
  const failure = new AbortController()
  const signal = AbortSignal.any([context.signal, failure.signal])
  const rejects = new Rejects(context.settings.errorLimit, staged.rejected, context.keepRejects)
  let total = staged
  progress.update(unit, { read: staged.read, rejected: staged.rejected })

  const run = (task: Task): Promise<Receipt> =>
    runTask(task, {
      source: unit.from.source,
      sink: unit.into.sink,
      signal,
      onRead: (rows) => progress.update(unit, { read: progress.of(unit).read + rows }),
      reject: (rejection) => rejects.add(rejection).finally(() => progress.update(unit, { rejected: rejects.count })),
      async beforeFinish({ read }) {
        await rejects.save()
        if (!task.load.direct) return
        rejects.check(read)
        progress.update(unit, { status: 'committing' })
        if (!attempt.claim.recorded) await journal.saveLoad(attempt.key.id, { commit: 'started' })
      },
    })
  await Promise.all(
    tasks.map((task) =>
      context
        .inSlot(() => run(task))
        .then(
          (receipt) => (total = addReceipts(total, receipt)),
          (error: unknown) => failure.abort(error),
        ),
    ),
  )
  if (hasCode(failure.signal.reason, 'rejected')) await rejects.save()
  failure.signal.throwIfAborted()
  rejects.check(total.read)
  return total
}

/** Moves a unit's rows into staging or, where one task can do it all, into the table. */
export async function loadUnit(unit: Unit, attempt: Attempt, context: RunContext): Promise<FinishedLoad> {
  const { claim, key, careful } = attempt
  const relation = relationOf(unit)
  const mapping = await mapUnit(unit, context.settings)
  if (mapping.problems[0]) throw PenstockError.from(mapping.problems[0])
  if (attempt.first) await logMapping(unit, mapping, context)

  const { mode } = unit.into.node
  const { sourceColumns, fields } = fieldPlans(mapping, mode)
  const opened = await unit.from.source.open(relation, await splitRequest(unit, relation, attempt, context))
  try {
    const { splits, stable, snapshot } = opened
    if (stable) await context.journal.saveLoad(key.id, { splits })
    const load: TableLoad = {
      ...key,
      target: mapping.target,
      create: !mapping.exists,
      columns: fields.map(({ target }) => target.name),
      mode,
      keys: mapping.keys,
      repeatedKeys: mode === 'upsert' && mayRepeatKeys(mapping) ? {} : undefined,
      zeroDateColumns: fields
        .filter(({ nullsZeroDates, target }) => nullsZeroDates && !target.nullable)
        .map(({ target }) => target.name),
      tasks: splits.length,
      signature: stable
        ? shortHash(splits, fields, mapping.keys, mapping.exists, context.settings.timeZone)
        : randomUUID(),
      direct: mapping.exists && attempt.alone && splits.length === 1,
      careful,
    }
    const staged = await claim.prepare(load)
    if (staged.size > 0) {
      const [done, all] = [formatCount(staged.size), formatCount(splits.length)]
      context.progress.logTable(
        unit,
        'info',
        say(`resuming: ${done} of ${all} splits are already staged.`, `断点续传：${all} 个分片中已有 ${done} 个完成。`),
      )
    }
    const tasks = splits
      .map((split, number) => ({
        number,
        read: { relation, columns: sourceColumns, split, snapshot },
        fields,
        timeZone: context.settings.timeZone,
        load,
      }))
      .filter(({ number }) => !staged.has(number))
    return {
      load,
      receipt: await runTasks(unit, tasks, [...staged.values()].reduce(addReceipts, NOTHING), attempt, context),
    }
  } finally {
    await opened.close()
  }
}
