// What the top of a CSV file says of the rest: its separator, its header and its padding.
import { hasCode, say, type Localized } from '@penstock/core'
import { badFile } from '../errors.ts'
import type { InputFile, ReadSettings } from '../format.ts'
import { delimiterOf } from '../options.ts'
import { findHeader, hasExpectedNames, HEADER_ROWS, headerNote, isBlank, isTyped, usualLength } from '../text/header.ts'
import type { Row } from '../text/header.ts'
import { MAX_RECORD_BYTES } from '../text/input.ts'
import { shown } from '../text/messages.ts'
import { readBody } from '../text/blocks.ts'
import { blockOf, Records } from '../text/records.ts'
import { unescapeOption } from '../text/syntax.ts'
import { DELIMITERS, dialectOf, type DialectOptions } from './dialect.ts'
import { csvSplitter } from './split.ts'

export interface Layout {
  /** As the byte-order mark or the option names it. */
  readonly encoding: string
  readonly delimiter: string
  readonly trim: boolean
  readonly names: readonly string[]
  /** The header's own cells, if there is one. */
  readonly header: Row | undefined
  /** Lines above the header, or above the first row. */
  readonly skipLines: number
  /** Lines above the first row. */
  readonly linesAbove: number
  /** It has titles, or line ends, such as spreadsheets save. */
  readonly fromSpreadsheet: boolean
  readonly notes: Localized[]
}

interface Head {
  readonly bytes: Buffer
  readonly isWhole: boolean
  readonly encoding: string
}

interface Trial {
  readonly rows: Row[]
  readonly records: Records
  readonly failed: boolean
}

const HEAD_BYTES = 64 << 10

async function readHead(file: InputFile, settings: ReadSettings, most: number): Promise<Head> {
  const chunks: Buffer[] = []
  let [size, encoding] = [0, '']
  for await (const chunk of readBody(file, settings, (name) => (encoding = name))) {
    chunks.push(chunk)
    size += chunk.length
    if (size > most) break
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, most)), isWhole: size <= most, encoding }
}

/** Text in UTF-16 without its mark, and many binary files, are valid UTF-8 that is full of NULs. */
function refuseBinary(file: InputFile, { bytes }: Head): void {
  const [line = ''] = bytes.toString('latin1', 0, 1_024).split(/[\r\n]/, 1)
  if (line.replaceAll('\0', '').length >= line.length * 0.75) return
  throw badFile(
    file,
    say(
      'line 1 is full of NUL bytes, so this is no text in its encoding.',
      '第 1 行含有大量 NUL 字节，不是该编码下的文本。',
    ),
    say(
      'If it is UTF-16, set the "encoding" option to UTF-16LE or UTF-16BE. If it is no CSV file, set "format".',
      '如果是 UTF-16，请将 encoding 选项设为 UTF-16LE 或 UTF-16BE；如果它不是 CSV 文件，请设置 format。',
    ),
  )
}

/** The records before the first fault: reading the file reports that, if this dialect is chosen. */
function trial(file: InputFile, head: Head, options: DialectOptions): Trial {
  const records = new Records()
  records.reset(blockOf(head.bytes), 0)
  let failed = false
  try {
    csvSplitter(file, dialectOf(options))(records, head.isWhole)
  } catch (error) {
    if (!hasCode(error, 'bad-file')) throw error
    failed = true
  }
  return { records, failed, rows: records.rows(HEADER_ROWS) }
}

/** Compared in order: how many rows have one width, what share of the cells are numbers or dates, then that width. */
function scoreOf({ rows, records }: Trial, settings: ReadSettings): number[] | undefined {
  const lines = rows.filter((row, i) => (row.length > 1 || !isBlank(row[0])) && !records.faults.has(i))
  if (lines[0] && hasExpectedNames(lines[0], settings)) return [Infinity, 0, 0]
  const width = usualLength(lines.filter((row) => row.length > 1))
  const even = lines.filter((row) => row.length === width)
  if (even.length === 0 || (even.length <= lines.length / 3 && lines[0]!.length === 1)) return undefined
  const cells = even.slice(0, 10).flatMap((row) => row.slice(0, 50))
  return [even.length, cells.filter(isTyped).length / cells.length, width]
}

