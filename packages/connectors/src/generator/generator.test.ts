import {
  batchBytes,
  decimalText,
  intRange,
  isExact,
  parseNumber,
  PenstockError,
  ROW_KINDS,
  rowTexts,
  scaleOf,
  textsOf,
  typeText,
  unscaled,
} from '@penstock/core'
import type { Batch, Exact, LogicalType } from '@penstock/core'
import { columnOf, exactTypes, fileTypes, SEEDED, wholeNumbers } from '@penstock/core/testing'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { openEndpoint } from './index.ts'
import type { GeneratorTableInput } from './manifest.ts'

type Options = GeneratorTableInput
type Rule = Omit<NonNullable<Options['columns']>[number], 'name'>

const { catalog, source } = openEndpoint({}, {}, { signal: new AbortController().signal, notice: () => {} })

async function batchesOf(options: Options, count = 1, name = 't'): Promise<Batch[]> {
  const [schema] = await catalog.describeTables([name], { side: 'source', optionsOf: () => options })
  if (schema!.unreadable) throw PenstockError.from(schema!.unreadable)
  const request = { relation: { schema: schema! }, columns: schema!.columns.map((column) => column.name) }
  const { splits } = await source!.open(request.relation, { count })
  return (await Promise.all(splits.map((split) => Array.fromAsync(source!.read({ ...request, split }))))).flat()
}

const rowsOf = async (...given: Parameters<typeof batchesOf>) =>
  (await batchesOf(...given)).flatMap((batch) => rowTexts(batch))
const valuesOf = async (rule: Rule, rowCount: number, rest?: Options) =>
  (await rowsOf({ columns: [{ name: 'v', ...rule }], rowCount, ...rest })).flat()
const distinct = async (rule: Rule, rest?: Options) =>
  [...new Set(await valuesOf(rule, 500, rest))].sort((a, b) => (a === null || (b !== null && a > b) ? 1 : -1))

function limitsOf(type: Exact): readonly [bigint, bigint] {
  return type.kind === 'int' ? intRange(type) : [1n - 10n ** BigInt(type.precision), 10n ** BigInt(type.precision) - 1n]
}

const withBounds = exactTypes
  .filter(isExact)
  .chain((type) => fc.tuple(fc.constant(type), wholeNumbers(...limitsOf(type)), wholeNumbers(...limitsOf(type))))

test('values of any type are valid, and the same whatever the splits and the other columns', async () => {
  await fc.assert(
    fc.asyncProperty(
      fileTypes,
      fc.integer({ min: 2, max: 9 }),
      fc.integer(),
      async (type: LogicalType, count, seed) => {
        const column = { name: 'v', type: typeText(type), nulls: 0.2 }
        const [whole] = await batchesOf({ columns: [column], rowCount: 20, seed })
        const texts = textsOf(whole!.columns[0]!)
        const split = await rowsOf({ columns: [{ name: 'other' }, column], rowCount: 30, seed }, count)
        expect(split.slice(0, 20).map(([, value]) => value)).toEqual(texts)
        expect(textsOf(columnOf(texts, whole!.columns[0]!.type))).toEqual(texts)
      },
    ),
    { ...SEEDED, numRuns: 120 },
  )
})

test('a seed keeps giving the rows that it gave, and another seed or table gives others', async () => {
  const first = async (name: string, seed?: number) => (await rowsOf({ rowCount: 1, seed }, 1, name))[0]
  expect(await first('sample_orders')).toEqual(['1', '49', 'shipped', '201.75', 'rcTdoSj', '2024-01-01 00:00:00'])
  expect(await first('sample_orders', 1)).not.toEqual(await first('sample_orders'))
  const columns = [{ name: 'v', type: 'uuid' }]
  expect(await rowsOf({ columns }, 1, 'a')).not.toEqual(await rowsOf({ columns }, 1, 'b'))
})

test('integers and decimals of any width stay within their bounds, and spread over them', async () => {
  await fc.assert(
    fc.asyncProperty(withBounds, async ([type, a, b]) => {
      const [least, most, scale] = [a < b ? a : b, a < b ? b : a, scaleOf(type)]
      const rule = { type: typeText(type), min: decimalText(least, scale), max: decimalText(most, scale) }
      const units = (await valuesOf(rule, 60)).map((text) => unscaled(parseNumber(text!)!, scale))
      expect(units.filter((value) => value < least || value > most)).toEqual([])
      expect(units.some((value) => 2n * value <= least + most)).toBe(true)
      expect(units.some((value) => 2n * value >= least + most)).toBe(true)
    }),
    { ...SEEDED, numRuns: 150 },
  )
})

