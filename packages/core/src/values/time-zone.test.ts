import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { SEEDED } from './testing/arbitraries.ts'
import { TimeZone } from './time-zone.ts'

const seconds = (iso: string) => Date.parse(`${iso}Z`) / 1000

// Each moment is one at which the zone's clocks changed: by an hour, by half of one, by a day, and by odd seconds.
test.each([
  ['America/New_York', '2024-11-03T06:00'],
  ['America/New_York', '2024-03-10T07:00'],
  ['Australia/Lord_Howe', '2024-04-06T15:00'],
  ['Pacific/Apia', '2011-12-30T10:00'],
  ['Africa/Monrovia', '1972-01-07T00:44:30'],
  ['Asia/Shanghai', '1991-09-14T17:00'],
])('%s agrees with Intl, around %s and at any time', async (name, change) => {
  const zone = new TimeZone(name)
  const format = new Intl.DateTimeFormat('sv-SE', { timeZone: name, dateStyle: 'short', timeStyle: 'medium' })
  const reading = (instant: number) => seconds(format.format(instant * 1000).replace(' ', 'T'))
  const distances = fc.oneof(...[4_000, 200_000, 2e9].map((most) => fc.integer({ min: -most, max: most })))
  await fc.assert(
    fc.property(distances, (distance) => {
      const instant = seconds(change) + distance
      expect(zone.toWallClock(instant)).toBe(reading(instant))
      const back = zone.toInstant(reading(instant))!
      expect(back).toBeLessThanOrEqual(instant)
      expect(reading(back)).toBe(reading(instant))
    }),
    SEEDED,
  )
})

test('a skipped reading has no instant, and a repeated one has the earlier', () => {
  const newYork = new TimeZone('America/New_York')
  expect(newYork.toInstant(seconds('2024-03-10T02:30'))).toBeUndefined()
  expect(newYork.toInstant(seconds('2024-11-03T01:30'))).toBe(seconds('2024-11-03T05:30'))
  expect(new TimeZone('Pacific/Apia').toInstant(seconds('2011-12-30T12:00'))).toBeUndefined()
})
