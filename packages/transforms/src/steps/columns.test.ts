import { hash } from 'node:crypto'
import { describe, expect, test } from 'vitest'
import type { Texts } from '@penstock/core/testing'
import { Bench, shapeOf, table } from '../testing/harness.ts'

const bench = new Bench('America/New_York')

const EXACT = {
  id: ['uint64!', '18446744073709551615', '9007199254740993', '0'],
  price: ['decimal(38,10)', '9999999999999999999999999999.9999999999', 'NaN', null],
  at: ['timestamp(9)', '9999-12-31 23:59:59.999999999', '0000-00-00 00:00:00', null],
} as const
const [ids, prices, times] = Object.values(EXACT).map((column) => column.slice(1))

describe('select and copy', () => {
  test('rename, reorder and drop, with every value as it was', async () => {
    const out = await bench.apply(table(EXACT), 'select', {
      columns: [
        { column: 'AT', as: 'id' },
        { column: 'id', as: 'at' },
      ],
    })
    expect(shapeOf(out)).toEqual(['id timestamp(9)', 'at uint64!', 'price decimal(38,10)'])
    expect((await bench.read(out)).values).toEqual({ id: times, at: ids, price: prices })
    expect(shapeOf(await bench.apply(table(EXACT), 'select', { drop: ['price'] }))).toEqual([
      'id uint64!',
      'at timestamp(9)',
    ])
    expect(shapeOf(await bench.apply(table(EXACT), 'select', { columns: [{ column: 'id' }], others: 'drop' }))).toEqual(
      ['id uint64!'],
    )
  })

  test('a copy is read once', async () => {
    const { values, asked } = await bench.run(table(EXACT), 'copy', { columns: [{ column: 'at', as: 'again' }] })
    expect(values).toEqual({ id: ids, price: prices, at: times, again: times })
    expect(asked.map(({ columns }) => columns)).toEqual([['id', 'price', 'at']])
  })

  test.each([
    ['select', { drop: ['pricee'] }, ['drop', 0], /no column "pricee"/],
    ['select', { columns: [{ column: 'id', as: 'price' }] }, ['columns', 0, 'as'], /two columns named "price"/],
    ['select', { others: 'drop' }, ['columns'], /No column would be left/],
    ['copy', { columns: [{ column: 'id', as: 'at' }] }, ['columns', 0, 'as'], /two columns/],
    ['copy', {}, ['columns'], /Fill in/],
    ['cast', { columns: [{ column: 'id', type: 'numbr' }] }, ['columns', 0, 'type'], /not a type/],
    ['replace', { column: 'id', find: '(?=a)', regex: true }, ['find'], /regular expression is not valid/],
    ['replace', { column: 'id', find: '(a)', replacement: '$2', regex: true }, ['replacement'], /group 2/],
    ['replace', { column: 'id', find: '(a)', replacement: '$10', regex: true }, ['replacement'], /group 10/],
    ['split', { column: 'id', separator: ',', into: ['id', 'id'] }, ['into', 1], /two columns/],
    ['regex-extract', { column: 'id', pattern: '(a)', into: ['x', 'y'] }, ['into'], /more new columns/],
    ['json-path', { column: 'id', values: [{ path: '$', as: 'x' }] }, ['column'], /holds no JSON/],
    ['explode', { column: 'id' }, ['column'], /not a list/],
  ] as const)('%s refuses %j', async (kind, options, path, message) => {
    expect(await bench.fault(table(EXACT), kind, options)).toMatchObject({
      message: { en: expect.stringMatching(message) },
      at: { node: kind, path: ['options', ...path] },
    })
  })
})

