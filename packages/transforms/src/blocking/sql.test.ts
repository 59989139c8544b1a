import { describe, expect, test } from 'vitest'
import { Bench, shapeOf, table } from '../testing/harness.ts'

const bench = new Bench('Asia/Shanghai')
const WIDE = `${'9'.repeat(35)}.${'1'.repeat(30)}`

const orders = table(
  {
    id: ['uint64!', '18446744073709551615', '2', '3'],
    who: ['text(8)', 'ann', 'bo', null],
    price: ['decimal(12,2)', '0.10', '0.20', null],
    due: ['timestamp(0)', '0000-00-00 00:00:00', '2024-00-01 00:00:00', '2024-02-29 00:00:00'],
    wide: ['decimal(65,30)', WIDE, null, 'NaN'],
  },
  { name: 'orders' },
)
const people = table(
  { who: ['text', 'ann', 'cy'], at: ['instant(6)', '2024-01-01 16:00:00.000001+00', null], n: ['numeric', '9', '10'] },
  { name: 'people.csv' },
)
const both = [orders, people]
const run = (query: string) => bench.run(both, 'sql', { query })

describe('free SQL', () => {
  test.each([
    'select * from orders',
    'from (from orders where id > 1) order by price desc nulls last limit 5;',
    `select o.* from orders o left join "people.csv" p on o.who = p.who and p.n > o.id % 7`,
    'with a as (from orders), b as (from a where id > 1) from b',
    'from orders where id > 2 union all from orders where id <= 2',
    `select * from orders where who not in (select 'x' from "people.csv") or true`,
  ])('keeps the types and the odd values of columns that it only passes on: %s', async (query) => {
    const made = await bench.apply(both, 'sql', { query })
    expect(shapeOf(made)).toEqual(shapeOf(orders).map((shape) => shape.replace('!', '')))
    const { rows, failures } = await bench.read(made)
    expect(failures).toEqual([])
    expect(rows.map(([id, , , due, wide]) => [id, due, wide])).toEqual(
      expect.arrayContaining([
        ['18446744073709551615', '0000-00-00 00:00:00', WIDE],
        ['2', '2024-00-01 00:00:00', null],
        ['3', '2024-02-29 00:00:00', 'NaN'],
      ]),
    )
  })

  test.each([
    ['select n from "people.csv" order by n desc', ['10', '9']],
    ['select n from "people.csv" order by 1 desc limit 1', ['10']],
    ['select a.n from "people.csv" a join "people.csv" b on a.n > b.n', ['10']],
    ['select n from (select n from "people.csv" union all select 9.5) order by all', ['9', '9.5', '10']],
    ['with p as (from "people.csv") select max(n) from p', ['10']],
    ['with p as (from "people.csv") select a.n from p a, p b where a.n > b.n', ['10']],
    [
      'with recursive p as (select n from "people.csv" union all select n + 2 from p where n < 10) select max(n) from p',
      ['11'],
    ],
    ['with p as (from "people.csv") select n from p a where exists (from p b where b.n > a.n)', ['9']],
    ['select n from "people.csv" a where exists (from "people.csv" b where b.n > a.n)', ['9']],
    ['select n from "people.csv" qualify row_number() over (order by n) = 1', ['9']],
    ['select n from "people.csv" where n in (select 9)', ['9']],
    ['select p.n from range(10) r join "people.csv" p on r.range = p.n', ['9']],
    ['select p.n::int from (select p from "people.csv" p) where p.n > 9', ['10']],
  ])('sees a wide decimal as a number wherever it looks at it: %s', async (query, expected) => {
    expect((await run(query)).rows.flat().map(Number)).toEqual(expected.map(Number))
  })

  test('computes exactly, in the job’s time zone, and reads only what it needs', async () => {
    const query = `select sum(id) as ids, sum(price) as total, max("at")::date as day, max("at") - timestamptz '2024-01-01 00:00+00' as span
      from orders left join "people.csv" using (who)`
    const made = await bench.apply(both, 'sql', { query, name: 'totals' })
    expect([made.schema.name, ...shapeOf(made)]).toEqual([
      'totals',
      'ids decimal(38,0)',
      'total decimal(38,2)',
      'day date',
      'span duration',
    ])
    const { rows, asked } = await bench.read(made)
    expect(rows).toEqual([['18446744073709551620', '0.30', '2024-01-02', '16:00:00.000001']])
    expect(asked.map(({ columns }) => columns)).toEqual([
      ['id', 'who', 'price'],
      ['who', 'at'],
    ])
    expect((await run('select count(*) from orders')).asked).toHaveLength(1)
  })

  test.each([
    'select id, year(due) from orders',
    'select id, due from orders order by due',
    'select id, due from orders union select id, due from orders',
    'with a as (from orders) select id, due from a where due is not null',
    'select id, due from orders union all select id, null from orders where false',
  ])('rejects the rows of dates that it would see as NULL: %s', async (query) => {
    const { values, failures } = await run(query)
    expect(values.id).toEqual(['3'])
    expect(failures).toMatchObject([
      { node: 'sql', column: 'due', values: { due: '0000-00-00 00:00:00' } },
      { node: 'sql', column: 'due', values: { id: '2' } },
    ])
  })

  test('passes like columns of several tables through UNION ALL, unless it looks at one of them', async () => {
    const older = table({ due: ['timestamp(0)', '0000-00-00 00:00:00', '2020-01-01 00:00:00'] }, { name: 'older' })
    const united = (rest: string) =>
      bench.run([orders, older], 'sql', { query: `select due from orders union all from older ${rest}` })
    expect((await united('')).values.due).toEqual([
      '0000-00-00 00:00:00',
      '2024-00-01 00:00:00',
      '2024-02-29 00:00:00',
      '0000-00-00 00:00:00',
      '2020-01-01 00:00:00',
    ])
    const { values, failures } = await united("where due > '2000-01-01'")
    expect([values.due, failures.length]).toEqual([['2024-02-29 00:00:00', '2020-01-01 00:00:00'], 3])
  })

  test.each([
    [`select who, ${'9'.repeat(50)} from "people.csv" limit 1`, ['ann', '9'.repeat(50)]],
    [`select who, key from "people.csv", json_each('{"a":1}') order by who limit 1`, ['ann', 'a']],
    [`from "people.csv" pivot (count(*) for who in ('ann') group by n) order by n limit 1`, ['9.000000000000', '1']],
    [`select who from "people.csv" order by who desc limit 50%`, ['cy']],
  ])('runs %s', async (query, row) => {
    expect((await run(query)).rows).toEqual([row])
  })

  test('tells names apart that SQL would not, and marks what varies', async () => {
    const made = await bench.apply(table({ a: ['int8', '1'], A: ['int8', '2'] }), 'sql', {
      query: 'select *, a, random() as r from things',
    })
    expect(made.schema.columns.map(({ name, varies }) => `${name}${varies ? '?' : ''}`)).toEqual([
      'a',
      'A_1',
      'a_2',
      'r?',
    ])
    expect((await bench.read(made, { columns: ['A_1', 'a_2'] })).rows).toEqual([['2', '1']])
  })

  test.each([
    ["  select '名', nothing from orders", 'nothing'],
    ["select * from read_csv('a.csv')", "read_csv('a.csv')"],
    ['select * from order_lines', 'order_lines'],
    ["select id from orders where price = '0.104'", "'0.104'"],
    ["with o as (from orders where due::date >= '2024-02-29 10:00') from o", "'2024-02-29 10:00'"],
    ['from orders a join orders b on a.who = b.id', 'from orders a join orders b on a.who = b.id'],
  ])('underlines the fault in %s', async (query, part) => {
    const { at } = await bench.fault(both, 'sql', { query })
    expect(at).toEqual({ node: 'sql', path: ['options', 'query'], offset: query.indexOf(part), length: part.length })
  })

  test('fails at the place where a value does', async () => {
    await expect(run('select who::int from orders')).rejects.toMatchObject({
      problem: { code: 'query', at: { node: 'sql', offset: 10 }, remedy: { en: expect.stringContaining('TRY') } },
    })
  })

  test('without end is stopped', async () => {
    const made = await bench.apply(both, 'sql', { query: 'select max(hash(range)) from range(1_000_000_000_000_000)' })
    await expect(bench.read(made, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
      problem: { code: 'stopped' },
    })
  })
})
