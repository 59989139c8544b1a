// Runs of bits, highest first.
import { check } from '../columnar/damage.ts'

/** Writes into room that has been made. */
export class BitWriter {
  at: number
  private readonly bytes: Uint8Array
  private held = 0
  private count = 0

  constructor(bytes: Uint8Array, at: number) {
    this.bytes = bytes
    this.at = at
  }

  /** The lowest `width` bits, at most 32, of a number that has no higher ones. */
  write(value: number, width: number): void {
    if (width > 24) {
      this.write(value >>> 16, width - 16)
      return this.write(value & 0xffff, 16)
    }
    this.held = (this.held << width) | value
    for (this.count += width; this.count >= 8;) this.bytes[this.at++] = this.held >>> (this.count -= 8)
  }

  /** Pads the last byte. */
  end(): number {
    if (this.count > 0) this.write(0, 8 - this.count)
    return this.at
  }
}

export class BitReader {
  private readonly bytes: Uint8Array
  private at = 0
  private held = 0
  private count = 0

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
  }

  /** At most 32 bits, as a signed number. */
  read(width: number): number {
    if (width > 24) return (this.read(width - 16) << 16) | this.read(16)
    for (; this.count < width; this.count += 8) {
      check(this.at < this.bytes.length)
      this.held = (this.held << 8) | this.bytes[this.at++]!
    }
    return (this.held >>> (this.count -= width)) & ((1 << width) - 1)
  }
}
