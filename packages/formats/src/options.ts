// The formats and their options. Manifests use these, so this file loads in a browser.
import { option, parseTypeText, say } from '@penstock/core'
import * as z from 'zod'

interface FormatFacts {
  readonly title: string
  /** The first is given to new files. */
  readonly extensions: readonly string[]
  /** Its files say the types of their columns. */
  readonly typed: boolean
  /** The first is the default. */
  readonly compressions: readonly Compression[]
}

export const COMPRESSIONS = ['none', 'gzip', 'zlib', 'snappy', 'zstd', 'lz4'] as const
export type Compression = (typeof COMPRESSIONS)[number]

const TEXT = { typed: false, compressions: ['none', 'gzip', 'zstd'] } as const

export const FORMATS = {
  csv: { title: 'CSV', extensions: ['csv', 'tsv', 'txt', 'tab', 'psv', 'dat'], ...TEXT },
  /** As Hive keeps it: no header and no quotes. */
  text: { title: 'Hive text', extensions: ['text'], ...TEXT },
  json: { title: 'JSON', extensions: ['json'], ...TEXT },
  jsonl: { title: 'JSON Lines', extensions: ['jsonl', 'ndjson'], ...TEXT },
  excel: { title: 'Excel', extensions: ['xlsx', 'xlsm'], typed: false, compressions: ['none'] },
  parquet: {
    title: 'Parquet',
    extensions: ['parquet', 'parq', 'pq'],
    typed: true,
    compressions: ['snappy', 'zstd', 'gzip', 'lz4', 'none'],
  },
  orc: { title: 'ORC', extensions: ['orc'], typed: true, compressions: ['zlib', 'snappy', 'zstd', 'lz4', 'none'] },
  arrow: {
    title: 'Arrow IPC file',
    extensions: ['arrow', 'feather', 'ipc', 'arrow_file'],
    typed: true,
    compressions: ['none', 'zstd', 'lz4'],
  },
  'arrow-stream': {
    title: 'Arrow IPC stream',
    extensions: ['arrows', 'stream'],
    typed: true,
    compressions: ['none', 'zstd', 'lz4'],
  },
  tsfile: {
    title: 'TsFile',
    extensions: ['tsfile'],
    typed: true,
    compressions: ['lz4', 'zstd', 'snappy', 'gzip', 'none'],
  },
} as const satisfies Record<string, FormatFacts>

export type FormatName = keyof typeof FORMATS
export const FORMAT_NAMES = Object.keys(FORMATS) as [FormatName, ...FormatName[]]

/** What ends the name of a compressed text file. */
export const COMPRESSED_ENDINGS: Readonly<Partial<Record<Compression, string>>> = {
  gzip: 'gz',
  zstd: 'zst',
  zlib: 'deflate',
}

export interface FileName {
  /** Without its endings. */
  readonly stem: string
  readonly format?: FormatName
  readonly compression?: Compression
}

/** What the endings of a name such as `orders.CSV.gz` say. */
export function parseFileName(name: string): FileName {
  const parts = name.split('.')
  const ending = (): string => (parts.length > 1 ? parts.at(-1)!.toLowerCase() : '')
  const compression = COMPRESSIONS.find((candidate) => COMPRESSED_ENDINGS[candidate] === ending())
  if (compression) parts.pop()
  const format = FORMAT_NAMES.find((candidate) => (FORMATS[candidate] as FormatFacts).extensions.includes(ending()))
  if (format) parts.pop()
  return { stem: parts.join('.'), format, compression }
}

/** The separator that a name such as `orders.tsv.gz` promises. */
export function delimiterOf(name: string): string | undefined {
  const ending = /\.(tsv|tab|psv)(?:\.\w+)?$/i.exec(name)?.[1]!.toLowerCase()
  return ending && (ending === 'psv' ? '|' : '\t')
}

const DELIMITED = ['csv', 'text']
const UNTYPED = ['csv', 'text', 'json', 'jsonl', 'excel']

