// The table that would be created.
import { posix } from 'node:path'
import { COMMON_TYPES, isNested, isTicks, parseTypeText, PenstockError, say, toProblem, typeText } from '@penstock/core'
import type { ColumnSchema, Localized, Problem, TableDesign, TableSchema } from '@penstock/core'
import { delimiterOf, FORMATS, loadFormat, parseFileName, writeOptions } from '@penstock/formats'
import type { Format, FormatName, WriteOptions } from '@penstock/formats'
import { compressionOf } from '@penstock/formats/columnar/settings'
import { precisionOf } from '@penstock/formats/series/types'
import { optionsFor, settingsToReadBack, type Details } from './details.ts'
import { areAlike, hasWeakEnding } from './file-kinds.ts'
import type { FileSinkOptions } from './manifest.ts'
import type { Place } from './place.ts'
import { plainColumn } from './table-note.ts'

export const NO_KEYS = { kind: 'table', primaryKey: [], uniqueKeys: [], foreignKeys: [], indexed: [] } as const

const invalid = (message: Localized, remedy: Localized): PenstockError => new PenstockError('invalid', message, remedy)

/** A file's name says its separator and, for text, its compression. */
export function settingsByName({ kind, path }: Place, format: FormatName, given: WriteOptions): WriteOptions {
  if (kind !== 'file' || FORMATS[format].typed) return given
  const name = posix.basename(path)
  const { compression } = parseFileName(name)
  if (given.compression && given.compression !== (compression ?? 'none')) {
    throw invalid(
      say(
        `The name "${name}" does not say that the file has ${given.compression} compression.`,
        `文件名“${name}”与压缩方式 ${given.compression} 不符。`,
      ),
      say('End it in .gz or .zst, or leave the compression out.', '请以 .gz 或 .zst 结尾，或不指定压缩方式。'),
    )
  }
  return optionsFor(writeOptions, { ...given, compression, delimiter: given.delimiter ?? delimiterOf(name) })
}

function checkEnding({ path }: Place, named: FormatName | undefined, format: FormatName): void {
  if (!named || areAlike(named, format) || hasWeakEnding(path)) return
  const [name, { title }] = [posix.basename(path), FORMATS[format]]
  throw invalid(
    say(`"${name}" is no name for a file of ${title}.`, `“${name}”不能用作 ${title} 文件的名称。`),
    say('Give the target another name, or leave the format out.', '请修改目标名称，或不指定格式。'),
  )
}

export function newDetails(table: string, place: Place, options: FileSinkOptions): Details {
  const named = place.kind === 'file' ? parseFileName(posix.basename(place.path)).format : undefined
  const format = options.format ?? named ?? 'parquet'
  checkEnding(place, named, format)
  const usual = format === 'tsfile' ? { tableName: parseFileName(table).stem } : {}
  const write = settingsByName(place, format, { ...usual, ...optionsFor(writeOptions, options) })
  compressionOf(format, write)
  const read = settingsToReadBack(format, write)
  return { ...place, format, takes: place.kind === 'file' ? 'all' : 'firm', read, readOwn: read, write, hasNote: false }
}

function withType(column: ColumnSchema, given: string | undefined): ColumnSchema {
  // A type is kept as its text, so only what that text says is designed.
  const type = parseTypeText(given ?? typeText(column.type)) ?? (given === undefined ? { kind: 'numeric' } : undefined)
  if (type) return { ...column, type }
  const examples = COMMON_TYPES.slice(0, 8).join(', ')
  throw invalid(
    say(`"${given}", given for "${column.name}", is no type.`, `为“${column.name}”指定的“${given}”不是有效的类型。`),
    say(`Use one such as ${examples}.`, `可用的类型例如 ${examples}。`),
  )
}

function keyColumn({ name, type }: ColumnSchema): ColumnSchema {
  if (!isNested(type) && type.kind !== 'binary' && type.kind !== 'json')
    return plainColumn(name, type.kind === 'text' ? { kind: 'text' } : type)
  throw invalid(
    say(`"${name}" (${typeText(type)}) cannot name a folder.`, `“${name}”（${typeText(type)}）不能用作目录名。`),
    say('Partition by text, a number or a date.', '请使用文本、数字或日期字段分区。'),
  )
}

function checkPartitions({ columns, partitionKeys = [] }: TableSchema, { kind }: Place, location: string): void {
  if (partitionKeys.length > 0 && kind === 'file') {
    throw invalid(
      say(`${location} is one file, so it cannot have partitions.`, `${location} 是单个文件，不能分区。`),
      say('Write to a folder (DIR?format=csv).', '请改为写入目录。'),
    )
  }
  if (partitionKeys.length > 0 && partitionKeys.length === columns.length) {
    throw invalid(
      say(
        'Every column is a partition field, which leaves none for the files.',
        '所有字段都是分区字段，文件中没有可写的字段。',
      ),
      say('Partition by fewer.', '请减少分区字段。'),
    )
  }
}

function problemWith(format: Format, columns: readonly ColumnSchema[], settings: WriteOptions): Problem | undefined {
  try {
    format.check?.(columns, settings)
    return undefined
  } catch (error) {
    return toProblem(error)
  }
}

/** Without their tags, the devices of a time series would fall on the same points. */
function withSeries(details: Details, { series, columns, partitionKeys = [] }: TableSchema): Details {
  if (details.format !== 'tsfile' || !series) return details
  const { type } = columns.find(({ name }) => name === series.time)!
  const usual = {
    timeColumn: series.time,
    tagColumns: series.device.filter((name) => !partitionKeys.includes(name)),
    timePrecision: isTicks(type) ? precisionOf(type) : undefined,
  }
  return { ...details, write: optionsFor(writeOptions, { ...usual, ...details.write }) }
}

export async function designTable(
  connector: string,
  wanted: TableSchema,
  types: ReadonlyMap<string, string>,
  given: Details,
  location: string,
): Promise<TableDesign> {
  const details = withSeries(given, wanted)
  checkPartitions(wanted, details, location)
  const { name, partitionKeys = [] } = wanted
  const format = await loadFormat(details.format)
  const typed = (column: ColumnSchema): ColumnSchema => withType(column, types.get(column.name))
  const stored = wanted.columns
    .filter((column) => !partitionKeys.includes(column.name))
    .map(
      (column) =>
        format.designAs?.(column, types.get(column.name) ?? '', details.write) ??
        format.design(typed(column), details.write),
    )
  const keys = partitionKeys.map((key) => keyColumn(typed(wanted.columns.find((column) => column.name === key)!)))
  const unwritable = problemWith(format, stored, details.write)
  const lines = (columns: readonly ColumnSchema[]): string[] =>
    columns.map((column) => `  ${column.name} ${column.nativeType}${column.nullable ? '' : ' not null'}`)
  const title = `${location} (${FORMATS[details.format].title}, ${compressionOf(details.format, details.write)})`
  return {
    schema: {
      ...NO_KEYS,
      name,
      connector,
      columns: [...stored, ...keys],
      ...(keys.length > 0 && { partitionKeys }),
      ...(unwritable && { unwritable }),
      files: { format: details.format, location, single: details.kind === 'file', details },
    },
    ddl: [
      title.replace(', none)', ')'),
      ...lines(stored),
      ...(keys.length > 0 ? ['partitioned by', ...lines(keys)] : []),
    ].join('\n'),
    notices: [],
  }
}