test('a sequence is exact at any width', async () => {
  await fc.assert(
    fc.asyncProperty(withBounds, async ([type, start, end]) => {
      const step = (end - start) / 9n
      fc.pre(step !== 0n)
      const text = (units: bigint): string => decimalText(units, scaleOf(type))
      expect(await valuesOf({ type: typeText(type), start: text(start), step: text(step) }, 10)).toEqual(
        Array.from({ length: 10 }, (_, i) => text(start + BigInt(i) * step)),
      )
    }),
    { ...SEEDED, numRuns: 150 },
  )
})

test('the last rows of the largest table are right', async () => {
  const columns = [
    { name: 'id', type: 'int64', start: '-9223372036854775808', step: 4_000_000_007 },
    { name: 'at', type: 'instant(9)', start: '2000-01-01 00:00:00Z', step: '0.999999999' },
  ]
  const [schema] = await catalog.describeTables(['t'], {
    side: 'source',
    optionsOf: () => ({ columns, rowCount: 4e9 }),
  })
  const split = { pieces: [{ from: 4e9 - 1, below: 4e9 }] }
  const [batch] = await Array.fromAsync(source!.read({ relation: { schema: schema! }, columns: ['id', 'at'], split }))
  const seconds = new Date(Date.UTC(2000, 0, 1) + (4e9 - 5) * 1_000).toISOString().slice(0, 19).replace('T', ' ')
  expect(rowTexts(batch!)).toEqual([
    [String(-(2n ** 63n) + 3_999_999_999n * 4_000_000_007n), `${seconds}.000000001+00`],
  ])
})

test.each<[Rule, (string | null)[]]>([
  [{ type: 'int8', min: -128, max: -126 }, ['-126', '-127', '-128']],
  [{ type: 'int8', min: 126 }, ['126', '127']],
  [{ type: 'uint64', min: '18446744073709551614' }, ['18446744073709551614', '18446744073709551615']],
  [{ type: 'decimal', min: '0.001', max: '0.002' }, ['0.001', '0.002']],
  [{ type: 'decimal(60,30)', min: '1e-30', max: '1e-30' }, [`0.${'0'.repeat(29)}1`]],
  [{ type: 'date', min: '2024-02-28', max: '2024-03-01' }, ['2024-02-28', '2024-02-29', '2024-03-01']],
  [{ type: 'time(1)', min: '09:59:59.9', max: '10:00:00' }, ['09:59:59.9', '10:00:00']],
  [{ type: 'duration(9)', min: '-00:00:00.000000001', max: '0:00' }, ['-00:00:00.000000001', '00:00:00']],
  [{ type: 'float32', min: 0.5, max: 0.5 }, ['0.5']],
  [{ type: 'boolean' }, ['false', 'true']],
  [{ type: 'bits', length: '0-1' }, ['', '0', '1']],
  [{ type: 'int64', choices: ['9223372036854775807', -1, null] }, ['-1', '9223372036854775807', null]],
  [{ type: 'array<int8>', size: '0-2', min: 7, max: 7 }, ['[7,7]', '[7]', '[]']],
  [{ type: 'array<int8>', choices: [[1], '[2]'] }, ['[1]', '[2]']],
  [{ type: 'map<boolean,text>', size: 5, length: 0 }, ['{"false":"","true":""}', '{"true":"","false":""}']],
  [{ type: 'text', nulls: 1 }, [null]],
])('%j gives all of its values and no other', async (rule, values) => {
  expect(await distinct(rule)).toEqual(values)
})

test.each<[Rule, string[]]>([
  [{ type: 'int32', key: true }, ['1', '2', '3']],
  [{ type: 'text', start: 9 }, ['9', '10', '11']],
  [{ type: 'float64', start: 1, step: -0.5 }, ['1', '0.5', '0']],
  [{ type: 'date', start: '2024-02-22', step: 7 }, ['2024-02-22', '2024-02-29', '2024-03-07']],
  [{ type: 'time(3)', start: '00:00:01', step: -0.25 }, ['00:00:01', '00:00:00.75', '00:00:00.5']],
])('%j counts', async (rule, values) => {
  expect(await valuesOf(rule, 3)).toEqual(values)
})

test('defaults by type reach nested values, and give way to a column’s own rule', async () => {
  const defaults = [
    { type: 'int', min: 4, max: 4 },
    { type: 'string', choices: ['x'] },
    { type: 'array', size: 2 },
  ]
  expect(await distinct({ type: 'struct<a:array<int32>,b:text(5)>' }, { defaults })).toEqual(['{"a":[4,4],"b":"x"}'])
  expect(await distinct({ type: 'int32', choices: [1] }, { defaults })).toEqual(['1'])
  expect(await distinct({ type: 'array<int32>', min: 9, max: 9 }, { defaults })).toEqual(['[9,9]'])
})

