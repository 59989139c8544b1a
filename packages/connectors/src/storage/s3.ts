import { createHash } from 'node:crypto'
import { hasCode, type ConnectorContext } from '@penstock/core'
import { HttpClient, type HttpTiming } from '../http/client.ts'
import { strangeReply } from '../http/errors.ts'
import type { Reply } from '../http/exchange.ts'
import { Downloads } from './download.ts'
import { wrongKind } from './errors.ts'
import type { S3Options } from './options.ts'
import { childOf, inNameOrder } from './paths.ts'
import { splitPath } from './s3-address.ts'
import { newMark, S3Client } from './s3-client.ts'
import { s3Error } from './s3-errors.ts'
import { COPY_PART_BYTES, copyObject, S3Output } from './s3-upload.ts'
import { bucketList, deletion, objectList, toXml, uploadList } from './s3-xml.ts'
import type { FileOutput, Listing, Storage, StoredFile } from './storage.ts'

export interface S3Tuning extends HttpTiming {
  /** Keys in one listing, and in one deletion. */
  readonly pageSize: number
  readonly copyPartBytes: number
}

function unlessMissing(error: unknown): undefined {
  if (!hasCode(error, 'not-found')) throw error
}

/** S3 and its likes. A folder is there while a key begins with it; an empty one is a key that ends in `/`. */
export class S3Storage implements Storage {
  readonly #http: HttpClient
  readonly #client: S3Client
  readonly #downloads: Downloads
  readonly #pageSize: number
  readonly #copyPartBytes: number

  constructor(options: S3Options, { signal }: Pick<ConnectorContext, 'signal'>, tuning: Partial<S3Tuning> = {}) {
    this.#http = new HttpClient('S3', signal, tuning)
    this.#client = new S3Client(options, this.#http)
    this.#downloads = new Downloads(this, this.#http, (path, start, length) => this.#openRange(path, start, length))
    this.#pageSize = tuning.pageSize ?? 1_000
    this.#copyPartBytes = tuning.copyPartBytes ?? COPY_PART_BYTES
  }

  urlOf(path: string): string {
    return this.#client.urlOf(path)
  }