function decimalMark(formats: readonly string[]): z.ZodOptional<z.ZodEnum<{ point: 'point'; comma: 'comma' }>> {
  return option(z.enum(['point', 'comma']).optional(), {
    label: say('Decimal mark', '小数点'),
    choices: { point: say('Point: 1234.5', '点：1234.5'), comma: say('Comma: 1234,5', '逗号：1234,5') },
    formats,
  })
}

const textOptions = {
  encoding: option(z.string().trim().min(1).max(32).optional(), {
    label: say('Encoding', '字符编码'),
    help: say('Such as GBK, GB18030 or UTF-16LE. By default, UTF-8.', '例如 GBK、GB18030 或 UTF-16LE，默认为 UTF-8。'),
    formats: ['csv', 'text', 'json', 'jsonl'],
  }),
  delimiter: option(z.string().min(1).max(8).optional(), {
    label: say('Separator', '分隔符'),
    help: say('Write a tab as \\t, and a control character as \\x01.', '制表符写作 \\t，控制字符写作 \\x01。'),
    formats: DELIMITED,
  }),
  header: option(z.boolean().optional(), { label: say('Header row', '表头行'), formats: ['csv', 'excel'] }),
  nullText: option(z.string().max(32).optional(), {
    label: say('Text for NULL', 'NULL 的表示'),
    help: say(
      'By default, an empty field without quotes; in Hive text, \\N.',
      '默认为不带引号的空字段；Hive 文本中为 \\N。',
    ),
    formats: DELIMITED,
    advanced: true,
  }),
  quote: option(z.string().max(1).optional(), { label: say('Quote', '引号字符'), formats: ['csv'], advanced: true }),
  escape: option(z.string().max(1).optional(), {
    label: say('Escape character', '转义字符'),
    formats: DELIMITED,
    advanced: true,
  }),
  collectionDelimiter: option(z.string().min(1).max(8).optional(), {
    label: say('Separator of items', '集合元素分隔符'),
    help: say('In lists, maps and structs. By default, \\x02.', '用于数组、映射和结构体，默认为 \\x02。'),
    formats: ['text'],
    advanced: true,
  }),
  mapKeyDelimiter: option(z.string().min(1).max(8).optional(), {
    label: say('Separator after a key', '映射键值分隔符'),
    help: say('In maps. By default, \\x03.', '用于映射，默认为 \\x03。'),
    formats: ['text'],
    advanced: true,
  }),
  sheet: option(z.string().min(1).max(255).optional(), { label: say('Sheet', '工作表'), formats: ['excel'] }),
}

const columnName = z.string().min(1).max(255)

const tsFileOptions = {
  tableName: option(z.string().trim().min(1).max(255).optional(), {
    label: say('Table within the file', '文件中的表名'),
    formats: ['tsfile'],
  }),
  timePrecision: option(z.enum(['s', 'ms', 'us', 'ns']).optional(), {
    label: say('Time precision', '时间精度'),
    help: say(
      'The unit of times that are numbers. New files have milliseconds by default.',
      '数字形式的时间所用的单位，新文件默认为毫秒。',
    ),
    choices: {
      s: say('Seconds', '秒'),
      ms: say('Milliseconds', '毫秒'),
      us: say('Microseconds', '微秒'),
      ns: say('Nanoseconds', '纳秒'),
    },
    formats: ['tsfile'],
  }),
}

