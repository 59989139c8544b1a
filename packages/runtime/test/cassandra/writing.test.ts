import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { failure, scratch, synced } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { changed, columnsOf, held, keyspace, NEEDS } from './support.ts'

const NOTES = 'CREATE TABLE t (id int PRIMARY KEY, note text)'
const oldNotes = (...ids: number[]): string[] => ids.map((id) => `INSERT INTO t (id, note) VALUES (${id}, 'old')`)
const notes = () =>
  scratch('postgres', `create table t (id int primary key, note text); insert into t values (1, null), (2, 'new')`)

describeWith(NEEDS, 'writing Cassandra', () => {
  test('a table is created with the chosen keys, a time to live and lossless types', async () => {
    const from = await scratch(
      'postgres',
      `create table t (id int primary key, region text, day date, at timestamptz, tags text[]);
       insert into t values (1, 'n', '2024-01-01', '2024-01-01 00:00:00.000001Z', '{}'), (2, 'n', '2024-01-01', null, null)`,
    )
    const to = await keyspace()
    await synced(from, to, { sink: { options: { partitionKey: ['Region', 'day'], ttl: 900, concurrency: 1 } } })
    expect(await columnsOf(to, 't')).toEqual([
      'at|text|regular|-1|none',
      'day|date|partition_key|1|none',
      'id|int|clustering|0|asc',
      'region|text|partition_key|0|none',
      'tags|frozen<list<text>>|regular|-1|none',
    ])
    expect(await held(to, 'SELECT id, at, tags FROM t')).toEqual(['1|2024-01-01 00:00:00.000001+00|[]', '2|∅|∅'])
    expect(await held(to, 'SELECT ttl(at) FROM t')).toEqual([expect.stringMatching(/^(8\d\d|900)$/), '∅'])

    const options = { partitionKey: ['region'], clusteringKey: ['day desc', 'id'], fineTimes: 'timestamp' }
    await synced(from, to, { sink: { create: 'recreate', round: true, options } })
    expect(await columnsOf(to, 't')).toEqual(
      expect.arrayContaining(['at|timestamp|regular|-1|none', 'day|date|clustering|0|desc']),
    )
    expect(await failure(from, to, { sink: { create: 'recreate', options: { partitionKey: ['nope'] } } })).toContain(
      'nope',
    )
    expect(await held(to, 'SELECT id, at FROM t')).toEqual(['1|2024-01-01 00:00:00+00', '2|∅'])
  })

  test('NULL clears a value, unless an append is told to leave it unset', async () => {
    const [from, to] = [await notes(), await keyspace(NOTES)]
    for (const [mode, nulls, rows] of [
      ['append', undefined, ['1|∅', '2|new', '3|old']],
      ['append', 'unset', ['1|old', '2|new', '3|old']],
      ['upsert', 'unset', ['1|∅', '2|new', '3|old']],
      ['overwrite', 'unset', ['1|∅', '2|new']],
    ] as const) {
      await to.cql(...oldNotes(1, 2, 3))
      await synced(from, to, { sink: { mode, options: { nulls, consistencyLevel: 'ANY' } } })
      expect(await held(to, 'SELECT * FROM t')).toEqual(rows)
    }
    expect(await failure(from, to, { sink: { mode: 'require-empty' } })).toContain('is not empty')
  })

  test('a level that cannot be met, or a missing right, writes and empties nothing', async () => {
    const [from, to] = [await notes(), await keyspace(NOTES, ...oldNotes(1))]
    for (const mode of ['append', 'overwrite'] as const) {
      const { report } = await jobOf(from, to, { sink: { mode, options: { consistencyLevel: 'TWO' } } }).run()
      expect(report.tables[0]).toMatchObject({ status: 'failed', written: 0 })
      expect(report.tables[0]!.error!.message.en).toContain('2 required but only 1 alive')
    }
    const user = to.keyspace
    await to.cql(`CREATE ROLE ${user} WITH LOGIN = true AND PASSWORD = 'pw'`, `GRANT SELECT ON t TO ${user}`)
    onTestFinished(async () => void (await to.cql(`DROP ROLE ${user}`)))
    expect(await failure(from, changed(to, { user, password: 'pw' }))).toContain('no MODIFY permission')
    expect(await held(to, 'SELECT * FROM t')).toEqual(['1|old'])
  })

  test('rows that fall on one key are rejected, or merged and counted by upsert', async () => {
    const from = await scratch(
      'postgres',
      `create table t (id int, note text); insert into t values (1, 'a'), (2, 'b'), (1, null)`,
    )
    const to = await keyspace()
    expect(await failure(from, to)).toContain('needs a key')
    const options = { partitionKey: ['id'] }
    expect(await failure(from, to, { sink: { options } })).toMatch(/id=1.*an earlier row has the same key/)
    const { report, rejected } = await synced(from, to, { settings: { errorLimit: { rows: 1 } } })
    expect([report.tables[0]!.written, rejected.length]).toEqual([2, 1])
    expect(await held(to, 'SELECT * FROM t')).toEqual(['1|a', '2|b'])
    const { log } = await synced(from, to, { sink: { mode: 'upsert' } })
    expect(log.join()).toContain('1 row had the same key as another')
    expect(await held(to, 'SELECT * FROM t')).toEqual(['1|∅', '2|b'])
  })

  test('verify finds differences, and repair mends them', async () => {
    const [from, to] = [await notes(), await keyspace(NOTES, ...oldNotes(1, 3))]
    const job = jobOf(from, to)
    const { report } = await job.run({ kind: 'verify', repair: false })
    expect(report.tables[0]!.verification).toMatchObject({ missing: 1, different: 1, extra: 1 })
    await job.ok({ kind: 'verify', repair: true, deleteExtras: true })
    expect(await held(to, 'SELECT * FROM t')).toEqual(['1|∅', '2|new'])
  })

  test('an incremental job replaces updated rows, follows a new column, and runs its statements', async () => {
    const from = await scratch(
      'postgres',
      `create table t (id int primary key, at timestamptz); insert into t values (1, '2024-01-01Z'), (2, '2024-01-02Z')`,
    )
    const to = await keyspace('CREATE TABLE log (id int PRIMARY KEY)')
    const job = jobOf(from, to, { source: { cursor: 'at' }, sink: { sqlAfter: ['INSERT INTO log (id) VALUES (7)'] } })
    expect(await job.ok()).toMatchObject({ written: 2 })
    expect(await job.ok()).toMatchObject({ written: 0 })
    await from.sql(`alter table t add n int; update t set at = '2024-01-03Z', n = 5 where id = 1`)
    expect(await job.ok()).toMatchObject({ written: 1 })
    expect(await held(to, 'SELECT id, at, n FROM t')).toEqual([
      '1|2024-01-03 00:00:00+00|5',
      '2|2024-01-02 00:00:00+00|∅',
    ])
    expect(await held(to, 'SELECT * FROM log')).toEqual(['7'])
  })

  test('shards share a table, and each overwrites only its own rows', async () => {
    const from = await scratch(
      'postgres',
      `create table t1 (id int primary key); create table t2 (like t1 including all); insert into t1 values (1), (2); insert into t2 values (1)`,
    )
    const to = await keyspace()
    const job = {
      source: { shardName: 's', tables: [{ name: 't', pattern: 't?' }] },
      sink: { mode: 'overwrite' as const },
    }
    await synced(from, to, job)
    await from.sql('delete from t1 where id = 1')
    await synced(from, to, job)
    expect(await held(to, 'SELECT * FROM t')).toEqual(['s.t1|2', 's.t2|1'])
  })
})
