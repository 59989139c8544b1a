import { typeText, type ColumnSchema, type NodePreview } from '@penstock/core'

export type ColumnMark = 'new' | 'changed' | 'dropped'
export type ColumnMarks = ReadonlyMap<string, ColumnMark>

type Ports = Pick<NodePreview, 'inputs' | 'outputs'>

/** What a node does to a port's columns. For a join, those from the right count as new. */
export function marksOf({ inputs, outputs }: Ports, port: Ports['inputs'][number], isSink = false): ColumnMarks {
  const marks = new Map<string, ColumnMark>()
  const main = inputs.filter((input) => input.port !== 'right')
  if (main.length === 0 || outputs.length === 0) return marks
  // A target folds names and has its own types, which is no change of the node's making.
  const keyOf = ({ name }: ColumnSchema): string => (isSink ? name.toLowerCase() : name)
  const others = outputs.includes(port) ? main : outputs
  const byName = new Map(others.flatMap(({ columns }) => columns.map((column) => [keyOf(column), column])))
  for (const column of port.columns) {
    const other = byName.get(keyOf(column))
    if (main.includes(port) && !other) marks.set(column.name, 'dropped')
    if (!outputs.includes(port)) continue
    if (!other) marks.set(column.name, 'new')
    else if (!isSink && (other.recipe !== column.recipe || typeText(other.type) !== typeText(column.type)))
      marks.set(column.name, 'changed')
  }
  return marks
}
