import { wholeNumbers } from '@penstock/core/testing'
import * as fc from 'fast-check'

const longs = wholeNumbers(-(2n ** 63n), 2n ** 63n - 1n)

const stretches = fc
  .record({
    shape: fc.constantFrom('repeat', 'steps', 'rising', 'falling', 'noise', 'outliers', 'outliers'),
    length: fc.oneof(fc.nat(14), fc.noBias(fc.nat(1100))),
    first: fc.oneof(longs, fc.bigInt(-5000n, 5000n)),
    step: longs,
    bits: fc.noBias(fc.integer({ min: 1, max: 64 })),
    every: fc.constantFrom(23, 90, 255, 256, 300, 511),
  })
  .map(({ shape, length, first, step, bits, every }) => {
    let [value, state] = [first, step]
    const noise = (): bigint => {
      state = BigInt.asUintN(64, state * 6_364_136_223_846_793_005n + 1n)
      return state >> BigInt(64 - bits)
    }
    return Array.from({ length }, (_, i) => {
      if (shape === 'steps') value += step
      else if (shape === 'rising') value += noise()
      else if (shape === 'falling') value -= noise()
      else if (shape === 'noise') value = first + noise()
      else if (shape === 'outliers') value = first + (i % every === 0 ? BigInt.asUintN(63, step) : noise())
      return BigInt.asIntN(64, value)
    })
  })

/** 64-bit integers in stretches that suit each form of run. */
export const integerRuns: fc.Arbitrary<bigint[]> = fc.array(stretches, { maxLength: 3 }).map((lists) => lists.flat())
