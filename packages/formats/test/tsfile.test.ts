import { readFileSync, writeFileSync } from 'node:fs'
import { parseTypeText } from '@penstock/core'
import { SEEDED, wholeNumbers, type Texts } from '@penstock/core/testing'
import { corpusPath } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { ByteBuffer } from '../src/columnar/byte-buffer.ts'
import { pointOrder } from '../src/series/order.ts'
import { seriesColumn, type TimePrecision } from '../src/series/types.ts'
import { decodeDeltas, encodeDeltas } from '../src/tsfile/delta.ts'
import { tsFile } from '../src/tsfile/index.ts'
import { ByteReader } from '../src/tsfile/layout.ts'
import { columnSchema, readTable, writeBytes, type Writing } from './support/files.ts'
import { expectDamageHandled } from './support/fuzz.ts'
import { readOfficially, writeOfficially, type OfficialTable } from './support/official-tsfile.ts'
import { comparable, EVERY_TYPE, manyRows, ours, readRows, scratchPath, valueOf } from './support/series-tables.ts'

test('points are ordered by device, then by time, and otherwise as they came', async () => {
  const time = fc.oneof(fc.bigInt(-3n, 3n), wholeNumbers(-(2n ** 63n), 2n ** 63n - 1n))
  await fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom(0, 0, 3), time), { maxLength: 500, size: 'max' }), (points) => {
      const times = new Int32Array(BigInt64Array.from(points, ([, at]) => at).buffer)
      const sorted = [...points.entries()].sort(([, a], [, b]) => a[0] - b[0] || Number(a[1] - b[1]))
      expect([
        ...pointOrder(
          Int32Array.from(points, ([device]) => device),
          times,
        ),
      ]).toEqual(sorted.map(([row]) => row))
    }),
    { ...SEEDED, numRuns: 40 },
  )
})

test('differences of any 32- or 64-bit numbers read back the same', async () => {
  await fc.assert(
    fc.property(
      fc.array(wholeNumbers(-(2n ** 63n), 2n ** 63n - 1n), { maxLength: 300, size: 'max' }),
      fc.constantFrom(1, 2),
      (values, words) => {
        const { buffer } =
          words === 2
            ? BigInt64Array.from(values)
            : Int32Array.from(values, (value) => Number(BigInt.asIntN(32, value)))
        const out = new ByteBuffer()
        encodeDeltas(out, new Int32Array(buffer), words)
        expect(Buffer.from(decodeDeltas(new ByteReader(out.contents()), words)).equals(new Uint8Array(buffer))).toBe(
          true,
        )
      },
    ),
    SEEDED,
  )
})

test('rows in any order, sorted in memory or on disk, give each point once with its last values', async () => {
  const time = fc.oneof(fc.bigInt(-3n, 3n), wholeNumbers(-(2n ** 62n), 2n ** 62n)).map(String)
  const row = fc.tuple(time, fc.constantFrom('a', '', null), fc.option(valueOf('INT32')), fc.option(valueOf('STRING')))
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { maxLength: 60, size: 'max' }),
      fc.integer({ min: 1, max: 30 }),
      fc.boolean(),
      async (rows, batchRows, flush) => {
        const points = new Map<string, Texts>()
        for (const values of rows) {
          const key = JSON.stringify(values.slice(0, 2))
          points.set(
            key,
            values.map((value, i) => value ?? points.get(key)?.[i] ?? null),
          )
        }
        const columns = ['site STRING TAG', 'n INT32 FIELD', 's STRING FIELD']
        const [table, settings] = ours({ table: 't', columns, rows }, 'ns')
        const notices: string[] = []
        const read = await readRows(
          await writeBytes(tsFile, table, { ...settings, batchRows, flush, notice: ({ en }) => notices.push(en) }),
        )
        expect(comparable(columns, read)).toEqual(comparable(columns, [...points.values()]))
        for (const [i, [at, site]] of read.entries())
          if (i > 0 && read[i - 1]![1] === site) expect(BigInt(at!)).toBeGreaterThan(BigInt(read[i - 1]![0]!))
        expect(notices).toEqual(
          points.size < rows.length ? [expect.stringContaining(`: ${rows.length - points.size}.`)] : [],
        )
      },
    ),
    { ...SEEDED, numRuns: 150 },
  )
})

test('a file gives back the columns as they were designed, whatever their case and place', async () => {
  const settings = { timeColumn: 'At', tagColumns: ['Site'], timePrecision: 'us' } as const
  const given = {
    Price: 'decimal(9,2)',
    Site: 'int32',
    At: 'timestamp',
    Big: 'uint64',
    Fine: 'instant(9)',
    List: 'array<int8>',
  }
  const columns = Object.entries(given).map(([name, type]) =>
    tsFile.design(columnSchema(name, parseTypeText(type)!), settings),
  )
  expect(columns.map(({ nativeType }) => nativeType)).toEqual([
    'DOUBLE',
    'STRING',
    'TIMESTAMP',
    'STRING',
    'STRING',
    'STRING',
  ])
  const texts = [['1.25'], ['7'], ['2024-01-01 00:00:00.000001+00'], ['1'], ['x'], ['[1]']]
  const read = await readTable(tsFile, await writeBytes(tsFile, { columns, texts }, settings))
  expect(read).toMatchObject({ columns, texts, reader: { settled: settings } })
  expect(read.reader.parts[0]!.boundsOf('At')).toEqual({ least: texts[2]![0], greatest: texts[2]![0], nulls: 0 })
})

