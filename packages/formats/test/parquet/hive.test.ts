import { parseTypeText } from '@penstock/core'
import { scratchHive, type ScratchHive } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { parquet } from '../../src/parquet/index.ts'
import { columnSchema, readTable, writeBytes } from '../support/files.ts'

const TIMES = [
  '0001-01-02 00:00:00',
  '1000-03-01 12:00:00.5',
  '1500-02-28 23:59:59.999999999',
  '1582-10-04 12:00:00',
  '1582-10-15 12:00:00',
  '1899-12-31 00:30:00',
  '1988-07-01 00:30:00',
  '2023-08-15 06:07:08.123456',
  '9999-12-31 23:59:59.999999999',
]
const DATES = TIMES.map((time) => time.slice(0, 10))

describeWith(['hive'], "Hive's Parquet times", () => {
  let hive: ScratchHive
  beforeAll(async () => void (hive = await scratchHive()))
  afterAll(() => hive.drop())

  test('are the same whoever writes and whoever reads, before 1582 too', async () => {
    const columns = [columnSchema('t', parseTypeText('timestamp(9)')!), columnSchema('d', { kind: 'date' })]
    await hive.sql('create table ours (t timestamp, d date) stored as parquet')
    await hive.folder.put('ours/file', await writeBytes(parquet, { columns, texts: [TIMES, DATES] }, { hive: true }))
    const rows = await hive.sql('select cast(t as string), cast(d as string) from ours')
    expect(rows).toEqual(TIMES.map((time, row) => [time, DATES[row]]))

    await hive.sql('create table theirs stored as parquet as select * from ours')
    expect((await readTable(parquet, await hive.folder.get('theirs/000000_0'))).texts).toEqual([TIMES, DATES])
  })
})
