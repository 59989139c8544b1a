import {
  formatCount,
  say,
  tableIdentity,
  scriptOf,
  type Localized,
  type RunEvent,
  type RunHost,
  type RunReport,
  type RunRequest,
} from '@penstock/core'
import type { Connectors } from '../plan/endpoints.ts'
import { rowCount } from './outcomes.ts'
import { runAction, statusOf } from './run-action.ts'

function summary({ status, tables, seconds }: RunReport, isScript: boolean): Localized {
  const rows = tables.reduce((sum, { written }) => sum + written, 0)
  const landed = tables.filter((table) => table.status === 'done' || table.status === 'skipped').length
  const [en, zh] = {
    succeeded: ['Finished', '运行成功'],
    failed: ['Failed', '运行失败'],
    stopped: ['Stopped', '运行已停止'],
  }[status]
  if (isScript) return say(`${en} after ${seconds} s.`, `${zh}，用时 ${seconds} 秒。`)
  return say(
    `${en}: ${rowCount(rows)} written, ${landed} of ${tables.length} tables complete, in ${seconds} s.`,
    `${zh}：写入 ${formatCount(rows)} 行，${tables.length} 张表中已完成 ${landed} 张，用时 ${seconds} 秒。`,
  )
}

/** Verifies a finished sync, and adds what it finds to that sync's report. */
async function verifyAfter(
  synced: RunReport,
  repair: boolean,
  request: RunRequest,
  host: RunHost,
  connectors: Connectors,
): Promise<RunReport> {
  const logOnly = (event: RunEvent): void => (event.kind === 'log' ? host.onEvent(event) : undefined)
  logOnly({ kind: 'log', time: Date.now(), level: 'info', message: say('Verifying the result.', '正在校验结果。') })
  const { report } = await runAction(
    { ...request, action: { kind: 'verify', repair } },
    { ...host, onEvent: logOnly },
    connectors,
  )
  const checks = new Map(report.tables.map((table) => [tableIdentity(table), table]))
  const tables = synced.tables.map((table) => {
    const { verification, error } = checks.get(tableIdentity(table)) ?? {}
    return { ...table, verification, error, status: error ? 'failed' : table.status }
  })
  host.onEvent({ kind: 'progress', tables })
  const status = report.status === 'stopped' ? 'stopped' : statusOf(tables, report.error)
  return {
    ...synced,
    status,
    tables,
    error: report.error,
    seconds: Math.round((synced.seconds + report.seconds) * 1000) / 1000,
  }
}

/** Runs a job to its end. It never fails: what went wrong is in the report and the log. */
export async function runJob(request: RunRequest, host: RunHost, connectors: Connectors): Promise<RunReport> {
  const { verify } = request.document.settings
  const { report: ran, finishedRuns } = await runAction(request, host, connectors)
  const isScript = scriptOf(request.document) !== undefined
  const isDue =
    !isScript &&
    verify &&
    (request.action?.kind ?? 'sync') === 'sync' &&
    ran.status === 'succeeded' &&
    finishedRuns % verify.every === 0
  const report = isDue ? await verifyAfter(ran, verify.repair, request, host, connectors) : ran
  host.onEvent({
    kind: 'log',
    time: Date.now(),
    level: report.status === 'succeeded' ? 'info' : 'warn',
    message: summary(report, isScript),
  })
  return report
}
