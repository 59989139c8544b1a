import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { failure, scratch, synced } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { runSync } from '../support/run.ts'
import { factsOf, FORMATS, hiveOn, opened, readLines, selected } from './support.ts'

const NOTES = "create table t (id int, note varchar(20)); insert into t values (1, 'a'), (2, null)"

describeWith(['mariadb', 'hive'], 'a table that is created in Hive', () => {
  test.each(['orc', 'parquet'])('as %s keeps odd names and comments, and is what its design said', async (format) => {
    const from = await scratch(
      'mariadb',
      `create table Orders (\`select\` int comment '订单''号\\n\${hiveconf:x}; --', UserID int comment '${'长'.repeat(300)}',
        \`数量（个）\` int, \`a\`\`b\` int, \`x.y\` int, \`${format === 'parquet' ? 'e' : '${env:HOME} (;)'}\` int, \`_p=1\` int) comment '表 "注释" \\\\';
       insert into Orders values (1, 2, 3, 4, 5, 6, 7), (8, 9, 10, 11, 12, 13, 7), (0, 0, 0, 0, 0, 0, 7)`,
    )
    const hive = await hiveOn('local')
    const options = { format, rowsPerFile: 2, compression: format === 'orc' ? 'lz4' : 'gzip' }
    const { log } = await synced(from, hive, { sink: { options, partitions: [{ name: '_p=1' }] } })
    expect(log.join()).toContain('cut to 256')
    expect(await selected(hive, 'select * from orders')).toEqual([
      '0|0|0|0|0|0|7',
      '1|2|3|4|5|6|7',
      '8|9|10|11|12|13|7',
    ])
    expect(await hive.folder.list()).toHaveLength(2)
    const names = (await hive.sql('describe orders')).slice(0, 7).map(([name]) => name!.replace(/_[\da-f]{8}$/, '_TAG'))
    expect(names).toEqual([
      'select',
      'userid',
      '数量（个）',
      'a`b',
      'x_y_TAG',
      format === 'parquet' ? 'e' : '_{env_home} (;)_TAG',
      '_p=1',
    ])

    const { catalog, sink } = await opened(hive)
    const [table] = await catalog.describeTables(['orders'])
    expect([table.comment, table.columns[0].comment]).toEqual(['表 "注释" \\', "订单'号\n${hiveconf:x}; --"])

    expect((await sink!.designTable({ ...table, files: undefined }, new Map(), options)).schema).toEqual(table)
    await hive.sql('drop table orders')
    expect(await hive.folder.list()).toEqual([])
  })

  test('takes the types that a user gives, and nothing else in their place', async () => {
    const [from, hive] = [await scratch('mariadb', NOTES), await hiveOn('local')]
    const typed = (type: string) => ({
      sink: { tables: [{ source: 't', fields: [{ source: 'id', target: 'id', type }] }] },
    })
    expect(await failure(from, hive, typed("int) location '/tmp' --"))).toContain('is not a Hive type')
    expect(await failure(from, hive, { sink: { options: { format: 'text', compression: 'snappy' } } })).toContain(
      'snappy',
    )
    expect(await failure(from, hive, { sink: { partitions: [{ name: 'id' }, { name: 'note' }] } })).toContain(
      'Every field',
    )
    const spaced = [{ source: 't', fields: [{ source: 'id', target: 'a b' }] }]
    expect(await failure(from, hive, { sink: { options: { format: 'parquet' }, tables: spaced } })).toContain(
      '"a b" from Parquet',
    )
    await synced(from, hive, typed('DECIMAL(4, 1)'))
    expect(await selected(hive, 'select id, typeof(id) from t')).toEqual(['1.0|decimal(4,1)', '2.0|decimal(4,1)'])
  })

  test('does not take over the files that a dropped table left', async () => {
    const [from, hive] = [await scratch('mariadb', NOTES), await hiveOn('local')]
    await hive.folder.put('t/000000_0', 'old')
    expect(await failure(from, hive)).toContain('000000_0 is not part of "t"')
    expect([await hive.sql('show tables'), await hive.folder.list()]).toEqual([[], ['t/000000_0']])
  })

  test('takes the place of another, in its folder', async () => {
    const [from, hive] = [await scratch('mariadb', NOTES), await hiveOn('local')]
    await hive.sql(`create table t (x int) location '${hive.folder.location}/own'`)
    await hive.folder.put('own/000000_0', '5\n')
    await synced(from, hive, { sink: { create: 'recreate', partitions: [{ name: 'note' }] } })
    expect(await selected(hive, 'select * from t')).toEqual(['1|a', '2|__HIVE_DEFAULT_PARTITION__'])
    expect((await hive.folder.list()).filter((name) => !name.startsWith('own/note='))).toEqual([])
  })

  test.each(FORMATS)('as %s follows new and widened columns, in its old partitions too', async (format) => {
    const from = await scratch(
      'mariadb',
      "create table t (id int, n int, d decimal(4,1), s varchar(2), p varchar(2)); insert into t values (1, 2, 3.5, 'ab', 'x')",
    )
    const hive = await hiveOn('local')
    const job = jobOf(from, hive, {
      source: { cursor: 'id' },
      sink: { options: { format }, partitions: [{ name: 'p' }] },
    })
    await job.ok()
    await from.sql(`alter table t modify n bigint, modify d decimal(20,3), modify s varchar(9), modify p varchar(3), add extra date;
      insert into t values (2, 9007199254740993, 1.125, 'abcdefghi', 'x', '2024-01-01'), (3, 0, 0, '', 'xyz', null)`)
    expect(await job.ok()).toMatchObject({ written: 2 })
    expect(await selected(hive, 'select * from t')).toEqual([
      '1|2|3.500|ab|∅|x',
      '2|9007199254740993|1.125|abcdefghi|2024-01-01|x',
      '3|0|0.000||∅|xyz',
    ])
    expect(await job.ok()).toMatchObject({ written: 0 })
  })
})

