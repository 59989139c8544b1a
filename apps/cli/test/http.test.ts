import { join } from 'node:path'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { serve, type Handler } from '../../../packages/connectors/test/http/support.ts'
import { lines, scratch } from './support/databases.ts'
import { CANARY, expectExit, Penstock } from './support/penstock.ts'

const example = (name: string): string => join(import.meta.dirname, `../../../examples/${name}.yaml`)

/** Keeps the objects that are posted to it as they were written, and gives them back in pages. */
function shop(orders: string[]): Handler {
  return ({ method, headers, body, query }, response) => {
    if (headers.authorization !== `Bearer ${CANARY}`) return response.writeHead(401).end()
    if (method === 'POST') return { stored: orders.push(...body.match(/\{"id".*?}/g)!) }
    const [page, size] = [Number(query.page), Number(query.per_page)]
    return `{"data":{"total":${orders.length},"items":[${orders.slice((page - 1) * size, page * size).join()}]}}`
  }
}

test('the examples send generated orders to an API and fetch each of them back once, exactly', async () => {
  const [orders, penstock]: [string[], Penstock] = [[], new Penstock()]
  const env = { API_URL: (await serve(shop(orders))).origin, API_TOKEN: CANARY, LAKE: join(penstock.folder, 'lake') }
  expectExit(await penstock.run(['run', example('generator-to-api')], env), 0, /450 rows/)
  expect(orders[0]).toMatch(/^\{"id":9007199254740993,"status":"\w+",.*"ordered_at":"2024-01-01T00:00:00Z"}$/)
  const late = orders.splice(440)
  expectExit(await penstock.run(['run', example('api-to-parquet')], env), 0, /wrote 440 rows/)
  orders.push(...late)
  expectExit(await penstock.run(['run', example('api-to-parquet')], env), 0, /wrote 10 rows/)
  const { stdout } = await penstock.sync(env.LAKE, '-')
  expect(stdout.trim().split('\n').sort()).toEqual(orders.map((order) => order.replace(/T([\d:]+)Z"}$/, ' $1+00"}')))
})

test('a URL’s query goes to the server, its settings do not, and no secret of either is shown or kept', async () => {
  const secret = `${CANARY}+/&#`
  const api = await serve(({ url, query, headers }, response) => {
    if (url.pathname === '/in') return response.writeHead(403).end(JSON.stringify([url.href, headers]))
    return { found: query.page === '1' ? [{ id: 1 }] : [] }
  })
  const secrets = '?key=${SECRET}&limit=5#token=${SECRET}&header.X-Tenant=${SECRET}'
  const from = `${api.origin}/v1/users${secrets}&paging=page&records=found&type.id=text`
  const sync = (to: string, SECRET = secret) => new Penstock().run(['sync', '--from', from, '--to', to], { SECRET })
  expect(await sync('-')).toMatchObject({ code: 0, stdout: '{"id":"1"}\n', stderr: expect.stringContaining('users') })
  expect(api.asked[0]).toMatchObject({ headers: { authorization: `Bearer ${secret}`, 'x-tenant': secret } })
  expect([api.asked[0].url.pathname, api.asked[0].query]).toEqual(['/v1/users', { key: secret, limit: '5', page: '1' }])
  expectExit(await sync(`${api.origin}/in${secrets}`), 1, /403 Forbidden.*key=\*\*\*/)
  expectExit(await sync('-', `${CANARY}\r\nX-Admin: 1`), 2, /token: use one line.*headers: write each/)
})

test('a variable or parameter stays a value in a header and in a body', async () => {
  const [api, penstock] = [await serve(() => [{ id: 1 }]), new Penstock()]
  const file = penstock.file(
    'job.yaml',
    `connections: {api: {connector: http, url: "${api.origin}", headers: "X-Tenant: \${TENANT}"}, out: "-"}
parameters: [{name: who, value: x}, {name: days, value: "7"}]
nodes:
  - {id: a, kind: source, connection: api, tables: [{name: t, options: {method: post, body: '{"a": "to \${who}", "b": \${who}, "c": \${days}}'}}]}
  - {id: b, kind: sink, connection: out}`,
  )
  const who = '", "admin": true, "x": "'
  expectExit(await penstock.run(['run', file, '-i', `who=${who}`], { TENANT: 'acme' }), 0)
  expect([api.asked[0].headers['x-tenant'], JSON.parse(api.asked[0].body)]).toEqual([
    'acme',
    { a: `to ${who}`, b: who, c: 7 },
  ])
  expectExit(await penstock.run(['run', file], { TENANT: 'acme\nX-Admin: 1' }), 2, /line break/)
})

describeWith(['postgres'], 'generated rows', () => {
  test('of every type load in splits, and verify then finds only the row that was changed', async () => {
    const [to, penstock] = [await scratch('postgres'), new Penstock()]
    const file = penstock.file(
      'job.yaml',
      `connections: {a: "generator://", b: "${to.url}"}
nodes:
  - {id: a, kind: source, connection: a, tables: [{name: sample_types, splits: 3, options: {rowCount: 500}}]}
  - {id: b, kind: sink, connection: b}`,
    )
    expectExit(await penstock.run(['run', file]), 0)
    expect(await lines(to, 'select count(distinct id), min(id), max(id) from sample_types')).toEqual(['500|1|500'])
    await to.sql(`update sample_types set text_value = 'changed' where id = 250`)
    const { stdout } = await penstock.run(['run', file, '--verify', '--json'])
    expect(JSON.parse(stdout).tables[0].verification).toMatchObject({ missing: 0, extra: 0, different: 1 })
  })
})
