import { posix } from 'node:path'
import { hasCode, PenstockError, say, type ColumnSchema } from '@penstock/core'
import { FORMATS, loadFormat, parseFileName, type FileReader, type InputFile } from '@penstock/formats'
import type { Storage } from '../storage/storage.ts'
import type { DataFile, TableHost } from './host.ts'

/** A run asks a file's footer several things. So many are kept that a table of usual size is opened once. */
const MOST_KEPT_READERS = 128

const NO_ROWS: FileReader = { columns: [], parts: [], notes: [], async *read() {} }

/** Opens a host's files. */
export class Readers {
  private readonly host: Pick<TableHost, 'storageOf'>
  private readonly kept = new Map<string, FileReader>()

  constructor(host: Pick<TableHost, 'storageOf'>) {
    this.host = host
  }

  urlOf(file: DataFile): string {
    return this.host.storageOf(file.store, true).urlOf(file.path)
  }

  inputOf(file: DataFile): InputFile {
    const [storage, path] = this.bytesOf(file)
    return {
      name: this.urlOf(file),
      size: file.size,
      read: (start, length) => storage.read(path, start, length),
      stream: (start) => storage.stream(path, start),
    }
  }

  async open(file: DataFile, columns?: readonly ColumnSchema[]): Promise<FileReader> {
    const { typed } = FORMATS[file.format]
    // Hive leaves empty files, with no ending. One that is named for a format with a footer has been cut short.
    const named = parseFileName(posix.basename(file.path)).format !== undefined
    if (file.size === 0 && (!named || file.match !== 'every-name' || !(typed || file.format === 'excel')))
      return NO_ROWS
    const expected = typed && file.match === 'every-name' ? undefined : columns
    const key = JSON.stringify([
      file.store,
      file.stagedAt ?? file.path,
      file.version,
      file.format,
      file.settings,
      expected,
    ])
    const known = this.kept.get(key)
    if (known) return known
    const format = await loadFormat(file.format)
    const reader = await format
      .open(this.inputOf(file), { ...file.settings, expected })
      .catch((error: unknown) => this.explain(file, error))
    if (typed && this.kept.size === MOST_KEPT_READERS) this.kept.delete(this.kept.keys().next().value!)
    if (typed) this.kept.set(key, reader)
    return reader
  }

  async confirmUnchanged(file: DataFile): Promise<void> {
    const [storage, path] = this.bytesOf(file)
    if ((await storage.stat(path))?.version === file.version) return
    const url = this.urlOf(file)
    throw new PenstockError(
      'transient',
      say(`${url} was changed or removed while it was being read.`, `${url} 在读取过程中被修改或删除。`),
      say(
        'Run again once it is complete. Give a file a name that starts with a dot until it is.',
        '请等文件写完后重新运行；写入期间可使用以点开头的文件名。',
      ),
    )
  }

  /** A file that is being written looks damaged, which it is not. */
  async explain(file: DataFile, error: unknown): Promise<never> {
    if (hasCode(error, 'bad-file', 'not-found')) await this.confirmUnchanged(file)
    throw error
  }

  private bytesOf(file: DataFile): [Storage, string] {
    const { store, path } = file.stagedAt ?? file
    return [this.host.storageOf(store, true), path]
  }
}
