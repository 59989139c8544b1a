import type { TableOptions } from '@penstock/core'
import { expect, test } from 'vitest'
import { range, serve, type Handler, type TestApi } from '../../../connectors/test/http/support.ts'
import { MemoryStore, runSync, type SyncOptions } from '../support/run.ts'

const GENERATOR = { connection: { connector: 'generator', options: {} } }
const IDS = [{ name: 'id', type: 'int32', start: 0 }]

interface Sending extends SyncOptions {
  readonly table?: TableOptions
  readonly options?: TableOptions
  readonly retry?: number
}

async function send({ origin }: TestApi, { table, options, retry = 0, source, ...rest }: Sending = {}) {
  const connection = { connector: 'http', options: { url: `${origin}/in`, retry, retryBackoffMultiplierMs: 0 } }
  const { report, rejected } = await runSync(
    GENERATOR,
    { connection },
    {
      ...rest,
      source: { ...source, tables: [{ name: 'a/b', options: { columns: IDS, rowCount: 10, ...table } }] },
      sink: { options: { batchSize: 4, ...options } },
    },
  )
  const [{ written, error }] = report.tables
  return { written, error: error && `${error.message.en} ${error.remedy?.en}`, rejected }
}

const idsIn = (body: string): number[] => (JSON.parse(body) as { id: number }[]).map(({ id }) => id)

test.each<[TableOptions, string, string[]]>([
  [{}, 'POST /in application/json', ['[{"id":0},{"id":1}]']],
  [
    { wrapIn: 'rows', method: 'put', path: '/{table}' },
    'PUT /in/a%2Fb application/json',
    ['{"rows":[{"id":0},{"id":1}]}'],
  ],
  [{ sendAs: 'lines' }, 'POST /in application/x-ndjson', ['{"id":0}\n{"id":1}\n']],
  [{ sendAs: 'object', method: 'patch' }, 'PATCH /in application/json', ['{"id":0}', '{"id":1}']],
])('%j shapes the request', async (options, line, bodies) => {
  const api = await serve(() => 'ok')
  expect(await send(api, { options, table: { rowCount: 2 } })).toMatchObject({ written: 2 })
  expect(api.asked.map(({ body }) => body)).toEqual(bodies)
  const [{ method, url, headers }] = api.asked
  expect([`${method} ${url.pathname} ${headers['content-type']}`, headers['x-penstock-table']]).toEqual([line, 'a%2Fb'])
})

test('nested times are ISO 8601 too', async () => {
  const api = await serve(() => '')
  const columns = [{ name: 'v', type: 'struct<at:array<instant>,on:timestamp>' }]
  await send(api, {
    table: { columns, rowCount: 1, rows: [[{ at: ['2024-01-01 08:00:00+08', null], on: '2024-01-01' }]] },
  })
  expect(api.asked[0].body).toBe('[{"v":{"at":["2024-01-01T00:00:00Z",null],"on":"2024-01-01T00:00:00"}}]')
})

test('no request passes the bound in bytes, and a row that alone would is rejected', async () => {
  const api = await serve(() => '')
  const rows = range(40).map((id) => [id, '数'.repeat(id === 7 ? 100 : id)])
  const table = { columns: [{ name: 'id', type: 'int32' }, { name: 'v' }], rows, rowCount: 40 }
  const options = { batchBytes: 256, batchSize: 100, wrapIn: 'rows' }
  const { written, rejected } = await send(api, { table, options, settings: { errorLimit: { rows: 1 } } })
  expect(Math.max(...api.asked.map(({ body }) => Buffer.byteLength(body)))).toSatisfy(
    (size) => size > 230 && size <= 256,
  )
  expect(api.asked.flatMap(({ body }) => JSON.parse(body).rows.map(Object.values))).toEqual(rows.toSpliced(7, 1))
  expect([written, rejected.map(({ reason }) => reason.en)]).toEqual([39, [expect.stringContaining('may have 256')]])
})

