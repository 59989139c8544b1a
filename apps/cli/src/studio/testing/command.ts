import { execFileSync, spawn, type ChildProcess } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import type { Environment } from '@penstock/studio'
import { onTestFinished } from 'vitest'

const LAUNCHER = fileURLToPath(new URL('../../../../../bin/penstock.js', import.meta.url))
const STUDIO_VARIABLES = /^(DATABASE_URL|REDIS_URL|PORT|PENSTOCK_.*)$/

/** A data folder below one that only its owner may enter, as in a home folder. */
export function newDataDir(): string {
  const parent = mkdtempSync(join(tmpdir(), 'penstock-test-'))
  onTestFinished(() => rmSync(parent, { recursive: true, force: true }))
  return join(parent, 'data')
}

interface ProcessInfo {
  readonly pid: number
  readonly parent: number
  readonly command: string
}

export function liveProcesses(): ProcessInfo[] {
  const table = execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' })
  return Array.from(table.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm), ([, pid, parent, command = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    command,
  }))
}

/** `penstock ARGS` as a user runs it, stopped when the test ends. */
export class Command {
  /** Standard output and standard error together. */
  output = ''
  readonly exitCode: Promise<number | null>
  readonly #child: ChildProcess

  constructor(args: readonly string[], environment: Environment = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !STUDIO_VARIABLES.test(name))
    const child = spawn(process.execPath, [LAUNCHER, ...args], {
      env: { ...Object.fromEntries(inherited), ...environment },
    })
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text: Buffer) => (this.output += text.toString()))
    this.#child = child
    this.exitCode = new Promise((resolve) => child.on('close', resolve))
    onTestFinished(async () => {
      this.signal('SIGCONT')
      await this.stop('SIGTERM')
    })
  }

  async ready(): Promise<this> {
    while (!this.output.includes('Press Ctrl-C to stop.')) {
      if (this.#child.exitCode !== null) throw new Error(`The command ended early:\n${this.output}`)
      await sleep(25)
    }
    return this
  }

  children(): ProcessInfo[] {
    return liveProcesses().filter(({ parent }) => parent === this.#child.pid)
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal)
  }

  stop(signal: NodeJS.Signals): Promise<number | null> {
    this.signal(signal)
    return this.exitCode
  }
}
