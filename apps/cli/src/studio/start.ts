import { once } from 'node:events'
import { isIPv6 } from 'node:net'
import { resolve } from 'node:path'
import { PenstockError, say } from '@penstock/core'
import { issueSetupToken, refreshSampleConnections, type Environment } from '@penstock/studio'
import { connectAsOwner, studioEnvironment } from './connect.ts'
import { lockDataFolder } from './data-folder.ts'
import { startEmbeddedPostgres } from './embedded-postgres.ts'
import { requireFreePort } from './ports.ts'
import { webProgram, workerProgram } from './programs.ts'
import { listenForStop } from './stop-signal.ts'
import { Supervised } from './supervised.ts'

export interface StartOptions {
  readonly port: number
  readonly host: string
  readonly dataDir: string
}

const START_WITHIN_MS = 180_000

function originOf(host: string, port: number): string {
  const reachable = host === '0.0.0.0' ? '127.0.0.1' : host === '::' ? '::1' : host
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`
}

function didNotStart(how: string): PenstockError {
  return new PenstockError(
    'server',
    say(`The studio did not start: ${how}.`, `Penstock 启动失败：${how}。`),
    say('The lines above give the cause.', '原因见上方输出。'),
  )
}

/** Returns the set-up token, while no administrator exists. */
async function prepareDatabase(dataDir: string): Promise<string | undefined> {
  await using connected = new AsyncDisposableStack()
  const studio = await connectAsOwner(dataDir, connected)
  await refreshSampleConnections(studio)
  return await issueSetupToken(studio)
}

async function isHealthy(origin: string, signal: AbortSignal): Promise<boolean> {
  try {
    const response = await fetch(`${origin}/api/health`, { signal })
    await response.body?.cancel()
    return response.ok
  } catch {
    return false
  }
}

async function startPrograms(
  environment: Environment,
  { host, port }: Omit<StartOptions, 'dataDir'>,
  running: AsyncDisposableStack,
  stopped: AbortSignal,
): Promise<void> {
  const web = running.use(new Supervised(webProgram(environment, host, port)))
  const worker = running.use(new Supervised(workerProgram(environment)))
  const timeout = AbortSignal.timeout(START_WITHIN_MS)
  const signal = AbortSignal.any([stopped, timeout])

  const webEnded = await web.waitUntil(async () => !worker.running || isHealthy(originOf(host, port), signal), signal)
  if (webEnded) throw didNotStart(`web server, ${webEnded}`)
  const workerEnded = await worker.waitUntil(() => Promise.resolve(true), signal)
  if (workerEnded) throw didNotStart(`worker, ${workerEnded}`)
  if (timeout.aborted) throw didNotStart('/api/health did not reach 200')
}

/** Runs Postgres, the web server and a worker until Ctrl-C or SIGTERM, then stops them in the reverse order. */
export async function startStudio(options: StartOptions): Promise<void> {
  const dataDir = resolve(options.dataDir)
  const { host } = options
  await using running = new AsyncDisposableStack()
  const { signal } = running.use(listenForStop())

  const port = await requireFreePort(host, options.port)
  running.use(lockDataFolder(dataDir))
  if (!process.env.DATABASE_URL) await startEmbeddedPostgres(dataDir, running, signal)
  if (signal.aborted) return
  const token = await prepareDatabase(dataDir)
  await startPrograms(studioEnvironment(dataDir), { host, port }, running, signal)
  if (signal.aborted) return

  const origin = originOf(host, port)
  const setUp = token
    ? `\nCreate the first administrator with this one-time link:\n  ${origin}/setup?token=${token}\n\n`
    : ''
  console.log(`Penstock is running at ${origin}\nData folder: ${dataDir}\n${setUp}Press Ctrl-C to stop.`)
  await once(signal, 'abort')
  console.log('Stopping…')
}
