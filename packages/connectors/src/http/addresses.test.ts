// Only the checks are called here. Nothing is looked up or sent.
import { isIP } from 'node:net'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { checkedHost, guardedLookup, redirectTarget, serverUrl } from './addresses.ts'

const REFUSED = ['169.254.0.1', '169.254.255.255', 'fe80::1', 'febf::1', '::ffff:169.254.1.1', '64:ff9b::a9fe:101']
const METADATA = ['fd00:ec2::254', '100.100.100.200']
const ALLOWED = ['127.0.0.1', '10.0.0.1', '169.253.255.255', '169.255.0.0', '::1', 'fd00::1']

const urlOf = (host: string): URL => new URL(`http://${isIP(host) === 6 ? `[${host}]` : host}/`)

/** A name that resolves to these addresses. */
function resolving(addresses: string[], all: boolean): Promise<unknown> {
  const found = all ? addresses.map((address) => ({ address, family: isIP(address) })) : addresses.at(-1)!
  return promisify(guardedLookup((_host, _options, done) => done(null, found)))('name.test', { all })
}

test.for([...REFUSED, ...METADATA])('refuses %s as a host, after a lookup and in a redirect', async (address) => {
  expect(() => checkedHost(urlOf(address))).toThrow('link-local')
  expect(() => redirectTarget(urlOf('name.test'), urlOf(address).href)).toThrow('link-local')
  for (const all of [true, false]) await expect(resolving(['10.0.0.1', address], all)).rejects.toThrow(address)
})

test.for(['2851995649', '0xa9fe0001', '0251.0376.0.1', '169.254.1'])('refuses the spelling %s', (host) => {
  expect(() => checkedHost(urlOf(host))).toThrow('169.254.0.1')
})

test.for(ALLOWED)('allows %s', async (address) => {
  expect(checkedHost(urlOf(address))).toBe(address)
  expect(await resolving([address], false)).toBe(address)
})

test('a redirect may not leave HTTP or give up TLS', () => {
  const from = new URL('https://name.test/a')
  expect(redirectTarget(from, '/b?c').href).toBe('https://name.test/b?c')
  for (const to of ['http://name.test/', 'file:///a', 'https://'])
    expect(() => redirectTarget(from, to)).toThrow('less secure')
})

test('an address with a login is refused without showing it', () => {
  expect(serverUrl('name.test:9000', 'https:').origin).toBe('https://name.test:9000')
  expect(() => serverUrl('https://me:secret@name.test', 'https:')).toThrow('"https://name.test" cannot')
})
