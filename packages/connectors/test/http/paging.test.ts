import type { TableOptions } from '@penstock/core'
import { expect, test } from 'vitest'
import { connect, idsOf, items, range, read, readTable, serve, type Handler } from './support.ts'

const after = (count: number, from: number): number | null => (from + 3 < count ? from + 3 : null)

/** Each gives a table of `count` rows, three at a time. */
const APIS: Record<string, [TableOptions, (count: number) => Handler]> = {
  'page numbers, ending in an empty page': [
    { paging: 'page' },
    (count) =>
      ({ query }) =>
        items(count, (Number(query.page) - 1) * 3, 3),
  ],
  'pages from 0 whose size the server caps': [
    { paging: 'page', pageParameter: 'p', firstPage: 0, pageSize: 100, sizeParameter: 'per_page' },
    (count) =>
      ({ query }) => ({ content: items(count, Number(query.p) * 3, query.per_page === '100' ? 3 : 1) }),
  ],
  'pages that end in a 404': [
    { paging: 'page' },
    (count) =>
      ({ query }, response) => {
        const results = items(count, (Number(query.page) - 1) * 3, 3)
        return results.length > 0 ? { count, results } : response.writeHead(404).end()
      },
  ],
  'pages that repeat the last': [
    { paging: 'page' },
    (count) =>
      ({ query }) => ({
        total: count,
        rows: items(count, (Math.min(Number(query.page), Math.ceil(count / 3)) - 1) * 3, 3),
      }),
  ],
  'pages in a body, under a code of their own, that end in null': [
    {
      paging: 'page',
      method: 'post',
      body: '{"big": 9007199254740993, "page": {"size": 3}}',
      pageParameter: 'page.no',
    },
    (count) =>
      ({ body }) => {
        const list = items(
          count,
          (Number(/^\{"big":9007199254740993,"page":\{"no":(\d+),"size":3}}$/.exec(body)![1]) - 1) * 3,
          3,
        )
        return { code: 1, msg: 'fine', data: { list: list.length > 0 ? list : null } }
      },
  ],
  'offsets whose limit the server caps': [
    { paging: 'offset', pageSize: 50 },
    (count) =>
      ({ query }) => ({ data: items(count, Number(query.offset), 3) }),
  ],
  'cursors beyond 53 bits, with the last one and its list left out': [
    { paging: 'cursor', next: 'at', records: 'things' },
    (count) =>
      ({ query }) => {
        const from = query.cursor ? Number(BigInt(query.cursor) - 2n ** 60n) : 0
        return from < count
          ? `{"things":${JSON.stringify(items(count, from, 3))},"at":${2n ** 60n + BigInt(from + 3)}}`
          : {}
      },
  ],
  'cursors that need escaping, by a usual name': [
    { paging: 'cursor' },
    (count) =>
      ({ query }) => {
        const from = Number(query.cursor?.replace('/a+b &=', '') ?? 0)
        return { members: items(count, from, 3), meta: { next_cursor: after(count, from) ? `/a+b &=${from + 3}` : '' } }
      },
  ],
  'the last row’s id as the cursor': [
    { paging: 'cursor', next: '$.data[-1].id', pageParameter: 'starting_after' },
    (count) =>
      ({ query }) => {
        const from = Number(query.starting_after ?? -1) + 1
        return { object: 'list', data: items(count, from, 3), has_more: after(count, from) !== null }
      },
  ],
  'a feed that gives its cursor back once it has caught up': [
    { paging: 'cursor', next: 'position' },
    (count) =>
      ({ query }) => ({
        data: items(count, Number(query.cursor ?? 0), 3),
        position: Math.min(count, Number(query.cursor ?? 0) + 3),
      }),
  ],
  'a Link header, by default': [
    {},
    (count) =>
      ({ query }, response) => {
        const next = after(count, Number(query.from ?? 0))
        response.setHeader('link', `<?from=0>; rel="first"${next ? `, <?from=${next}&f=a,b>; rel="next"` : ''}`)
        return items(count, Number(query.from ?? 0), 3)
      },
  ],
  'links in the reply, by default': [
    {},
    (count) =>
      ({ query, url }) => {
        const next = after(count, Number(query.skip ?? 0))
        return {
          value: items(count, Number(query.skip ?? 0), 3),
          ...(next && { '@odata.nextLink': `${url.origin}/v1/items?skip=${next}` }),
        }
      },
  ],
  'links at a path, with empty pages between': [
    { paging: 'link', next: 'go.on', records: 'data' },
    (count) =>
      ({ url }) => {
        const step = Number(/\d+$/.exec(url.pathname)?.[0] ?? 0)
        return {
          data: step % 2 ? items(count, ((step - 1) / 2) * 3, 3) : [],
          go: { on: step < count ? `step${step + 1}` : null },
        }
      },
  ],
}

test.each(Object.entries(APIS))('every row comes once and in order from %s', async (_, [options, api]) => {
  for (const count of [1, 3, 6, 7])
    for (const samplePages of [1, 10])
      expect(idsOf(await read(api(count), { ...options, samplePages }))).toEqual(range(count))
})

