import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished } from 'vitest'
import { readOfficially, type OfficialTable } from '../../../../packages/formats/test/support/official-tsfile.ts'
import type { Outcome } from './penstock.ts'

const ROOT = join(import.meta.dirname, '../../../..')
const NODE = join(ROOT, 'node_modules/.bin/node')
const { bin } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))

export const lines = (count: number, line: (n: number) => string): string =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('')

/** A working folder for the running test, with these files in it. */
export class Workplace {
  readonly folder = mkdtempSync(join(tmpdir(), 'penstock-tools-'))
  private readonly children: ChildProcess[] = []

  constructor(files: Record<string, string | Uint8Array>) {
    onTestFinished(() => {
      for (const child of this.children) child.kill('SIGKILL')
      rmSync(this.folder, { recursive: true, force: true })
    })
    for (const [name, content] of Object.entries(files)) this.put(name, content)
  }

  put(name: string, content: string | Uint8Array): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true })
    writeFileSync(join(this.folder, name), content)
  }

  bytes(name: string): Buffer {
    return readFileSync(join(this.folder, name))
  }

  /** Every file below a folder, hidden ones too. */
  list(name: string): string[] {
    const folder = join(this.folder, name)
    return (existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [])
      .filter((entry) => entry.isFile())
      .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
      .sort()
  }

  /** A command line as it is typed, from one of the package's programs on. */
  start(line: string, env: NodeJS.ProcessEnv = {}): { child: ChildProcess; outcome: Promise<Outcome> } {
    const [program, ...args] = line.split(' ')
    const options = { cwd: this.folder, env: { ...process.env, TZ: 'UTC', ...env } }
    const child = spawn(NODE, [join(ROOT, bin[program!]), ...args], options)
    this.children.push(child)
    const outcome = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
      ([stdout, stderr]) => {
        expect(stderr).not.toMatch(/^\s+at .*:\d+:\d+|unexpected error|in a URL/m)
        return { code: child.exitCode, stdout, stderr }
      },
    )
    return { child, outcome }
  }

  run(line: string, env?: NodeJS.ProcessEnv): Promise<Outcome> {
    return this.start(line, env).outcome
  }

  async ok(line: string, env?: NodeJS.ProcessEnv): Promise<Outcome> {
    const outcome = await this.run(line, env)
    expect(outcome.code, outcome.stderr).toBe(0)
    return outcome
  }

  /** As Apache's library reads them, by path. */
  async tables(...folders: string[]): Promise<Record<string, OfficialTable>> {
    const paths = folders.flatMap((folder) =>
      this.list(folder)
        .filter((name) => name.endsWith('.tsfile'))
        .map((name) => `${folder}/${name}`),
    )
    const tables = await readOfficially(paths.map((path) => join(this.folder, path)))
    return Object.fromEntries(paths.map((path, i) => [path, tables[i]!]))
  }
}
