import { parseTypeText } from '@penstock/core'
import { scratchHive, type ScratchHive } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { orc } from '../../src/orc/index.ts'
import { columnSchema, writeBytes } from '../support/files.ts'

/** Penstock's type, Hive's, and four values that both spell alike. */
const COLUMNS: readonly (readonly [string, string, ...(string | null)[]])[] = [
  ['int32', 'int', '0', '1', '2', '3'],
  ['boolean', 'boolean', 'true', 'false', null, 'true'],
  ['int8', 'tinyint', '-128', '127', null, '0'],
  ['int64', 'bigint', '-9223372036854775807', '9223372036854775807', null, null],
  ['float64', 'double', '1.5', '-2.25', null, '0.1'],
  ['decimal(38,2)', 'decimal(38,2)', `-${'9'.repeat(36)}.99`, '0.01', null, '4.10'],
  // Java and ORC order these differently.
  ['text', 'string', '，', '😀', 'a，', 'a😀'],
  ['text(5)', 'varchar(5)', '西安', 'ab ', null, ''],
  ['date', 'date', '0001-01-01', '1582-10-04', '1582-10-15', '9999-12-31'],
  [
    'timestamp(9)',
    'timestamp',
    '1000-01-01 01:02:03.123456789',
    '1969-12-31 23:59:58.5',
    '1988-04-17 02:30:00',
    '2024-01-01 00:30:00.000000001',
  ],
  ['array<int32>', 'array<int>', '[1,null]', '[]', null, '[3]'],
  ['map<text,int32>', 'map<string,int>', '{"a":1,"b":null}', '{}', null, '{"c":2}'],
  ['struct<t:array<text>>', 'struct<t:array<string>>', '{"t":["x"]}', '{"t":null}', null, '{"t":[]}'],
]

const columns = COLUMNS.map(([type], place) => columnSchema(`c${place}`, parseTypeText(type)!))
const texts = COLUMNS.map(([, , ...values]) => values)

describeWith(['hive'], 'Hive', () => {
  let hive: ScratchHive
  beforeAll(async () => void (hive = await scratchHive()))
  afterAll(() => hive.drop())

  it('reads what we write, and finds rows by their values', async () => {
    await hive.sql(`create table t (${COLUMNS.map(([, type], place) => `c${place} ${type}`).join()}) stored as orc`)
    const compressions = ['lz4', 'none', 'snappy', 'zlib'] as const
    for (const compression of compressions) {
      const writing = { hive: true, compression, batchRows: 2, flush: true }
      await hive.folder.put(`t/${compression}.orc`, await writeBytes(orc, { columns, texts }, writing))
    }
    const rows = [0, 1, 2, 3].map((row) => texts.map((values) => values[row]))
    expect(await hive.sql('select * from t')).toEqual(compressions.flatMap(() => rows))

    const pushedDown = ['set hive.optimize.index.filter=true', 'set hive.exec.orc.split.strategy=ETL']
    for (const place of [6, 8, 9]) {
      const queries = texts[place]!.map((text) => `select c0 from t where c${place} = '${text}'`)
      expect((await hive.sql(...pushedDown, ...queries)).join('')).toBe('0000111122223333')
    }
  })

  it('is not sent the days that it would show ten days late', async () => {
    await hive.sql('create table skipped (d date, t timestamp) stored as orc')
    const table = { columns: [columns[8]!, columns[9]!], texts: [['1582-10-05'], ['1582-10-14 23:59:59']] }
    await hive.folder.put('skipped/0.orc', await writeBytes(orc, table))
    expect(await hive.sql('select * from skipped')).toEqual([['1582-10-15', '1582-10-24 23:59:59']])
    for (const column of table.columns)
      expect(orc.design(column, { hive: true }).limits?.gaps).toContainEqual([
        '1582-10-05 00:00:00',
        '1582-10-14 23:59:59.999999',
      ])
  })
})
