import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fileTypes, columnOf, SEEDED, withTexts } from '../values/testing/arbitraries.ts'
import { textsOf } from '../values/text.ts'
import { takeColumn } from './take.ts'

test('rows of any type are taken in the order given, repeats included', async () => {
  await fc.assert(
    fc.property(withTexts(fileTypes), fc.array(fc.nat()), ([type, texts], picks) => {
      const rows = texts.length > 0 ? picks.map((pick) => pick % texts.length) : []
      expect(textsOf(takeColumn(columnOf(texts, type), rows))).toEqual(rows.map((row) => texts[row]))
    }),
    SEEDED,
  )
})

test('outliers move with their rows', () => {
  const dates = columnOf(['infinity', '2024-02-29', null, '2021-00-15'], { kind: 'date' })
  expect(textsOf(takeColumn(dates, [3, 2, 1, 3]))).toEqual(['2021-00-15', null, '2024-02-29', '2021-00-15'])
})