/** What is left out is inferred, or has the format's usual value. */
export const readOptions = z.strictObject({
  ...textOptions,
  ...tsFileOptions,
  skipLines: option(z.int().min(0).max(1_000_000).optional(), {
    label: say('Lines to skip at the top', '跳过开头的行数'),
    formats: ['csv', 'text', 'excel'],
  }),
  dateOrder: option(z.enum(['dmy', 'mdy']).optional(), {
    label: say('Dates such as 01/02/2024', '形如 01/02/2024 的日期'),
    choices: { dmy: say('Day first', '日在前'), mdy: say('Month first', '月在前') },
    formats: UNTYPED,
  }),
  decimalMark: decimalMark(UNTYPED),
  records: option(z.string().max(255).optional(), {
    label: say('Key of the records', '记录所在的键'),
    help: say(
      'Such as data or result.items. A dot alone reads the outer object as one row.',
      '例如 data 或 result.items。只写一个点则把最外层对象读作一行。',
    ),
    formats: ['json', 'jsonl'],
  }),
  footerLines: option(z.int().min(0).max(1_000).optional(), {
    label: say('Lines to skip at the end', '跳过末尾的行数'),
    formats: ['csv', 'text', 'excel'],
    advanced: true,
  }),
  trim: option(z.boolean().optional(), {
    label: say('Drop spaces around text', '去除文本两侧的空格'),
    help: say('By default, only in a file whose header is padded too.', '默认仅在表头也带有填充空格时去除。'),
    formats: ['csv'],
    advanced: true,
  }),
  emptyRows: option(z.enum(['skip', 'keep']).optional(), {
    label: say('Rows of bare separators', '只有分隔符的行'),
    choices: { skip: say('Skip', '跳过'), keep: say('Read as NULLs', '读作 NULL') },
    formats: ['csv'],
    advanced: true,
  }),
  raggedLines: option(z.enum(['reject', 'pad', 'pad-and-cut']).optional(), {
    label: say('Lines with too few or too many fields', '字段数不符的行'),
    choices: {
      reject: say('Reject', '拒绝'),
      pad: say('Fill short ones with NULL', '缺少的字段补 NULL'),
      'pad-and-cut': say('Fill short ones, and cut long ones', '缺少的补 NULL，多余的丢弃'),
    },
    formats: DELIMITED,
    advanced: true,
  }),
  lastColumnTakesRest: option(z.boolean().optional(), {
    label: say('The last column takes the rest of the line', '最后一个字段包含行的剩余部分'),
    formats: ['text'],
    advanced: true,
  }),
  types: option(
    z
      .record(
        z.string(),
        z.string().refine((text) => parseTypeText(text), {
          error: 'use a type such as text, int64, decimal(18,2) or timestamp',
        }),
      )
      .optional(),
    { label: say('Column types', '字段类型'), formats: UNTYPED },
  ),
})

export const writeOptions = z.strictObject({
  compression: option(z.enum(COMPRESSIONS).optional(), {
    label: say('Compression', '压缩方式'),
    choices: Object.fromEntries(
      COMPRESSIONS.map((name) => [name, name === 'none' ? say('None', '不压缩') : say(name, name)]),
    ),
  }),
  ...textOptions,
  ...tsFileOptions,
  timeColumn: option(columnName.optional(), {
    label: say('Time column', '时间列'),
    help: say('By default, the one called time.', '默认为名为 time 的字段。'),
    formats: ['tsfile'],
  }),
  tagColumns: option(z.array(columnName).max(64).optional(), {
    label: say('Tag columns', '标签列'),
    help: say('Together they name a device.', '它们共同标识一个设备。'),
    formats: ['tsfile'],
  }),
  decimalMark: decimalMark(['csv']),
  forSpreadsheet: option(z.boolean().optional(), {
    label: say('For opening in a spreadsheet', '供电子表格软件打开'),
    help: say(
      "Puts ' before text that would run as a formula, which changes that text, and marks the file as UTF-8.",
      "在会被当作公式执行的文本前加上 '（文本因此改变），并将文件标记为 UTF-8。",
    ),
    formats: ['csv'],
  }),
  escapeLineBreaks: option(z.boolean().optional(), {
    label: say('Escape line breaks', '转义换行符'),
    help: say('By default, whenever there is an escape character.', '默认在设置了转义字符时启用。'),
    formats: ['text'],
    advanced: true,
  }),
})

export type ReadOptions = z.output<typeof readOptions>
export type WriteOptions = z.output<typeof writeOptions>
