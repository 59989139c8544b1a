import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { chown, mkdir, open, readFile, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { CA_FILE, certificateFiles } from './certificates.ts'
import { exclusively, isRoot } from './folders.ts'
import { HOST, PASSWORD, USER, type Command, type Place, type ServerKind } from './kind.ts'
import { freePort } from './ports.ts'
import { commandLine, signalProcess } from './processes.ts'
import { reasonOf, run } from './run.ts'

const NOBODY = 65534
const START_TIMEOUT_MS = 180_000
const STOP_TIMEOUT_MS = 60_000

/** One instance of a real server. Its state is all on disk, so any process may start or stop it. */
export class Server {
  readonly kind: ServerKind
  readonly place: Place

  constructor(kind: ServerKind, place: Place) {
    this.kind = kind
    this.place = place
  }

  url(database: string = this.kind.database): string {
    if (this.kind.url) return this.kind.url(this.place, database)
    return `${this.kind.scheme}://${USER}:${PASSWORD}@${HOST}:${this.place.port}/${encodeURIComponent(database)}`
  }

  /** The path of the authority that signed the server's certificate. */
  get ca(): string {
    if (!this.place.tls) throw new Error(`${basename(this.place.folder)} offers no TLS.`)
    return CA_FILE
  }

  client(database: string = this.kind.database, args: readonly string[] = []): Command {
    if (!this.kind.client) throw new Error(`${basename(this.place.folder)} has no client for statements.`)
    const command = this.kind.client(this.place, database)
    return { ...command, args: [...command.args, ...args] }
  }

  /** The running process. A recorded id counts only while its process names this folder, as ids are reused. */
  get pid(): number | undefined {
    const pid = existsSync(this.#path('pid')) ? Number(readFileSync(this.#path('pid'), 'utf8')) : 0
    return commandLine(pid).includes(`${this.place.folder}/`) ? pid : undefined
  }

  /** Leaves a running server alone. Otherwise starts an empty one, so nothing a killed server left behind matters. */
  up(): Promise<void> {
    return this.#exclusively(async () => {
      if (!this.pid) {
        await this.kind.install()
        await this.#initialize()
        await this.#launch()
      }
      await this.#waitUntilReady()
    })
  }

  /** Ends the server and deletes its data. */
  down(): Promise<void> {
    return this.#exclusively(async () => {
      await this.kill()
      await this.#deleteFolder()
    })
  }

  /** Shuts down cleanly and keeps the data. */
  stop(): Promise<void> {
    return this.#end(this.kind.stopSignal)
  }

  /** Crashes and keeps the data. */
  kill(): Promise<void> {
    return this.#end(this.kind.crashSignal)
  }

  /** Starts again on the data that `stop` or `kill` left. */
  async start(): Promise<void> {
    if (!this.pid) await this.#launch()
    await this.#waitUntilReady()
  }

  #path(name: string): string {
    return join(this.place.folder, name)
  }

  #exclusively(work: () => Promise<void>): Promise<void> {
    return exclusively(basename(this.place.folder), work)
  }

  #deleteFolder(): Promise<void> {
    return rm(this.place.folder, { recursive: true, force: true, maxRetries: 5 })
  }

  get #processOptions(): { cwd: string; uid?: number; gid?: number } {
    return { cwd: this.place.folder, ...(isRoot && this.kind.unprivileged && { uid: NOBODY, gid: NOBODY }) }
  }

  async #initialize(): Promise<void> {
    const { kind, place } = this
    await this.#deleteFolder()
    await mkdir(place.folder, { recursive: true })
    const files = { ...kind.files(place), ...(place.tls && (await certificateFiles())) }
    for (const [name, text] of Object.entries(files)) {
      await mkdir(dirname(this.#path(name)), { recursive: true })
      await writeFile(this.#path(name), text, { mode: 0o600 })
    }
    if (this.#processOptions.uid) {
      for (const name of ['.', ...Object.keys(files)]) await chown(this.#path(name), NOBODY, NOBODY)
    }
    if (kind.initialize) await run(kind.initialize(place), this.#processOptions)
  }

  async #launch(): Promise<void> {
    await freePort(this.place.port)
    const { file, args, env } = this.kind.serve(this.place)
    const log = await open(this.#path('log'), 'a')
    try {
      const child = spawn(file, args, {
        ...this.#processOptions,
        env: { ...process.env, ...env },
        detached: true,
        stdio: ['ignore', log.fd, log.fd],
      })
      await once(child, 'spawn')
      child.unref()
      await writeFile(this.#path('pid'), String(child.pid))
    } finally {
      await log.close()
    }
  }

  async #waitUntilReady(): Promise<void> {
    const { probe } = this.kind
    const command = typeof probe === 'function' ? probe(this.place) : this.client(undefined, probe)
    const deadline = Date.now() + START_TIMEOUT_MS
    for (let pause = 100; ; pause = Math.min(pause * 1.2, 1000)) {
      try {
        await run(command, { timeout: 20_000 })
        return
      } catch (cause) {
        if (!this.pid || Date.now() > deadline) {
          const log = (await readFile(this.#path('log'), 'utf8')).trim().split('\n').slice(-15).join('\n')
          throw new Error(`The server did not start: ${reasonOf(cause)}\n${log}`, { cause })
        }
      }
      await sleep(pause)
    }
  }

  async #end(signal: NodeJS.Signals): Promise<void> {
    const { pid } = this
    if (!pid) return
    signalProcess(pid, signal)
    const deadline = Date.now() + STOP_TIMEOUT_MS
    while (this.pid) {
      if (Date.now() > deadline) signalProcess(pid, 'SIGKILL')
      await sleep(25)
    }
    // A dying process loses its arguments before it closes its files.
    while (Date.now() < deadline && !(await freePort(this.place.port).catch(() => 0))) await sleep(25)
  }
}
