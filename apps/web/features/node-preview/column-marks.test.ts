import type { ColumnSchema, PortPreview } from '@penstock/core'
import { expect, test } from 'vitest'
import { firstMentioned, marksOf } from './column-marks.ts'

const column = (name: string, more: Partial<ColumnSchema> = {}): ColumnSchema => ({
  name,
  type: { kind: 'text' },
  nativeType: 'text',
  nullable: true,
  ...more,
})
const port = (name: string, columns: ColumnSchema[], row: string[]): PortPreview => ({
  port: name,
  table: 'people',
  columns,
  rows: [row],
  total: 1,
  sampled: 1,
  profiles: [],
})

test('marks what a node does to each column', () => {
  const left = port(
    'left',
    ['id', 'name', 'email', 'born', 'note'].map((name) => column(name)),
    ['1', 'Ann', 'a@b', '2000-01-01', 'x'],
  )
  const right = port('right', [column('city')], ['Oslo'])
  const out = port(
    'out',
    [
      column('id'),
      column('who'),
      column('email', { recipe: 'mask' }),
      column('born', { type: { kind: 'date' } }),
      column('city'),
    ],
    ['1', 'Ann', 'a***@b', '2000-01-01', 'Oslo'],
  )
  const marks = (at: PortPreview) => Object.fromEntries(marksOf({ inputs: [left, right], outputs: [out] }, at))
  expect(marks(left)).toEqual({ name: 'renamed', note: 'dropped' })
  expect(marks(right)).toEqual({})
  expect(marks(out)).toEqual({ who: 'renamed', email: 'changed', born: 'changed', city: 'new' })
  expect(marksOf({ inputs: [left], outputs: [] }, left).size).toBe(0)
})

test('finds the column that settings are about', () => {
  const columns = ['id', 'unit price'].map((name) => column(name))
  expect(firstMentioned({ rules: [{ condition: `'id' <> "unit price" or id > 0` }] }, columns)).toBe('unit price')
  expect(firstMentioned({ column: 'unit price' }, columns)).toBe('unit price')
  expect(firstMentioned({ condition: 'true' }, columns)).toBeUndefined()
})
