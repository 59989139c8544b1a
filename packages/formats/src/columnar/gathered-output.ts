import type { Output } from '../format.ts'
import { concatBytes } from './byte-buffer.ts'

const LEAST_WRITE = 64 << 10

/** Counts a file's bytes, and joins small pieces, since each write may be a system call. */
export class GatheredOutput {
  /** Where the next byte will lie in the file. */
  position: number
  private readonly output: Output
  private small: Uint8Array[]
  private smallBytes = 0

  /** The file starts with `head`. */
  constructor(output: Output, head: Uint8Array) {
    this.output = output
    this.small = [head]
    this.position = head.length
  }

  /** The pieces must not change afterwards. */
  async write(pieces: readonly Uint8Array[]): Promise<void> {
    for (const piece of pieces) {
      this.position += piece.length
      if (piece.length >= LEAST_WRITE) {
        await this.flush()
        await this.output(piece)
        continue
      }
      this.small.push(piece)
      this.smallBytes += piece.length
      if (this.smallBytes >= 8 * LEAST_WRITE) await this.flush()
    }
  }

  async flush(): Promise<void> {
    const bytes = concatBytes(this.small)
    this.small = []
    this.smallBytes = 0
    if (bytes.length > 0) await this.output(bytes)
  }
}