  async list(folder: string): Promise<Listing | undefined> {
    const { bucket, key } = splitPath(childOf(folder, ''))
    if (!bucket) {
      const { Buckets } = (await this.#client.call({ method: 'GET', path: '/' }, bucketList)).ListAllMyBucketsResult
      return inNameOrder(
        [],
        Buckets.Bucket.map(({ Name }) => `/${Name}`),
      )
    }
    const found = await this.#children(folder).catch(unlessMissing)
    if (!found || (key && !found.isMarked && found.files.length + found.folders.length === 0)) return undefined
    return inNameOrder(found.files, found.folders)
  }

  async stat(path: string): Promise<StoredFile | undefined> {
    const headers = isObject(path) ? await this.#client.head(path) : undefined
    if (!headers || /directory/.test(headers['content-type'] ?? '')) return undefined
    return storedFile(path, Number(headers['content-length']), headers.etag ?? '', headers['last-modified'] ?? '')
  }

  read(path: string, start: number, length: number): Promise<Uint8Array> {
    return this.#downloads.read(path, start, length)
  }

  stream(path: string, start = 0): AsyncIterable<Uint8Array> {
    return this.#downloads.stream(path, start)
  }

  async create(path: string): Promise<FileOutput> {
    return new S3Output(this.#client, this.#http, this.#object(path))
  }

  async createIfAbsent(path: string, bytes: Uint8Array): Promise<boolean> {
    // Looking first also spares the file on a store that ignores the condition.
    if (await this.stat(this.#object(path))) return false
    const mark = newMark()
    const headers = { ...mark, 'if-none-match': '*' }
    const { status } = await this.#client.send({ method: 'PUT', path, headers, body: [bytes], expected: [412] })
    return status !== 412 || this.#client.bears(path, mark)
  }

  async move(from: string, to: string): Promise<boolean> {
    const file = await this.stat(from)
    if (!file || from === to) return file !== undefined
    try {
      await copyObject(this.#client, this.#http, file, this.#object(to), this.#copyPartBytes)
    } catch (error) {
      if (hasCode(error, 'not-found', 'server') && !(await this.stat(from))) return false
      throw error
    }
    await this.#delete(from)
    return true
  }

  async remove(path: string): Promise<void> {
    if (await this.stat(path)) return this.#delete(path)
    await this.#abortUploads(path)
    await this.#removeFolder(path).catch(unlessMissing)
  }

  async removeIfEmpty(folder: string): Promise<void> {
    const found = await this.#children(folder, 2).catch(unlessMissing)
    if (!found || found.files.length + found.folders.length > 0) return
    // SeaweedFS takes `name/` for the file `name`.
    if (!(await this.stat(folder))) await this.#delete(childOf(folder, ''))
  }

  async makeFolder(path: string): Promise<void> {
    const marker = childOf(path, '')
    // A PUT to the bucket itself would create it.
    if (splitPath(marker).key) await this.#client.send({ method: 'PUT', path: marker })
    else await this.#children(path, 1)
  }

  async close(): Promise<void> {
    this.#http.close()
  }

  #object(path: string): string {
    if (!isObject(path)) throw wrongKind(this.urlOf(path))
    return path
  }

  async #openRange(path: string, start: number, length: number): Promise<Reply | undefined> {
    const headers = { range: `bytes=${start}-${start + length - 1}` }
    const reply = await this.#client.attempt({ method: 'GET', path: this.#object(path), headers, expected: [416] })
    if (reply.status === 206 || (reply.status === 200 && start === 0)) return reply
    await reply.discard()
    if (reply.status === 416) return undefined
    throw strangeReply(reply.url, 'S3', reply.status)
  }

  /** It stops after the page that brings it to `enough`. */
  async #children(folder: string, enough = Infinity): Promise<Listing & { isMarked: boolean }> {
    const path = childOf(folder, '')
    const prefix = splitPath(path).key
    const files = new Map<string, StoredFile>()
    const folders = new Set<string>()
    let isMarked = false
    let token: string | undefined
    do {
      const paging = { 'max-keys': Math.min(this.#pageSize, enough), 'continuation-token': token }
      const query = { 'list-type': 2, prefix, delimiter: '/', 'encoding-type': 'url', ...paging }
      const request = { method: 'GET', path: folder, onBucket: true, query } as const
      const page = (await this.#client.call(request, objectList)).ListBucketResult
      const nameOf = (key: string): string =>
        (page.EncodingType === 'url' ? decodeURIComponent(key.replaceAll('+', ' ')) : key).slice(prefix.length)
      for (const { Key, Size, ETag, LastModified } of page.Contents) {
        const name = nameOf(Key)
        if (name === '') isMarked = true
        else if (name.endsWith('/')) folders.add(path + name.slice(0, -1))
        else files.set(name, storedFile(path + name, Size, ETag, LastModified))
      }
      for (const { Prefix } of page.CommonPrefixes) {
        // A folder with no name, as in `a//b`, keeps its slash: without it, it would be its own parent.
        const name = nameOf(Prefix)
        if (name !== '') folders.add(path + name.replace(/(?<=.)\/$/s, ''))
      }
      const next = page.IsTruncated === 'true' ? (page.NextContinuationToken ?? '') : undefined
      if (next !== undefined && (next === '' || next === token)) throw this.#client.strange(200)
      token = next
    } while (token !== undefined && files.size + folders.size < enough)
    return { files: [...files.values()], folders: [...folders], isMarked }
  }

  /** Folder by folder, as some stores keep one that has been emptied. */
  async #removeFolder(folder: string): Promise<void> {
    const { files, folders } = await this.#children(folder)
    for (let at = 0; at < files.length; at += this.#pageSize) {
      await this.#deleteAll(folder, files.slice(at, at + this.#pageSize))
    }
    for (const inner of folders) await this.#removeFolder(inner)
    await this.#delete(childOf(folder, ''))
  }

  async #delete(path: string): Promise<void> {
    // A DELETE of the bucket itself would remove it.
    if (splitPath(path).key) await this.#client.send({ method: 'DELETE', path, expected: [404] })
  }

  async #deleteAll(folder: string, files: readonly StoredFile[]): Promise<void> {
    // XML does not carry control characters as they are.
    for (const { path } of files) if (/\p{Cc}/u.test(path)) await this.#delete(path)
    const objects = files.filter(({ path }) => !/\p{Cc}/u.test(path)).map(({ path }) => ({ Key: splitPath(path).key }))
    if (objects.length === 0) return
    const body = toXml({ Delete: { Quiet: true, Object: objects } })
    const headers = { 'content-md5': createHash('md5').update(body[0]!).digest('base64') }
    const request = { method: 'POST', path: folder, onBucket: true, query: { delete: '' }, headers, body } as const
    await this.#http.retrying(async () => {
      const { Error: failures } = (await this.#client.attemptCall(request, deletion)).DeleteResult
      const failure = failures.find(({ Code }) => Code !== 'NoSuchKey')
      if (failure) throw s3Error(failure, 200, this.urlOf(`/${splitPath(folder).bucket}/${failure.Key}`))
    })
  }

  /** The parts that a killed run left are in no listing, yet take space. The right to see them is often not given. */
  async #abortUploads(folder: string): Promise<void> {
    const { bucket, key: prefix } = splitPath(childOf(folder, ''))
    const request = { method: 'GET', path: folder, onBucket: true, query: { uploads: '', prefix } } as const
    const aborted = new Set<string>()
    try {
      for (let isMore = true; isMore;) {
        const page = (await this.#client.call(request, uploadList)).ListMultipartUploadsResult
        const uploads = page.Upload.filter(({ Key, UploadId }) => Key.startsWith(prefix) && !aborted.has(UploadId))
        for (const { Key, UploadId: uploadId } of uploads) {
          await this.#client.send({ method: 'DELETE', path: `/${bucket}/${Key}`, query: { uploadId }, expected: [404] })
          aborted.add(uploadId)
        }
        isMore = page.IsTruncated === 'true' && uploads.length > 0
      }
    } catch (error) {
      if (!hasCode(error, 'denied', 'not-found')) throw error
    }
  }
}

function isObject(path: string): boolean {
  return splitPath(path).key !== '' && !path.endsWith('/')
}

function storedFile(path: string, size: number, tag: string, time: string): StoredFile {
  // A listing may give milliseconds where HEAD gives seconds.
  const modified = Math.floor(Date.parse(time) / 1000) * 1000
  return { path, size, version: `${size}-${tag.replaceAll('"', '') || modified}`, modified }
}
