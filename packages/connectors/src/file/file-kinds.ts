// Which of a folder's files are a table's data, and of what format.
import { posix } from 'node:path'
import { listNames, PenstockError, say } from '@penstock/core'
import { FORMATS, parseFileName, type FormatName } from '@penstock/formats'
import { mapConcurrently } from '../file-tables/concurrently.ts'
import type { Storage, StoredFile } from '../storage/storage.ts'

export interface FileKind {
  readonly format?: FormatName
  /** Its ending, such as `.txt`, is also given to what is not data. */
  readonly weak?: boolean
  /** It is not empty, and neither its name nor its first bytes say what it is. */
  readonly unknown?: boolean
  /** It looks like data, in a form that we cannot read. */
  readonly unsupported?: boolean
}

/** As Hive, Spark, Trino, pyarrow and DuckDB name the files of a table. */
const PART_NAME = /^(?:part[-_.](?:[mr]-)?\d|\d{6}_\d+|\d{8}_\d{6}_\d{5}_|data_\d+(?:\.|$)|[\da-f]{32}-\d+\.)/
const WEAK_ENDING = /\.(?:txt|dat|stream)(?:\.\w+)?$/i
const UNSUPPORTED_ENDING = /\.(?:bz2|xz|zip|7z|tar|tgz|snappy|lz4|lzo|avro|xls|xlsb|ods)$/i
const UNFINISHED_ENDING = /\.(?:tmp|part|partial|filepart|crdownload|inprogress|_COPYING_)$/i
const DOCUMENT = /^(?:readme|license|licence|changelog|~\$.*)(?:\.|$)/i

const MAGIC: readonly (readonly [start: string, FormatName])[] = [
  ['PAR1', 'parquet'],
  ['ARROW1', 'arrow'],
  ['TsFile', 'tsfile'],
  ['\xff\xff\xff\xff', 'arrow-stream'],
]
const HEAD_BYTES = 512

export const hasWeakEnding = (path: string): boolean => WEAK_ENDING.test(path)
export const isPartName = (path: string): boolean => PART_NAME.test(posix.basename(path))

/** Formats whose files go by each other's endings. */
export function areAlike(a: FormatName | undefined, b: FormatName | undefined): boolean {
  const family = (format: string | undefined): string | undefined =>
    format && ({ jsonl: 'json', text: 'csv', 'arrow-stream': 'arrow' }[format] ?? format)
  return family(a) === family(b)
}

export class FileKinds {
  private readonly storage: Storage
  private readonly sniffed = new Map<string, FileKind>()

  constructor(storage: Storage) {
    this.storage = storage
  }

  /** A file with an ending that we do not know, such as `.tmp`, is looked into only if it was asked for by name. */
  async of(file: StoredFile, named = false): Promise<FileKind> {
    const name = posix.basename(file.path)
    const { stem, format } = parseFileName(name)
    if (DOCUMENT.test(name) && !named) return {}
    if (format) return { format, weak: hasWeakEnding(name) }
    if (UNSUPPORTED_ENDING.test(name)) return { unsupported: true }
    if (file.size === 0 || UNFINISHED_ENDING.test(name)) return {}
    if (!named && /\.[a-z_][^.]*$/i.test(stem)) return { unknown: true }
    const key = `${file.version} ${file.path}`
    const kind = this.sniffed.get(key) ?? { format: await this.sniff(file) }
    this.sniffed.set(key, kind)
    return kind.format ? kind : { unknown: true }
  }

  all(files: readonly StoredFile[]): Promise<FileKind[]> {
    return mapConcurrently(files, (file) => this.of(file))
  }

  private async sniff({ path, size }: StoredFile): Promise<FormatName | undefined> {
    if (parseFileName(posix.basename(path)).compression) return isPartName(path) ? 'text' : undefined
    const head = Buffer.from(await this.storage.read(path, 0, Math.min(size, HEAD_BYTES))).toString('latin1')
    const known = MAGIC.find(([start]) => head.startsWith(start))?.[1]
    if (known) return known
    // Text may begin with these letters too, but has no NUL.
    if (head.startsWith('ORC') && (head.includes('\0') || !/^[\s -~]*$/.test(head.slice(0, 16)))) return 'orc'
    if (!isPartName(path)) return undefined
    return head.startsWith('{') ? 'jsonl' : head.includes('\x01') || !/[,;\t|]/.test(head) ? 'text' : 'csv'
  }
}

/** The formats that the files show. Weak endings count only where there is no other, and only if `orWeak`. */
export function formatsAmong(kinds: readonly FileKind[], orWeak: boolean): FormatName[] {
  const firm = kinds.filter(({ format, weak }) => format && !weak)
  const shown = (firm.length > 0 || !orWeak ? firm : kinds).flatMap(({ format }) => format ?? [])
  return [...new Set(shown)].filter((format, i, all) => all.findIndex((other) => areAlike(format, other)) === i)
}

export function mixedFormats(location: string, formats: readonly FormatName[]): PenstockError {
  const list = listNames(formats.map((format) => FORMATS[format].title))
  return new PenstockError(
    'invalid',
    say(`${location} holds files of several formats: ${list}.`, `${location} 中有多种格式的文件：${list}。`),
    say('Choose a format, or a pattern such as *.csv.', '请指定文件格式，或使用 *.csv 之类的通配符。'),
  )
}
