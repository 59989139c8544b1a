import type { Batch } from '@penstock/core'
import { BatchFile, type Spooled } from '@penstock/duckdb'
import type { ReadQueue } from './read-queue.ts'

/**
 * A read that waits for its turn. A join or a comparison may hold one read open until another has ended, and two runs
 * may each hold what the other needs. So while its reader is away and others wait, a read goes on to disk: every read
 * that has started comes to its end, and no wait is for ever.
 */
export async function* queuedRead(read: () => AsyncIterable<Batch>, queue: ReadQueue): AsyncGenerator<Batch> {
  const leave = await queue.enter()
  const batches = (async function* (): AsyncGenerator<Batch> {
    try {
      yield* read()
    } finally {
      await leave()
    }
  })()
  const file = new BatchFile(0)
  const ahead: Spooled[] = []
  let awaySince: number | undefined
  let readingAhead: Promise<void> | undefined

  async function readAhead(): Promise<void> {
    const isAway = (): boolean => awaySince !== undefined
    try {
      for (let next; isAway() && !(next = await batches.next()).done;) ahead.push(await file.put(next.value))
    } catch (error) {
      await batches.return(undefined)
      throw error
    }
  }
  const { stallMilliseconds } = queue.timing
  const watch = setInterval(() => {
    if (readingAhead || !queue.isWanted || performance.now() - (awaySince ?? Infinity) < stallMilliseconds) return
    // The reader meets any failure when it comes back.
    ;(readingAhead = readAhead()).catch(() => {})
  }, stallMilliseconds / 4).unref()

  try {
    for (;;) {
      await readingAhead
      readingAhead = undefined
      const stored = ahead.shift()
      const next = stored ? { done: false as const, value: await stored() } : await batches.next()
      if (next.done) return
      awaySince = performance.now()
      yield next.value
      awaySince = undefined
    }
  } finally {
    awaySince = undefined
    clearInterval(watch)
    await readingAhead?.catch(() => {})
    await batches.return(undefined)
    await file.close()
  }
}
