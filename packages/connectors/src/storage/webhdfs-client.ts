import { posix } from 'node:path'
import { hasCode, type PenstockError } from '@penstock/core'
import type * as z from 'zod'
import { escapePath, queryText, redirectTarget, serverUrl, type Query } from '../http/addresses.ts'
import type { HttpClient, HttpRequest } from '../http/client.ts'
import type { Reply } from '../http/exchange.ts'
import type { WebHdfsOptions } from './options.ts'
import { dataNodeUnreachable, jsonOf, notWebHdfs, webHdfsError } from './webhdfs-errors.ts'

const DEFAULT_PORT = 9870
/** The NameNode goes on offering a dead DataNode for minutes, but picks afresh each time. */
const DATANODE_TRIES = 4

type Method = HttpRequest['method']

/** Calls to whichever NameNode is active, and to the DataNodes that it names. */
export class WebHdfsClient {
  readonly #http: HttpClient
  readonly #nameNodes: readonly URL[]
  readonly #user: string | undefined
  #active = 0

  constructor({ nameNodes, hdfsUser }: WebHdfsOptions, http: HttpClient) {
    this.#http = http
    this.#user = hdfsUser
    this.#nameNodes = (nameNodes.match(/[^\s,;]+/g) ?? [nameNodes]).map((text) =>
      serverUrl(/\/|:\d+$/.test(text) ? text : `${text}:${DEFAULT_PORT}`, 'http:'),
    )
  }

  urlOf(path: string): string {
    return `hdfs://${this.#nameNodes[0]!.host}${path}`
  }

  /** An operation on names, repeated while it fails in passing. */
  call<T>(method: Method, path: string, query: Query, shape: z.ZodType<T>): Promise<T> {
    return this.#http.retrying(async () => {
      const reply = await this.askNameNode(method, path, query)
      const answer = reply.status === 200 ? await jsonOf(reply, shape) : await reply.discard()
      if (answer === undefined) throw notWebHdfs(reply)
      return answer
    })
  }

  /** Tries each NameNode once, beginning with the one that answered last. */
  async askNameNode(method: Method, path: string, query: Query): Promise<Reply> {
    const target = escapePath(posix.resolve('/', path)) + queryText({ ...query, 'user.name': this.#user })
    const failures: PenstockError[] = []
    for (let tried = 0, first = this.#active; tried < this.#nameNodes.length; tried++) {
      const index = (first + tried) % this.#nameNodes.length
      const base = this.#nameNodes[index]!.href.replace(/\/(webhdfs\/v1\/?)?$/, '')
      try {
        const reply = await this.#http.send({ method, url: new URL(`${base}/webhdfs/v1${target}`) })
        if (reply.status >= 400) throw await webHdfsError(reply, this.urlOf(path))
        this.#active = index
        return reply
      } catch (error) {
        if (!hasCode(error, 'transient', 'unreachable')) throw error
        failures.push(error)
      }
    }
    // A standby may be about to take over from the one that is down.
    throw failures.find((failure) => hasCode(failure, 'transient')) ?? failures[0]!
  }

  /** Where the NameNode sends the data of an operation. */
  async redirectOf(reply: Reply): Promise<URL> {
    await reply.discard()
    if (reply.status !== 307 || !reply.headers.location) throw notWebHdfs(reply)
    return redirectTarget(reply.url, reply.headers.location)
  }

  /** An operation on data, with its body if it has one. */
  async transfer(method: Method, path: string, query: Query, body?: readonly Uint8Array[]): Promise<Reply> {
    for (let tried = 1; ; tried++) {
      const first = await this.askNameNode(method, path, query)
      // HttpFS serves reads itself.
      if (method === 'GET' && first.status === 200) return first
      const url = await this.redirectOf(first)
      try {
        return await this.checked(await this.#http.send({ method, url, headers: body && UPLOAD_HEADERS }, body), path)
      } catch (error) {
        if (!hasCode(error, 'unreachable')) throw error
        if (tried === DATANODE_TRIES) throw dataNodeUnreachable(error, this.urlOf(path))
      }
    }
  }

  async checked(reply: Reply, path: string): Promise<Reply> {
    if (reply.status >= 300) throw await webHdfsError(reply, this.urlOf(path))
    return reply
  }
}

export const UPLOAD_HEADERS = { 'content-type': 'application/octet-stream' } as const
