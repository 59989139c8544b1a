import { chmod, mkdir, stat } from 'node:fs/promises'
import { userInfo } from 'node:os'
import { join } from 'node:path'
import { lock } from 'proper-lockfile'

export const isRoot = userInfo().uid === 0

/** Shared by every clone of one user, and reachable by the unprivileged uid that Postgres runs as. */
export const SERVERS_FOLDER = process.env.PENSTOCK_SERVERS_DIR ?? `/var/tmp/penstock-servers-${userInfo().uid}`

/** Runs `work` while no other process on this machine holds the same name. A killed holder's lock expires. */
export async function exclusively<T>(name: string, work: () => Promise<T>): Promise<T> {
  await mkdir(SERVERS_FOLDER, { recursive: true })
  if ((await stat(SERVERS_FOLDER)).uid !== userInfo().uid) {
    throw new Error(`${SERVERS_FOLDER} belongs to another user. Set PENSTOCK_SERVERS_DIR to a folder of your own.`)
  }
  await chmod(SERVERS_FOLDER, 0o755)
  const release = await lock(join(SERVERS_FOLDER, name), {
    realpath: false,
    stale: 20_000,
    update: 2000,
    retries: { retries: 9000, factor: 1, minTimeout: 100 },
  })
  try {
    return await work()
  } finally {
    await release()
  }
}
