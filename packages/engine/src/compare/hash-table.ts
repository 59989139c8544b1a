import { HASH_WORDS } from './row-hash.ts'

const SLOT_WORDS = HASH_WORDS + 1
const MOST_FULL = 0.625

/** Maps 96-bit hashes to non-zero integers, in 16 bytes a slot. Rows are named by their place in an array of hashes. */
export class HashTable {
  size = 0
  private slots = new Int32Array(256 * SLOT_WORDS)

  /** 0 when the hash is absent. */
  get(hashes: Int32Array, row: number): number {
    return this.slots[this.find(hashes, row * HASH_WORDS) + HASH_WORDS]!
  }

  set(hashes: Int32Array, row: number, value: number): void {
    if (this.put(hashes, row * HASH_WORDS, value) && ++this.size * SLOT_WORDS > this.slots.length * MOST_FULL)
      this.grow()
  }

  private find(hashes: Int32Array, at: number): number {
    const { slots } = this
    const mask = slots.length - SLOT_WORDS
    for (let slot = Math.imul(hashes[at + 1]!, SLOT_WORDS) & mask; ; slot = (slot + SLOT_WORDS) & mask) {
      if (slots[slot + HASH_WORDS] === 0) return slot
      if (slots[slot] === hashes[at] && slots[slot + 1] === hashes[at + 1] && slots[slot + 2] === hashes[at + 2])
        return slot
    }
  }

  /** Whether the hash is new. */
  private put(hashes: Int32Array, at: number, value: number): boolean {
    const { slots } = this
    const slot = this.find(hashes, at)
    const isNew = slots[slot + HASH_WORDS] === 0
    for (let i = 0; i < HASH_WORDS; i++) slots[slot + i] = hashes[at + i]!
    slots[slot + HASH_WORDS] = value
    return isNew
  }

  private grow(): void {
    const old = this.slots
    this.slots = new Int32Array(old.length * 2)
    for (let slot = 0; slot < old.length; slot += SLOT_WORDS) {
      if (old[slot + HASH_WORDS] !== 0) this.put(old, slot, old[slot + HASH_WORDS]!)
    }
  }
}
