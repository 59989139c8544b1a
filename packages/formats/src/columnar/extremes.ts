import { comparer, extremeRows, takeColumn, type Column } from '@penstock/core'
import { concatColumns } from './rows.ts'

/** The least and the greatest of the values seen so far, in the order of `comparer`. */
export class Extremes {
  /** Those two, as its rows; undefined until there is a value. It is a copy, so it keeps no batch alive. */
  column: Column | undefined

  add(values: Column): void {
    const rows = extremeRows(values)
    if (!rows) return
    const compare = this.column && comparer(values, this.column)
    if (compare && compare(rows[0], 0) >= 0 && compare(rows[1], 1) <= 0) return
    const ends = takeColumn(values, rows)
    const both = this.column && concatColumns([this.column, ends])
    this.column = both ? takeColumn(both, extremeRows(both)!) : ends
  }
}
