import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { batchBytes, makeColumn, textColumn, type Batch } from '@penstock/core'
import { SEEDED } from '@penstock/core/testing'
import { Bench, shapeOf, table, type Literal } from '../testing/harness.ts'

const bench = new Bench('Asia/Shanghai')
const on = [{ left: 'k', right: 'k' }]
const WIDE = `${'9'.repeat(35)}.${'1'.repeat(30)}`

const orders = table(
  {
    id: ['uint64!', '18446744073709551615', '2', '3', '4'],
    k: ['int64', '9007199254740993', '9007199254740992', null, '9007199254740993'],
    due: ['date', '0000-00-00', 'infinity', null, '2024-02-29'],
    wide: ['decimal(65,30)', WIDE, null, 'NaN', null],
  },
  { name: 'orders', primaryKey: ['id'] },
)
const people = table(
  {
    k: ['int64!', '7', '9007199254740993'],
    at: ['instant(9)!', '2024-01-01 00:00:00+00', '9999-12-31 23:59:59.999999999+00'],
    due: ['duration(0)', null, '838:59:59'],
  },
  { name: 'people', primaryKey: ['k'] },
)
const ORDERS_WITH_PEOPLE = [
  ['18446744073709551615', '9007199254740993', '0000-00-00', WIDE, '9999-12-31 23:59:59.999999999+00', '838:59:59'],
  ['2', '9007199254740992', 'infinity', null, null, null],
  ['3', null, null, 'NaN', null, null],
  ['4', '9007199254740993', '2024-02-29', null, '9999-12-31 23:59:59.999999999+00', '838:59:59'],
]

describe('join', () => {
  test('carries every value, keeps the left order, and keeps a key where the right is unique', async () => {
    const joined = await bench.apply([orders, people], 'join', { on })
    expect(shapeOf(joined).slice(-2)).toEqual(['at instant(9)', 'people_due duration(0)'])
    expect(joined.schema.primaryKey).toEqual(['id'])
    expect((await bench.read(joined, { batchRows: 3 })).rows).toEqual(ORDERS_WITH_PEOPLE)
    expect((await bench.read(joined, { columns: ['people_due'] })).rows.flat()).toEqual([
      '838:59:59',
      null,
      null,
      '838:59:59',
    ])
    expect((await bench.apply([people, orders], 'join', { on })).schema.primaryKey).toEqual([])
  })

  test('of each type gives what nested loops give', async () => {
    const keys = fc.array(fc.option(fc.nat(4).map(String)), { maxLength: 8 })
    const types = fc.constantFrom('left', 'inner', 'right', 'full', 'semi', 'anti')
    await fc.assert(
      fc.asyncProperty(keys, keys, types, async (lefts, rights, type) => {
        const left = table({ k: ['int8', ...lefts], a: ['text', ...lefts.map((_, i) => `a${i}`)] })
        const right = table({ k: ['int64', ...rights], b: ['text', ...rights.map((_, i) => `b${i}`)] })
        const expected = lefts.flatMap((k, i) => {
          const matches = rights.flatMap((other, j) => (k !== null && k === other ? [[k, `a${i}`, `b${j}`]] : []))
          if (type === 'semi' || type === 'anti') return matches.length > 0 === (type === 'semi') ? [[k, `a${i}`]] : []
          return matches.length === 0 && (type === 'left' || type === 'full') ? [[k, `a${i}`, null]] : matches
        })
        if (type === 'right' || type === 'full')
          expected.push(...rights.flatMap((k, j) => (k === null || !lefts.includes(k) ? [[k, null, `b${j}`]] : [])))
        const joined = await bench.apply([left, right], 'join', { type, on })
        expect((await bench.read(joined, { batchRows: 3 })).rows).toEqual(expected)
      }),
      { ...SEEDED, numRuns: 40 },
    )
  })

  test.each([
    ['int32', '7', 'text', '007', 'abc'],
    ['int64', '-1', 'decimal(30,2)', '-1.00', '-1.01'],
    ['uint64', '1', 'int8', '1', '-1'],
    ['numeric', '100.50', 'numeric', '100.5', '1005'],
    ['numeric', '100', 'decimal(5,2)', '100.00', '1.00'],
    ['decimal(5,2)', '0.10', 'float64', '0.1', '0.1000001'],
    ['date', '2024-02-29', 'timestamp(6)', '2024-02-29 00:00:00', '2024-02-29 00:00:00.000001'],
    ['date', '0000-00-00', 'date', '0000-00-00', '2024-00-00'],
    ['timestamp(0)', '2024-01-01 08:00:00', 'instant(6)', '2024-01-01 00:00:00+00', '2024-01-01 08:00:00+00'],
    [
      'instant(6)',
      '2024-01-01 00:00:00+00',
      'instant(9)',
      '2024-01-01 00:00:00+00',
      '2024-01-01 00:00:00.000000001+00',
    ],
    ['text(3)', 'abc', 'text', 'abc', 'ABC'],
  ])('matches %s %s with %s %s and not %s', async (leftType, key, rightType, same, other) => {
    const right = table({ k: [rightType, other, same], is: ['text', 'other', 'same'] })
    const { values } = await bench.run([table({ k: [leftType, key] }), right], 'join', { on })
    expect(values).toEqual({ k: [key], is: ['same'] })
  })

  test('keeps the key of a right row that the left column could not hold', async () => {
    const sides = [table({ k: ['int8', '1'] }), table({ k: ['text', 'abc', '1'] })]
    expect((await bench.run(sides, 'join', { type: 'full', on })).values).toEqual({ k: ['1', 'abc'] })
  })

  test('passes the left row kinds on, and rejects a delete on the right', async () => {
    const left = table({ k: ['int32', '1', '1', '2'] }, { kinds: ['update-before', 'update-after', 'delete'] })
    const right = table({ k: ['int32', '1', '2'], v: ['text', 'a', 'gone'] }, { kinds: ['insert', 'delete'] })
    const { kinds, values, failures } = await bench.run([left, right], 'join', { on })
    expect([kinds, values.v]).toEqual([
      ['update-before', 'update-after', 'delete'],
      ['a', 'a', null],
    ])
    expect(failures).toMatchObject([{ node: 'join', values: { k: '2', v: 'gone' } }])
  })

  test('places its faults', async () => {
    const at = async (options: object) => (await bench.fault([orders, people], 'join', options)).at!.path
    expect(await at({ on: [{ left: 'kk', right: 'k' }] })).toEqual(['options', 'on', 0, 'left'])
    expect(await at({ on: [{ left: 'due', right: 'k' }] })).toEqual(['options', 'on', 0, 'right'])
    expect(await at({ on, columns: ['at', 'at', 'at'] })).toEqual(['options', 'columns', 2])
  })

  test.each(['join', 'lookup'] as const)(
    '%s of tables beyond its memory puts the right rows together, in bounded batches',
    async (transform) => {
      const [count, step] = [3000, 1237]
      const text = (side: string, key: number) => `${side}${key}`.padEnd(key === 5 ? 10_000_000 : 7000, '.')
      const side = (name: string, keyAt: (row: number) => number): [Literal, Batch[]] => {
        const literal = table({ k: ['int32'], [name]: ['text'] })
        const batches = Array.from({ length: count / 100 }, (_, at): Batch => {
          const keys = Int32Array.from({ length: 100 }, (__, i) => keyAt(at * 100 + i))
          const k = makeColumn({
            type: literal.schema.columns[0]!.type,
            length: 100,
            data: new Uint8Array(keys.buffer),
          })
          return { length: 100, columns: [k, textColumn(Array.from(keys, (key) => text(name, key)))] }
        })
        return [literal, batches]
      }
      const leftKey = (row: number) => ((row * step) % count) - 10
      const supplied = new Map([side('a', leftKey), side('b', (row) => row)])
      const { rows, batches } = await bench.read(await bench.apply([...supplied.keys()], transform, { on }), {
        supplied,
      })
      const isRight = ([k, a, b]: (string | null)[], row: number, key = leftKey(row)) =>
        k === String(key) && a === text('a', key) && b === (key < 0 ? null : text('b', key))
      expect(rows.filter((row, i) => isRight(row, i))).toHaveLength(count)
      expect(rows.length).toBe(count)
      expect(batches.filter((batch) => batch.length > 1 && batchBytes(batch) > 1.1 * 2 ** 20)).toEqual([])
    },
  )
})

