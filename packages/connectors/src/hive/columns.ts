// A column of a Hive table, with the limits past which Hive would silently cut, move or drop a value.
import {
  isDated,
  mapLeaves,
  PenstockError,
  say,
  type ColumnSchema,
  type LogicalType,
  type ValueLimits,
} from '@penstock/core'
import { loadFormat } from '@penstock/formats'
import type { Layout } from '../file-tables/host.ts'
import { DEFAULT_PARTITION } from '../file-tables/partition-names.ts'
import type { HiveColumn } from './description.ts'
import { typeOf } from './types.ts'

const DATES = ['0001-01-01', '9999-12-31'] as const
const TIMESTAMPS = ['0001-01-01 00:00:00', '9999-12-31 23:59:59.999999'] as const

export function leavesOf(type: LogicalType): LogicalType[] {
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

/** Hive passes a Parquet schema around as text with no quotes, and then cannot read a table that has such a name. */
export function badParquetName(columns: readonly HiveColumn[], { format }: Layout): PenstockError | undefined {
  const isBad = ({ name, nativeType }: HiveColumn): boolean => /[ ;{}()=]/.test(name) || nativeType.includes(' ')
  const name = format === 'parquet' ? columns.find(isBad)?.name : undefined
  if (name === undefined) return undefined
  return new PenstockError(
    'invalid',
    say(
      `Hive cannot read the column "${name}" from Parquet, where no name may hold a space or any of ;{}()=.`,
      `Hive 无法从 Parquet 读取字段“${name}”：名称中不能含有空格或 ;{}()= 等字符。`,
    ),
    say('Rename the target field, or store the table as ORC.', '请修改目标字段的名称，或改用 ORC 存储该表。'),
  )
}
