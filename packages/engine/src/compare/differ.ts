// Finds where two streams of rows differ, in bounded memory. A small target is simply held, as hashes. Otherwise
// both sides are first summed by bucket, and only the buckets that differ are compared, a share at a time.
import type { Batch } from '@penstock/core'
import { Digest, type PassFilter } from './digest.ts'
import { Hasher, type RowMatch } from './hasher.ts'
import { Pass, type Kept, type Lacking, type Surplus } from './pass.ts'

/** The most rows held at once; their hashes take 64 MB. */
const MOST_HELD_ROWS = 2_500_000

export interface SourceRows {
  /** The compared columns, as the target would store them. */
  readonly compared: Batch
  /** The same columns of rows that the target cannot hold. Only their keys mean anything. */
  readonly unfit?: Batch
}

export interface Sides<Rows extends SourceRows> {
  /** Each call reads afresh. */
  readonly source: () => AsyncIterable<Rows>
  readonly target: () => AsyncIterable<Batch> | Iterable<Batch>
}

export type Finding<Rows> =
  | ({ readonly kind: 'lacking'; readonly rows: Rows } & Lacking)
  | ({ readonly kind: 'surplus'; readonly batch: Batch } & Surplus)

export class Differ<Rows extends SourceRows> {
  /** Known once `all` has yielded anything, or ended. */
  targetRows = 0
  private readonly match: RowMatch
  private readonly sides: Sides<Rows>
  private readonly hasher: Hasher
  private readonly most: number

  constructor(match: RowMatch, sides: Sides<Rows>, most = MOST_HELD_ROWS) {
    this.match = match
    this.sides = sides
    this.hasher = new Hasher(match)
    this.most = most
  }

  /** The source rows that the target lacks, all counted as missing. */
  async *lacking(): AsyncGenerator<Finding<Rows>> {
    const whole = await this.fill(() => true, false, this.most)
    if (whole) yield* this.matchSource(whole)
    else for (const share of await this.differingShares()) yield* this.matchSource((await this.fill(share, false))!)
  }

  /** Every difference, by kind. */
  async *all(kept: Kept): AsyncGenerator<Finding<Rows>> {
    for (const share of await this.differingShares()) {
      const pass = (await this.fill(share, true))!
      yield* this.matchSource(pass)
      if (pass.unmatched === 0) continue
      for await (const batch of this.sides.target()) {
        yield { kind: 'surplus', batch, ...pass.surplus(this.hasher.hash(batch), kept) }
      }
    }
  }

  private async differingShares(): Promise<PassFilter[]> {
    const digest = new Digest()
    let failed = false
    const sum = async (
      side: 'source' | 'target',
      batches: AsyncIterable<Batch | Rows> | Iterable<Batch>,
    ): Promise<void> => {
      for await (const item of batches) {
        if (failed) return
        const batch = 'compared' in item ? item.compared : item
        digest.add(side, this.hasher.hash(batch))
        if (side === 'target') this.targetRows += batch.length
      }
    }
    await Promise.all([sum('source', this.sides.source()), sum('target', this.sides.target())]).finally(
      () => (failed = true),
    )
    return digest.passes(this.most, this.match.latest !== undefined)
  }

  /** Undefined if it would hold more than `most` rows. */
  private async fill(share: PassFilter, classifies: boolean, most = Infinity): Promise<Pass | undefined> {
    const pass = new Pass(this.match, this.hasher, share, classifies)
    for await (const batch of this.sides.target()) {
      pass.hold(this.hasher.hash(batch))
      if (pass.size > most) return undefined
    }
    for await (const { compared } of this.match.latest ? this.sides.source() : []) {
      pass.rank(this.hasher.hash(compared))
      if (pass.size > most) return undefined
    }
    return pass
  }

  private async *matchSource(pass: Pass): AsyncGenerator<Finding<Rows>> {
    for await (const rows of this.sides.source()) {
      const unfit = rows.unfit && this.hasher.hash(rows.unfit)
      for (let row = 0; unfit && row < unfit.batch.length; row++) pass.seeKey(unfit.identities, row, true)
      const lacking = pass.lacking(this.hasher.hash(rows.compared))
      if (lacking.missing.length + lacking.different.length > 0) yield { kind: 'lacking', rows, ...lacking }
    }
  }
}
