import { viewOf } from '@penstock/core'
import { MAX_RECORD_BYTES } from '../text/index.ts'

export const WINDOW_BYTES = 2 << 20
/** Enough for a scanner that looks a few bytes ahead. */
const PADDING = 16

/**
 * The part of a stream that a scanner is working on. Zeros follow `end`, and neither JSON nor XML allows them, so a
 * scanner needs no bounds checks: it fails there, goes back to the start of its record and asks for more.
 */
export class Window {
  bytes = Buffer.alloc(PADDING)
  view = viewOf(this.bytes)
  at = 0
  end = 0
  /** Nothing comes after `end`. */
  done = false
  readonly #chunks: AsyncIterator<Uint8Array>
  #spare: Uint8Array = new Uint8Array(0)

  constructor(chunks: AsyncIterable<Uint8Array>) {
    this.#chunks = chunks[Symbol.asyncIterator]()
  }

  /** Drops what lies before `at` and reads on. False if what is left is already as much as a record may be. */
  async advance(least = WINDOW_BYTES): Promise<boolean> {
    const kept = this.end - this.at
    if (kept >= MAX_RECORD_BYTES) return false
    const size = Math.min(Math.max(least, kept * 2), MAX_RECORD_BYTES)
    const bytes = size + PADDING === this.bytes.length ? this.bytes : Buffer.allocUnsafeSlow(size + PADDING)
    this.bytes.copy(bytes, 0, this.at, this.end)
    this.bytes = bytes
    this.view = viewOf(bytes)
    this.at = 0
    this.end = kept
    while (this.end < size && !this.done) {
      const taken = this.#spare.subarray(0, size - this.end)
      bytes.set(taken, this.end)
      this.end += taken.length
      this.#spare = this.#spare.subarray(taken.length)
      if (this.#spare.length > 0) break
      const next = await this.#chunks.next()
      if (next.done) this.done = true
      else this.#spare = next.value
    }
    bytes.fill(0, this.end, this.end + PADDING)
    return true
  }

  /** Reads to the end, where a checksum may yet fail. */
  async drain(): Promise<void> {
    while (!this.done) this.done = (await this.#chunks.next()).done === true
  }

  async close(): Promise<void> {
    await this.#chunks.return?.()
  }
}

/** What a scanner throws at a byte that does not belong. At the end of the window, it only means "read on". */
export class Unexpected extends Error {
  readonly at: number

  constructor(at: number) {
    super(`Unexpected byte at ${at}`)
    this.at = at
  }
}