test('describing and reading ask for each page once, and a second read asks afresh', async () => {
  const api = await serve(({ query }) => items(7, Number(query.offset), 3))
  const endpoint = await connect(api)
  await readTable(endpoint, { paging: 'offset', samplePages: 2 })
  expect(api.asked.map(({ query }) => query.offset)).toEqual(['0', '3', '6', '7'])
  const [schema] = await endpoint.catalog.describeTables(['items'], {
    side: 'source',
    optionsOf: () => ({ paging: 'offset' }),
  })
  for (const _ of range(2)) await Array.fromAsync(endpoint.source!.read({ relation: { schema: schema! }, columns: [] }))
  expect(api.asked).toHaveLength(12)
})

const page = (id: number): object[] => [{ id }]

test.each<[string, TableOptions, Handler, RegExp]>([
  ['ignores the parameter', { paging: 'page' }, () => page(1), /page 2 has the same rows as page 1.*pageParameter/],
  [
    'goes round',
    { paging: 'page', firstPage: 1 },
    ({ number }) => page(number % 3),
    /page 4 has the same rows as page 1/,
  ],
  [
    'gives a cursor again',
    { paging: 'cursor' },
    ({ number }) => ({ data: page(number), next: `c${number % 2}` }),
    /page 3 leads back to page 2/,
  ],
  ['never ends', { paging: 'offset', maxPages: 20 }, ({ number }) => page(number), /have not ended after 20.*maxPages/],
  [
    'gives empty pages without end',
    { paging: 'cursor', maxPages: 20 },
    ({ number }) => ({ data: [], next: `c${number}` }),
    /one empty page leads to another/,
  ],
  [
    'has a cursor that the table ignores',
    {},
    () => ({ data: page(1), next_token: 'x' }),
    /more than the 1 row.*\$\.next_token/,
  ],
  [
    'has its cursor at another path',
    { paging: 'cursor', next: 'nxet' },
    () => ({ data: page(1), next: 'x' }),
    /the next one is at \$\.next/,
  ],
  [
    'has more of an oddly named list',
    {},
    () => ({ kind: 'x', people: page(1), has_more: true }),
    /has more than the 1 row/,
  ],
  ['pages two lists', { paging: 'page' }, () => ({ a: page(1), b: page(2) }), /several lists: \$\.a, \$\.b.*"records"/],
  ['says that it has more', {}, () => ({ data: page(1), hasMore: true }), /Choose its way of paging/],
  ['says so elsewhere', { hasMore: 'a.b', records: 'data' }, () => ({ data: page(1), a: { b: 1 } }), /has more than/],
  ['counts more', {}, () => ({ data: page(1), meta: { total: 2 } }), /2 rows by its own count, and gave 1.*Choose/],
  [
    'counts more in a header',
    {},
    (_, response) => response.setHeader('x-total-count', '9') && page(1),
    /9 rows by its own count/,
  ],
  [
    'counts its pages from 0',
    { paging: 'page' },
    ({ query }) => ({ total: 7, data: items(7, Number(query.page) * 3, 3) }),
    /7 rows by its own count, and gave 4.*firstPage/,
  ],
  [
    'counts from 0 and gives no total',
    { paging: 'page' },
    ({ query }) => items(7, Number(query.page) * 3, 3),
    /page 0 has rows that page 1 lacks.*firstPage/,
  ],
  [
    'has all its rows on page 0',
    { paging: 'page' },
    ({ query }) => items(2, Number(query.page) * 3, 3),
    /page 0 has rows/,
  ],
  [
    'loses a page in the middle',
    { paging: 'page', firstPage: 1 },
    ({ number }, response) => (number < 2 ? page(number) : response.writeHead(404).end()),
    /page 3 of "items" with 404 Not Found/,
  ],
  [
    'reports an error in place of a page',
    { paging: 'page', firstPage: 1 },
    ({ number }) => (number < 2 ? { code: 0, msg: '', data: page(number) } : { code: 5001, msg: 'busy', data: null }),
    /page 3 of "items" with an error: code: 5001, msg: "busy"/,
  ],
  [
    'changes its shape',
    { paging: 'page' },
    ({ number }) => (number < 1 ? { data: page(number) } : { note: 'slow down' }),
    /page 2: the reply has nothing at \$\.data.*note/,
  ],
  [
    'sends an empty reply in place of a page',
    { paging: 'page' },
    ({ number }) => (number < 1 ? page(number) : ''),
    /page 2: the reply is empty/,
  ],
])('an API that %s fails the table', async (_, options, handle, message) => {
  await expect(read(handle, options)).rejects.toThrow(message)
})

test('a cursor of 0 is the end, and a path that finds none is pointed out', async () => {
  const handle: Handler = ({ number }) => ({ data: page(number), at: number === 0 ? 7 : 0 })
  expect(idsOf(await read(handle, { paging: 'cursor', next: 'at' }))).toEqual([0, 1])
  const { catalog } = await connect(await serve(handle))
  const [table] = await catalog.describeTables(['t'], {
    side: 'source',
    optionsOf: () => ({ paging: 'cursor', next: 'ta' }),
  })
  expect(table!.notes!.at(-1)!.en).toContain('it is the only page')
})

test('the checks for further rows can be turned off', async () => {
  const handle = () => ({ data: page(1), total: 99 })
  expect(idsOf(await read(handle, { total: 'none' }))).toEqual([1])
  expect(idsOf(await read(() => ({ ...handle(), next: '?page=2' }), { paging: 'none' }))).toEqual([1])
})
