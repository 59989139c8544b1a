import { PenstockError } from '@penstock/core'
import { logFault } from '../log.ts'
import type { Studio } from '../studio.ts'
import { pause } from './pause.ts'

const RETRY_MS = 200

/**
 * Rides out a restart of the studio's database. `call` must be safe to repeat. It gives up well after a lease, by
 * when whoever held one has let go, so that an outage ends in another attempt rather than in a failed run.
 */
export async function patiently<Result>(
  { settings }: Studio,
  call: (isRepeat: boolean) => Promise<Result>,
): Promise<Result> {
  const deadline = performance.now() + settings.leaseMs * 1.5
  for (let isRepeat = false; ; isRepeat = true) {
    try {
      return await call(isRepeat)
    } catch (error) {
      if (error instanceof PenstockError || performance.now() > deadline) throw error
      logFault('reach the database', error)
      await pause(RETRY_MS)
    }
  }
}
