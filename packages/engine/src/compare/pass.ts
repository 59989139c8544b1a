import { positionAt } from '../incremental/position.ts'
import type { PassFilter } from './digest.ts'
import { HashTable } from './hash-table.ts'
import type { Hashed, Hasher, RowMatch } from './hasher.ts'
import { HASH_WORDS } from './row-hash.ts'

// An entry holds flags in its low bits and a count above them.
const PRESENT = 1
/** Of a row: a source row matched it. Of a key: the source has it. */
const SEEN = 2
const ONE = 4
const NO_POSITION = -(1n << 128n)

export interface Lacking {
  readonly missing: number[]
  readonly different: number[]
}

/** Which target rows that the source lacks are no fault. A second copy always is one. */
export interface Kept {
  /** Earlier versions of a row whose key the source has. */
  readonly versions: boolean
  /** Rows whose key it does not have; without a key, any row. */
  readonly strangers: boolean
}

export interface Surplus {
  readonly extra: number[]
  /** Rows that stand where a source row with other values should. */
  readonly counterparts: number[]
  readonly history: number
}

/** Compares one share of the rows exactly, counting duplicates: hold the target's, then match the source's. */
export class Pass {
  /** Target rows that no source row has matched yet. */
  unmatched = 0
  private readonly rows = new HashTable()
  /** The count is of source rows that differ. Kept only when differences are to be told apart. */
  private readonly keys: HashTable | undefined
  private readonly bestPlaces = new HashTable()
  private readonly bestRanks: bigint[] = []
  private readonly match: RowMatch
  private readonly hasher: Hasher
  private readonly includes: PassFilter

  constructor(match: RowMatch, hasher: Hasher, includes: PassFilter, classifies: boolean) {
    this.match = match
    this.hasher = hasher
    this.includes = includes
    this.keys = classifies && match.keys.length > 0 ? new HashTable() : undefined
  }

  get size(): number {
    return this.rows.size + this.bestRanks.length
  }

  hold({ batch, identities, rows }: Hashed): void {
    for (let row = 0; row < batch.length; row++) {
      if (!this.includes(identities, row)) continue
      this.rows.set(rows, row, (this.rows.get(rows, row) | PRESENT) + ONE)
      this.keys?.set(identities, row, PRESENT)
      this.unmatched++
    }
  }

  /** Where only the latest row per key counts, every source row passes through here before `match`. */
  rank(source: Hashed): void {
    for (let row = 0; row < source.batch.length; row++) {
      if (!this.includes(source.identities, row)) continue
      const rank = this.rankOf(source, row)
      const place = this.bestPlaces.get(source.identities, row)
      if (place === 0) this.bestPlaces.set(source.identities, row, this.bestRanks.push(rank))
      else if (rank > this.bestRanks[place - 1]!) this.bestRanks[place - 1] = rank
    }
  }

  /** The source rows that the target lacks. */
  lacking(source: Hashed): Lacking {
    const { batch, identities, rows } = source
    const found: Lacking = { missing: [], different: [] }
    let earlierForms: Int32Array[] | undefined
    for (let row = 0; row < batch.length; row++) {
      if (!this.includes(identities, row) || (this.match.latest && !this.isLatest(source, row))) continue
      const held =
        this.take(rows, row) || (earlierForms ??= this.hasher.earlierForms(source)).some((form) => this.take(form, row))
      const hasKey = this.seeKey(identities, row, !held)
      if (!held) (hasKey ? found.different : found.missing).push(row)
    }
    return found
  }

  /** Notes that the source has a key, and says whether the target does. */
  seeKey(identities: Int32Array, row: number, differs: boolean): boolean {
    const entry = this.keys?.get(identities, row) ?? 0
    if (entry !== 0) this.keys?.set(identities, row, (entry | SEEN) + (differs ? ONE : 0))
    return entry !== 0
  }

  /** Sorts the target rows that nothing matched. */
  surplus({ batch, identities, rows }: Hashed, kept: Kept): Surplus {
    const found = { extra: [] as number[], counterparts: [] as number[], history: 0 }
    for (let row = 0; row < batch.length; row++) {
      const entry = this.includes(identities, row) ? this.rows.get(rows, row) : 0
      if (entry < ONE) continue
      this.rows.set(rows, row, (entry - ONE) | SEEN)
      const key = this.keys?.get(identities, row) ?? 0
      const isCopy = (entry & SEEN) !== 0
      if (!isCopy && key >= ONE) {
        this.keys?.set(identities, row, key - ONE)
        found.counterparts.push(row)
      } else if (!isCopy && ((key & SEEN) === 0 ? kept.strangers : kept.versions)) found.history++
      else found.extra.push(row)
    }
    return found
  }

  private take(hashes: Int32Array, row: number): boolean {
    const entry = this.rows.get(hashes, row)
    if (entry < ONE) return false
    this.rows.set(hashes, row, (entry - ONE) | SEEN)
    this.unmatched--
    return true
  }

  /** Among ties, the row that the target holds wins, so that runs do not swap them back and forth. */
  private rankOf({ batch, rows }: Hashed, row: number): bigint {
    const by = this.match.latest?.by
    const position = by === undefined ? 0n : (positionAt(batch.columns[by]!, row) ?? NO_POSITION)
    const held = this.rows.get(rows, row) === 0 ? 0n : 1n
    return (((position << 1n) | held) << 32n) | BigInt(rows[row * HASH_WORDS]! >>> 0)
  }

  private isLatest(source: Hashed, row: number): boolean {
    const place = this.bestPlaces.get(source.identities, row)
    const rank = this.rankOf(source, row)
    if (place !== 0 && rank < this.bestRanks[place - 1]!) return false
    // An equal row that follows is then not the latest.
    if (place !== 0) this.bestRanks[place - 1] = rank + 1n
    return true
  }
}
