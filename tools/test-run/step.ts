import { spawn } from 'node:child_process'
import { once } from 'node:events'

// An interrupted run ends its current step and starts no other, but lives on to stop its servers.
const interruption = new AbortController()
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interruption.abort())

/** Runs a command in view, and says whether it succeeded. */
export async function step(title: string, [file, ...args]: readonly string[], env: object = {}): Promise<boolean> {
  if (interruption.signal.aborted) return false
  console.log(`\n== ${title}`)
  const child = spawn(file!, args, { stdio: 'inherit', env: { ...process.env, ...env } })
  const interrupt = (): boolean => child.kill('SIGINT')
  interruption.signal.addEventListener('abort', interrupt)
  const [code] = await once(child, 'exit')
  interruption.signal.removeEventListener('abort', interrupt)
  return code === 0
}

export function build(target: 'generate' | 'web'): Promise<boolean> {
  return step(target === 'web' ? 'Build' : 'Generate', [process.execPath, 'bin/launcher/prepare.js', target])
}
