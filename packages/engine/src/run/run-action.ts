// One pass of a job's tables, doing what the request's action says.
import { availableParallelism } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  checkJob,
  formatCount,
  hasCode,
  listNames,
  PenstockError,
  problemText,
  say,
  scriptOf,
  type Localized,
  type Problem,
  type RunAction,
  type RunHost,
  type RunReport,
  type RunRequest,
  type TableReport,
} from '@penstock/core'
import pLimit from 'p-limit'
import { noteTablesGone } from '../incremental/new-files.ts'
import { newAllowance } from '../limits/pace.ts'
import { ReadLimits } from '../limits/read-limits.ts'
import { messageRefusal } from '../messages/send-unit.ts'
import { Endpoints, type Connectors } from '../plan/endpoints.ts'
import { fillJob, type FilledJob } from '../plan/fill-job.ts'
import { groupUnits, type Group } from '../plan/groups.ts'
import { withTags } from '../plan/own-rows.ts'
import { planJob } from '../plan/plan-job.ts'
import { isIncremental, type Unit } from '../plan/units.ts'
import { Spread } from '../pool/spread.ts'
import { CursorStates } from '../state/cursor-states.ts'
import { FileStates } from '../state/file-states.ts'
import { Journal } from '../state/journal.ts'
import { TableMemories } from '../state/table-memory.ts'
import type { RunContext } from './context.ts'
import { KeptRows } from './kept-rows.ts'
import { retryNotice, setAsideNotice } from './outcomes.ts'
import { withoutLanded } from './landed.ts'
import { Progress } from './progress.ts'
import { isRepeatable, problemOf, RETRY_SECONDS, runGroup } from './run-group.ts'
import { runScript } from './run-script.ts'
import { warnOfLostShards } from './target-checks.ts'
import { runJobSql } from './user-sql.ts'

/** One thread keeps this many connections busy; more would only load the servers. */
const MOST_DEFAULT_PARALLELISM = 4

function defaultParallelism(): number {
  return Math.min(Math.max(availableParallelism(), 2), MOST_DEFAULT_PARALLELISM)
}

function unitsInto(sinks: readonly string[], planned: readonly Unit[]): Unit[] {
  const units = planned.filter(({ into }) => sinks.includes(into.node.id))
  const list = listNames(sinks.filter((id) => !units.some(({ into }) => into.node.id === id)))
  if (!list) return units
  throw new PenstockError('invalid', say(`This job has no target called ${list}.`, `此作业没有目标 ${list}。`))
}

function unitsFor(action: RunAction, planned: readonly Unit[]): readonly Unit[] {
  if (action.kind === 'sync') return planned
  const chosen = action.kind === 'verify' && action.sinks ? unitsInto(action.sinks, planned) : planned
  // Where a job also fills tables, the action is for those.
  const all = chosen.filter((unit) => !messageRefusal(unit, action))
  if (chosen[0] && all.length === 0) throw messageRefusal(chosen[0], action)!
  const applies = (unit: Unit): boolean =>
    action.kind === 'reset' || action.kind === 'adopt'
      ? isIncremental(unit)
      : action.kind === 'verify' || unit.cursor !== undefined
  const units = all.filter((unit) => (action.tables?.includes(unit.name) ?? true) && applies(unit))
  const unknown = action.tables?.filter((name) => !units.some((unit) => unit.name === name)) ?? []
  if (units.length > 0 && unknown.length === 0) return units
  const [en, zh] = action.kind === 'verify' ? ['table', '表'] : ['incremental table', '增量表']
  const list = listNames(unknown)
  throw new PenstockError(
    'invalid',
    say(`This job has no ${en}${list ? ` called ${list}` : ''}.`, `此作业没有${zh}${list ? ` ${list}` : ''}。`),
  )
}

async function runUnits(units: readonly Unit[], context: RunContext): Promise<void> {
  const { action } = context
  const writes = action.kind === 'verify' ? action.repair === true : action.kind !== 'reset' && action.kind !== 'adopt'
  const groups = writes
    ? groupUnits(units, action.kind === 'sync')
    : units.map((unit) => ({ members: [unit], after: [] }))
  // Open groups are bounded too, since each holds connections while its tasks wait for a slot.
  const inTurn = pLimit(context.parallelism)
  const runs = new Map<Group, Promise<void>>()
  for (const group of groups) {
    const parents = Promise.all(group.after.map((parent) => runs.get(parent)!))
    runs.set(
      group,
      parents.then(async () => {
        await inTurn(runGroup, group.members, context)
        for (const { stream } of group.members) await stream?.release()
      }),
    )
  }
  for (const result of await Promise.allSettled(runs.values())) if (result.status === 'rejected') throw result.reason
}

const hasLanded = ({ status, verification }: TableReport): boolean =>
  status === 'done' || status === 'skipped' || verification !== undefined

/** Records left behind do no harm, so a failure here is not the run's. */
async function forgetLoads(units: readonly Unit[], { status }: RunReport, context: RunContext): Promise<void> {
  const { journal, progress } = context
  const isOver = (unit: Unit): boolean =>
    hasLanded(progress.of(unit)) && (status === 'succeeded' || isRepeatable(unit, context))
  await Promise.allSettled(
    [...Map.groupBy(units, ({ into }) => into.sink)].map(([sink, own]) =>
      sink.forget(
        own.filter(isOver).flatMap((unit) => journal.loadIds(unit).map((id) => ({ id, table: unit.targetName }))),
      ),
    ),
  )
}

