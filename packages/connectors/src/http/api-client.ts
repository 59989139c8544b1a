// Calls to web APIs and webhooks: whole replies of bounded size and time, with retries as the user has set them.
import type { IncomingHttpHeaders } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import { formatCount, hasCode, PenstockError, say, type ConnectorContext, type Localized } from '@penstock/core'
import { driverCode } from '../sql/network.ts'
import { stoppedError } from '../sql/pool.ts'
import { askedPause, fibonacciPause } from './backoff.ts'
import { HttpClient, type HttpRequest } from './client.ts'
import { codeOfStatus } from './errors.ts'
import type { Reply } from './exchange.ts'
import type { RetrySettings } from './options.ts'

/** The longest `Retry-After` that is waited for. */
export const MAX_ASKED_PAUSE_SECONDS = 900
/** How often in a row a server may say "later" to one request. */
export const MAX_DEFERRALS = 10
/** For a 429 that names no time. */
const UNASKED_PAUSES = { retryBackoffMultiplierMs: 1_000, retryBackoffMaxMs: 60_000 }
const READ_TIMEOUTS_PER_REPLY = 5
const USUAL_REPLY_BYTES = 1 << 20

export interface ApiRequest extends Pick<HttpRequest, 'method' | 'url' | 'headers'> {
  readonly body?: Uint8Array
  /** Also once unpacked. By default 1 MiB. */
  readonly maxReplyBytes?: number
  readonly ifTooLarge?: Localized
}

export interface ApiReply {
  readonly status: number
  readonly headers: IncomingHttpHeaders
  readonly body: Buffer
}

/** Its errors name a URL's origin alone, since a path or query may hold a key. It follows no redirect. */
export class ApiClient {
  readonly #http: HttpClient
  readonly #context: ConnectorContext
  readonly #settings: RetrySettings
  readonly #told = new Set<string>()

  constructor(product: string, context: ConnectorContext, settings: RetrySettings) {
    const timing = { patience: settings.readTimeoutMs, connecting: settings.connectTimeoutMs }
    this.#http = new HttpClient(product, context.signal, timing)
    this.#context = context
    this.#settings = settings
  }

  /**
   * Any status is a reply. Network errors and passing server errors use up `retry`. A 429, or a 503 with `Retry-After`,
   * says that the request had no effect, so it is waited out whatever `retry` is.
   */
  async call(request: ApiRequest): Promise<ApiReply> {
    for (let failures = 0, deferrals = 0; ;) {
      const mayRetry = failures < this.#settings.retry
      const reply = await this.#attempt(request).catch((error: unknown) => {
        if (!mayRetry || !hasCode(error, 'transient', 'unreachable')) throw error
      })
      const asked = reply && askedPause(reply.headers)
      if (reply?.status === 429 || (reply?.status === 503 && asked !== undefined)) {
        if (++deferrals > MAX_DEFERRALS) return reply
        await this.#defer(request.url, asked ?? fibonacciPause(deferrals, UNASKED_PAUSES))
      } else if (reply && (!mayRetry || codeOfStatus(reply.status) !== 'transient')) return reply
      else await this.pause(fibonacciPause(++failures, this.#settings))
    }
  }

  /** Fails as `stopped` as soon as the run is. */
  async pause(milliseconds: number): Promise<void> {
    await sleep(milliseconds, undefined, { signal: this.#context.signal }).catch(() => {
      throw stoppedError()
    })
  }

  close(): void {
    this.#http.close()
  }

  async #defer({ origin }: URL, milliseconds: number): Promise<void> {
    const seconds = formatCount(Math.ceil(milliseconds / 1_000))
    if (milliseconds > MAX_ASKED_PAUSE_SECONDS * 1_000) {
      throw new PenstockError(
        'server',
        say(
          `${origin} asks for a wait of ${seconds} s, and Penstock waits at most ${MAX_ASKED_PAUSE_SECONDS} s.`,
          `${origin} 要求等待 ${seconds} 秒，而 Penstock 最多等待 ${MAX_ASKED_PAUSE_SECONDS} 秒。`,
        ),
        say('Run again after that time.', '请在该时间之后重新运行。'),
      )
    }
    if (!this.#told.has(origin)) {
      this.#told.add(origin)
      this.#context.notice(
        say(
          `${origin} is limiting requests, so Penstock waits as it asks: ${seconds} s this time.`,
          `${origin} 正在限流，Penstock 将按其要求等待，本次为 ${seconds} 秒。`,
        ),
      )
    }
    await this.pause(milliseconds)
  }

  async #attempt(request: ApiRequest): Promise<ApiReply> {
    const { method, url, body } = request
    const headers = { 'user-agent': 'Penstock', 'accept-encoding': 'gzip', ...request.headers }
    const reply = await this.#http.send({ method, url, headers }, body ? [body] : [])
    return { status: reply.status, headers: reply.headers, body: await this.#bodyOf(reply, request) }
  }

  async #bodyOf(reply: Reply, request: ApiRequest): Promise<Buffer> {
    const { maxReplyBytes = USUAL_REPLY_BYTES, url } = request
    const allowed = this.#settings.readTimeoutMs * READ_TIMEOUTS_PER_REPLY
    const deadline = performance.now() + allowed
    const declared = Number(reply.headers['content-length'] ?? 0)
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of reply.chunks()) {
      if (Math.max(declared, (size += chunk.length)) > maxReplyBytes) throw tooLarge(request)
      if (performance.now() > deadline) throw endless(url, allowed)
      chunks.push(chunk)
    }
    const bytes = Buffer.concat(chunks)
    if (size === 0 || reply.headers['content-encoding']?.toLowerCase() !== 'gzip') return bytes
    return promisify(gunzip)(bytes, { maxOutputLength: maxReplyBytes }).catch((error: unknown) => {
      if (driverCode(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(request)
      throw new PenstockError(
        'server',
        say(`${url.origin} sent a damaged gzip reply.`, `${url.origin} 返回的 gzip 响应已损坏。`),
        say('Check the server, and any proxy before it.', '请检查服务器及其前置代理。'),
      )
    })
  }
}

function tooLarge({ url, maxReplyBytes = USUAL_REPLY_BYTES, ifTooLarge }: ApiRequest): PenstockError {
  const size = `${formatCount(Math.ceil(maxReplyBytes / 2 ** 20))} MB`
  return new PenstockError(
    'server',
    say(`A reply from ${url.origin} is larger than ${size}.`, `${url.origin} 的响应超过了 ${size}。`),
    ifTooLarge ?? say('Check the address, and any proxy before the server.', '请检查地址及服务器的前置代理。'),
  )
}

function endless({ origin }: URL, milliseconds: number): PenstockError {
  const seconds = milliseconds / 1_000
  return new PenstockError(
    'server',
    say(`A reply from ${origin} had not ended after ${seconds} s.`, `${origin} 的响应在 ${seconds} 秒后仍未结束。`),
    say(
      'Penstock reads replies that end, not streams of events. For a slow server, raise readTimeoutMs.',
      'Penstock 只读取会结束的响应，不支持事件流。如果服务器较慢，请调大 readTimeoutMs。',
    ),
  )
}
