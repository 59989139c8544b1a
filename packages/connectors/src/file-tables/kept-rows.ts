// Appending to a table that is one file writes that file anew, its old rows first.
import { isDeepStrictEqual } from 'node:util'
import { PenstockError, say, type TableSchema } from '@penstock/core'
import type { InputFile } from '@penstock/formats'
import type { DataFile } from './host.ts'
import type { PartitionWriter } from './partition-writer.ts'
import type { Readers } from './readers.ts'
import { TableFile } from './table-file.ts'

const LINE_FEED = 0x0a

/** Lines can simply follow lines, which leaves the old ones exactly as they were spelled. */
async function canBeContinued(
  { file, reader }: TableFile,
  { columns }: TableSchema,
  input: InputFile,
): Promise<boolean> {
  const { format, settings, size } = file
  const [old, now] = [reader.columns, columns].map((list) => list.map(({ name }) => name))
  const hasSameLines = format === 'jsonl' || (format === 'csv' && isDeepStrictEqual(old, now))
  if (!hasSameLines || size < 2 || (settings.compression ?? 'none') !== 'none') return false
  const start = Buffer.from(await input.read(0, 2)).toString('hex')
  return !/^(?:utf-?(?:16|32)|ucs)/i.test(settings.encoding ?? '') && start !== 'fffe' && start !== 'feff'
}

async function* wholeLines(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let last: number | undefined
  for await (const chunk of bytes) {
    last = chunk.at(-1) ?? last
    yield chunk
  }
  if (last !== LINE_FEED) yield Uint8Array.of(LINE_FEED)
}

export async function keepRows(
  file: DataFile,
  table: TableSchema,
  readers: Readers,
  writer: PartitionWriter,
  mayRewrite: boolean,
): Promise<void> {
  const old = await TableFile.open(file, table, readers)
  const input = readers.inputOf(file)
  if (await canBeContinued(old, table, input)) return writer.continueFrom(wholeLines(input.stream()))
  if (!mayRewrite) {
    throw new PenstockError(
      'invalid',
      say(
        `Appending would write ${input.name} anew from its rows, and lose whatever else it holds, such as titles, formulas and the spelling of values.`,
        `追加需要按数据行重写 ${input.name}，其中的其他内容（如标题、公式和值的写法）会丢失。`,
      ),
      say('Write to another file or to a folder, or overwrite this one.', '请写入其他文件或目录，或覆盖该文件。'),
    )
  }
  for await (const batch of old.read(table.columns, [...old.reader.parts.keys()])) {
    const [reason] = batch.unreadable?.values() ?? []
    if (reason) {
      throw new PenstockError(
        'bad-file',
        say(
          `The rows already in the target cannot all be kept. ${reason.en}`,
          `无法保留目标中已有的全部数据。${reason.zh}`,
        ),
        say('Mend the file, or write to a folder.', '请修复该文件，或改为写入目录。'),
      )
    }
    await writer.write(batch)
  }
}
