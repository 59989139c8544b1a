import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { ensurePrograms, type Command } from '@penstock/servers'
import { descendants, peakMegabytes } from './process-usage.ts'
import type { Measurement } from './work.ts'

const SAMPLE_MS = 50

/**
 * Times a whole command, its child processes included. GNU time knows the peak of the largest process alone, so
 * the peaks of those that run together are also sampled and added up.
 */
export async function measure({ file, args, env }: Command): Promise<Measurement> {
  await ensurePrograms(['time'], ['time'])
  const started = performance.now()
  const child = spawn('time', ['--quiet', '--format=\n%U %S %M', file, ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  let together = 0
  const sampler = setInterval(() => {
    const sum = descendants(child.pid!).reduce((total, pid) => total + peakMegabytes(pid), 0)
    together = Math.max(together, sum)
  }, SAMPLE_MS)
  const output = Promise.all([text(child.stdout), text(child.stderr)])
  const [code] = await once(child, 'exit').finally(() => clearInterval(sampler))
  const seconds = (performance.now() - started) / 1000

  const lines = (await output).join('').trimEnd().split('\n')
  const [user, system, kilobytes] = lines.pop()!.split(' ').map(Number)
  if (code !== 0) throw new Error(`Exit code ${code}. ${lines.filter(Boolean).slice(-8).join('\n')}`)
  return { seconds, cpuSeconds: user! + system!, peakMegabytes: Math.max(together, kilobytes! / 1024) }
}
