import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { Wiretap } from '../crash/wiretap.ts'
import { failure, numbers, scratch, synced } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { hiveOn, opened, readLines, selected } from './support.ts'

const rowsIn = (rows: string): string =>
  `drop table if exists t; create table t (id int, p int); insert into t values ${rows}`

for (const on of ['local', 'hdfs'] as const) {
  describeWith(['mariadb', 'hive', ...(on === 'local' ? [] : [on])], `partition values on ${on}`, () => {
    test('are escaped as Hive does, and come back as they were', async () => {
      const values = [
        "it's; --",
        'a/b',
        '100%',
        '%41',
        `it's "x" \\`,
        'k=v:#*?[]{}^',
        '西安 😀',
        ' edge ',
        'two\nlines',
        '${env:HOME}',
        '..',
      ]
      const quoted = values.map((value) => `'${value.replaceAll('\\', '\\\\').replaceAll("'", "''")}'`)
      const from = await scratch(
        'mariadb',
        `create table t (id int, p text, n int); insert into t values ${[...quoted, 'null'].map((value, id) => `(${id}, ${value}, nullif(${id}, 0))`).join(', ')}`,
      )
      const hive = await hiveOn(on)
      const sink = { partitions: [{ name: 'p' }, { name: 'n' }] }
      await synced(from, hive, { sink })
      await synced(from, hive, { sink: { ...sink, mode: 'overwrite' } })
      const rows = (asNull: string): string[] =>
        [...values, asNull].map((value, id) => `${id}|${value}|${id || '∅'}`).sort()
      expect(await selected(hive, 'select * from t')).toEqual(rows('__HIVE_DEFAULT_PARTITION__'))
      const folders = (await hive.folder.list()).map((name) => name.split('/').slice(1, 3).join('/'))
      expect(folders.sort()).toEqual(await selected(hive, 'show partitions t'))

      const endpoint = await opened(hive)
      expect(await readLines(endpoint, 't')).toEqual(rows('∅'))
      expect(await readLines(endpoint, 't', { filter: 'id >= 0' })).toEqual(rows('∅'))
      expect(endpoint.notices).toEqual([])
    })
  })
}

