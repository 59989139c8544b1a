import type { Hashed } from './hasher.ts'
import { HASH_WORDS } from './row-hash.ts'

const BUCKETS = 1 << 16

/** Whether a row, named by its identity, belongs to a pass. */
export type PassFilter = (identities: Int32Array, row: number) => boolean

function bucketOf(identities: Int32Array, row: number): number {
  return identities[row * HASH_WORDS]! >>> 16
}

/** Sums of row hashes by bucket, the source's added and the target's taken away, so equal buckets come to zero. */
export class Digest {
  private readonly sums = new Int32Array(BUCKETS * HASH_WORDS)
  private readonly counts = { source: new Float64Array(BUCKETS), target: new Float64Array(BUCKETS) }

  add(side: 'source' | 'target', { batch, identities, rows }: Hashed): void {
    const { sums } = this
    const counts = this.counts[side]
    const sign = side === 'source' ? 1 : -1
    for (let row = 0; row < batch.length; row++) {
      const bucket = bucketOf(identities, row)
      counts[bucket]!++
      for (let i = 0; i < HASH_WORDS; i++)
        sums[bucket * HASH_WORDS + i]! += Math.imul(sign, rows[row * HASH_WORDS + i]!)
    }
  }

  /** The buckets that differ, in passes that each keep at most `most` rows in memory. None if the sides are equal. */
  passes(most: number, keepsSource: boolean): PassFilter[] {
    const { source, target } = this.counts
    const passOf = new Int32Array(BUCKETS).fill(-1)
    let [passes, room] = [0, -1]
    for (let bucket = 0; bucket < BUCKETS; bucket++) {
      const sums = this.sums.subarray(bucket * HASH_WORDS, (bucket + 1) * HASH_WORDS)
      if (source[bucket] === target[bucket] && sums.every((sum) => sum === 0)) continue
      const size = Math.max(target[bucket]!, keepsSource ? source[bucket]! : 0)
      if (size > room) [passes, room] = [passes + 1, Math.max(most, size)]
      room -= size
      passOf[bucket] = passes - 1
    }
    return Array.from({ length: passes }, (_, pass) => (identities, row) => passOf[bucketOf(identities, row)] === pass)
  }
}
