import { tableIdentity } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, numbers, scratch, SQL_SERVERS, synced, tableNames } from './support/databases.ts'
import { jobOf } from './support/job.ts'
import { MemoryStore, runSync } from './support/run.ts'

const SOURCE = `create table t (id int primary key, v varchar(9)); insert into t values (1, 'a'), (2, 'b')`
const ROWS = 'select id, v from t order by id, v'

for (const server of SQL_SERVERS) {
  describeWith(['postgres', server], `write modes in ${server}`, () => {
    async function setUp(target: string | undefined, sink: object, source = SOURCE, splits?: number) {
      const [from, to] = [await scratch('postgres', source), await scratch(server, target)]
      return { from, to, job: jobOf(from, to, { sink, source: { tables: [{ name: 't', splits }] } }) }
    }

    test('require-empty loads an empty table and refuses a filled one', async () => {
      const { to, job } = await setUp('create table t (id int, v text)', { mode: 'require-empty' })
      await job.ok()
      expect(await job.fails()).toContain('"t" is not empty')
      expect(await lines(to, ROWS)).toEqual(['1|a', '2|b'])
    })

    test('a job that may not create tables refuses a missing one', async () => {
      const { to, job } = await setUp(undefined, { create: 'never' })
      expect(await job.fails()).toContain('"t" does not exist, and this job may not create it')
      expect(await tableNames(to)).toEqual([])
    })

    test('recreate swaps in a new table, and leaves the old one if the load fails', async () => {
      const old = `create table t (other int); insert into t values (7)`
      const { to, job } = await setUp(old, { create: 'recreate' })
      await job.ok()
      await job.ok()
      expect(await lines(to, 'select * from t order by id')).toEqual(['1|a', '2|b'])
      expect(await tableNames(to)).toEqual(['t'])

      const fields = [{ source: 'v', target: 'v', type: 'int' }]
      const bad = await setUp(old, { create: 'recreate', tables: [{ source: 't', fields }] })
      expect(await bad.job.fails()).toContain('is not a valid value')
      expect(await lines(bad.to, 'select * from t')).toEqual(['7'])
    })

    test('recreate refuses a table that another refers to', async () => {
      const target =
        'create table t (id int primary key); create table child (t int, foreign key (t) references t (id))'
      const { to, job } = await setUp(target, { create: 'recreate' })
      expect(await job.fails()).toContain('"child" has a foreign key to it')
      expect(await tableNames(to)).toEqual(['child', 't'])
    })

    test.each([
      ['a primary key', 'id int primary key, v varchar(9), own int'],
      ['a second unique key', 'id int primary key, v varchar(9) unique, own int'],
      ['no key', 'id int, v varchar(9), own int'],
    ])('upsert into a table with %s keeps other rows and columns', async (_, columns) => {
      for (const splits of [1, 2]) {
        const { to, job } = await setUp(
          `create table t (${columns}); insert into t values (1, 'old', 5), (3, 'c', 6)`,
          { mode: 'upsert' },
          SOURCE,
          splits,
        )
        await job.ok()
        await job.ok()
        expect(await lines(to, 'select * from t order by id')).toEqual(['1|a|5', '2|b|∅', '3|c|6'])
      }
    })

    test('upsert never overwrites a row that only shares another unique value', async () => {
      const { to, job } = await setUp(
        `create table t (id int primary key, v varchar(9) unique); insert into t values (9, 'a')`,
        { mode: 'upsert' },
      )
      expect(await job.fails()).toMatch(/Row id=1 was rejected.*duplicate/is)
      expect(await lines(to, ROWS)).toEqual(['9|a'])
    })

    test('upsert on chosen keys creates one row per key, and rejects a NULL key', async () => {
      const source = `create table t as select n % 100 as id, 'same'::text as v from ${numbers(1000)}`
      const { from, to, job } = await setUp(
        undefined,
        { mode: 'upsert', tables: [{ source: 't', keys: ['id'] }] },
        source,
      )
      await job.ok()
      expect(await lines(to, 'select count(*), count(distinct id), min(id), max(id), max(v) from t')).toEqual([
        '100|100|0|99|same',
      ])
      await from.sql(`insert into t values (null, 'x')`)
      expect(await job.fails()).toContain('NULL is not allowed')
    })

    test.each([1, 2])('SQL with @table shares the load’s transaction, in %i task(s)', async (splits) => {
      const target = `create table t (id int, v varchar(9)); insert into t values (1, 'old'), (5, 'kept'); create table audit (n int)`
      const sqlBefore = ['delete from @table where id < 3']
      const failing = await setUp(target, { sqlBefore, sqlAfter: ['update @table set missing = 1'] }, SOURCE, splits)
      expect(await failing.job.fails()).toContain('missing')
      expect(await lines(failing.to, ROWS)).toEqual(['1|old', '5|kept'])

      const { to, job } = await setUp(
        target,
        { sqlBefore, sqlAfter: ['insert into audit select count(*) from @table'] },
        SOURCE,
        splits,
      )
      await job.ok()
      expect(await lines(to, ROWS)).toEqual(['1|a', '2|b', '5|kept'])
      await job.run({ kind: 'verify', repair: true })
      expect(await lines(to, 'select n from audit')).toEqual(['3'])
    })

    test('other SQL runs once, even when a failed run is resumed', async () => {
      const from = await scratch('postgres', `${SOURCE}; create table u (v text); insert into u values ('too long')`)
      const to = await scratch(
        server,
        `create table t (id int, v text); insert into t values (0, 'old'); create table u (v varchar(2))`,
      )
      const job = jobOf(from, to, { sink: { sqlBefore: ['delete from t'], sqlAfter: [`insert into u values ('ok')`] } })
      await job.fails()
      expect(await lines(to, 'select v from u')).toEqual([])
      await from.sql(`update u set v = 'x'`)
      expect((await job.ok()).status).toBe('skipped')
      expect(await lines(to, ROWS)).toEqual(['1|a', '2|b'])
      expect(await lines(to, 'select v from u order by v')).toEqual(['ok', 'x'])
    })
  })
}

describeWith(['mariadb', 'postgres'], 'a rerun of failed tables', () => {
  test('leaves alone an overwritten table that did not fail', async () => {
    const from = await scratch('mariadb', 'create table a as select 1 as n; create table b as select 1 as n')
    const to = await scratch('postgres', 'create table b (n int constraint big check (n > 5))')
    const job = { store: new MemoryStore(), sink: { mode: 'overwrite' as const } }
    const { tables } = (await runSync(from, to, job)).report
    await Promise.all([from.sql('update a set n = 2'), to.sql('alter table b drop constraint big')])
    const landed = tables.filter(({ status }) => status === 'done').map(tableIdentity)
    const { report } = await synced(from, to, { ...job, inputs: { time: Date.now(), landed } })
    expect(report.tables.map(({ status }) => status)).toEqual(['skipped', 'done'])
    expect(await lines(to, 'select a.n, b.n from a, b')).toEqual(['1|1'])
  })
})
