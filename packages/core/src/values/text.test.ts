import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseTypeText } from '../type-text.ts'
import type { LogicalType } from '../types.ts'
import { floatText } from './format.ts'
import { parseColumn } from './parse.ts'
import { fileTypes, columnOf, EXACTLY, SEEDED, withTexts } from './testing/arbitraries.ts'
import { textsOf } from './text.ts'

test('canonical text of every type reads and writes back the same', async () => {
  await fc.assert(
    fc.property(withTexts(fileTypes), ([type, texts]) => {
      expect(textsOf(columnOf(texts, type))).toEqual(texts)
    }),
    { ...SEEDED, numRuns: 1_000 },
  )
})

test('the text of any 32-bit float reads back as that float', async () => {
  await fc.assert(
    fc.property(fc.float(), (value) => {
      expect(Math.fround(Number(floatText(value, 32)))).toBe(value)
    }),
    { ...SEEDED, numRuns: 3_000 },
  )
})

const INSTANT: LogicalType = { kind: 'instant', precision: 6 }
const INTEGERS: LogicalType = { kind: 'array', element: { kind: 'int', bits: 32 } }
const POINT = parseTypeText('struct<a:int32,b:text>')!
const COUNTS = parseTypeText('map<int32,int64>')!

test.each<[string, LogicalType, string]>([
  [' +1.50E1 ', { kind: 'int', bits: 8 }, '15'],
  ['-0', { kind: 'decimal', precision: 3, scale: 1 }, '0.0'],
  ['-0.00', { kind: 'numeric' }, '0.00'],
  ['.5', { kind: 'numeric' }, '0.5'],
  ['Yes', { kind: 'boolean' }, 'true'],
  ['2024/6/1T08:00+0800', INSTANT, '2024-06-01 00:00:00+00'],
  ['0044-03-15 12:00:00-00:30:15 BC', INSTANT, '0044-03-15 12:30:15+00 BC'],
  ['-INFINITY', INSTANT, '-infinity'],
  ['[[1, null], [3, 4]]', INTEGERS, '{{"1",NULL},{"3","4"}}'],
  ['1e999999', { kind: 'numeric' }, 'unreadable'],
  ['0x10', { kind: 'int', bits: 32 }, 'unreadable'],
  ['1e-400', { kind: 'float', bits: 64 }, 'needs-rounding'],
  ['2024-01-01 00:00:00.0000001', INSTANT, 'needs-rounding'],
  ['2024-01-01 24:00', INSTANT, 'unreadable'],
  ['-00:00:00.000000001', { kind: 'duration', precision: 9 }, '-00:00:00.000000001'],
  ['2024-01-01 00:00:00.00000012', { kind: 'timestamp', precision: 7 }, 'needs-rounding'],
  ['{ "B": "x,]" }', POINT, '{"a":null,"b":"x,]"}'],
  ['{"a": 1, "c": 2}', POINT, 'unreadable'],
  ['{"9": 1, "2": 9007199254740993}', COUNTS, '{"9":1,"2":9007199254740993}'],
  ['{"x": 1}', COUNTS, 'unreadable'],
  ['[1, 2.5]', INTEGERS, 'needs-rounding'],
])('%j as %j is %s', (text, type, expected) => {
  let misfit: string | undefined
  const column = parseColumn([text], type, { ...EXACTLY, misfit: (_, why) => (misfit = why) })
  expect(misfit ?? textsOf(column)[0]).toBe(expected)
})
