// The schema file of the TsFile tools, which says how a source's columns become a table. It loads in a browser.
import { PenstockError, say, type Localized } from '@penstock/core'
import { DATA_TYPES, isDataType, TIME_DIGITS, type DataType, type TimePrecision } from '../series/types.ts'

export interface TagColumn {
  readonly name: string
  /** Every row's value, for a tag that is not in the source. */
  readonly default?: string
}

export type SourceColumn =
  | { readonly name: string; readonly type: DataType }
  | { readonly name?: string; readonly type: 'SKIP' }

export interface SchemaFile {
  readonly tableName: string
  readonly timePrecision: TimePrecision
  readonly hasHeader: boolean
  /** One character. */
  readonly separator: string
  readonly nullFormat?: string
  /** Those without a default are spelled as in `sourceColumns`, and so is the time column. */
  readonly tagColumns: readonly TagColumn[]
  readonly timeColumn: string
  /** Matched by place in CSV, and by name in Parquet and Arrow. */
  readonly sourceColumns: readonly SourceColumn[]
}

const SETTINGS = ['table_name', 'time_precision', 'has_header', 'separator', 'null_format', 'time_column']
const LISTS = new Map([
  ['tag_columns', 'tags'],
  ['id_columns', 'tags'],
  ['source_columns', 'columns'],
  ['csv_columns', 'columns'],
] as const) as ReadonlyMap<string, 'tags' | 'columns'>
const QUOTED = '"(?:[^"]|"")*"'
const COMMENT = new RegExp(`(${QUOTED})|(?:^|,\\s*)(?:#|//).*|\\s(?:#|//)(?:\\s.*|$)`, 'g')
const TAG = new RegExp(`^(${QUOTED}|.+?)(\\s+DEFAULT(?:\\s+(.+))?)?$`, 'i')

interface Line {
  readonly number: number
  readonly text: string
}

/** `line` is left out where the fault is something missing. */
type Fail = (line: Line | undefined, what: Localized, remedy: Localized) => never

const unquoted = (text: string): string => (/^".*"$/.test(text) ? text.slice(1, -1).replaceAll('""', '"') : text)
const withoutComma = (text: string): string => text.replace(/\s*[,，]$/, '')
const same = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase()

