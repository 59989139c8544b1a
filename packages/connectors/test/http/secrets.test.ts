import { PenstockError, say, toProblem, type ConnectionOptions } from '@penstock/core'
import { expect, test, vi } from 'vitest'
import { checkedHost } from '../../src/http/addresses.ts'
import { CANARY, connect, idsOf, read, readTable, serve, type Asked } from './support.ts'

vi.mock('../../src/http/addresses.ts', { spy: true })

const BASIC = Buffer.from(`me:${CANARY}`).toString('base64')

const SECRETS: [ConnectionOptions, (asked: Asked) => unknown, string][] = [
  [{ token: CANARY }, ({ headers }) => headers.authorization, `Bearer ${CANARY}`],
  [{ token: CANARY, tokenAs: 'header', tokenName: 'X-Key' }, ({ headers }) => headers['x-key'], CANARY],
  [{ token: `${CANARY}+&`, tokenAs: 'parameter', tokenName: 'key' }, ({ query }) => query.key, `${CANARY}+&`],
  [{ user: 'me', password: CANARY }, ({ headers }) => headers.authorization, `Basic ${BASIC}`],
  [{ headers: `Accept: a/b\r\nCookie: id=${CANARY}; x=1\n` }, ({ headers }) => headers.cookie, `id=${CANARY}; x=1`],
  [{ urlParameters: `a=1&key=${CANARY}` }, ({ query }) => query.key, CANARY],
]

const whole = ({ url, headers, body }: Asked): string => JSON.stringify([url, headers, body])

test.each(SECRETS)(
  '%j goes to its own origin, on every page and redirect, and to no other',
  async (options, find, sent) => {
    const other = await serve(() => ({ data: [{ id: 2 }] }))
    const own = await serve(({ number }, response) => {
      if (number === 1) return { data: [{ id: 1 }], next: '/v1/items?page=2' }
      return response
        .writeHead(307, { location: number === 0 ? '/moved' : `${other.origin}/file?signature=a%20b` })
        .end()
    })
    expect(idsOf(await readTable(await connect(own, options)))).toEqual([1, 2])
    expect(own.asked.map(find)).toEqual([sent, sent, sent])
    expect(other.asked.map(({ url }) => url.search)).toEqual(['?signature=a%20b'])
    expect(whole(other.asked[0]!)).not.toMatch(new RegExp(`${CANARY}|${BASIC}`))
  },
)

test.each([...SECRETS.map(([options]) => options), { token: CANARY, tokenAs: 'path' }])(
  '%j is in no error, though the server echoes it',
  async (options) => {
    for (const status of [200, 401]) {
      const api = await serve((asked, response) => {
        const echo = [asked.url.href, asked.headers.authorization, asked.headers['x-key'], asked.headers.cookie]
        return response.writeHead(status).end(JSON.stringify({ error: echo }))
      })
      const endpoint = await connect(api, options)
      const shown = JSON.stringify([await readTable(endpoint).catch(toProblem), endpoint.address, endpoint.label])
      expect(shown).toContain('***')
      expect(shown).not.toMatch(new RegExp(`Canary|${BASIC}`))
    }
  },
)

test('a next link, or a redirected POST, does not lead to another origin', async () => {
  const other = await serve(() => [{ id: 2 }])
  for (const next of [`${other.origin}/items?page=2`, other.origin.slice('http:'.length)])
    await expect(read(() => ({ data: [{ id: 1 }], next }), { paging: 'link' })).rejects.toThrow(
      /leads to another origin/,
    )
  const moved = read((_, response) => response.writeHead(307, { location: other.origin }).end(), {
    method: 'post',
    body: '{}',
  })
  await expect(moved).rejects.toThrow(/redirected the request to http/)
  expect(other.asked).toEqual([])
})

test.each([
  { urlParameters: `key=${CANARY}` },
  { token: `${CANARY} +`, tokenAs: 'parameter', tokenName: 'key' },
  { token: CANARY, tokenAs: 'path' },
])('a redirect that would carry %j to another origin is not followed', async (options) => {
  const other = await serve(() => [{ id: 1 }])
  const reading = read(
    ({ url }, response) => response.writeHead(301, { location: other.origin + url.pathname + url.search }).end(),
    {},
    options,
  )
  await expect(reading).rejects.toThrow(/redirected the request to http[^?]*\. Give the address/)
  expect(other.asked).toEqual([])
})

test('a refusal by another origin says why it had no token', async () => {
  const other = await serve((_, response) => response.writeHead(401).end())
  const reading = read(
    (_, response) => response.writeHead(302, { location: other.origin }).end(),
    {},
    { token: CANARY },
  )
  await expect(reading).rejects.toThrow(/401.*secrets go to no other origin/)
})

test('every request, redirected or not, passes the check of its address first', async () => {
  const other = await serve(() => [{ id: 1 }])
  const own = await serve((_, response) => response.writeHead(302, { location: other.origin }).end())
  expect(idsOf(await readTable(await connect(own)))).toEqual([1])
  vi.mocked(checkedHost).mockImplementation(({ origin, hostname }) => {
    if (origin === other.origin) throw new PenstockError('denied', say('Refused.', '已拒绝。'))
    return hostname
  })
  for (const api of [own, other]) await expect(readTable(await connect(api))).rejects.toThrow('Refused.')
  vi.mocked(checkedHost).mockRestore()
  expect(other.asked).toHaveLength(1)
})

test.each<[ConnectionOptions, RegExp]>([
  [{ token: `${CANARY}\r\nX-Admin: 1` }, /token: use one line/],
  [{ token: `${CANARY}数` }, /token: use one line/],
  [{ headers: `X-A: ${CANARY}\rX-Admin: 1` }, /headers: write each/],
  [{ headers: CANARY }, /headers: write each/],
  [{ headers: 'Content-Length: 0' }, /headers: write each/],
  [{ token: CANARY, tokenAs: 'header', tokenName: 'X-A: 1\r\nX-B' }, /tokenName/],
  [{ token: CANARY, tokenAs: 'header' }, /tokenName: name the header/],
  [{ token: CANARY, user: 'me' }, /not both/],
  [{ url: `http://me:${CANARY}@127.0.0.1/` }, /url: start with/],
  [{ url: `http://127.0.0.1/?key=${CANARY}` }, /url: start with/],
])('the connection %j is refused without being quoted', async (options, message) => {
  const error = await connect({ origin: 'http://127.0.0.1', asked: [] }, options).catch(String)
  expect(error).toMatch(message)
  expect(error).not.toContain(CANARY)
})

test('a table’s parameters stay values', async () => {
  const api = await serve(() => [{ id: 1 }])
  await readTable(await connect(api, { urlParameters: 'a=0&z=9' }), {
    path: '/x?b=%2F',
    parameters: { a: '1&admin=1#', n: 2 },
  })
  expect(api.asked[0]!.url.href).toBe(`${api.origin}/v1/x?b=%2F&a=1%26admin%3D1%23&n=2&z=9`)
})

test('a test of the connection sends only HEAD, and fails on a wrong token', async () => {
  const api = await serve(({ headers }, response) => response.writeHead(headers.authorization ? 404 : 401).end())
  expect(await (await connect(api, { token: CANARY })).catalog.probe()).toMatchObject({
    server: 'HTTP 404',
    encrypted: false,
  })
  await expect((await connect(api)).catalog.probe()).rejects.toThrow(/401.*token/)
  expect(api.asked.map(({ method }) => method)).toEqual(['HEAD', 'HEAD'])
})
