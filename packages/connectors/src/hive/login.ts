// Reaches HiveServer2 and logs in. Even a server with no authentication expects SASL's PLAIN mechanism.
import { connect, isIP, type Socket } from 'node:net'
import { connect as connectTls } from 'node:tls'
import { PenstockError, say } from '@penstock/core'
import { CONNECT_TIMEOUT_MILLISECONDS, serverName, tlsPlan, unreachable } from '../sql/network.ts'
import type { ServerOptions } from '../sql/options.ts'
import { serverError } from '../sql/server-errors.ts'
import { ThriftConnection } from '../thrift/connection.ts'

const SASL = { start: 1, ok: 2, bad: 3, error: 4, complete: 5 } as const
const MAX_SASL_BYTES = 65_536
const TLS_ALERT = 0x15
/** The server refuses an empty password before it looks at whether it needs one. */
const NO_PASSWORD = 'anonymous'

function openSocket(options: ServerOptions): Socket {
  const { host, port } = options
  const tls = tlsPlan(options)
  if (!tls) return connect({ host, port })
  return connectTls({
    host,
    port,
    ca: tls.files.ca,
    servername: isIP(host) ? undefined : host,
    ...(!tls.verifyHost && { checkServerIdentity: () => undefined }),
  })
}

function refusal(options: ServerOptions, reason: string): PenstockError {
  if (!/unsupported mechanism/i.test(reason)) return serverError(options, 'login', reason)
  const server = serverName(options)
  return new PenstockError(
    'login',
    say(
      `${server} takes no user and password: it asks for Kerberos, which Penstock does not support.`,
      `${server} 不接受用户名和密码：它要求 Kerberos 认证，而 Penstock 不支持。`,
    ),
    say(
      'Connect to a HiveServer2 whose hive.server2.authentication is NONE, LDAP, PAM or CUSTOM.',
      '请连接 hive.server2.authentication 为 NONE、LDAP、PAM 或 CUSTOM 的 HiveServer2。',
    ),
  )
}

function otherProtocol(options: ServerOptions, firstByte: number): Error {
  const server = serverName(options)
  if (firstByte === TLS_ALERT) {
    return new PenstockError(
      'tls',
      say(`${server} requires TLS.`, `${server} 要求使用 TLS。`),
      say('Turn encryption on for this connection (ssl=true in a URL).', '请为此连接启用加密（URL 中为 ssl=true）。'),
    )
  }
  if (firstByte !== 'H'.charCodeAt(0)) return new Error('it speaks another protocol')
  return new PenstockError(
    'invalid',
    say(
      `${server} speaks HTTP, and Penstock uses Hive’s binary transport.`,
      `${server} 使用 HTTP，而 Penstock 使用 Hive 的二进制传输。`,
    ),
    say(
      'Use the port in hive.server2.thrift.port, usually 10000, with hive.server2.transport.mode set to binary or all.',
      '请使用 hive.server2.thrift.port 的端口（通常为 10000），并将 hive.server2.transport.mode 设为 binary 或 all。',
    ),
  )
}

export async function logIn(options: ServerOptions): Promise<ThriftConnection> {
  const connection = new ThriftConnection(openSocket(options))
  const timer = setTimeout(() => connection.destroy(new Error('timed out')), CONNECT_TIMEOUT_MILLISECONDS)
  try {
    connection.sendFrame(Buffer.from('PLAIN'), Uint8Array.of(SASL.start))
    connection.sendFrame(Buffer.from(`\0${options.user}\0${options.password || NO_PASSWORD}`), Uint8Array.of(SASL.ok))
    const [status] = await connection.take(1)
    if (status !== SASL.complete && status !== SASL.bad && status !== SASL.error) throw otherProtocol(options, status!)
    const reason = await connection.takeFrame(MAX_SASL_BYTES)
    if (status !== SASL.complete) throw refusal(options, reason.toString())
    return connection
  } catch (error) {
    connection.destroy()
    throw error instanceof PenstockError ? error : unreachable(options, 'HiveServer2', error)
  } finally {
    clearTimeout(timer)
  }
}
