import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { LogicalType } from '../types.ts'
import { columnOf, exactTypes, SEEDED, withTexts } from '../values/testing/arbitraries.ts'
import { extremeRows } from './compare.ts'

test('the extremes of exact numbers are those that BigInt finds', async () => {
  await fc.assert(
    fc.property(withTexts(exactTypes), ([type, texts]) => {
      const units = (text: string) => BigInt(text.replace('.', ''))
      const sorted = texts.filter((text) => text !== null).sort((a, b) => Number(units(a) - units(b)))
      const found = extremeRows(columnOf(texts, type))?.map((row) => texts[row])
      expect(found).toEqual(sorted.length > 0 ? [sorted[0], sorted.at(-1)] : undefined)
    }),
    SEEDED,
  )
})

test.each<[LogicalType, string[]]>([
  [{ kind: 'float', bits: 64 }, ['-Infinity', '0', 'Infinity', 'NaN']],
  [{ kind: 'text' }, ['', 'a', 'ab', '～', '🚀']],
  [
    { kind: 'timestamp', precision: 9 },
    ['1969-12-31 23:59:59.999999998', '1969-12-31 23:59:59.999999999', '1970-01-01'],
  ],
])('%j keeps its order', (type, ascending) => {
  for (let i = 1; i < ascending.length; i++)
    expect(extremeRows(columnOf([ascending[i]!, null, ascending[i - 1]!], type))).toEqual([2, 0])
})
