import { parseTypeText } from '@penstock/core'
import { columnOf, EXACTLY } from '@penstock/core/testing'
import { expect, test } from 'vitest'
import { checkLimits } from './limits.ts'

const gaps = [
  ['1582-10-05 00:00:00', '1582-10-14 23:59:59.999999'],
  ['1969-12-31 23:59:59.001', '1969-12-31 23:59:59.999999'],
] as const

test.each([
  ['date', ['1582-10-04', '1582-10-05', '1582-10-14', '1582-10-15', '1969-12-31', '1970-01-01', null]],
  [
    'timestamp(9)',
    ['1969-12-31 23:59:59.000999999', '1969-12-31 23:59:59.999999999', '1582-10-05 00:00:00', '1970-01-01 00:00:00'],
  ],
  ['array<date>', ['["1582-10-15"]', '[null,"1582-10-10"]', '["1582-10-05"]']],
])('only values of %s that lie in a gap are misfits', (type, texts) => {
  const rows: number[] = []
  checkLimits(columnOf(texts, parseTypeText(type)!), { gaps }, { ...EXACTLY, misfit: (row) => rows.push(row) })
  expect(rows.toSorted((a, b) => a - b)).toEqual([1, 2])
})
