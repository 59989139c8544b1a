import { randomUUID } from 'node:crypto'
import { hostname } from 'node:os'
import { PenstockError, say, WORKER_GROUP_NAME } from '@penstock/core'
import type { SendAlert } from '../alerts/deliver.ts'
import { answerInspection, dropAbandonedInspections, type Inspect } from '../connections/inspections.ts'
import { logFault } from '../log.ts'
import { deployed } from '../pool/deploy.ts'
import { executeTask, type RunTask } from '../pool/execute-task.ts'
import { diskOf } from '../pool/local-files.ts'
import { takeTasks } from '../pool/take-tasks.ts'
import { settleOrphanTasks } from '../pool/task-rows.ts'
import { settleLapsedRuns } from '../runs/recovery.ts'
import { keepSchedules } from '../schedules/tick.ts'
import type { Studio } from '../studio.ts'
import { keepUp } from '../upkeep/chores.ts'
import type { Attempt } from './attempt.ts'
import { executeRun, type RunJob } from './execute-run.ts'
import { heartbeatOf } from './heartbeat.ts'
import { pause } from './pause.ts'
import { forgetLostWorkers, signOff } from './registry.ts'
import { takeRuns } from './take-runs.ts'

export interface WorkerOptions {
  readonly group: string
  readonly runJob: RunJob
  readonly runTask: RunTask
  readonly inspect: Inspect
  readonly sendAlert: SendAlert
  /** Aborting stops the runs in hand, records them as stopped, and ends the worker. */
  readonly signal: AbortSignal
  /** Aborted by the caller or for the API, it has the worker take nothing new, and end once its work has. */
  readonly drain?: AbortController
  readonly onReady?: (name: string) => void
}

const INSPECTIONS_AT_ONCE = 16
/** Each holds one of the four threads that Node also needs for files and names. */
const PREVIEWS_AT_ONCE = 2
const MAX_HEARTBEAT_INTERVAL_MS = 1_000
const MAX_CHORE_INTERVAL_MS = 5_000

function checkGroup(group: string): void {
  if (WORKER_GROUP_NAME.test(group)) return
  throw new PenstockError(
    'invalid',
    say('That is not a valid name for a worker group.', 'Worker 分组名称无效。'),
    say('Use up to 40 letters, digits, "-" and "_".', '请使用不超过 40 个字母、数字、“-”或“_”。'),
  )
}

/** Serves the runs, tasks and inspections of one group. Resolves after a clean stop, or once it has drained. */
export async function serveQueues(
  studio: Studio,
  { group, runJob, runTask, inspect, sendAlert, signal, drain = new AbortController(), onReady }: WorkerOptions,
): Promise<void> {
  checkGroup(group)
  const { concurrency, taskSlots, leaseMs, fileAccess } = studio.settings
  const name = `${hostname()}:${process.pid}`
  const worker = { id: randomUUID(), name, group, concurrency, taskSlots, disk: await diskOf(fileAccess) }
  const drained = new AbortController()
  const leaving = AbortSignal.any([signal, drained.signal])

  async function repeat(doing: string, mostPause: number, chore: () => Promise<void>): Promise<void> {
    while (!leaving.aborted) {
      await chore().catch((error: unknown) => logFault(doing, error))
      await pause(Math.min(leaseMs / 4, mostPause), leaving)
    }
  }

  /** Tasks are taken for as long as there are runs, which may have no other worker for theirs. */
  async function work(): Promise<void> {
    const runsEnded = new AbortController()
    const run = (attempt: Attempt): Promise<void> =>
      executeRun(studio, attempt, deployed(studio, worker, attempt, runJob), signal)
    const task = (id: string): Promise<void> => executeTask(studio, worker, id, runTask, signal)
    await Promise.all([
      takeRuns(studio, worker, run, AbortSignal.any([signal, drain.signal])).finally(() => runsEnded.abort()),
      takeTasks(studio, worker, task, AbortSignal.any([signal, runsEnded.signal])),
    ])
    drained.abort()
  }

  const heartbeat = heartbeatOf(studio, worker, drain)
  await heartbeat()
  const answer = (id: string): Promise<void> => answerInspection(studio, inspect, id, signal)
  const consumers = [
    studio.queues.consume('inspections', group, INSPECTIONS_AT_ONCE, answer),
    studio.queues.consume('previews', group, PREVIEWS_AT_ONCE, answer),
  ]
  const working = work()
  onReady?.(name)

  await Promise.all([
    keepUp(studio, sendAlert, leaving),
    repeat('send a heartbeat', MAX_HEARTBEAT_INTERVAL_MS, heartbeat),
    keepSchedules(studio, leaving),
    repeat('recover runs', MAX_CHORE_INTERVAL_MS, async () => {
      await settleLapsedRuns(studio)
      await settleOrphanTasks(studio)
      await dropAbandonedInspections(studio)
      await forgetLostWorkers(studio)
    }),
  ])
  await signOff(studio, worker).catch((error: unknown) => logFault('sign off', error))
  await Promise.all([working, ...consumers.map((consumer) => consumer.close())])
}
