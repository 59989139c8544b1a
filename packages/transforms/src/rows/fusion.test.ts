import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { batchBytes, ROW_KINDS, type Batch, type RowFailure, type TransformKind } from '@penstock/core'
import { SEEDED } from '@penstock/core/testing'
import * as duckdb from '@penstock/duckdb'
import type { Derived, ReadHost, Table } from '../contract.ts'
import { slotsOf, type Made } from '../made.ts'
import { Bench, table } from '../testing/harness.ts'
import { createTransformer } from '../transformer.ts'
import { schedule } from './schedule.ts'

vi.mock('@penstock/duckdb', { spy: true })

const bench = new Bench('Europe/Berlin')

type Steps = readonly (readonly [TransformKind, object])[]

const computing = (name: string, expression: string): Steps[number] => ['compute', { columns: [{ name, expression }] }]
const filtering = (condition: string): Steps[number] => ['filter', { condition }]

async function chained(from: Table, steps: Steps): Promise<Derived[]> {
  const chain: Derived[] = []
  for (const [i, [kind, options]] of steps.entries()) {
    const usedPorts = i % 2 === 0 ? ['out', 'failed'] : ['out']
    chain.push(await bench.apply(chain.at(-1) ?? from, kind, options, { id: `n${i}`, usedPorts }))
  }
  return chain
}

/** Each leaves columns of the same names and sorts, so that any may follow any. */
const STEPS: Steps = [
  filtering('n <> 0'),
  filtering("s <> 'x' or n > 2"),
  filtering('p > 0 or p is null'),
  filtering("t > '2024-03-31 00:00:00'"),
  filtering('10 // n < 6'),
  computing('n', '(100 // n)::bigint'),
  computing('n', 's::bigint'),
  computing('n', 'n * n'),
  computing('p', '(p / n)::decimal(12,3)'),
  computing('s', 'concat(s, n)'),
  computing('t', 't + d'),
  computing('d', "t - timestamptz '2024-03-30 00:00:00'"),
  ['cast', { columns: [{ column: 'p', type: 'decimal(6,1)' }] }],
  ['cast', { columns: [{ column: 'p', type: 'decimal' }] }],
  ['cast', { columns: [{ column: 'n', type: 'int16' }], onFailure: 'null' }],
  ['replace', { column: 's', find: '[x,]', regex: true }],
  ['split', { column: 's', separator: ',', into: ['s'] }],
  ['regex-extract', { column: 's', pattern: '\\d+', into: ['s'] }],
  ['json-path', { column: 's', values: [{ path: '$', as: 's' }] }],
  ['mask', { columns: [{ column: 's', keepFirst: 1 }] }],
  ['explode', { column: 's', separator: ',' }],
  ['validate', { rules: [{ condition: 's::int > 1' }] }],
  ['row-kind-filter', { kinds: ['insert', 'delete', 'update-after'] }],
  ['select', { columns: [{ column: 't' }] }],
]

const VALUES = {
  n: ['int64', '0', '1', '3', '7', '-9007199254740993'],
  s: ['text', '', '2', '41', 'x', '3,x,5', '中'],
  p: ['decimal(12,3)', '1.500', '0.125', '-7.000', 'NaN'],
  t: [
    'instant(9)',
    '2024-03-31 00:30:00+00',
    '2024-03-30 23:00:00+00',
    '2024-04-01 00:00:00.000000001+00',
    '0000-00-00 00:00:00',
  ],
  d: ['duration', '24:00:00', '-00:00:00.000001'],
} as const

const tables = fc.integer({ min: 1, max: 24 }).chain((length) => {
  const list = <Item>(items: readonly Item[]): fc.Arbitrary<Item[]> =>
    fc.array(fc.constantFrom(...items), { minLength: length, maxLength: length })
  const columns = Object.entries(VALUES).map(([name, [type, ...texts]]) =>
    list([...texts, null]).map((own) => [name, [type, ...own]] as const),
  )
  return fc.tuple(fc.tuple(...columns), list(ROW_KINDS))
})

test('a fused chain equals its steps one by one, whatever the batches and the columns asked for', async () => {
  const steps = fc.array(fc.constantFrom(...STEPS), { minLength: 2, maxLength: 6 })
  const asked = fc.shuffledSubarray(Object.keys(VALUES), { minLength: 1 })
  const causes = (failures: readonly RowFailure[]): string[] =>
    failures.map(({ node, column, reason }) => `${node} ${column} ${reason.en}`).sort()
  const property = fc.asyncProperty(
    tables,
    steps,
    asked,
    fc.integer({ min: 3, max: 24 }),
    async ([columns, kinds], own, names, batchRows) => {
      const chain = await chained(table(Object.fromEntries(columns), { kinds }), own)
      const supplied = new Map<Table, Batch[]>()
      const alone = []
      for (const derived of chain) {
        alone.push(await bench.read(derived, { supplied }))
        supplied.set(derived, alone.at(-1)!.batches)
      }
      const fused = await bench.read(chain.at(-1)!, { columns: names, batchRows })
      expect(fused.values).toEqual(Object.fromEntries(names.map((name) => [name, alone.at(-1)!.values[name]])))
      expect(fused.kinds).toEqual(alone.at(-1)!.kinds)
      expect(fused.counts).toEqual(Object.assign({}, ...alone.map(({ counts }) => counts)))
      expect(causes(fused.failures)).toEqual(causes(alone.flatMap(({ failures }) => failures)))
    },
  )
  await fc.assert(property, { ...SEEDED, numRuns: 30 })
})

