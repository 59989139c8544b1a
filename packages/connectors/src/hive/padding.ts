import { gatherBytes, isPresent, makeColumn, newCells, type Batch, type Column } from '@penstock/core'

const SPACE = 0x20

function trimmed(column: Column): Column {
  const { type, length, validity, data, offsets, elements, fields } = column
  if (elements || fields)
    return makeColumn({ ...column, elements: elements && trimmed(elements), fields: fields?.map(trimmed) })
  if (type.kind !== 'text' || !type.fixed) return column
  const cells = newCells(data, length)
  for (let row = 0; row < length; row++) {
    const start = offsets[row]!
    let end = offsets[row + 1]!
    while (end > start && data[end - 1] === SPACE) end--
    cells.starts[row] = start
    cells.lengths[row] = isPresent(validity, row) ? end - start : -1
  }
  return makeColumn({ ...gatherBytes(cells, type), outliers: column.outliers })
}

/** Hive pads CHAR values, in its results and in its files. The spaces are no part of the value. */
export function withoutPadding(batch: Batch): Batch {
  return { ...batch, columns: batch.columns.map(trimmed) }
}
