// Lists, maps and structs from their JSON text.
import { makeColumn, type Column } from '../batch/column.ts'
import { entryType, type LogicalType, type StructType } from '../types.ts'
import { jsonParts, readJson } from './json.ts'
import type { Conversion } from './misfit.ts'

type Texts = readonly (string | null)[]
type ParseColumn = (texts: Texts, type: LogicalType, how: Conversion) => Column

/** The canonical text of a value that lies within another. */
function innerText(json: string, { kind }: LogicalType): string | null {
  if (json === 'null') return null
  return json[0] === '"' && kind !== 'json' ? (JSON.parse(json) as string) : json
}

function partsByRow(texts: Texts, opener: '[' | '{', how: Conversion): string[][] {
  return texts.map((text, row) => {
    if (text === null) return []
    if (text.trimStart()[0] === opener && readJson(text) !== undefined) return jsonParts(text)
    how.misfit(row, 'unreadable')
    return []
  })
}

/** A member that the struct has no field for would be lost, so it does not fit. */
function parseStructs(texts: Texts, { fields }: StructType, how: Conversion, parse: ParseColumn): Column[] {
  const values = fields.map(() => texts.map((): string | null => null))
  const places = new Map([
    ...fields.map(({ name }, i) => [name.toLowerCase(), i] as const),
    ...fields.map(({ name }, i) => [name, i] as const),
  ])
  for (const [row, parts] of partsByRow(texts, '{', how).entries()) {
    for (let i = 0; i < parts.length; i += 2) {
      const name = JSON.parse(parts[i]!) as string
      const place = places.get(name) ?? places.get(name.toLowerCase())
      if (place === undefined || values[place]![row] !== null) how.misfit(row, 'unreadable')
      else values[place]![row] = innerText(parts[i + 1]!, fields[place]!.type)
    }
  }
  return fields.map(({ type }, i) => parse(values[i]!, type, how))
}

export function parseNested(texts: Texts, type: LogicalType, how: Conversion, parse: ParseColumn): Partial<Column> {
  if (type.kind === 'struct') return { fields: parseStructs(texts, type, how, parse) }
  const isMap = type.kind === 'map'
  const rows = partsByRow(texts, isMap ? '{' : '[', how)
  const offsets = new Int32Array(texts.length + 1)
  for (const [row, { length }] of rows.entries()) offsets[row + 1] = offsets[row]! + length / (isMap ? 2 : 1)
  const inner = forElements(offsets, how)
  const parts = rows.flat()
  const parseEach = (jsons: readonly string[], own: LogicalType): Column =>
    parse(
      jsons.map((json) => innerText(json, own)),
      own,
      inner,
    )
  if (type.kind === 'array') return { offsets, elements: parseEach(parts, type.element) }
  if (type.kind !== 'map') return {}
  const keys = parts.filter((_, i) => i % 2 === 0).map((json) => JSON.parse(json) as string)
  const fields = [
    parse(keys, type.key, inner),
    parseEach(
      parts.filter((_, i) => i % 2 === 1),
      type.value,
    ),
  ]
  return { offsets, elements: makeColumn({ type: entryType(type), length: keys.length, fields }) }
}

/** The conversion for the elements of lists or maps: a misfit among them is a misfit of its row. */
export function forElements(offsets: Int32Array, how: Conversion): Conversion {
  const rowOf = (element: number): number => {
    let [low, high] = [0, offsets.length - 1]
    while (high - low > 1) {
      const middle = (low + high) >> 1
      if (offsets[middle]! <= element) low = middle
      else high = middle
    }
    return low
  }
  return { ...how, misfit: (element, why) => how.misfit(rowOf(element), why) }
}
