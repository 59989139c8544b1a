import { typeText, type ColumnSchema, type NodePreview, type PortPreview } from '@penstock/core'

export type ColumnMark = 'new' | 'changed' | 'renamed' | 'dropped'
export type ColumnMarks = ReadonlyMap<string, ColumnMark>

/** Its type and all that is known of its values. */
function contentOf({ columns, rows, profiles }: PortPreview, place: number): string {
  return JSON.stringify([columns[place]!.type, profiles[place], rows.map((row) => row[place])])
}

/** What a node does to the columns at one of its ports. For a join, those from the right count as new. */
export function marksOf(
  preview: Pick<NodePreview, 'inputs' | 'outputs'>,
  port: PortPreview,
  isSink = false,
): ColumnMarks {
  const inputs = preview.inputs.filter((input) => input.port !== 'right')
  const isOutput = preview.outputs.includes(port)
  const facing = isOutput ? inputs : inputs.includes(port) ? preview.outputs : []
  if (facing.length === 0) return new Map()

  // A target folds names and has types of its own, which is no change of the node's making.
  const keyOf = ({ name }: ColumnSchema): string => (isSink ? name.toLowerCase() : name)
  const own = new Set(port.columns.map(keyOf))
  const others = new Map(facing.flatMap(({ columns }) => columns.map((column) => [keyOf(column), column])))
  const unmatched = new Set(
    facing.flatMap((other) =>
      other.columns.flatMap((column, place) => (own.has(keyOf(column)) ? [] : contentOf(other, place))),
    ),
  )
  function markOf(column: ColumnSchema, place: number): ColumnMark | undefined {
    const other = others.get(keyOf(column))
    if (!other)
      return port.rows.length > 0 && unmatched.has(contentOf(port, place)) ? 'renamed' : isOutput ? 'new' : 'dropped'
    const differs = other.recipe !== column.recipe || typeText(other.type) !== typeText(column.type)
    return isOutput && !isSink && differs ? 'changed' : undefined
  }
  const marks = port.columns.map((column, place) => [column.name, markOf(column, place)] as const)
  return new Map(marks.flatMap(([name, mark]) => (mark ? [[name, mark]] : [])))
}

/** The first of `columns` that a transform's options name, alone or in SQL. */
export function firstMentioned(options: unknown, columns: readonly ColumnSchema[]): string | undefined {
  if (typeof options === 'object' && options !== null) {
    for (const inner of Object.values(options)) {
      const name = firstMentioned(inner, columns)
      if (name !== undefined) return name
    }
  }
  if (typeof options !== 'string') return undefined
  const names = new Set(columns.map(({ name }) => name))
  const words = options.match(/'[^']*'|"[^"]*"|[\p{L}\d_]+/gu)?.map((word) => word.replace(/^"(.*)"$/, '$1')) ?? []
  return [options, ...words].find((word) => names.has(word))
}
