import type { Batch } from '@penstock/core'
import { concatColumns, gather, sliceColumn } from '@penstock/formats/columnar/rows'

export function pickRows({ columns }: Batch, rows: Int32Array): Batch {
  return { length: rows.length, columns: columns.map((column) => gather(column, rows)) }
}

export function sliceRows({ columns }: Batch, start: number, end: number): Batch {
  return { length: end - start, columns: columns.map((column) => sliceColumn(column, start, end)) }
}

export function concatBatches(batches: readonly Batch[]): Batch {
  const columns = batches[0]!.columns.map((_, i) => concatColumns(batches.map((batch) => batch.columns[i]!)))
  return { length: batches.reduce((sum, { length }) => sum + length, 0), columns }
}
