import type { ColumnSchema, LogicalType, ValueLimits } from '@penstock/core'
import { expect, test } from 'vitest'
import { pairWarnings } from './warnings.ts'

const column = (type: LogicalType, limits?: ValueLimits): ColumnSchema => ({
  name: 'v',
  nativeType: '',
  nullable: true,
  type,
  limits,
})

const SMALLINT = column({ kind: 'int', bits: 16 })
const YEAR = column(SMALLINT.type, { range: ['1901', '2155'], orZero: true })
const MEDIUMINT = column({ kind: 'int', bits: 32 }, { range: ['-8388608', '8388607'] })
const TEXT = column({ kind: 'text' })
const SET = column(TEXT.type, { members: ['a', 'b'] })

test.each<[string, ColumnSchema, ColumnSchema, RegExp[]]>([
  ['a smallint into a year', SMALLINT, YEAR, [/outside the target’s range/]],
  ['a year into a year', YEAR, YEAR, []],
  ['a smallint into a mediumint', SMALLINT, MEDIUMINT, []],
  ['an int into a mediumint', column(MEDIUMINT.type), MEDIUMINT, [/outside the target’s range/]],
  ['text into a set', TEXT, SET, [/not valid/]],
  ['a set into the same set', SET, SET, []],
  ['a uuid into 16 bytes', column({ kind: 'uuid' }), column({ kind: 'binary', length: 16, fixed: true }), []],
  ['NULLs into a required column', TEXT, { ...TEXT, nullable: false }, [/NULLs are rejected/]],
  [
    'an instant into a coarser reading',
    column({ kind: 'instant', precision: 6 }),
    column({ kind: 'timestamp', precision: 0 }),
    [/time in Asia\/Shanghai/, /Digits .* unless "Round to fit"/],
  ],
])('the warnings for %s', (_, source, target, expected) => {
  expect(pairWarnings(source, target, false, 'Asia/Shanghai').map(({ en }) => en)).toEqual(
    expected.map((pattern) => expect.stringMatching(pattern)),
  )
})
