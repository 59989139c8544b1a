import { textsOf } from '@penstock/core'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Damage } from '@penstock/formats/columnar/damage'
import { ProtocolError } from '../thrift/wire.ts'
import { decodeBlock } from './block.ts'

const BLOCK = Buffer.from(
  [
    '00000005 00 01 05 04 05 00000003', // Five columns, their types, three rows.
    '02 00 01 04 04 05', // Encodings, the time's first.
    '00 8000000000000000 0000000000000000 7fffffffffffffff',
    '01 40 80', // true, NULL, false
    '01 80 ffffffff 00000007', // NULL, -1, 7
    '03 00 00000002 6869', // A run of "hi".
    '02 01 80', // A run of NULL.
    '03 00000002 01 40 00000001 61 00000003 00000001 00000000 00000000', // A dictionary of "a" and NULL.
  ]
    .join('')
    .replaceAll(' ', ''),
  'hex',
)

test('every encoding is read', () => {
  const { time, values } = decodeBlock(BLOCK)
  expect([time, ...values].map(textsOf)).toEqual([
    ['-9223372036854775808', '0', '9223372036854775807'],
    ['true', null, 'false'],
    [null, '-1', '7'],
    ['\\x6869', '\\x6869', '\\x6869'],
    [null, null, null],
    [null, '\\x61', '\\x61'],
  ])
})

test('a block that is cut short is refused, and a damaged one is refused or has columns of its length', async () => {
  for (let length = 0; length < BLOCK.length; length++)
    expect(() => decodeBlock(BLOCK.subarray(0, length))).toThrow(ProtocolError)
  const property = fc.property(fc.nat(BLOCK.length - 1), fc.nat(255), (at, byte) => {
    try {
      const { length, time, values } = decodeBlock(BLOCK.with(at, byte))
      return [time, ...values].every((column) => column.length === length)
    } catch (error) {
      return error instanceof ProtocolError || error instanceof Damage
    }
  })
  await fc.assert(property, { seed: 5, numRuns: 1_000 })
})
