import { describe, expect, test } from 'vitest'
import { batchBytes } from '@penstock/core'
import { Bench, shapeOf, table } from '../testing/harness.ts'

const bench = new Bench()

describe('filter', () => {
  const from = table(
    {
      id: ['int64', '9007199254740992', '9007199254740993', null, '9007199254740994'],
      price: ['decimal(20,2)', '0.10', 'NaN', '0.30', null],
      at: ['instant(9)', null, '2024-01-01 00:00:00.000000001+00', null, '0000-00-00 00:00:00'],
    },
    { kinds: ['insert', 'delete', 'update-before', 'update-after'] },
  )

  test('drops false and NULL, and passes everything else as it was', async () => {
    const { rows, kinds, counts } = await bench.run(from, 'filter', { condition: 'id > 9007199254740992' })
    expect(rows).toEqual([
      ['9007199254740993', 'NaN', '2024-01-01 00:00:00.000000001+00'],
      ['9007199254740994', null, '0000-00-00 00:00:00'],
    ])
    expect([kinds, counts]).toEqual([['delete', 'update-after'], { filter: 2 }])
  })

  test('rejects a value that SQL cannot compare', async () => {
    const { values, failures } = await bench.run(from, 'filter', { condition: 'price = 0.1 + 0.2' })
    expect(values.price).toEqual(['0.30'])
    expect(failures).toMatchObject([{ node: 'filter', column: 'price', values: { price: 'NaN' } }])
  })

  test('by row kind, where a source with no kinds has only inserts', async () => {
    const { values, kinds } = await bench.run(from, 'row-kind-filter', {})
    expect([values.id, kinds]).toEqual([
      ['9007199254740992', '9007199254740994'],
      ['insert', 'update-after'],
    ])
    expect((await bench.run(table({ a: ['int8', '1'] }), 'row-kind-filter', { kinds: ['delete'] })).rows).toEqual([])
  })
})

describe('validate', () => {
  const from = table({ id: ['uint64!', '18446744073709551615', '2', '3', '4'], age: ['text', '30', '-1', null, 'old'] })
  const rules = [{ condition: 'age::int >= 0', message: "it's no age" }, { condition: 'id <> 2' }]

  test('sends each row one way, with every rule that it breaks', async () => {
    const { out, failed } = await bench.ports(from, 'validate', { rules }, { usedPorts: ['out', 'failed'] })
    expect(shapeOf(failed!)).toEqual(['id uint64!', 'age text', '_error text!'])
    expect(await bench.read(out!)).toMatchObject({ rows: [['18446744073709551615', '30']], failures: [] })
    expect(await bench.read(failed!)).toMatchObject({
      rows: [
        ['2', '-1', "it's no age; id <> 2"],
        ['3', null, "it's no age"],
        ['4', 'old', "it's no age"],
      ],
      failures: [],
      counts: { validate: 3 },
    })
  })

  test('rejects the failing rows where they go nowhere', async () => {
    const { rows, failures } = await bench.read(await bench.apply(from, 'validate', { rules }), { columns: ['id'] })
    expect(rows).toEqual([['18446744073709551615']])
    expect(failures.map(({ values }) => values.age)).toEqual(['-1', null, 'old'])
    expect(failures[0]!.reason.en).toBe("The row fails validation: it's no age; id <> 2")
  })

  test('needs a free name for the reason only if it is used', async () => {
    const options = { rules, errorColumn: 'age' }
    expect(Object.keys(await bench.ports(from, 'validate', options))).toEqual(['out'])
    expect((await bench.fault(from, 'validate', options, { usedPorts: ['failed'] })).at?.path).toEqual([
      'options',
      'errorColumn',
    ])
  })
})

