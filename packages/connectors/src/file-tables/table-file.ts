// One file, read as the table that it belongs to.
import { findByName, isExact, nullColumn, PenstockError, say, takeColumn, textsOf } from '@penstock/core'
import type { Batch, Column, ColumnSchema, Localized, LogicalType, TableSchema } from '@penstock/core'
import type { FileReader } from '@penstock/formats'
import { UNKNOWN, type Span } from './conditions.ts'
import { boundsInName } from './file-names.ts'
import { exactly, fitColumn, valueOf } from './fit-column.ts'
import type { DataFile } from './host.ts'
import type { Readers } from './readers.ts'

const ONLY_NULL: Span = { mayHaveNull: true, mayHaveValue: false }

/** The columns that are kept in files, and not in the names of folders. */
export function storedColumns({ columns, partitionKeys = [] }: TableSchema): ColumnSchema[] {
  return columns.filter(({ name }) => !partitionKeys.includes(name))
}

/** Bounds are of use only if the cast to the table's type keeps their order. */
function bound(text: string | undefined, from: LogicalType, to: LogicalType): Column | undefined {
  if (text === undefined || (from.kind !== to.kind && !(isExact(from) && isExact(to)))) return undefined
  const value = valueOf(text, from, to)
  return value?.outliers ? undefined : value
}

/** What a file's name says of a column, without opening it. */
export function spanByName(file: DataFile, column: ColumnSchema): Span | undefined {
  const bounds = boundsInName(file, column)
  if (!bounds) return undefined
  const [least, greatest] = [bounds.least, bounds.greatest].map((text) => bound(text, column.type, column.type))
  return { least, greatest, mayHaveNull: bounds.nulls !== 0, mayHaveValue: bounds.least !== undefined }
}

export class TableFile {
  readonly file: DataFile
  readonly reader: FileReader
  private readonly table: TableSchema
  private readonly readers: Readers
  /** By the table's column, its place in the file. */
  private readonly places = new Map<string, number>()

  private constructor(file: DataFile, reader: FileReader, table: TableSchema, readers: Readers) {
    this.file = file
    this.reader = reader
    this.table = table
    this.readers = readers
    const stored = storedColumns(table)
    const exact = new Map(stored.map((column) => [column.name, column]))
    for (const [place, { name }] of reader.columns.entries()) {
      const column = file.match === 'position' ? stored[place] : (exact.get(name) ?? findByName(stored, name))
      if (column && (column.name === name || !this.places.has(column.name))) this.places.set(column.name, place)
      else if (file.match === 'every-name') throw this.unknownColumn(name)
    }
  }

  static async open(file: DataFile, table: TableSchema, readers: Readers): Promise<TableFile> {
    return new TableFile(file, await readers.open(file, storedColumns(table)), table, readers)
  }

  spanOf(column: ColumnSchema, part: number): Span {
    const place = this.places.get(column.name)
    if (place === undefined) return this.table.partitionKeys?.includes(column.name) ? UNKNOWN : ONLY_NULL
    const { name, type } = this.reader.columns[place]!
    const own = this.reader.parts[part]!
    const { least, greatest, nulls } = own.boundsOf(name)
    return {
      least: bound(least, type, column.type),
      greatest: bound(greatest, type, column.type),
      mayHaveNull: nulls !== 0,
      mayHaveValue: nulls === undefined || nulls !== own.rows,
    }
  }

  /** It fails if the file has changed by the time it ends. */
  async *read(columns: readonly ColumnSchema[], parts: readonly number[]): AsyncGenerator<Batch> {
    if (parts.length === 0) return
    const places = [...new Set(columns.flatMap(({ name }) => this.places.get(name) ?? []))]
    const sources = columns.map(({ name }) => places.indexOf(this.places.get(name) ?? -1))
    const constants = columns.map((column) => this.partitionValue(column))
    try {
      for await (const batch of this.reader.read(places, parts)) {
        const { length } = batch
        const unreadable = new Map(batch.unreadable)
        const fitted = columns.map((column, i) => {
          const [values, constant] = [batch.columns[sources[i]!], constants[i]]
          if (values) return this.fit(values, column, unreadable)
          return constant ? takeColumn(constant, new Int32Array(length)) : nullColumn(column.type, length)
        })
        yield { length, columns: fitted, unreadable: unreadable.size > 0 ? unreadable : undefined }
      }
    } catch (error) {
      await this.readers.explain(this.file, error)
    }
    await this.readers.confirmUnchanged(this.file)
  }

  private fit(values: Column, { name, type, nativeType }: ColumnSchema, unreadable: Map<number, Localized>): Column {
    const misfits = new Set<number>()
    const fitted = fitColumn(
      values,
      type,
      exactly((row) => misfits.add(row)),
    )
    if (misfits.size === 0) return fitted
    const [url, texts] = [this.readers.urlOf(this.file), textsOf(values)]
    const validity = fitted.validity?.slice() ?? new Uint8Array((values.length + 7) >> 3).fill(0xff)
    for (const row of misfits) {
      const text = texts[row]?.slice(0, 80)
      validity[row >> 3]! &= ~(1 << (row & 7))
      unreadable.set(
        row,
        say(
          `${url}: "${text}" does not fit the column "${name}" (${nativeType}).`,
          `${url}：“${text}”不符合字段“${name}”的类型（${nativeType}）。`,
        ),
      )
    }
    return { ...fitted, validity }
  }

  private partitionValue({ name, type, nativeType }: ColumnSchema): Column | undefined {
    const level = this.table.partitionKeys?.indexOf(name) ?? -1
    if (level < 0) return undefined
    const text = this.file.values[level] ?? null
    const value = valueOf(text, type)
    if (value) return value
    const url = this.readers.urlOf(this.file)
    throw new PenstockError(
      'bad-file',
      say(
        `${url} lies in the partition ${name}=${text}, which is no value of the type ${nativeType}.`,
        `${url} 位于分区 ${name}=${text}，该值不符合类型 ${nativeType}。`,
      ),
      say('Rename or remove that partition.', '请重命名或删除该分区。'),
    )
  }

  private unknownColumn(name: string): PenstockError {
    const url = this.readers.urlOf(this.file)
    return new PenstockError(
      'transient',
      say(
        `${url} has a column "${name}" that "${this.table.name}" did not have when the run began.`,
        `${url} 含有字段“${name}”，而运行开始时“${this.table.name}”没有该字段。`,
      ),
      say(
        'Run again, or move the file away if it is not this table’s.',
        '请重新运行；如果该文件不属于此表，请将其移走。',
      ),
    )
  }
}
