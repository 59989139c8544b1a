import { columnBytes, say, type Batch, type Column, type Localized } from '@penstock/core'
import type { Block } from 'apache-arrow/fb/block'
import { DictionaryBatch } from 'apache-arrow/fb/dictionary-batch'
import { MessageHeader } from 'apache-arrow/fb/message-header'
import { RecordBatch } from 'apache-arrow/fb/record-batch'
import { Schema } from 'apache-arrow/fb/schema'
import { BatchPace, MAX_STEP_BYTES } from '../columnar/batch-pace.ts'
import { checkedBatch } from '../columnar/checked-batch.ts'
import { asBadFile, check, Damage } from '../columnar/damage.ts'
import { distinctNames, fileColumn } from '../columnar/names.ts'
import type { ByteRange } from '../columnar/ranges.ts'
import { concatColumns, longestValue } from '../columnar/rows.ts'
import { tickLimits } from '../columnar/ticks.ts'
import { badFile } from '../errors.ts'
import type { FilePart, FileReader, InputFile } from '../format.ts'
import { arrayReader } from './arrays.ts'
import { Body } from './body.ts'
import { present, size, vector } from './flatbuffer.ts'
import { hasMagic, readFooter, readMessage, windowed, type Bytes, type Message } from './messages.ts'
import { readFields, type Field } from './read-schema.ts'

const OPENING_WINDOW = 64 << 10
const READING_WINDOW = 4 << 20

/** Where a file's messages lie, or where those of a stream start. */
type Contents = { readonly dictionaries: readonly ByteRange[]; readonly batches: readonly ByteRange[] } | number

/** The field of each dictionary's values, by its id. */
function dictionariesIn(fields: readonly Field[]): [id: number, values: Field][] {
  return fields.flatMap(({ layout, children }) =>
    layout.kind === 'dictionary'
      ? [[layout.id, layout.values], ...dictionariesIn([layout.values])]
      : dictionariesIn(children),
  )
}

class ArrowReader implements FileReader {
  readonly columns
  readonly parts: readonly FilePart[]
  readonly notes = []
  private readonly file: InputFile
  private readonly fields: readonly Field[]
  private readonly contents: Contents

  constructor(file: InputFile, schema: Schema, contents: Contents) {
    this.file = file
    this.fields = readFields(schema)
    this.contents = contents
    const names = distinctNames(this.fields.map(({ name }) => name))
    this.columns = this.fields.map(({ type, nullable }, i) => fileColumn(names[i]!, type, nullable, tickLimits(type)))
    const sizes = typeof contents === 'number' ? [file.size] : contents.batches.map(({ length }) => length)
    this.parts = sizes.map((bytes) => ({ bytes, boundsOf: () => ({}) }))
    // Fields may share a dictionary only if they have one type.
    const types = new Map<number, string>()
    for (const [id, { type }] of dictionariesIn(this.fields)) {
      check((types.get(id) ?? JSON.stringify(type)) === JSON.stringify(type))
      types.set(id, JSON.stringify(type))
    }
  }

