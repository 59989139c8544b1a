import { PassThrough } from 'node:stream'
import { finished } from 'node:stream/promises'
import { formatCount, PenstockError, say, textColumn, type Batch, type ColumnSchema } from '@penstock/core'
import { ZipFile } from 'yazl'
import { ByteBuffer, concatBytes } from '../columnar/byte-buffer.ts'
import { compressionOf } from '../columnar/settings.ts'
import type { FileWriter, Output, WriteSettings } from '../format.ts'
import { encodeRows } from './encode.ts'
import { fixedParts, HEADER_STYLE, SHEET_END, SHEET_PART, sheetStart, stylesFor } from './parts.ts'
import { MAX_COLUMNS, MAX_ROWS } from './sheet-rows.ts'

/** A fixed time, so that the same rows give the same bytes. A low level keeps up with the encoder. */
const ENTRY = { mtime: new Date(2000, 0, 1), forceDosTimestamp: true, compressionLevel: 2 }

function checkSheet(name: string, columnCount: number): void {
  if (name.length > 31 || /[\\/?*:[\]\p{Cc}]|^'|'$/u.test(name)) {
    throw new PenstockError(
      'invalid',
      say(`Excel does not allow a sheet named "${name}".`, `Excel 不允许工作表名为 "${name}"。`),
      say(
        'Use at most 31 characters, without \\ / ? * : [ ] and with no apostrophe at either end.',
        '请使用不超过 31 个字符的名称，不含 \\ / ? * : [ ]，首尾不能是单引号。',
      ),
    )
  }
  if (columnCount <= MAX_COLUMNS) return
  const most = formatCount(MAX_COLUMNS)
  throw new PenstockError(
    'invalid',
    say(`An Excel sheet holds ${most} columns.`, `Excel 工作表最多容纳 ${most} 列。`),
    say('Leave some out, or choose another format.', '请去掉部分字段，或改用其他格式。'),
  )
}

function tooManyRows(header: boolean): PenstockError {
  const [most, rows] = [formatCount(MAX_ROWS), MAX_ROWS - Number(header)]
  return new PenstockError(
    'invalid',
    say(
      `An Excel sheet holds ${most} rows, and this file would have more.`,
      `Excel 工作表最多容纳 ${most} 行，此文件将超出。`,
    ),
    say(
      `Write to a folder with rows per file (rowsPerFile) at ${rows} or less, or choose another format.`,
      `请写入文件夹，并将每个文件的行数（rowsPerFile）设为不超过 ${rows}，或改用其他格式。`,
    ),
  )
}

export function createWorkbook(columns: readonly ColumnSchema[], output: Output, settings: WriteSettings): FileWriter {
  const { sheet: name = 'Sheet1', header = true } = settings
  compressionOf('excel', settings)
  checkSheet(name, columns.length)
  const names = columns.map((column) => column.name)
  const styles = stylesFor(columns)
  const zip = new ZipFile()
  const sheet = new PassThrough()
  for (const [path, xml] of Object.entries(fixedParts(name, header, styles)))
    zip.addBuffer(Buffer.from(xml), path, ENTRY)
  zip.addReadStream(sheet, SHEET_PART, ENTRY)
  zip.end()
  // Held until a call passes them on, so that `output` is never called for a writer that was dropped.
  const zipped: Uint8Array[] = []
  zip.outputStream.on('data', (chunk: Uint8Array) => zipped.push(chunk))

  const xml = new ByteBuffer()
  xml.append(Buffer.from(sheetStart(columns, header)))
  let rows = Number(header)
  const titles = { length: rows, columns: names.map((title) => textColumn([title])) }
  encodeRows(xml, titles, 1, names, styles.byColumn, HEADER_STYLE)

  const flush = async (): Promise<void> => {
    if (zipped.length > 0) await output(concatBytes(zipped.splice(0)))
  }
  return {
    bufferedBytes: 0,
    async write(batch: Batch) {
      if (rows + batch.length > MAX_ROWS) throw tooManyRows(header)
      encodeRows(xml, batch, rows + 1, names, styles.byColumn)
      rows += batch.length
      await new Promise((resolve) => sheet.write(xml.take(), resolve))
      await flush()
    },
    flush,
    async end() {
      xml.append(Buffer.from(SHEET_END))
      sheet.end(xml.take())
      await finished(zip.outputStream)
      await flush()
    },
  }
}
