// Between the schema file of the TsFile tools and one table of a job.
import {
  findByName,
  listNames,
  PenstockError,
  say,
  type ColumnSchema,
  type Field,
  type Localized,
  type SinkTable,
  type TableOptions,
  type TableSchema,
} from '@penstock/core'
import type { ReadOptions, WriteOptions } from '@penstock/formats/options'
import { dataTypeFor, isDataType, type DataType } from '@penstock/formats/series/types'
import { parseSeparator, type SchemaFile, type SourceColumn } from '@penstock/formats/tsfile-schema'
import { formatFacts } from '../table-options/formats.ts'
import { tidyOptions } from '../table-options/table-options.ts'
import type { Roles } from './role-model.ts'

const invalid = (message: Localized, remedy: Localized): PenstockError => new PenstockError('invalid', message, remedy)

/** A schema file knows no parameters, so its text must not become one. */
const asPlain = (text: string): string => text.replaceAll(/\$[{[]/g, (start) => `$${start}`)

const goesByPlace = ({ files }: TableSchema): boolean => files?.format === 'csv' || files?.format === 'text'

/** A folder's partitions are in none of its files. */
function fileColumns({ columns, partitionKeys = [] }: TableSchema): ColumnSchema[] {
  return columns.filter(({ name }) => !partitionKeys.includes(name))
}

/** How the files are to be read before their columns are known. */
export function readOptionsFor({ hasHeader, separator, nullFormat }: SchemaFile, own?: TableOptions): TableOptions {
  const delimiter = separator === '\t' ? '\\t' : separator
  return tidyOptions({
    ...own,
    header: hasHeader,
    delimiter,
    nullText: nullFormat && asPlain(nullFormat),
    types: undefined,
  })!
}

function matchColumns({ sourceColumns }: SchemaFile, source: TableSchema): (ColumnSchema | undefined)[] {
  const columns = fileColumns(source)
  const has = listNames(columns.map(({ name }) => name))
  if (goesByPlace(source)) {
    if (columns.length === sourceColumns.length) return columns
    throw invalid(
      say(
        `The schema lists ${sourceColumns.length} columns, and "${source.name}" has ${columns.length}: ${has}.`,
        `schema 列出了 ${sourceColumns.length} 列，而“${source.name}”有 ${columns.length} 列：${has}。`,
      ),
      say(
        'Check the separator, and list each column, as SKIP if it is not wanted.',
        '请检查分隔符并列出每一列，不需要的列写作 SKIP。',
      ),
    )
  }
  return sourceColumns.map(({ name = '', type }) => {
    const column = findByName(columns, name)
    if (column || type === 'SKIP') return column
    throw invalid(
      say(
        `The schema lists "${name}", which "${source.name}" lacks.`,
        `schema 中的“${name}”在“${source.name}”中不存在。`,
      ),
      say(`Its columns are ${has}.`, `它的字段为：${has}。`),
    )
  })
}

export interface Imported extends Required<Pick<SinkTable, 'fields'>> {
  readonly options: TableOptions
  /** For a format that has none of its own. */
  readonly types: Readonly<Record<string, string>> | undefined
}

/** `source` is described with `readOptionsFor`. */
export function fromSchemaFile(schema: SchemaFile, source: TableSchema): Imported {
  const { tableName, timePrecision, timeColumn, tagColumns, sourceColumns } = schema
  const columns = matchColumns(schema, source)
  const read = sourceColumns.flatMap(({ name, type }, place) =>
    type === 'SKIP' ? [] : [{ source: columns[place]!.name, target: name, type }],
  )
  const constants = tagColumns.flatMap(({ name, default: value }): Field[] =>
    value === undefined ? [] : [{ target: name, constant: asPlain(value) }],
  )
  // A time may be a count or a date, so its spelling is left to inference.
  const isInferred = ({ target, type }: (typeof read)[number]): boolean =>
    type === 'TIMESTAMP' || (target === timeColumn && !type.startsWith('INT'))
  const types = read
    .filter((field) => !isInferred(field))
    .map((field) => [field.source, field.type === 'BLOB' ? 'binary' : field.type.toLowerCase()])
  return {
    fields: [...constants, ...read],
    options: {
      tableName: asPlain(tableName),
      timePrecision,
      timeColumn,
      tagColumns: tagColumns.map(({ name }) => name),
    },
    types: formatFacts(source.files?.format)?.typed ? undefined : Object.fromEntries(types),
  }
}

function cannotSay(name: string, what: Localized): PenstockError {
  return invalid(
    say(`A schema file cannot say that "${name}" ${what.en}.`, `schema 文件无法表示“${name}”${what.zh}。`),
    say('Change that field, or keep the mapping in this job only.', '请修改该字段，或只在此作业中保留这一映射。'),
  )
}

function sourceColumnsOf(
  { fields }: Roles,
  source: TableSchema,
  typeOf: (field: Field, column: ColumnSchema) => DataType,
): SourceColumn[] {
  const columns = fileColumns(source)
  const byPlace = goesByPlace(source)
  const listed = new Map<ColumnSchema, SourceColumn>()
  for (const field of fields) {
    if (field.source === undefined) continue
    const column = findByName(columns, field.source)
    if (!column) throw cannotSay(field.target, say('is in none of the files', '不在文件中'))
    if (listed.has(column)) throw cannotSay(column.name, say('is written twice', '被写入两次'))
    if (!byPlace && field.target.toLowerCase() !== column.name.toLowerCase())
      throw cannotSay(column.name, say('is renamed, where columns go by name', '在按名称匹配时被改名'))
    listed.set(column, { name: field.target, type: typeOf(field, column) })
  }
  if (byPlace) return columns.map((column) => listed.get(column) ?? { type: 'SKIP' })
  // By name, the order is the fields' own.
  const inOrder = listed.values()
  return columns.map((column) => (listed.has(column) ? inOrder.next().value! : { name: column.name, type: 'SKIP' }))
}

/** Everything comes with its parameters filled. What `reading` leaves out is as it was inferred. */
export function toSchemaFile(
  roles: Roles,
  source: TableSchema,
  reading: ReadOptions,
  writing: WriteOptions & { tableName: string },
): SchemaFile {
  const { tableName, timePrecision = 'ms' } = writing
  const [timeColumn] = roles.time
  if (timeColumn === undefined)
    throw invalid(
      say('A schema file needs a time column.', 'schema 文件需要时间列。'),
      say('Drag a field to Time.', '请将一个字段拖到“时间”。'),
    )
  const constants = new Map(
    roles.fields.flatMap(({ target, constant }) => (constant === undefined ? [] : [[target, constant] as const])),
  )
  for (const [name, value] of constants) {
    if (value === null || !roles.tag.includes(name))
      throw cannotSay(name, say('is NULL, or a constant that is no tag', '是 NULL 或不是标签的常量'))
  }
  const inferred = (source.files?.details as { read?: ReadOptions } | undefined)?.read
  const { header = true, delimiter = ',', nullText } = { ...inferred, ...reading }
  const separator = parseSeparator(delimiter)
  if (!separator) throw cannotSay(delimiter, say('is the separator', '是分隔符'))
  return {
    tableName,
    timePrecision,
    hasHeader: header,
    separator,
    ...(nullText !== undefined && { nullFormat: nullText }),
    tagColumns: roles.tag.map((name) => (constants.has(name) ? { name, default: constants.get(name)! } : { name })),
    timeColumn,
    sourceColumns: sourceColumnsOf(roles, source, ({ target, type = '' }, column) => {
      const own = type.toUpperCase()
      if (isDataType(own)) return own
      return target === timeColumn && column.type.kind !== 'int'
        ? 'TIMESTAMP'
        : dataTypeFor(column.type, timePrecision, column.guessed)
    }),
  }
}
