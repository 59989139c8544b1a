import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { chmod, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { freePort, HOST } from '@penstock/servers'
import { createClient, type Client } from '@penstock/studio/client'
import { LAUNCHER } from './penstock-cli.ts'

/** Long enough for a first build. */
const START_TIMEOUT_MS = 600_000

export interface ScratchStudio {
  readonly client: Client
  readonly close: () => Promise<void>
}

/** Runs `penstock start` on an empty data folder, and signs in as its first administrator. */
export async function startStudio(): Promise<ScratchStudio> {
  // Embedded Postgres runs unprivileged, and has to reach the folder.
  const folder = await mkdtemp('/var/tmp/penstock-bench-')
  await chmod(folder, 0o755)
  const port = await freePort()
  const origin = `http://${HOST}:${port}`
  const studio = spawn(process.execPath, [LAUNCHER, 'start', `--port=${port}`, `--data-dir=${folder}`], {
    env: { ...process.env, DATABASE_URL: undefined, REDIS_URL: undefined, PENSTOCK_FILE_ROOTS: tmpdir() },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const ended = once(studio, 'exit')
  let output = ''
  for (const stream of [studio.stdout, studio.stderr]) stream.on('data', (data: Buffer) => (output += data.toString()))

  async function close(): Promise<void> {
    studio.kill('SIGTERM')
    await ended
    await rm(folder, { recursive: true, force: true })
  }

  async function setupToken(): Promise<string> {
    const deadline = Date.now() + START_TIMEOUT_MS
    while (studio.exitCode === null && studio.signalCode === null && Date.now() < deadline) {
      const token = /token=([\w-]+)\s/.exec(output)?.[1]
      if (token && (await fetch(`${origin}/api/health`).catch(() => undefined))?.ok) return token
      await sleep(200)
    }
    throw new Error(`The studio did not start.\n${output.slice(-2000)}`)
  }

  try {
    const client = signedInClient(origin)
    const administrator = { name: 'Benchmark', email: 'benchmark@example.com', password: randomUUID() }
    await client.setUp({ body: { token: await setupToken(), ...administrator } })
    return { client, close }
  } catch (error) {
    await close()
    throw error
  }
}

/** Keeps the session cookie, as a browser would. */
function signedInClient(origin: string): Client {
  let cookie = ''
  return createClient({
    origin,
    async fetch(url, init) {
      const headers = new Headers(init.headers)
      headers.set('origin', origin)
      headers.set('cookie', cookie)
      const response = await fetch(url, { ...init, headers })
      const received = response.headers.getSetCookie().map((header) => header.split(';')[0])
      cookie = received.join('; ') || cookie
      return response
    },
  })
}
