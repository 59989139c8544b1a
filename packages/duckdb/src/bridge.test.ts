import * as fc from 'fast-check'
import { afterAll, describe, expect, test } from 'vitest'
import {
  batchBytes,
  bytesColumn,
  parseTypeText,
  takeColumn,
  textColumn,
  textsOf,
  typeText,
  type Column,
  type LogicalType,
} from '@penstock/core'
import { columnOf, fileTypes, SEEDED, withTexts, type Texts } from '@penstock/core/testing'
import { beyondSql, openDuck, rowNumbers } from './index.ts'
import { ask, batchOf, inSession, rowsOf } from './testing/helpers.ts'

const duck = await openDuck({ timeZone: 'Asia/Shanghai' })
afterAll(() => duck.close())

const column = (type: string, ...texts: Texts): Column => columnOf(texts, parseTypeText(type)!)

/** Reversed by a sort, so that DuckDB rebuilds every value. */
function throughSort(values: Column, carried: boolean): Promise<Texts> {
  const { type, length } = values
  const numbers = rowNumbers(length)
  const fields = [
    { name: 'v', type, carried },
    { name: 'n', type: numbers.type },
  ]
  return inSession(duck, async (session) => {
    await session.load({ name: 't', fields }, [batchOf(values, numbers)])
    const rows = await rowsOf(session.query('select v from t order by n desc', [{ type, carried }]))
    return rows.map(([text]) => text!).reverse()
  })
}

describe('every type', () => {
  /** Some are repeated past the end of one vector. */
  const columns = fc.tuple(withTexts(fileTypes), fc.nat(9)).map(([[type, texts], chance]) => {
    const length = chance === 0 && texts.length > 0 ? 2100 : texts.length
    return takeColumn(
      columnOf(texts, type),
      Array.from({ length }, (_, row) => row % texts.length),
    )
  })

  test('comes back exactly when it is carried', async () => {
    await fc.assert(
      fc.asyncProperty(columns, async (values) => {
        expect(await throughSort(values, true)).toEqual(textsOf(values))
      }),
      { ...SEEDED, numRuns: 150 },
    )
  })

  test('comes back exactly from its SQL type, but for the rows that beyondSql names', async () => {
    await fc.assert(
      fc.asyncProperty(columns, async (values) => {
        const [back, beyond] = [await throughSort(values, false), beyondSql(values)]
        const changed = textsOf(values).flatMap((text, row) => (back[row] === text ? [] : [[row, text]]))
        expect(changed).toEqual([...(beyond ?? [])])
      }),
      { ...SEEDED, numRuns: 150 },
    )
  })

  // A round trip would hide a mistake that both directions share, so each is held against DuckDB's own text.
  test.each([
    ['boolean', 'true'],
    ['int8', '-128'],
    ['int64', '-9223372036854775808'],
    ['uint64', '18446744073709551615'],
    ['float32', '1.5'],
    ['decimal(4,2)', '-99.99'],
    ['decimal(9,2)', '-9999999.99'],
    ['decimal(18,4)', '-99999999999999.9999'],
    ['decimal(38,10)', '-9999999999999999999999999999.9999999999'],
    ['text', 'thirteen byte'],
    ['text', ''],
    ['binary', '\\x00ff', '\\x00\\xFF'],
    ['bits', '0101100111'],
    ['bits', '00000000'],
    ['date', '1969-12-31'],
    ['date', '-infinity'],
    ['time(6)', '24:00:00'],
    ['time(9)', '23:59:59.999999999'],
    ['timestamp(6)', '0001-01-01 00:00:00.000001'],
    ['timestamp(6)', 'infinity'],
    ['timestamp(6)', '-infinity'],
    ['timestamp(9)', '1969-12-31 23:59:59.999999999'],
    ['timestamp(9)', '-infinity'],
    ['instant(6)', '2024-02-29 16:00:00.5+00', '2024-03-01 00:00:00.5+08'],
    ['instant(9)', '2024-02-29 16:00:00.000000001+00', '2024-03-01 00:00:00.000000001+08'],
    ['duration(6)', '-838:59:59.000001'],
    ['uuid', '80112233-4455-6677-8899-aabbccddee7f'],
    ['json', '{"a": 12345678901234567890123}'],
    ['array<int32>', '[1,null]', '[1, NULL]'],
    ['map<text,decimal(5,1)>', '{"a":1.5}', '{a=1.5}'],
  ] as [string, string, string?][])('%s %s means the same in SQL', async (name, text, spelt = text) => {
    const values = column(name, text, null)
    expect(await ask(duck, 'select v::varchar from t', values)).toEqual([[spelt], [null]])
    const made = await inSession(duck, (session) => rowsOf(session.query(`select '${spelt}'`, [{ type: values.type }])))
    expect(made).toEqual([[text]])
  })
})

