import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { decimalText, typeText } from '@penstock/core'
import { SEEDED, wholeNumbers, type Texts } from '@penstock/core/testing'
import type { Table } from '../contract.ts'
import { Bench, table } from '../testing/harness.ts'

const bench = new Bench('Asia/Shanghai')
const REJECTED = 'rejected'

/** The type, then each row's value. */
async function computed(columns: Parameters<typeof table>[0], expression: string): Promise<Texts> {
  const ids = Object.values(columns)[0]!
    .slice(1)
    .map((_, row) => String(row))
  const from: Table = table({ ...columns, '#': ['int32', ...ids] })
  const out = await bench.apply(from, 'compute', { columns: [{ name: 'result', expression }] })
  const { rows, failures } = await bench.read(out, { columns: ['#', 'result'] })
  expect(failures.map(({ values }) => values['#']!).sort()).toEqual(
    ids.filter((id) => !rows.some(([own]) => own === id)).sort(),
  )
  const values = new Map(rows as [string, string | null][])
  return [typeText(out.schema.columns.at(-1)!.type), ...ids.map((id) => (values.has(id) ? values.get(id)! : REJECTED))]
}

describe('arithmetic', () => {
  const a = ['int64', '9007199254740993', '9223372036854775807', null] as const
  const price = ['decimal(10,2)', '99999999.99', '-0.01', null] as const

  test.each([
    [{ a }, 'a + 1', ['int64', '9007199254740994', REJECTED, null]],
    [{ a }, 'a / 1', ['decimal(31,12)', '9007199254740993.000000000000', '9223372036854775807.000000000000', null]],
    [{ a }, 'a // 2', ['int64', '4503599627370496', '4611686018427387903', null]],
    [
      { a, u: ['uint64', '18446744073709551615', '0', '1'] },
      'u - a',
      ['decimal(38,0)', '18437736874454810622', '-9223372036854775807', null],
    ],
    [{ n: ['int8', '127', '-128'] }, 'n * n + n', ['int64', '16256', '16256']],
    [{ n: ['uint8', '5'] }, 'n - 6', ['int64', '-1']],
    [{ n: ['int32', '3'] }, "lpad('7', n + 1, '0')", ['text', '0007']],
    [{ price }, 'price * price', ['decimal(29,4)', '9999999998000000.0001', '0.0001', null]],
    [{ price }, 'price / 7', ['decimal(29,12)', '14285714.284285714286', '-0.001428571429', null]],
    [{ price }, 'round(price / 7, 2)', ['decimal(29,2)', '14285714.28', '0.00', null]],
    [{ price }, 'price // 0.4', ['decimal(18,0)', '249999999', '0', null]],
    [{ x: ['int32', '7', '7'], y: ['int32', '2', '0'] }, 'x / y', ['decimal(31,12)', '3.500000000000', REJECTED]],
    [{ x: ['float64', '1', '-0.5'] }, 'x / 0', ['float64', 'Infinity', '-Infinity']],
    [
      { l: ['array<int64>', '[9007199254740993]'] },
      'list_transform(l, lambda x: x / 1)[1]',
      ['decimal(31,12)', '9007199254740993.000000000000'],
    ],
  ] as const)('%#: $1', async (columns, expression, expected) => {
    expect(await computed(columns, expression)).toEqual(expected)
  })

  test('a quotient is the exact one, rounded half to even', async () => {
    const operand = fc.tuple(fc.integer({ min: 1, max: 26 }), fc.nat(12)).chain(([precision, given]) => {
      const [scale, most] = [
        Math.min(given, precision),
        10n ** BigInt(Math.min(precision, Math.min(given, precision) + 14)) - 1n,
      ]
      const units = fc.array(wholeNumbers(-most, most).filter(Boolean), { minLength: 30, maxLength: 30 })
      return fc.record({ type: fc.constant(`decimal(${precision},${scale})`), scale: fc.constant(scale), units })
    })
    const property = fc.asyncProperty(operand, operand, async (x, y) => {
      const [a, b] = [x, y].map(
        ({ type, scale, units }) => [type, ...units.map((own) => decimalText(own, scale))] as const,
      )
      const expected = x.units.map((units, row) => {
        const [top, bottom] = [units * 10n ** BigInt(12 + y.scale - x.scale), y.units[row]!]
        const [whole, sign] = [top / bottom, top < 0n === bottom < 0n ? 1n : -1n]
        const excess = (2n * (top % bottom)) ** 2n - bottom ** 2n
        return decimalText(excess > 0n || (excess === 0n && whole % 2n !== 0n) ? whole + sign : whole, 12)
      })
      expect((await computed({ a: a!, b: b! }, 'a / b')).slice(1)).toEqual(expected)
    })
    await fc.assert(property, { ...SEEDED, numRuns: 25 })
  })
})

