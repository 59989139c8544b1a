import { createHash, randomUUID } from 'node:crypto'
import type { IncomingHttpHeaders } from 'node:http'
import { PenstockError, say } from '@penstock/core'
import aws4 from 'aws4'
import type * as z from 'zod'
import { queryText, type Query } from '../http/addresses.ts'
import type { HttpClient, HttpRequest } from '../http/client.ts'
import { strangeReply } from '../http/errors.ts'
import type { Reply } from '../http/exchange.ts'
import type { S3Options } from './options.ts'
import { objectAddress, s3Endpoint, splitPath } from './s3-address.ts'
import { failureOf } from './s3-errors.ts'
import { fromXml } from './s3-xml.ts'

export interface S3Request extends Pick<HttpRequest, 'method' | 'headers' | 'isCleanup'> {
  /** What the request is about, and what its errors name. */
  readonly path: string
  /** It goes to that path's bucket. */
  readonly onBucket?: boolean
  readonly query?: Query
  readonly body?: readonly Uint8Array[]
  /** Statuses of failure that the caller deals with. */
  readonly expected?: readonly number[]
}

const WRITER = 'x-amz-meta-penstock-write'

/** A header that marks an object as the work of one write, by which a try whose answer was lost is recognised. */
export function newMark(): Record<string, string> {
  return { [WRITER]: randomUUID() }
}

/** Signed requests to one store. The connection's keys are the only credentials; with none, requests are anonymous. */
export class S3Client {
  readonly #http: HttpClient
  readonly #endpoint: URL
  readonly #region: string
  readonly #keys: aws4.Credentials | undefined

  constructor(options: S3Options, http: HttpClient) {
    const { accessKey, secretKey, region } = options
    if (!accessKey !== !secretKey || /[^!-~]/.test(accessKey ?? '')) {
      throw new PenstockError(
        'invalid',
        say('The access key or the secret key is missing or malformed.', '访问密钥 ID 或访问密钥缺失或格式有误。'),
        say('Give both, or neither for a public bucket.', '请同时填写两者；访问公开存储桶时可都留空。'),
      )
    }
    this.#http = http
    this.#endpoint = s3Endpoint(options)
    this.#region = region
    this.#keys = accessKey ? { accessKeyId: accessKey, secretAccessKey: secretKey } : undefined
  }

  urlOf(path: string): string {
    return `s3://${path.replace(/^\//, '')}`
  }

  /** One attempt, whose reply is a success or was expected. */
  async attempt({ path, onBucket, query = {}, body = [], expected, ...request }: S3Request): Promise<Reply> {
    const { bucket, key } = splitPath(path)
    const { url, path: objectPath } = objectAddress(this.#endpoint, bucket, onBucket ? '' : key)
    const target = objectPath + queryText(query)
    const headers = this.#signed(request.method, url.host, target, request.headers, body)
    const reply = await this.#http.send({ ...request, url, path: target, headers }, body)
    if (reply.status < 300 || expected?.includes(reply.status)) return reply
    throw failureOf(reply, fromXml(await reply.text()), this.urlOf(path))!
  }

  /** A request whose reply has no body that matters, repeated while it fails in passing. */
  async send(request: S3Request): Promise<Reply> {
    const reply = await this.#http.retrying(() => this.attempt(request))
    await reply.discard()
    return reply
  }

  /** The same for one whose reply is a document. */
  call<T>(request: S3Request, shape: z.ZodType<T>): Promise<T> {
    return this.#http.retrying(() => this.attemptCall(request, shape))
  }

  async attemptCall<T>(request: S3Request, shape: z.ZodType<T>): Promise<T> {
    const reply = await this.attempt(request)
    const document = fromXml(await reply.text())
    const parsed = shape.safeParse(document)
    if (parsed.success) return parsed.data
    throw failureOf(reply, document, this.urlOf(request.path)) ?? strangeReply(reply.url, 'S3', reply.status)
  }

  /** Undefined if there is no such object. */
  async head(path: string): Promise<IncomingHttpHeaders | undefined> {
    const { status, headers, url } = await this.send({ method: 'HEAD', path, expected: [301, 307, 400, 403, 404] })
    if (status === 404) return undefined
    if (status < 300) return headers
    // The answer to HEAD has no body to give the reason in.
    await this.send({ method: 'GET', path, headers: { range: 'bytes=0-0' } })
    throw strangeReply(url, 'S3', status)
  }

  async bears(path: string, mark: Record<string, string>): Promise<boolean> {
    return (await this.head(path))?.[WRITER] === mark[WRITER]
  }

  strange(status: number): PenstockError {
    return strangeReply(this.#endpoint, 'S3', status)
  }

  #signed(
    method: string,
    host: string,
    path: string,
    headers: HttpRequest['headers'],
    body: readonly Uint8Array[],
  ): HttpRequest['headers'] {
    if (!this.#keys) return headers
    const hash = body.reduce((sum, chunk) => sum.update(chunk), createHash('sha256')).digest('hex')
    const request = { service: 's3', region: this.#region, method, host, path }
    const signed = aws4.sign({ ...request, headers: { ...headers, 'X-Amz-Content-Sha256': hash } }, this.#keys)
    return signed.headers as Record<string, string>
  }
}
