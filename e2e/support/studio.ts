import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmod, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { freePort } from '@penstock/testing'

export interface Studio {
  readonly origin: string
  readonly setupLink: string
  readonly stop: () => Promise<void>
}

const LAUNCHER = join(import.meta.dirname, '../../bin/penstock.js')

/** Starts the studio as a user does, on a scratch data folder and a free port. */
export async function startStudio(): Promise<Studio> {
  const folder = await mkdtemp(join(tmpdir(), 'penstock-e2e-'))
  await chmod(folder, 0o755) // Under root, the embedded Postgres runs as another user.
  const { DATABASE_URL: _database, REDIS_URL: _redis, ...env } = process.env
  const args = [LAUNCHER, 'start', '--port', String(await freePort()), '--data-dir', join(folder, 'data')]
  const child = spawn(process.execPath, args, {
    env: { ...env, PENSTOCK_LOG_LEVEL: 'error' },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const ended = once(child, 'exit').then(() => rm(folder, { recursive: true, force: true }))

  let output = ''
  const setupLink = await new Promise<string>((resolve, reject) => {
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text
      const link = /(http:\S+\/setup\?token=\S+)\s/.exec(output)?.[1]
      if (link) resolve(link)
    })
    ended.then(() => reject(new Error(`The studio ended before it printed its set-up link:\n${output}`)), reject)
  })
  return {
    origin: new URL(setupLink).origin,
    setupLink,
    stop: () => {
      child.kill('SIGTERM')
      return ended
    },
  }
}
