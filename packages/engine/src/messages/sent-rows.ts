import { rowsWhere, type Column } from '@penstock/core'
import { HashTable } from '../compare/hash-table.ts'
import { HASH_WORDS, hashRows } from '../compare/row-hash.ts'
import type { Marker, Marks, Part } from './marks.ts'

/** The most rows held at once; their hashes take 32 MB. */
const MOST_HELD_ROWS = 1_250_000

export type ReadMarks = () => AsyncIterable<Marks>

/** The parts to compare by: the whole row if all its columns are still read, else each of those that are. */
function sharedParts({ parts }: Marks, columns: readonly string[]): Part[] {
  const shared = parts.filter((part) => part.every((name) => columns.includes(name)))
  return shared[0] === parts[0] ? shared.slice(0, 1) : shared
}

/** With the cursor's position, which tells rows apart even where its column is not among the parts. */
function hashesOf(marks: Marks, parts: readonly Part[]): Int32Array {
  const digests = parts.map((part): Column => marks.batch.columns[marks.parts.indexOf(part) + 1]!)
  return hashRows(marks.batch.length, [marks.batch.columns[0]!, ...digests])
}

/** One share of the rows that were sent, counting duplicates. */
export class SentRows {
  /** One for each set of columns that rows were sent with. An entry is one more than the copies still unmatched. */
  private readonly tables = new Map<string, { parts: readonly Part[]; counts: HashTable }>()
  private readonly share: number
  private readonly shares: number

  private constructor(share: number, shares: number) {
    this.share = share
    this.shares = shares
  }

  /** As many shares as memory calls for. Between them, `unsent` gives each source row at most once. */
  static async *shares(read: ReadMarks, columns: readonly string[], most = MOST_HELD_ROWS): AsyncGenerator<SentRows> {
    const forms = new Set<string>()
    let count = 0
    for await (const marks of read()) {
      const parts = sharedParts(marks, columns)
      if (parts.length > 0) forms.add(JSON.stringify(parts))
      count += marks.batch.length
    }
    // A row's share follows from its hash, and it has several while a change of columns is within the window.
    const shares = forms.size === 1 ? Math.ceil(count / most) : 1
    for (let share = 0; share < shares; share++) {
      const sent = new SentRows(share, shares)
      const [form = '[]'] = forms
      if (shares > 1) sent.tableFor(JSON.parse(form) as Part[])
      for await (const marks of count > 0 ? read() : []) {
        const parts = sharedParts(marks, columns)
        // Rows that earlier shares have just sent are of those shares, whatever their columns.
        if (parts.length > 0 && forms.has(JSON.stringify(parts))) sent.hold(marks, parts)
      }
      yield sent
    }
  }

  unsent(marker: Marker, length: number): number[] {
    const tables = [...this.tables.values()].map(({ parts, counts }) => ({
      counts,
      hashes: hashesOf(marker.marks(parts), parts),
    }))
    return rowsWhere(length, (row) => {
      for (const { counts, hashes } of tables) {
        if (!this.includes(hashes, row)) return false
        const count = counts.get(hashes, row)
        if (count < 2) continue
        counts.set(hashes, row, count - 1)
        return false
      }
      return true
    })
  }

  private hold(marks: Marks, parts: readonly Part[]): void {
    const [counts, hashes] = [this.tableFor(parts), hashesOf(marks, parts)]
    for (let row = 0; row < marks.batch.length; row++)
      if (this.includes(hashes, row)) counts.set(hashes, row, (counts.get(hashes, row) || 1) + 1)
  }

  private tableFor(parts: readonly Part[]): HashTable {
    const key = JSON.stringify(parts)
    if (!this.tables.has(key)) this.tables.set(key, { parts, counts: new HashTable() })
    return this.tables.get(key)!.counts
  }

  private includes(hashes: Int32Array, row: number): boolean {
    return (hashes[row * HASH_WORDS]! >>> 0) % this.shares === this.share
  }
}
