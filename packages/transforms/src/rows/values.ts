import {
  cast,
  checkLengths,
  isPresent,
  makeColumn,
  misfitReason,
  newBitmap,
  rowsWhere,
  setBit,
  takeColumn,
  textsOf,
  typeText,
  forElements,
  type Column,
  type Conversion,
  type Localized,
  type LogicalType,
  type TimeZone,
} from '@penstock/core'

export function textAt(column: Column, row: number): string | null {
  return textsOf(takeColumn(column, [row]))[0]!
}

/** The column with NULL in these rows. They then hold no bytes or elements, as every other NULL. */
export function withNulls(column: Column, rows: ReadonlySet<number>): Column {
  if (rows.size === 0) return column
  const { length } = column
  const kept = rowsWhere(length, (row) => !rows.has(row) && isPresent(column.validity, row))
  const validity = newBitmap(length)
  for (const row of kept) setBit(validity, row)
  const outliers = new Map([...(column.outliers ?? [])].filter(([row]) => !rows.has(row)))
  const fields = column.fields?.map((field) => withNulls(field, rows))
  if (column.offsets.length === 0) return makeColumn({ ...column, validity, outliers, fields })
  const dense = takeColumn(column, kept)
  const offsets = new Int32Array(length + 1)
  for (let row = 0, place = 0; row < length; row++)
    offsets[row + 1] = dense.offsets[kept[place] === row ? ++place : place]!
  return makeColumn({ ...dense, length, validity, offsets, outliers })
}

function checkAllLengths(column: Column, how: Conversion): void {
  if (column.elements) checkAllLengths(column.elements, forElements(column.offsets, how))
  else if (column.offsets.length > 0) checkLengths(column, {}, how)
  for (const field of column.fields ?? []) checkAllLengths(field, how)
}

/** `refuse` hears of each value that the type cannot hold, and is given the reason only if it asks. */
export function castExactly(
  column: Column,
  to: LogicalType,
  { zone, round = false }: { readonly zone: TimeZone; readonly round?: boolean },
  refuse: (row: number, reason: () => Localized) => void,
): Column {
  const misfit: Conversion['misfit'] = (row, why) =>
    refuse(row, () => misfitReason(why, textAt(column, row), { nativeType: typeText(to) }))
  const result = cast(column, to, { zone, round, misfit })
  // Parsing takes any text that starts with a brace for an array of several dimensions.
  if (to.kind === 'array' && column.type.kind !== 'array')
    for (const row of result.outliers?.keys() ?? []) misfit(row, 'unreadable')
  checkAllLengths(result, { zone, round, misfit })
  return result
}
