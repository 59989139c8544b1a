import { SERVER_NAMES, sharedServer, type ServerName } from './catalog.ts'
import { removeAbandonedServers } from './private-server.ts'

/** Runs `work`, then ends those of its shared servers that were not running before it. */
export async function leavingServersAsFound<T>(
  work: () => Promise<T>,
  names: readonly ServerName[] = SERVER_NAMES,
): Promise<T> {
  const idle = names.map(sharedServer).filter((server) => !server.pid)
  try {
    return await work()
  } finally {
    await Promise.all(idle.map((server) => server.down()))
    await removeAbandonedServers()
  }
}
