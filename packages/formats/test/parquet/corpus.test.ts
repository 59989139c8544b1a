import { readdirSync, readFileSync } from 'node:fs'
import { corpusPath } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { beforeAll, expect, test } from 'vitest'
import { parquet } from '../../src/parquet/index.ts'
import { expectTrueBounds } from '../support/bounds.ts'
import { memoryFile, readTable } from '../support/files.ts'
import { momentText, readWithPyarrow, type PyarrowTable } from '../support/pyarrow.ts'

const read = (name: string) => readTable(parquet, memoryFile(readFileSync(corpusPath('parquet', name)), name))

/** These files quote every value but NULL, and have no line break within one. */
function expectedColumns(name: string): (string | null)[][] {
  const lines = readFileSync(corpusPath('parquet', name), 'utf8')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .slice(1)
  const rows = lines.map((line) =>
    Array.from(`,${line}`.matchAll(/,(?:"([^"]*)"|([^,]*))/g), ([, quoted, bare]) => quoted ?? (bare || null)),
  )
  return rows[0]!.map((_, place) => rows.map((row) => row[place]!))
}

describeWith(['corpus', 'pyarrow'], 'the public Parquet files', () => {
  const all = readdirSync(corpusPath('parquet'))
  const expectName = (name: string) => name.replace('.parquet', '_expect.csv')
  const files = all.filter((name) => name.endsWith('.parquet') && name !== 'int96_from_spark.parquet')
  const others = files.filter((name) => !all.includes(expectName(name)))
  let byPyarrow: PyarrowTable[]

  beforeAll(async () => {
    byPyarrow = await readWithPyarrow(
      'parquet',
      others.map((name) => corpusPath('parquet', name)),
    )
  })

  test.each(files.filter((name) => all.includes(expectName(name))))('%s has its listed values', async (name) => {
    expect((await read(name)).texts).toEqual(expectedColumns(expectName(name)))
  })

  test.each(others)('%s has the values that pyarrow reads', async (name) => {
    const { columns, texts } = await read(name)
    const expected = byPyarrow[others.indexOf(name)]!
    expect(columns.map((column) => column.name)).toEqual(expected.names)
    expect(texts).toEqual(expected.texts)
  })

  test('INT96 is exact far beyond 64 bits of nanoseconds', async () => {
    const [micros] = expectedColumns('int96_from_spark_expect_micros.csv')
    const { texts, reader } = await read('int96_from_spark.parquet')
    expect(texts).toEqual([micros!.map((text) => text && momentText(BigInt(text) * 1000n, 'timestamp'))])
    expect(reader.notes[0]!.en).toContain('name no time zone')
  })

  test('every bound that is given holds for the values', async () => {
    let bounds = 0
    for (const name of files) bounds += await expectTrueBounds((await read(name)).reader)
    expect(bounds).toBeGreaterThan(100)
  })

  test('a NaN in the statistics spoils both bounds', async () => {
    const { reader } = await read('nan_in_stats.parquet')
    expect(reader.parts[0]!.boundsOf('x')).toEqual({ nulls: 0 })
  })
})
