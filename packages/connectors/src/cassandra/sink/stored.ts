// Rows as they read back: sets and maps in order, addresses and durations in Cassandra's spelling, and empty as NULL.
import { rowsWhere, type Batch, type Column, type StoredRows, type Storing } from '@penstock/core'
import { decodeColumn } from '../decode.ts'
import { isMultiCell, typeOf, type CqlType } from '../types.ts'
import { cellAt, encodeColumn, NULL } from './encode.ts'

function storedColumn(column: Column, type: CqlType): Column {
  const cells = encodeColumn(column, type, () => {})
  // The size of a count of none, or of fields that are all NULL. No cell is then written.
  const empty = type.kind === 'udt' ? 4 * type.parts.length : 4
  const hasNoCell = (row: number): boolean =>
    cells.lengths[row] === empty && (type.kind !== 'udt' || cellAt(cells, row).every((byte) => byte === 0xff))
  if (isMultiCell(type)) for (const row of rowsWhere(cells.count, hasNoCell)) cells.lengths[row] = NULL
  return decodeColumn(cells, type, () => {})
}

export function storedRows(batch: Batch, { target, columns: names }: Storing): StoredRows | undefined {
  const schemas = names.map((name) => target.columns.find((column) => column.name === name)!)
  // A varint drops the zeros of 7.00.
  const changes = schemas.map(({ limits, nativeType }) => limits?.respells ?? nativeType.includes('varint'))
  if (!changes.includes(true)) return undefined
  const columns = batch.columns.map((column, i) => (changes[i] ? storedColumn(column, typeOf(schemas[i]!)) : column))
  return { batch: { ...batch, columns }, rows: rowsWhere(batch.length, () => true) }
}
