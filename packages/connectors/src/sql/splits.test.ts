import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { SEEDED, wholeNumbers } from '../../../core/src/values/testing/arbitraries.ts'
import { evenBounds, pageSplits, rangesBetween } from './splits.ts'

const keys = wholeNumbers(-(2n ** 63n), 2n ** 64n)
const counts = fc.integer({ min: 1, max: 40 })

test('even ranges hold every key once, NULL and keys that arrive later included', async () => {
  await fc.assert(
    fc.property(keys, wholeNumbers(0n, 2n ** 64n), counts, keys, (min, span, count, stray) => {
      const bounds = evenBounds(min, min + span, count)
      const ranges = rangesBetween('k', bounds.map(String)).map(({ range }) => range)
      expect(BigInt(ranges.length)).toBe(span < count ? span + 1n : BigInt(count))
      expect(ranges.filter((range) => !range || range.orNull)).toHaveLength(1)
      for (const key of [min, min + span, stray, ...bounds, ...bounds.map((bound) => bound - 1n)]) {
        const holders = ranges.filter(
          (range) => key >= BigInt(range?.from ?? key) && key < BigInt(range?.below ?? key + 1n),
        )
        expect(holders).toHaveLength(1)
      }
    }),
    SEEDED,
  )
})

test('page ranges meet, start at the first page and have no end', async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.nat(50), fc.nat()), counts, (pages, count) => {
      const ranges = pageSplits(pages, count).map((split) => split.pages ?? [0, null])
      expect(ranges).toHaveLength(Math.max(1, Math.min(pages, count)))
      expect([0, ...ranges.map(([, below]) => below)]).toEqual([...ranges.map(([from]) => from), null])
    }),
    SEEDED,
  )
})
