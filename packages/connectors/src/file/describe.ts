import { posix } from 'node:path'
import { findByName, hasCode, parseTypeText, PenstockError, say, toProblem } from '@penstock/core'
import type { ColumnSchema, Problem, TableSchema } from '@penstock/core'
import { FORMATS, loadFormat, parseFileName, writeOptions } from '@penstock/formats'
import { commitTagOf } from '../file-tables/file-names.ts'
import type { DataFile } from '../file-tables/host.ts'
import type { Readers } from '../file-tables/readers.ts'
import type { Storage } from '../storage/storage.ts'
import { NO_KEYS, settingsByName } from './design.ts'
import { isOwn, optionsFor, type Details } from './details.ts'
import type { FileKinds } from './file-kinds.ts'
import { partitionColumns } from './partition-columns.ts'
import { baseOf } from './place.ts'
import { dataFile } from './scan.ts'
import { survey, type Request, type Survey } from './survey.ts'
import { notedColumns, plainColumn } from './table-note.ts'
import { uniteFiles, type United } from './unite-files.ts'

export interface Describer {
  readonly connector: string
  readonly storage: Storage
  readonly kinds: FileKinds
  readonly readers: Readers
  readonly locate: (path: string) => Promise<string>
}

/** Ours are as the note says and, in a format with types, as any other of their commit. */
function filesToOpen({ details, files }: Survey): DataFile[] {
  const seen = new Set<string>()
  const isKnown = ({ path }: DataFile): boolean => {
    if (details.hasNote) return isOwn(details, path)
    const tag = FORMATS[details.format].typed ? commitTagOf(path) : undefined
    return tag !== undefined && (seen.has(tag) || !seen.add(tag))
  }
  return files
    .filter((file) => !isKnown(file))
    .map((file) => ({ ...dataFile(details, [], file), stagedAt: file.stagedAt }))
}

function withGivenTypes(columns: readonly ColumnSchema[], { details }: Survey): ColumnSchema[] {
  const given = Object.entries(details.read.types ?? {}).map(([name, type]) => ({ name, type }))
  return columns.map((column) => {
    const type = FORMATS[details.format].typed ? undefined : findByName(given, column.name)?.type
    return type ? plainColumn(column.name, parseTypeText(type)!) : column
  })
}

/** New files are spelled and named as those that are there. */
function forWriting({ details, files }: Survey, { settled }: United, { options }: Request): Details {
  const { format, hasNote } = details
  const name = posix.basename(files[0]?.path ?? '')
  const { stem, compression } = parseFileName(name)
  const spelling = hasNote ? details.write : { ...details.write, ...optionsFor(writeOptions, settled) }
  const chosen = options.compression ?? (hasNote ? details.write.compression : compression)
  const write = settingsByName(details, format, optionsFor(writeOptions, { ...spelling, compression: chosen }))
  const ending = name
    .slice(stem.length + 1)
    .split('.')[0]!
    .toLowerCase()
  const isUsual = (FORMATS[format].extensions as readonly string[]).includes(ending)
  return { ...details, write, ending: hasNote ? details.ending : isUsual ? ending : undefined }
}

const isGuess = ({ type }: ColumnSchema, { format, hasNote }: Details): boolean =>
  !hasNote && !FORMATS[format].typed && type.kind === 'decimal' && type.scale > 0

function withGuesses(columns: readonly ColumnSchema[], details: Details): ColumnSchema[] {
  const given = Object.keys(details.read.types ?? {}).map((name) => ({ name }))
  return columns.map((column) =>
    isGuess(column, details) && !findByName(given, column.name) ? { ...column, guessed: true } : column,
  )
}

function keptAsText(column: ColumnSchema): ColumnSchema {
  const isNumber = ['int', 'decimal', 'numeric', 'float'].includes(column.type.kind)
  return isNumber ? { ...column, limits: { ...column.limits, numberByLook: true } } : column
}

