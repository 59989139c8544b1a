import { runPython, scratchFolder } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { failure, lines, scratch, synced } from '../support/databases.ts'
import { COLUMNS, CREATE, FILL, IN_POSTGRES } from './every-type.ts'
import { columnsOf, held, keyspace, NEEDS } from './support.ts'

const source = { tables: [{ name: 'addax_src', options: { column: COLUMNS } }] }
const verify = { kind: 'verify', repair: false } as const
const OWN = COLUMNS.filter((name) => !name.includes('(')).join()

const READ_PARQUET = `
import json, sys, pyarrow, pyarrow.parquet
table = pyarrow.parquet.read_table(sys.argv[1])
table = table.set_column(13, 'timecol', table['timecol'].cast('int64')).sort_by('textcol')
print(json.dumps([[None if v is None else str(v) for v in row.values()] for row in table.to_pylist()]))`

describeWith([...NEEDS, 'pyarrow'], 'Cassandra’s values', () => {
  test('all 23 columns go to Postgres and Parquet, and come back from each', async () => {
    const [from, postgres, folder] = [
      await keyspace(...CREATE, ...FILL),
      await scratch('postgres'),
      await scratchFolder('local'),
    ]
    onTestFinished(folder.drop)
    await synced(from, postgres, { source })
    expect(await postgres.sql('select * from addax_src order by textcol')).toEqual(IN_POSTGRES)
    await synced(from, postgres, { source, action: verify })

    await synced(from, folder, { source, sink: { options: { format: 'parquet' } } })
    const [full, extreme, nulls] = JSON.parse(await runPython(READ_PARQUET, { args: [`${folder.path}/addax_src`] }))
    const at = (text: string): string => `datetime.datetime(${text}, tzinfo=zoneinfo.ZoneInfo(key='UTC'))`
    // oxfmt-ignore
    expect(full).toEqual(['a', "b'\\x00\\xff'", '1714870923004005', 'True', '32767', '127', '2147483647', '9007199254740993',
      '123456789012345678901234567890123456789012', '0.10000000149011612', '0.30000000000000004', '15000', '2024-02-29',
      '86399999999999', '2024-05-05 01:02:03.004000+00:00', '123e4567-e89b-12d3-a456-426614174000', '10.0.0.1', '1y6mo2d3h4ns',
      `[${at('2024, 5, 5, 1, 2, 3, 4000')}]`, '[(7, 9007199254740993)]', `['a"', 'b']`,
      "{'field1': 1, 'field2': 'x', 'field3': '1.50'}",
      `{'street': '长安街', 'Zip': 100000, 'since': ${at('1969, 12, 31, 23, 59, 59, 999000')}}`])
    expect(extreme.slice(7, 12)).toEqual(['-9223372036854775808', '-129', '-1.5', '5e-324', IN_POSTGRES[1]![11]])
    expect(nulls).toEqual(IN_POSTGRES[2])

    const original = await held(from, `SELECT ${OWN}, writetime(blobCol) FROM addax_src`)
    const back = await keyspace(...CREATE, 'ALTER TABLE addax_src ADD "writetime(blobcol)" bigint')
    for (const place of [postgres, folder]) {
      await back.cql('TRUNCATE addax_src')
      await synced(place, back)
      expect(await held(back, `SELECT ${OWN}, "writetime(blobcol)" FROM addax_src`)).toEqual(original)
      await synced(place, back, { action: verify })
    }
  })

  test('a keyspace is copied with its types, keys, order and statics; a counter becomes a bigint', async () => {
    const from = await keyspace(
      ...CREATE,
      ...FILL,
      `CREATE TABLE "Events" (a int, "B b" ascii, at timeuuid, n int, owner text STATIC, v vector<float, 2>, w vector<text, 2>,
         deep map<text, frozen<list<frozen<place>>>>, PRIMARY KEY ((a, "B b"), at, n))
       WITH CLUSTERING ORDER BY (at DESC, n ASC) AND comment = 'it''s'`,
      `INSERT INTO "Events" (a, "B b", at, n, owner, v, w, deep)
       VALUES (1, 'x', now(), 2, 'me', [1.5, -2], ['', '${'é'.repeat(100)}'], {'k': [{street: 's'}], 'none': []})`,
      `INSERT INTO "Events" (a, "B b", owner) VALUES (2, 'no rows', 'you')`,
      'CREATE TABLE hits (page text PRIMARY KEY, n counter)',
      `UPDATE hits SET n = n + 9007199254740993 WHERE page = 'home'`,
      // Values that were written before this have one field less.
      'ALTER TYPE place ADD floor tinyint',
    )
    const to = await keyspace()
    await synced(from, to)
    for (const table of ['addax_src', 'Events']) {
      expect(await columnsOf(to, table)).toEqual(await columnsOf(from, table))
      const all = `SELECT JSON * FROM "${table}"`
      // The same number, without its negative scale.
      expect(await held(to, all)).toEqual((await held(from, all)).map((row) => row.replace('1.5E+4', '15000')))
    }
    expect(await held(to, 'SELECT * FROM hits')).toEqual(['home|9007199254740993'])
    expect(await held(to, `SELECT comment FROM system_schema.tables WHERE keyspace_name = '${to.keyspace}'`)).toContain(
      "it's",
    )
    await synced(from, to, { action: verify })
    await to.cql(`INSERT INTO "Events" (a, "B b", owner) VALUES (3, 'extra', 'nobody')`)
    await synced(from, to, { action: { kind: 'verify', repair: true, deleteExtras: true } })
    expect(await held(to, 'SELECT a, n, owner FROM "Events"')).toEqual(['1|2|me', '2|∅|you'])
    expect(await failure(to, from, { source: { tables: [{ name: 'hits' }] } })).toContain('could count twice')
    expect(await held(from, 'SELECT n FROM hits')).toEqual(['9007199254740993'])
  })

  test('a row with only its key is NULL, and one that has no equal is rejected, not nulled', async () => {
    const from = await keyspace(
      'CREATE TABLE t (id int PRIMARY KEY, ts timestamp, n int, b boolean, l list<timestamp>)',
      'INSERT INTO t (id) VALUES (1)',
      'INSERT INTO t (id, n) VALUES (2, blobAsInt(0x))',
      'INSERT INTO t (id, l) VALUES (3, [0, 9223372036854775807])',
      'INSERT INTO t (id, ts) VALUES (4, 8640000000000001)',
    )
    const to = await scratch('postgres')
    const { rejected } = await synced(from, to, { settings: { errorLimit: { rows: 2 } } })
    expect(await lines(to, 'select id, ts, n, b from t order by id')).toEqual([
      '1|∅|∅|∅',
      '4|275760-09-13 00:00:00.001+00|∅|∅',
    ])
    expect(rejected.map(({ key, reason }) => `${key} ${reason.en}`).sort()).toEqual([
      expect.stringMatching(/id=2 .*no bytes/),
      expect.stringMatching(/id=3 .*beyond the range/),
    ])
  })

  test('a value that Cassandra would refuse or change rejects its row alone', async () => {
    const from = await scratch(
      'postgres',
      `create table t (id text primary key, s int[], ip text, d text, big numeric, a text, at time);
       insert into t values ('ok', '{3,1}', '::FFFF:0:1', '90m', 7.00, 'a', '01:00');
       insert into t (id, s) values ('repeat', '{1,2,1}'), ('null', '{null}'), ('empty', '{}'), ('', '{1}');
       insert into t (id, ip, d, big, a, at) values ('ip', 'host', null, null, null, null), ('d', null, '1 day', null, null, null),
         ('big', null, null, 1.5, null, null), ('a', null, null, null, 'é', null), ('at', null, null, null, null, '24:00')`,
    )
    const to = await keyspace(
      'CREATE TABLE t (id text PRIMARY KEY, s set<int>, ip inet, d duration, big varint, a ascii, at time)',
    )
    const { rejected, report } = await synced(from, to, { settings: { errorLimit: { rows: 8 } } })
    expect(report.tables[0]).toMatchObject({ written: 2, rejected: 8 })
    expect(rejected.map(({ key }) => key?.slice(3)).sort()).toEqual(['', 'a', 'at', 'big', 'd', 'ip', 'null', 'repeat'])
    expect(await held(to, 'SELECT id, s, d, big FROM t')).toEqual(['empty|∅|∅|∅', 'ok|[1,3]|0mo 0d 5400000000000ns|7'])
    await synced(from, to, { source: { tables: [{ name: 't', filter: "id in ('ok', 'empty')" }] }, action: verify })
  })
})
