import { batchBytes, type Batch } from '@penstock/core'

export const BATCH_BYTES = 1 << 20
/** The most that one step may decode, however often a file repeats a long value. */
export const MAX_STEP_BYTES = 8 << 20
const MAX_BATCH_ROWS = 65_536

/** Learns how many rows make a batch of the usual size. */
export class BatchPace {
  rows = 1024

  note(batch: Batch): void {
    const fitting = Math.min(Math.ceil((batch.length * BATCH_BYTES) / (batchBytes(batch) + 1)), MAX_BATCH_ROWS)
    // A multiple of 8 lets bitmaps be cut without shifting them.
    this.rows = fitting > 8 ? fitting - (fitting % 8) : fitting
  }
}