/** The scale of the numbers that text holds today is no limit on those it can hold. */
async function withLimits(columns: readonly ColumnSchema[], details: Details): Promise<ColumnSchema[]> {
  const writer = await loadFormat(details.format)
  return columns.map((column) => {
    const held = isGuess(column, details) ? plainColumn(column.name, { kind: 'numeric' }) : column
    const designed = writer.designAs?.(held, held.nativeType, details.write) ?? writer.design(held, details.write)
    return { ...(FORMATS[details.format].typed ? designed : keptAsText(designed)), nullable: column.nullable }
  })
}

/** New TsFiles follow those that are there, and would give a job's times and devices another meaning than it asks for. */
function otherSeries({ options }: Request, { format, write }: Details, location: string): Problem | undefined {
  if (format !== 'tsfile') return undefined
  if (!write.timePrecision) {
    return {
      code: 'invalid',
      message: say(`${location} does not say the unit of its times.`, `${location} 未记录时间单位。`),
      remedy: say('Set timePrecision to the one that it has.', '请将 timePrecision 设为其实际使用的单位。'),
    }
  }
  const spelt = (value: string | readonly string[] | undefined): string => [value ?? []].flat().join().toLowerCase()
  const key = (['timePrecision', 'tagColumns'] as const).find(
    (option) => options[option] && spelt(options[option]) !== spelt(write[option]),
  )
  if (!key) return undefined
  const [has, wanted] = [JSON.stringify(write[key] ?? []), JSON.stringify(options[key])]
  return {
    code: 'invalid',
    message: say(
      `${location} has the ${key} ${has}, and this job asks for ${wanted}.`,
      `${location} 的 ${key} 为 ${has}，而此作业要求 ${wanted}。`,
    ),
    remedy: say(
      'Leave the option out, recreate the table, or write elsewhere.',
      '请不要设置该选项、重建该表，或写入其他位置。',
    ),
  }
}

function checkFormat({ options }: Request, { format }: Details, location: string): void {
  if (!options.format || options.format === format) return
  const [has, wanted] = [FORMATS[format].title, FORMATS[options.format].title]
  throw new PenstockError(
    'invalid',
    say(
      `${location} holds ${has} files, and this job writes ${wanted}.`,
      `${location} 中是 ${has} 文件，而此作业写入 ${wanted}。`,
    ),
    say(
      'Leave the format out, recreate the table, or choose another folder.',
      '请不要指定格式、重建该表，或改用其他目录。',
    ),
  )
}

async function holdsSeveral(file: DataFile, readers: Readers): Promise<boolean> {
  if (file.format === 'excel') return (await (await loadFormat('excel')).sheets!(readers.inputOf(file))).length > 1
  // It has opened by its table's name, and opens without one only if it has no other.
  if (file.format !== 'tsfile' || file.settings.tableName === undefined) return false
  return readers.open({ ...file, settings: {} }).then(
    () => false,
    (error: unknown) => hasCode(error, 'bad-file') || Promise.reject(error),
  )
}

async function otherTables({ details, files }: Survey, readers: Readers): Promise<Problem | undefined> {
  if (details.kind !== 'file' || details.hasNote) return undefined
  const file = dataFile(details, [], files[0]!)
  if (!(await holdsSeveral(file, readers))) return undefined
  const url = readers.urlOf(file)
  return {
    code: 'invalid',
    message: say(
      `${url} has several sheets or tables, which writing it would lose.`,
      `${url} 中有多个工作表或表，写入会丢失它们。`,
    ),
    remedy: say('Write to another file.', '请写入其他文件。'),
  }
}

