import { logFault } from '../log.ts'
import { changeQueue, releaseRuns, wakeWorkers } from '../runs/turns.ts'
import type { Studio } from '../studio.ts'
import { pause } from '../worker/pause.ts'
import { fireDependents } from './dependents.ts'
import { fireDueSchedules } from './due.ts'
import { databaseTime } from './timetable.ts'

const MOST_POLL_MS = 1_000
/** A timer may ring a little early. */
const MARGIN_MS = 5

export function pollInterval({ settings }: Studio): number {
  return Math.min(settings.leaseMs / 4, MOST_POLL_MS)
}

/** Spares an idle studio the lock. */
async function hasWork({ db }: Studio, now: number | undefined): Promise<boolean> {
  const [{ any }] = await db.$queryRaw<[{ any: boolean }]>`
    SELECT EXISTS (SELECT FROM "Schedule" WHERE "nextAt" <= coalesce(${now === undefined ? null : new Date(now)}, now()))
      OR EXISTS (SELECT FROM "Run" WHERE status = 'queued' AND held)
      OR EXISTS (SELECT FROM "Run" WHERE "wakesDependents") AS any`
  return any
}

/**
 * Fires what is due, and gives held runs their turn. Any number of processes may tick: they take turns, and a firing's
 * run is made in the transaction that moves its schedule on. `now` is by default the database's.
 */
export async function tick(studio: Studio, now?: number): Promise<void> {
  if (!(await hasWork(studio, now))) return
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
    await pause(interval - (Date.now() % interval) + MARGIN_MS, signal)
  }
}
