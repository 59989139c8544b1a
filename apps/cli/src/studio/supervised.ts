import type { ChildProcess } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'

export interface Program {
  /** As it starts a sentence, such as "The worker". */
  readonly title: string
  /** Spawn it detached: Ctrl-C must reach only the supervisor, which stops things in order. */
  readonly spawn: () => ChildProcess
  readonly stopSignal: NodeJS.Signals
  /** How long it may take to stop before it is killed. */
  readonly graceMs: number
}

const POLL_MS = 25
const FIRST_RESTART_MS = 250
const SLOWEST_RESTART_MS = 15_000

/** A child process that is started again whenever it ends, until it is disposed of. */
export class Supervised implements AsyncDisposable {
  readonly #program: Program
  #child?: ChildProcess
  /** Resolves with how the present child ended. */
  #ended: Promise<string>
  #restart?: NodeJS.Timeout
  #restartMs = FIRST_RESTART_MS
  #keepAlive = false

  constructor(program: Program) {
    this.#program = program
    this.#ended = this.#spawn()
  }

  /** Polls until it is ready or `signal` aborts; restarts begin only then. If it ends first, says how. */
  async waitUntil(isReady: () => Promise<boolean>, signal: AbortSignal): Promise<string | undefined> {
    while (this.#child && !signal.aborted && !(await isReady())) await sleep(POLL_MS)
    if (!this.#child) return this.#ended
    this.#keepAlive = true
    return undefined
  }

  get running(): boolean {
    return this.#child !== undefined
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#keepAlive = false
    clearTimeout(this.#restart)
    this.#child?.kill(this.#program.stopSignal)
    const deadline = setTimeout(() => this.#child?.kill('SIGKILL'), this.#program.graceMs)
    await this.#ended
    clearTimeout(deadline)
  }

  async #spawn(): Promise<string> {
    const startedAt = performance.now()
    const child = this.#program.spawn()
    this.#child = child
    const how = await new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(error.message))
      child.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`))
    })
    this.#child = undefined
    if (this.#keepAlive) {
      const wasSteady = performance.now() - startedAt > SLOWEST_RESTART_MS
      this.#restartMs = wasSteady ? FIRST_RESTART_MS : Math.min(this.#restartMs * 2, SLOWEST_RESTART_MS)
      console.error(`${this.#program.title} ended (${how}). Starting it again.`)
      this.#restart = setTimeout(() => void (this.#ended = this.#spawn()), this.#restartMs)
    }
    return how
  }
}
