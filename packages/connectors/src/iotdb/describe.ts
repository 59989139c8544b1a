// A source's table from the server's columns and the table's options.
import { parseOrThrow, parseTypeText, PenstockError, say, typeText } from '@penstock/core'
import type { ColumnSchema, TableOptions, TableSchema, TableSummary } from '@penstock/core'
import { distinctNames } from '@penstock/formats/columnar/names'
import { seriesColumn, type DataType, type TimePrecision } from '@penstock/formats/series/types'
import type { Details, Reading } from './details.ts'
import { iotdbManifest, type IotdbSourceOptions } from './manifest.ts'
import type { IotdbServer } from './server.ts'
import { overlap, ticksAround } from './spans.ts'

export interface Found {
  readonly name: string
  readonly dataType: DataType
  /** A `device` is a path, and is never NULL, as a `tag` may be. */
  readonly role?: 'time' | 'device' | 'tag' | 'attribute'
  readonly comment?: string
}

export interface Description extends TableSummary {
  readonly found: readonly Found[]
  /** No two rows have the same device and time. */
  readonly isKeyed: boolean
  /** The user listed its columns, so their order is no surprise. */
  readonly isListed?: boolean
  /** Its time column may hold NULLs. */
  readonly mayLackTime?: boolean
  /** Given the names that the columns end up with. */
  readonly details: (names: readonly string[]) => Details
}

function invalid(name: string, en: string, zh: string, remedy: readonly [string, string]): PenstockError {
  return new PenstockError('invalid', say(`"${name}": ${en}`, `“${name}”：${zh}`), say(...remedy))
}

function readingOf(table: string, options: IotdbSourceOptions, precision: TimePrecision, zone?: string): Reading {
  const ticks = (text: string | undefined, side: 0 | 1): bigint | undefined => {
    const around = text === undefined ? undefined : ticksAround(text, precision, zone)
    if (around || text === undefined) return around?.[side]
    throw invalid(table, `the bound "${text}" is not a time.`, `边界“${text}”不是有效的时间。`, [
      `Write it as 2024-01-31 23:59:59, or as ${precision} since 1970.`,
      `请写成 2024-01-31 23:59:59，或自 1970 年起的时间戳（${precision}）。`,
    ])
  }
  const span = overlap([{ from: ticks(options.lowerBound, 1), through: ticks(options.upperBound, 0) }])
  if (span) return { from: span.from?.toString(), through: span.through?.toString(), fetchRows: options.fetchSize }
  throw invalid(
    table,
    'no time lies between lowerBound and upperBound.',
    'lowerBound 与 upperBound 之间没有任何时间。',
    ['Make lowerBound the earlier.', '请让 lowerBound 早于 upperBound。'],
  )
}

function columnOf(found: Found, name: string, given: string | undefined, precision: TimePrecision): ColumnSchema {
  const { dataType, role, comment } = found
  // A bare `timestamp` means IoTDB's own, which is an instant.
  const isOwnTime = /^\s*timestamp\s*$/i.test(given ?? '') && (dataType === 'TIMESTAMP' || dataType === 'INT64')
  const { limits: _, ...own } = seriesColumn(name, isOwnTime ? 'TIMESTAMP' : dataType, precision)
  const type = given === undefined || isOwnTime ? own.type : parseTypeText(given)!
  return {
    ...own,
    ...(typeText(type) !== typeText(own.type) && { type, nativeType: typeText(type) }),
    nullable: role !== 'time' && role !== 'device',
    ...(role === 'attribute' && { perDevice: true }),
    ...(comment && { comment }),
  }
}

/** Fields go by position. Where the server chose the order, one that bears another column's name is a mistake. */
function checkFields({ name: table, found }: Description, fields: readonly string[], isListed: boolean): void {
  const list = found.map(({ name }) => name).join(', ')
  const remedy = ['Give one field for each column, in that order.', '请按上述顺序为每一列指定一个字段。'] as const
  // An object lists such keys first, wherever they were written.
  const number = fields.find((field) => /^(?:0|[1-9]\d*)$/.test(field))
  if (number !== undefined) {
    throw invalid(
      table,
      `the schema cannot have a field called "${number}", since a bare number loses its place among the others.`,
      `schema 中的字段不能叫“${number}”：纯数字的名称无法保持其位置。`,
      [`Call it s${number}, say. The mapping can rename it.`, `请改名（例如 s${number}），之后可在映射中重命名。`],
    )
  }
  if (fields.length !== found.length) {
    throw invalid(
      table,
      `the schema has ${fields.length} fields, and the result has ${found.length} columns (${list}).`,
      `schema 中有 ${fields.length} 个字段，而查询结果有 ${found.length} 列（${list}）。`,
      remedy,
    )
  }
  const bears = ({ name }: Found, field: string): boolean => name === field || name.endsWith(`.${field}`)
  const astray = fields.find((field, i) => !bears(found[i]!, field) && found.some((column) => bears(column, field)))
  if (isListed || astray === undefined) return
  throw invalid(
    table,
    `the field "${astray}" is not in the place of the column of that name (${list}).`,
    `字段“${astray}”的位置与同名列的位置不一致（${list}）。`,
    remedy,
  )
}

export async function describe(
  server: IotdbServer,
  description: Description,
  given: TableOptions = {},
): Promise<TableSchema> {
  const { found, isKeyed, isListed, mayLackTime, details, ...summary } = description
  const options = parseOrThrow(iotdbManifest.source!.options!, given) as IotdbSourceOptions
  const { precision } = await server.facts()
  const fields = options.schema && Object.entries(options.schema)
  if (fields) checkFields(description, Object.keys(options.schema!), isListed === true)
  const names = fields?.map(([name]) => name) ?? distinctNames(found.map(({ name }) => name))
  const named = (...roles: Found['role'][]): string[] => names.filter((_, i) => roles.includes(found[i]!.role))
  const [[time], device] = [named('time'), named('device', 'tag')]
  const reading = readingOf(summary.name, options, precision, server.options.zoneId)
  if (time === undefined && (reading.from ?? reading.through) !== undefined) {
    throw invalid(summary.name, 'the result has no time column to bound.', '查询结果中没有可限定范围的时间列。', [
      'Put the range in the query’s WHERE, and leave lowerBound and upperBound out.',
      '请把时间范围写在查询的 WHERE 中，并去掉 lowerBound 和 upperBound。',
    ])
  }
  const columns = found.map((column, i) => columnOf(column, names[i]!, fields?.[i]![1], precision))
  const key = isKeyed && time !== undefined ? [...device, time] : []
  const keyHasNulls = named('tag').length > 0
  return {
    ...summary,
    connector: iotdbManifest.id,
    columns: columns.map((column) => (mayLackTime && column.name === time ? { ...column, nullable: true } : column)),
    primaryKey: keyHasNulls ? [] : key,
    uniqueKeys: keyHasNulls && key.length > 0 ? [key] : [],
    foreignKeys: [],
    indexed: time === undefined ? [] : [time],
    ...(time !== undefined && { series: { time, device } }),
    ...(options.numPartitions && { splits: options.numPartitions }),
    details: { ...details(names), time, reading },
  }
}
