import {
  gatherBytes,
  makeColumn,
  mapLeaves,
  newCells,
  toTextColumn,
  type Column,
  type LogicalType,
} from '@penstock/core'

const TEXT: LogicalType = { kind: 'text' }
const isMoment = ({ kind }: LogicalType): boolean => kind === 'timestamp' || kind === 'instant'

/** Timestamps and instants, at any depth, as the text that APIs take: `2024-05-01T12:00:00`, with `Z` for an instant. */
export function withIsoTimes(column: Column): Column {
  const { type, length, elements, fields } = column
  if (elements ?? fields) {
    const changed = mapLeaves(type, (leaf) => (isMoment(leaf) ? TEXT : leaf))
    return makeColumn({
      ...column,
      type: changed,
      elements: elements && withIsoTimes(elements),
      fields: fields?.map(withIsoTimes),
    })
  }
  if (!isMoment(type)) return column
  const { data, offsets, validity } = toTextColumn(column)
  const cells = newCells(data, length)
  for (let row = 0; row < length; row++) {
    const start = offsets[row]!
    let end = offsets[row + 1]!
    let at = start
    while (at < end && data[at] !== 0x20) at++
    if (at < end) data[at] = 0x54
    if (end - start > 3 && data[end - 3] === 0x2b) {
      data[end - 3] = 0x5a
      end -= 2
    }
    cells.starts[row] = start
    cells.lengths[row] = end - start
  }
  return makeColumn({ ...gatherBytes(cells, TEXT), validity })
}
