import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/** Root's home is closed to the unprivileged user that embedded Postgres must run as. */
export function defaultDataDir(): string {
  const chosen = process.env['PENSTOCK_DATA_DIR']
  if (chosen) return resolve(chosen)
  return process.getuid?.() === 0 ? '/var/lib/penstock' : join(homedir(), '.penstock')
}
