import { extname } from 'node:path'
import { Worker } from 'node:worker_threads'
import { toProblem, type RunHost, type RunReport, type RunRequest, type TableReport } from '@penstock/core'
import type { FromThread, ToThread } from './thread-messages.ts'

/** Beside this file, whether that is the source or the bundle. */
const ENTRY = new URL(`./run-thread${extname(import.meta.url)}`, import.meta.url)
/** A stopped run gets this long to clear its staging. */
const STOP_MILLISECONDS = 60_000
/** A thread that has not answered by then is stuck, and is terminated. */
const END_MILLISECONDS = 2000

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
 * Gives each run a thread of its own, so that the caller's heartbeats and cancellation never wait for data, and a
 * run's memory goes when it ends. One thread is always kept started.
 */
export class RunThreads {
  private spare: Worker | undefined = startThread()
  private readonly running = new Set<Worker>()
  private closed = false

  /** Never fails: what went wrong is in the report. */
  async run(request: RunRequest, host: RunHost): Promise<RunReport> {
    const thread = this.spare && this.spare.threadId !== -1 ? this.spare : startThread()
    this.spare = undefined
    this.running.add(thread)
    thread.ref()
    try {
      return await runOn(thread, request, host)
    } finally {
      this.running.delete(thread)
      void endThread(thread)
      // Only now, so that starting it takes no processor time from the run.
      if (!this.closed) this.spare ??= startThread()
    }
  }

  async close(): Promise<void> {
    this.closed = true
    await Promise.all([...[...this.running].map(endThread), this.spare?.terminate()])
  }
}

function runOn(thread: Worker, request: RunRequest, { store, signal, onEvent }: RunHost): Promise<RunReport> {
  const start = performance.now()
  const { promise, resolve } = Promise.withResolvers<RunReport>()
  const send = (message: ToThread): void => thread.postMessage(message)
  const tables: TableReport[] = []
  let deadline: NodeJS.Timeout | undefined

  const fail = (cause: unknown): void => {
    const error = toProblem(signal.aborted ? signal.reason : cause)
    const status = signal.aborted ? 'stopped' : 'failed'
    const settled = tables.map((table): TableReport =>
      ['waiting', 'running', 'committing'].includes(table.status) ? { ...table, status } : table,
    )
    resolve({ status, seconds: Math.round(performance.now() - start) / 1000, resumed: false, tables: settled, error })
  }
  const stop = (): void => {
    send({ kind: 'stop' })
    deadline = setTimeout(fail, STOP_MILLISECONDS)
  }
  thread.on('error', fail).on('exit', () => fail(new Error('the run’s thread ended')))
  thread.on('message', (message: FromThread) => {
    if (message.kind === 'report') resolve(message.report)
    else if (message.kind === 'event') {
      if (message.event.kind === 'progress') for (const table of message.event.tables) tables[table.index] = table
      onEvent(message.event)
    } else if (message.kind === 'store') {
      const { call, method, args } = message
      ;(Reflect.apply(store[method], store, args) as Promise<unknown>).then(
        (result) => send({ kind: 'stored', call, result }),
        (error: unknown) =>
          send({ kind: 'stored', call, failure: error instanceof Error ? error.message : String(error) }),
      )
    }
  })
  send({ kind: 'run', request })
  if (signal.aborted) stop()
  else signal.addEventListener('abort', stop)
  return promise.finally(() => {
    clearTimeout(deadline)
    signal.removeEventListener('abort', stop)
  })
}
