import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { problemText } from '@penstock/core'
import { scratchFolder } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { pyarrowFile } from '../../../connectors/test/support/pyarrow-tables.ts'
import { failure, scratch, synced } from '../support/databases.ts'
import { runSync } from '../support/run.ts'
import { hiveOn, opened, readLines, selected, withOptions } from './support.ts'

const NOTES = 'create table t (id int); insert into t values (2)'

describeWith(['mariadb', 'hive'], 'a table on a local disk', () => {
  test('is written only within the studio’s folders, and is otherwise read through Hive', async () => {
    const [from, hive] = [await scratch('mariadb', NOTES), await hiveOn('local')]
    const outside = { roots: [`${hive.folder.path}/other`], denied: [] }
    const refusal = async (): Promise<string> =>
      problemText((await runSync(from, hive, { fileAccess: outside })).report.tables[0].error!, 'en')
    expect(await refusal()).toMatch(/warehouse folder to PENSTOCK_FILE_ROOTS/)
    await synced(from, hive, { fileAccess: { roots: [hive.folder.path], denied: [] } })
    expect(await refusal()).toMatch(/warehouse folder to PENSTOCK_FILE_ROOTS/)
    const endpoint = await opened(hive, { fileAccess: outside })
    expect(await readLines(endpoint, 't')).toEqual(['2'])
    expect(endpoint.notices).toEqual([expect.stringMatching(/through HiveServer2.*PENSTOCK_FILE_ROOTS/)])
  })

  // Through this link, Hive and this process each reach a folder of their own by one path.
  test.runIf(existsSync('/proc/self/cwd'))('that is not ours is neither read nor written here', async () => {
    const [from, hive, own] = await Promise.all([scratch('mariadb', NOTES), hiveOn('local'), scratchFolder('local')])
    const before = process.cwd()
    process.chdir(own.path)
    onTestFinished(() => (process.chdir(before), own.drop()))
    const path = `/proc/self/cwd/${hive.database}`
    await hive.sql(`create table t (id int) location 'file:${path}'`)
    mkdirSync(path)
    writeFileSync(`${path}/000000_0`, '1\n')
    expect(await failure(from, hive)).toContain('is on HiveServer2’s own disk')
    expect(await readLines(await opened(hive), 't')).toEqual([])
    expect(readdirSync(path)).toEqual(['000000_0'])
    rmSync(path, { recursive: true })
  })

  test('is read as Hive reads its text, or by Hive where its files are beyond us', async () => {
    const hive = await hiveOn(
      'local',
      `create table t (id int, s string) row format delimited fields terminated by '9' tblproperties ('skip.header.line.count' = '1')`,
      'create table packed (s string)',
    )
    await hive.folder.put('t/a.gz', gzipSync('id\ts\n1\tx\tmore\n2\n'))
    await hive.folder.put('t/empty', '')
    // Hadoop's framing: the sizes of a block and of its one chunk, which holds two bytes as they are.
    await hive.folder.put('packed/a.snappy', Buffer.from('00000002000000040204610a', 'hex'))
    const endpoint = await opened(hive)
    expect(await readLines(endpoint, 't')).toEqual(await selected(hive, 'select * from t'))
    expect([await readLines(endpoint, 't'), endpoint.notices]).toEqual([['1|x', '2|∅'], []])
    expect([await readLines(endpoint, 'packed'), endpoint.notices]).toEqual([
      ['a'],
      [expect.stringContaining('.snappy')],
    ])
  })
})

describeWith(['mariadb', 'hive', 'hdfs', 's3'], 'a table in a store', () => {
  test('that this connection cannot use is read through Hive, and refused as a target', async () => {
    const [from, hive] = [await scratch('mariadb', NOTES), await hiveOn('s3', 'create table t (id int)')]
    await hive.folder.put('t/000000_0', '1\n')
    const keyless = withOptions(hive, { endpoint: undefined, accessKey: undefined, secretKey: undefined })
    expect(await failure(from, keyless)).toContain('has no keys')
    expect(await readLines(await opened(keyless), 't')).toEqual(['1'])
  })

  test('may have a partition in another store, and is written as the HDFS user', async () => {
    const [hive, local] = await Promise.all([
      hiveOn('hdfs', 'create table t (id int) partitioned by (p int)'),
      scratchFolder('local'),
    ])
    onTestFinished(local.drop)
    const from = await scratch('mariadb', 'create table t (id int, p int); insert into t values (1, 1), (2, 2)')
    await hive.sql(`alter table t add partition (p = 1) location '${local.location}/one'`)
    expect(await failure(from, withOptions(hive, { hdfsUser: 'stranger' }))).toMatch(/stranger/)
    await synced(from, hive)
    expect(await selected(hive, 'select * from t')).toEqual(['1|1', '2|2'])
    expect([await local.list(), await readLines(await opened(hive), 't')]).toEqual([
      [expect.stringMatching(/^one\/part-/)],
      ['1|1', '2|2'],
    ])
  })
})

describeWith(['hive', 'pyarrow'], 'a Parquet table that another program wrote', () => {
  test('gives the times that Hive shows, in its own zone where they are marked as UTC', async () => {
    const hive = await hiveOn(
      'local',
      ...['plain', 'zoned'].map((name) => `create table ${name} (at timestamp) stored as parquet`),
    )
    for (const [name, zone] of [
      ['plain', 'None'],
      ['zoned', '"UTC"'],
    ])
      await hive.folder.put(
        `${name}/a`,
        await pyarrowFile(`pa.table({"at": pa.array([0], pa.timestamp("us", ${zone}))})`),
      )
    const endpoint = await opened(hive)
    expect([await readLines(endpoint, 'plain'), endpoint.notices]).toEqual([['1970-01-01 00:00:00'], []])
    expect(await readLines(endpoint, 'zoned')).toEqual(['1970-01-01 08:00:00'])
    expect(await hive.sql('select * from plain', 'select * from zoned')).toEqual([
      ['1970-01-01 00:00:00'],
      ['1970-01-01 08:00:00'],
    ])
  })
})