describe('explode', () => {
  const id = ['int8!', '1', '2', '3'] as const

  test.each([
    [['array<int64>', '[9223372036854775807,null]', '[]', null], {}, 'int64', ['9223372036854775807', null]],
    [
      ['array<timestamp(9)>', '["2024-01-01 00:00:00.000000001","infinity"]', '[]', null],
      {},
      'timestamp(9)',
      ['2024-01-01 00:00:00.000000001', 'infinity'],
    ],
    [
      ['map<text,decimal(4,2)>', '{"a":1.50,"b":null}', '{}', null],
      {},
      'struct<key:text,value:decimal(4,2)>',
      ['{"key":"a","value":1.50}', '{"key":"b","value":null}'],
    ],
    [
      ['json', ' [ 0.10000000000000000001 , {"a": "]"} ]', '[ ]', 'null'],
      {},
      'json',
      ['0.10000000000000000001', '{"a": "]"}'],
    ],
    [['text', 'é、', '', null], { separator: '、' }, 'text', ['é', '']],
  ] as const)('%j', async (v, options, type, [first, second]) => {
    const from = table({ id, v }, { kinds: ['delete', 'insert', 'insert'] })
    const out = await bench.apply(from, 'explode', { column: 'v', position: 'n', ...options })
    expect(shapeOf(out)).toEqual(['id int8!', `v ${type}`, 'n int32'])
    expect(await bench.read(out)).toMatchObject({
      rows: [
        ['1', first, '1'],
        ['1', second, '2'],
        ['2', null, null],
        ['3', null, null],
      ],
      kinds: ['delete', 'delete', 'insert', 'insert'],
    })
    const { values } = await bench.run(from, 'explode', { column: 'v', into: 'item', keepEmpty: false, ...options })
    expect(values).toEqual({ id: ['1', '1'], v: [v[1], v[1]], item: [first, second] })
  })

  test('rejects what is no plain list', async () => {
    for (const v of [
      ['json', '{"a":1}', '[1]'],
      ['array<int8>', '{{1},{2}}', '[1]'],
    ] as const) {
      const { values, failures } = await bench.run(table({ v }), 'explode', { column: 'v' })
      expect([values.v, failures.map((failure) => failure.values.v)]).toEqual([['1'], [v[1]]])
    }
  })

  test('repeats a large row in batches of bounded size', async () => {
    const from = table({ big: ['text', 'x'.repeat(100_000)], v: ['array<int8>', JSON.stringify(Array(100).fill(1))] })
    const { batches, counts } = await bench.run(from, 'explode', { column: 'v' })
    expect(counts).toEqual({ explode: 100 })
    expect(Math.max(...batches.map(batchBytes))).toBeLessThan(2_500_000)
  })
})

describe('union', () => {
  const first = table(
    {
      id: ['int64!', '-9223372036854775808'],
      price: ['decimal(5,3)', '1.005'],
      at: ['date', '0000-00-00'],
      odd: ['int8', '1'],
    },
    { name: 'a', primaryKey: ['id'], kinds: ['delete'] },
  )
  const second = table(
    {
      odd: ['binary', '\\x61', '\\xff'],
      ID: ['uint64!', '18446744073709551615', '1'],
      price: ['int32', '7', null],
      at: ['timestamp(9)', '2024-01-01 00:00:00.000000001', null],
      more: ['text!', 'x', 'y'],
    },
    { name: 'b', primaryKey: ['ID'] },
  )

  test('matches columns by name, in types that hold both', async () => {
    const out = await bench.apply([first, second], 'union', { originColumn: 'from' })
    expect(shapeOf(out)).toEqual([
      'id decimal(20,0)!',
      'price decimal(13,3)',
      'at timestamp(9)',
      'odd text',
      'more text',
      'from text(255)!',
    ])
    expect(out).toMatchObject({ rowWise: false, carried: new Map(), schema: { name: 'a', primaryKey: ['from', 'id'] } })
    expect(await bench.read(out)).toMatchObject({
      rows: [
        ['-9223372036854775808', '1.005', '0000-00-00', '1', null, 'a'],
        ['18446744073709551615', '7.000', '2024-01-01 00:00:00.000000001', 'a', 'x', 'b'],
      ],
      kinds: ['delete', 'insert'],
      failures: [{ node: 'union', column: 'odd' }],
      counts: { union: 2 },
      asked: [{ isFirst: true }, { isFirst: false }],
    })
    expect((await bench.read(out, { columns: ['from'] })).values.from).toEqual(['a', 'b'])
  })

  test('of like tables keeps their native types, and no key without the column of origins', async () => {
    const { schema } = await bench.apply([first, first], 'table-merge', { include: ['*'], name: 'all' })
    expect(schema).toMatchObject({ name: 'all', primaryKey: [], columns: first.schema.columns })
  })

  test('keeps apart columns that differ only in case', async () => {
    const tables = [table({ a: ['int8', '1'] }), table({ A: ['int8', '2'], a: ['int8', '3'] })]
    expect((await bench.run(tables, 'union', {})).values).toEqual({ a: ['1', '3'], A: [null, '2'] })
  })
})
