import { randomBytes } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { databaseSyncJob, type Connection, type DatabaseSync } from '@penstock/core'
import { scratchDatabase, serverUrl, type ScratchDatabase } from '@penstock/testing'
import { createClient, type Client } from '../api/client.ts'
import { createApi, type Api } from '../api/server.ts'
import { prepareServers } from '../prepare.ts'
import { checkKey } from '../secrets/key-check.ts'
import { readSettings, type Environment } from '../settings.ts'
import { openStudio, type Studio } from '../studio.ts'
import { issueSetupToken } from '../users/setup.ts'
import { serveQueues, type WorkerOptions } from '../worker/worker.ts'
import { ADMIN, CookieJar } from './client.ts'

export const MIGRATIONS = fileURLToPath(new URL('../../../../prisma/migrations', import.meta.url))
export const ORIGIN = 'http://127.0.0.1:3000'

interface TestStudioOptions {
  readonly queue?: 'postgres' | 'redis'
  readonly leaseSeconds?: number
  /** False leaves the studio without an administrator. */
  readonly setUp?: boolean
  readonly environment?: Environment
  readonly databaseUrl?: (scratch: ScratchDatabase) => Promise<string>
}

/** For a job that no real engine will run. */
const UNUSED: Connection = { connector: 'postgres', options: { host: '127.0.0.1', user: 'unused' } }

export interface TestStudio extends AsyncDisposable {
  readonly studio: Studio
  readonly scratch: ScratchDatabase
  /** What another process needs to join this studio. */
  readonly environment: Environment
  readonly api: Api
  readonly jar: CookieJar
  readonly client: Client
  /** A job that is ready to run, with two new connections. */
  readonly addJob: (source?: Connection, target?: Connection, sync?: DatabaseSync) => Promise<{ id: string }>
  /** Starts a worker in this process, and returns what stops it. */
  readonly addWorker: (engine?: Partial<Omit<WorkerOptions, 'signal'>>) => Promise<() => Promise<void>>
}

/** The real router and services on a database of their own. Requests reach the router without a socket. */
export async function testStudio({
  queue,
  leaseSeconds,
  setUp = true,
  databaseUrl,
  environment: variables,
}: TestStudioOptions = {}): Promise<TestStudio> {
  const resources = new AsyncDisposableStack()
  const scratch = resources.adopt(await scratchDatabase('postgres'), ({ drop }) => drop())
  const environment = {
    DATABASE_URL: (await databaseUrl?.(scratch)) ?? scratch.url,
    REDIS_URL: queue === 'redis' ? serverUrl('redis') : '',
    PENSTOCK_SECRET_KEY: randomBytes(32).toString('hex'),
    PENSTOCK_LEASE_SECONDS: String(leaseSeconds ?? ''),
    ...variables,
  }
  const settings = readSettings(environment)
  await prepareServers(settings, MIGRATIONS)
  const studio = resources.use(openStudio(settings))
  await checkKey(studio)
  const api = createApi(studio)
  const jar = new CookieJar(api)
  const client = createClient({ origin: ORIGIN, fetch: jar.fetch })
  if (setUp) await client.setUp({ body: { ...ADMIN, token: (await issueSetupToken(studio)) ?? '' } })

  let added = 0
  const connect = async (connection: Connection): Promise<string> =>
    (await client.createConnection({ body: { name: `Connection ${++added}`, ...connection } })).id
  const unexpected = (): never => {
    throw new Error('This test gave its worker no such part.')
  }

  return {
    studio,
    scratch,
    environment,
    api,
    jar,
    client,
    async addJob(source = UNUSED, target = UNUSED, sync = {}) {
      const document = databaseSyncJob({
        source: { allTables: true, ...sync.source, connection: await connect(source) },
        sink: { ...sync.sink, connection: await connect(target) },
        settings: sync.settings,
        parameters: sync.parameters,
      })
      const { id } = await client.createJob({ body: { name: `Job ${++added}`, document } })
      return { id }
    },
    async addWorker(engine) {
      const stop = new AbortController()
      const ready = Promise.withResolvers<string>()
      const defaults = {
        group: 'default',
        runJob: unexpected,
        runTask: unexpected,
        inspect: unexpected,
        sendAlert: unexpected,
        onReady: ready.resolve,
      }
      const served = serveQueues(studio, { ...defaults, ...engine, signal: stop.signal })
      await Promise.race([ready.promise, served])
      const end = (): Promise<void> => {
        stop.abort()
        return served
      }
      resources.defer(end)
      return end
    },
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  }
}