describe('casts in an expression', () => {
  test('round a number, as in any SQL, and never text', async () => {
    expect(await computed({ d: ['decimal(5,3)', '1.005'] }, 'cast(d as decimal(5,2))')).toEqual([
      'decimal(5,2)',
      '1.01',
    ])
    const s = ['text', '1.5', '2.00', ' 7 ', 'x', '15e-1', null] as const
    expect(await computed({ s }, 's::int')).toEqual(['int32', REJECTED, '2', '7', REJECTED, REJECTED, null])
    expect(await computed({ s }, 'try_cast(s as bigint)')).toEqual(['int64', null, '2', '7', null, null, null])
  })
})

describe('wide decimals', () => {
  const [huge, fine] = [`1${'0'.repeat(50)}.5`, `9.${'0'.repeat(40)}1`]
  const w = ['decimal', '10', '9.00', huge, fine, '-11', 'NaN', 'Infinity', null] as const

  test.each([
    ['w > 9', ['boolean', 'true', 'false', 'true', 'true', 'false', REJECTED, 'true', null]],
    ['-11 = w', ['boolean', 'false', 'false', 'false', 'false', 'true', REJECTED, 'false', null]],
    ['w between 9 and 9.5', ['boolean', 'false', 'true', 'false', 'true', 'false', REJECTED, 'false', null]],
    ['w is null', ['boolean', 'false', 'false', 'false', 'false', 'false', 'false', 'false', 'true']],
    [
      'w * 2',
      [
        'decimal(38,12)',
        '20.000000000000',
        '18.000000000000',
        REJECTED,
        REJECTED,
        '-22.000000000000',
        REJECTED,
        REJECTED,
        null,
      ],
    ],
    ['round(w, 1)', ['decimal(38,1)', '10.0', '9.0', REJECTED, '9.0', '-11.0', REJECTED, REJECTED, null]],
    ["w || '!'", ['text', '10!', '9.00!', `${huge}!`, `${fine}!`, '-11!', 'NaN!', 'Infinity!', null]],
    ['w::text', ['text', '10', '9.00', huge, fine, '-11', 'NaN', 'Infinity', null]],
    ['w', ['decimal', '10', '9.00', huge, fine, '-11', 'NaN', 'Infinity', null]],
  ])('%s', async (expression, expected) => {
    expect(await computed({ w }, expression)).toEqual(expected)
  })

  test('compare with other columns as numbers', async () => {
    const columns = { w: ['decimal(65,30)', '10', '9'], v: ['decimal', '9.5', huge], n: ['int64', '9', '9'] } as const
    expect(await computed(columns, '[w > v, n < w]')).toEqual(['array<boolean>', '[true,true]', '[false,false]'])
  })
})

