// What incremental sync promises of one source table. It knows the promise, and nothing of bounds or watermarks.
import type { CursorKind } from './cursor-kinds.ts'

export interface Row {
  readonly id: number
  /** Differs between any two versions of any rows. */
  readonly label: string
  readonly cursor: number | null
  /** More than one only in a table without a key. */
  readonly copies: number
}

export type StoredRow = Omit<Row, 'copies'>

export class Oracle {
  readonly current = new Map<number, Row>()
  /** The greatest cursor ever committed that is not in the future. */
  greatest = -Infinity
  private readonly kind: CursorKind
  private readonly covered = new Set<Row>()
  /** How many copies of each version there have been, as the target would store it. */
  private readonly everCopies = new Map<string, number>()

  constructor(kind: CursorKind) {
    this.kind = kind
  }

  /** A row is promised unless it is backdated beyond the lookback at the moment it can first be seen. */
  wouldCover({ cursor }: Row) {
    return cursor === null || cursor >= this.greatest - this.kind.lookback
  }

  commit(row: Row) {
    if (this.wouldCover(row)) this.covered.add(row)
    this.current.set(row.id, row)
    this.everCopies.set(this.storedText(row), row.copies)
    if (row.cursor !== null && row.cursor !== this.kind.future) this.greatest = Math.max(this.greatest, row.cursor)
  }

  /** With its state lost or its target empty, a job reads everything. */
  coverAll() {
    for (const row of this.current.values()) this.covered.add(row)
  }

  /** The rows that a run which starts now must deliver, unless they change meanwhile. */
  owed() {
    return [...this.current.values()].filter((row) => this.covered.has(row))
  }

  faultsIn(target: readonly StoredRow[], owed: readonly Row[], keepsHistory: boolean): string[] {
    const held = Map.groupBy(target, textOf)
    const missing = owed
      .filter((row) => this.current.get(row.id) === row)
      .filter((row) => (held.get(this.storedText(row))?.length ?? 0) < row.copies)
      .map((row) => `missing: ${this.storedText(row)}`)
    const surplus = [...held]
      .filter(([text, rows]) => rows.length > (this.everCopies.get(text) ?? 0))
      .map(([text]) => `${this.everCopies.has(text) ? 'doubled' : 'never existed'}: ${text}`)
    const versions = keepsHistory ? [] : [...Map.groupBy(target, ({ id }) => id)]
    return [...missing, ...surplus, ...versions.filter(([, rows]) => rows[1]).map(([id]) => `doubled: id ${id}`)]
  }

  private storedText(row: Row) {
    return textOf({ ...row, cursor: row.cursor === null ? null : this.kind.stored(row.cursor) })
  }
}

function textOf({ id, label, cursor }: StoredRow) {
  return `id ${id}, ${label}, cursor ${cursor}`
}
