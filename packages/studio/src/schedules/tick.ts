import { logFault } from '../log.ts'
import { changeQueue, releaseRuns, wakeWorkers } from '../runs/turns.ts'
import type { Studio } from '../studio.ts'
import { pause } from '../worker/pause.ts'
import { pollInterval } from '../worker/take-runs.ts'
import { fireDependents } from './dependents.ts'
import { fireDueSchedules } from './due.ts'
import { databaseTime } from './timetable.ts'

/**
 * Fires what is due, and gives held runs their turn. Any number of processes may tick: they take turns, and a firing's
 * run is made in the transaction that moves its schedule on. `now` is by default the database's.
 */
export async function tick(studio: Studio, now?: number): Promise<void> {
  const released = await changeQueue(studio, async (tx) => {
    await fireDueSchedules(tx, now ?? (await databaseTime(tx)))
    await fireDependents(tx)
    return releaseRuns(tx)
  })
  await wakeWorkers(studio, released)
}

/** Every worker runs this, so schedules fire while any one is up. */
export async function keepSchedules(studio: Studio, signal: AbortSignal): Promise<void> {
  const interval = pollInterval(studio)
  while (!signal.aborted) {
    await tick(studio).catch((error: unknown) => logFault('fire schedules', error))
    // Firings fall on whole seconds.
    await pause(interval - (Date.now() % interval), signal)
  }
}
