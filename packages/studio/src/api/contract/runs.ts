import {
  jobDocumentSchema,
  MAX_PARAMETER_LENGTH,
  PRIORITIES,
  runActionSchema,
  type ProblemCode,
  type RejectedRow,
  type TableReport,
  type TableStatus,
} from '@penstock/core'
import * as z from 'zod'
import {
  byId,
  coreType,
  counter,
  counterInUrl,
  givenTime,
  id,
  localized,
  problem,
  time,
  type Operations,
} from './operation.ts'

export const RUN_STATUSES = ['queued', 'running', 'succeeded', 'failed', 'stopped'] as const
export const runStatus = z.enum(RUN_STATUSES)
export type RunStatus = z.output<typeof runStatus>

export const RUN_TRIGGERS = ['manual', 'schedule', 'dependency', 'backfill', 'rerun'] as const
export const runTrigger = z.enum(RUN_TRIGGERS)
export type RunTrigger = z.output<typeof runTrigger>

const waiting = z.object({
  reason: z.enum(['upstream', 'earlier-run', 'backfill', 'retry', 'no-worker', 'workers-busy', 'starting']),
  message: localized,
  until: time.optional().describe('When its next attempt is due.'),
})
export type Waiting = z.output<typeof waiting>

export function isActive(status: RunStatus): boolean {
  return status === 'queued' || status === 'running'
}

/** A finding fails its run, but nothing broke: it waits for a user to repair or accept it. */
export function isFinding(code: ProblemCode): code is 'differences' | 'schema-change' {
  return code === 'differences' || code === 'schema-change'
}

const totals = z.object({
  tables: z.int(),
  tablesDone: z.int().describe('Committed, by this run or by the unfinished one before it.'),
  tablesFailed: z.int(),
  estimatedRows: z.number(),
  read: z.number(),
  written: z.number(),
  rejected: z.number(),
  skipped: z.number().optional().describe('Rows with no value for a time series to store.'),
  merged: z.number().optional().describe('Written rows that fell on the same point as another.'),
})
export type RunTotals = z.output<typeof totals>

const parameters = z
  .record(z.string().max(64), z.string().max(MAX_PARAMETER_LENGTH))
  .describe("Values that take the place of the job's own, by name.")

export const run = z.object({
  id,
  jobId: id,
  jobName: z.string(),
  version: z.int().nullable().describe('Null for a run of a draft.'),
  action: runActionSchema,
  inputs: z
    .object({ time, parameters, jobName: z.string() })
    .describe(
      'What its parameters were filled from. Start a run with this `time` and these `parameters` to repeat it.',
    ),
  trigger: runTrigger,
  backfillId: id.nullable(),
  rerunOf: id.nullable(),
  businessDate: z.string().nullable().describe('The date that the jobs which run after this one go by.'),
  priority: z.enum(PRIORITIES),
  workerGroup: z.string(),
  status: runStatus,
  waiting: waiting.nullable().describe('Why it is still queued.'),
  stopRequested: z.boolean(),
  attempt: z.int().describe('0 until a worker takes it; above 1 after a retry or a lost worker.'),
  retries: z.int().describe("How many of the job's retries it has used."),
  timedOut: z.boolean().describe("Whether an attempt outlasted the job's timeout."),
  resumed: z.boolean(),
  startedBy: z.string().nullable(),
  worker: z.string().nullable(),
  queuedAt: time,
  startedAt: time.nullable(),
  finishedAt: time.nullable(),
  totals,
  logLines: z.int().describe('Also the `seq` of the last line.'),
  logExpired: z.boolean().describe('Whether retention has removed its log.'),
  rejectedRowsExpired: z.boolean(),
  error: problem
    .nullable()
    .describe("Why the run failed: its own error, or else a failed table's, faults before findings."),
})
export type Run = z.output<typeof run>

const portFlow = z.object({
  node: z.string(),
  port: z.string(),
  rows: z.number().describe('How many have left the port, in the latest attempt.'),
  rejected: z.number().describe('Rows that the node rejected. They are counted at its first port.'),
  rate: z.number().describe('Rows a second, over the last few seconds of the run.'),
})
export type PortFlow = z.output<typeof portFlow>

const runProgress = run.extend({
  flow: z.array(portFlow).describe('Every port of the sources and transforms that rows have reached.'),
  tables: z.array(coreType<TableReport>("A table's status and counts. It replaces any with the same `index`.")),
  cursor: z.int().describe('Pass it as `since` to get only the tables that change after this reply.'),
})
/** Drop any table whose `index` is not below `totals.tables`: a later attempt may plan fewer. */
export type RunProgress = z.output<typeof runProgress>