test.each([
  [['v', 'w'], {}, /no "time".*Set timeColumn to one of: v, w/],
  [['time', 'v'], { tagColumns: ['site'] }, /no "site"/],
  [['time', 'v', 'V'], {}, /both be "v"/],
  [['at', 'Time'], { timeColumn: 'at' }, /both be "time"/],
  [['time', 'site'], { tagColumns: ['site'] }, /needs a column beside/],
])('%j with %j make no table', (names, settings, reason) => {
  const columns = names.map((name) => seriesColumn(name, 'INT64', 'ms'))
  expect(() => tsFile.create(columns, async () => {}, settings)).toThrow(reason)
})

test('a damaged file is read or refused by name', async () => {
  const [table, settings] = ours({ table: 't', columns: EVERY_TYPE, rows: manyRows(12, (row) => ['a', `u${row % 3}`]) })
  await expectDamageHandled(tsFile, [await writeBytes(tsFile, table, { ...settings, compression: 'none' })], 600)
})

describeWith(['corpus'], 'an old TsFile', () => {
  test('is refused by its version', async () => {
    await expect(readTable(tsFile, readFileSync(corpusPath('tsfile', 'v3TsFile.tsfile')))).rejects.toThrow(
      /version 3, and only version 4/,
    )
  })
})

describeWith(['series-clients'], 'Apache’s library', () => {
  test('reads every type and compression, many pages, 10,000 devices, 300 columns and no rows', async () => {
    const wide = Array.from({ length: 300 }, (_, i) => `c${i} INT32 FIELD`)
    const few = manyRows(400, (row) => [row % 2 ? '北京' : null, row % 5 ? `u${row % 3}` : null])
    const cases: [OfficialTable, Writing, TimePrecision?][] = [
      [
        { table: 'pages', columns: EVERY_TYPE, rows: manyRows(20_400, (row) => ['a', `u${row % 2}`]).reverse() },
        { batchRows: 9_000, flush: true },
      ],
      [
        {
          table: 'root.db1',
          columns: ['id STRING TAG', 'v DOUBLE FIELD'],
          rows: Array.from({ length: 10_050 }, (_, i) => [String(i), `d${i % 10_000}`, String(i / 8)]),
        },
        {},
      ],
      [{ table: 'wide', columns: wide, rows: [['1', ...wide.map((_, i) => String(i))]] }, {}],
      [
        {
          table: 'odd',
          columns: ['f FLOAT FIELD', 'd DOUBLE FIELD'],
          rows: [
            ['-5', 'NaN', '-0'],
            ['0', 'Infinity', 'NaN'],
          ],
        },
        {},
      ],
      [{ table: 'empty', columns: ['v INT32 FIELD'], rows: [] }, {}],
      ...(['none', 'snappy', 'gzip', 'zstd'] as const).map(
        (compression, i): [OfficialTable, Writing, TimePrecision] => [
          { table: compression, columns: EVERY_TYPE, rows: few },
          { compression },
          (['s', 'ms', 'us', 'ns'] as const)[i]!,
        ],
      ),
    ]
    const pathOf = scratchPath()
    for (const [official, writing, precision] of cases) {
      const [table, settings] = ours(official, precision)
      const bytes = await writeBytes(tsFile, table, { ...settings, ...writing })
      writeFileSync(pathOf(official.table), bytes)
      expect(comparable(official.columns, await readRows(bytes))).toEqual(comparable(official.columns, official.rows))
    }
    const read = await readOfficially(cases.map(([{ table }]) => pathOf(table)))
    for (const [i, [{ table, columns, rows }]] of cases.entries())
      expect({ ...read[i], rows: comparable(columns, read[i]!.rows) }).toEqual({
        table,
        columns,
        rows: comparable(columns, rows),
      })
  })

  test('writes files that we read, with times as numbers until their unit is given', async () => {
    const rows = manyRows(11_000, (row) => ['a', `u${row < 10_500 ? 2 : row % 2}`])
    const path = scratchPath()('theirs.tsfile')
    await writeOfficially(path, { table: 'theirs', columns: EVERY_TYPE, rows }, 10_700)
    const bytes = readFileSync(path)
    expect(comparable(EVERY_TYPE, await readRows(bytes))).toEqual(comparable(EVERY_TYPE, rows))
    expect((await readTable(tsFile, bytes)).reader.notes[0]!.en).toMatch(/Set timePrecision/)
    expect((await readTable(tsFile, bytes, { timePrecision: 'ms' })).texts[0]).toContain('2023-11-14 22:13:20+00')
  })
})
