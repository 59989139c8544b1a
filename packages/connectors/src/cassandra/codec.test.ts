import { parseColumn, textsOf, TimeZone, type Column } from '@penstock/core'
import { SEEDED } from '@penstock/core/testing'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { decodeColumn } from './decode.ts'
import { varintBytes, varintOf, vintAt, vintBytes } from './integers.ts'
import { cellAt, encodeColumn, joinCells } from './sink/encode.ts'
import { hashKeys, SeenKeys } from './sink/seen-keys.ts'
import { tokenRanges } from './source.ts'
import { durationBytes, durationText, inetBytes, inetText, numberBytes } from './spelt-values.ts'
import { logicalType, parseType, typeCql, typeText } from './types.ts'

const hex = (bytes: Uint8Array | undefined): string | undefined => bytes && Buffer.from(bytes).toString('hex')
const fail = (): never => expect.unreachable()

function columnOf(type: string, texts: (string | null)[]): Column {
  return parseColumn(texts, logicalType(parseType(type)!), { zone: new TimeZone('UTC'), round: false, misfit: fail })
}

test('integers of any size have their shortest form, and read back', async () => {
  expect([0n, 127n, 128n, -128n, -129n].map(varintBytes).map(hex)).toEqual(['00', '7f', '0080', '80', 'ff7f'])
  expect([127n, 128n, 256_000n, 2n ** 64n - 1n].map(vintBytes).map(hex)).toEqual([
    '7f',
    '8080',
    'c3e800',
    'ff'.repeat(9),
  ])
  await fc.assert(
    fc.property(fc.bigInt(), fc.bigInt(0n, 2n ** 64n - 1n), fc.nat(63), (any, unsigned, shift) => {
      expect(varintOf(varintBytes(any))).toBe(any)
      expect(vintAt(vintBytes(unsigned >> BigInt(shift)), 0)).toBe(unsigned >> BigInt(shift))
    }),
    SEEDED,
  )
})

test('short decimals get the same bytes as long ones would, and keep every digit', async () => {
  const decimals = fc.stringMatching(/^-?[1-9]\d{0,6}(\.\d{1,6})?$/)
  await fc.assert(
    fc.property(fc.array(decimals, { minLength: 1 }), fc.option(fc.constant('9'.repeat(30))), (short, long) => {
      const [texts, type] = [[...short, long], parseType('decimal')!]
      const cells = encodeColumn(columnOf('decimal', texts), type, fail)
      expect(short.map((_, row) => hex(cellAt(cells, row)))).toEqual(short.map((text) => hex(numberBytes(text, true))))
      expect(textsOf(decodeColumn(cells, type, fail))).toEqual(texts)
    }),
    SEEDED,
  )
})

test('durations and addresses read back in one spelling', async () => {
  const texts = ['18mo', '-1Y1NS', '0d', '61000ms', '-2147483648d'].map((text) => durationText(durationBytes(text)!))
  expect(texts).toEqual(['1y6mo', '-1y1ns', '0s', '1m1s', '-2147483648d'])
  expect(['', '-', '1', '2147483648d', '1s1h'].filter(durationBytes)).toEqual([])
  expect(['host', '1.2.3', 'fe80::1%eth0'].filter(inetBytes)).toEqual([])
  const addresses = fc
    .constantFrom(4, 16)
    .chain((size) => fc.array(fc.constantFrom(0, 0, 1, 255), { minLength: size, maxLength: size }))
  await fc.assert(
    fc.property(addresses, (bytes) => void expect([...inetBytes(inetText(Uint8Array.from(bytes))!)!]).toEqual(bytes)),
    SEEDED,
  )
})

test('a type’s text holds its user types', () => {
  const known = new Map([['Odd "one', [['text', 'frozen<set<int>>'] as const]]])
  const type = parseType('MAP<varchar, frozen<"Odd ""one">>', known)!
  expect(typeText(type)).toBe('map<text, frozen<"Odd ""one"("text" frozen<set<int>>)>>')
  expect(parseType(typeText(type))).toEqual(type)
  expect(typeCql(type)).toBe('map<text, frozen<"Odd ""one">>')
  const faulty = [
    '',
    'map<int>',
    'int); DROP TABLE t',
    'vector<int>',
    'constructor<int>',
    'nope',
    'list<'.repeat(9_999),
  ]
  expect(faulty.filter((text) => parseType(text))).toEqual([])
})

test('token ranges meet, and are open at both ends of the ring', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 1_024 }), (count) => {
      const ranges = tokenRanges([-(2n ** 63n), 2n ** 64n], count)
      expect([null, ...ranges.map(([, through]) => through)]).toEqual([...ranges.map(([above]) => above), null])
      expect(ranges.slice(1, -1).every(([above, through]) => BigInt(above!) < BigInt(through!))).toBe(true)
    }),
    { ...SEEDED, numRuns: 20 },
  )
})

test('keys are seen again until the limit, and no other is taken for them', () => {
  const count = 200_000
  const ids = encodeColumn(
    columnOf(
      'int',
      Array.from({ length: count }, (_, i) => String(i)),
    ),
    parseType('int')!,
    fail,
  )
  const [hashes, seen] = [hashKeys(joinCells([ids], count)), new SeenKeys(count - 5)]
  const known = (): number => Array.from({ length: count }, (_, row) => seen.has(hashes, row)).filter(Boolean).length
  for (let row = 0; row < count; row++) seen.add(hashes, row)
  expect([known(), seen.isFull]).toEqual([count - 5, true])
})
