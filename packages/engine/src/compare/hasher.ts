import { makeColumn, newBitmap, type Batch, type Column } from '@penstock/core'
import { hashRows } from './row-hash.ts'

/** How rows are compared. Numbers are places among the compared columns. */
export interface RowMatch {
  /** Empty when rows have no key. */
  readonly keys: readonly number[]
  /** Columns that the target gained, oldest first. Rows written before then hold NULL there, and still match. */
  readonly late: readonly (readonly number[])[]
  /** Only one source row per key counts: the greatest by the column `by`, if there is one. */
  readonly latest?: { readonly by?: number }
}

export interface Hashed {
  readonly batch: Batch
  /** Equal for all versions of a row. Without a key, for equal rows. */
  readonly identities: Int32Array
  readonly rows: Int32Array
}

export class Hasher {
  private readonly match: RowMatch

  constructor(match: RowMatch) {
    this.match = match
  }

  hash(batch: Batch): Hashed {
    const identities = hashRows(
      batch.length,
      batch.columns.filter((_, i) => this.identifies(i)),
    )
    return { batch, identities, rows: this.rowHashes(batch.columns, identities) }
  }

  /** The rows' hashes as they would have been before each addition of columns. */
  earlierForms({ batch, identities }: Hashed): Int32Array[] {
    const nulls = (column: Column): Column =>
      makeColumn({ type: { kind: 'text' }, length: column.length, validity: newBitmap(column.length) })
    return this.match.late.map((_, since) => {
      const absent = this.match.late.slice(since).flat()
      return this.rowHashes(
        batch.columns.map((column, i) => (absent.includes(i) ? nulls(column) : column)),
        identities,
      )
    })
  }

  private rowHashes(columns: readonly Column[], identities: Int32Array): Int32Array {
    const others = columns.filter((_, i) => !this.identifies(i))
    return others[0] ? hashRows(others[0].length, others, identities) : identities
  }

  private identifies(column: number): boolean {
    const { keys, late } = this.match
    return (keys.length === 0 || keys.includes(column)) && !late.some((added) => added.includes(column))
  }
}
