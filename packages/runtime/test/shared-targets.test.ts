// Targets whose rows came from more than this run's view of this source.
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch } from './support/databases.ts'
import { jobOf } from './support/job.ts'

const table = (name = 't') => `create table ${name} (id int primary key, v varchar(9), at timestamp not null);
                               insert into ${name} values (1, 'same', '2024-01-01');`
const COLUMNS = ['id', 'v', 'at'].map((name) => ({ source: name, target: name }))
const REPAIR_ALL = { kind: 'verify', repair: true, deleteExtras: true } as const

for (const server of ['postgres', 'mariadb'] as const) {
  describeWith(['postgres', server], `a target in ${server}`, () => {
    test.each(['append', 'upsert'] as const)('fed by two jobs that a constant tells apart: %s', async (mode) => {
      const to = await scratch(server)
      const jobs = []
      for (const site of ['east', 'west']) {
        const fields = [...COLUMNS, { constant: site, target: 'site', type: 'varchar(9)' }]
        const keys = mode === 'upsert' ? ['site', 'id'] : undefined
        jobs.push(
          jobOf(await scratch('postgres', table()), to, {
            source: { cursor: 'at' },
            sink: { mode, tables: [{ source: 't', fields, keys }] },
          }),
        )
      }
      for (const job of [...jobs, ...jobs]) await job.ok()
      await to.sql(`insert into t (id, v, at, site) values (9, 'x', '2020-01-01', 'west')`)
      expect((await jobs[0].ok(REPAIR_ALL)).verification).toMatchObject({ targetRows: 1, deleted: 0 })
      expect((await jobs[1].ok(REPAIR_ALL)).verification).toMatchObject({ targetRows: 2, deleted: 1 })
      expect(await lines(to, 'select site, id from t order by site')).toEqual(['east|1', 'west|1'])
    })

    test('that gained columns is not doubled by another filter, or by lost state', async () => {
      const [from, to] = [await scratch('postgres', table()), await scratch(server)]
      const job = jobOf(from, to, { source: { cursor: 'at' } })
      await job.ok()
      await from.sql('alter table t add c int not null default 5, add d int default 6')
      await job.ok()
      const filtered = jobOf(from, to, {
        store: job.store,
        source: { cursor: 'at', tables: [{ name: 't', filter: 'id > 0' }] },
      })
      expect((await filtered.ok()).written).toBe(0)
      job.store.entries.clear()
      expect([(await job.ok()).written, (await job.ok()).written]).toEqual([0, 0])
    })

    test('has a row dated 2099 corrected by upsert from a view, and NULL in a dropped column', async () => {
      const from = await scratch(
        'postgres',
        `${table('base')} update base set at = '2099-01-01'; create view t as select * from base`,
      )
      const to = await scratch(server)
      const job = jobOf(from, to, {
        source: { cursor: 'at', tables: [{ name: 't' }] },
        sink: { mode: 'upsert', tables: [{ source: 't', keys: ['id'] }] },
      })
      await job.ok()
      await from.sql(`update base set at = '2024-05-05'; drop view t; create view t as select id, at from base`)
      expect([(await job.ok()).written, (await job.ok()).written]).toEqual([1, 0])
      expect(await lines(to, 'select id, v, cast(at as date) from t')).toEqual(['1|∅|2024-05-05'])
    })

    test('that holds history refuses an upsert, and one that was upserted is repaired in place', async () => {
      const [from, to] = [await scratch('postgres', table()), await scratch(server)]
      const append = jobOf(from, to, { source: { cursor: 'at' } })
      const upsert = jobOf(from, to, { store: append.store, source: { cursor: 'at' }, sink: { mode: 'upsert' } })
      for (const version of ['one', 'two']) {
        await from.sql(`update t set v = '${version}'`)
        await append.ok()
      }
      await from.sql(`update t set v = 'three'`)
      expect(await upsert.fails()).toContain('has several rows with the key (id=1)')
      expect((await append.run({ kind: 'verify' })).report.tables[0].verification).toMatchObject({
        extra: 0,
        history: 1,
      })
      await to.sql(`delete from t where v = 'one'`)
      await upsert.ok()
      await from.sql(`update t set v = 'four'`)
      await jobOf(from, to, { store: append.store }).ok(REPAIR_ALL)
      expect(await lines(to, 'select v from t')).toEqual(['four'])
    })
  })
}

describeWith(['postgres', 'mariadb'], 'a target', () => {
  test('never folds rows by a coarser key of its own', async () => {
    const from = await scratch(
      'postgres',
      `create table t (k text primary key, n int); insert into t values ('a', 1), ('A', 1)`,
    )
    const blind = await scratch(
      'mariadb',
      'create table t (k varchar(9) collate utf8mb4_general_ci primary key, n int)',
    )
    expect(await jobOf(from, blind, { sink: { mode: 'upsert' } }).fails()).toContain('Several source rows have the key')
    const other = await scratch('postgres', 'create table t (k text, n int primary key)')
    expect(await jobOf(from, other, { sink: { mode: 'upsert' } }).fails()).toContain(
      'The key of "t" is (n) but the source’s is (k)',
    )
  })

  test('keeps the rows of earlier filters through a repair', async () => {
    const from = await scratch('postgres', `${table()} insert into t values (2, 'b', '2024-01-02')`)
    const to = await scratch('postgres')
    const daily = (id: number) => jobOf(from, to, { source: { tables: [{ name: 't', filter: `id = ${id}` }] } })
    await daily(1).ok()
    await daily(2).ok()
    expect((await daily(2).ok(REPAIR_ALL)).verification).toMatchObject({ extra: 0, history: 1 })
    expect(await lines(to, 'select id from t order by id')).toEqual(['1', '2'])
  })

  test('stops an incremental job whose time zone has changed', async () => {
    const from = await scratch(
      'postgres',
      `create table t (at timestamptz); insert into t values ('2024-01-01 00:00+00')`,
    )
    const to = await scratch('mariadb')
    const first = jobOf(from, to, { source: { cursor: 'at' }, settings: { timeZone: 'Asia/Shanghai' } })
    await first.ok()
    expect(await jobOf(from, to, { store: first.store, source: { cursor: 'at' } }).fails()).toContain(
      'was Asia/Shanghai and is now UTC',
    )
    expect(await lines(to, 'select date_format(at, "%H") from t')).toEqual(['08'])
  })

  test('refuses shards beside rows of none, and tells of rows of a shard that is gone', async () => {
    const from = await scratch('postgres', table('t_1') + table('t_2'))
    const to = await scratch('postgres', `${table()} alter table t drop constraint t_pkey, add _shard text`)
    const job = jobOf(from, to, {
      source: { shardName: 's', tables: [{ name: 't', pattern: 't_*' }] },
      sink: { mode: 'overwrite' },
    })
    expect(await job.fails()).toContain('has rows whose "_shard" is NULL')
    await to.sql(`update t set _shard = 's.t_1'`)
    expect((await job.run()).log.join()).not.toContain('other than')
    await from.sql('drop table t_2')
    expect((await job.run()).log.join()).toContain('also has rows of shards other than s.t_1')
  })

  test('is not cleared by per-table SQL where the run would not fill it again', async () => {
    const [from, to] = [await scratch('postgres', table()), await scratch('postgres')]
    for (const source of [{ cursor: 'at' }, { tables: [{ name: 't', pattern: '*' }] }]) {
      expect(await jobOf(from, to, { source, sink: { sqlBefore: ['delete from @table'] } }).fails()).toContain(
        'may not use @table',
      )
    }
  })
})
