import { PenstockError, say, type Localized, type ProblemCode } from '@penstock/core'
import { connectionLost, driverCode, driverMessage, unreachable } from '../sql/network.ts'

const MAX_DETAIL_LENGTH = 300

/** Why an exchange broke off. With a server that has answered before, that is worth another try. */
export function networkError(error: unknown, url: URL, product: string, hasAnswered: boolean): PenstockError {
  if (error instanceof PenstockError) return error
  const host = url.hostname.replace(/^\[|\]$/g, '')
  const server = { host, port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)) }
  const failure = unreachable(server, product, error)
  if (failure.problem.code === 'tls' || driverCode(error) === 'EPROTO') {
    const detail = driverCode(error) === 'EPROTO' ? 'EPROTO' : driverMessage(error)
    return new PenstockError(
      'tls',
      say(`TLS with ${url.host} failed: ${detail}.`, `与 ${url.host} 建立 TLS 连接失败：${detail}。`),
      say(
        'Name the file of a private CA in NODE_EXTRA_CA_CERTS. For a server without TLS, start its address with http://.',
        '如使用私有 CA，请在 NODE_EXTRA_CA_CERTS 中指定其证书文件；如服务器未启用 TLS，地址请以 http:// 开头。',
      ),
    )
  }
  return hasAnswered ? connectionLost(server, driverMessage(error)) : failure
}

export function codeOfStatus(status: number): ProblemCode {
  if (status === 401) return 'login'
  if (status === 403) return 'denied'
  if (status === 404) return 'not-found'
  return [408, 429, 500, 502, 503, 504].includes(status) ? 'transient' : 'server'
}

const REMEDIES: Partial<Record<ProblemCode, Localized>> = {
  login: say('Check the connection’s login.', '请检查连接的登录信息。'),
  denied: say('Give the connection’s user access, or choose another path.', '请为连接所用的用户授权，或换一个路径。'),
  transient: say('Check the server, then run again.', '请检查服务器，然后重新运行。'),
}

/** A server's own reason for not doing something to `subject`. */
export function refused(code: ProblemCode, subject: string, reason: string, remedy = REMEDIES[code]): PenstockError {
  const detail = reason.trim().split('\n')[0]!.slice(0, MAX_DETAIL_LENGTH).replace(/\.$/, '')
  return new PenstockError(
    code,
    say(`The server refused a request for ${subject}: ${detail}.`, `服务器拒绝了对 ${subject} 的请求：${detail}。`),
    remedy,
  )
}

/** What was sent is never shown: it may come from a service that the user has no right to read. */
export function strangeReply(url: URL, product: string, status: number): PenstockError {
  return new PenstockError(
    'server',
    say(
      `${url.origin} does not answer as ${product} does (HTTP ${status}).`,
      `${url.origin} 的响应不像 ${product} 服务（HTTP ${status}）。`,
    ),
    say(`Check that this is the address and port of ${product}.`, `请确认这是 ${product} 的地址和端口。`),
  )
}

export function replyTooLarge(url: URL, limit: number): PenstockError {
  return new PenstockError(
    'server',
    say(
      `${url.origin} sent more than the ${limit} bytes expected.`,
      `${url.origin} 发送的数据超过了预期的 ${limit} 字节。`,
    ),
    say('Check the address, and any proxy before the server.', '请检查地址及服务器的前置代理。'),
  )
}
