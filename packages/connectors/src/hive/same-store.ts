// A `file:` location is on HiveServer2's disk, which need not be ours, and the NameNodes given may be another cluster's.
import { randomBytes } from 'node:crypto'
import { posix } from 'node:path'
import { hasCode, PenstockError, say } from '@penstock/core'
import type { Location } from '../file-tables/host.ts'
import { childOf } from '../storage/paths.ts'
import type { HiveServer } from './server.ts'
import { LOCAL, locationOf, S3, type Stores } from './stores.ts'
import { literal } from './text.ts'

function elsewhere({ store, path }: Location): PenstockError {
  if (store === LOCAL) {
    return new PenstockError(
      'invalid',
      say(
        `${path} is on HiveServer2’s own disk, and this machine does not share it.`,
        `${path} 位于 HiveServer2 自己的磁盘上，本机无法访问。`,
      ),
      say(
        'Give the database a location in HDFS or S3, or mount that folder at the same path on this machine.',
        '请将该库的位置设在 HDFS 或 S3 上，或将该目录以相同路径挂载到本机。',
      ),
    )
  }
  return new PenstockError(
    'invalid',
    say(
      `The HDFS that this connection reaches is not the one that holds ${store}${path}.`,
      `此连接访问的 HDFS 不是保存 ${store}${path} 的那个集群。`,
    ),
    say('Give the connection the NameNodes of Hive’s cluster.', '请为此连接填写 Hive 所在集群的 NameNode。'),
  )
}

export class SameStore {
  private readonly server: HiveServer
  private readonly stores: Stores
  private readonly checks = new Map<string, Promise<void>>()

  constructor(server: HiveServer, stores: Stores) {
    this.server = server
    this.stores = stores
  }

  /** Fails unless Hive and this machine mean the same folder by `url`. One answer serves the folders beside it. */
  async confirm(url: string, use: 'read' | 'write'): Promise<void> {
    const location = locationOf(url)
    const obstacle = await this.stores.obstacle(location)
    if (obstacle) throw obstacle
    // A bucket's name is the same everywhere.
    if (location.store === S3) return
    const byMark = location.store === LOCAL || use === 'write'
    const key = `${location.store} ${posix.dirname(location.path)} ${byMark}`
    const check = this.checks.get(key) ?? (byMark ? this.seesMark(url, location) : this.seesFolder(location))
    this.checks.set(key, check)
    await check.catch((error: unknown) => {
      this.checks.delete(key)
      throw error
    })
  }

  private async exists({ store, path }: Location): Promise<boolean> {
    return (await this.stores.storageOf(store).list(path)) !== undefined
  }

  private async seesFolder(location: Location): Promise<void> {
    if (!(await this.exists(location))) throw elsewhere(location)
  }

  /** Has Hive make a hidden folder there, for a temporary table. It goes with the session, even if we are killed. */
  private async seesMark(url: string, location: Location): Promise<void> {
    const name = `penstock_${randomBytes(8).toString('hex')}`
    const table = this.server.table(name)
    await this.server.use(async (session) => {
      try {
        await session.execute(`CREATE TEMPORARY TABLE ${table} (a int) LOCATION ${literal(childOf(url, `.${name}`))}`)
      } catch (error) {
        // Users of a cluster often may not create tables, and there its name is evidence enough.
        if (location.store === LOCAL || !hasCode(error, 'denied', 'server', 'query')) throw error
        return this.seesFolder(location)
      }
      const seen = this.exists({ ...location, path: childOf(location.path, `.${name}`) })
      if (!(await seen.finally(() => session.execute(`DROP TABLE ${table} PURGE`)))) throw elsewhere(location)
    })
  }
}
