// Which addresses outgoing HTTP may go to. Clouds hand out a machine's own credentials at the refused ones.
import dns from 'node:dns'
import { BlockList, isIP, type LookupFunction } from 'node:net'
import { PenstockError, say } from '@penstock/core'

const REFUSED = new BlockList()
REFUSED.addSubnet('169.254.0.0', 16)
REFUSED.addSubnet('fe80::', 10, 'ipv6')
// IPv4's link-local range behind NAT64, then the services of AWS and Alibaba Cloud that lie outside both ranges.
REFUSED.addSubnet('64:ff9b::169.254.0.0', 112, 'ipv6')
REFUSED.addSubnet('fd00:ec2::', 32, 'ipv6')
REFUSED.addAddress('100.100.100.200')

function refusal(host: string, address: string): PenstockError | undefined {
  const family = isIP(address)
  if (!family || !REFUSED.check(address, family === 4 ? 'ipv4' : 'ipv6')) return undefined
  const shown = host === address ? host : `${host} (${address})`
  return new PenstockError(
    'denied',
    say(
      `Penstock does not connect to ${shown}, a link-local or cloud metadata address.`,
      `${shown} 是链路本地地址或云元数据地址，Penstock 不会连接它。`,
    ),
    say('Use the server’s ordinary address.', '请使用服务器的常规地址。'),
  )
}

/** The host to connect to. A name is checked later, by `guardedLookup`; Node looks up no IP address. */
export function checkedHost(url: URL): string {
  const host = url.hostname.replace(/^\[|\]$/g, '')
  const refused = refusal(host, host)
  if (refused) throw refused
  return host
}

/** Checks the very addresses that the socket will use, so a name cannot change its answer in between. */
export function guardedLookup(lookup: LookupFunction = dns.lookup): LookupFunction {
  return (host, options, done) =>
    lookup(host, options, (error, found, family) => {
      if (error) return done(error, found, family)
      const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address)
      done(addresses.map((address) => refusal(host, address)).find(Boolean) ?? null, found, family)
    })
}

/** Where a redirect leads. It may not leave HTTP, nor give up TLS. */
export function redirectTarget(from: URL, location: string): URL {
  const to = URL.parse(location, from.href)
  if (!to || (to.protocol !== 'https:' && to.protocol !== from.protocol)) {
    throw new PenstockError(
      'server',
      say(
        `${from.origin} redirected to an address that is not valid, or less secure than its own.`,
        `${from.origin} 重定向到了无效或安全性更低的地址。`,
      ),
      say('Check the server’s settings, and those of any proxy before it.', '请检查服务器及其前置代理的设置。'),
    )
  }
  checkedHost(to)
  return to
}

/** A server as a user gave it, with or without a scheme. */
export function serverUrl(text: string, protocol: 'http:' | 'https:'): URL {
  const url = URL.parse(text.includes('://') ? text : `${protocol}//${text}`)
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search) return url
  const shown = text.replace(/[^/]*@/, '').replace(/\?.*/s, '')
  throw new PenstockError(
    'invalid',
    say(`"${shown}" cannot be used as the address of an HTTP server.`, `“${shown}”不能用作 HTTP 服务器地址。`),
    say(
      'Write it as http://host:port or https://host:port, with no login or query.',
      '请写成 http://主机:端口 或 https://主机:端口，不要包含登录信息或查询参数。',
    ),
  )
}

/** Escapes all but the characters that RFC 3986 leaves unreserved. */
export function escapeComponent(text: string): string {
  return encodeURIComponent(text.toWellFormed()).replace(
    /[!'()*]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  )
}

export function escapePath(path: string): string {
  return path.split('/').map(escapeComponent).join('/')
}

export type Query = Readonly<Record<string, string | number | boolean | undefined>>

/** With its `?`, unless it is empty. */
export function queryText(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined)
  return given.map(([name, value], index) => `${index ? '&' : '?'}${name}=${escapeComponent(String(value))}`).join('')
}