/** The character that a word such as `tab` stands for. */
export function parseSeparator(text: string): string | undefined {
  if (/^(?:tab|\\t)$/i.test(text)) return '\t'
  return /^[^\w"\r\n]$/.test(text) ? text : undefined
}

function sortLines(text: string, fail: Fail): { settings: Map<string, Line>; tags: Line[]; columns: Line[] } {
  const found = { settings: new Map<string, Line>(), tags: [] as Line[], columns: [] as Line[] }
  let list: Line[] | undefined
  for (const [i, raw] of text.split(/\r\n?|\n/).entries()) {
    const whole = raw.trim()
    const [, word = '', value] = /^(\w+)\s*(?:=\s*(.*))?$/.exec(whole) ?? []
    const key = word.toLowerCase()
    const uncommented = (part: string): string =>
      part.replace(COMMENT, (all, quoted) => quoted ?? (all.startsWith(',') ? ',' : '')).trim()
    const line = { number: i + 1, text: withoutComma(uncommented(whole)) }
    const heading = LISTS.get(line.text.replace(/\s*[:=]$/, '').toLowerCase())
    if (heading) list = found[heading]
    else if (value !== undefined && SETTINGS.includes(key)) {
      if (found.settings.has(key))
        fail(line, say(`${key} is set twice.`, `${key} 设置了两次。`), say('Keep one.', '请只保留一处。'))
      // The mark that stands for NULL or parts fields may itself be a comma or begin with #.
      const bare = uncommented(`=${value}`).slice(1)
      found.settings.set(key, { ...line, text: unquoted(bare.length > 1 ? withoutComma(bare) : bare) })
    } else if (line.text !== '' && list && value === undefined) list.push(line)
    else if (line.text !== '') {
      const lists = 'tag_columns, source_columns'
      fail(
        line,
        say(`"${line.text}" is no setting.`, `“${line.text}”不是有效的设置。`),
        say(
          `Write NAME=VALUE for ${SETTINGS.join(', ')}, and a column a line under ${lists}.`,
          `${SETTINGS.join('、')} 写作 名称=值；${lists} 之下每行写一列。`,
        ),
      )
    }
  }
  return found
}

function parseColumn(line: Line, fail: Fail): SourceColumn {
  const [, name, word] = /^(?:(.+?)\s+)?(\S+)$/.exec(line.text)!
  const type = word!.toUpperCase()
  if (type === 'SKIP') return name ? { name: unquoted(name), type } : { type }
  if (name && name !== '""' && isDataType(type)) return { name: unquoted(name), type }
  const types = [...Object.keys(DATA_TYPES), 'SKIP'].join(', ')
  return fail(
    line,
    say(`"${line.text}" is not a name and a type.`, `“${line.text}”不是“列名 类型”。`),
    say(`End it with one of: ${types}.`, `类型应为以下之一：${types}。`),
  )
}

function refuseRepeats(names: readonly (string | undefined)[], lines: readonly Line[], fail: Fail): void {
  const seen = new Set<string>()
  for (const [i, name] of names.entries()) {
    if (name === undefined) continue
    if (seen.has(name.toLowerCase())) {
      fail(
        lines[i],
        say(`"${name}" is listed twice, as a TsFile ignores case.`, `“${name}”出现了两次（TsFile 不区分大小写）。`),
        say('Rename or remove one.', '请重命名或删除其中一个。'),
      )
    }
    seen.add(name.toLowerCase())
  }
}

function parseTag(line: Line, columnNamed: (name: string) => string | undefined, fail: Fail): TagColumn {
  const [, written, keyword, value] = TAG.exec(line.text)!
  const name = unquoted(written!)
  const column = columnNamed(name)
  if (column !== undefined && !keyword) return { name: column }
  if (column === undefined && value !== undefined) return { name, default: unquoted(value) }
  return fail(
    line,
    column === undefined
      ? say(`the tag "${name}" has no column and no value.`, `标签“${name}”既没有对应的列，也没有默认值。`)
      : say(`the tag "${name}" has both a column and a DEFAULT.`, `标签“${name}”既有对应的列，又有 DEFAULT。`),
    say(
      `Either list it under source_columns, or write: ${name} DEFAULT value`,
      `请将其列入 source_columns，或者写作：${name} DEFAULT 值`,
    ),
  )
}

/** Every fault is an `invalid` error that names the file and the line. */
export function parseSchemaFile(text: string, fileName = 'schema'): SchemaFile {
  const fail: Fail = (line, what, remedy) => {
    const [en, zh] = line ? [`, line ${line.number}`, ` 第 ${line.number} 行`] : ['', '']
    throw new PenstockError('invalid', say(`${fileName}${en}: ${what.en}`, `${fileName}${zh}：${what.zh}`), remedy)
  }
  const { settings, tags, columns } = sortLines(text, fail)
  const missing = (key: string, example: string): never =>
    fail(settings.get(key), say(`${key} is missing.`, `缺少 ${key}。`), say(`Add ${example}`, `请添加 ${example}`))
  const required = (key: string): string => settings.get(key)?.text || missing(key, `${key}=NAME`)
  const choice = <T>(key: string, choices: string, parse: (text: string) => T | undefined): T | undefined => {
    const line = settings.get(key)
    if (!line) return undefined
    const what = say(`${key} cannot be "${line.text}".`, `${key} 不能是“${line.text}”。`)
    return parse(line.text.toLowerCase()) ?? fail(line, what, say(`Use ${choices}`, `可选值：${choices}`))
  }

  const [tableName, time] = [required('table_name'), required('time_column')]
  if (columns.length === 0) missing('source_columns', 'source_columns')
  const sourceColumns = columns.map((line) => parseColumn(line, fail))
  const kept = sourceColumns.map(({ name, type }) => (type === 'SKIP' ? undefined : name))
  refuseRepeats(kept, columns, fail)
  const columnNamed = (name: string): string | undefined => kept.find((other) => same(other, name))
  const tagColumns = tags.map((line) => parseTag(line, columnNamed, fail))
  const timeLine = settings.get('time_column')!
  const timeColumn =
    columnNamed(time) ??
    fail(
      timeLine,
      say(`the time column "${time}" is not under source_columns.`, `时间列“${time}”不在 source_columns 中。`),
      say(`Add a line there, such as: ${time} INT64`, `请在其中添加一行，例如：${time} INT64`),
    )
  refuseRepeats([timeColumn, ...tagColumns.map(({ name }) => name)], [timeLine, ...tags], fail)
  const nullFormat = settings.get('null_format')?.text
  const precisions = Object.keys(TIME_DIGITS) as TimePrecision[]
  return {
    tableName,
    timePrecision: choice('time_precision', 'ms / us / ns / s', (word) => precisions.find((p) => p === word)) ?? 'ms',
    hasHeader: choice('has_header', 'true / false', (word) => [true, false].find((b) => `${b}` === word)) ?? true,
    separator: choice('separator', ', / tab / ;', parseSeparator) ?? ',',
    ...(nullFormat !== undefined && { nullFormat }),
    tagColumns,
    timeColumn,
    sourceColumns,
  }
}

/** In quotes only where it would not be read back as it is. */
function printed(text: string): string {
  const plain =
    !/^$|^[\s#]|[\s,，:]$|["=]|(?:^|[\s,])(?:#|\/\/)|\sDEFAULT\b/i.test(text) && !LISTS.has(text.toLowerCase())
  return plain ? text : `"${text.replaceAll('"', '""')}"`
}

export function printSchemaFile(schema: SchemaFile): string {
  const { tableName, timePrecision, hasHeader, separator, nullFormat, tagColumns, timeColumn, sourceColumns } = schema
  const tags = tagColumns.map(
    ({ name, default: value }) => printed(name) + (value === undefined ? '' : ` DEFAULT ${printed(value)}`),
  )
  return [
    `table_name=${printed(tableName)}`,
    `time_precision=${timePrecision}`,
    `has_header=${hasHeader}`,
    `separator=${separator === '\t' ? 'tab' : separator === ',' ? separator : printed(separator)}`,
    ...(nullFormat === undefined ? [] : [`null_format=${printed(nullFormat)}`]),
    ...(tags.length > 0 ? ['', 'tag_columns', ...tags] : []),
    '',
    `time_column=${printed(timeColumn)}`,
    '',
    'source_columns',
    ...sourceColumns.map(({ name, type }) => (name === undefined ? `${type},` : `${printed(name)} ${type},`)),
    '',
  ].join('\n')
}
