import { cast, formatPattern, isPresent, patternStep, secondsAt, takeColumn, textColumn, viewOf } from '@penstock/core'
import type { Column, Conversion } from '@penstock/core'

/** Each row's wall-clock time in the job's zone, as `pattern` spells it. Without a pattern, the column itself. */
export function datePartOf(column: Column, pattern: string | undefined, how: Conversion): Column {
  if (pattern === undefined) return column
  const { length, validity, data } = cast(column, { kind: 'timestamp', precision: 6 }, { ...how, round: true })
  const [view, step] = [viewOf(data), patternStep(pattern)]
  // Rows share few texts. The first is NULL, which is also that of a zero or infinite date.
  const texts: (string | null)[] = [null]
  const places = new Map<number, number>()
  const rows = new Int32Array(length)
  for (let row = 0; row < length; row++) {
    if (!isPresent(validity, row)) continue
    const period = Math.floor(secondsAt(view, row * 8) / step)
    let place = places.get(period)
    if (place === undefined) places.set(period, (place = texts.push(formatPattern(pattern, period * step)) - 1))
    rows[row] = place
  }
  return takeColumn(textColumn(texts), rows)
}
