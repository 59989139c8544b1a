import { SERVER_NAMES, sharedServer } from './catalog.ts'
import { removeAbandonedServers } from './private-server.ts'

/** Runs `work`, then ends the shared servers that were not running before it. */
export async function leavingServersAsFound<T>(work: () => Promise<T>): Promise<T> {
  const idle = SERVER_NAMES.map(sharedServer).filter((server) => !server.pid)
  try {
    return await work()
  } finally {
    await Promise.all(idle.map((server) => server.down()))
    await removeAbandonedServers()
  }
}