async function contentsOf(
  found: Survey,
  request: Request,
  table: TableSchema,
  { storage, readers }: Describer,
): Promise<TableSchema> {
  const { note, files } = found
  const isTarget = request.side === 'sink'
  if (isTarget) checkFormat(request, found.details, table.files!.location)
  const noted = note && withGivenTypes(notedColumns(note), found)
  const isKey = ({ name }: ColumnSchema): boolean => note?.partitionKeys.includes(name) === true
  const united = await uniteFiles(
    filesToOpen(found),
    readers,
    noted?.filter((column) => !isKey(column)),
  )
  const paths = files.map(({ path }) => path)
  const urlOf = (path: string): string => storage.urlOf(path)
  const named =
    files.length > 0
      ? partitionColumns(baseOf(request), paths, urlOf, noted ?? [], found.details.read.types)
      : noted!.filter(isKey)
  // Some writers keep a partition's column in its files too.
  const keys = named.filter(({ name }) => !findByName(united.columns, name))
  const torn = named.find(({ name }) => united.partial.has(findByName(united.columns, name)?.name ?? ''))
  if (torn) throw keyInSomeFiles(table.files!.location, torn.name)
  const written = isTarget ? forWriting(found, united, request) : found.details
  const details = { ...written, read: { ...united.agreed, ...written.read } }
  const stored = isTarget ? await withLimits(united.columns, details) : withGuesses(united.columns, details)
  const { timeColumn: time, tagColumns: device = [] } = optionsFor(writeOptions, united.settled)
  return {
    ...table,
    columns: [...stored, ...(isTarget ? keys.map(keptAsText) : keys)],
    ...(time !== undefined && !isTarget && { series: { time, device } }),
    ...(keys.length > 0 && { partitionKeys: keys.map(({ name }) => name) }),
    files: { ...table.files!, details },
    notes: [...found.notes, ...united.notes],
    ...(isTarget && {
      unwritable:
        keys.length < named.length
          ? keysInFiles(table.files!.location)
          : (otherSeries(request, details, table.files!.location) ?? (await otherTables(found, readers))),
    }),
  }
}

function empty(location: string, { kind }: Details): Problem {
  return {
    code: kind === 'file' ? 'bad-file' : 'not-found',
    message: say(`${location} is empty, so it has no columns.`, `${location} 为空，没有任何字段。`),
    remedy: say('Export it again, or leave it out.', '请重新导出，或将其排除。'),
  }
}

function keyInSomeFiles(location: string, key: string): PenstockError {
  return new PenstockError(
    'bad-file',
    say(
      `${location} is partitioned by "${key}", which is also a column of some of its files, but not of all.`,
      `${location} 按“${key}”分区，但只有部分文件中也保存了该字段。`,
    ),
    say('Read the two kinds of file apart, each with a pattern.', '请用通配符分别读取这两类文件。'),
  )
}

function keysInFiles(location: string): Problem {
  return {
    code: 'invalid',
    message: say(
      `The files of ${location} hold their partition’s columns too, and ours would not.`,
      `${location} 的文件中也保存了分区字段，而 Penstock 写入的文件不会保存。`,
    ),
    remedy: say('Write to another folder.', '请写入其他目录。'),
  }
}

const passesAll = (error: unknown): boolean => hasCode(error, 'stopped', 'transient', 'unreachable', 'tls', 'login')

/** Undefined where there is no table. A fault of its files is in `unreadable`. */
export async function describeTable(
  name: string,
  request: Request,
  describer: Describer,
): Promise<TableSchema | undefined> {
  const bare: TableSchema = { ...NO_KEYS, name, connector: describer.connector, columns: [] }
  let table = bare
  try {
    const found = await survey(describer.storage, describer.kinds, request)
    if (!found) return undefined
    const { details } = found
    const location = await describer.locate(details.path)
    table = { ...bare, files: { format: details.format, location, single: details.kind === 'file', details } }
    const described = await contentsOf(found, request, table, describer)
    if (described.columns.length > 0) return described
    return request.side === 'sink' ? undefined : { ...described, unreadable: empty(location, details) }
  } catch (error) {
    if (passesAll(error)) throw error
    const problem = toProblem(error)
    // Until it is known which files are the table's, none may be replaced.
    return { ...table, unreadable: problem, ...(request.side === 'sink' && table === bare && { unwritable: problem }) }
  }
}
