// What the target holds at the points that are about to be written.
import { isPresent, type Range, type Relation, type Source, type TableSchema } from '@penstock/core'
import type { Devices } from '@penstock/formats/series/devices'
import { compareTimes, halvesOf } from '@penstock/formats/series/order'
import { toStored } from '@penstock/formats/series/stored'
import type { TimePrecision } from '@penstock/formats/series/types'
import type { Layout } from './layout.ts'
import { distinctTexts, laterThan, pointsOf, timeOf, type Points } from './points.ts'
import { timeColumn } from './target.ts'

/** No column has such a name. */
const GENERATED_TIME = '\ttime'
const POINTS_PER_QUERY = 4_096

/** The target with a time column, mapped or not, and with every table that its rows may name. */
function timed({ target, details }: Layout, precision: TimePrecision): { schema: TableSchema; time: string } {
  const time = details.time ?? GENERATED_TIME
  const columns = details.time === undefined ? [...target.columns, timeColumn(time, precision)] : target.columns
  const tables = details.model === 'table' && details.table !== undefined && { tables: undefined }
  return { time, schema: { ...target, columns, details: { ...details, time, ...tables } } }
}

/** Undefined where the target has nothing from `since` on. */
export async function latestTime(
  source: Source,
  layout: Layout,
  precision: TimePrecision,
  since: bigint,
): Promise<bigint | undefined> {
  const { schema, time } = timed(layout, precision)
  const columns = [time, ...layout.fields.map(({ name }) => name)]
  const [batch] = await Array.fromAsync(
    source.read({ relation: { schema, filter: `time >= ${since}` }, columns, descendingBy: time, limit: 1 }),
  )
  return batch && timeOf({ times: halvesOf(toStored(batch.columns[0]!)) }, 0)
}

export interface Clashes {
  /** Rows with a NULL where the target has a value, which writing them would leave there. */
  readonly shadowed: Set<number>
  /** Rows that are older than the target's, by the column at `by`. */
  readonly outdated: Set<number>
}

export class ReadBack {
  private readonly source: Source
  private readonly layout: Layout
  private readonly numbering: Devices
  private readonly schema: TableSchema
  /** The load's, with its time last if that is generated. */
  private readonly read: Layout

  constructor(source: Source, layout: Layout, numbering: Devices, precision: TimePrecision) {
    const { schema, time } = timed(layout, precision)
    const columns = layout.time === undefined ? [...layout.columns, time] : layout.columns
    this.source = source
    this.layout = layout
    this.numbering = numbering
    this.schema = schema
    this.read = { ...layout, columns, time: columns.indexOf(time) }
  }

  async clashes(points: Points, rows: Int32Array, by: number | undefined): Promise<Clashes> {
    const found: Clashes = { shadowed: new Set(), outdated: new Set() }
    const byTime = rows.toSorted((a, b) => compareTimes(points.times, a, points.times, b))
    for (let start = 0; start < byTime.length; start += POINTS_PER_QUERY)
      await this.compare(points, byTime.subarray(start, start + POINTS_PER_QUERY), by, found)
    return found
  }

  private async compare(points: Points, rows: Int32Array, by: number | undefined, found: Clashes): Promise<void> {
    const { columns } = points.batch
    const keyOf = ({ devices, times }: Points, row: number): string =>
      `${devices[row]} ${times[2 * row]} ${times[2 * row + 1]}`
    const wanted = new Map(Array.from(rows, (row) => [keyOf(points, row), row]))
    // A span, since IoTDB 2.0 misses rows that are not yet flushed when it is given a list of times.
    const filter = `time >= ${timeOf(points, rows[0]!)} AND time <= ${timeOf(points, rows.at(-1)!)}`
    const relation: Relation = { schema: this.schema, filter }
    for await (const batch of this.source.read({
      relation,
      columns: this.read.columns,
      where: this.devicesOf(points, rows),
    })) {
      const held = pointsOf(batch, this.read, this.numbering)
      const isLater = by === undefined ? undefined : laterThan(batch.columns[by]!, columns[by]!)
      for (let old = 0; old < batch.length; old++) {
        const row = wanted.get(keyOf(held, old))
        if (row === undefined) continue
        if (isLater?.(old, row)) found.outdated.add(row)
        const stays = ({ place }: { readonly place: number }): boolean =>
          isPresent(batch.columns[place]!.validity, old) && !isPresent(columns[place]!.validity, row)
        if (this.layout.fields.some(stays)) found.shadowed.add(row)
      }
    }
  }

  private devicesOf({ batch }: Points, rows: Int32Array): Range[] {
    const { device, columns, details } = this.layout
    const own = device.map((place): Range => {
      const texts = distinctTexts(batch.columns[place]!, rows)
      return { column: columns[place]!, oneOf: texts.filter((text) => text !== null), orNull: texts.includes(null) }
    })
    const unmapped = details.tags.filter((tag) => !columns.includes(tag))
    return [...own, ...unmapped.map((column) => ({ column, oneOf: [], orNull: true }))]
  }
}
