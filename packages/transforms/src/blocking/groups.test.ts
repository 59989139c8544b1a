import { describe, expect, test } from 'vitest'
import { Bench, shapeOf, table } from '../testing/harness.ts'

const bench = new Bench()
const MOST = '9223372036854775807'

describe('deduplicate', () => {
  const versions = table(
    {
      k: ['int64', MOST, null, MOST, '9223372036854775806', null, MOST, MOST],
      at: ['timestamp(9)', ...[1, 5, 2, null, 5, null, 2].map((n) => n && `2024-01-01 00:00:00.00000000${n}`)] as [
        string,
        ...(string | null)[],
      ],
      v: ['date', '2024-01-01', '0000-00-00', '2024-00-03', 'infinity', '2024-01-05', '2024-01-06', '2024-01-07'],
    },
    { kinds: ['insert', 'insert', 'delete', 'insert', 'insert', 'insert', 'insert'] },
  )

  test.each([
    [{}, ['2024-01-01', '0000-00-00', 'infinity']],
    [{ by: 'at' }, ['0000-00-00', '2024-00-03', 'infinity']],
    [{ by: 'at', keep: 'least' }, ['2024-01-01', '0000-00-00', 'infinity']],
  ])('with %j keeps the first of equals, and never prefers a NULL', async (options, kept) => {
    const once = await bench.apply(versions, 'deduplicate', { keys: ['k'], ...options })
    const { values, kinds } = await bench.read(once, { columns: ['v'], batchRows: 2 })
    expect(values.v).toEqual(kept)
    expect(kinds).toEqual(kept.map((v) => (v === '2024-00-03' ? 'delete' : 'insert')))
    expect([...once.carried.keys()]).toEqual(['k'])
  })

  test('compares whole rows exactly, with their kinds', async () => {
    const rows = table(
      {
        n: ['numeric', '1.50', '1.5', '1.5', '1.5', null, null, 'NaN'],
        list: ['array<text>', '[""]', '[""]', '[null]', '[""]', null, null, null],
      },
      { kinds: ['insert', 'insert', 'insert', 'delete', 'insert', 'insert', 'insert'] },
    )
    expect((await bench.run(rows, 'deduplicate', {})).rows).toEqual([
      ['1.50', '[""]'],
      ['1.5', '[null]'],
      ['1.5', '[""]'],
      [null, null],
      ['NaN', null],
    ])
  })

  test('orders wide decimals as numbers, and makes a key that is never NULL the primary key', async () => {
    const once = await bench.apply(table({ k: ['text!', 'a', 'a'], n: ['numeric', '9', '10'] }), 'deduplicate', {
      keys: ['k'],
      by: 'n',
    })
    expect((await bench.read(once)).rows).toEqual([['a', '10']])
    expect(once.schema.primaryKey).toEqual(['k'])
  })
})

describe('aggregate', () => {
  const measures = (column: string, ...functions: string[]) =>
    functions.map((name) => ({ function: name, column, as: name }))
  const ALL = ['count', 'count-distinct', 'sum', 'avg', 'min', 'max', 'list']

  test.each([
    [
      'int64',
      [MOST, MOST, null, '1'],
      ['3', '2', '18446744073709551615', '6148914691236517205.000000000000', '1', MOST, `[${MOST},${MOST},null,1]`],
    ],
    [
      'decimal(5,2)',
      ['-0.01', '-0.01', '0.00'],
      ['3', '2', '-0.02', '-0.006666666667', '-0.01', '0.00', '[-0.01,-0.01,0.00]'],
    ],
    ['decimal(38,2)', ['0.01', '0.02'], ['2', '2', '0.03', '0.01500000', '0.01', '0.02', '[0.01,0.02]']],
    [
      'numeric',
      ['9', '10.0', '10'],
      ['3', '2', '29.000000000000', '9.666666666667', '9.000000000000', '10.000000000000', '[9,10.0,10]'],
    ],
    ['float64', ['0.5', '1'], ['2', '2', '1.5', '0.75', '0.5', '1', '[0.5,1]']],
    [
      'duration(0)',
      ['838:59:59', '-00:00:02'],
      ['2', '2', '838:59:57', '419:29:58.5', '-00:00:02', '838:59:59', '["838:59:59","-00:00:02"]'],
    ],
    ['int32', [null], ['0', '0', null, null, null, null, '[null]']],
    ['int32', [], ['0', '0', null, null, null, null, null]],
  ])('of %s %j is exact', async (type, given, expected) => {
    const { rows, failures } = await bench.run(table({ v: [type, ...given] }), 'aggregate', {
      measures: measures('v', ...ALL),
    })
    expect([rows, failures]).toEqual([[expected], []])
  })

  test('groups NULLs and outliers, and keeps nanoseconds', async () => {
    const times = [2, 1, 3, 4, 5].map((n) => `2024-01-01 00:00:00.00000000${n}+00`)
    const rows = table({
      day: ['date', '0000-00-00', '0000-00-00', null, null, '2024-00-01'],
      at: ['instant(9)!', ...times],
    })
    const totals = await bench.apply(rows, 'aggregate', {
      groupBy: ['day'],
      measures: [{ as: 'n' }, ...measures('at', 'min')],
    })
    expect(shapeOf(totals).slice(0, 2)).toEqual(['day date', 'n int64!'])
    expect(totals.schema.uniqueKeys).toEqual([['day']])
    expect((await bench.read(totals)).rows.sort((a, b) => a[2]!.localeCompare(b[2]!))).toEqual([
      ['0000-00-00', '2', times[1]],
      [null, '2', times[2]],
      ['2024-00-01', '1', times[4]],
    ])
  })

  test('rejects a NaN and a delete rather than leave them out, whichever columns are read', async () => {
    const rows = table({ v: ['decimal(5,2)', '1.00', 'NaN', '2.00'] }, { kinds: ['insert', 'insert', 'delete'] })
    const totals = await bench.apply(rows, 'aggregate', { measures: [{ as: 'n' }, ...measures('v', 'sum')] })
    const { values, failures } = await bench.read(totals, { columns: ['n'] })
    expect(values.n).toEqual(['1'])
    expect(failures.map((failure) => failure.values.v).sort((a, b) => a!.localeCompare(b!))).toEqual(['2.00', 'NaN'])
  })

  test('fails on a sum beyond 38 digits', async () => {
    const rows = table({ v: ['decimal(38,0)', '9'.repeat(38), '1'] })
    await expect(bench.run(rows, 'aggregate', { measures: measures('v', 'sum') })).rejects.toMatchObject({
      problem: { at: { node: 'aggregate' } },
    })
  })

  test('counts rows alone, and places its faults', async () => {
    const rows = table({ v: ['text', 'a', null] })
    expect((await bench.run(rows, 'aggregate', { measures: [{ as: 'n' }] })).rows).toEqual([['2']])
    const at = async (options: object) => (await bench.fault(rows, 'aggregate', options)).at!.path!.join('.')
    expect(await at({ measures: measures('v', 'sum') })).toBe('options.measures.0.column')
    expect(await at({ measures: [{ function: 'max', as: 'm' }] })).toBe('options.measures.0.column')
    expect(await at({ groupBy: ['v'], measures: [{ as: 'V' }] })).toBe('options.measures.0.as')
  })
})
