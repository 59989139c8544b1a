import { randomUUID } from 'node:crypto'
import { hostname } from 'node:os'
import { PenstockError, say } from '@penstock/core'
import { answerInspection, dropAbandonedInspections, type Inspect } from '../connections/inspections.ts'
import { logFault } from '../log.ts'
import { resendQueuedRuns, settleLapsedRuns } from '../runs/recovery.ts'
import type { Studio } from '../studio.ts'
import { claimRun } from './attempt.ts'
import { executeRun, type RunJob } from './execute-run.ts'
import { pause } from './pause.ts'
import { forgetLostWorkers, sendHeartbeat, signOff } from './registry.ts'

export interface WorkerOptions {
  readonly group: string
  readonly runJob: RunJob
  readonly inspect: Inspect
  /** Aborting stops the runs in hand, records them as stopped, and ends the worker. */
  readonly signal: AbortSignal
  readonly onReady?: (name: string) => void
}

const INSPECTIONS_AT_ONCE = 16
/** Each holds one of the four threads that Node also needs for files and names. */
const PREVIEWS_AT_ONCE = 2
const MAX_CHORE_INTERVAL_MS = 5_000

function checkGroup(group: string): void {
  if (/^[\p{L}\p{N}_-]{1,40}$/u.test(group)) return
  throw new PenstockError(
    'invalid',
    say('That is not a valid name for a worker group.', 'Worker 分组名称无效。'),
    say('Use up to 40 letters, digits, "-" and "_".', '请使用不超过 40 个字母、数字、“-”或“_”。'),
  )
}

/** Serves the runs and inspections of one group. Resolves after a clean stop. */
export async function serveQueues(
  studio: Studio,
  { group, runJob, inspect, signal, onReady }: WorkerOptions,
): Promise<void> {
  checkGroup(group)
  const { concurrency, leaseMs } = studio.settings
  const worker = { id: randomUUID(), name: `${hostname()}:${process.pid}`, group, concurrency }

  async function repeat(doing: string, chore: () => Promise<void>): Promise<void> {
    while (!signal.aborted) {
      await chore().catch((error: unknown) => logFault(doing, error))
      await pause(Math.min(leaseMs / 4, MAX_CHORE_INTERVAL_MS), signal)
    }
  }

  await sendHeartbeat(studio, worker)
  const answer = (id: string): Promise<void> => answerInspection(studio, inspect, id, signal)
  const consumers = [
    studio.queues.consume('inspections', group, INSPECTIONS_AT_ONCE, answer),
    studio.queues.consume('previews', group, PREVIEWS_AT_ONCE, answer),
    studio.queues.consume('runs', group, concurrency, async (id) => {
      const attempt = signal.aborted ? undefined : await claimRun(studio, id, worker)
      if (attempt) await executeRun(studio, attempt, runJob, signal)
    }),
  ]
  onReady?.(worker.name)

  await Promise.all([
    repeat('send a heartbeat', () => sendHeartbeat(studio, worker)),
    repeat('recover runs', async () => {
      await settleLapsedRuns(studio)
      await resendQueuedRuns(studio, group)
      await forgetLostWorkers(studio)
      await dropAbandonedInspections(studio)
    }),
  ])
  await signOff(studio, worker).catch((error: unknown) => logFault('sign off', error))
  await Promise.all(consumers.map((consumer) => consumer.close()))
}