  async *read(columns: readonly number[], parts: readonly number[] = [...this.parts.keys()]): AsyncGenerator<Batch> {
    const { file, fields } = this
    const bytes = windowed(file, { start: 0, length: file.size }, READING_WINDOW)
    const names = columns.map((place) => this.columns[place]!.name)
    const needed = new Map(dictionariesIn(columns.map((place) => fields[place]!)))
    const dictionaries = new Map<number, Column>()
    const pace = new BatchPace()
    let longest = 1
    let place: Localized = say('the Arrow data', 'Arrow 数据')
    try {
      for await (const [message, number] of this.messages(bytes, parts)) {
        if (message.table.headerType() === MessageHeader.DictionaryBatch) {
          place = say('a dictionary', '字典')
          const header = present<DictionaryBatch>(message.table.header(new DictionaryBatch()))
          const id = Number(header.id())
          if (!needed.has(id)) continue
          const array = arrayReader(
            needed.get(id)!,
            new Body(file, bytes, message, present(header.data())),
            dictionaries,
          )
          const entries = await array.rows(0, array.length)
          const earlier = header.isDelta() ? dictionaries.get(id) : undefined
          dictionaries.set(id, earlier ? concatColumns([earlier, entries]) : entries)
          longest = Math.max(longest, longestValue(entries), columnBytes(entries) / (entries.length || 1))
          continue
        }
        place = say(`record batch ${number}`, `第 ${number} 个记录批`)
        check(message.table.headerType() === MessageHeader.RecordBatch)
        const body = new Body(file, bytes, message, present<RecordBatch>(message.table.header(new RecordBatch())))
        const arrays = fields.map((field) => arrayReader(field, body, dictionaries))
        check(body.rows < 2 ** 32 && arrays.every(({ length }) => length === body.rows))
        const most = Math.ceil(MAX_STEP_BYTES / Math.max(longest, message.body.length / body.rows))
        const name = `${file.name} (${place.en})`
        for (let start = 0; start < body.rows;) {
          const length = Math.min(pace.rows, most, body.rows - start)
          const read = await Promise.all(columns.map((column) => arrays[column]!.rows(start, start + length)))
          const batch = checkedBatch({ name }, { length, columns: read }, names, start)
          pace.note(batch)
          start += length
          yield batch
        }
        place = say(`the data after record batch ${number}`, `第 ${number} 个记录批之后的数据`)
      }
    } catch (error) {
      throw asBadFile(file, place, error)
    }
  }

  /** Each with the number, from 1, that it has or that the next record batch has. */
  private async *messages(bytes: Bytes, parts: readonly number[]): AsyncGenerator<[Message, number]> {
    const { file, contents } = this
    if (parts.length === 0) return
    if (typeof contents !== 'number') {
      for (const { start } of contents.dictionaries) yield [present(await readMessage(file, bytes, start)), 0]
      for (const part of parts.toSorted((a, b) => a - b))
        yield [present(await readMessage(file, bytes, contents.batches[part]!.start)), part + 1]
      return
    }
    let [at, number] = [contents, 1]
    for (let message; (message = await readMessage(file, bytes, at)); at = message.body.start + message.body.length) {
      yield [message, number]
      if (message.table.headerType() === MessageHeader.RecordBatch) number++
    }
    // The mark that ends a stream takes 4 or 8 bytes. Rows after it would be lost.
    check(at + 8 >= file.size)
  }
}

function rangeOf(block: Block): ByteRange {
  return { start: size(block.offset()), length: size(block.metaDataLength()) + size(block.bodyLength()) }
}

async function openFile(file: InputFile, bytes: Bytes): Promise<FileReader> {
  const footer = await readFooter(file, bytes)
  return new ArrowReader(file, present(footer.schema()), {
    dictionaries: vector(footer.dictionariesLength(), (i) => footer.dictionaries(i)).map(rangeOf),
    batches: vector(footer.recordBatchesLength(), (i) => footer.recordBatches(i)).map(rangeOf),
  })
}

async function openStream(file: InputFile, bytes: Bytes, isMarked: boolean): Promise<FileReader> {
  const first = await readMessage(file, bytes, 0).catch((error: unknown) => {
    if (isMarked || !(error instanceof Damage)) throw error
  })
  if (first?.table.headerType() !== MessageHeader.Schema)
    throw badFile(file, say('it is not an Arrow IPC file or stream.', '不是 Arrow IPC 文件或流。'))
  return new ArrowReader(file, present<Schema>(first.table.header(new Schema())), first.body.start + first.body.length)
}

/** Both forms are often named `.arrow`, so the first bytes decide. */
export async function openArrow(file: InputFile): Promise<FileReader> {
  if (file.size === 0) throw badFile(file, say('it is empty.', '文件为空。'))
  const bytes = windowed(file, { start: 0, length: file.size }, OPENING_WINDOW)
  try {
    const head = await bytes(0, Math.min(file.size, 8))
    return await (hasMagic(head)
      ? openFile(file, bytes)
      : openStream(
          file,
          bytes,
          head.subarray(0, 4).every((byte) => byte === 0xff),
        ))
  } catch (error) {
    throw asBadFile(file, say('the Arrow data', 'Arrow 数据'), error)
  }
}
