import { randomUUID } from 'node:crypto'
import { posix } from 'node:path'
import type { ConnectorContext } from '@penstock/core'
import * as z from 'zod'
import { HttpClient, type HttpTiming } from '../http/client.ts'
import { Downloads } from './download.ts'
import { wrongKind } from './errors.ts'
import type { WebHdfsOptions } from './options.ts'
import { childOf, inNameOrder } from './paths.ts'
import type { FileOutput, Listing, Storage, StoredFile } from './storage.ts'
import { WebHdfsClient } from './webhdfs-client.ts'
import { isException } from './webhdfs-errors.ts'
import { WebHdfsOutput } from './webhdfs-output.ts'

const fileStatus = z.object({
  pathSuffix: z.string(),
  type: z.string(),
  length: z.number(),
  modificationTime: z.number(),
  fileId: z.number().optional(),
})
type FileStatus = z.output<typeof fileStatus>

const oneStatus = z.object({ FileStatus: fileStatus })
const allStatuses = z.object({ FileStatuses: z.object({ FileStatus: z.array(fileStatus) }) })
const page = z.object({ DirectoryListing: z.object({ partialListing: allStatuses, remainingEntries: z.number() }) })
const outcome = z.object({ boolean: z.boolean() })

/** For `catch`: gives undefined for these exceptions, and throws the rest. */
function expecting(...names: readonly string[]): (error: unknown) => undefined {
  return (error) => {
    if (!isException(error, ...names)) throw error
  }
}

const absent = expecting('FileNotFound', 'ParentNotDirectory')

/** HDFS through WebHDFS or HttpFS, with simple authentication. */
export class WebHdfsStorage implements Storage {
  readonly #http: HttpClient
  readonly #client: WebHdfsClient
  readonly #downloads: Downloads

  constructor(options: WebHdfsOptions, { signal }: Pick<ConnectorContext, 'signal'>, timing?: Partial<HttpTiming>) {
    this.#http = new HttpClient('WebHDFS', signal, timing)
    this.#client = new WebHdfsClient(options, this.#http)
    this.#downloads = new Downloads(this, this.#http, (path, offset, length) =>
      this.#client.transfer('GET', path, { op: 'OPEN', offset, length }).catch(expecting('EOF')),
    )
  }

  urlOf(path: string): string {
    return this.#client.urlOf(path)
  }

  async list(folder: string): Promise<Listing | undefined> {
    const entries = await this.#entries(folder).catch(absent)
    // A file lists itself, with no name.
    if (!entries || entries[0]?.pathSuffix === '') return undefined
    const ofType = (type: string): FileStatus[] => entries.filter((entry) => entry.type === type)
    return inNameOrder(
      ofType('FILE').map((entry) => storedFile(childOf(folder, entry.pathSuffix), entry)),
      ofType('DIRECTORY').map((entry) => childOf(folder, entry.pathSuffix)),
    )
  }

  async stat(path: string): Promise<StoredFile | undefined> {
    const status = await this.#status(path)
    return status?.type === 'FILE' ? storedFile(path, status) : undefined
  }

  read(path: string, start: number, length: number): Promise<Uint8Array> {
    return this.#downloads.read(path, start, length)
  }

  stream(path: string, start = 0): AsyncIterable<Uint8Array> {
    return this.#downloads.stream(path, start)
  }

  async create(path: string): Promise<FileOutput> {
    return new WebHdfsOutput(this.#client, this.#http, path)
  }

  /** A CREATE that does not overwrite would be a lock too, but its file is seen empty before it is filled. */
  async createIfAbsent(path: string, bytes: Uint8Array): Promise<boolean> {
    if (await this.#status(path)) return false
    const draft = childOf(posix.dirname(path), `.${randomUUID()}.tmp`)
    let isOurs = false
    try {
      const output = await this.create(draft)
      await output.write(bytes)
      await output.end()
      isOurs = (await this.#rename(draft, path, 'NONE').catch(expecting('FileAlreadyExists'))) ?? false
      return isOurs
    } finally {
      if (!isOurs) await this.remove(draft).catch(() => {})
    }
  }

  async move(from: string, to: string): Promise<boolean> {
    return from === to ? (await this.stat(from)) !== undefined : this.#rename(from, to, 'OVERWRITE')
  }

  async remove(path: string): Promise<void> {
    await this.#client.call('DELETE', path, { op: 'DELETE', recursive: true }, outcome).catch(absent)
  }

  async removeIfEmpty(folder: string): Promise<void> {
    if ((await this.#status(folder))?.type !== 'DIRECTORY') return
    await this.#client
      .call('DELETE', folder, { op: 'DELETE', recursive: false }, outcome)
      .catch(expecting('PathIsNotEmptyDirectory'))
  }

  async makeFolder(path: string): Promise<void> {
    if (!(await this.#client.call('PUT', path, { op: 'MKDIRS' }, outcome)).boolean) throw wrongKind(this.urlOf(path))
  }

  async close(): Promise<void> {
    this.#http.close()
  }

  async #status(path: string): Promise<FileStatus | undefined> {
    return (await this.#client.call('GET', path, { op: 'GETFILESTATUS' }, oneStatus).catch(absent))?.FileStatus
  }

  async #entries(folder: string): Promise<FileStatus[]> {
    const entries: FileStatus[] = []
    for (let startAfter: string | undefined; ;) {
      const reply = await this.#client
        .call('GET', folder, { op: 'LISTSTATUS_BATCH', startAfter }, page)
        .catch(expecting('IllegalArgument', 'UnsupportedOperation', 'QueryParam'))
      // Hadoop 2.7 has no pages.
      if (!reply)
        return (await this.#client.call('GET', folder, { op: 'LISTSTATUS' }, allStatuses)).FileStatuses.FileStatus
      const { partialListing, remainingEntries } = reply.DirectoryListing
      for (const entry of partialListing.FileStatuses.FileStatus) entries.push(entry)
      if (remainingEntries === 0 || entries.at(-1)?.pathSuffix === startAfter) return entries
      startAfter = entries.at(-1)!.pathSuffix
    }
  }

  /** Without `renameoptions`, a failure would be a 200 that gives no reason. */
  async #rename(from: string, to: string, renameoptions: 'NONE' | 'OVERWRITE'): Promise<boolean> {
    const source = await this.#status(from)
    if (!source) return false
    const query = { op: 'RENAME', destination: posix.resolve('/', to), renameoptions }
    for (let tried = 1; ; tried++) {
      try {
        await this.#http.retrying(async () => (await this.#client.askNameNode('PUT', from, query)).discard())
        return true
      } catch (error) {
        if (!isException(error, 'FileNotFound') || tried === 3) throw error
      }
      if (!(await this.#status(from))) {
        // A try whose answer was lost may have moved it.
        const target = await this.#status(to)
        return target !== undefined && target.fileId === source.fileId && versionOf(target) === versionOf(source)
      }
      await this.makeFolder(posix.dirname(to))
    }
  }
}

function versionOf({ length, modificationTime }: FileStatus): string {
  return `${length}-${modificationTime}`
}

function storedFile(path: string, status: FileStatus): StoredFile {
  return { path, size: status.length, version: versionOf(status), modified: status.modificationTime }
}
