import type { Partition } from '@penstock/core'
import { expect, test } from 'vitest'
import { isComplete, NEW_LINE, partitionLines, partitionOf } from './partition-model.ts'

const partitions: Partition[] = [
  { name: 'region' },
  { name: 'shop', source: 'shop_id' },
  { name: 'Day', source: 'at', datePart: 'yyyyMMdd' },
  { name: 'batch', value: '${dt}' },
]

test('opening and applying the settings changes nothing', () => {
  expect(partitionLines(partitions).map(partitionOf)).toEqual(partitions)
})

test('a table that exists gets its own keys, in its order and spelling', () => {
  expect(partitionLines(partitions, ['day', 'hour']).map(partitionOf)).toEqual([
    { name: 'day', source: 'at', datePart: 'yyyyMMdd' },
    { name: 'hour' },
  ])
})

test('a line keeps only what its kind uses, and is complete once that is sound', () => {
  const line = { ...NEW_LINE, source: 'at', value: 'x' }
  expect(partitionOf(line)).toEqual({ name: 'at' })
  expect(partitionOf({ ...line, kind: 'value' })).toEqual({ name: 'dt', value: 'x' })
  expect([NEW_LINE, line, { ...line, kind: 'datePart', datePart: 'YYYY' } as const].map(isComplete)).toEqual([
    false,
    true,
    false,
  ])
})
