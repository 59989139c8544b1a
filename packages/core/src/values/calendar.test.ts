import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { dayNumber, fillDate, isRealDate } from './calendar.ts'
import { SEEDED } from './testing/arbitraries.ts'

test('day numbers agree with Date, before the year 1 too', async () => {
  const days = fc.oneof(fc.integer({ min: -1e8, max: 1e8 }), fc.integer({ min: -800_000, max: 100_000 }))
  await fc.assert(
    fc.property(days, (day) => {
      const date = new Date(day * 86_400_000)
      const found = { year: 0, month: 0, day: 0 }
      fillDate(day, found)
      expect(found).toEqual({ year: date.getUTCFullYear(), month: date.getUTCMonth() + 1, day: date.getUTCDate() })
      expect(dayNumber(found.year, found.month, found.day)).toBe(day)
    }),
    { ...SEEDED, numRuns: 3_000 },
  )
})

test('a date is real when Date leaves it as it is', () => {
  for (const year of [1900, 2000, 2023, 2024]) {
    for (let month = 0; month <= 13; month++) {
      for (const day of [0, 1, 28, 29, 30, 31, 32]) {
        const date = new Date(Date.UTC(year, month - 1, day))
        expect(isRealDate(year, month, day)).toBe(date.getUTCMonth() === month - 1 && date.getUTCDate() === day)
      }
    }
  }
})
