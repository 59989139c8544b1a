import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { cast } from './cast.ts'
import { columnOf, EXACTLY, SEEDED, wholeNumbers } from './testing/arbitraries.ts'
import { textsOf } from './text.ts'
import { TICKS } from './ticks.ts'

test('ticks become the instant that Date and BigInt give, and come back the same', async () => {
  const cases = fc.constantFrom(0, 3, 6, 9).chain((precision) => {
    const most = precision === 9 ? 2n ** 63n - 1n : 60_000_000_000n * 10n ** BigInt(precision)
    return fc.tuple(fc.constant(precision), wholeNumbers(-most, most))
  })
  await fc.assert(
    fc.property(cases, ([precision, ticks]) => {
      const instants = cast(columnOf([String(ticks)], TICKS), { kind: 'instant', precision, ticks: true }, EXACTLY)
      const nanos = ticks * 10n ** BigInt(9 - precision)
      const fraction = ((nanos % 1_000_000_000n) + 1_000_000_000n) % 1_000_000_000n
      const second = new Date(Number((nanos - fraction) / 1_000_000n)).toISOString().slice(0, 19).replace('T', ' ')
      expect(textsOf(instants)).toEqual([
        `${second}${`.${String(fraction).padStart(9, '0')}`.replace(/\.?0*$/, '')}+00`,
      ])
      expect(textsOf(cast(instants, TICKS, EXACTLY))).toEqual([String(ticks)])
    }),
    { ...SEEDED, numRuns: 1_000 },
  )
})

test('what does not fit 64 bits is out of range', () => {
  const [millis, nanos] = [3, 9].map((precision) => ({ kind: 'instant', precision, ticks: true }) as const)
  expect(() => cast(columnOf([String(2n ** 62n)], TICKS), millis!, EXACTLY)).toThrow('out-of-range')
  expect(() => cast(columnOf(['2263-01-01'], nanos!), TICKS, EXACTLY)).toThrow('out-of-range')
})
