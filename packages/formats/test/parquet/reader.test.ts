import { parseTypeText, PenstockError, say } from '@penstock/core'
import { describe, expect, test } from 'vitest'
import { oldPackedLevels } from '../../src/parquet/rle.ts'
import { parquet } from '../../src/parquet/index.ts'
import { columnSchema, memoryFile, readTable, writeBytes, type Writing } from '../support/files.ts'
import { withFooter, withKeys } from './support.ts'

const column = (type: string, name = 'v') => columnSchema(name, parseTypeText(type)!)
const fileOf = (type: string, texts: (string | null)[], writing: Writing = {}) =>
  writeBytes(parquet, { columns: [column(type)], texts: [texts] }, writing)
const valuesIn = async (bytes: Uint8Array) => (await readTable(parquet, bytes)).texts[0]
const boundsIn = async (bytes: Uint8Array) => (await parquet.open(memoryFile(bytes), {})).parts[0]!.boundsOf('v')

describe('bad files', () => {
  test.each([
    ['', 'it is empty'],
    ['id,name\n1,a\n2,b\n', 'it is not a Parquet file'],
    ['PAR1', 'it has no Parquet footer, so it is cut short'],
    ['PAR1\0\0\0\0\x7f\x7f\x7f\x7fPAR1', 'the Parquet footer is damaged'],
  ])('%j', async (content, why) => {
    await expect(parquet.open(memoryFile(content, 'a.parquet'), {})).rejects.toThrow(`a.parquet: ${why}`)
  })

  test('a changed byte of a page fails its checksum', async () => {
    const bytes = Buffer.from(await fileOf('text', ['needle'], { compression: 'none' }))
    bytes[bytes.indexOf('needle')] = 0x4e
    await expect(valuesIn(bytes)).rejects.toThrow('column v of row group 1 has a page that does not match its checksum')
  })

  test('a row count that disagrees with the pages is damage', async () => {
    const [flat, lists] = [await fileOf('int32', ['1', '2']), await fileOf('array<int32>', ['[1]', '[2]'])]
    for (const bytes of [flat, lists])
      await expect(valuesIn(await withFooter(bytes, (own) => (own.groups[0]!.rows = 1)))).rejects.toThrow('is damaged')
  })

  test('a long run of 0xff within a number of the footer is refused at once', async () => {
    const footer = Buffer.concat([Buffer.of(0x36), Buffer.alloc(4 << 20, 0xff)])
    const length = new Uint8Array(Int32Array.of(footer.length).buffer)
    await expect(valuesIn(Buffer.concat([Buffer.from('PAR1'), footer, length, Buffer.from('PAR1')]))).rejects.toThrow(
      'is damaged',
    )
  })

  test('types nest 64 deep and no deeper', async () => {
    const bytes = await fileOf(`${'array<'.repeat(64)}int32${'>'.repeat(64)}`, [`${'['.repeat(64)}1${']'.repeat(64)}`])
    expect(await valuesIn(bytes)).toEqual([`${'['.repeat(64)}1${']'.repeat(64)}`])
    const deeper = await withFooter(bytes, (own) =>
      own.schema.splice(1, 0, { name: 's', repetition: 'REQUIRED', children: 1 }),
    )
    await expect(valuesIn(deeper)).rejects.toThrow('nests types more than 64 deep')
  })

  test('LZO is named', async () => {
    const bytes = await withFooter(
      await fileOf('int32', ['1']),
      (own) => (own.groups[0]!.columns[0]!.chunk!.codec = 'lzo'),
    )
    await expect(valuesIn(bytes)).rejects.toThrow('is compressed with LZO')
  })

  test('a failure of the storage is not taken for damage', async () => {
    const file = memoryFile(await fileOf('int32', ['1']))
    const reader = await parquet.open(file, {})
    const lost = new PenstockError('transient', say('The connection was lost.', '连接已断开。'))
    file.read = () => Promise.reject(lost)
    await expect(Array.fromAsync(reader.read([0]))).rejects.toBe(lost)
  })
})

test('unannotated bytes are text where the table has text', async () => {
  const bytes = await fileOf('map<binary,array<binary>>', ['{"\\\\x61":["\\\\x62"]}', '{"\\\\xff":[]}'])
  const { columns, texts, unreadable } = await readTable(parquet, bytes, {
    expected: [column('map<text,array<binary>>', 'V')],
  })
  expect(columns[0]!.nativeType).toBe('map<text,array<binary>>')
  expect(texts[0]).toEqual(['{"a":["\\\\x62"]}', null])
  expect([...unreadable]).toEqual([[1, 'test-file, row 2: column v holds text that is not UTF-8.']])
})

test('repeated and empty names become distinct', async () => {
  const columns = ['a', 'a', '', 'a_2'].map((name) => column('int32', name))
  const read = await readTable(parquet, await writeBytes(parquet, { columns, texts: [['1'], ['2'], ['3'], ['4']] }))
  expect(read.columns.map(({ name }) => name)).toEqual(['a', 'a_3', 'column_3', 'a_2'])
  expect(read.reader.parts[0]!.boundsOf('a_3').least).toBe('2')
})

