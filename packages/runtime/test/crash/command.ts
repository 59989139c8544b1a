// The command line as real processes.
import { execFile, spawn } from 'node:child_process'
import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { afterAll, beforeAll, onTestFinished } from 'vitest'
import { databaseSyncJob, type Connection, type DatabaseSync } from '@penstock/core'
import type { Rig } from './rig.ts'

const ROOT = join(import.meta.dirname, '../../../..')
const NODE = join(ROOT, 'node_modules/.bin/node')

export interface Process {
  readonly output: () => string
  readonly signal: (name: NodeJS.Signals) => void
  readonly ended: Promise<{ code: number | null; log: string }>
  /** Whether it was still alive. */
  readonly kill: () => Promise<boolean>
}

/** A bundle of its own for the calling file: it starts faster than the sources, and no other build can change it. */
export function bundledCommand() {
  const folder = mkdtempSync(join(tmpdir(), 'penstock-crash-'))
  beforeAll(async () => {
    for (const name of ['apps', 'packages', 'node_modules']) symlinkSync(join(ROOT, name), join(folder, name))
    writeFileSync(join(folder, 'package.json'), '{"type": "module"}')
    await promisify(execFile)(NODE, [join(ROOT, 'tools/build/bundle-cli.ts')], { cwd: folder })
  })
  afterAll(() => rmSync(folder, { recursive: true, force: true }))

  const main = join(folder, 'dist/main.js')
  const usual = { ...process.env, PENSTOCK_ROOT: ROOT, NODE_COMPILE_CACHE: join(folder, 'cache') }
  const newFolder = () => mkdtempSync(join(folder, 'data-'))

  function start(args: readonly string[], environment = {}, dataDir = newFolder()): Process {
    const child = spawn(NODE, [main, ...args, '--data-dir', dataDir], {
      env: { ...usual, ...environment },
    })
    let log = ''
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text: Buffer) => (log += text.toString()))
    const ended: Process['ended'] = new Promise((resolve) => child.on('close', (code) => resolve({ code, log })))
    const kill = async () => {
      child.kill('SIGKILL')
      return (await ended).code === null
    }
    onTestFinished(async () => void (await kill()))
    return { output: () => log, signal: (name) => child.kill(name), ended, kill }
  }

  /** Writes a job into a data folder, and gives its path. */
  function jobFile(dataDir: string, { source, sink, settings }: DatabaseSync, from: Connection, to: Connection) {
    const file = join(dataDir, 'job.json')
    const job = {
      ...databaseSyncJob({ source: { ...source, connection: 'from' }, sink: { ...sink, connection: 'to' }, settings }),
      connections: Object.fromEntries(
        Object.entries({ from, to }).map(([name, { connector, options }]) => [name, { connector, ...options }]),
      ),
    }
    writeFileSync(file, JSON.stringify(job))
    return file
  }

  /** Gives what starts a run of the rig's job. The runs share their state. */
  function jobOn(rig: Rig, to = () => rig.to.connection) {
    const dataDir = newFolder()
    return (...flags: string[]) =>
      start(['run', jobFile(dataDir, rig.job, rig.from.connection, to()), ...flags], {}, dataDir)
  }

  return { start, jobOn, jobFile, newFolder, line: [NODE, main], environment: usual }
}
