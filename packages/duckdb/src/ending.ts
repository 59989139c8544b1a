// Node waits for DuckDB's calls before it ends a thread, and the binding aborts the process when one returns after that.
import { stopped } from './errors.ts'

const controller = new AbortController()
const calls = new Set<Promise<unknown>>()

/** Aborted once this thread is to end. */
export const ending: AbortSignal = controller.signal

/** Every call into DuckDB that returns a promise goes through here. */
export async function nativeCall<Result>(start: () => Promise<Result>): Promise<Result> {
  if (ending.aborted) throw stopped()
  const call = start()
  calls.add(call)
  try {
    return await call
  } finally {
    calls.delete(call)
  }
}

/** Stops this thread's queries and refuses any more. A worker thread must wait for this before it is terminated. */
export async function stopQueries(): Promise<void> {
  controller.abort()
  await Promise.allSettled(calls)
}