describe('values that SQL cannot hold', () => {
  test.each([
    ['date', '0000-00-00', '2024-02-29'],
    ['timestamp(0)', '2024-00-15 10:00:00', '2024-02-29 10:00:00'],
    ['decimal(10,2)', 'NaN', '1.50'],
    ['numeric', '-Infinity', `1${'0'.repeat(70)}.5`],
    ['array<int32>', '{{1,2},{3,4}}', '[1]'],
    ['timestamp(9)', '9999-12-31 23:59:59.999999999', '2000-01-01 00:00:00.000000001'],
    ['duration(9)', '00:00:00.000000001', '00:00:00.000001'],
    ['bits', '', '1'],
  ])('%s %s is carried, and is named where SQL would see NULL', async (type, odd, plain) => {
    const values = column(type, plain, odd, null)
    expect(await throughSort(values, true)).toEqual([plain, odd, null])
    expect(await throughSort(values, false)).toEqual([plain, null, null])
    expect(beyondSql(values)).toEqual(new Map([[1, odd]]))
  })

  test('an outlier inside a list counts for its row', async () => {
    const values = column('array<date>', '["2024-01-01"]', '["2024-01-01","0000-00-00"]', '["infinity"]')
    expect(await throughSort(values, true)).toEqual(textsOf(values))
    expect([...beyondSql(values)!.keys()]).toEqual([1])
  })

  test('text that is not UTF-8 never reaches a string function, even where its halves would be', async () => {
    const values = bytesColumn([Uint8Array.of(0xc3), Uint8Array.of(0xa9), Uint8Array.of(97)], { kind: 'text' })
    expect([...beyondSql(values)!.keys()]).toEqual([0, 1])
    expect(await ask(duck, 'select upper(v) from t', values)).toEqual([[null], [null], ['A']])
  })
})

describe('what a query can make', () => {
  test.each([
    ['170141183460469231731687303715884105727::hugeint', 'numeric(39,0)', '170141183460469231731687303715884105727'],
    ["'340282366920938463463374607431768211455'::uhugeint", 'numeric(39,0)', '340282366920938463463374607431768211455'],
    [`'-${'9'.repeat(50)}'::bignum`, 'numeric', `-${'9'.repeat(50)}`],
    ["interval '1 month 2 days 3 seconds'", 'text', '1 month 2 days 00:00:03'],
    ["'b'::enum('a', 'b')", 'text', 'b'],
    ["'10:00:00+05:30'::timetz", 'text', '10:00:00+05:30'],
    ["'2024-01-01 00:00:01'::timestamp_s", 'timestamp(0)', '2024-01-01 00:00:01'],
    ["'2024-01-01 00:00:01.5'::timestamp_ms", 'timestamp(3)', '2024-01-01 00:00:01.5'],
    ['null', 'text', null],
    ['[1, 2]::int[2]', 'array<int32>', '[1,2]'],
    ["['1'::bit, null]", 'array<bits>', '["1",null]'],
    ['[[1::hugeint], [], null]', 'array<array<numeric(39,0)>>', '[[1],[],null]'],
    ['union_value(a := 1)', 'json', '{"a":1}'],
    ["{'a': 1}::variant", 'json', '{"a":1}'],
    ["'POINT(1 2)'::geometry", 'text', 'POINT (1 2)'],
    ["row(1, 'a')", 'struct<1:int32,2:text>', '{"1":1,"2":"a"}'],
  ])('%s is %s', async (expression, type, text) => {
    const [result] = await duck.describe(`select ${expression}`, [])
    expect(typeText(result!.type)).toBe(typeText(parseTypeText(type)!))
    expect(await ask(duck, `select ${expression}`)).toEqual([[text]])
  })

  test('an interval is a duration on request, unless it has months', () =>
    inSession(duck, async (session) => {
      const results = [{ type: { kind: 'duration', precision: 6 } as LogicalType }]
      expect(await rowsOf(session.query("select interval '2 days -1 second'", results))).toEqual([['47:59:59']])
      await expect(rowsOf(session.query("select interval '1 month'", results))).rejects.toMatchObject({
        isAboutValue: true,
      })
    }))

  test('lists that share, skip or reorder elements are read as SQL shows them', async () => {
    const values = column('array<text>', '["a long first element","b","c"]', null, '["d",null]', '[]')
    expect(await ask(duck, "select v[2:], list_reverse(v), ['the same in every row'] from t", values)).toEqual([
      ['["b","c"]', '["c","b","a long first element"]', '["the same in every row"]'],
      [null, null, '["the same in every row"]'],
      ['[null]', '[null,"d"]', '["the same in every row"]'],
      ['[]', '[]', '["the same in every row"]'],
    ])
  })

  test('large values leave in batches of one row, and small ones in batches of at most a megabyte', async () => {
    const large = textColumn(['a', 'b', 'c'].map((letter) => letter.repeat(10_000_000)))
    await inSession(duck, async (session) => {
      const results = [{ type: large.type }]
      const step = await session.prepare({ name: 't', fields: [{ name: 'v', type: large.type }] }, 'from t', results)
      const batches = await Array.fromAsync(step(batchOf(large)))
      expect(batches.map(({ length }) => length)).toEqual([1, 1, 1])
      expect(Buffer.concat(batches.map(({ columns }) => columns[0]!.data)).equals(large.data)).toBe(true)
      const small = await Array.fromAsync(session.query("select repeat('x', 1000) from range(5000)", results))
      expect(small.reduce((rows, { length }) => rows + length, 0)).toBe(5000)
      expect(Math.max(...small.map(batchBytes))).toBeLessThan(1.01 * 2 ** 20)
    })
  })

  test('a batch of another type is refused before it is copied', () =>
    inSession(duck, async (session) => {
      const table = { name: 't', fields: [{ name: 'v', type: parseTypeText('int8')! }] }
      await expect(session.load(table, [batchOf(column('int64', '1'))])).rejects.toThrow('does not fit')
    }))
})
