// Where a connection's hosts are, and how their certificates are checked. The driver knows nodes only by address.
import { isIP, type LookupFunction } from 'node:net'
import { checkServerIdentity, type ConnectionOptions as TlsOptions } from 'node:tls'
import { PenstockError, say } from '@penstock/core'
import { checkedHost, guardedLookup } from '../http/addresses.ts'
import { serverName, unreachable } from '../sql/network.ts'
import type { CassandraOptions } from './manifest.ts'

export interface Node {
  readonly host: string
  readonly port: number
}

export interface Contact extends Node {
  readonly address: string
}

export function nodesOf({ host: hosts, port }: Pick<CassandraOptions, 'host' | 'port'>): Node[] {
  return hosts
    .trim()
    .split(/[\s,;]+/)
    .filter((text, i) => text !== '' || i === 0)
    .map((text) => {
      if (isIP(text)) return { host: text, port }
      const url = URL.parse(`cassandra://${text}`)
      if (text && url?.host === text)
        return { host: url.hostname.replace(/^\[|]$/g, ''), port: Number(url.port || port) }
      throw new PenstockError(
        'invalid',
        say(
          'One of the Cassandra hosts is not a name or an address.',
          'Cassandra 主机中有一项不是有效的主机名或地址。',
        ),
        say('Write them as host1,host2 or host1:9042,host2:9043.', '请写成 host1,host2 或 host1:9042,host2:9043。'),
      )
    })
}

/** Whether a node, as the driver names it, may be connected to. A cluster announces its other nodes itself. */
export function isAllowed(endpoint: string): boolean {
  const host = endpoint.slice(0, endpoint.lastIndexOf(':'))
  try {
    return Boolean(checkedHost(new URL(`cassandra://${serverName({ host, port: 1 })}`)))
  } catch {
    return false
  }
}

function addressesOf(node: Node, lookup: LookupFunction): Promise<Contact[]> {
  return new Promise((resolve, reject) =>
    lookup(node.host, { all: true }, (error, found) => {
      if (error) reject(error instanceof PenstockError ? error : unreachable(node, 'Cassandra', error))
      else
        resolve((typeof found === 'string' ? [{ address: found }] : found).map(({ address }) => ({ ...node, address })))
    }),
  )
}

/** Leaves out names that are not found, if any other is. A link-local address is refused. */
export async function contactsOf(nodes: readonly Node[], lookup?: LookupFunction): Promise<Contact[]> {
  const results = await Promise.allSettled(nodes.map((node) => addressesOf(node, guardedLookup(lookup))))
  const failures = results.flatMap((result) => (result.status === 'rejected' ? [result.reason as PenstockError] : []))
  const refusal = failures.find(({ problem }) => problem.code === 'denied')
  if (refusal ?? failures.length === nodes.length) throw refusal ?? failures[0]!
  return results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
}

/** Giving a certificate counts as asking for TLS. */
export function usesTls({ tls, tlsCa, tlsCert }: CassandraOptions): boolean {
  return tls !== 'off' || tlsCa !== undefined || tlsCert !== undefined
}

/**
 * A host that was given must be in its certificate as it was written. A node that the cluster announced may show its
 * address, or one of the given names.
 */
export function tlsOptions(options: CassandraOptions, contacts: readonly Contact[]): TlsOptions | undefined {
  if (!usesTls(options)) return undefined
  return {
    ca: options.tlsCa,
    cert: options.tlsCert,
    key: options.tlsKey,
    // The driver's own default accepts any certificate.
    rejectUnauthorized: true,
    checkServerIdentity(address, certificate) {
      if (options.tls === 'verify-ca') return undefined
      const given = contacts.filter((contact) => contact.address === address)
      const names = (given.length > 0 ? given : [{ host: address }, ...contacts]).map(({ host }) => host)
      const faults = names.map((name) => checkServerIdentity(name, certificate))
      return faults.every(Boolean) ? faults[0] : undefined
    },
  }
}
