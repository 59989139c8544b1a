import { randomBytes } from 'node:crypto'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { hasCode, PenstockError, say } from '@penstock/core'
import {
  checkKey,
  forgetSecretsOfLostKey,
  openStudio,
  prepareServers,
  readSettings,
  type Environment,
  type Studio,
} from '@penstock/studio'
import { readPrivateFile, writePrivateFile } from './data-folder.ts'
import { embeddedDatabaseUrl } from './embedded-postgres.ts'
import { installedPath } from './installed-path.ts'

const KEY_FILE = 'secret.key'

/** The process's variables, with the database and the key filled in from the data folder. */
export function studioEnvironment(dataDir: string): Environment {
  return {
    ...process.env,
    PENSTOCK_DATA_DIR: dataDir,
    DATABASE_URL: process.env.DATABASE_URL || embeddedDatabaseUrl(dataDir),
    PENSTOCK_SECRET_KEY: process.env.PENSTOCK_SECRET_KEY?.trim() || readPrivateFile(dataDir, KEY_FILE),
  }
}

async function open(environment: Environment, running: AsyncDisposableStack): Promise<Studio> {
  const settings = readSettings(environment)
  await prepareServers(settings, installedPath('prisma', 'migrations'))
  return running.use(openStudio(settings))
}

/** For `penstock start`, which makes the key when there is none. */
export async function connectAsOwner(dataDir: string, running: AsyncDisposableStack): Promise<Studio> {
  const isNewKey = !studioEnvironment(dataDir).PENSTOCK_SECRET_KEY
  if (isNewKey) writePrivateFile(dataDir, KEY_FILE, randomBytes(32).toString('hex'))
  const studio = await open(studioEnvironment(dataDir), running)
  if (process.env.PENSTOCK_FORGET_SECRETS === '1') await forgetSecretsOfLostKey(studio)
  try {
    await checkKey(studio)
  } catch (error) {
    // The database has a key already, and the new one must not be mistaken for it.
    if (isNewKey && hasCode(error, 'invalid')) rmSync(join(dataDir, KEY_FILE))
    throw error
  }
  return studio
}

/** For `penstock worker`, which joins a studio that exists. */
export async function connectAsWorker(dataDir: string, running: AsyncDisposableStack): Promise<Studio> {
  const environment = studioEnvironment(dataDir)
  if (!environment.DATABASE_URL || !environment.PENSTOCK_SECRET_KEY) {
    throw new PenstockError(
      'invalid',
      say(
        `The worker found no studio to join in ${dataDir}.`,
        `Worker 在 ${dataDir} 中没有找到可加入的 Penstock 服务。`,
      ),
      say(
        "Give --data-dir the folder of a running `penstock start`, or set the studio's DATABASE_URL and PENSTOCK_SECRET_KEY.",
        '请用 --data-dir 指定正在运行的 `penstock start` 的数据目录，或设置该服务的 DATABASE_URL 和 PENSTOCK_SECRET_KEY。',
      ),
    )
  }
  const studio = await open(environment, running)
  await checkKey(studio)
  return studio
}
