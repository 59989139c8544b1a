import { gzipSync } from 'node:zlib'
import type { TableOptions } from '@penstock/core'
import { expect, test } from 'vitest'
import { askedPause, fibonacciPause } from '../../src/http/backoff.ts'
import { connect, idsOf, read, readTable, serve, type Handler } from './support.ts'

test('values are exact, and typed as a JSON file’s are', async () => {
  const reply = `{"data": [
    {"id": 9223372036854775807, "price": 12345678901234567890.10, "at": "2024-05-01T12:00:00.5+08:00", "code": "007",
     "tags": [1.10,
              {"a": null}], "名": "\\ud83d\\ude80\\n"},
    {"id": -1, "price": 0.25, "at": null, "code": "", "ok": true}]}`
  expect(await read(() => reply)).toEqual({
    columns: ['id int64', 'price decimal(38,2)', 'at instant', 'code text', 'tags json', '名 text', 'ok boolean'],
    rows: [
      [
        '9223372036854775807',
        '12345678901234567890.10',
        '2024-05-01 04:00:00.5+00',
        '007',
        expect.stringMatching(/^\[1\.10, +\{"a": null}]$/),
        '🚀\n',
        null,
      ],
      ['-1', '0.25', null, '', null, null, 'true'],
    ],
    reasons: [],
  })
})

test.each<[string | undefined, string, number[]]>([
  [undefined, '\uFEFF[{"id":1},{"id":2}]', [1, 2]],
  [undefined, '{"id":1}\n{"id":2}\n', [1, 2]],
  [undefined, '{"id":1,"total":50,"items":[{"id":9}]}', [1]],
  ['a.b', '{"a":{"b":[{"id":1}]},"c":[{"id":9}]}', [1]],
  ["$['a.b'][*]", '{"a.b":[{"id":1},{"id":2}]}', [1, 2]],
  ['$[1]', '[{"page":1},[{"id":1},{"id":2}]]', [1, 2]],
  ['$.teams[*].members', '{"teams":[{"members":[{"id":1}]},{"members":null},{"members":[{"id":2}]}]}', [1, 2]],
  ['byName.*', '{"byName":{"x":{"id":1},"y":{"id":2}}}', [1, 2]],
  ['$', '{"id":1,"error":"disk full"}', [1]],
])('the rows at %s are found in %s', async (records, reply, ids) => {
  expect(idsOf(await read(() => reply, { records }))).toEqual(ids)
})

