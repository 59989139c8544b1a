import { extname } from 'node:path'
import { Worker } from 'node:worker_threads'
import {
  toProblem,
  type Problem,
  type RunEvent,
  type RunHost,
  type RunReport,
  type RunRequest,
  type TableReport,
  type TaskLine,
  type TaskOutcome,
  type TaskRequest,
} from '@penstock/core'
import type { FromThread, Services, ToThread } from './thread-messages.ts'

/** Beside this file, whether that is the source or the bundle. */
const ENTRY = new URL(`./run-thread${extname(import.meta.url)}`, import.meta.url)
/** A stopped run gets this long to clear its staging. */
const STOP_MILLISECONDS = 60_000
/** A thread that has not answered by then is stuck, and is terminated. */
const END_MILLISECONDS = 2000
/** A thread whose task went well waits this long for another, which finds its code loaded and compiled. */
const LINGER_MILLISECONDS = 5000

/** A run or a task, as its thread's parent sees it. */
interface Errand<Result> {
  readonly start: ToThread
  /** Between them they answer the thread's calls. */
  readonly services: readonly (Partial<Services> | undefined)[]
  readonly signal: AbortSignal
  readonly onEvent?: (event: RunEvent) => void
  /** The result if the thread gives none. */
  readonly failed: (error: Problem) => Result
  /** Whether the thread may take another errand. */
  readonly leavesClean?: (result: Result) => boolean
}

function startThread(): Worker {
  const thread = new Worker(ENTRY)
  // A failure is reported by the run that takes the thread.
  thread.on('error', () => {}).unref()
  return thread
}

/** The thread ends itself, since it must first stop any query of a transform. */
async function endThread(thread: Worker): Promise<void> {
  if (thread.threadId === -1) return
  const deadline = setTimeout(() => void thread.terminate(), END_MILLISECONDS)
  thread.on('message', ({ kind }: FromThread) => kind === 'ending' && clearTimeout(deadline)).ref()
  thread.postMessage({ kind: 'end' } satisfies ToThread)
  await new Promise((resolve) => thread.once('exit', resolve))
  clearTimeout(deadline)
}

/**
 * Gives each run, and each task in hand, a thread of its own, so that the caller's heartbeats and cancellation never wait for data, and a
 * run's memory goes when it ends. One thread is always kept started.
 */
export class RunThreads {
  private spare: Worker | undefined = startThread()
  private readonly running = new Set<Worker>()
  private readonly lingering = new Map<Worker, NodeJS.Timeout>()
  private closed = false

  /** Never fails: what went wrong is in the report. */
  run(request: RunRequest, { store, pool, signal, onEvent }: RunHost): Promise<RunReport> {
    const start = performance.now()
    const tables: TableReport[] = []
    return this.onThread({
      start: { kind: 'run', request, spreads: pool !== undefined },
      services: [store, pool],
      signal,
      onEvent(event) {
        if (event.kind === 'progress') for (const table of event.tables) tables[table.index] = table
        onEvent(event)
      },
      failed(error): RunReport {
        const status = signal.aborted ? 'stopped' : 'failed'
        const settled = tables.map((table): TableReport =>
          ['waiting', 'running', 'committing'].includes(table.status) ? { ...table, status } : table,
        )
        return { status, seconds: Math.round(performance.now() - start) / 1000, resumed: false, tables: settled, error }
      },
    })
  }

  /** Never fails: what went wrong is in the outcome. */
  runTask(request: TaskRequest, { shared, tell, signal }: TaskLine): Promise<TaskOutcome> {
    return this.onThread<TaskOutcome>({
      start: { kind: 'task', request },
      services: [shared, { tell }],
      signal,
      failed: (error) => ({ error }),
      leavesClean: (outcome) => 'receipt' in outcome && !signal.aborted,
    })
  }

  async close(): Promise<void> {
    this.closed = true
    await Promise.all([...[...this.running, ...this.lingering.keys()].map(endThread), this.spare?.terminate()])
  }

  private async onThread<Result>(errand: Errand<Result>): Promise<Result> {
    const thread = (errand.leavesClean && this.takeLingering()) ?? this.takeSpare()
    this.running.add(thread)
    thread.ref()
    const result = await runOn(thread, errand)
    this.running.delete(thread)
    if (!this.closed && errand.leavesClean?.(result)) this.linger(thread)
    else this.retire(thread)
    return result
  }

  private takeSpare(): Worker {
    const { spare } = this
    this.spare = undefined
    return spare && spare.threadId !== -1 ? spare : startThread()
  }

  private takeLingering(): Worker | undefined {
    const thread = this.lingering.keys().find(({ threadId }) => threadId !== -1)
    if (!thread) return undefined
    clearTimeout(this.lingering.get(thread))
    this.lingering.delete(thread)
    return thread
  }

  private linger(thread: Worker): void {
    const timer = setTimeout(() => this.retire(thread), LINGER_MILLISECONDS)
    this.lingering.set(thread, timer.unref())
  }

  private retire(thread: Worker): void {
    this.lingering.delete(thread)
    void endThread(thread)
    // Only now, so that starting it takes no processor time from the run.
    if (!this.closed) this.spare ??= startThread()
  }
}

function runOn<Result>(thread: Worker, { start, services, signal, onEvent, failed }: Errand<Result>): Promise<Result> {
  const { promise, resolve } = Promise.withResolvers<Result>()
  const send = (message: ToThread): void => thread.postMessage(message)
  let deadline: NodeJS.Timeout | undefined

  const fail = (cause: unknown): void => resolve(failed(toProblem(signal.aborted ? signal.reason : cause)))
  const stop = (): void => {
    send({ kind: 'stop' })
    deadline = setTimeout(fail, STOP_MILLISECONDS)
  }
  const onExit = (): void => fail(new Error('the run’s thread ended'))
  const onMessage = (message: FromThread): void => {
    if (message.kind === 'result') resolve(message.result as Result)
    else if (message.kind === 'event') onEvent?.(message.event)
    else if (message.kind === 'call') {
      const { call, method, args } = message
      const service = services.find((each) => each?.[method])!
      ;(Reflect.apply(service[method]!, service, args) as Promise<unknown>).then(
        (result) => send({ kind: 'answer', call, result }),
        (error: unknown) =>
          send({ kind: 'answer', call, failure: error instanceof Error ? error.message : String(error) }),
      )
    }
  }
  thread.on('error', fail).on('exit', onExit).on('message', onMessage)
  send(start)
  if (signal.aborted) stop()
  else signal.addEventListener('abort', stop)
  return promise.finally(() => {
    clearTimeout(deadline)
    thread.off('error', fail).off('exit', onExit).off('message', onMessage)
    signal.removeEventListener('abort', stop)
  })
}