describe('cast', () => {
  test.each([
    [
      ['text', '9223372036854775807', '1.5', 'x', '1e3', null],
      'int64',
      ['9223372036854775807', null, null, '1000', null],
    ],
    [['uint64', '18446744073709551615', '1'], 'int64', [null, '1']],
    [['int64', '9007199254740993', '3'], 'float64', [null, '3']],
    [['decimal(10,3)', '1.005', '1.010'], 'decimal(5,2)', [null, '1.01']],
    [
      ['timestamp(9)', '2024-01-01 00:00:00.000000001', '2024-01-01 00:00:00.000001'],
      'timestamp',
      [null, '2024-01-01 00:00:00.000001'],
    ],
    [['timestamp', '2024-03-10 02:30:00', '2024-03-10 03:30:00'], 'instant', [null, '2024-03-10 07:30:00+00']],
    [['text', '中文字', '中文'], 'text(2)', [null, '中文']],
    [['text', '["abc"]', '["a",null]', '{'], 'array<text(2)>', [null, '["a",null]', null]],
    [['text', '{"a":"x"}', '{"a":1}'], 'struct<a:int8>', [null, '{"a":1}']],
  ] as const)('%j to %s rejects or nulls what does not fit', async (v, type, expected) => {
    const columns = [{ column: 'v', type }]
    const nulled = await bench.run(table({ v }), 'cast', { columns, onFailure: 'null' })
    expect([nulled.values.v, nulled.failures]).toEqual([expected, []])
    const { values, failures } = await bench.run(table({ v }), 'cast', { columns })
    const fits = (row: number): boolean => expected[row] !== null || v[row + 1] === null
    expect(values.v).toEqual(expected.filter((_, row) => fits(row)))
    expect(failures.map((failure) => failure.values.v!).sort()).toEqual(
      (v.slice(1) as string[]).filter((_, row) => !fits(row)).sort(),
    )
  })

  test('rounds only when asked to, and says why it rejects', async () => {
    const [from, columns] = [table({ v: ['decimal(10,3)', '-1.005'] }), [{ column: 'v', type: 'decimal(5,2)' }]]
    expect((await bench.run(from, 'cast', { columns, round: true })).values.v).toEqual(['-1.01'])
    expect((await bench.run(from, 'cast', { columns })).failures).toMatchObject([
      { node: 'cast', column: 'v', reason: { en: '"-1.005" would be rounded or cut in decimal(5,2).' } },
    ])
  })

  test('can turn impossible dates into NULL', async () => {
    const from = table({ d: ['date', '2024-00-10', 'infinity', '2024-01-10'] })
    const { values } = await bench.run(from, 'cast', { columns: [{ column: 'd', type: 'date' }], onFailure: 'null' })
    expect(values.d).toEqual([null, 'infinity', '2024-01-10'])
  })
})

describe('replace', () => {
  const s = ['text', "a.b.c 'x'", '', null] as const

  test.each([
    [{ find: '.', replacement: '\\1$1' }, "a\\1$1b\\1$1c 'x'"],
    [{ find: '.', replacement: '\\0', firstOnly: true }, "a\\0b.c 'x'"],
    [{ find: "'", replacement: "'); --" }, "a.b.c '); --x'); --"],
    [
      { find: '(\\w)\\.', replacement: '<$1|\\1|${1}0|$0|$$1|\\\\1|\\n|$>', regex: true, firstOnly: true },
      "<a|a|a0|a.|$1|\\1|\\n|$>b.c 'x'",
    ],
    [{ find: '(?i)[A-B]', regex: true }, "..c 'x'"],
  ])('%j', async (options, expected) => {
    expect((await bench.run(table({ s }), 'replace', { column: 's', ...options })).values.s).toEqual([
      expected,
      '',
      null,
    ])
  })

  test('works on the canonical text of any other type', async () => {
    const replaced = async (column: string, find: string): Promise<Texts> =>
      (await bench.run(table(EXACT), 'replace', { column, find, replacement: '_', into: 'new' })).values.new!
    expect(await replaced('id', '3')).toEqual(['1844674407_709551615', '900719925474099_', '0'])
    expect(await replaced('price', '.')).toEqual(['9999999999999999999999999999_9999999999', 'NaN', null])
    expect(await replaced('at', ' ')).toEqual(['9999-12-31_23:59:59.999999999', '0000-00-00_00:00:00', null])
  })
})

