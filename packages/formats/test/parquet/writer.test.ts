import { makeColumn, parseTypeText } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { readFooter } from '../../src/parquet/footer.ts'
import { parquet } from '../../src/parquet/index.ts'
import {
  columnSchema,
  designed,
  memoryFile,
  memoryOutput,
  readTable,
  writeBytes,
  type Table,
} from '../support/files.ts'
import { expectPyarrowAgrees, readWithPyarrow } from '../support/pyarrow.ts'

const column = (type: string, name = 'v') => columnSchema(name, parseTypeText(type)!)
const tableOf = (type: string, texts: (string | null)[]): Table => ({ columns: [column(type)], texts: [texts] })

test.each([
  ['uint64', 'uint64', 'decimal(20,0)'],
  ['uint8', 'uint8', 'int16'],
  ['decimal(65,30)', 'decimal(65,30)', 'text'],
  ['decimal(77,0)', 'text', 'text'],
  ['decimal', 'text', 'text'],
  ['text(20)', 'text', 'text'],
  ['bits(3)', 'text', 'text'],
  ['duration', 'text', 'text'],
  ['time(0)', 'time(3)', 'text'],
  ['timestamp(4)', 'timestamp', 'timestamp(9)'],
  ['instant(7)', 'instant(9)', 'timestamp(9)'],
  ['map<uuid,array<json>>', 'map<uuid,array<json>>', 'map<text,array<text>>'],
])('%s is stored as %s, and for Hive as %s', (type, usual, forHive) => {
  expect([false, true].map((hive) => parquet.design(column(type), { hive }).nativeType)).toEqual([usual, forHive])
})

test('nanoseconds are limited to 64 bits, to the last one', async () => {
  const ends = ['1677-09-21 00:12:43.145224192', '2262-04-11 23:47:16.854775807']
  expect(parquet.design(column('timestamp(9)'), {}).limits?.range).toEqual(ends.map((end) => end.slice(0, -3)))
  expect((await readTable(parquet, await writeBytes(parquet, tableOf('timestamp(9)', ends)))).texts).toEqual([ends])
  for (const beyond of ['1677-09-21 00:12:43.145224191', '2262-04-11 23:47:16.854775808', '9999-12-31 00:00:00'])
    await expect(writeBytes(parquet, tableOf('timestamp(9)', [beyond]))).rejects.toThrow(
      'Column v has a time that 64 bits',
    )
})

test('a NULL in a required column, and a compression that Parquet lacks, are refused', async () => {
  const table = { columns: [{ ...column('int32'), nullable: false }], texts: [[null]] }
  await expect(writeBytes(parquet, table)).rejects.toThrow('Column v has a NULL')
  await expect(writeBytes(parquet, table, { compression: 'zlib' })).rejects.toThrow('Parquet has no zlib compression.')
})

test('what it holds stays flat, however much is written', async () => {
  const { output, bytes } = memoryOutput()
  const type = { kind: 'int', bits: 32 } as const
  const columns = Array.from({ length: 16 }, (_, place) => columnSchema(`c${place}`, type))
  const writer = parquet.create(columns, output, { compression: 'none' })
  const values = makeColumn({
    type,
    length: 16_384,
    data: new Uint8Array(Int32Array.from(Array(16_384).keys()).buffer),
  })
  let most = 0
  for (let i = 0; i < 60; i++) {
    await writer.write({ length: values.length, columns: columns.map(() => values) })
    most = Math.max(most, writer.bufferedBytes)
  }
  await writer.flush()
  expect(writer.bufferedBytes).toBe(0)
  expect(bytes().length).toBeGreaterThan(60 << 20)
  expect(most).toBeLessThan(25 << 20)
})

describeWith(['pyarrow'], 'pyarrow reads', () => {
  test('long fractions, and rows from several batches', async () => {
    const exact = [['0.333333333333333333333333333333'], ['12345678901234567890.000000000000000001']]
    const decimals = designed(parquet, {
      columns: [column('decimal', 'a'), column('decimal(38,18)', 'b')],
      texts: exact,
    })
    const ids = tableOf(
      'int32',
      Array.from({ length: 2500 }, (_, row) => String(row)),
    )
    const times = ['2023-08-15 06:07:08.123456', '9999-12-31 23:59:59.999999999', '1969-12-31 23:59:59.000000001']
    const hive = designed(
      parquet,
      { columns: [column('timestamp(9)', 't'), column('decimal(9,2)')], texts: [times, ['-0.01', null, '9999999.99']] },
      { hive: true },
    )
    const read = await readWithPyarrow('parquet', [
      await writeBytes(parquet, decimals),
      await writeBytes(parquet, ids, { batchRows: 1000 }),
      await writeBytes(parquet, hive, { hive: true }),
    ])
    expect(read.map(({ texts }) => texts)).toEqual([exact, ids.texts, hive.texts])
    expect(read[0]!.types).toEqual(['string', 'decimal128(38, 18)'])
  })

  test('chunks of many pages, with a dictionary that is kept, outgrown or given up', async () => {
    const makers: [string, (row: number) => string | null][] = [
      ['int32', (row) => (row % 1000 < 50 ? null : String(row % 300 < 100 ? 7 : row % 3000))],
      ['text', (row) => String(row >> 1).padStart(40, '0')],
      ['int32', (row) => String(row)],
      ['boolean', (row) => (row < 66_000 ? null : String(row % 3 === 0))],
      ['text', (row) => (row < 69_000 ? null : String(row))],
    ]
    const table = {
      columns: makers.map(([type], place) => column(type, `c${place}`)),
      texts: makers.map(([, make]) => Array.from({ length: 70_000 }, (_, row) => make(row))),
    }
    const bytes = await writeBytes(parquet, table, { batchRows: 4001 })
    const { groups } = await readFooter(memoryFile(bytes))
    expect(groups[0]!.columns.slice(0, 3).map(({ chunk }) => chunk!.encodings)).toEqual([
      ['RLE', 'PLAIN_DICTIONARY'],
      ['RLE', 'PLAIN_DICTIONARY', 'PLAIN'],
      ['RLE', 'PLAIN'],
    ])
    const { texts, reader } = await readTable(parquet, bytes)
    expect(texts).toEqual(table.texts)
    expect(reader.parts[0]!.boundsOf('c1')).toEqual({
      least: table.texts[1]![0],
      greatest: table.texts[1]!.at(-1),
      nulls: 0,
    })
    await expectPyarrowAgrees('parquet', [{ ...table, bytes }])
  })
})
