import { SEEDED } from '@penstock/core/testing'
import { describeWith } from '@penstock/testing/vitest'
import * as fc from 'fast-check'
import { expect, it } from 'vitest'
import { FORMATS } from '../../src/options.ts'
import { orc } from '../../src/orc/index.ts'
import { columnSchema, writeBytes } from '../support/files.ts'
import { expectDamageHandled } from '../support/fuzz.ts'
import { expectPyarrowAgrees } from '../support/pyarrow.ts'
import { expectRoundTrips } from '../support/round-trip.ts'
import { integerRuns } from './integer-runs.ts'

/** pyarrow reads times as 64 bits of nanoseconds, which reach from 1677 to 2262. Leap years stay leap years. */
function withinNanos(text: string): string {
  return text.replace(/\d{4}(?=-\d\d-\d\d \d\d:)/g, (year) => String(1800 + ((Number(year) + 200) % 400)))
}

it('reads back every type', async () => {
  expect(await expectRoundTrips(orc, { settings: { compression: 'none' }, runs: 100 })).toHaveLength(100)
})

it('reads or refuses damaged files', async () => {
  const files = []
  for (const compression of ['none', 'none', 'zlib', 'snappy', 'zstd', 'lz4'] as const)
    files.push(...(await expectRoundTrips(orc, { settings: { compression }, runs: compression === 'none' ? 20 : 3 })))
  await expectDamageHandled(
    orc,
    files.map(({ bytes }) => bytes),
    1_000,
  )
})

describeWith(['pyarrow'], 'pyarrow', () => {
  it('reads every type, with every compression', async () => {
    const written = []
    for (const compression of FORMATS.orc.compressions) {
      const runs = compression === 'none' ? 100 : 15
      written.push(...(await expectRoundTrips(orc, { settings: { compression }, fit: withinNanos, runs })))
    }
    await expectPyarrowAgrees('orc', written)
  })

  it('reads every form of run', async () => {
    const values = (await fc.sample(integerRuns, SEEDED)).flat().map(String)
    const table = { columns: [columnSchema('n', { kind: 'int', bits: 64 })], texts: [values] }
    await expectPyarrowAgrees('orc', [{ ...table, bytes: await writeBytes(orc, table) }])
  })
})
