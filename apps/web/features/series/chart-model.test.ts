import { parseTypeText, type Preview } from '@penstock/core'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { axisOf, chartOf, measurementsOf } from './chart-model.ts'

function previewOf(time: string, rows: Preview['rows']): Preview {
  const columns = Object.entries({ time, unit: 'int32', value: 'double', note: 'text' }).map(([name, type]) => ({
    name,
    type: parseTypeText(type)!,
    nativeType: type,
    nullable: true,
  }))
  return { columns, rows, series: { time: 'time', device: ['unit'] } }
}
const drawn = (preview: Preview) =>
  chartOf(preview, 'value').lines.map(({ device, runs }) => [
    device,
    runs.map((run) => run.map(({ x, value }) => [x, value])),
  ])

test('each device is a line in order of time, broken at NULL and NaN', () => {
  const preview = previewOf('int64', [
    ['4', '1', '5'],
    ['0', '1', '1'],
    ['1', '1', '2'],
    ['2', '1', null],
    ['3', null, 'NaN'],
    ['4', null, '0'],
  ])
  expect(measurementsOf(preview).map(({ name }) => name)).toEqual(['value'])
  expect(drawn(preview)).toEqual([
    [
      '1',
      [
        [
          [0, 1],
          [0.25, 2],
        ],
        [[1, 5]],
      ],
    ],
    ['NULL', [[[1, 0]]]],
  ])
})

test('times a nanosecond apart are told apart', () => {
  const rows = ['', '.000000001', '.000000004'].map((fraction) => [`2025-01-01 00:00:00${fraction}+00`, '1', '7'])
  expect(drawn(previewOf('instant(9)', rows))).toEqual([
    [
      '1',
      [
        [
          [0, 7],
          [0.25, 7],
          [1, 7],
        ],
      ],
    ],
  ])
})

test('an axis has a few distinct values, whatever the numbers', async () => {
  expect(axisOf(20.5, 23)).toEqual([20, 21, 22, 23])
  expect(axisOf(0, 0)).toEqual([-1, 0, 1])
  const finite = fc.double({ noNaN: true, noDefaultInfinity: true })
  await fc.assert(
    fc.property(finite, finite, (a, b) => {
      const axis = axisOf(Math.min(a, b), Math.max(a, b))
      expect(axis.every(Number.isFinite)).toBe(true)
      expect(new Set(axis).size).toBe(axis.length)
      expect(axis.length).toBeGreaterThan(0)
      expect(axis.length).toBeLessThan(9)
    }),
  )
})