test('split gives the last column all that is left, and NULL for a part that is missing', async () => {
  const from = table({ s: ['text', 'a··b··c··d', '··', 'a', '', null] })
  const { rows } = await bench.read(
    await bench.apply(from, 'split', { column: 's', separator: '··', into: ['x', 'y', 's'] }),
    {
      columns: ['x', 'y', 's'],
    },
  )
  expect(rows).toEqual([
    ['a', 'b', 'c··d'],
    ['', '', null],
    ['a', null, null],
    ['', null, null],
    [null, null, null],
  ])
  const { values } = await bench.run(table(EXACT), 'split', { column: 'at', separator: '.', into: ['second', 'part'] })
  expect(values.part).toEqual(['999999999', null, null])
})

test('regex extract tells no match from an empty one', async () => {
  const from = table({ s: ['text', 'x 订单-12b 订单-3', '订单-', 'none', null] })
  const { values } = await bench.run(from, 'regex-extract', {
    column: 's',
    pattern: '(\\p{Han}+)-(\\d*)(b)?',
    into: ['a', 'b', 'c'],
  })
  expect(values).toMatchObject({
    a: ['订单', '订单', null, null],
    b: ['12', '', null, null],
    c: ['b', null, null, null],
  })
  const whole = await bench.run(table(EXACT), 'regex-extract', { column: 'id', pattern: '\\d{4}$', into: ['last'] })
  expect(whole.values.last).toEqual(['1615', '0993', null])
  const many = await bench.run(table({ s: ['text', 'abcdefghijk'] }), 'regex-extract', {
    column: 's',
    pattern: '(.)'.repeat(11),
    into: Array.from('ABCDEFGHIJK'),
  })
  expect(many.rows[0]!.slice(1).join('')).toBe('abcdefghijk')
})

describe('mask', () => {
  const masked = async (v: readonly [string, ...Texts], mask: object): Promise<Texts> =>
    (await bench.run(table({ v }), 'mask', { columns: [{ column: 'v', ...mask }] })).values.v!

  test('stars hide all of a value that is too short to keep its ends', async () => {
    const v = ['text', '13812345678', '张三丰😀老师', 'abcd', 'abc', '', null] as const
    expect(await masked(v, { keepFirst: 1, keepLast: 2 })).toEqual([
      '1********78',
      '张***老师',
      'a*cd',
      '***',
      '',
      null,
    ])
    expect(await masked(v, {})).toEqual(['***********', '******', '****', '***', '', null])
    expect(await masked(EXACT.id, { keepLast: 4 })).toEqual([`${'*'.repeat(16)}1615`, `${'*'.repeat(12)}0993`, '*'])
  })

  test.each(['partial', 'email'])('%s hides a value of any length', async (method) => {
    expect(await masked(['text', 'secret'.repeat(2_000)], { method })).toEqual(['*'.repeat(12_000)])
  })

  test('an email address keeps its first letter and its domain, and anything else nothing', async () => {
    const v = [
      'text',
      'ann.lee@example.com',
      '李雷@例子.test',
      'a@example.com',
      'nobody',
      'a@b.test, c@d.test',
      null,
    ] as const
    const expected = ['a***@example.com', '李***@例子.test', '***@example.com', '******', '*'.repeat(18), null]
    expect(await masked(v, { method: 'email' })).toEqual(expected)
  })

  test.each(['sha256', 'md5'])('%s is of the canonical text', async (method) => {
    const others = [
      ['text', 'é中\0', ''],
      ['instant', '2024-01-01 00:00:00.5+00'],
      ['float64', '1e+21', '1'],
      ['binary', '\\x00ff'],
    ] as const
    for (const v of [...Object.values(EXACT), ...others])
      expect(await masked(v, { method })).toEqual(v.slice(1).map((text) => (text === null ? null : hash(method, text))))
  })

  test('NULL keeps the type, and does not read the column', async () => {
    const out = await bench.apply(table({ at: EXACT.at, id: EXACT.id }), 'mask', {
      columns: [{ column: 'id', method: 'null' }],
    })
    const { values, asked } = await bench.read(out)
    expect([shapeOf(out), values.id, asked[0]!.columns]).toEqual([
      ['at timestamp(9)', 'id uint64'],
      [null, null, null],
      ['at'],
    ])
  })
})
