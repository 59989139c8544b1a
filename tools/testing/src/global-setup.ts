import { DEFAULT_SERVERS } from '@penstock/servers'
import { runningServer } from './servers.ts'

/** Starts the servers side by side and leaves them running. One that fails is reported by the suites that need it. */
export async function setup(): Promise<void> {
  await Promise.allSettled(DEFAULT_SERVERS.map(runningServer))
}
