import { listNames, PenstockError, say } from '@penstock/core'
import type { ColumnSchema, Localized, TableDesign, TableSchema } from '@penstock/core'
import { DATA_TYPES, dataTypeFor, isDataType, seriesColumn } from '@penstock/formats/series/types'
import type { DataType, TimePrecision } from '@penstock/formats/series/types'
import { iotdbManifest, type IotdbOptions } from '../manifest.ts'
import { quoteNode } from '../text.ts'
import { layoutOf, type Layout } from './layout.ts'
import { placeIfAny, type SinkOptions } from './options.ts'
import { createTableSql } from './tables.ts'
import { keyColumns, targetSchema, type TargetDetails } from './target.ts'

/** `forced` is the one type that the column's part allows. */
function overridden(name: string, given: string | undefined, forced: string | undefined): DataType | undefined {
  const type = given?.trim().toUpperCase()
  if (type === undefined || (isDataType(type) && type === (forced ?? type))) return type
  const allowed = forced ?? Object.keys(DATA_TYPES).join(', ')
  throw new PenstockError(
    'invalid',
    say(`Column "${name}" cannot be ${given} in IoTDB.`, `字段“${name}”在 IoTDB 中不能是 ${given} 类型。`),
    say(`It may be: ${allowed}.`, `可用类型：${allowed}。`),
  )
}

function ddlOf(layout: Layout): string {
  const { details, sent } = layout
  if (details.model === 'table')
    return createTableSql(details.database, details.tables?.[0] ?? `<${details.table}>`, sent)
  const device = details.parent ? `${details.parent}.<${details.device}>` : details.devices
  const series = sent.map(({ name, dataType }) => `  ${quoteNode(name)} ${dataType}`)
  return `CREATE ALIGNED TIMESERIES ${device} (\n${series.join(',\n')}\n)`
}

function noticesOf({ details, sent }: Layout, { keyTagFields, keyAttributeFields }: SinkOptions): Localized[] {
  const attributes = listNames(sent.filter(({ category }) => category === 'ATTRIBUTE').map(({ name }) => name))
  const notices = [
    details.time === undefined &&
      say(
        'No field is the time (keyTimestamp), so rows get the time of the run, one tick apart within each device.',
        '未指定时间字段（keyTimestamp），各行将使用运行时的时间，同一设备的行依次相隔一个时间单位。',
      ),
    details.model === 'tree' &&
      Boolean(keyTagFields?.length || keyAttributeFields?.length) &&
      say(
        'The tree model has no tags or attributes, so those fields are measurements.',
        '树模型没有标签和属性，这些字段将作为测点写入。',
      ),
    details.model === 'table' &&
      details.table !== undefined &&
      say(
        `Each value of "${details.table}" names a table, in lower case.`,
        `“${details.table}”的每个值对应一张表，表名为小写。`,
      ),
    attributes !== '' &&
      say(
        `An attribute (${attributes}) keeps one value for each device: the last that is written.`,
        `属性（${attributes}）对每个设备只保留一个值，即最后写入的值。`,
      ),
  ]
  return notices.filter((notice) => notice !== false)
}

export function designTarget(
  connection: IotdbOptions,
  precision: TimePrecision,
  wanted: TableSchema,
  overrides: ReadonlyMap<string, string>,
  options: SinkOptions,
): TableDesign {
  const { keyTimestamp, keyDevice, keyTagFields = [], keyAttributeFields = [] } = options
  const isTable = connection.sqlDialect === 'table'
  // With no place the mapping has a problem already, and still shows its columns.
  const place = placeIfAny(connection, wanted.name, options) ?? {
    model: 'tree',
    devices: 'root',
    time: keyTimestamp,
    device: keyDevice,
  }
  const details: TargetDetails = { ...place, tags: isTable ? keyTagFields : [], types: {} }
  const keys = keyColumns(details, precision)
  // A series or column that exists keeps its type.
  const stored = new Map(Object.entries((wanted.details as TargetDetails | undefined)?.types ?? {}))
  const columns = wanted.columns.map(({ name, type, nativeType, comment, guessed }): ColumnSchema => {
    const key = keys.find((column) => column.name === name)
    const perDevice = isTable && keyAttributeFields.includes(name)
    const forced = perDevice || details.tags.includes(name) ? 'STRING' : undefined
    const chosen = overridden(name, overrides.get(name), key?.nativeType ?? forced)
    const staysText = wanted.connector === iotdbManifest.id && nativeType === 'TEXT' && type.kind === 'text'
    const dataType =
      stored.get(name) ?? forced ?? chosen ?? (staysText ? 'TEXT' : dataTypeFor(type, precision, guessed))
    return (
      key ?? {
        ...seriesColumn(name, dataType, precision),
        ...(perDevice && { perDevice }),
        ...(isTable && { comment }),
      }
    )
  })
  const schema = { ...targetSchema(wanted.name, details, columns), comment: isTable ? wanted.comment : undefined }
  const layout = layoutOf(
    schema,
    columns.map(({ name }) => name),
  )
  return { schema, ddl: ddlOf(layout), notices: noticesOf(layout, options) }
}