test('a 422 is narrowed down to its row, and a 413 to requests that fit', async () => {
  const stored: number[] = []
  const api = await serve(({ body }, response) => {
    const ids = idsIn(body)
    if (ids.length > 2) return response.writeHead(413).end()
    return ids.includes(5) ? response.writeHead(422).end('id 5 is taken') : stored.push(...ids)
  })
  const { written, rejected } = await send(api, { settings: { errorLimit: { rows: 1 } } })
  expect([written, stored]).toEqual([9, range(10).toSpliced(5, 1)])
  expect(rejected.map(({ reason }) => reason.en)).toEqual([expect.stringContaining('id 5 is taken')])
})

const status =
  (code: number, body = ''): Handler =>
  (_, response) =>
    response.writeHead(code, { location: '/in/' }).end(body)

test.each<[string, Handler, RegExp, TableOptions?]>([
  ['a 500', status(500), /500 Internal Server Error/],
  ['a redirect', status(302), /302 Found.*address that it leads to/],
  ['a 207', status(207, '[{"status":400}]'), /an error: \[\{"status":400}]/],
  ['a dropped connection', (_, response) => response.destroy(), /was lost/],
  ['a sign-in page', () => '<html>Sign in</html>', /a web page/],
  ['ok: false', () => ({ ok: false, error: 'no_channel' }), /ok: false, error: "no_channel"/],
  ['an errcode', () => ({ errcode: 93_000 }), /errcode: 93000/],
  ['a code beside a message', () => ({ code: 19_001, msg: 'bad' }), /code: 19001.*acceptedWhen/],
  ['partial errors', () => ({ errors: true, items: [] }), /errors: true/],
  ['another value', () => ({ a: { state: 'queued' } }), /only with a.state=done/, { acceptedWhen: 'a.state=done' }],
])('after %s only accepted rows count, and the next run sends just the rest', async (_, refuse, message, options) => {
  const stored: number[] = []
  const api = await serve((asked, response) =>
    asked.number === 1 ? refuse(asked, response) : { a: { state: 'done' }, count: stored.push(...idsIn(asked.body)) },
  )
  const store = new MemoryStore()
  expect(await send(api, { store, options })).toMatchObject({ written: 4, error: expect.stringMatching(message) })
  expect(await send(api, { store, options })).toMatchObject({ written: 6, error: undefined })
  expect(stored).toEqual(range(10))
})

test.each<[unknown, string?]>([
  [{ code: 0, msg: 'ok', errors: [], error: null }],
  [{ id: 7, code: 'AB12', message: 'an echo of the row' }],
  [{ code: 1, msg: 'done' }, 'code = 1'],
  [{ error: 'an echo of the row' }, 'status'],
])('%j is success when acceptedWhen is %s', async (reply, acceptedWhen) => {
  expect(await send(await serve(() => reply), { options: { acceptedWhen } })).toMatchObject({ written: 10 })
})

test('a request that is tried again keeps its Idempotency-Key, which no other has', async () => {
  const api = await serve(({ number }, response) => (number === 0 ? response.writeHead(503).end() : ''))
  expect(await send(api, { retry: 1 })).toMatchObject({ written: 10 })
  const keys = api.asked.map(({ headers }) => headers['idempotency-key'])
  expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 2, 3])
})

test('several requests go at once when allowed', async () => {
  const { promise: allThere, resolve } = Promise.withResolvers<string>()
  const api = await serve(({ number }) => (number === 2 && resolve(''), allThere))
  expect(await send(api, { options: { requestsAtOnce: 3 } })).toMatchObject({ written: 10 })
  expect(api.asked.flatMap(({ body }) => idsIn(body)).sort((a, b) => a - b)).toEqual(range(10))
})

test('with a cursor, each run sends only the new rows', async () => {
  const api = await serve(() => '')
  const sending = { store: new MemoryStore(), source: { cursor: 'id' } }
  for (const rowCount of [6, 6, 9]) await send(api, { ...sending, table: { rowCount } })
  expect(api.asked.map(({ body }) => idsIn(body))).toEqual([
    [0, 1, 2, 3],
    [4, 5],
    [6, 7, 8],
  ])
})
