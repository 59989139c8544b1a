import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { overlap, spanOfRange, splitSpan, ticksAround } from './spans.ts'

const int64 = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })
const ends = fc.oneof(
  fc.tuple(int64, int64).map(([a, b]) => (a < b ? [a, b] : [b, a])),
  fc.tuple(int64, fc.bigInt(0n, 20n)).map(([least, more]) => [least, least + more]),
)

test('splits hold every time once, are of like length, and are no more than asked for or than there are times', async () => {
  const property = fc.property(ends, fc.integer({ min: 1, max: 40 }), ([least, greatest], count) => {
    const spans = splitSpan(least!, greatest!, count)
    expect(spans).toHaveLength(Math.min(count, Number(greatest! - least! + 1n)))
    expect([spans[0]!.from, spans.at(-1)!.through]).toEqual([undefined, undefined])
    expect(spans.slice(1).map(({ from }) => from)).toEqual(spans.slice(0, -1).map(({ through }) => through! + 1n))
    const even = (greatest! - least! + 1n) / BigInt(spans.length)
    for (const { from = least!, through = greatest! } of spans) expect([even, even + 1n]).toContain(through - from + 1n)
  })
  await fc.assert(property, { seed: 5, numRuns: 300 })
})

test('a time between two ticks narrows a range, on either side of 1970', () => {
  const span = (range: object) => overlap(spanOfRange({ column: 't', ...range }, 'ms')!)
  expect(span({ from: '1970-01-01 00:00:00.0011+00', through: '1970-01-01 00:00:00.0039+00' })).toEqual({
    from: 2n,
    through: 3n,
  })
  expect(span({ from: '1969-12-31 23:59:59.9961+00', below: '1969-12-31 23:59:59.9981+00' })).toEqual({
    from: -3n,
    through: -2n,
  })
  expect(span({ below: '5' })).toEqual({ through: 4n })
  expect(span({ from: '1970-01-01 00:00:00.0011+00', through: '1970-01-01 00:00:00.0019+00' })).toBeUndefined()
})

test('times keep their nanoseconds and their zone, and ends beyond 64 bits are open', () => {
  expect(ticksAround('2024-01-01T08:00:00.000000001', 'ns', 'Asia/Shanghai')![0]).toBe(1704067200000000001n)
  expect(ticksAround('2024-01-01 00:00:00.000001Z', 'us', 'Asia/Shanghai')![0]).toBe(1704067200000001n)
  expect(ticksAround('soon', 'ms')).toBeUndefined()
  expect(overlap(spanOfRange({ column: 't', through: '9999-01-01 00:00:00+00' }, 'ns')!)).toEqual({})
})