const stretch = { startedAt: time, finishedAt: time.nullable() }
const timeline = z.object({
  attempts: z.array(
    z.object({
      number: z.int(),
      worker: z.string(),
      status: z.enum(['running', 'succeeded', 'failed', 'stopped', 'lost']),
      ...stretch,
      samples: z
        .array(z.tuple([z.number(), z.number()]))
        .describe('Milliseconds since its start, and rows read by then.'),
      tables: z.array(
        z.object({
          index: z.int(),
          name: z.string(),
          status: z.custom<TableStatus>().meta({ type: 'string' }),
          ...stretch,
        }),
      ),
    }),
  ),
})
export type RunTimeline = z.output<typeof timeline>

const logLevel = z.enum(['info', 'warn', 'error'])
const logLine = z.object({
  seq: z.int().describe('Counts from 1, without gaps.'),
  time,
  level: logLevel,
  message: localized,
})
export type LogLine = z.output<typeof logLine>

export const runOperations = {
  startRun: {
    method: 'POST',
    path: '/jobs/{id}/runs',
    summary: 'Run the current draft or a version; it is refused while the job has an active run',
    params: byId,
    body: z.strictObject({
      version: counter.optional(),
      baseRevision: counter.optional().describe('Refuse with 409 unless the current draft is at this revision.'),
      action: runActionSchema.default({ kind: 'sync' }),
      startOver: z.boolean().default(false).describe('Also load the tables that an unfinished run committed.'),
      time: givenTime.optional().describe('What time expressions count from; by default, now.'),
      parameters: parameters.optional(),
    }),
    response: run,
  },
  listRuns: {
    method: 'GET',
    path: '/runs',
    summary: 'List runs, newest first',
    query: z.strictObject({
      jobId: id.optional(),
      backfillId: id.optional(),
      status: runStatus.optional(),
      trigger: runTrigger.optional(),
      workerGroup: id.optional(),
      from: givenTime.optional().describe('Queued at or after this time.'),
      to: givenTime.optional().describe('Queued before this time.'),
      cursor: counterInUrl.optional().describe('The `nextCursor` of the page before.'),
      limit: counterInUrl.min(1).max(200).default(50),
    }),
    response: z.object({ runs: z.array(run), nextCursor: z.int().nullable() }),
  },
  getRun: {
    method: 'GET',
    path: '/runs/{id}',
    summary: 'Read a run and the progress of its tables',
    params: byId,
    query: z.strictObject({ since: counterInUrl.default(0) }),
    response: runProgress,
  },
  listRunGroups: {
    method: 'GET',
    path: '/run-groups',
    summary: 'List the worker groups that stored runs name',
    response: z.array(z.string()),
  },
  getRunTimeline: {
    method: 'GET',
    path: '/runs/{id}/timeline',
    summary: "Read a run's attempts, each with the times of its tables and the growth of its rows",
    params: byId,
    response: timeline,
  },
  rerun: {
    method: 'POST',
    path: '/runs/{id}/rerun',
    summary: 'Run the same document again, with the same parameters and scheduled time',
    params: byId,
    body: z.strictObject({
      tables: z
        .enum(['failed', 'all'])
        .describe('`failed` skips what the run committed. With `all`, a table in append mode gets its rows again.'),
    }),
    response: run,
  },
  getRunDocument: {
    method: 'GET',
    path: '/runs/{id}/document',
    summary: 'Read the document that a run is pinned to',
    params: byId,
    response: jobDocumentSchema,
  },
  listRunLogs: {
    method: 'GET',
    path: '/runs/{id}/logs',
    summary: 'Read log lines in order',
    params: byId,
    query: z.strictObject({
      after: counterInUrl.default(0).describe('A `seq`; the reply starts after it.'),
      limit: counterInUrl.min(1).max(5_000).default(1_000),
      level: logLevel.default('info').describe('The least level to include.'),
    }),
    response: z.object({ lines: z.array(logLine), more: z.boolean() }),
  },
  listRejectedRows: {
    method: 'GET',
    path: '/runs/{id}/rejected-rows',
    summary: 'Read the rows that the target could not hold',
    params: byId,
    query: z.strictObject({
      table: z.string().min(1).max(255).optional(),
      offset: counterInUrl.default(0),
      limit: counterInUrl.min(1).max(500).default(50),
    }),
    response: z.object({
      rows: z.array(coreType<RejectedRow>('`table`, `key`, `column`, `reason` and `values`.')),
      total: z.int(),
    }),
  },
  downloadRejectedRows: {
    method: 'GET',
    path: '/runs/{id}/rejected-rows.jsonl',
    summary: 'Download every rejected row as JSON Lines',
    params: byId,
    response: coreType<Response>('A file with one rejected row on each line.'),
  },
  stopRun: {
    method: 'POST',
    path: '/runs/{id}/stop',
    summary: 'Stop a queued or running run; one that has ended stays as it is',
    params: byId,
    response: run,
  },
} as const satisfies Operations
