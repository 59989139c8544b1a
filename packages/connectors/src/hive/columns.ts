// A column of a Hive table, with the limits past which Hive would silently cut, move or drop a value.
import { isDated, mapLeaves, type ColumnSchema, type LogicalType, type ValueLimits } from '@penstock/core'
import { loadFormat } from '@penstock/formats'
import type { Layout } from '../file-tables/host.ts'
import { DEFAULT_PARTITION } from '../file-tables/partition-names.ts'
import type { HiveColumn } from './description.ts'
import { typeOf } from './types.ts'

const DATES = ['0001-01-01', '9999-12-31'] as const
const TIMESTAMPS = ['0001-01-01 00:00:00', '9999-12-31 23:59:59.999999'] as const

function leavesOf(type: LogicalType): LogicalType[] {
  const leaves: LogicalType[] = []
  mapLeaves(type, (leaf) => leaves[leaves.push(leaf) - 1]!)
  return leaves
}

/** Hive shows a year beyond these as another, or as NULL. */
function yearLimits(type: LogicalType, narrower?: ValueLimits['range']): ValueLimits {
  const dated = leavesOf(type).filter(isDated)
  if (dated.length === 0) return {}
  const [least, greatest] = dated.every(({ kind }) => kind === 'date') ? DATES : TIMESTAMPS
  const isWithin = (text = ''): boolean => /^\d{4}-[\d :.-]+$/.test(text)
  return { range: [isWithin(narrower?.[0]) ? narrower![0] : least, isWithin(narrower?.[1]) ? narrower![1] : greatest] }
}

function withLimits(column: ColumnSchema, limits: ValueLimits): ColumnSchema {
  return Object.keys(limits).length > 0 ? { ...column, limits } : column
}

export function plainColumn(column: HiveColumn): ColumnSchema {
  return { ...column, type: typeOf(column.nativeType), nullable: true }
}

export function keyColumn(key: HiveColumn): ColumnSchema {
  const column = plainColumn(key)
  const isText = column.type.kind === 'text'
  return withLimits(column, isText ? { nullTexts: ['', DEFAULT_PARTITION], noNul: true } : yearLimits(column.type))
}

export async function dataColumn(own: HiveColumn, { format, settings }: Layout): Promise<ColumnSchema> {
  const column = plainColumn(own)
  const { limits } = (await loadFormat(format)).design(column, settings)
  return withLimits(column, { ...limits, ...yearLimits(column.type, limits?.range) })
}
