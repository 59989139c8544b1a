import { expect, test } from 'vitest'
import { FlowMeter } from './flow-meter.ts'

test('a rate covers the last seconds, and falls to nothing when rows stop', () => {
  const meter = new FlowMeter()
  const totals = [0, 1_000, 2_000, 8_000, 8_000, 8_000]
  const rates = totals.map(
    (rows, second) => meter.measure([{ node: 'source', port: 'out', rows, rejected: 0 }], second * 1_000)[0]!.rate,
  )
  expect(rates).toEqual([0, 1_000, 1_000, 3_500, 3_000, 0])
})