export function statusOf(tables: readonly TableReport[], error: Problem | undefined): RunReport['status'] {
  if (error?.code === 'stopped' || tables.some(({ status }) => status === 'stopped')) return 'stopped'
  return error || tables.some(({ status }) => status === 'failed') ? 'failed' : 'succeeded'
}

export interface ActionResult {
  readonly report: RunReport
  /** How many runs of this action have finished, this one included. */
  readonly finishedRuns: number
}

/** Never fails: what went wrong is in the report and the log. */
export async function runAction(
  request: RunRequest,
  { signal, store, onEvent, pool }: RunHost,
  connectors: Connectors,
): Promise<ActionResult> {
  const start = performance.now()
  const { runId, action = { kind: 'sync' }, fileAccess } = request
  const { settings } = request.document
  const progress = new Progress(onEvent)
  const reach = { signal, fileAccess, shared: store, notice: (message: Localized) => progress.log('warn', message) }
  const spend = newAllowance()
  const limits = new ReadLimits(reach, settings.rateLimit, spend)
  const endpoints = new Endpoints(connectors, request.connections, reach, limits)
  const memories = new TableMemories(store)
  const plan = async (job: FilledJob, retries = 0): Promise<readonly Unit[]> => {
    try {
      const planned = await planJob(endpoints, job, action.kind, progress.newCounts())
      const units = unitsFor(action, planned)
      // No rows are to be kept for the targets that the action leaves out.
      for (const { stream } of new Set(planned).difference(new Set(units))) await stream?.release()
      return await withTags(units, memories)
    } catch (error) {
      // A server that cannot be reached at all is more likely a mistake, which should not take a minute to hear of.
      const wait = RETRY_SECONDS[retries]
      if (!hasCode(error, 'transient') || wait === undefined || signal.aborted) throw error
      progress.log('warn', retryNotice(error.problem, wait))
      await sleep(wait * 1000, undefined, { signal })
      return plan(job, retries + 1)
    }
  }
  let journal: Journal | undefined
  const resultWith = (error?: Problem): ActionResult => {
    if (error && error.code !== 'stopped')
      progress.log('error', say(problemText(error, 'en'), problemText(error, 'zh')))
    const { tables } = progress
    const seconds = Math.round(performance.now() - start) / 1000
    const report = { status: statusOf(tables, error), seconds, resumed: journal?.resumed ?? false, tables, error }
    return { report, finishedRuns: (journal?.finishedRuns ?? 0) + 1 }
  }

  try {
    const [problem] = checkJob(request.document, endpoints.manifestOf)
    if (problem) throw PenstockError.from(problem)
    const now = Date.now()
    const inputs = { time: now, runId, ...request.inputs }
    const job = { ...fillJob(request.document, endpoints, inputs), now }
    const { document, values, work } = job
    journal = await Journal.open(store, request, work)
    if (journal.finishedReport) return { report: journal.finishedReport, finishedRuns: journal.finishedRuns }
    const spread = pool && new Spread(pool, { inputs, now }, endpoints, await pool.slots(), settings.parallelism)
    const ownParallelism = settings.parallelism ?? defaultParallelism()
    const parallelism = spread?.parallelism ?? ownParallelism
    const context: RunContext = {
      action,
      settings,
      parallelism,
      signal,
      store,
      journal,
      cursors: new CursorStates(store),
      files: new FileStates(store, request.jobKey),
      memories,
      progress,
      inSlot: pLimit(ownParallelism),
      spread,
      spend,
      keptRows: new KeptRows((rows) => store.keepRejects(runId, rows)),
    }
    if (values) progress.log('info', say(`Parameters: ${values}`, `参数：${values}`))
    if (scriptOf(document)) {
      await runScript(job, endpoints, context)
      const result = resultWith()
      await journal.end(result.report, () => endpoints.close())
      return result
    }
    let units = await plan(job)
    if (action.kind === 'sync') await noteTablesGone(document, units, endpoints, context.files)
    await journal.start()
    if (journal.resumed)
      progress.log(
        'warn',
        say('The last run did not finish; this one goes on with its work.', '上次运行未完成，本次将继续其工作。'),
      )
    if (journal.setAside) progress.log('warn', setAsideNotice(journal.setAside))
    // The user's SQL may create or alter the targets.
    if (action.kind === 'sync' && (await runJobSql(units, 'sqlBefore', context))) units = await plan(job)
    const count = formatCount(units.length)
    progress.log(
      'info',
      say(`Tables: ${count}. Parallelism: ${parallelism}.`, `共 ${count} 张表，并行度 ${parallelism}。`),
    )
    progress.list(units)
    await runUnits(withoutLanded(units, request.inputs?.landed, context), context)
    await warnOfLostShards(
      units.filter(({ into }) => action.kind === 'verify' || into.node.mode === 'overwrite'),
      context,
    )

    const runsAfter = action.kind === 'sync' && progress.tables.every(hasLanded)
    const failure = runsAfter
      ? await runJobSql(units, 'sqlAfter', context).then(
          () => undefined,
          (error: unknown) => problemOf(error, signal),
        )
      : undefined
    const result = resultWith(failure)
    await journal.end(result.report, async () => {
      await forgetLoads(units, result.report, context)
      await endpoints.close()
    })
    return result
  } catch (error) {
    return resultWith(problemOf(error, signal))
  } finally {
    await endpoints.close()
    progress.flush()
  }
}
