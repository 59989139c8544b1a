import { PenstockError, say } from '@penstock/core'
import type { ServerOptions } from './options.ts'

export const CONNECT_TIMEOUT_MILLISECONDS = 10_000

type Server = Pick<ServerOptions, 'host' | 'port'>

export interface TlsPlan {
  /** Go on without TLS when the server has none. */
  readonly optional: boolean
  readonly verify: boolean
  readonly verifyHost: boolean
  readonly files: { readonly ca?: string; readonly cert?: string; readonly key?: string }
}

/** Undefined when TLS is off. Giving a CA counts as asking for TLS. */
export function tlsPlan({ tls, tlsCa, tlsCert, tlsKey }: ServerOptions): TlsPlan | undefined {
  if (tls === 'off') return undefined
  const verify = tls !== 'prefer' || tlsCa !== undefined
  return {
    optional: !verify,
    verify,
    verifyHost: verify && tls !== 'verify-ca',
    files: { ca: tlsCa, cert: tlsCert, key: tlsKey },
  }
}

/** Connects with TLS, or without where that is allowed and the server has none; it then remembers that. */
export function preferringTls<Session>(
  options: ServerOptions,
  connect: (tls: TlsPlan | undefined) => Promise<Session>,
  serverHasNoTls: (error: unknown) => boolean,
): () => Promise<Session> {
  let tls = tlsPlan(options)
  return async () => {
    const tried = tls
    try {
      return await connect(tried)
    } catch (error) {
      if (!serverHasNoTls(error)) throw error
      if (!tried?.optional) throw noTlsError(options)
      tls = undefined
      return connect(undefined)
    }
  }
}

export function serverName({ host, port }: Server): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`
}

export function noTlsError(options: Server): PenstockError {
  const server = serverName(options)
  return new PenstockError(
    'tls',
    say(
      `${server} does not offer TLS, which this connection requires.`,
      `${server} 不支持 TLS，而此连接要求使用 TLS。`,
    ),
    say('Turn TLS on at the server, or stop requiring it.', '请在服务器上启用 TLS，或取消对 TLS 的要求。'),
  )
}

export function driverCode(error: unknown): string {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : ''
}

export function driverMessage(error: unknown): string {
  return (error instanceof Error ? error.message || driverCode(error) : String(error)).trim().replace(/\.$/, '')
}

export function connectionLost(options: Server, detail: string): PenstockError {
  const server = serverName(options)
  return new PenstockError(
    'transient',
    say(`The connection to ${server} was lost (${detail}).`, `与 ${server} 的连接已断开（${detail}）。`),
    say('Check the server and the network, then run again.', '请检查服务器和网络，然后重新运行。'),
  )
}

/** Why a connection could not be made, when the server itself gave no reason. */
export function unreachable(options: Server, product: string, error: unknown): PenstockError {
  const [server, code, detail] = [serverName(options), driverCode(error), driverMessage(error)]
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') {
    return new PenstockError(
      'unreachable',
      say(`The host name "${options.host}" was not found.`, `找不到主机“${options.host}”。`),
      say('Check its spelling, or use its IP address.', '请检查拼写，或改用 IP 地址。'),
    )
  }
  if (code === 'ECONNREFUSED') {
    return new PenstockError(
      'unreachable',
      say(`Cannot reach ${server}: the connection was refused.`, `无法连接 ${server}：连接被拒绝。`),
      say(`Check the host and port, and that ${product} is running.`, `请检查主机和端口，并确认 ${product} 正在运行。`),
    )
  }
  if (/CERT|SSL|TLS|SIGNATURE/.test(code) || /certificate/i.test(detail)) {
    return new PenstockError(
      'tls',
      say(`TLS with ${server} failed: ${detail}.`, `与 ${server} 建立 TLS 连接失败：${detail}。`),
      say(
        'Give the CA certificate that signed the server’s (sslrootcert in a URL), and use a host name that it lists.',
        '请提供签发服务器证书的 CA 证书（URL 中为 sslrootcert），并使用证书中列出的主机名。',
      ),
    )
  }
  return new PenstockError(
    'unreachable',
    say(
      `No ${product} server answered at ${server} (${detail}).`,
      `${server} 上没有 ${product} 服务响应（${detail}）。`,
    ),
    say(
      `Check the host and port, any firewall between, and that it is a ${product} server.`,
      `请检查主机、端口和防火墙，并确认它是 ${product} 服务。`,
    ),
  )
}
