import { runningServer } from './servers.ts'

/**
 * Starts the databases side by side and leaves them running. One that fails is reported by the suites that need it.
 * The servers that are slow to start are left to those suites.
 */
export async function setup(): Promise<void> {
  await Promise.allSettled((['mariadb', 'mysql', 'postgres', 'redis'] as const).map(runningServer))
}
