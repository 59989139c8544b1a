import * as z from 'zod'
import { byId, id, time, type Operations } from './operation.ts'

const worker = z.object({
  id,
  name: z.string().describe('Host name and process id.'),
  group: z.string(),
  online: z.boolean(),
  draining: z.boolean().describe('It takes nothing new, and exits once its runs and tasks have ended.'),
  disk: z.string().describe('The same for workers that see the same local files.'),
  concurrency: z.int().describe('Runs that it takes at once.'),
  activeRuns: z.int(),
  taskSlots: z.int().describe('Tasks of pool runs that it takes at once, besides its runs.'),
  activeTasks: z.int(),
  cpuPercent: z.int().describe('Of one core, since its last heartbeat.'),
  memoryMb: z.int().describe('Resident, in MiB.'),
  startedAt: time,
  heartbeatAt: time,
})
export type WorkerInfo = z.output<typeof worker>

const runTask = z.object({
  id,
  table: z.int().describe("The `index` of the table's report."),
  number: z.int().describe("Its place among the table's splits, from 0."),
  of: z.int(),
  runAttempt: z.int(),
  attempt: z.int().describe("From 1. A split that is done again within one of the run's attempts is another task."),
  status: z.enum(['queued', 'running', 'done', 'failed', 'stopped']),
  worker: z.string().nullable(),
  read: z.number(),
  queuedAt: time,
  startedAt: time.nullable(),
  finishedAt: time.nullable(),
})
export type RunTask = z.output<typeof runTask>

export const workerOperations = {
  listWorkers: { method: 'GET', path: '/workers', summary: 'List workers', response: z.array(worker) },
  drainWorker: {
    method: 'POST',
    path: '/workers/{id}/drain',
    summary: 'Have a worker finish what it holds, take nothing new, and exit',
    params: byId,
    response: worker,
  },
  listRunTasks: {
    method: 'GET',
    path: '/runs/{id}/tasks',
    summary: 'The first 10,000 tasks of a run that is spread over the pool, with their workers and times',
    params: byId,
    response: z.array(runTask),
  },
} as const satisfies Operations
