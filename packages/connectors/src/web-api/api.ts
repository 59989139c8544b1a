// One connection's server. This is the only place that adds its secrets to a request.
import { PenstockError, say, type ConnectorContext, type Localized } from '@penstock/core'
import { escapeComponent, redirectTarget } from '../http/addresses.ts'
import { ApiClient, type ApiReply, type ApiRequest } from '../http/api-client.ts'
import { headersIn, type HttpOptions } from './options.ts'

const MAX_REDIRECTS = 5
const MAX_QUOTED = 200
/** Masking anything shorter would garble the text and give the secret away. */
const SHORTEST_SECRET = 4

export interface Answer extends ApiReply {
  /** Where it came from, after any redirects. */
  readonly url: URL
}

const nameOf = (pair: string): string => new URLSearchParams(pair).keys().next().value ?? ''
const pairsOf = (query: string): string[] => query.replace(/^\?/, '').split('&').filter(Boolean)

export function parameter(name: string, value: string): string {
  return `${escapeComponent(name)}=${escapeComponent(value)}`
}

/** The pairs take the place of any of their names. The others keep their spelling, which may be signed. */
export function withParameters(url: URL, pairs: readonly string[]): URL {
  const names = new Set(pairs.map(nameOf))
  const changed = new URL(url)
  changed.search = [...pairsOf(url.search).filter((pair) => !names.has(nameOf(pair))), ...pairs].join('&')
  return changed
}

export class Api {
  readonly base: URL
  readonly client: ApiClient
  readonly #headers: Record<string, string> = {}
  readonly #parameters: readonly string[]
  readonly #tokenParameter: readonly string[]
  readonly #token: string
  readonly #secrets: readonly string[]

  constructor(options: HttpOptions, context: ConnectorContext) {
    const { url, token, tokenAs, tokenName = '', user, password = '', headers = '', urlParameters = '' } = options
    this.base = new URL(
      token && tokenAs === 'path' ? `${url.replace(/\/$/, '')}/${token.replace(/[?#]/g, escapeComponent)}` : url,
    )
    this.client = new ApiClient('HTTP', context, options)
    for (const [name, value] of headersIn(headers)) this.#headers[name.toLowerCase()] = value
    if (user || password)
      this.#headers.authorization = `Basic ${Buffer.from(`${user ?? ''}:${password}`).toString('base64')}`
    if (token && tokenAs === 'bearer') this.#headers.authorization = `Bearer ${token.replace(/^bearer +/i, '')}`
    if (token && tokenAs === 'header') this.#headers[tokenName.toLowerCase()] = token
    this.#token = token ?? ''
    this.#parameters = pairsOf(urlParameters)
    this.#tokenParameter = token && tokenAs === 'parameter' ? [parameter(tokenName, token)] : []
    this.#secrets = [
      token ?? '',
      password,
      ...Object.values(this.#headers),
      ...new URLSearchParams(urlParameters).values(),
    ]
      .flatMap((secret) => [secret, ...secret.split(/[ ;=]/)])
      .filter((secret) => secret.length >= SHORTEST_SECRET)
      .flatMap((secret) => [secret, escapeComponent(secret), JSON.stringify(secret).slice(1, -1)])
      .sort((a, b) => b.length - a.length)
  }

  /** A path lies under the connection's address, whatever a parameter has put into it. */
  urlOf(path: string): URL {
    const folder = this.base.href.replace(/\/$/, '')
    const rest = path.replace(/^\//, '')
    const url = new URL(/^(?:\?|$)/.test(rest) ? this.base.href + rest : `${folder}/${rest}`)
    if (`${url.origin}${url.pathname}/`.startsWith(`${folder}/`)) return url
    throw new PenstockError(
      'invalid',
      say(`The path "${path}" leads out of the connection’s address.`, `路径“${path}”超出了数据源地址的范围。`),
      say('Leave out its "..".', '请去掉其中的“..”。'),
    )
  }

  isOwn(url: URL): boolean {
    return url.origin === this.base.origin
  }

  /** Without following redirects. */
  async call(request: ApiRequest): Promise<Answer> {
    const { url } = request
    if (!this.isOwn(url)) return { ...(await this.client.call(request)), url }
    // A next link has its own values for some of them.
    const lacking = this.#parameters.filter((pair) => !url.searchParams.has(nameOf(pair)))
    const signed = withParameters(url, [...lacking, ...this.#tokenParameter])
    const headers = { ...request.headers, ...this.#headers }
    return { ...(await this.client.call({ ...request, url: signed, headers })), url }
  }

  /** Follows redirects. Another origin gets no secret and no body. */
  async fetch(first: ApiRequest): Promise<Answer> {
    for (let request = first, redirects = 0; ; redirects++) {
      const answer = await this.call(request)
      const { status, headers } = answer
      if (![301, 302, 303, 307, 308].includes(status) || !headers.location) return answer
      const url = redirectTarget(request.url, headers.location)
      if (status === 303) request = { ...request, method: 'GET', body: undefined }
      if (redirects === MAX_REDIRECTS)
        throw this.#redirected(say(`more than ${MAX_REDIRECTS} times`, `超过 ${MAX_REDIRECTS} 次`))
      if (!this.isOwn(url) && (request.method !== 'GET' || this.#holdsSecret(url)))
        throw this.#redirected(say(`to ${url.origin}`, `到 ${url.origin}`))
      request = { ...request, url }
    }
  }

  /** A server's words, short, on one line, and without any secret that it echoes. */
  quote(text: string): string {
    const masked = this.#secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text)
    const line = masked.replace(/[\s\p{Cc}]+/gu, ' ').trim()
    return line.length > MAX_QUOTED ? `${line.slice(0, MAX_QUOTED).toWellFormed()}…` : line
  }

  /** Many servers carry a request's path and query over into a redirect. */
  #holdsSecret({ href, searchParams }: URL): boolean {
    const own = new URLSearchParams([...this.#parameters, ...this.#tokenParameter].join('&'))
    return (
      [...own].some(([name, value]) => searchParams.has(name, value)) ||
      (this.#token !== '' && href.includes(this.#token))
    )
  }

  #redirected(how: Localized): PenstockError {
    const { origin } = this.base
    return new PenstockError(
      'server',
      say(`${origin} redirected the request ${how.en}.`, `${origin} 将请求重定向${how.zh}。`),
      say('Give the address that it leads to.', '请直接使用重定向后的最终地址。'),
    )
  }
}
