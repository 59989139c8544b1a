// A target as the engine sees it: one table, whichever series or tables hold its rows.
import { say, type ColumnSchema, type TableSchema } from '@penstock/core'
import { seriesColumn, type DataType, type TimePrecision } from '@penstock/formats/series/types'
import type { StoredDetails } from '../details.ts'
import { iotdbManifest } from '../manifest.ts'
import { NO_NODE } from './options.ts'

export type TargetDetails = StoredDetails & {
  /** Those that it has, and those that the options ask for. */
  readonly tags: readonly string[]
  /** Of the columns that exist already. */
  readonly types: Readonly<Record<string, DataType>>
}

/** Statements and calls with several tablets refuse a time of more than 13 digits of milliseconds. */
const TIMES = ['1653-02-10 06:13:21+00', '2286-11-20 17:46:39+00'] as const

const REFUSED_NAMES = {
  tree: {
    pattern: NO_NODE,
    reason: say(
      'IoTDB’s tree model has no device whose name is time, timestamp, root or empty, or has a control character.',
      'IoTDB 树模型的设备名不能是 time、timestamp、root 或空，也不能含有控制字符。',
    ),
  },
  table: {
    pattern: String.raw`^$|\p{Cc}`,
    reason: say('A table’s name cannot be empty or have a control character.', '表名不能为空，也不能含有控制字符。'),
  },
} as const

export function detailsOf({ details }: TableSchema): TargetDetails {
  return details as TargetDetails
}

/** The column that names each row's device (tree model) or table. */
export function namerOf(details: StoredDetails): string | undefined {
  return details.model === 'tree' ? details.device : details.table
}

export function timeColumn(name: string, precision: TimePrecision): ColumnSchema {
  return { limits: { range: TIMES }, ...seriesColumn(name, 'TIMESTAMP', precision), nullable: false }
}

/** The columns that say where a row goes, and are not stored under their names. */
export function keyColumns(details: StoredDetails, precision: TimePrecision): ColumnSchema[] {
  const [{ time, model }, namer] = [details, namerOf(details)]
  const limits = { refuses: REFUSED_NAMES[model] }
  return [
    ...(time === undefined ? [] : [timeColumn(time, precision)]),
    ...(namer === undefined ? [] : [{ ...seriesColumn(namer, 'STRING', precision), nullable: false, limits }]),
  ]
}

/** A tag that is not `mapped` is NULL in every row that is written, so it is no part of the key. */
export function targetSchema(
  name: string,
  details: TargetDetails,
  columns: readonly ColumnSchema[],
  mapped: readonly string[] = columns.map((column) => column.name),
): TableSchema {
  const { time, tags } = details
  const device = [namerOf(details), ...tags.filter((tag) => mapped.includes(tag))].filter((key) => key !== undefined)
  return {
    name,
    kind: 'table',
    connector: iotdbManifest.id,
    columns,
    primaryKey: time === undefined ? [] : [...device, time],
    uniqueKeys: [],
    foreignKeys: [],
    indexed: time === undefined ? [] : [time],
    series: time === undefined ? undefined : { time, device },
    details,
    // Times are counted out, and tables are cleared as their rows turn up, by one task.
    oneWriter: time === undefined || (details.model === 'table' && details.table !== undefined),
  }
}
