import { mkdir } from 'node:fs/promises'
import { PenstockError, say } from '@penstock/core'
import { runMigrations } from 'bullmq'
import { Redis } from 'ioredis'
import { CONNECT_TIMEOUT_MS, withSession } from './database/database.ts'
import { migrate } from './database/migrate.ts'
import { logFault, reasonOf } from './log.ts'
import type { Settings } from './settings.ts'

async function preparePostgres({ databaseUrl, redisUrl }: Settings, migrationsDir: string): Promise<void> {
  try {
    await withSession({ connectionString: databaseUrl }, async (client) => {
      await migrate(client, migrationsDir)
      if (!redisUrl) await runMigrations(client)
    })
  } catch (error) {
    if (error instanceof PenstockError) throw error
    throw new PenstockError(
      'unreachable',
      say(
        `Could not use the studio's database: ${reasonOf(error)}.`,
        `无法使用 Penstock 的数据库：${reasonOf(error)}。`,
      ),
      say(
        'Check that DATABASE_URL names a running Postgres and a database that its user owns. Without DATABASE_URL, `penstock start` must be running on the same data folder.',
        '请确认 DATABASE_URL 指向正在运行的 Postgres，且其用户是该库的所有者。未设置 DATABASE_URL 时，需要先在同一数据目录上运行 `penstock start`。',
      ),
    )
  }
}

async function checkRedis(url: string): Promise<void> {
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null, commandTimeout: CONNECT_TIMEOUT_MS })
  let cause: unknown // The call itself only learns that the connection closed.
  redis.on('error', (error) => (cause ??= error))
  try {
    await redis.ping()
  } catch (error) {
    const reason = reasonOf(cause ?? error)
    throw new PenstockError(
      'unreachable',
      say(`Could not use Redis: ${reason}.`, `无法使用 Redis：${reason}。`),
      say(
        'Check REDIS_URL, or unset it to keep the queues in Postgres.',
        '请检查 REDIS_URL，或取消该变量以改用 Postgres 存放队列。',
      ),
    )
  } finally {
    redis.disconnect()
  }
}

/** Brings the database and the queues up to date, or says why they cannot be used. */
export async function prepareServers(settings: Settings, migrationsDir: string): Promise<void> {
  await preparePostgres(settings, migrationsDir)
  if (settings.redisUrl) await checkRedis(settings.redisUrl)
  for (const root of settings.fileAccess.roots)
    await mkdir(root, { recursive: true, mode: 0o700 }).catch((error: unknown) => logFault(`create ${root}`, error))
}
