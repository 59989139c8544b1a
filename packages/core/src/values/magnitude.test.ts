import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Magnitude } from './magnitude.ts'
import { SEEDED, wholeNumbers } from './testing/arbitraries.ts'

const bytesOf = (value: bigint, width: number) =>
  Uint8Array.from({ length: width }, (_, i) => Number(BigInt.asUintN(8, value >> BigInt(8 * i))))

const integers = fc.tuple(fc.constantFrom(1, 2, 4, 8, 16), fc.boolean()).chain(([width, unsigned]) => {
  const half = 1n << BigInt(8 * width - 1)
  const value = unsigned ? wholeNumbers(0n, 2n * half - 1n) : wholeNumbers(-half, half - 1n)
  return fc.record({ width: fc.constant(width), unsigned: fc.constant(unsigned), value })
})

test('an integer of any width comes apart into the digits that BigInt gives, and goes back together', async () => {
  const magnitude = new Magnitude()
  await fc.assert(
    fc.property(integers, fc.constantFrom(10, 10_000, 1_000_000), ({ width, unsigned, value }, base) => {
      magnitude.load(new DataView(bytesOf(value, width).buffer), 0, width, unsigned)
      const digits: number[] = []
      while (!magnitude.isZero()) digits.unshift(magnitude.divide(base))
      const size = digits.reduce((sum, digit) => sum * BigInt(base) + BigInt(digit), 0n)
      expect(magnitude.negative ? -size : size).toBe(value)

      magnitude.reset(value < 0n, 0)
      for (const digit of digits) magnitude.append(base, digit)
      const stored = new Uint8Array(width)
      magnitude.store(new DataView(stored.buffer), 0, width)
      expect(stored).toEqual(bytesOf(value, width))
    }),
    { ...SEEDED, numRuns: 5_000 },
  )
})
