import { randomBytes, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { PenstockError, say } from '@penstock/core'
import { reasonOf, withSession } from '@penstock/studio'
import { readPrivateFile, writePrivateFile } from './data-folder.ts'
import { tryPort } from './ports.ts'
import { postgresBinaries } from './postgres-binaries.ts'
import { giveToPostgres, logOf, spawnPostgres } from './postgres-user.ts'
import { Supervised } from './supervised.ts'

const HOST = '127.0.0.1'
const NAME = 'penstock'
const URL_FILE = 'postgres.url'
const STARTING_UP = '57P03'
const STOP_WITHIN_MS = 60_000
const INITDB_FLAGS = [
  '-A',
  'scram-sha-256',
  '-E',
  'UTF8',
  '--locale=C',
  '--locale-provider=builtin',
  '--builtin-locale=C.UTF-8',
]

/** The embedded server's URL as of its last start; undefined before the first. */
export function embeddedDatabaseUrl(dataDir: string): string | undefined {
  return readPrivateFile(dataDir, URL_FILE)
}

function failedToStart(home: string, how: string): PenstockError {
  const log = logOf(home)
  const lines = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').slice(-3) : []
  const detail = [how, ...lines].join('\n  ')
  return new PenstockError(
    'server',
    say(`The embedded Postgres did not start: ${detail}\n`, `内置 Postgres 启动失败：${detail}\n`),
    say(
      `See ${log}. To use a server of your own, set DATABASE_URL.`,
      `详见 ${log}。如需使用自己的服务器，请设置 DATABASE_URL。`,
    ),
  )
}

/** Runs one statement in the server's maintenance database, and says whether it gave a row. */
function ask(url: URL, sql: string, values: string[] = []): Promise<boolean> {
  const connectionString = new URL('/postgres?sslmode=disable', url).href
  return withSession({ connectionString }, async (client) => (await client.query(sql, values)).rows.length > 0)
}

/** The cluster gets its name only when it is whole, so an interrupted first start can be repeated. */
async function createCluster(bin: string, home: string, password: string): Promise<void> {
  const passwordFile = join(home, 'password')
  rmSync(join(home, 'new'), { recursive: true, force: true })
  writeFileSync(passwordFile, password, { mode: 0o600 })
  giveToPostgres(passwordFile)
  try {
    const initdb = spawnPostgres(join(bin, 'initdb'), home, (at) => [
      '-D',
      join(at, 'new'),
      '-U',
      NAME,
      `--pwfile=${join(at, 'password')}`,
      ...INITDB_FLAGS,
    ])
    const [code] = (await once(initdb, 'exit')) as [number | null]
    if (code !== 0) throw failedToStart(home, 'initdb failed')
  } finally {
    rmSync(passwordFile)
  }
  renameSync(join(home, 'new'), join(home, 'data'))
}

/** Stops the server that a killed studio left running. */
async function stopOrphan(home: string, url: URL): Promise<void> {
  const pidFile = join(home, 'data', 'postmaster.pid')
  if (!existsSync(pidFile)) return
  const pid = Number.parseInt(readFileSync(pidFile, 'utf8'))
  // The id may be stale, or copied with the folder. Only a server that sees this new file is serving this folder.
  const marker = `orphan-check-${randomUUID()}`
  writeFileSync(join(home, 'data', marker), '')
  const isOurs = await ask(url, 'SELECT pg_stat_file($1)', [marker]).catch(() => false)
  rmSync(join(home, 'data', marker))
  if (!isOurs) return
  process.kill(pid, 'SIGINT')
  for (const start = performance.now(); existsSync(pidFile) && performance.now() - start < STOP_WITHIN_MS;)
    await sleep(25)
}

/** Keeps the password, and the port too while it is free, so that a worker beside the studio outlives a restart. */
async function chooseUrl(dataDir: string, home: string): Promise<URL> {
  const saved = embeddedDatabaseUrl(dataDir)
  if (!saved && existsSync(join(home, 'data'))) {
    const path = join(dataDir, URL_FILE)
    throw new PenstockError(
      'not-found',
      say(
        `${path} is missing; it holds the password of the embedded Postgres.`,
        `缺少 ${path}，其中保存着内置 Postgres 的密码。`,
      ),
      say('Restore it from a backup of the data folder.', '请从数据目录的备份中恢复该文件。'),
    )
  }
  const url = new URL(saved ?? `postgres://${NAME}:${randomBytes(24).toString('hex')}@${HOST}/${NAME}?sslmode=disable`)
  await stopOrphan(home, url)
  url.port = String(await tryPort(HOST, Number(url.port)).catch(() => tryPort(HOST, 0)))
  writePrivateFile(dataDir, URL_FILE, url.href)
  return url
}

/** Creates the studio's database once the server answers. It throws if waiting would not help. */
async function isReady(url: URL): Promise<boolean> {
  try {
    if (!(await ask(url, 'SELECT FROM pg_database WHERE datname = $1', [NAME])))
      await ask(url, `CREATE DATABASE ${NAME}`)
    return true
  } catch (error) {
    // Only the server's own errors have a severity. Until it is up, the socket fails or the server says so.
    const { severity, code } = error as { severity?: string; code?: string }
    if (severity === undefined || code === STARTING_UP) return false
    throw error
  }
}

/** Serves the data folder's Postgres on loopback until `running` is disposed of. The caller holds the folder's lock. */
export async function startEmbeddedPostgres(
  dataDir: string,
  running: AsyncDisposableStack,
  signal: AbortSignal,
): Promise<void> {
  const home = join(dataDir, 'postgres')
  try {
    const bin = postgresBinaries()
    mkdirSync(home, { recursive: true, mode: 0o700 })
    giveToPostgres(home)
    const url = await chooseUrl(dataDir, home)
    if (!existsSync(join(home, 'data'))) await createCluster(bin, home, url.password)

    const flags = [
      '-h',
      HOST,
      '-p',
      url.port,
      '-k',
      '',
      '-c',
      'max_connections=200',
      '-c',
      'log_checkpoints=off',
      '-c',
      'log_min_error_statement=panic',
    ]
    const server = running.use(
      new Supervised({
        title: 'Postgres',
        spawn: () => spawnPostgres(join(bin, 'postgres'), home, (at) => ['-D', join(at, 'data'), ...flags]),
        stopSignal: 'SIGINT', // Its fast shutdown.
        graceMs: STOP_WITHIN_MS,
      }),
    )
    const ended = await server.waitUntil(() => isReady(url), signal)
    if (ended) throw failedToStart(home, ended)
  } catch (error) {
    throw error instanceof PenstockError ? error : failedToStart(home, reasonOf(error))
  }
}