test('NULLs come in their share, apart from those of other columns, and UUIDs never repeat', async () => {
  const columns = [...['a', 'b'].map((name) => ({ name, nulls: 0.3 })), { name: 'id', type: 'uuid', key: true }]
  const rows = await rowsOf({ columns, rowCount: 20_000 })
  expect(rows.filter(([a]) => a === null).length / rows.length).toBeCloseTo(0.3, 1.7)
  expect(rows.filter(([a, b]) => a === null && b === null).length / rows.length).toBeCloseTo(0.09, 1.7)
  expect(new Set(rows.map(([, , id]) => id!.slice(0, 8))).size).toBe(rows.length)
  expect(rows[0]![2]).toMatch(/^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$/)
})

test('batches stay small however wide the rows', async () => {
  const batches = await batchesOf({ columns: [{ name: 'v', type: 'binary', length: 300_000 }], rowCount: 20 })
  expect(Math.max(...batches.map(batchBytes))).toBeLessThan(2 << 20)
})

test('literal rows repeat up to the row count, and changes keep their kinds and their order', async () => {
  const columns = [{ name: 'id', type: 'int32' }, { name: 'v' }]
  expect(
    await rowsOf(
      {
        columns,
        rows: [
          [1, ''],
          [2, null],
        ],
        rowCount: 3,
      },
      2,
    ),
  ).toEqual([
    ['1', ''],
    ['2', null],
    ['1', ''],
  ])
  const rows = ROW_KINDS.map((kind) => ({ kind, values: [1] }))
  const batches = await batchesOf({ columns: [{ name: 'id', type: 'int32', key: true }], rows }, 4)
  expect(batches.map(({ kinds }) => [...kinds!])).toEqual([[0, 1, 2, 3]])
})

const one = (rule: Rule, rest?: Options): Options => ({ columns: [{ name: 'v', ...rule }], ...rest })

test.each<[Options, RegExp]>([
  [{}, /has no columns.*sample_orders/],
  [one({ type: 'varchar2' }), /columns\.0\.type: use a type/],
  [{ columns: [{ name: 'a' }, { name: 'a' }] }, /Two columns are called "a"/],
  [one({ type: 'int8', min: 5, max: 4 }), /Column "v": Its min is greater/],
  [one({ type: 'int8', max: 128 }), /Its max, "128", does not fit int8/],
  [one({ type: 'int8', key: true }, { rowCount: 128 }), /runs beyond what int8 holds/],
  [one({ type: 'text(2)', start: 1 }), /runs beyond what text\(2\) holds/],
  [one({ type: 'time', start: '23:59:59' }), /runs beyond/],
  [one({ type: 'float32', start: 2 ** 24 }), /runs beyond/],
  [one({ type: 'int8', start: 1, step: 0 }), /step cannot be 0/],
  [one({ type: 'int8', step: 2 }), /step but no start/],
  [one({ type: 'int8', key: true, min: 1, max: 9 }), /would repeat the key/],
  [one({ type: 'int32', key: true, nulls: 0.5 }), /cannot be NULL/],
  [one({ type: 'uuid', min: 1 }), /min does not apply to uuid/],
  [one({ choices: ['a'], length: 3 }), /has choices, so it cannot have length/],
  [one({ type: 'text(3)', length: 4 }), /more than its type holds/],
  [one({ type: 'array<array<text>>', size: 1e6, length: 1e3 }), /more than 32 MB/],
  [one({}, { defaults: [{ type: 'strng', length: 1 }] }), /defaults\.0\.type/],
  [one({ type: 'int64' }, { rows: [[2 ** 63 - 1_024]] }), /row 1 has more digits.*in quotes/],
  [one({ type: 'array<decimal(38,20)>' }, { rows: [[[0.1 + 0.2]]] }), /in quotes/],
  [one({ type: 'decimal(4,1)' }, { rows: [[1], ['0.25']] }), /row 2, "0.25", does not fit decimal\(4,1\)/],
  [one({ type: 'text(1)' }, { rows: [['数'], ['ab']] }), /row 2, "ab"/],
  [one({}, { rows: [['a', 'b']] }), /Row 1 has 2 values for 1 column/],
  [one({ key: true }, { rows: [['a'], ['b']], rowCount: 3 }), /Row 3 repeats the key/],
])('%j is refused', async (options, message) => {
  await expect(batchesOf(options)).rejects.toThrow(message)
})
