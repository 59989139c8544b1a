import { logFault } from '../log.ts'
import { pollInterval, tick } from '../schedules/tick.ts'
import { DEFAULT_GROUP } from '../settings.ts'
import type { Studio } from '../studio.ts'
import { claimRun, type Attempt } from './attempt.ts'
import { pause } from './pause.ts'
import type { WorkerIdentity } from './registry.ts'

/**
 * Keeps a worker's slots filled until `signal` aborts, then waits for the runs in hand. Postgres says which run is
 * next, so the order is the same on any queue backend, and a message that is lost costs at most one poll.
 */
export async function takeRuns(
  studio: Studio,
  worker: WorkerIdentity,
  execute: (attempt: Attempt) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const slots = new Set<Promise<void>>()

  async function workUntilIdle(): Promise<void> {
    while (!signal.aborted) {
      const attempt = await claimRun(studio, worker)
      if (!attempt) return
      void fillSlot()
      await execute(attempt)
      // Its end may be what other runs wait for.
      await tick(studio)
    }
  }

  function fillSlot(): Promise<void> {
    if (slots.size >= worker.concurrency) return Promise.resolve()
    const slot: Promise<void> = workUntilIdle()
      .catch((error: unknown) => logFault('take a run', error))
      .finally(() => slots.delete(slot))
    slots.add(slot)
    return slot
  }

  // A message stays in hand while its slot works, so a busy worker leaves the next ones to others.
  const consumers = [...new Set([worker.group, DEFAULT_GROUP])].map((group) =>
    studio.queues.consume('runs', group, worker.concurrency, fillSlot),
  )
  while (!signal.aborted) {
    void fillSlot()
    await pause(pollInterval(studio), signal)
  }
  await Promise.all([...consumers.map((consumer) => consumer.close()), ...slots])
}
