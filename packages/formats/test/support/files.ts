// Files in memory, and tables as columns of canonical text.
import { cast, textsOf, typeText, type Batch, type ColumnSchema, type LogicalType } from '@penstock/core'
import { columnOf, EXACTLY, type Texts } from '@penstock/core/testing'
import type { FileReader, Format, InputFile, Output, ReadSettings, WriteSettings } from '../../src/format.ts'

export interface Table {
  readonly columns: readonly ColumnSchema[]
  /** One list for each column. */
  readonly texts: readonly Texts[]
}

export interface MemoryFile extends InputFile {
  /** The length of each `read` so far. */
  readonly reads: number[]
}

/** Its bytes lie at odd addresses, and come in chunks of `chunkBytes`. */
export function memoryFile(content: Uint8Array | string, name = 'test-file', chunkBytes = 65_536): MemoryFile {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content
  const copy = (start: number, end: number) => Buffer.concat([Buffer.of(0), bytes.subarray(start, end)]).subarray(1)
  const reads: number[] = []
  return {
    name,
    size: bytes.length,
    reads,
    async read(start, length) {
      const isWithin = Number.isInteger(start + length) && start >= 0 && length >= 0 && start + length <= bytes.length
      if (!isWithin) throw new Error(`${length} bytes from ${start} are not within the file's ${bytes.length}`)
      reads.push(length)
      return copy(start, start + length)
    },
    async *stream(start = 0) {
      for (let at = start; at < bytes.length; at += chunkBytes) yield copy(at, at + chunkBytes)
    },
  }
}

/** It keeps the buffers that it is given, as an `Output` may. */
export function memoryOutput(): { output: Output; bytes: () => Uint8Array } {
  const chunks: Uint8Array[] = []
  return { output: async (chunk) => void chunks.push(chunk), bytes: () => Buffer.concat(chunks) }
}

export function columnSchema(name: string, type: LogicalType, nullable = true): ColumnSchema {
  return { name, type, nativeType: typeText(type), nullable }
}

export function batchOf({ columns, texts }: Table): Batch {
  return { length: texts[0]?.length ?? 0, columns: columns.map(({ type }, place) => columnOf(texts[place]!, type)) }
}

/** The table as the engine would hand it to the format: in the designed types, converted without loss. */
export function designed(format: Format, table: Table, settings: WriteSettings = {}): Table {
  const columns = table.columns.map((column) => format.design(column, settings))
  const texts = batchOf(table).columns.map((column, place) => textsOf(cast(column, columns[place]!.type, EXACTLY)))
  return { columns, texts }
}

export interface Writing extends WriteSettings {
  readonly batchRows?: number
  /** Calls `flush` after each batch. */
  readonly flush?: boolean
}

/** The columns are taken as they are: see `designed`. */
export async function writeBytes(format: Format, table: Table, writing: Writing = {}): Promise<Uint8Array> {
  const { batchRows = Infinity, flush, ...settings } = writing
  const { output, bytes } = memoryOutput()
  const writer = format.create(table.columns, output, settings)
  for (let start = 0; start < (table.texts[0]?.length ?? 0); start += batchRows) {
    await writer.write(batchOf({ ...table, texts: table.texts.map((texts) => texts.slice(start, start + batchRows)) }))
    if (flush) await writer.flush()
  }
  await writer.end()
  return bytes()
}

export interface ReadTable extends Table {
  readonly reader: FileReader
  readonly rows: number
  /** The English reasons, by row of the file from 0. */
  readonly unreadable: ReadonlyMap<number, string>
}

/** Reads every column, and throws if a batch breaks the contract. */
export async function readTable(
  format: Format,
  file: InputFile | Uint8Array | string,
  settings: ReadSettings = {},
): Promise<ReadTable> {
  const reader = await format.open(
    typeof file === 'string' || file instanceof Uint8Array ? memoryFile(file) : file,
    settings,
  )
  const { columns } = reader
  const pieces = columns.map((): Texts[] => [])
  const unreadable = new Map<number, string>()
  let rows = 0
  for await (const batch of reader.read([...columns.keys()])) {
    if (batch.length === 0) throw new Error('A batch is empty')
    for (const [place, { name, type }] of columns.entries()) {
      const column = batch.columns[place]!
      if (column.length !== batch.length) throw new Error(`${name} has ${column.length} of ${batch.length} rows`)
      if (typeText(column.type) !== typeText(type)) throw new Error(`${name} came as ${typeText(column.type)}`)
      pieces[place]!.push(textsOf(column))
    }
    for (const [row, why] of batch.unreadable ?? []) unreadable.set(rows + row, why.en)
    rows += batch.length
  }
  return { reader, columns, texts: pieces.map((texts) => texts.flat()), rows, unreadable }
}