test('the oldest levels are packed highest bit first', () => {
  const levels = new Uint8Array(8)
  oldPackedLevels(Uint8Array.of(0b00000101, 0b00111001, 0b01110111), 3).read(levels)
  expect([...levels]).toEqual([0, 1, 2, 3, 4, 5, 6, 7])
})

describe('statistics', () => {
  const asOldWriter = (bytes: Uint8Array) =>
    withFooter(bytes, ({ groups }) => {
      const chunk = groups[0]!.columns[0]!.chunk!
      chunk.statistics = { signedLeast: chunk.statistics!.least, signedGreatest: chunk.statistics!.greatest }
    })

  test('the old signed fields count only for signed integers', async () => {
    expect(await boundsIn(await asOldWriter(await fileOf('int64', ['-5', '7'])))).toEqual({
      least: '-5',
      greatest: '7',
    })
    for (const type of ['text', 'uint32', 'decimal(30,0)', 'float64'])
      expect(await boundsIn(await asOldWriter(await fileOf(type, ['5', '7']))), type).toEqual({})
  })

  test('the new fields need a declared order', async () => {
    const bytes = await fileOf('text', ['a', null, '西安'])
    expect(await boundsIn(bytes)).toEqual({ least: 'a', greatest: '西安', nulls: 1 })
    expect(await boundsIn(await withFooter(bytes, (own) => delete own.orders))).toEqual({ nulls: 1 })
  })

  test('a bound that is cut within a character is left out', async () => {
    const bytes = await withFooter(await fileOf('text', ['西', '西安']), ({ groups }) => {
      groups[0]!.columns[0]!.chunk!.statistics!.greatest = Uint8Array.of(0xe8, 0xa6)
    })
    expect(await boundsIn(bytes)).toEqual({ least: '西', nulls: 0 })
  })

  test('floats have no greatest, since a NaN may have been left out', async () => {
    expect(await boundsIn(await fileOf('float64', ['0', '2']))).toEqual({ least: '-0', nulls: 0 })
    expect(await boundsIn(await fileOf('float64', ['1', 'NaN']))).toEqual({ nulls: 0 })
  })

  test('our own bounds of INT96 are by row group, and count only in our own files', async () => {
    const times = ['2024-03-01 00:30:00.000000001', '2024-02-01 00:00:00', null, '9999-12-31 23:59:59.999999999']
    const bytes = await fileOf('timestamp(9)', times, { hive: true, batchRows: 2, flush: true })
    expect((await parquet.open(memoryFile(bytes), {})).parts.map((part) => part.boundsOf('v'))).toEqual([
      { least: times[1], greatest: times[0], nulls: 0 },
      { least: times[3], greatest: times[3], nulls: 1 },
    ])
    expect(await boundsIn(await withFooter(bytes, (own) => (own.createdBy = 'parquet-cpp-arrow')))).toEqual({
      nulls: 0,
    })
  })
})

describe("the writer's clock", () => {
  test.each([
    ['Asia/Shanghai', '2024-07-01 00:30:00.000000001'],
    ['America/New_York', '2024-06-30 12:30:00.000000001'],
    ['GMT+05:30', '2024-06-30 22:00:00.000000001'],
  ])('INT96 is shifted from UTC to %s', async (zone, expected) => {
    const bytes = await fileOf('timestamp(9)', ['2024-06-30 16:30:00.000000001'], { hive: true })
    expect(await valuesIn(await withKeys(bytes, { 'writer.time.zone': zone }))).toEqual([expected])
  })

  test('a zone that is not known is refused', async () => {
    const bytes = await withKeys(await fileOf('timestamp(9)', [], { hive: true }), { 'writer.time.zone': 'Mars/Base' })
    await expect(valuesIn(bytes)).rejects.toThrow('names a time zone that is not known: Mars/Base.')
  })

  test.each<[Record<string, string>, string]>([
    [{ 'writer.time.zone': 'UTC', 'writer.date.proleptic': 'false' }, '1000-01-01'],
    [{ 'writer.time.zone': 'UTC', 'writer.date.proleptic': 'true' }, '1000-01-06'],
    [{ 'org.apache.spark.version': '2.4.8' }, '1000-01-01'],
    [{ 'org.apache.spark.version': '3.5.1' }, '1000-01-06'],
    [{ 'org.apache.spark.version': '3.5.1', 'org.apache.spark.legacyDateTime': '' }, '1000-01-01'],
  ])('with %j an old date is %s', async (keys, expected) => {
    const bytes = await withKeys(await fileOf('date', ['1000-01-06', '1582-10-15']), keys)
    expect(await valuesIn(bytes)).toEqual([expected, '1582-10-15'])
    expect((await boundsIn(bytes)).least).toBe(expected)
  })
})