describe('times', () => {
  const t = [
    'timestamp(9)',
    '2024-01-01 23:59:59.999999999',
    '2024-01-01 23:59:59.999999',
    '1000-01-01 00:00:00',
    null,
  ] as const

  test.each([
    ["t > '2024-01-01 23:59:59.999999998'", ['boolean', 'true', 'false', 'false', null]],
    ["t = timestamp '2024-01-01 23:59:59.999999999'", ['boolean', 'true', 'false', 'false', null]],
    ["t > date '2024-01-02' - interval 1 microsecond", ['boolean', 'true', 'false', 'false', null]],
    ["date '2024-01-02' > t", ['boolean', 'true', 'true', 'true', null]],
    ['epoch_ns(t)', ['int64', '1704153599999999999', '1704153599999999000', REJECTED, null]],
    ['t::date', ['date', '2024-01-01', '2024-01-01', '1000-01-01', null]],
    ["strftime(t, '%H:%M:%S')", ['text', '23:59:59', '23:59:59', '00:00:00', null]],
    ['t + interval 1 day', ['timestamp', REJECTED, '2024-01-02 23:59:59.999999', '1000-01-02 00:00:00', null]],
  ])('nanoseconds are never cut: %s', async (expression, expected) => {
    expect(await computed({ t }, expression)).toEqual(expected)
  })

  test('the job’s zone makes dates of instants', async () => {
    const at = ['instant', '2024-01-01 16:00:00.000001+00'] as const
    expect(await computed({ at }, '"at"::date')).toEqual(['date', '2024-01-02'])
    expect(await computed({ at }, `"at" > '2024-01-02'`)).toEqual(['boolean', 'true'])
  })

  test('a zero date is NULL, a half-zero one is rejected, and infinity is a date', async () => {
    const d = ['date', '0000-00-00', '2024-00-10', 'infinity', '2024-02-29'] as const
    expect(await computed({ d }, "coalesce(d, date '1970-01-01')")).toEqual([
      'date',
      '1970-01-01',
      REJECTED,
      'infinity',
      '2024-02-29',
    ])
    expect(await computed({ d }, 'd is null')).toEqual(['boolean', 'true', 'false', 'false', 'false'])
  })

  test('a difference is a duration, unless it counts months', async () => {
    const columns = {
      a: ['timestamp', '2024-03-01 00:00:00.000001', '2024-01-02 00:00:00'],
      b: ['timestamp', '2024-01-01 00:00:00', '2024-01-01 00:00:00'],
    } as const
    expect(await computed(columns, 'a - b')).toEqual(['duration', '1440:00:00.000001', '24:00:00'])
    expect(await computed(columns, 'age(a, b)')).toEqual(['duration', REJECTED, '24:00:00'])
    expect(await computed({ d: ['duration', '-838:59:59'] }, 'd * 2')).toEqual(['duration', '-1677:59:58'])
  })

  test('now() is one instant for a whole run', async () => {
    const columns = ['now()', 'current_timestamp', 'current_date = now()::date'].map((expression, i) => ({
      name: `c${i}`,
      expression,
    }))
    const out = await bench.apply(table({ id: ['int32', '1', '2', '3'] }), 'compute', { columns })
    const { values } = await bench.read(out, { batchRows: 1 })
    expect(new Set([...values.c0!, ...values.c1!]).size).toBe(1)
    expect(values.c2).toEqual(['true', 'true', 'true'])
  })
})

describe('JSON in an expression', () => {
  const document = '{"a":{"n":0.10000000000000000001,"s":"é\\n"},"l":[1.50,12345678901234567890123]}'

  test.each([
    ["j->'a'->>'n'", ['text', '0.10000000000000000001', null]],
    ["j->>'$.a.s'", ['text', 'é\n', null]],
    ["j->'l'", ['json', '[1.50,12345678901234567890123]', null]],
    ["(j->'l'->>1)::hugeint + 1", ['decimal(38,0)', '12345678901234567890124', null]],
    ["json_array_length(j, '$.l')", ['uint64', '2', null]],
  ])('%s', async (expression, expected) => {
    expect(await computed({ j: ['json', document, null] }, expression)).toEqual(expected)
  })

  test('text that is not JSON rejects its row, unless the expression tests for it', async () => {
    const j = ['text', '{"a":1}', '{'] as const
    expect(await computed({ j }, "j->>'a'")).toEqual(['text', '1', REJECTED])
    expect(await computed({ j }, "case when json_valid(j) then j->>'a' end")).toEqual(['text', '1', null])
  })
})

describe('a function that would generate a huge value rejects its row', () => {
  test.each([
    ["len(repeat('ab', n))", '6'],
    ["len(try(lpad('x', n, '0')))", '3', null],
    ['len(range(n))', '3'],
    ['len(generate_series(0, -n, -1))', '4'],
    ["len(range(timestamp '2024-01-01', timestamp '2024-01-01' + to_days(n), interval 1 day))", '3'],
    ['len(list_resize([1], n))', '3'],
  ])('%s', async (expression, small, large = REJECTED) => {
    expect(await computed({ n: ['int32', '3', '10001', null] }, expression)).toEqual([
      'int64',
      small,
      large,
      expect.toBeOneOf([null, '0']),
    ])
  })
})

describe('names', () => {
  const columns = {
    a: ['int32', '1'],
    A: ['int32', '20'],
    Name: ['text', 'x'],
    '单 "价"': ['int32', '3'],
    s: ['struct<f:int32>', '{"f":4}'],
  } as const

  test.each([
    ['a + A', ['int64', '21']],
    ['name.upper() || NAME', ['text', 'Xx']],
    ['"单 ""价""" * s.f -- remark', ['int64', '12']],
    ['struct_pack(Name, b := a)', ['struct<Name:text,b:int32>', '{"Name":"x","b":1}']],
    ['[a * A for a in [2]]', ['array<int64>', '[4]']],
    ['[x + A for x in [a, 2] if x > 1]', ['array<int64>', '[22]']],
    ["'); select 1; --'", ['text', '); select 1; --']],
    ['null', ['text', null]],
  ])('%s', async (expression, expected) => {
    expect(await computed(columns, expression)).toEqual(expected)
  })
})
