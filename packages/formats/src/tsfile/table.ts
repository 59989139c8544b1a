// Which of a table's columns are its time, its tags and its fields.
import { findByName, listNames, PenstockError, repeatedNames, say, type ColumnSchema } from '@penstock/core'
import type { WriteSettings } from '../format.ts'
import { dataTypeFor, isDataType, seriesColumn, type DataType, type TimePrecision } from '../series/types.ts'

export const TIME = 'time'

export interface TableColumn {
  /** Its place among the batch's columns. */
  readonly place: number
  /** In lower case, since readers find no other. */
  readonly name: string
  readonly dataType: DataType
}

export interface SeriesTable {
  readonly name: string
  readonly precision: TimePrecision
  /** Every column's name as it was given. */
  readonly given: readonly string[]
  readonly time: number
  readonly tags: readonly TableColumn[]
  readonly fields: readonly TableColumn[]
}

const isAmong = (name: string, names: readonly string[] = []): boolean =>
  names.some((other) => other.toLowerCase() === name.toLowerCase())

export function designColumn(
  { name, type, guessed }: ColumnSchema,
  settings: WriteSettings,
  chosen?: DataType,
): ColumnSchema {
  const { timeColumn = TIME, tagColumns, timePrecision = 'ms' } = settings
  if (isAmong(name, [timeColumn])) return { ...seriesColumn(name, 'TIMESTAMP', timePrecision), nullable: false }
  const dataType = isAmong(name, tagColumns) ? 'STRING' : (chosen ?? dataTypeFor(type, timePrecision, guessed))
  return seriesColumn(name, dataType, timePrecision)
}

export function designColumnAs(column: ColumnSchema, type: string, settings: WriteSettings): ColumnSchema | undefined {
  const chosen = type.toUpperCase()
  return isDataType(chosen) ? designColumn(column, settings, chosen) : undefined
}

function invalid(en: string, zh: string, remedyEn: string, remedyZh: string): PenstockError {
  return new PenstockError('invalid', say(en, zh), say(remedyEn, remedyZh))
}

/** Fails as `invalid` where the columns make no such table. */
export function seriesTable(columns: readonly ColumnSchema[], settings: WriteSettings): SeriesTable {
  const { timeColumn = TIME, tagColumns = [], timePrecision: precision = 'ms', tableName = 'data' } = settings
  const given = columns.map(({ name }) => name)
  const placeOf = (name: string, option: string): number => {
    const column = findByName(columns, name)
    if (column) return columns.indexOf(column)
    throw invalid(
      `A TsFile of these columns has no "${name}" for its ${option === 'timeColumn' ? 'time' : 'tag'}.`,
      `要写入 TsFile 的字段中没有${option === 'timeColumn' ? '时间列' : '标签列'}“${name}”。`,
      `Set ${option} to one of: ${listNames(given)}.`,
      `请将 ${option} 设为以下之一：${listNames(given)}。`,
    )
  }
  const time = placeOf(timeColumn, 'timeColumn')
  const tagPlaces = tagColumns.map((name) => placeOf(name, 'tagColumns'))
  const columnAt = (place: number): TableColumn => {
    const { name, type, nativeType } = columns[place]!
    return {
      place,
      name: name.toLowerCase(),
      dataType: isDataType(nativeType) ? nativeType : dataTypeFor(type, precision),
    }
  }
  const tags = tagPlaces.map(columnAt)
  const fields = [...columns.keys()].filter((place) => place !== time && !tagPlaces.includes(place)).map(columnAt)
  const [repeated] = tagPlaces.includes(time)
    ? [timeColumn]
    : repeatedNames([TIME, ...[...tags, ...fields].map(({ name }) => name)])
  if (repeated !== undefined) {
    throw invalid(
      `Two columns would both be "${repeated}" in the TsFile, which ignores case and calls its time column "time".`,
      `有两列在 TsFile 中都会叫“${repeated}”：它不区分大小写，且时间列固定名为 time。`,
      'Rename or leave out one of them.',
      '请重命名或去掉其中一列。',
    )
  }
  if (fields.length === 0)
    throw invalid(
      'A TsFile needs a column beside its time and tags.',
      'TsFile 除时间列和标签列外至少需要一个测点列。',
      'Make one a field.',
      '请至少保留一个测点列。',
    )
  return { name: tableName.toLowerCase(), precision, given, time, tags, fields }
}
