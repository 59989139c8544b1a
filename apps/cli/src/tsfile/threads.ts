import { once } from 'node:events'
import { availableParallelism } from 'node:os'
import { extname } from 'node:path'
import { Worker } from 'node:worker_threads'
import { toProblem } from '@penstock/core'
import { runTask, type Outcome, type Task } from './convert.ts'

/** Beside this file, whether that is the source or the bundle. */
const ENTRY = new URL(`./tsfile-thread${extname(import.meta.url)}`, import.meta.url)
/** Less than this is converted in the time that a thread takes to start and warm up. */
const BYTES_PER_THREAD = 16 << 20

/** The main thread is one of them. The largest file keeps one busy, and the others have only the rest to share. */
export function threadCount(sizes: readonly number[], most: number, cores = availableParallelism()): number {
  const rest = sizes.reduce((sum, size) => sum + size, 0) - sizes.reduce((a, b) => Math.max(a, b), 0)
  return Math.min(most, cores, sizes.length, 1 + Math.floor(rest / BYTES_PER_THREAD))
}

type Settle = (task: Task, outcome: Outcome) => Promise<void>

async function inThread(queue: Task[], settle: Settle, signal: AbortSignal): Promise<void> {
  const thread = new Worker(ENTRY)
  // The task in hand reports a failure. The thread then ends, and the main one does what is left.
  let isAlive = true
  thread.on('error', () => (isAlive = false))
  try {
    for (let task; isAlive && !signal.aborted && (task = queue.shift());) {
      thread.postMessage(task)
      const [outcome] = await once(thread, 'message', { signal }).catch((error) => [{ problem: toProblem(error) }])
      await settle(task, outcome as Outcome)
    }
  } finally {
    await thread.terminate()
  }
}

/** `settle` runs on the main thread. After an abort, no more tasks start. */
export async function runTasks(
  tasks: readonly Task[],
  threads: number,
  settle: Settle,
  signal: AbortSignal,
): Promise<void> {
  const queue = threads > 1 ? tasks.toSorted((a, b) => b.source.size - a.source.size) : [...tasks]
  const here = async (): Promise<void> => {
    for (let task; !signal.aborted && (task = queue.shift());) await settle(task, await runTask(task, signal))
  }
  await Promise.all([here(), ...Array.from({ length: threads - 1 }, () => inThread(queue, settle, signal))])
}