describeWith(['mariadb', 'hive'], 'a table that exists in Hive', () => {
  test('keeps its separators, its text for NULL and its order of columns', async () => {
    const from = await scratch('mariadb', NOTES)
    const hive = await hiveOn(
      'local',
      `create table t (note string, other int, id int) row format delimited fields terminated by ' ' null defined as ''`,
    )
    await synced(from, hive, { sink: { options: { format: 'parquet' } } })
    expect((await hive.folder.get((await hive.folder.list())[0])).toString()).toBe('a  1\n  2\n')
    expect(await selected(hive, 'select * from t')).toEqual(['a|∅|1', '∅|∅|2'])

    await from.sql("delete from t; insert into t values (3, 'a b'), (4, 'a\\nb'), (5, '')")
    const { rejected } = await runSync(from, hive, { settings: { errorLimit: { rows: 3 } } })
    expect(rejected.map(({ column }) => column)).toEqual(['note', 'note', 'note'])
    expect(await selected(hive, 'select id from t')).toEqual(['1', '2'])
  })

  test('keeps its encoding and its compression', async () => {
    const from = await scratch(
      'mariadb',
      "create table t (s text); insert into t values ('西安'); create table o as select * from t",
    )
    const hive = await hiveOn(
      'local',
      "create table t (s string) tblproperties ('serialization.encoding' = 'GBK')",
      "create table o (s string) stored as orc tblproperties ('orc.compress' = 'NONE')",
    )
    await from.sql("update o set s = repeat('ab', 500)")
    await synced(from, hive, { sink: { options: { compression: 'snappy' } } })
    const [orc, text] = await Promise.all((await hive.folder.list()).map((name) => hive.folder.get(name)))
    expect([orc.includes('ab'.repeat(500)), text.toString('hex')]).toEqual([true, 'cef7b0b20a'])
    expect(await selected(hive, 'select * from t')).toEqual(['西安'])
  })

  test('is refused, with the reason, where files of ours would be misread', async () => {
    const refused = {
      acid: ["stored as orc tblproperties ('transactional' = 'true')", 'transactional'],
      avro: ['stored as avro', 'AvroSerDe'],
      bucketed: ['clustered by (id) into 2 buckets stored as orc', 'bucketed'],
      csv: ["row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde'", 'OpenCSVSerde'],
      header: ["tblproperties ('skip.header.line.count' = '1')", 'skips lines'],
      iceberg: ["stored as parquet tblproperties ('table_type' = 'ICEBERG')", 'storage handler'],
      skewed: ['skewed by (id) on (1) stored as orc', 'skewed'],
    }
    const names = Object.keys(refused)
    const from = await scratch('mariadb', names.map((name) => `create table ${name} as select 1 as id;`).join(''))
    const hive = await hiveOn(
      'local',
      'set hive.support.concurrency = true',
      'set hive.txn.manager = org.apache.hadoop.hive.ql.lockmgr.DbTxnManager',
      ...Object.entries(refused).map(
        ([name, [clause]]) => `create ${name === 'acid' ? '' : 'external'} table ${name} (id int) ${clause}`,
      ),
    )
    try {
      expect((await failure(from, hive)).split('\n').sort()).toEqual(
        Object.entries(refused).map(([name, [, reason]]) => expect.stringMatching(`^${name}: .*${reason}`)),
      )
      const recreate = { source: { tables: [{ name: 'acid' }] }, sink: { create: 'recreate' as const } }
      expect(await failure(from, hive, recreate)).toContain('transactional')
      expect(await failure(from, hive, { sink: { mode: 'upsert' } })).toContain('upsert')
      expect(await hive.folder.list()).toEqual([])
    } finally {
      await hive.sql(
        'set hive.support.concurrency = true',
        'set hive.txn.manager = org.apache.hadoop.hive.ql.lockmgr.DbTxnManager',
        'drop table acid',
      )
    }
  })

  test('has its NOT NULL respected', async () => {
    const from = await scratch('mariadb', NOTES)
    const hive = await hiveOn('local', 'create table t (id int, note string not null) stored as orc')
    expect(await failure(from, hive)).toMatch(/"note".*NULL/)
  })

  test('never answers count(*) or max() from statistics that the load made wrong', async () => {
    const from = await scratch('mariadb', `${NOTES}; create table parted as select * from t`)
    const hive = await hiveOn(
      'local',
      'create table t (id int, note string) stored as orc',
      'create table parted (id int) partitioned by (note string) stored as orc',
      ...['t', 'parted'].map((name) => `alter table ${name} set tblproperties ('EXTERNAL' = 'FALSE')`),
      "alter table parted add partition (note = 'a')",
      `alter table t set tblproperties ('COLUMN_STATS_ACCURATE' = '{"BASIC_STATS":"true"}')`,
    )
    const isFromStatistics = async (sql: string): Promise<boolean> =>
      !String(await hive.sql(`explain ${sql}`)).includes('Map 1')
    expect(await isFromStatistics('select count(*) from parted')).toBe(true)
    await synced(from, hive)
    const parts = ['t', "parted where note = 'a'", 'parted where note is null']
    for (const sql of parts.flatMap((part) => [`select count(*) from ${part}`, `select max(id) from ${part}`]))
      expect([sql, await isFromStatistics(sql)]).toEqual([sql, false])
    expect(await factsOf(hive, 'parted')).toMatchObject({ 'Table Type:': 'MANAGED_TABLE' })
    expect(await selected(hive, 'select count(*), max(id) from parted')).toEqual(['2|2'])
  })

  test("gets the job's own statements before and after its rows", async () => {
    const [from, hive] = [await scratch('mariadb', NOTES), await hiveOn('local')]
    await synced(from, hive, {
      sink: {
        sqlBefore: ['create table t (id bigint, note string) stored as parquet;'],
        sqlAfter: ['create view latest as select id from t where id > 1'],
      },
    })
    expect(await selected(hive, 'select id, typeof(id) from latest')).toEqual(['2|bigint'])
    expect(await failure(from, hive, { sink: { sqlBefore: ['selec 1'] } })).toMatch(
      /answered: line 1:0 cannot recognize/,
    )
    expect(await readLines(await opened(hive), 'latest')).toEqual(['2'])
  })
})
