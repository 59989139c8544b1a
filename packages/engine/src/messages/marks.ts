// What is remembered of a row that was sent: digests of its values, and where its cursor lies.
import { makeColumn, takeRows, toTextColumn, type Batch, type Column, type ColumnSchema } from '@penstock/core'
import { HASH_WORDS, hashRows } from '../compare/row-hash.ts'
import { positionAt } from '../incremental/position.ts'

/** Source columns, by name, that share a digest. */
export type Part = readonly string[]

/** A batch of eight-byte values: each row's position, then its digest of each part. */
export interface Marks {
  readonly parts: readonly Part[]
  readonly batch: Batch
}

export const MARK_BYTES = 8

export function markColumn(data: Uint8Array): Column {
  return makeColumn({ type: { kind: 'int', bits: 64 }, length: data.length / MARK_BYTES, data })
}

export function takeMarks({ parts, batch }: Marks, rows: readonly number[]): Marks {
  return { parts, batch: takeRows(batch, rows) }
}

/** A column that transforms now make in another way counts as another column. */
export function comparedAs(column: ColumnSchema | undefined): string | undefined {
  if (!column || column.varies) return undefined
  return column.recipe === undefined ? column.name : `${column.name}\n${column.recipe}`
}

/** One batch of rows that may be sent. They are hashed as text, so a column that is widened changes no digest. */
export class Marker {
  private readonly length: number
  private readonly texts: ReadonlyMap<string, Column>
  private readonly positions: Column
  private readonly digests = new Map<string, Column>()

  /** `sources` has the source column of each of the batch's, and none for a constant. */
  constructor(batch: Batch, sources: readonly (string | undefined)[], cursor: number | undefined) {
    this.length = batch.length
    this.texts = new Map(sources.flatMap((name, i) => (name ? [[name, toTextColumn(batch.columns[i]!)]] : [])))
    const positions = new Float64Array(batch.length)
    for (let row = 0; cursor !== undefined && row < batch.length; row++)
      positions[row] = Number(positionAt(batch.columns[cursor]!, row) ?? Infinity)
    this.positions = markColumn(new Uint8Array(positions.buffer))
  }

  marks(parts: readonly Part[]): Marks {
    const columns = [this.positions, ...parts.map((part) => this.digestOf(part))]
    return { parts, batch: { length: this.length, columns } }
  }

  private digestOf(part: Part): Column {
    const key = JSON.stringify(part)
    const known = this.digests.get(key)
    if (known) return known
    const hashes = hashRows(
      this.length,
      part.map((name) => this.texts.get(name)!),
    )
    const words = new Int32Array(this.length * 2)
    for (let row = 0; row < this.length; row++) {
      words[row * 2] = hashes[row * HASH_WORDS]!
      words[row * 2 + 1] = hashes[row * HASH_WORDS + 1]!
    }
    const digest = markColumn(new Uint8Array(words.buffer))
    this.digests.set(key, digest)
    return digest
  }
}
