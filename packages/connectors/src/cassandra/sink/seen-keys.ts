import type { Cells } from '@penstock/core'

/** They take 64 MB. */
export const MOST_SEEN_KEYS = 7_000_000

/** Two 32-bit halves for each row, never both zero. They guard against chance, not against crafted keys. */
export function hashKeys({ bytes, count, starts, lengths }: Cells): Int32Array {
  const hashes = new Int32Array(count * 2)
  for (let row = 0; row < count; row++) {
    let a = 0x811c9dc5 | 0
    let b = 0x9747b28c | 0
    for (let at = starts[row]!, end = at + lengths[row]!; at < end; at++) {
      a = Math.imul(a ^ bytes[at]!, 0x85ebca6b)
      b = Math.imul(b ^ bytes[at]!, 0xc2b2ae35)
      a ^= a >>> 15
      b = (b ^ (b >>> 13)) + a
    }
    hashes[row * 2] = Math.imul(a, 0x9e3779b1) ^ (b >>> 16)
    hashes[row * 2 + 1] = b | 0 || 1
  }
  return hashes
}

/** The keys that a load has written, so that a row which falls on one again is noticed. */
export class SeenKeys {
  private slots = new Int32Array(2 * 2_048)
  private size = 0
  private readonly most: number

  constructor(most = MOST_SEEN_KEYS) {
    this.most = most
  }

  /** Later keys are still looked for among the earlier ones, but are not kept. */
  get isFull(): boolean {
    return this.size >= this.most
  }

  has(hashes: Int32Array, row: number): boolean {
    return this.slots[this.find(hashes[row * 2]!, hashes[row * 2 + 1]!) + 1] !== 0
  }

  add(hashes: Int32Array, row: number): void {
    if (this.isFull) return
    this.put(hashes[row * 2]!, hashes[row * 2 + 1]!)
    const { slots } = this
    if (this.size * 2 < slots.length * 0.85) return
    this.slots = new Int32Array(slots.length * 4)
    this.size = 0
    for (let at = 0; at < slots.length; at += 2) if (slots[at + 1] !== 0) this.put(slots[at]!, slots[at + 1]!)
  }

  private find(low: number, high: number): number {
    const { slots } = this
    const mask = slots.length - 1
    let at = (low << 1) & mask
    while (slots[at + 1] !== 0 && (slots[at] !== low || slots[at + 1] !== high)) at = (at + 2) & mask
    return at
  }

  private put(low: number, high: number): void {
    const at = this.find(low, high)
    if (this.slots[at + 1] === 0) this.size++
    this.slots[at] = low
    this.slots[at + 1] = high
  }
}
