import type { Batch } from '@penstock/core'
import { BatchFile, type Spooled } from '@penstock/duckdb'

/**
 * Lets several readers go through one stream, each at its own pace and at any time. Whoever is ahead pulls the next
 * batch; the others read it back from disk, so none waits for another and memory stays flat.
 */
export class Spool {
  /** It has failed or been closed, so a new reader needs another. */
  isSpent = false
  private readonly batches: AsyncIterator<Batch>
  private readonly file = new BatchFile(0)
  private readonly stored: Spooled[] = []
  private latest: Batch | undefined
  /** Resolves to whether there may be more. */
  private pulling: Promise<boolean> | undefined
  private writing: Promise<unknown> | undefined
  private isWhole = false
  private readers = 0

  constructor(batches: AsyncIterable<Batch>) {
    this.batches = batches[Symbol.asyncIterator]()
  }

  /** If all readers leave before the end it is closed, since the source's connection would wait for the next. */
  async *read(): AsyncGenerator<Batch> {
    this.readers++
    try {
      for (let place = 0; ; place++) {
        if (place === this.stored.length && !(await (this.pulling ??= this.pull()))) return
        yield (place === this.stored.length - 1 && this.latest) || (await this.stored[place]!())
      }
    } finally {
      if (--this.readers === 0 && !this.isWhole) await this.close()
    }
  }

  async close(): Promise<void> {
    this.isSpent = true
    this.latest = undefined
    // The source may be waiting for rows, so it is not awaited.
    this.batches.return?.().catch(() => {})
    await this.writing?.catch(() => {})
    await this.file.close()
  }

  private async pull(): Promise<boolean> {
    try {
      const next = await this.batches.next()
      // A source that was closed seems to end, and that must not pass for all its rows.
      if (this.isSpent) throw new Error('The rows were given up before their end')
      if (next.done) {
        this.isWhole = true
        // Hundreds of tables may be waiting for a target that is behind.
        this.latest = undefined
        return false
      }
      this.stored.push(await (this.writing = this.file.put(next.value)))
      this.latest = next.value
      this.pulling = undefined
      return true
    } catch (error) {
      this.isSpent = true
      throw error
    }
  }
}
