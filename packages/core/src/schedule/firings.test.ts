import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { nextFirings } from './firings.ts'

const firings = (cron: string, after: string, count: number, timeZone = 'UTC') =>
  nextFirings({ cron, timeZone }, Date.parse(after), count).map((time) =>
    new Date(time).toISOString().replace(/(:00)?\.000Z/, ''),
  )

test.for([
  ['*/20 22-1 * * *', '2025-01-01T23:30Z', ['2025-01-01T23:40', '2025-01-02T00:00', '2025-01-02T00:20']],
  ['5/25 * * * * ?', '2025-01-01T00:00:05Z', ['2025-01-01T00:00:30', '2025-01-01T00:00:55', '2025-01-01T00:01:05']],
  ['0 0 * * 1', '2025-01-01', ['2025-01-06T00:00']],
  ['0 0 * * 7', '2025-01-01', ['2025-01-05T00:00']],
  ['0 0 * * 5-7', '2025-01-01', ['2025-01-03T00:00', '2025-01-04T00:00', '2025-01-05T00:00', '2025-01-10T00:00']],
  ['0 0 0 ? * 1', '2025-01-01', ['2025-01-05T00:00']],
  ['0 0 0 ? jul sat-mon *', '2025-01-01', ['2025-07-05T00:00', '2025-07-06T00:00', '2025-07-07T00:00']],
  ['0 0 2 * FRI', '2025-01-01', ['2025-01-02T00:00', '2025-01-03T00:00']],
  ['0 0 */2 * FRI', '2025-01-01', ['2025-01-03T00:00', '2025-01-17T00:00']],
  ['0 0 0 L * ?', '2024-01-31', ['2024-02-29T00:00', '2024-03-31T00:00']],
  ['0 0 0 L-3 * ?', '2025-02-01', ['2025-02-25T00:00']],
  ['0 0 0 LW * ?', '2025-05-01', ['2025-05-30T00:00', '2025-06-30T00:00', '2025-07-31T00:00', '2025-08-29T00:00']],
  ['0 0 0 15W * ?', '2025-02-01', ['2025-02-14T00:00', '2025-03-14T00:00', '2025-04-15T00:00']],
  ['0 0 0 1W * ?', '2025-01-15', ['2025-02-03T00:00']],
  ['0 0 0 31W * ?', '2025-08-01', ['2025-08-29T00:00', '2025-10-31T00:00']],
  ['0 0 0 ? * 6L', '2025-01-01', ['2025-01-31T00:00', '2025-02-28T00:00', '2025-03-28T00:00']],
  ['0 0 0 ? * 6#3', '2025-01-01', ['2025-01-17T00:00', '2025-02-21T00:00']],
  ['0 0 0 ? * L', '2025-01-01', ['2025-01-04T00:00']],
  ['0 0 29 2 *', '2025-01-01', ['2028-02-29T00:00']],
  ['0 0 0 1 1 ? 2030/5', '2025-01-01', ['2030-01-01T00:00', '2035-01-01T00:00']],
] as const)('%s', ([cron, after, expected]) => {
  expect(firings(cron, after, expected.length)).toEqual(expected)
})

test('ends when no time is left', () => {
  expect(firings('0 0 30 2 *', '2025-01-01', 5)).toEqual([])
  expect(firings('0 0 0 1 1 ? 2026', '2025-01-01', 5)).toEqual(['2026-01-01T00:00'])
})

test.for([
  '',
  '* * * *',
  '60 * * * *',
  '*/0 * * * *',
  '1,,2 * * * *',
  '* * 0 * *',
  '* * * FOO *',
  '0 0 0 * * 1',
  '0 0 0 ? * 0',
  '0 0 0 ? * 6#6',
  '0 0 0 L-31 * ?',
  '0 0 0 1 1 ? 2040-2030',
])('refuses "%s"', (cron) => {
  expect(() => firings(cron, '2025-01-01', 1)).toThrow(/cron expression/)
})

test('fires once on each day that the clocks change', () => {
  const inNewYork = (cron: string, after: string) => firings(cron, after, 3, 'America/New_York')
  expect(inNewYork('30 2 * * *', '2025-03-08')).toEqual(['2025-03-08T07:30', '2025-03-09T07:00', '2025-03-10T06:30'])
  expect(inNewYork('30 1 * * *', '2025-11-01')).toEqual(['2025-11-01T05:30', '2025-11-02T05:30', '2025-11-03T06:30'])
  expect(inNewYork('30 * * * *', '2025-11-02T05:00Z')).toEqual([
    '2025-11-02T05:30',
    '2025-11-02T06:30',
    '2025-11-02T07:30',
  ])
  expect(inNewYork('30 2 9 3 *', '2024-06-01')[0]).toBe('2025-03-09T07:00')
})

test('gives the same firings wherever the search starts', async () => {
  const changes = fc.constantFrom(
    ['America/New_York', '2025-03-09T07:00Z'],
    ['America/New_York', '2025-11-02T06:00Z'],
    ['Australia/Lord_Howe', '2025-10-04T15:30Z'],
    ['America/Santiago', '2025-04-06T03:00Z'],
  )
  const crons = fc.constantFrom('30 2 * * *', '*/30 0-3,23 * * *', '0 * * * *', '0 0 * * *', '15 1,2 * * *')
  const offsets = fc.oneof(fc.integer({ min: -1, max: 1 }), fc.integer({ min: -7_200, max: 7_200 }))
  await fc.assert(
    fc.property(changes, crons, offsets, ([timeZone, change], cron, seconds) => {
      const after = Date.parse(change) + seconds * 1_000
      const all = nextFirings({ cron, timeZone }, after - 20_000_000, 16)
      expect(nextFirings({ cron, timeZone }, after, 2)).toEqual(all.filter((time) => time > after).slice(0, 2))
    }),
    { seed: 1, numRuns: 100 },
  )
})
