// Stored values as the types of a table's columns. One that would change is not read.
import {
  cast,
  isTicks,
  nullColumn,
  say,
  takeColumn,
  textColumn,
  textsOf,
  TimeZone,
  typeText,
  withOutliers,
} from '@penstock/core'
import type { Column, ColumnSchema, Conversion, Localized } from '@penstock/core'
import { gather } from '@penstock/formats/columnar/rows'
import { Devices } from '@penstock/formats/series/devices'
import { fromStored } from '@penstock/formats/series/stored'
import { seriesColumn, type DataType, type TimePrecision } from '@penstock/formats/series/types'
import { fitColumn } from '../file-tables/fit-column.ts'
import { pathNodes } from './text.ts'

const MOST_SHOWN = 80

/** Gathers the rows of one batch that cannot be read. */
export class Converter {
  readonly unreadable = new Map<number, Localized>()
  private readonly precision: TimePrecision
  private readonly zone: TimeZone

  constructor(precision: TimePrecision, zone: TimeZone) {
    this.precision = precision
    this.zone = zone
  }

  convert(stored: Column, dataType: DataType, { name, type }: ColumnSchema): Column {
    const misfits = new Set<number>()
    const how: Conversion = { zone: this.zone, round: false, misfit: (row) => misfits.add(row) }
    const { type: own } = seriesColumn(name, dataType, this.precision)
    const staysCount = isTicks(own) && type.kind === 'int'
    const values = staysCount
      ? stored
      : own.kind === 'text' && type.kind !== 'binary'
        ? cast(stored, own, how)
        : fromStored(stored, own, how)
    const fitted = fitColumn(values, type, how)
    const rows = [...misfits]
    if (rows.length === 0) return fitted
    const texts = textsOf(takeColumn(isTicks(own) ? stored : values, rows))
    const wanted = typeText(type)
    for (const [i, row] of rows.entries()) {
      const shown = texts[i]!.slice(0, MOST_SHOWN)
      const reason = say(
        `Column "${name}" is ${wanted}, which cannot hold the ${dataType} value ${shown} exactly.`,
        `字段“${name}”的类型为 ${wanted}，无法精确保存 ${dataType} 值 ${shown}。`,
      )
      this.unreadable.set(row, reason)
    }
    return withOutliers(fitted, new Map(rows.map((row, i) => [row, texts[i]!])))
  }

  constant(text: string | null, length: number, column: ColumnSchema): Column {
    if (text === null) return nullColumn(column.type, length)
    return this.convert(gather(textColumn([text]), new Int32Array(length)), 'STRING', column)
  }
}

/** From devices' paths, the plain names of their last nodes. */
export function lastNodes(paths: Column): Column {
  const devices = new Devices()
  const numbers = devices.numbersOf(paths.length, [{ ...paths, type: { kind: 'text' } }])
  return gather(textColumn(devices.tags.map(([path]) => pathNodes(path!).at(-1)!)), numbers)
}
