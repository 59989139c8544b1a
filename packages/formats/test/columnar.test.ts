import { dayNumber, isPresent, textsOf } from '@penstock/core'
import { columnOf, SEEDED, withTexts } from '@penstock/core/testing'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { ByteDictionary } from '../src/columnar/dictionary.ts'
import { fromHybridDays, toHybridDays } from '../src/columnar/hybrid-calendar.ts'
import { concatColumns, dropNulls, gather, sliceColumn, spread } from '../src/columnar/rows.ts'
import { everyType } from './support/round-trip.ts'

test('columns are cut, joined, thinned and spread without changing a value', async () => {
  await fc.assert(
    fc.property(withTexts(everyType), fc.nat(20), ([type, given], at) => {
      const column = columnOf(given, type)
      const texts = textsOf(column)
      const cut = Math.min(at, texts.length)
      const [head, tail] = [sliceColumn(column, 0, cut), sliceColumn(column, cut, texts.length)]
      expect(textsOf(concatColumns([tail, head]))).toEqual([...texts.slice(cut), ...texts.slice(0, cut)])
      const dense = dropNulls(column)
      expect(textsOf(dense)).toEqual(texts.filter((_, row) => isPresent(column.validity, row)))
      expect(textsOf(spread(dense, column.validity, column.length))).toEqual(texts)
    }),
    { ...SEEDED, numRuns: 150 },
  )
})

test('outliers move with their rows, at every depth', () => {
  const texts = ['["2024-01-01","infinity"]', null, '["0000-00-00"]']
  const column = columnOf(texts, { kind: 'array', element: { kind: 'date' } })
  expect(textsOf(concatColumns([sliceColumn(column, 1, 3), column]))).toEqual([...texts.slice(1), ...texts])
})

test('a dictionary numbers each distinct value once, as it grows', () => {
  const texts = Array.from({ length: 5000 }, (_, row) => 'ab'.repeat(row % 7) + (row % 11 ? String(row % 900) : ''))
  const dictionary = new ByteDictionary()
  const ids = dictionary.idsOf(columnOf(texts, { kind: 'text' }))
  const entries = dictionary.column({ kind: 'text' })
  expect(textsOf(entries)).toEqual([...new Set(texts)])
  expect(textsOf(gather(entries, ids))).toEqual(texts)
})

test('the hybrid calendar keeps a date, and lacks ten days', () => {
  expect(toHybridDays(dayNumber(1582, 10, 4))).toBe(dayNumber(1582, 10, 14))
  expect(toHybridDays(dayNumber(1, 1, 1))).toBe(dayNumber(0, 12, 30))
  expect([5, 14].map((day) => toHybridDays(dayNumber(1582, 10, day)))).toEqual([undefined, undefined])
  const days = Array.from({ length: 700_000 }, (_, back) => dayNumber(1582, 10, 4) - back)
  expect(days.filter((day) => fromHybridDays(toHybridDays(day)!) !== day)).toEqual([])
})
