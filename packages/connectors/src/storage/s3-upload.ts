import { hasCode, PenstockError, say } from '@penstock/core'
import { escapePath } from '../http/addresses.ts'
import type { HttpClient } from '../http/client.ts'
import { strangeReply } from '../http/errors.ts'
import { newMark, type S3Client } from './s3-client.ts'
import { objectCopied, partCopied, toXml, uploadBegun, uploadCompleted } from './s3-xml.ts'
import type { FileOutput, StoredFile } from './storage.ts'

const MAX_PARTS = 10_000
/** The least that S3 takes. Parts double every 2,000, so a file may reach 300 GB. */
const FIRST_PART_BYTES = 5 << 20
/** Well under the 5 GB that one request may copy, so that none takes long. */
export const COPY_PART_BYTES = 512 << 20

/** An object made in parts, which is not seen until it is complete. */
class MultipartUpload {
  readonly #client: S3Client
  readonly #http: HttpClient
  readonly #path: string
  readonly #mark = newMark()
  readonly #tags: string[] = []
  #uploadId: string | undefined

  constructor(client: S3Client, http: HttpClient, path: string) {
    this.#client = client
    this.#http = http
    this.#path = path
  }

  /** Parts are added one at a time. */
  async send(body: readonly Uint8Array[]): Promise<void> {
    const query = await this.#nextPart()
    const { headers, url, status } = await this.#client.send({ method: 'PUT', path: this.#path, query, body })
    if (!headers.etag) throw strangeReply(url, 'S3', status)
    this.#tags.push(headers.etag)
  }

  async copy(headers: Record<string, string>): Promise<void> {
    const request = { method: 'PUT', path: this.#path, query: await this.#nextPart(), headers } as const
    this.#tags.push((await this.#client.call(request, partCopied)).CopyPartResult.ETag)
  }

  async complete(): Promise<void> {
    const Part = this.#tags.map((ETag, index) => ({ PartNumber: index + 1, ETag }))
    const body = toXml({ CompleteMultipartUpload: { Part } })
    const request = { method: 'POST', path: this.#path, query: { uploadId: this.#uploadId }, body } as const
    await this.#http.retrying(async () => {
      try {
        await this.#client.attemptCall(request, uploadCompleted)
      } catch (error) {
        if (!hasCode(error, 'transient') || !(await this.#client.bears(this.#path, this.#mark))) throw error
      }
    })
    this.#uploadId = undefined
  }

  async abort(): Promise<void> {
    const uploadId = this.#uploadId
    if (uploadId === undefined) return
    this.#uploadId = undefined
    await this.#client.attempt({ method: 'DELETE', path: this.#path, query: { uploadId }, isCleanup: true }).then(
      (reply) => reply.discard(),
      () => {},
    )
  }

  async #nextPart(): Promise<{ partNumber: number; uploadId: string }> {
    if (this.#tags.length === MAX_PARTS) {
      const url = this.#client.urlOf(this.#path)
      throw new PenstockError(
        'invalid',
        say(`${url} is too large for one S3 upload.`, `${url} 过大，无法一次上传到 S3。`),
        say('Set fewer rows per file.', '请减少每个文件的行数。'),
      )
    }
    const begin = { method: 'POST', path: this.#path, query: { uploads: '' }, headers: this.#mark } as const
    this.#uploadId ??= (await this.#client.call(begin, uploadBegun)).InitiateMultipartUploadResult.UploadId
    return { partNumber: this.#tags.length + 1, uploadId: this.#uploadId }
  }
}

/** Fills one part while the one before is sent. A file smaller than a part goes in one request. */
export class S3Output implements FileOutput {
  readonly #client: S3Client
  readonly #path: string
  readonly #upload: MultipartUpload
  #held: Uint8Array[] = []
  #heldBytes = 0
  #parts = 0
  #sending: Promise<void> = Promise.resolve()

  constructor(client: S3Client, http: HttpClient, path: string) {
    this.#client = client
    this.#path = path
    this.#upload = new MultipartUpload(client, http, path)
  }

  async write(bytes: Uint8Array): Promise<void> {
    for (let at = 0; at < bytes.length;) {
      const partBytes = FIRST_PART_BYTES << Math.floor(this.#parts / 2_000)
      const piece = bytes.subarray(at, at + partBytes - this.#heldBytes)
      at += piece.length
      this.#held.push(piece)
      if ((this.#heldBytes += piece.length) === partBytes) await this.#sendPart()
    }
  }

  async end(): Promise<void> {
    if (this.#parts === 0) {
      await this.#client.send({ method: 'PUT', path: this.#path, body: this.#held.splice(0) })
      return
    }
    if (this.#heldBytes > 0) await this.#sendPart()
    await this.#sending
    await this.#upload.complete()
  }

  async abort(): Promise<void> {
    this.#held = []
    // A part that arrived after the abort would be kept, and paid for.
    await this.#sending.catch(() => {})
    await this.#upload.abort()
  }

  async #sendPart(): Promise<void> {
    await this.#sending
    this.#sending = this.#upload.send(this.#held.splice(0))
    // Its failure is met at the next part, or at the end.
    this.#sending.catch(() => {})
    this.#heldBytes = 0
    this.#parts++
  }
}

/** Copies within the store. The copy appears whole. */
export async function copyObject(
  client: S3Client,
  http: HttpClient,
  { path, size }: StoredFile,
  to: string,
  partBytes: number,
): Promise<void> {
  const source = { 'x-amz-copy-source': escapePath(path) }
  if (size <= partBytes) {
    await client.call({ method: 'PUT', path: to, headers: source }, objectCopied)
    return
  }
  const upload = new MultipartUpload(client, http, to)
  try {
    for (let at = 0; at < size; at += partBytes) {
      await upload.copy({ ...source, 'x-amz-copy-source-range': `bytes=${at}-${Math.min(at + partBytes, size) - 1}` })
    }
    await upload.complete()
  } finally {
    await upload.abort()
  }
}
