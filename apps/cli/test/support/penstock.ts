import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished } from 'vitest'

const NODE = join(import.meta.dirname, '../../../../node_modules/.bin/node')
const MAIN = join(import.meta.dirname, '../../src/main.ts')

/** A password that must appear in nothing that the command prints or keeps. */
export const CANARY = 'Canary-91x'

export interface Outcome {
  readonly code: number | null
  readonly stdout: string
  readonly stderr: string
}

/** The command, with a data folder that lasts for the running test. */
export class Penstock {
  /** Where the command runs. */
  readonly folder = mkdtempSync(join(tmpdir(), 'penstock-cli-'))
  private readonly dataDir = join(this.folder, 'data')
  private readonly children: ChildProcess[] = []

  constructor() {
    onTestFinished(() => {
      for (const child of this.children) child.kill('SIGKILL')
      rmSync(this.folder, { recursive: true, force: true })
    })
  }

  /** Writes a file and gives its path. */
  file(name: string, content: string): string {
    writeFileSync(join(this.folder, name), content)
    return join(this.folder, name)
  }

  /** Whatever the outcome, it is checked for stack traces and for the canary. */
  start(args: readonly string[], env: NodeJS.ProcessEnv = {}): { child: ChildProcess; outcome: Promise<Outcome> } {
    const child = spawn(NODE, [MAIN, ...args, '--data-dir', this.dataDir], {
      cwd: this.folder,
      env: { ...process.env, ...env },
    })
    this.children.push(child)
    const outcome = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
      ([stdout, stderr]) => {
        expect(stdout + stderr).not.toMatch(/^\s+at .*:\d+:\d+|unexpected error/m)
        expect(stdout + stderr + this.keptText()).not.toContain(CANARY)
        return { code: child.exitCode, stdout, stderr }
      },
    )
    return { child, outcome }
  }

  run(args: readonly string[], env?: NodeJS.ProcessEnv): Promise<Outcome> {
    return this.start(args, env).outcome
  }

  sync(from: string, to: string, ...flags: string[]): Promise<Outcome> {
    return this.run(['sync', '--from', from, '--to', to, ...flags])
  }

  private keptText(): string {
    return readdirSync(this.folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && entry.parentPath !== this.folder)
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
      .join()
  }
}

/** The URL with some parts replaced. */
export function changed(url: string, parts: Partial<URL>): string {
  return Object.assign(new URL(url), parts).href
}

export function expectExit({ code, stderr }: Outcome, expected: number, message: RegExp = /./): void {
  expect.soft({ code, stderr }).toEqual({ code: expected, stderr: expect.stringMatching(message) })
}
