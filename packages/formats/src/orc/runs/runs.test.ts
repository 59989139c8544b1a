import { viewOf } from '@penstock/core'
import { SEEDED, wholeNumbers } from '@penstock/core/testing'
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { integerRuns } from '../../../test/orc/integer-runs.ts'
import { ByteBuffer, concatBytes } from '../../columnar/byte-buffer.ts'
import { BitEncoder, decodeBits, decodeBytes, encodeBytes } from './bytes.ts'
import { decodeDecimals, encodeDecimals } from './decimals.ts'
import { integerDecoder } from './decode-integers.ts'
import { IntegerEncoder } from './encode-integers.ts'
import { RUN_BYTES, type RunDecoder } from './packing.ts'

/** `forms` gains the top two bits of each run. */
function decoded(decode: RunDecoder, encoded: Uint8Array, forms = new Set<number>()): Uint8Array {
  const bytes = concatBytes([encoded, new Uint8Array(8).fill(0xff)])
  const input = { bytes, view: viewOf(bytes), at: 0, end: encoded.length }
  const out = new ByteBuffer()
  for (let start = 0; start < input.end; start = input.at) {
    forms.add(bytes[start]! >> 6)
    decode(input, out)
    if (input.at - start > RUN_BYTES || input.at > input.end) throw new Error('A run is too long')
  }
  return out.take()
}

const longs = (bytes: Uint8Array): bigint[] => [...new BigInt64Array(bytes.buffer)]

describe('integers', () => {
  const tens = Array.from({ length: 16 }, (_, i) => 2040 + 10 * i)
  it.each([
    [1, '61 00 07', Array.from({ length: 100 }, () => 7)],
    [1, '61 ff 64', Array.from({ length: 100 }, (_, i) => 100 - i)],
    [1, 'fb 02 03 06 07 0b', [2, 3, 6, 7, 11]],
    [2, '0a 27 10', [10_000, 10_000, 10_000, 10_000, 10_000]],
    [2, '5e 03 5c a1 ab 1e de ad be ef', [23_713, 43_806, 57_005, 48_879]],
    [2, '8e132b21 07d0 1e00147028323c46505a646e78828c96a0aab4be fce8', [2030, 2000, 2020, 1_000_000, ...tens]],
    [2, 'c6 09 02 02 22 42 42 46', [2, 3, 5, 7, 11, 13, 17, 19, 23, 29]],
  ] as const)('of version %i decode %s as the specification says', (version, hex, values) => {
    const encoded = Buffer.from(hex.replaceAll(' ', ''), 'hex')
    expect(longs(decoded(integerDecoder(version, false), encoded))).toEqual(values.map(BigInt))
  })

  it('come back from all four forms, however they are handed over', async () => {
    const forms = new Set<number>()
    await fc.assert(
      fc.asyncProperty(integerRuns, fc.boolean(), fc.integer({ min: 1, max: 700 }), async (given, signed, step) => {
        const values = BigInt64Array.from(given, (value) => (signed ? value : BigInt.asUintN(63, value)))
        const out = new ByteBuffer()
        const encoder = new IntegerEncoder(out, signed)
        for (let at = 0; at < values.length; at += step) encoder.add(new Int32Array(values.slice(at, at + step).buffer))
        encoder.finish()
        expect(longs(decoded(integerDecoder(2, signed), out.contents(), forms)).join()).toBe(values.join())
      }),
      SEEDED,
    )
    expect(forms.size).toBe(4)
  })
})

const byteRuns = fc
  .array(fc.oneof(fc.uint8Array({ maxLength: 300, size: 'max' }), fc.tuple(fc.nat(300), fc.nat(255))), { maxLength: 5 })
  .map((runs) => concatBytes(runs.map((run) => (Array.isArray(run) ? new Uint8Array(run[0]).fill(run[1]) : run))))

it('gives bytes back', async () => {
  await fc.assert(
    fc.asyncProperty(byteRuns, async (bytes) => {
      const out = new ByteBuffer(0)
      encodeBytes(bytes, out)
      expect(decoded(decodeBytes, out.contents()).join()).toBe(bytes.join())
    }),
    SEEDED,
  )
})

it('gives bits back, whatever lies beyond the end of each piece', async () => {
  const bitsOf = (bytes: Uint8Array, count: number): number[] =>
    Array.from({ length: count }, (_, i) => (bytes[i >> 3]! >> (i & 7)) & 1)
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(byteRuns, fc.nat(7)), { maxLength: 3 }), async (pieces) => {
      const [encoder, out] = [new BitEncoder(), new ByteBuffer()]
      const bits = pieces.flatMap(([bytes, spare]) => {
        const count = Math.max(bytes.length * 8 - spare, 0)
        encoder.add(bytes, count)
        return bitsOf(bytes, count)
      })
      encoder.finish(out)
      expect(bitsOf(decoded(decodeBits, out.contents()), bits.length).join('')).toBe(bits.join(''))
    }),
    { ...SEEDED, numRuns: 60 },
  )
})

it('writes decimals as zigzag varints, and gives them back', async () => {
  const varint = (value: bigint): number[] =>
    value < 128n ? [Number(value)] : [Number(value & 127n) | 128, ...varint(value >> 7n)]
  await fc.assert(
    fc.asyncProperty(fc.array(wholeNumbers(1n - 10n ** 38n, 10n ** 38n - 1n)), async (values) => {
      const bytes = new Uint8Array(BigInt64Array.from(values.flatMap((value) => [value, value >> 64n])).buffer)
      const out = new ByteBuffer()
      encodeDecimals(viewOf(bytes), values.length, out)
      expect([...out.contents()]).toEqual(values.flatMap((value) => varint(value < 0n ? -2n * value - 1n : 2n * value)))
      expect(decoded(decodeDecimals, out.contents())).toEqual(bytes)
    }),
    SEEDED,
  )
})
