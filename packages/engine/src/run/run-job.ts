import { availableParallelism } from 'node:os'
import { checkJob, formatCount, PenstockError, problemText, say, toProblem } from '@penstock/core'
import type { Localized, Problem, RunHost, RunReport, RunRequest, TableReport } from '@penstock/core'
import pLimit from 'p-limit'
import { Endpoints, type Connectors } from '../plan/endpoints.ts'
import { groupUnits, type Group } from '../plan/groups.ts'
import { planJob, type Unit } from '../plan/units.ts'
import type { RunContext } from './context.ts'
import { Journal } from './journal.ts'
import { Progress } from './progress.ts'
import { runGroup } from './run-group.ts'

/** One thread keeps this many connections busy; more would only load the servers. */
const MOST_DEFAULT_PARALLELISM = 4

function defaultParallelism(): number {
  return Math.min(Math.max(availableParallelism(), 2), MOST_DEFAULT_PARALLELISM)
}

async function runUnits(units: readonly Unit[], context: RunContext): Promise<void> {
  // Open groups are bounded too, since each holds connections while its tasks wait for a slot.
  const inTurn = pLimit(context.parallelism)
  const runs = new Map<Group, Promise<void>>()
  for (const group of groupUnits(units)) {
    const parents = Promise.all(group.after.map((parent) => runs.get(parent)!))
    runs.set(
      group,
      parents.then(() => inTurn(runGroup, group.members, context)),
    )
  }
  for (const result of await Promise.allSettled(runs.values())) if (result.status === 'rejected') throw result.reason
}

/** Records left behind do no harm, so a failure here is not the run's. */
async function forgetLoads(units: readonly Unit[], idsOf: (unit: Unit) => string[]): Promise<void> {
  const bySink = Map.groupBy(units, ({ into }) => into.sink)
  await Promise.allSettled(
    [...bySink].map(([sink, own]) =>
      sink.forget(own.flatMap((unit) => idsOf(unit).map((id) => ({ id, table: unit.targetName })))),
    ),
  )
}

function statusOf(tables: readonly TableReport[], error: Problem | undefined): RunReport['status'] {
  if (error?.code === 'stopped' || tables.some(({ status }) => status === 'stopped')) return 'stopped'
  return error || tables.some(({ status }) => status === 'failed') ? 'failed' : 'succeeded'
}

function summary({ status, tables, seconds }: RunReport): Localized {
  const rows = formatCount(tables.reduce((sum, { written }) => sum + written, 0))
  const landed = tables.filter((table) => table.status === 'done' || table.status === 'skipped').length
  const [en, zh] = {
    succeeded: ['Finished', '运行成功'],
    failed: ['Failed', '运行失败'],
    stopped: ['Stopped', '运行已停止'],
  }[status]
  return say(
    `${en}: ${rows} rows written, ${landed} of ${tables.length} tables complete, in ${seconds} s.`,
    `${zh}：写入 ${rows} 行，${tables.length} 张表中已完成 ${landed} 张，用时 ${seconds} 秒。`,
  )
}

/** Runs a job to its end. It never fails: what went wrong is in the report and the log. */
export async function runJob(request: RunRequest, host: RunHost, connectors: Connectors): Promise<RunReport> {
  const start = performance.now()
  const { document, runId } = request
  const { signal, store } = host
  const progress = new Progress(host.onEvent)
  const endpoints = new Endpoints(connectors, request.connections, {
    signal,
    notice: (message) => progress.log('warn', message),
  })
  let journal: Journal | undefined
  const reportWith = (error?: Problem): RunReport => ({
    status: statusOf(progress.tables, error),
    seconds: Math.round(performance.now() - start) / 1000,
    resumed: journal?.resumed ?? false,
    tables: progress.tables,
    error,
  })

  let report: RunReport
  try {
    const [problem] = checkJob(document)
    if (problem) throw PenstockError.from(problem)
    journal = await Journal.open(store, request)
    if (journal.finishedReport) return journal.finishedReport
    const units = await planJob(endpoints, document)
    await journal.start()
    const parallelism = document.settings.parallelism ?? defaultParallelism()
    const count = formatCount(units.length)
    progress.log(
      'info',
      say(`Tables: ${count}. Parallelism: ${parallelism}.`, `共 ${count} 张表，并行度 ${parallelism}。`),
    )
    if (journal.resumed)
      progress.log(
        'warn',
        say('The last run did not finish; this one goes on with its work.', '上次运行未完成，本次将继续其工作。'),
      )
    progress.list(units)
    const keepRejects: RunContext['keepRejects'] = (rows) => store.keepRejects(runId, rows)
    await runUnits(units, {
      settings: document.settings,
      parallelism,
      signal,
      journal,
      progress,
      inSlot: pLimit(parallelism),
      keepRejects,
    })
    report = reportWith()
    await forgetLoads(units, await journal.end(report))
  } catch (error) {
    const problem = toProblem(signal.aborted ? new DOMException('', 'AbortError') : error)
    if (!signal.aborted) progress.log('error', say(problemText(problem, 'en'), problemText(problem, 'zh')))
    report = reportWith(problem)
  } finally {
    await endpoints.close()
    progress.flush()
  }
  progress.log(report.status === 'succeeded' ? 'info' : 'warn', summary(report))
  return report
}