const people = table({
  id: ['int32', '0', '1', '2', '3'],
  name: ['text', 'a', 'bob', 'cy', 'dee'],
  note: ['text', null, null, null, null],
})

test('neighbours are one query, over only the columns that they read', async () => {
  const chain = await chained(people, [
    filtering('id > 0'),
    computing('share', '6 // id'),
    ['select', { columns: [{ column: 'name', as: 'who' }] }],
    ['mask', { columns: [{ column: 'who', keepFirst: 1 }, { column: 'note' }] }],
    filtering('share > 2'),
  ])
  const { stages } = schedule(chain as Made[], [...slotsOf(chain.at(-1)!).values()])
  expect(stages.map(({ work }) => work.kind)).toEqual(['query'])
  expect(await bench.read(chain.at(-1)!, { columns: ['who'] })).toMatchObject({
    rows: [['b**'], ['c*']],
    failures: [],
    counts: { n0: 3, n1: 3, n2: 3, n3: 3, n4: 2 },
    asked: [{ columns: ['id', 'name'], isFirst: true }],
  })
})

test('a row that fails after a mask is shown masked', async () => {
  const chain = await chained(people, [['mask', { columns: [{ column: 'name' }] }], computing('share', '6 // id')])
  expect((await bench.read(chain.at(-1)!)).failures.map(({ values }) => values)).toEqual([
    { id: '0', name: '*', note: null },
  ])
})

test('small batches are gathered, and none comes out large, with or without a failing row', async () => {
  const ids = Array.from({ length: 3_000 }, (_, row) => String(row))
  const from = table({ id: ['int32', ...ids], text: ['text', ...ids.map((id) => id.padEnd(2_000))] })
  for (const expression of ['id + 1', 'id + 1 + 0 // (id - 2500)']) {
    const { rows, batches } = await bench.read((await chained(from, [computing('next', expression)]))[0]!, {
      batchRows: 70,
    })
    const kept = expression === 'id + 1' ? ids : ids.toSpliced(2_500, 1)
    expect(rows.map(([id, text, next]) => [id, text!.trim(), next])).toEqual(
      kept.map((id) => [id, id, String(Number(id) + 1)]),
    )
    expect(Math.max(...batches.map(batchBytes))).toBeLessThan(1_100_000)
  }
})

test('a long chain runs', async () => {
  const columns = Array.from({ length: 110 }, () => ({ name: 'id', expression: '-id' }))
  expect((await bench.run(people, 'compute', { columns })).values.id).toEqual(['0', '1', '2', '3'])
})

test('steps that need no SQL do not load DuckDB', async () => {
  const transformer = createTransformer({ timeZone: 'UTC' })
  onTestFinished(() => transformer.close())
  const own = Object.create(bench, { transformer: { value: transformer } }) as Bench
  vi.mocked(duckdb.openDuck).mockClear()
  const cast = await own.apply(people, 'cast', { columns: [{ column: 'id', type: 'text' }] })
  const copied = await own.apply(await own.apply(cast, 'row-kind-filter', {}), 'copy', {
    columns: [{ column: 'id', as: 'x' }],
  })
  expect((await own.run([copied, people], 'union', {})).rows).toHaveLength(8)
  expect(duckdb.openDuck).not.toHaveBeenCalled()
  await own.apply(people, 'filter', { condition: 'true' })
  expect(duckdb.openDuck).toHaveBeenCalledOnce()
})

test('a read ends its input when it is left, stopped, or told of one failure too many', async () => {
  const [out] = await chained(people, [computing('share', '6 // id')])
  let open = 0
  const stop = new AbortController()
  const host: ReadHost = {
    supplies: (own) => own === people,
    async *rowsOf() {
      open++
      try {
        for (;;) yield { length: 4, columns: people.batch.columns.slice(0, 1) }
      } finally {
        open--
      }
    },
    count: () => {},
    fail: () => {},
    signal: stop.signal,
  }
  const read = (own = host): AsyncIterable<Batch> => bench.transformer.read(out!, ['share'], own)
  let batches = 0
  for await (const _ of read()) if (++batches === 3) break
  const full = { ...host, fail: () => expect.unreachable('too many') }
  await expect(Array.fromAsync(read(full))).rejects.toThrow('too many')
  await expect(Array.fromAsync(read({ ...host, count: () => stop.abort() }))).rejects.toMatchObject({
    problem: { code: 'stopped' },
  })
  expect(open).toBe(0)
})
