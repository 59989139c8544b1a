// Outgoing HTTP for every connector. It is not `fetch`, which throws at the unasked `100 Continue` of a DataNode.
import http from 'node:http'
import https from 'node:https'
import { setTimeout as sleep } from 'node:timers/promises'
import { hasCode } from '@penstock/core'
import { CONNECT_TIMEOUT_MILLISECONDS } from '../sql/network.ts'
import { stoppedError } from '../sql/pool.ts'
import { checkedHost, guardedLookup } from './addresses.ts'
import { networkError } from './errors.ts'
import { Exchange, type Reply } from './exchange.ts'

export interface HttpRequest {
  readonly method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'PATCH' | 'DELETE'
  readonly url: URL
  /** Sent in place of the URL's path and query, for names such as `..` that a URL would change. */
  readonly path?: string
  readonly headers?: Readonly<Record<string, string>>
  /** Goes out even after the run is stopped, and is not waited for long. */
  readonly isCleanup?: boolean
}

/** In milliseconds. */
export interface HttpTiming {
  /** The longest silence of a server that is waited for. */
  readonly patience: number
  readonly connecting: number
  readonly retryPauses: readonly number[]
}

const TIMING: HttpTiming = {
  patience: 120_000,
  connecting: CONNECT_TIMEOUT_MILLISECONDS,
  retryPauses: [50, 500, 2_000, 5_000],
}
const CLEANUP_PATIENCE = 5_000
/** Below what servers and load balancers allow an idle connection. */
const MAX_IDLE_MILLISECONDS = 4_000

/** Keeps connections alive, verifies TLS and refuses link-local addresses. It follows no redirect by itself. */
export class HttpClient {
  readonly #product: string
  readonly #signal: AbortSignal
  readonly #timing: HttpTiming
  readonly #agents: Readonly<Record<string, http.Agent>>
  readonly #inFlight = new Set<Exchange>()
  readonly #answered = new Set<string>()
  readonly #stop = (): void => this.#inFlight.forEach((exchange) => exchange.cancel(stoppedError()))

  constructor(product: string, signal: AbortSignal, timing: Partial<HttpTiming> = {}) {
    this.#product = product
    this.#signal = signal
    this.#timing = { ...TIMING, ...timing }
    const options = { keepAlive: true, timeout: MAX_IDLE_MILLISECONDS, lookup: guardedLookup() }
    this.#agents = {
      'http:': new http.Agent(options),
      'https:': new https.Agent({ ...options, rejectUnauthorized: true }),
    }
    signal.addEventListener('abort', this.#stop)
  }

  /** One attempt. Any status is a reply. */
  async send(request: HttpRequest, body: readonly Uint8Array[] = []): Promise<Reply> {
    const length = body.reduce((sum, chunk) => sum + chunk.length, 0)
    const hasBody = ['PUT', 'POST', 'PATCH'].includes(request.method)
    const headers = { ...(hasBody && { 'content-length': String(length) }), ...request.headers }
    const exchange = this.open({ ...request, headers })
    for (const chunk of body) await exchange.write(chunk)
    return exchange.end()
  }

  /** Begins a request whose body is written as it comes. */
  open({ method, url, path = url.pathname + url.search, headers, isCleanup }: HttpRequest): Exchange {
    if (this.#signal.aborted && !isCleanup) throw stoppedError()
    const request = (url.protocol === 'https:' ? https : http).request({
      agent: this.#agents[url.protocol],
      host: checkedHost(url),
      port: url.port,
      method,
      path,
      headers,
    })
    const exchange = new Exchange(request, url, isCleanup ? CLEANUP_PATIENCE : this.#timing.patience, (error) =>
      networkError(error, url, this.#product, this.#answered.has(url.origin)),
    )
    if (!isCleanup) this.#inFlight.add(exchange)
    const connecting = setTimeout(() => exchange.cancel(new Error('timed out')), this.#timing.connecting)
    const connected = (): void => clearTimeout(connecting)
    request
      .once('socket', (socket) => (socket.connecting ? socket.once('connect', connected) : connected()))
      .once('response', () => this.#answered.add(url.origin))
      .once('close', () => {
        connected()
        this.#inFlight.delete(exchange)
      })
    return exchange
  }

  /** Repeats work that fails in passing. The work must be safe to do twice: a failed try may have had its effect. */
  async retrying<T>(work: () => Promise<T>): Promise<T> {
    for (let failures = 0; ; failures++) {
      try {
        return await work()
      } catch (error) {
        await this.pauseAfter(error, failures)
      }
    }
  }

  /** Waits before the next try, or throws the error if it will not pass or has come too often. */
  async pauseAfter(error: unknown, earlierFailures: number): Promise<void> {
    const pause = this.#timing.retryPauses[earlierFailures]
    if (pause === undefined || !hasCode(error, 'transient')) throw error
    await sleep(pause * (0.75 + Math.random() / 2), undefined, { signal: this.#signal }).catch(() => {
      throw stoppedError()
    })
  }

  close(): void {
    this.#signal.removeEventListener('abort', this.#stop)
    this.#stop()
    for (const agent of Object.values(this.#agents)) agent.destroy()
  }
}