describe('lookup', () => {
  test('adds columns that may vary by run, and keeps the rows, their order and their key', async () => {
    const looked = await bench.apply([orders, people], 'lookup', { on })
    expect((await bench.read(looked)).rows).toEqual(ORDERS_WITH_PEOPLE)
    expect(looked.schema.primaryKey).toEqual(['id'])
    expect(looked.schema.columns.filter(({ varies }) => varies).map(({ name }) => name)).toEqual(['at', 'people_due'])
  })

  test('rejects a row with no match when asked, whichever columns are read', async () => {
    const looked = await bench.apply([orders, people], 'lookup', {
      on,
      onMissing: 'reject',
      columns: ['at'],
      prefix: 'p_',
    })
    const { rows, failures } = await bench.read(looked, { columns: ['p_at'] })
    expect(rows).toHaveLength(2)
    expect(failures.map(({ values, reason }) => [values.id, reason.en])).toEqual([
      ['2', '"people" has no row for "9007199254740992".'],
      ['3', '"people" has no row for NULL.'],
    ])
  })

  test('rejects only the rows that match several', async () => {
    const right = table({
      k: ['int32', '1', '2', '2', '3', '3', null, null],
      v: ['text', 'a', 'b', 'c', 'd', 'e', 'f', 'g'],
    })
    const left = table({ k: ['int32', '2', '1', null] }, { kinds: ['insert', 'delete', 'insert'] })
    const { rows, kinds, failures } = await bench.run([left, right], 'lookup', { on })
    expect([rows, kinds]).toEqual([
      [
        ['1', 'a'],
        [null, null],
      ],
      ['delete', 'insert'],
    ])
    expect(failures).toMatchObject([{ column: 'k', reason: { en: expect.stringContaining('2 rows for "2"') } }])
  })
})
