import { checkDeadlines } from '../alerts/deadlines.ts'
import { deliverAlerts, LOOK_EVERY_MS, type SendAlert } from '../alerts/deliver.ts'
import { logFault } from '../log.ts'
import type { Studio } from '../studio.ts'
import { pause } from '../worker/pause.ts'
import { applyRetention, isTimeToSweep } from './retention.ts'
import { tallyRuns } from './tally.ts'

/** Every worker does these until the signal aborts, and the database sees that each piece is done once. */
export async function keepUp(studio: Studio, sendAlert: SendAlert, signal: AbortSignal): Promise<void> {
  async function every(milliseconds: number, doing: string, chore: () => Promise<void>): Promise<void> {
    while (!signal.aborted) {
      await chore().catch((error: unknown) => logFault(doing, error))
      await pause(milliseconds, signal)
    }
  }
  await Promise.all([
    every(LOOK_EVERY_MS, 'deliver alerts', () => deliverAlerts(studio, sendAlert, signal)),
    every(10_000, 'look for late jobs', () => checkDeadlines(studio)),
    every(15_000, 'count ended runs', () => tallyRuns(studio)),
    every(60_000, 'remove old history', async () => {
      if (await isTimeToSweep(studio)) await applyRetention(studio, signal)
    }),
  ])
}
