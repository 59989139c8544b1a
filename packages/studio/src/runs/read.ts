import {
  DEFAULT_PRIORITY,
  PRIORITIES,
  say,
  type JobDocument,
  type LogLevel,
  type Problem,
  type RunAction,
  type TableReport,
} from '@penstock/core'
import type { Output, Parsed, PortFlow, Run, RunProgress, RunTotals } from '../api/contract.ts'
import type { Queries } from '../database/database.ts'
import type { Prisma } from '../generated/client.ts'
import { readDocument } from '../jobs/documents.ts'
import { findVersion } from '../jobs/versions.ts'
import { notFound } from '../refusal.ts'
import type { Studio } from '../studio.ts'
import { storedInputs } from './inputs.ts'
import { whyWaiting } from './waiting.ts'

const RUN = say('run', '运行记录')
const LEVELS: readonly LogLevel[] = ['info', 'warn', 'error']

const RUN_SHAPE = {
  omit: { draft: true, flow: true },
  include: { job: { select: { node: { select: { name: true } } } }, startedBy: { select: { name: true } } },
} as const
type RunRow = Prisma.RunGetPayload<typeof RUN_SHAPE>

export function readProblem(stored: string | null): Problem | null {
  return stored === null ? null : (JSON.parse(stored) as Problem)
}

function toRun(row: RunRow, waiting: Run['waiting']): Run {
  const { time, parameters = {}, jobName = row.job.node.name } = storedInputs(row)
  return {
    id: row.id,
    jobId: row.jobId,
    jobName: row.job.node.name,
    version: row.version,
    action: JSON.parse(row.action) as RunAction,
    inputs: { time: new Date(time).toISOString(), parameters, jobName },
    trigger: row.trigger,
    backfillId: row.backfillId,
    rerunOf: row.rerunOf,
    businessDate: row.businessDate,
    priority: PRIORITIES[row.priority] ?? DEFAULT_PRIORITY,
    workerGroup: row.workerGroup,
    status: row.status,
    waiting,
    stopRequested: row.stopRequested,
    attempt: row.attempt,
    retries: row.retries,
    timedOut: row.timedOut,
    resumed: row.resumed,
    startedBy: row.startedBy?.name ?? null,
    worker: row.workerName,
    queuedAt: row.queuedAt.toISOString(),
    startedAt: row.startedAt?.toISOString() ?? null,
    finishedAt: row.finishedAt?.toISOString() ?? null,
    totals: row.totals as RunTotals,
    logLines: row.logLines,
    logExpired: row.logExpired,
    rejectedRowsExpired: row.rejectedRowsExpired,
    error: readProblem(row.error),
  }
}

async function toRuns(db: Queries, rows: readonly RunRow[]): Promise<Run[]> {
  const queued = rows.filter(({ status }) => status === 'queued').map(({ id }) => id)
  const waiting = await whyWaiting(db, queued)
  return rows.map((row) => toRun(row, waiting.get(row.id) ?? null))
}

export async function requireRun(db: Queries, id: string): Promise<void> {
  if ((await db.run.count({ where: { id } })) === 0) throw notFound(RUN)
}

export async function getRun(db: Queries, id: string): Promise<Run> {
  const row = await db.run.findUnique({ where: { id }, ...RUN_SHAPE })
  if (!row) throw notFound(RUN)
  return (await toRuns(db, [row]))[0]!
}

/** The newest runs that match. */
export async function findRuns(db: Queries, where: Prisma.RunWhereInput, limit: number): Promise<Output<'listRuns'>> {
  const rows = await db.run.findMany({ where, orderBy: { number: 'desc' }, take: limit + 1, ...RUN_SHAPE })
  const page = rows.slice(0, limit)
  return { runs: await toRuns(db, page), nextCursor: rows.length > limit ? (page.at(-1)?.number ?? null) : null }
}

export async function readTableReports(db: Queries, runId: string, since = 0): Promise<TableReport[]> {
  const rows = await db.runTable.findMany({
    where: { runId, changedAt: { gt: since } },
    select: { report: true },
    orderBy: { index: 'asc' },
  })
  return rows.map(({ report }) => JSON.parse(report) as TableReport)
}

export async function getRunProgress({ db }: Studio, id: string, since: number): Promise<RunProgress> {
  // The cursor is read first: a change between the two reads is then sent twice rather than never.
  const row = await db.run.findUnique({ where: { id }, ...RUN_SHAPE, omit: { draft: true } })
  if (!row) throw notFound(RUN)
  const flow = JSON.parse(row.flow ?? '[]') as PortFlow[]
  const tables = row.progressCursor > since ? await readTableReports(db, id, since) : []
  return { ...(await toRuns(db, [row]))[0]!, tables, flow, cursor: row.progressCursor }
}

export async function getRunDocument(db: Queries, id: string): Promise<JobDocument> {
  const run = await db.run.findUnique({ where: { id }, select: { jobId: true, version: true, draft: true } })
  if (!run) throw notFound(RUN)
  return readDocument(run.draft ?? (await findVersion(db, run.jobId, run.version ?? 0)).document)
}

export async function listRunLogs(
  { db }: Studio,
  runId: string,
  { after, limit, level }: Parsed<'listRunLogs', 'query'>,
): Promise<Output<'listRunLogs'>> {
  const rows = await db.runLog.findMany({
    where: {
      runId,
      seq: { gt: after },
      level: level === 'info' ? undefined : { in: LEVELS.slice(LEVELS.indexOf(level)) },
    },
    orderBy: { seq: 'asc' },
    take: limit + 1,
  })
  if (rows.length === 0) await requireRun(db, runId)
  const lines = rows
    .slice(0, limit)
    .map((row) => ({ seq: row.seq, time: row.time.toISOString(), level: row.level, message: say(row.en, row.zh) }))
  return { lines, more: rows.length > limit }
}
