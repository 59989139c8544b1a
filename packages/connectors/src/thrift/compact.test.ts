import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fromCompact, toCompact } from './compact.ts'
import { binary, bool, byte, double, encodeCall, i16, i32, i64, list, struct, text, textMap } from './encode.ts'
import { ProtocolError } from './wire.ts'

const hex = (bytes: Uint8Array) => Buffer.from(bytes).toString('hex')

const CALL = encodeCall('go', 300, {
  1: i32(-2),
  2: bool(false),
  3: list('bool', [bool(true), bool(false)]),
  4: textMap({ a: 'b' }),
  5: double(1),
  40: struct({ 1: i64(-(2n ** 63n)) }),
})

test('a call has the bytes that the protocol lays down', () => {
  const expected =
    '8221 ac02 02676f 1503 12 19210102 1b018801610162 17000000000000f03f 0c50 16ffffffffffffffffff01 00 00'
  expect(hex(toCompact(CALL))).toBe(expected.replaceAll(' ', ''))
})

test('every message comes back as it was', async () => {
  const leaf = fc.oneof(
    fc.boolean().map(bool),
    fc.integer({ min: -128, max: 127 }).map(byte),
    fc.integer({ min: -32_768, max: 32_767 }).map(i16),
    fc.integer().map(i32),
    fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }).map(i64),
    fc.double().map(double),
    fc.uint8Array({ maxLength: 200, size: 'max' }).map(binary),
    fc.array(fc.string().map(text), { maxLength: 20, size: 'max' }).map((items) => list('binary', items)),
    fc.dictionary(fc.string(), fc.string(), { minKeys: 1 }).map(textMap),
  )
  const fieldsOf = (value: typeof leaf) => fc.array(fc.tuple(fc.nat(60), value)).map(Object.fromEntries)
  const property = fc.property(fieldsOf(fc.oneof(leaf, fieldsOf(leaf).map(struct))), (fields) => {
    const message = encodeCall('m', 7, fields)
    expect(hex(fromCompact(toCompact(message)))).toBe(hex(message))
  })
  await fc.assert(property, { seed: 5 })
})

test('a message that is cut short, claims too much or is in the other protocol is refused', () => {
  const whole = toCompact(CALL)
  const endless = Buffer.from('8241010019f3ffffffff07', 'hex')
  const deep = Buffer.from(`82410100${'1c'.repeat(100)}`, 'hex')
  for (const bytes of [...Array.from(whole, (_, length) => whole.subarray(0, length)), endless, deep, CALL])
    expect(() => fromCompact(bytes)).toThrow(ProtocolError)
})
