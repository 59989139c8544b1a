import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { FORMATS } from '../../src/options.ts'
import { parquet } from '../../src/parquet/index.ts'
import { expectTrueBounds } from '../support/bounds.ts'
import { memoryFile } from '../support/files.ts'
import { expectDamageHandled } from '../support/fuzz.ts'
import { expectPyarrowAgrees } from '../support/pyarrow.ts'
import { expectRoundTrips, type WrittenTable } from '../support/round-trip.ts'
import { withinNanoseconds } from '../support/ticks.ts'

const written: WrittenTable[] = []

test.each(FORMATS.parquet.compressions)('every type comes back unchanged with compression %s', async (compression) => {
  const runs = compression === 'none' ? 200 : 15
  written.push(...(await expectRoundTrips(parquet, { settings: { compression }, fit: withinNanoseconds, runs })))
})

test('every type comes back unchanged when written for Hive', async () => {
  await expectRoundTrips(parquet, { settings: { hive: true }, runs: 60 })
})

test('the bounds of every type hold', async () => {
  let bounds = 0
  for (const { bytes } of written.slice(-100))
    bounds += await expectTrueBounds(await parquet.open(memoryFile(bytes), {}))
  expect(bounds).toBeGreaterThan(200)
})

test('damage is refused by name, or read', async () => {
  await expectDamageHandled(
    parquet,
    written.map(({ bytes }) => bytes),
  )
})

describeWith(['pyarrow'], 'pyarrow', () => {
  test('reads every type and compression', () => expectPyarrowAgrees('parquet', written))
})
