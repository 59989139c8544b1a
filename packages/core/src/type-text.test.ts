import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseTypeText, typeText } from './type-text.ts'
import { nanosecondTypes, nestedTypes, scalarTypes, SEEDED } from './values/testing/arbitraries.ts'

test('the text of any type reads back as a type with that text', async () => {
  const leaves = fc.oneof(scalarTypes, nanosecondTypes)
  await fc.assert(
    fc.property(fc.oneof(leaves, nestedTypes(leaves)), (type) => {
      expect(typeText(parseTypeText(typeText(type))!)).toBe(typeText(type))
    }),
    SEEDED,
  )
})

test.each([
  [' BIGINT ', 'int64'],
  ['Decimal( 10 , 2 )', 'decimal(10,2)'],
  ['struct<`a``b` : varchar(3), 名:map<string,double>>', 'struct<`a``b`:text(3),`名`:map<text,float64>>'],
  ['decimal(2,5)', undefined],
  ['timestamp(10)', undefined],
  ['array<int,int>', undefined],
  ['int; drop', undefined],
  [`${'array<'.repeat(10_000)}int${'>'.repeat(10_000)}`, undefined],
])('typed by hand (%#)', (text, expected) => {
  const type = parseTypeText(text)
  expect(type && typeText(type)).toBe(expected)
})
