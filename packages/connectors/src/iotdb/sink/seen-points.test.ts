import { pointOrder } from '@penstock/formats/series/order'
import { expect, test } from 'vitest'
import { countingClock, timeOf, type Points } from './points.ts'
import { SeenPoints } from './seen-points.ts'

function pointsAt(pairs: readonly (readonly [device: number, time: bigint])[]): Points {
  const devices = Int32Array.from(pairs, ([device]) => device)
  const times = new Int32Array(BigInt64Array.from(pairs, ([, time]) => time).buffer)
  return { batch: { length: pairs.length, columns: [] }, devices, times, order: pointOrder(devices, times) }
}

test('exactly the points that were added are repeats, however many and wherever in time', () => {
  const pair = (n: number): [number, bigint] => [n % 3, BigInt(n - 5_000) * 2n ** 31n]
  const all = Array.from({ length: 10_000 }, (_, n) => n)
  const seen = new SeenPoints()
  seen.add(pointsAt(all.filter((n) => n % 7 !== 0).map(pair)))
  expect([...seen.repeats(pointsAt(all.map(pair)))].sort((a, b) => a - b)).toEqual(all.filter((n) => n % 7 !== 0))
  expect(seen.isUnsure).toBe(false)
})

test('past its limit it stays sure for as long as each device’s times rise', () => {
  const seen = new SeenPoints(2)
  seen.add(pointsAt([1n, 2n, 3n].map((time) => [0, time])))
  expect([
    seen.repeats(
      pointsAt([
        [0, 4n],
        [1, 1n],
        [0, 1n],
      ]),
    ),
    seen.isUnsure,
  ]).toEqual([new Set([2]), false])
  expect([seen.repeats(pointsAt([[0, 3n]])), seen.isUnsure]).toEqual([new Set(), true])
})

test('generated times count on for each device, across batches and the halves of a number', () => {
  const start = 2n ** 60n + 2n ** 32n - 1n
  const clock = countingClock(start)
  const next = (...devices: number[]): bigint[] => {
    const times = clock(Int32Array.from(devices))
    return devices.map((_, row) => timeOf({ times }, row) - start)
  }
  expect([next(0, 1, 0), next(1, 0, 2)]).toEqual([
    [0n, 0n, 1n],
    [1n, 2n, 0n],
  ])
})
