// What a sample of a column's values looks like.
import { cursorUnit, textsOf, type Column, type ColumnProfile } from '@penstock/core'
import { positionAt } from '../incremental/position.ts'

const BARS = 10
const MOST_LABEL_LENGTH = 60

/** Where a value lies on its axis, for the types that have one. */
function placeOf(column: Column, row: number, text: string): number | undefined {
  const { kind } = column.type
  if (kind === 'int' || kind === 'float' || kind === 'decimal' || kind === 'numeric') return Number(text)
  return cursorUnit(column.type) || kind === 'time' || kind === 'duration' ? Number(positionAt(column, row)) : undefined
}

interface Value {
  readonly label: string
  readonly place: number | undefined
  count: number
}

function ranges(values: readonly Value[]): ColumnProfile['histogram'] {
  const [least, greatest] = [values[0]!.place!, values.at(-1)!.place!]
  // By halves, so that the span of the largest floats stays finite.
  const span = greatest / 2 - least / 2 || 1
  const bars = Map.groupBy(values, ({ place }) =>
    Math.min(BARS - 1, Math.floor(((place! / 2 - least / 2) / span) * BARS)),
  )
  return Array.from({ length: BARS }, (_, bar) => {
    const within = bars.get(bar) ?? []
    const count = within.reduce((sum, value) => sum + value.count, 0)
    return { label: within[0]?.label ?? '', through: within.at(-1)?.label ?? '', count }
  })
}

export function profileOf(pieces: readonly Column[]): ColumnProfile {
  const values = new Map<string, Value>()
  let nulls = 0
  for (const column of pieces) {
    for (const [row, text] of textsOf(column).entries()) {
      if (text === null) nulls++
      else if (values.has(text)) values.get(text)!.count++
      else {
        const label = text.slice(0, MOST_LABEL_LENGTH).toWellFormed().replaceAll('\0', '␀')
        values.set(text, { label, place: placeOf(column, row, text), count: 1 })
      }
    }
  }
  const all = [...values.values()]
  const ordered = all.filter(({ place }) => Number.isFinite(place)).sort((a, b) => a.place! - b.place!)
  const bars = ordered.length === all.length ? ordered : all.sort((a, b) => b.count - a.count).slice(0, BARS)
  const histogram = ordered.length > BARS ? ranges(ordered) : bars.map(({ label, count }) => ({ label, count }))
  return { nulls, distinct: values.size, histogram }
}