function findDelimiter(file: InputFile, head: Head, settings: ReadSettings): string {
  const usual = delimiterOf(file.name) ?? ','
  const marks = [settings.quote, settings.escape, settings.nullText].join('')
  const candidates = [...new Set([usual, ...DELIMITERS])].filter((one) => !marks.includes(one))
  const ranked = candidates
    .filter((delimiter) => delimiter === usual || head.bytes.includes(delimiter))
    .flatMap((delimiter) => {
      const tried = trial(file, head, { ...settings, delimiter })
      const score = scoreOf(tried, settings)
      // Under a header of one name, it is only a character that many values hold.
      return score && (score[0] === Infinity || findHeader(tried.rows, settings).names.length > 1)
        ? [{ delimiter, score }]
        : []
    })
    .sort((a, b) => a.score.map((value, i) => b.score[i]! - value).find(Boolean) ?? 0)
  return ranked[0]?.delimiter ?? candidates[0]!
}

function paddingOf(kept: readonly Row[], trimmed: readonly Row[], first: number): boolean[] {
  const differs = (row: Row, i: number): boolean => row.some((cell, place) => cell !== trimmed[i]?.[place])
  return kept.flatMap((row, i) => (i >= first && row.length > 1 ? [differs(row, i)] : []))
}

const DELIMITER_NAMES: Readonly<Record<string, Localized>> = {
  '\t': say('tabs', '制表符'),
  '\x01': say('\\x01', ' \\x01 '),
}

function layoutOf(file: InputFile, whole: Head, settings: ReadSettings): Layout | undefined {
  const [sepLine = '', named] =
    /^"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n)/i.exec(whole.bytes.toString('utf8', 0, 256)) ?? []
  const head = { ...whole, bytes: whole.bytes.subarray(Buffer.byteLength(sepLine)) }
  const delimiter = unescapeOption(settings.delimiter ?? named ?? findDelimiter(file, head, settings))
  const { rows, records, failed } = trial(file, head, { ...settings, delimiter, trim: false })
  const enough = rows.length === 0 ? MAX_RECORD_BYTES : rows.length < 10 ? HEAD_BYTES * 64 : 0
  if (!head.isWhole && !failed && whole.bytes.length < enough) return undefined
  const { header, firstData, names } = findHeader(rows, settings)
  const above = (settings.skipLines ?? 0) + (named ? 1 : 0)
  const skipLines = above + records.lineOf(header ?? 0)

  const trimmed = trial(file, head, { ...settings, delimiter, trim: true }).rows
  const padding = paddingOf(rows, trimmed, header ?? 0)
  const isPadded = padding[0] === true && padding.filter(Boolean).length > (padding.length + 1) / 2
  const spelt = DELIMITER_NAMES[delimiter] ?? say(shown(delimiter), ` ${shown(delimiter)} `)
  const notes = [
    settings.delimiter === undefined && say(`Fields are separated by ${spelt.en}.`, `字段以${spelt.zh}分隔。`),
    (settings.header === undefined || skipLines > above) && headerNote(header === undefined ? header : skipLines + 1),
    settings.trim === undefined &&
      isPadded &&
      say(
        'The file is padded, so spaces around values without quotes are dropped. The "trim" option overrides this.',
        '文件带有填充空格，因此未加引号的值两侧的空格已去除。可用 trim 选项更改。',
      ),
  ]
  return {
    encoding: head.encoding,
    delimiter,
    trim: settings.trim ?? isPadded,
    names,
    header: header === undefined ? undefined : rows[header],
    skipLines,
    linesAbove: above + records.lineOf(firstData),
    fromSpreadsheet:
      named !== undefined || skipLines > above || /^[^\n]*\r\n/.test(head.bytes.toString('latin1', 0, HEAD_BYTES)),
    notes: notes.filter((note) => note !== false),
  }
}

export async function findLayout(file: InputFile, settings: ReadSettings): Promise<Layout> {
  for (let most = HEAD_BYTES; ; most = Math.min(most * 8, MAX_RECORD_BYTES + 2)) {
    const head = await readHead(file, settings, most)
    refuseBinary(file, head)
    const layout = layoutOf(file, head, settings)
    if (layout) return layout
  }
}
