import { cast, cursorUnit, makeColumn, parseColumn, SECONDS_PER_DAY, textsOf, TimeZone, viewOf } from '@penstock/core'
import type { ColumnSchema, LogicalType, Misfit, Range, Relation, Source, TableMapping } from '@penstock/core'
import type { Unit } from '../plan/units.ts'
import { positionOf } from './position.ts'

/** No clock change is longer. */
const CLOCK_CHANGE_SECONDS = 7_200
const MICROS = 1_000_000n

/** Rows on both sides, by cursor. The source's range is the wider: the target's decides. */
export interface Window {
  readonly source: Range
  readonly target: Range
}

/** A table's cursor on both sides. Values are canonical text; every conversion rounds down, which is the safe way. */
export class Cursor {
  readonly source: ColumnSchema
  readonly target: ColumnSchema
  private readonly lookback: number
  private readonly zone: TimeZone

  constructor(unit: Unit, { source, target, fields, cursorField }: TableMapping, timeZone: string) {
    const field = fields.find((candidate) => candidate.target === cursorField)!
    this.source = source.columns.find(({ name }) => name === field.source)!
    this.target = target.columns.find(({ name }) => name === field.target)!
    const { lookback } = unit.from.node
    this.lookback =
      unit.table.lookback ??
      (this.source.epochMicros ? lookback.seconds * Number(MICROS) : lookback[cursorUnit(this.source.type)!])
    this.zone = new TimeZone(timeZone)
  }

  /** The lookback as a distance between the source's positions. */
  get lookbackSpan(): number {
    return this.lookback * (cursorUnit(this.source.type) === 'seconds' ? Number(MICROS) : 1)
  }

  toTarget(value: string | undefined): string | undefined {
    return this.convert(value, this.source.type, this.target.type)
  }

  toSource(value: string | undefined): string | undefined {
    return this.convert(value, this.target.type, this.source.type)
  }

  /** A source value from text that a person or a clock gave. */
  parse(text: string): string | undefined {
    return this.convert(text, { kind: 'text' }, this.source.type)
  }

  /** From a little below the watermark, with no upper end, and NULLs. Undefined where that is everything. */
  windowBelow(watermark: string): Window | undefined {
    const { type } = this.source
    const step = cursorUnit(type) === 'seconds' ? MICROS : 1n
    const position = positionOf(this.toSource(watermark), type)
    if (position === undefined) return undefined
    const margin = step === MICROS && this.isNearClockChange(Number(position / MICROS)) ? CLOCK_CHANGE_SECONDS : 0
    const edge = position - BigInt(this.lookback + margin) * step
    const window = this.windowBetween(this.textAt(edge, type), undefined, true)
    return window.source.from === undefined ? undefined : window
  }

  /** Between two source values, both included. */
  windowBetween(from: string | undefined, through: string | undefined, orNull: boolean): Window {
    const targetFrom = this.toTarget(from)
    const sourceFrom = this.toSource(targetFrom)
    return {
      source: { column: this.source.name, from: sourceFrom, through, orNull },
      target: { column: this.target.name, from: sourceFrom && targetFrom, through: this.toTarget(through), orNull },
    }
  }

  /** The source's greatest value that is not in the future, by its own clock. */
  async greatestSoFar(source: Source, relation: Relation): Promise<string | undefined> {
    return greatest(source, relation, this.source, [], await this.now(source))
  }

  async now(source: Source): Promise<string | undefined> {
    const { type, epochMicros } = this.source
    if (cursorUnit(type) === 'steps' && !epochMicros) return undefined
    const { instant, wallClock } = await source.now()
    if (epochMicros) return this.convert(instant, { kind: 'instant', precision: 6, ticks: true }, type)
    return this.parse(type.kind === 'instant' ? instant : wallClock)
  }

  /** Whether a row within the lookback of this source time may read, on either side, as if it lay before it. */
  private isNearClockChange(seconds: number): boolean {
    const { zone, lookback } = this
    if (this.source.type.kind === 'instant')
      return this.target.type.kind !== 'instant' && this.clocksGoBackAfter(seconds - lookback)
    // A wall-clock cursor is taken to follow the job's zone.
    const instant = zone.toInstant(seconds)
    if (instant === undefined) return false
    return this.clocksGoBackAfter(instant - lookback) || zone.toWallClock(instant - lookback) < seconds - lookback
  }

  /** Later instants would then read earlier than this one does. */
  private clocksGoBackAfter(instant: number): boolean {
    const later = instant + CLOCK_CHANGE_SECONDS
    return this.zone.toWallClock(later) - this.zone.toWallClock(instant) < CLOCK_CHANGE_SECONDS
  }

  private convert(value: string | undefined, from: LogicalType, to: LogicalType): string | undefined {
    if (value === undefined) return undefined
    let why: Misfit | undefined
    const how = { zone: this.zone, round: true, misfit: (_row: number, misfit: Misfit) => (why = misfit) }
    const column = cast(parseColumn([value], from, how), to, how)
    const position = why === 'skipped-time' ? positionOf(value, from) : undefined
    if (position !== undefined) {
      const step = from.kind === 'date' ? 1n : BigInt(CLOCK_CHANGE_SECONDS) * MICROS
      return this.convert(this.textAt(position - step, from), from, to)
    }
    return why || column.outliers ? undefined : (textsOf(column)[0] ?? undefined)
  }

  /** Undefined below the year 1, or outside an integer's range. */
  private textAt(position: bigint, type: LogicalType): string | undefined {
    if (cursorUnit(type) === 'steps') return this.convert(String(position), { kind: 'text' }, type)
    const micros = type.kind === 'date' ? position * BigInt(SECONDS_PER_DAY) * MICROS : position
    if (micros < YEAR_ONE) return undefined
    const data = new Uint8Array(8)
    viewOf(data).setBigInt64(0, type.kind === 'date' ? position : micros, true)
    return textsOf(makeColumn({ type, length: 1, data }))[0] ?? undefined
  }
}

const YEAR_ONE = -62_135_596_800n * MICROS

/** The greatest value of a column, not above `through`. An outlier, such as a zero date, counts as none. */
export async function greatest(
  source: Source,
  relation: Relation,
  { name }: ColumnSchema,
  within: readonly Range[],
  through: string | undefined,
): Promise<string | undefined> {
  const where = [...within, { column: name, through }]
  const [batch] = await Array.fromAsync(source.read({ relation, columns: [name], where, descendingBy: name, limit: 1 }))
  const column = batch?.columns[0]
  return column && !column.outliers ? (textsOf(column)[0] ?? undefined) : undefined
}
