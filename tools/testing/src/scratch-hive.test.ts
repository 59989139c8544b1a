import { expect, onTestFinished, test } from 'vitest'
import { scratchHive } from './index.ts'
import { describeWith } from './vitest.ts'

async function scratch(on: 'local' | 'hdfs' | 's3') {
  const hive = await scratchHive({ on })
  onTestFinished(hive.drop)
  return hive
}

describeWith(['hive'], 'a scratch Hive database', () => {
  test('gives every value back intact, from a server that is not in UTC', async () => {
    const { sql } = await scratch('local')
    const values = String.raw`cast(null as string), '', 'NULL', 'a\n\t西安 😀', unhex('00ff'), 9223372036854775807,
      cast('0.00000001' as decimal(38, 8)), timestamp '1986-05-04 02:30:00.000000001', from_unixtime(0)`
    expect((await sql(`select ${values}`))[0]).toEqual([
      null,
      '',
      'NULL',
      'a\n\t西安 😀',
      '00ff',
      '9223372036854775807',
      '0.00000001',
      '1986-05-04 02:30:00.000000001',
      '1970-01-01 08:00:00',
    ])
    await expect(sql('select * from absent')).rejects.toThrow('absent')
  })
})

for (const on of ['hdfs', 's3'] as const) {
  describeWith(['hive', on], `a scratch Hive database on ${on}`, () => {
    test('reads the files of its folder', async () => {
      const { sql, folder } = await scratch(on)
      await sql('create table t (n int) stored as textfile')
      await folder.put('t/a b+西.txt', '7\n')
      expect(await sql('select n from t')).toEqual([['7']])
      expect(await folder.list()).toEqual(['t/a b+西.txt'])
    })
  })
}