test('a field that first comes on a later page is a column, or else rejects its row and says how to keep it', async () => {
  const pages = [[{ id: 1 }], [{ id: 2 }, { id: 3, late: 'x' }], [{ id: 'four' }], []]
  const handle: Handler = ({ query }) => pages[Number(query.page) - 1]
  expect((await read(handle, { paging: 'page' })).rows).toEqual([
    ['1', null],
    ['2', null],
    ['3', 'x'],
    ['four', null],
  ])
  expect((await read(handle, { paging: 'page', samplePages: 1 })).reasons).toEqual([
    expect.stringMatching(/^"items", page 2, line 2: the key "late".*#type\.late=text/),
    expect.stringMatching(/^"items", page 3, line 1: the key "id" has a string/),
  ])
  const declared = await read(handle, { paging: 'page', samplePages: 1, types: { late: 'text', id: 'text' } })
  expect(declared).toMatchObject({ rows: [{}, {}, ['3', 'x'], ['four', null]], reasons: [] })
})

test('an empty table has the columns that its options list', async () => {
  expect(await read(() => ({ data: [] }), { types: { id: 'int32' } })).toMatchObject({
    columns: ['id int32'],
    rows: [],
  })
})

test('a reply may be packed, and in another encoding', async () => {
  const gbk = Buffer.concat([Buffer.from('[{"v":"'), Buffer.from('cafd', 'hex'), Buffer.from('"}]')])
  const handle: Handler = (_, response) => response.setHeader('content-encoding', 'gzip') && gzipSync(gbk)
  expect((await read(handle, { encoding: 'GBK' })).rows).toEqual([['数']])
  await expect(read(handle)).rejects.toThrow(/page 1: line 1 is not UTF-8.*"encoding"/)
})

const MEGABYTE = Buffer.alloc(1 << 20, ' ')

const flood: Handler = (_, response) => {
  const more = (): void => void (response.write(MEGABYTE) && more())
  response.on('drain', more)
  more()
  return response
}

const drip: Handler = (_, response) => {
  const timer = setInterval(() => response.write(' '), 2)
  return response.on('close', () => clearInterval(timer))
}

test.each<[string, Handler, RegExp, TableOptions?]>([
  ['a sign-in page', () => '\n<!DOCTYPE html><title>Sign in</title>', /with a web page, not JSON.*sign-in/],
  ['XML', () => '<?xml version="1.0"?><a/>', /"items", page 1: line 1 is not valid JSON/],
  ['JSON that is cut short', () => '{"data":[{"id":1},', /its JSON is cut short/],
  ['JSON nested without end', () => '['.repeat(100_000), /nested more than 1,000 deep/],
  ['a list of numbers', () => [1, 2], /holds no JSON objects/],
  ['no rows', () => [], /gave no rows.*"types"/],
  [
    'other keys',
    () => ({ result: { list: [{ id: 1 }] } }),
    /nothing at \$\.data.*has: \$\.result\.list/,
    { records: 'data' },
  ],
  [
    'an error under status 200',
    () => ({ errcode: 40_001, errmsg: 'bad token' }),
    /an error: errcode: 40001, errmsg: "bad token"/,
  ],
  ['an error beside some rows', () => ({ data: [{ id: 1 }], errors: [{ message: 'timeout' }] }), /an error.*timeout/],
  [
    'an error status',
    (_, response) => response.writeHead(422).end('{"detail":\n"no"}'),
    /422 Unprocessable \w+: \{"detail": "no"}/,
  ],
  ['a flood', flood, /larger than 32 MB.*smaller pages/],
  [
    'a small reply that unpacks to a huge one',
    (_, response) =>
      response.setHeader('content-encoding', 'gzip') && Buffer.concat(Array(50).fill(gzipSync(MEGABYTE))),
    /larger than 32 MB/,
  ],
  [
    'redirects without end',
    (_, response) => response.writeHead(302, { location: '/again' }).end(),
    /more than 5 times/,
  ],
  [
    'a wait of a day',
    (_, response) => response.writeHead(429, { 'retry-after': '86400' }).end(),
    /86,400 s.*at most 900 s/,
  ],
  ['429 without end', (_, response) => response.writeHead(429, { 'retry-after': '0' }).end(), /429 Too Many Requests/],
])('%s is a clear error', async (_, handle, message, options) => {
  await expect(read(handle, options)).rejects.toThrow(message)
})

test('a reply that drips without end, or never starts, is given up', async () => {
  const impatient = { readTimeoutMs: 100, retry: 0 }
  await expect(read(drip, {}, impatient)).rejects.toThrow(/had not ended after 0.5 s|no answer in 0.1 s/)
  await expect(read((_, response) => response, {}, impatient)).rejects.toThrow(/no answer in 0.1 s/)
})

test.each<[TableOptions, RegExp]>([
  [{ body: '{}' }, /needs the method POST/],
  [{ method: 'post', body: '{a:1}' }, /not valid JSON/],
  [{ path: 'https://elsewhere.example/items' }, /only what follows the connection’s address/],
  [{ path: '/a/%2e%2e/../admin' }, /leads out of the connection’s address/],
  [{ records: '$..items' }, /records: use a path/],
])('%j is refused before any request', async (options, message) => {
  const api = await serve(() => [])
  await expect(readTable(await connect(api), options)).rejects.toThrow(message)
  expect(api.asked).toEqual([])
})

test('dropped connections and server errors are tried again `retry` times, and no row comes twice', async () => {
  const flaky: Handler = ({ number, query }, response) => {
    if (number === 1) return response.writeHead(502).end()
    if (number === 2) return response.writeHead(200).write('[{"id":2}', () => response.destroy()) && response
    return Number(query.page) < 3 ? [{ id: Number(query.page) }] : []
  }
  expect(idsOf(await read(flaky, { firstPage: 1, paging: 'page' }, { retry: 2 }))).toEqual([1, 2])
  await expect(read(flaky, { paging: 'page' }, { retry: 1 })).rejects.toMatchObject({ problem: { code: 'transient' } })
})

test('Retry-After is waited out, with no retry used', async () => {
  const times: number[] = []
  const api = await serve(({ number }, response) => {
    times.push(performance.now())
    return number < 2 ? response.writeHead([429, 503][number]!, { 'retry-after': '0.1' }).end() : [{ id: 1 }]
  })
  const notices: string[] = []
  expect(idsOf(await readTable(await connect(api, { retry: 0 }, notices)))).toEqual([1])
  expect(times[2]! - times[0]!).toBeGreaterThan(190)
  expect(notices).toEqual([expect.stringContaining('is limiting requests')])
})

test.each<[string, string | undefined, number | undefined]>([
  ['120', undefined, 120_000],
  ['Sun, 06 Nov 1994 08:49:37 GMT', 'Sun, 06 Nov 1994 08:49:07 GMT', 30_000],
  ['Sunday, 06-Nov-94 08:49:37 GMT', undefined, 37_000],
  ['Sun Nov  6 08:49:37 1994', undefined, 37_000],
  ['Sat, 05 Nov 1994 08:49:37 GMT', undefined, 0],
  ['-5', undefined, undefined],
  ['soon', undefined, undefined],
])('Retry-After: %s', (asked, date, pause) => {
  expect(askedPause({ 'retry-after': asked, date }, Date.UTC(1994, 10, 6, 8, 49))).toBe(pause)
})

test('waits grow as Fibonacci numbers, up to the maximum', () => {
  const settings = { retryBackoffMultiplierMs: 100, retryBackoffMaxMs: 1_000 }
  expect([1, 2, 3, 4, 5, 6, 7, 100].map((count) => fibonacciPause(count, settings))).toEqual([
    100, 100, 200, 300, 500, 800, 1_000, 1_000,
  ])
})
