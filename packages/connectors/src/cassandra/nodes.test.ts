// Only the checks are run: nothing here opens a socket.
import type { LookupFunction } from 'node:net'
import { expect, test } from 'vitest'
import { LocalNodes } from './driver.ts'
import { cassandraManifest } from './manifest.ts'
import { contactsOf, nodesOf } from './nodes.ts'

const ADDRESSES: Readonly<Record<string, string>> = { db: '10.0.0.1', sly: '169.254.1.1' }
const lookup: LookupFunction = (host, _, done) =>
  ADDRESSES[host]
    ? done(null, [{ address: ADDRESSES[host], family: 4 }])
    : done(Object.assign(new Error(host), { code: 'ENOTFOUND' }), [])

test('hosts may have ports of their own', () => {
  expect(nodesOf({ host: 'a, b:9043;[::1]:1 ::2,', port: 9042 })).toEqual([
    { host: 'a', port: 9042 },
    { host: 'b', port: 9043 },
    { host: '::1', port: 1 },
    { host: '::2', port: 9042 },
  ])
  for (const host of [',', 'user:secret@a', 'a:port']) expect(() => nodesOf({ host, port: 1 })).toThrow('not a name')
})

test('a URL gives hosts, keyspace and TLS', () => {
  const { options, fromUrl } = cassandraManifest
  const parsed = (url: string): unknown => options.parse(fromUrl(new URL(url)))
  expect(parsed('cassandra://u:p@a,b:9142/shop?useSSL=true')).toEqual({
    host: 'a,b',
    port: 9142,
    user: 'u',
    password: 'p',
    database: 'shop',
    tls: 'verify',
  })
  expect(parsed('cassandra:///?host=a:1,b:2&keyspace=shop&username=u')).toMatchObject({
    host: 'a:1,b:2',
    database: 'shop',
    user: 'u',
    tls: 'off',
  })
})

test('a name that is not found is passed over, and one that is link-local is refused', async () => {
  const contacts = (host: string): Promise<unknown> => contactsOf(nodesOf({ host, port: 1 }), lookup)
  expect(await contacts('gone,db')).toEqual([{ host: 'db', port: 1, address: '10.0.0.1' }])
  await expect(contacts('gone')).rejects.toThrow('"gone" was not found')
  await expect(contacts('db,sly')).rejects.toThrow('link-local')
})

test('of the nodes that a cluster announces, only local ones at ordinary addresses are used', () => {
  const hosts = [
    { address: '10.0.0.1:9042', datacenter: 'east' },
    { address: '169.254.1.1:9042', datacenter: 'east' },
    { address: 'fe80::1:9042', datacenter: 'east' },
    { address: '10.1.0.1:9042', datacenter: 'west' },
    { address: '2001:db8::1:9042', datacenter: 'east' },
  ]
  const policy = new LocalNodes(undefined)
  policy.init({ controlConnection: { host: hosts[0] } } as never, { values: () => hosts } as never, () => {})
  let used: unknown[] = []
  policy.newQueryPlan('', {} as never, (_, plan) => (used = Iterator.from(plan).toArray()))
  expect(used).toEqual([hosts[0], hosts[4]])
})
