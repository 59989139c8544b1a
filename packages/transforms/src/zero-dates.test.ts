import { expect, test } from 'vitest'
import { Bench, table } from './testing/harness.ts'

const bench = new Bench()
const days = table({ day: ['date', '0000-00-00', '2024-02-29', null, '0000-00-00'] })
const computing = (...expressions: string[]) => ({
  columns: expressions.map((expression, i) => ({ name: `c${i}`, expression })),
})

test.each([
  ['compute', computing('day + 1', 'year(day)', 'day is null'), 2],
  ['compute', computing('day::text', 'day'), 0],
  ['filter', { condition: "day < '2025-01-01'" }, 2],
  ['aggregate', { measures: ['min', 'max'].map((name) => ({ function: name, column: 'day', as: name })) }, 2],
  ['aggregate', { groupBy: ['day'], measures: [{ as: 'rows' }] }, 0],
  ['sql', { query: 'from things order by day' }, 0],
] as const)('%s with %j counts %i zero dates that it read as NULL', async (transform, options, count) => {
  const { nulled } = await bench.read(await bench.apply(days, transform, options), { batchRows: 3 })
  expect(nulled).toEqual(count > 0 ? { [`${transform} day`]: count } : {})
})
