import { isTimeZone } from '@penstock/core'
import * as z from 'zod'
import { byId, counter, counterInUrl, done, givenTime, id, plainText, time, type Operations } from './operation.ts'
import { run, runStatus, runTrigger } from './runs.ts'

export const OVERLAP_POLICIES = ['wait', 'skip', 'replace'] as const
export const MISSED_POLICIES = ['all', 'latest', 'skip'] as const
/** Of one job's scheduled runs. It also bounds how many missed firings are caught up. */
export const MAX_WAITING_RUNS = 50
export const MAX_UPSTREAM_JOBS = 50
export const MAX_BACKFILL_RUNS = 1_000
export const MAX_BACKFILL_PARALLELISM = 16
export const LAST_RUNS_SHOWN = 10

const scheduleSettings = z.strictObject({
  cron: plainText
    .trim()
    .min(1)
    .max(500)
    .nullable()
    .default(null)
    .describe("Five fields, or Quartz's six or seven. Null runs the job whenever those of `after` have succeeded."),
  timeZone: z
    .string()
    .refine(isTimeZone, { error: 'use a zone name such as UTC or Asia/Shanghai' })
    .optional()
    .describe("The zone that `cron` is read in; by default, the job's."),
  startAt: givenTime.nullable().default(null),
  endAt: givenTime.nullable().default(null),
  version: counter.nullable().default(null).describe('Null follows the latest submitted version.'),
  overlap: z
    .enum(OVERLAP_POLICIES)
    .default('wait')
    .describe('What a firing does while the job has an active run: queue behind it, not run, or stop it.'),
  missed: z
    .enum(MISSED_POLICIES)
    .default('all')
    .describe(`Which firings run after no worker was up: the last ${MAX_WAITING_RUNS}, the last one, or none.`),
  after: z
    .array(id)
    .max(MAX_UPSTREAM_JOBS)
    .default([])
    .describe('Jobs that must first succeed for the same business date.'),
  enabled: z.boolean().optional().describe('By default it stays as it is, and a new schedule is off.'),
})

const schedule = z.object({
  enabled: z.boolean(),
  cron: z.string().nullable(),
  timeZone: z.string(),
  startAt: time.nullable(),
  endAt: time.nullable(),
  version: z.int().nullable(),
  overlap: z.enum(OVERLAP_POLICIES),
  missed: z.enum(MISSED_POLICIES),
  after: z.array(id),
  nextAt: time.nullable().describe('Null when it is off, has ended or has no `cron`.'),
})
export type Schedule = z.output<typeof schedule>

const scheduledJob = z.object({
  jobId: id,
  jobName: z.string(),
  latestVersion: z.int(),
  schedule: schedule.nullable(),
  lastRuns: z
    .array(z.object({ id, status: runStatus, trigger: runTrigger, time, finishedAt: time.nullable() }))
    .describe(`The last ${LAST_RUNS_SHOWN} runs of its versions, newest first, apart from backfills.`),
  activeBackfills: z.int(),
})
export type ScheduledJob = z.output<typeof scheduledJob>

const backfillSettings = z.strictObject({
  from: givenTime,
  to: givenTime.describe('Included, as `from` is. A time in the future counts as now.'),
  parallelism: z.int().min(1).max(MAX_BACKFILL_PARALLELISM).default(1).describe('Runs of one job at once.'),
  order: z.enum(['oldest-first', 'newest-first']).default('oldest-first'),
  withDependents: z.boolean().default(false).describe('Also backfill every job that runs after this one.'),
})

const backfillPlan = z.object({
  jobs: z.array(
    z.object({
      jobId: id,
      jobName: z.string(),
      version: z.int(),
      timeZone: z.string().describe("The job's."),
      runs: z.array(
        z.object({
          time,
          reload: z.object({ from: time, through: time }).nullable().describe("An incremental job's range of cursors."),
        }),
      ),
    }),
  ),
})
export type BackfillPlan = z.output<typeof backfillPlan>

const backfill = z.object({
  id,
  jobId: id,
  jobName: z.string(),
  from: time,
  to: time,
  parallelism: z.int(),
  status: z.enum(['running', 'succeeded', 'failed', 'stopped']),
  runs: z.record(runStatus, z.int()).describe('How many of its runs have each status.'),
  startedBy: z.string(),
  createdAt: time,
})
export type Backfill = z.output<typeof backfill>

export const scheduleOperations = {
  listSchedules: {
    method: 'GET',
    path: '/schedules',
    summary: 'List the submitted jobs by name, each with its schedule and last runs',
    response: z.array(scheduledJob),
  },
  getSchedule: {
    method: 'GET',
    path: '/jobs/{id}/schedule',
    summary: "Read a submitted job's schedule and last runs",
    params: byId,
    response: scheduledJob,
  },
  saveSchedule: {
    method: 'PUT',
    path: '/jobs/{id}/schedule',
    summary: "Set a submitted job's schedule; a cycle of dependencies is refused with 409",
    params: byId,
    body: scheduleSettings,
    response: scheduledJob,
  },
  switchSchedule: {
    method: 'PATCH',
    path: '/jobs/{id}/schedule',
    summary: 'Switch a schedule on or off; it next fires at its first time after now',
    params: byId,
    body: z.strictObject({ enabled: z.boolean() }),
    response: scheduledJob,
  },
  deleteSchedule: {
    method: 'DELETE',
    path: '/jobs/{id}/schedule',
    summary: 'Remove a schedule; the runs that it made stay',
    params: byId,
    response: done,
  },
  runNow: {
    method: 'POST',
    path: '/jobs/{id}/schedule/run',
    summary: 'Run the version that the schedule would, without waiting for other jobs',
    params: byId,
    response: run,
  },
  planBackfill: {
    method: 'POST',
    path: '/jobs/{id}/backfills/plan',
    summary: 'List the runs that a backfill would make',
    params: byId,
    body: backfillSettings,
    response: backfillPlan,
  },
  startBackfill: {
    method: 'POST',
    path: '/jobs/{id}/backfills',
    summary: 'Run a job for each firing in a range, or for each day if it has no cron',
    params: byId,
    body: backfillSettings,
    response: backfill,
  },
  listBackfills: {
    method: 'GET',
    path: '/backfills',
    summary: 'List backfills, newest first',
    query: z.strictObject({ jobId: id.optional(), limit: counterInUrl.min(1).max(200).default(20) }),
    response: z.array(backfill),
  },
  getBackfill: { method: 'GET', path: '/backfills/{id}', summary: 'Read a backfill', params: byId, response: backfill },
  stopBackfill: {
    method: 'POST',
    path: '/backfills/{id}/stop',
    summary: "Stop a backfill's queued and running runs",
    params: byId,
    response: backfill,
  },
} as const satisfies Operations
