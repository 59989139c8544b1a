import { rowsWhere, rowTexts, takeRows, type Batch, type RowFailure } from '@penstock/core'

/** The batch as a transform takes it, and the rows that were lost before it, those that could not be read among them. */
export function splitFailures(batch: Batch, columns: readonly string[], node: string): [Batch, RowFailure[]] {
  const { unreadable, failures = [], ...rest } = batch
  if (!unreadable?.size) return [rest, [...failures]]
  const texts = rowTexts(batch, [...unreadable.keys()])
  const unread = [...unreadable.values()].map((reason, i) => ({
    node,
    reason,
    values: Object.fromEntries(columns.map((name, place) => [name, texts[i]![place] ?? null])),
  }))
  return [
    takeRows(
      rest,
      rowsWhere(batch.length, (row) => !unreadable.has(row)),
    ),
    [...failures, ...unread],
  ]
}

/** Hands failed rows on as they arise, so that an error limit ends a read even while no row gets through. */
export class FailureBox {
  private waiting: RowFailure[] = []
  private wake: (() => void) | undefined
  private taken: PromiseWithResolvers<void> | undefined
  private isOver = false

  add(failure: RowFailure): void {
    this.waiting.push(failure)
  }

  /** For whoever feeds the transform, before each batch. */
  async emptied(): Promise<void> {
    if (this.waiting.length === 0 || this.isOver) return
    this.taken ??= Promise.withResolvers()
    this.wake?.()
    await this.taken.promise
  }

  /** The batches, with the failures among them as batches of no rows. */
  async *mergedWith(batches: AsyncIterable<Batch>, empty: Batch): AsyncGenerator<Batch> {
    const iterator = batches[Symbol.asyncIterator]()
    try {
      for (;;) {
        const next = iterator.next()
        let isSettled = false
        const settle = (): void => {
          isSettled = true
          this.wake?.()
        }
        next.then(settle, settle)
        for (;;) {
          if (this.waiting.length > 0) yield { ...empty, failures: this.waiting.splice(0) }
          else if (isSettled) break
          else await new Promise<void>((resolve) => (this.wake = resolve))
          if (this.waiting.length === 0) this.release()
        }
        const result = await next
        if (result.done) return
        yield result.value
      }
    } finally {
      this.isOver = true
      this.release()
      // It may be waiting for rows, so it is not awaited.
      iterator.return?.().catch(() => {})
    }
  }

  private release(): void {
    this.taken?.resolve()
    this.taken = undefined
  }
}
