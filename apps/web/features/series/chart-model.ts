import type { ColumnSchema, LogicalType, Preview } from '@penstock/core'

export interface Point {
  /** From 0 at the earliest row to 1 at the latest. */
  readonly x: number
  readonly value: number
  /** As the table shows them. */
  readonly time: string
  readonly text: string
}

export interface Line {
  readonly device: string
  /** Each run of values between two NULLs. */
  readonly runs: readonly (readonly Point[])[]
}

export interface Chart {
  /** One for each device, whichever measurement is shown, so that a device keeps its colour. */
  readonly lines: readonly Line[]
  readonly from?: string
  readonly through?: string
}

export function isNumber({ kind }: LogicalType): boolean {
  return kind === 'int' || kind === 'float' || kind === 'decimal' || kind === 'numeric'
}

export function measurementsOf({ columns, series }: Preview): ColumnSchema[] {
  return series
    ? columns.filter(({ name, type }) => isNumber(type) && ![series.time, ...series.device].includes(name))
    : []
}

/** A bare count, or nanoseconds, which a double could not tell apart. Undefined outside the years 0 to 9999. */
function ticksOf(text: string): bigint | undefined {
  if (/^-?\d+$/.test(text)) return BigInt(text)
  const [, day, clock = '00:00:00', fraction = ''] =
    /^(\d{4}-\d\d-\d\d)(?: (\S{8})(?:\.(\d+))?(?:\+00)?)?$/.exec(text) ?? []
  const milliseconds = Date.parse(`${day}T${clock}Z`)
  return day && Number.isFinite(milliseconds)
    ? BigInt(milliseconds) * 1_000_000n + BigInt(fraction.padEnd(9, '0'))
    : undefined
}

export function chartOf({ columns, rows, series }: Preview, measurement: string): Chart {
  const placeOf = (wanted: string | undefined): number => columns.findIndex(({ name }) => name === wanted)
  const [timeAt, valueAt, deviceAt] = [placeOf(series?.time), placeOf(measurement), series?.device.map(placeOf) ?? []]
  const timed = rows
    .flatMap((row) => {
      const time = row[timeAt] ?? ''
      const ticks = ticksOf(time)
      return ticks === undefined ? [] : [{ ticks, time, text: row[valueAt], device: deviceAt.map((at) => row[at]) }]
    })
    .toSorted((one, other) => Number(one.ticks - other.ticks))
  const [first, last] = [timed[0], timed.at(-1)]
  if (!first || !last) return { lines: [] }
  const span = Number(last.ticks - first.ticks)
  const lines = [...Map.groupBy(timed, ({ device }) => JSON.stringify(device)).values()].map((own): Line => {
    const runs: Point[][] = [[]]
    for (const { ticks, time, text } of own) {
      const value = Number(text ?? NaN)
      if (!text || !Number.isFinite(value)) runs.push([])
      else runs.at(-1)!.push({ x: span === 0 ? 0.5 : Number(ticks - first.ticks) / span, value, time, text })
    }
    return {
      device: own[0]!.device.map((part) => part ?? 'NULL').join(' · '),
      runs: runs.filter((run) => run.length > 0),
    }
  })
  return {
    lines: lines.toSorted((one, other) => one.device.localeCompare(other.device, 'en', { numeric: true })),
    from: first.time,
    through: last.time,
  }
}

/** Round values at even steps, from at most `least` to at least `most`. */
export function axisOf(least: number, most: number): number[] {
  // Values that are equal, or nearly so, get room around them.
  const quarter = Math.max(most / 4 - least / 4, Math.abs(most) * 1e-12)
  const wanted = least === most ? Math.abs(most) / 4 || 1 : quarter
  const unit = 10 ** Math.floor(Math.log10(wanted))
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= wanted) ?? 10)
  const room = least === most ? 1 : 0
  const [low, high] = [Math.floor(least / step) - room, Math.ceil(most / step) + room]
  const ticks = Array.from({ length: step > 0 ? high - low + 1 : 0 }, (_, i) =>
    Number(((low + i) * step).toPrecision(15)),
  )
  return ticks.length > 1 && ticks.every(Number.isFinite) ? ticks : [...new Set([least, most])]
}