describeWith(['mariadb', 'hive'], 'partitions in Hive', () => {
  test('may be of any type that Hive keeps exactly', async () => {
    const from = await scratch(
      'mariadb',
      `create table t (id int, d date, at datetime(3), m decimal(5,2), c char(1), b tinyint);
       insert into t values (1, '2024-02-29', '2024-02-29 00:30:00.5', 1.5, 'a', 1), (2, null, '2024-01-01', 0, null, 0)`,
    )
    const hive = await hiveOn(
      'local',
      'create table t (id int) partitioned by (d date, at timestamp, m decimal(5,2), c char(3), b boolean) stored as orc',
    )
    await synced(from, hive)
    await synced(from, hive)
    expect(await hive.sql('show partitions t')).toHaveLength(2)
    const first = '1|2024-02-29|2024-02-29 00:30:00.5|1.50|a|true'
    expect(await readLines(await opened(hive), 't', { where: [{ column: 'c', oneOf: ['a'] }] })).toEqual([first, first])
    expect(await selected(hive, 'select id, d, at, m, trim(c), b from t where id = 1')).toEqual([first, first])
    await from.sql('update t set m = 7')
    await synced(from, hive, { sink: { mode: 'overwrite', overwrite: 'table' } })
    expect(await selected(hive, 'select id, m from t')).toEqual(['1|7.00', '2|7.00'])
    expect(await hive.sql('show partitions t')).toHaveLength(2)
  })

  test('are read only if registered, each where it lies and however it is spelled', async () => {
    const hive = await hiveOn('local', 'create external table t (id int) partitioned by (p int)')
    const files = {
      't/p=1/a': 1,
      't/p=10/sub/a': 10,
      't/p=10/_tmp/a': -1,
      't/p=3/a': -3,
      't/p=4/a': -4,
      'moved/a': 4,
      't/p=05/a': 5,
    }
    for (const [name, id] of Object.entries(files)) await hive.folder.put(name, `${id}\n`)
    await hive.sql(
      'set hive.typecheck.on.insert = false',
      `alter table t add partition (p = 1) partition (p = 2) partition (p = 10) partition (p = '05')
        partition (p = 4) location '${hive.folder.location}/moved'`,
    )
    using tap = await Wiretap.before(hive)
    const endpoint = await opened(tap)
    expect(await readLines(endpoint, 't')).toEqual(['10|10', '1|1', '4|4', '5|5'])
    expect([tap.count(/EXPLAIN/), tap.count(/DESCRIBE.*PARTITION/)]).toEqual([1, 0])
    expect(await readLines(endpoint, 't', { where: [{ column: 'p', oneOf: ['1'] }] })).toEqual(['1|1'])
    expect(await readLines(endpoint, 't', { where: [{ column: 'p', oneOf: ['2'] }] })).toEqual([])
    expect(endpoint.notices).toEqual([])

    const from = await scratch('mariadb', rowsIn('(40, 4), (50, 5)'))
    await synced(from, hive)
    // Hive itself overlooks p=05 here, which is why the new row must not go there.
    expect(await selected(hive, 'select id from t where p in (4, 5)')).toEqual(['4', '40', '50'])

    await from.sql(rowsIn('(30, 3)'))
    expect(await failure(from, hive)).toContain('p=3/a is not part of "t"')
    await synced(from, hive, { sink: { mode: 'overwrite', overwrite: 'table' } })
    expect([await selected(hive, 'select * from t'), await selected(hive, 'show partitions t')]).toEqual([
      ['30|3'],
      ['p=05', 'p=3'],
    ])
  })

  test('are replaced only where rows arrive, or where the job names one', async () => {
    const [from, hive] = [await scratch('mariadb', rowsIn('(1, 1), (2, 2), (3, null)')), await hiveOn('local')]
    await synced(from, hive, { sink: { partitions: [{ name: 'p' }] } })
    await from.sql(rowsIn('(20, 2), (40, 4), (50, null)'))
    await synced(from, hive, { sink: { mode: 'overwrite' } })
    expect(await selected(hive, 'select * from t')).toEqual(['1|1', '20|2', '40|4', '50|∅'])

    await from.sql('drop table t; create table t (id bigint); insert into t values (7), (99999999999)')
    const named = { sink: { mode: 'overwrite' as const, partitions: [{ name: 'p', value: '2' }] } }
    expect(await failure(from, hive, named)).toContain('99999999999')
    expect(await selected(hive, 'select id from t where p = 2')).toEqual(['20'])
    await from.sql('delete from t')
    await synced(from, hive, named)
    expect(await selected(hive, 'select * from t')).toEqual(['1|1', '40|4', '50|∅'])
    expect(await hive.sql('show partitions t')).toHaveLength(4)
  })

  test('that kept an older format or older columns are read through Hive, and only overwritten', async () => {
    const hive = await hiveOn(
      'local',
      ...['t', 'o'].map(
        (name) => `create table ${name} (id int) partitioned by (p int) ${name === 'o' ? 'stored as orc' : ''}`,
      ),
      ...['t', 'o'].flatMap((name) => [
        `alter table ${name} add partition (p = 1)`,
        `alter table ${name} add columns (note string)`,
      ]),
      'alter table t set fileformat parquet',
    )
    await hive.folder.put('t/p=1/old', '1\n')
    const endpoint = await opened(hive)
    expect(await readLines(endpoint, 't')).toEqual(['1|∅|1'])
    expect(endpoint.notices).toEqual([expect.stringContaining('through HiveServer2')])

    const from = await scratch(
      'mariadb',
      "create table t as select 2 as id, 'new' as note, 1 as p; create table o as select * from t",
    )
    expect(await failure(from, hive)).toMatch(/^t: The partition p=1 of "t" has an older format[^\n]*$/)
    expect(await selected(hive, 'select * from o')).toEqual(['2|new|1'])
    await synced(from, hive, { sink: { mode: 'overwrite' }, startOver: true })
    expect(await selected(hive, 'select * from t')).toEqual(['2|new|1'])
  })

  test('are registered in batches, and a run with nothing new asks little', async () => {
    const from = await scratch('mariadb', `create table t as select n as id, n as p from ${numbers(120)}`)
    const hive = await hiveOn('local')
    using tap = await Wiretap.before(hive)
    const job = jobOf(from, tap, { source: { cursor: 'id' }, sink: { partitions: [{ name: 'p' }] } })
    await job.ok()
    expect([tap.count(/ADD IF NOT EXISTS/), tap.count(/DESCRIBE.*PARTITION/)]).toEqual([2, 0])
    expect(await hive.sql('show partitions t')).toHaveLength(120)
    tap.reset()
    expect(await job.ok()).toMatchObject({ written: 0 })
    expect(tap.count(/ExecuteStatement/)).toBeLessThanOrEqual(8)
  })
})
