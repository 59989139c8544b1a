import * as z from 'zod'
import { id, time, type Operations } from './operation.ts'
import { run } from './runs.ts'

const activity = z.object({ succeeded: z.int(), failed: z.int(), stopped: z.int(), rowsWritten: z.number() })

const lateJob = z.object({
  jobId: id,
  jobName: z.string(),
  reason: z.enum(['deadline', 'not-fired', 'timeout', 'waiting']),
  since: time,
  runId: id.nullable(),
})
export type LateJob = z.output<typeof lateJob>

const overview = z.object({
  counts: z.object({
    connections: z.int(),
    jobs: z.int(),
    activeRuns: z.int(),
    running: z.int(),
    failing: z.int(),
    late: z.int(),
    undeliveredAlerts: z.int(),
    workersOnline: z.int(),
  }),
  last24Hours: activity,
  hours: z.array(activity.extend({ start: time })).describe('The last 24 hours, to the quarter hour, oldest first.'),
  days: z.array(activity.extend({ date: z.iso.date() })).describe('The last 14 days in `timeZone`, oldest first.'),
  recentRuns: z.array(run),
  runningRuns: z.array(run),
  failingRuns: z.array(run).describe('The failed run of each job that has not succeeded since.'),
  lateJobs: z.array(lateJob),
})
export type Overview = z.output<typeof overview>

const sampleData = z.object({ jobId: id, sourceConnectionId: id, targetConnectionId: id })
export type SampleData = z.output<typeof sampleData>

export const studioOperations = {
  getOverview: {
    method: 'GET',
    path: '/overview',
    summary: 'Counts, rows moved, and recent and failing runs',
    query: z.strictObject({ timeZone: z.string().max(100).default('UTC') }),
    response: overview,
  },
  createSampleData: {
    method: 'POST',
    path: '/sample-data',
    summary: 'Make a sample source, an empty target, their connections and a job; whatever exists is kept',
    body: z.strictObject({
      locale: z.enum(['en', 'zh']).default('en').describe('The language of the names.'),
      timeZone: z.string().max(100).optional(),
    }),
    response: sampleData,
  },
} as const satisfies Operations
