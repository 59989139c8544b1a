import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_SECONDS, microsAt, secondsAt, setMicros } from './micros.ts'
import { SEEDED, wholeNumbers } from './testing/arbitraries.ts'

test('microseconds split and join as BigInt has them, over all 64 bits', async () => {
  const view = new DataView(new ArrayBuffer(8))
  const allSeconds = wholeNumbers(-BigInt(MAX_SECONDS), BigInt(MAX_SECONDS)).map(Number)
  await fc.assert(
    fc.property(allSeconds, fc.nat(999_999), (seconds, micros) => {
      setMicros(view, 0, seconds, micros)
      expect(view.getBigInt64(0, true)).toBe(BigInt(seconds) * 1_000_000n + BigInt(micros))
      expect([secondsAt(view, 0), microsAt(view, 0, seconds)]).toEqual([seconds, micros])
    }),
    { ...SEEDED, numRuns: 5_000 },
  )
})
