import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, numbers, scratch, SQL_SERVERS, tableNames } from './support/databases.ts'
import { jobOf } from './support/job.ts'

const source = (key: string) => `create table t (id int ${key}, v varchar(9), f real, j jsonb);
  insert into t select n, 'v' || n, n / 3.0, jsonb_build_object('b', n, 'aa', 1.50) from ${numbers(500)}`
const ROWS = 'select id, v, f from t order by id, v'
const REPAIR_ALL = { kind: 'verify', repair: true, deleteExtras: true } as const

for (const server of SQL_SERVERS) {
  describeWith(['postgres', server], `verify against ${server}`, () => {
    async function setUp(key: string, options = {}) {
      const [from, to] = [await scratch('postgres', source(key)), await scratch(server)]
      const job = jobOf(from, to, options)
      await job.ok()
      const verify = async (action = {}) => (await job.run({ kind: 'verify', ...action })).report.tables[0].verification
      return { from, to, job, verify, right: await lines(to, ROWS) }
    }

    test('finds equal tables equal, however each server spells JSON and floats', async () => {
      const { job } = await setUp('primary key')
      expect((await job.ok({ kind: 'verify' })).verification).toMatchObject({
        sourceRows: 500,
        targetRows: 500,
        missing: 0,
        different: 0,
        extra: 0,
        samples: [],
      })
    })

    test('tells missing, different and extra apart, and deletes only when asked', async () => {
      const { to, job, verify, right } = await setUp('primary key')
      await to.sql(`delete from t where id = 1; update t set v = 'V2' where id = 2; update t set v = null where id = 3;
                    insert into t (id, v) values (900, 'x')`)
      const found = await verify()
      expect(found).toMatchObject({ missing: 1, different: 2, extra: 1, repaired: 0 })
      expect(found?.samples.map(({ kind, key, source: was, target }) => [kind, key, was?.v, target?.v])).toEqual([
        ['missing', 'id=1', 'v1', undefined],
        ['different', 'id=2', 'v2', 'V2'],
        ['different', 'id=3', 'v3', null],
        ['extra', 'id=900', undefined, 'x'],
      ])
      expect(await verify({ repair: true })).toMatchObject({ repaired: 3, deleted: 0 })
      expect(await lines(to, ROWS)).toEqual([...right, '900|x|∅'])
      expect((await job.ok(REPAIR_ALL)).verification).toMatchObject({ repaired: 0, deleted: 1 })
      expect(await lines(to, ROWS)).toEqual(right)
      expect(await tableNames(to)).toEqual(['t'])
    })

    test('without a key, counts copies and deletes exactly the surplus', async () => {
      const { to, job, verify, right } = await setUp('')
      await to.sql(`insert into t select * from t where id <= 2; insert into t select * from t where id = 1;
                    update t set v = 'V5' where id = 5`)
      expect(await verify()).toMatchObject({ missing: 1, different: 0, extra: 5 })
      await job.ok(REPAIR_ALL)
      expect(await lines(to, ROWS)).toEqual(right)
    })

    test('in a history table, excuses old versions but not second copies or deleted rows', async () => {
      const { from, to, job, verify } = await setUp('primary key', { source: { cursor: 'id' } })
      await from.sql(`update t set v = 'new' where id = 499`)
      await job.ok()
      await from.sql(`delete from t where id = 4; insert into t (id) values (501)`)
      await to.sql(`insert into t select * from t where id = 7`)
      expect(await verify()).toMatchObject({ missing: 0, different: 0, extra: 2, history: 1, pending: 1 })
      await job.ok(REPAIR_ALL)
      expect(await lines(to, 'select id, v from t where id in (4, 7, 499, 501) order by id, v')).toEqual([
        '7|v7',
        '499|new',
        '499|v499',
      ])
    })

    test('repair creates a missing table, and never deletes into another', async () => {
      const { to, job, right } = await setUp('primary key')
      await to.sql('drop table t')
      await job.ok(REPAIR_ALL)
      expect(await lines(to, ROWS)).toEqual(right)
      await to.sql(`insert into t (id) values (900);
        create table child (t int, foreign key (t) references t (id) on delete cascade); insert into child values (900)`)
      expect(await job.fails(REPAIR_ALL)).toContain('Rows of "child" refer to extra rows')
      expect(await lines(to, 'select t from child')).toEqual(['900'])
    })
  })
}

describeWith(['postgres', 'mariadb'], 'verify', () => {
  test('a row that the target cannot hold is a fault, and its old version no extra', async () => {
    const from = await scratch(
      'postgres',
      `create table t (id int primary key, v text); insert into t values (1, 'too long')`,
    )
    const to = await scratch(
      'mariadb',
      `create table t (id int primary key, v varchar(3)); insert into t values (1, 'old')`,
    )
    const { report, rejected } = await jobOf(from, to).run(REPAIR_ALL)
    expect(report.tables).toMatchObject([{ status: 'failed', verification: { unfit: 1, extra: 0, deleted: 0 } }])
    expect(rejected).toMatchObject([{ key: 'id=1' }])
    expect(await lines(to, 'select v from t')).toEqual(['old'])
  })

  test.each([false, true])('runs after every second run when the job says so (repair: %s)', async (repair) => {
    const [from, to] = [await scratch('postgres', source('primary key')), await scratch('mariadb')]
    const job = jobOf(from, to, {
      source: { cursor: 'id', lookback: { steps: 0 } },
      settings: { verify: { every: 2, repair } },
    })
    expect((await job.ok()).verification).toBeUndefined()
    await to.sql('delete from t where id = 1')
    const { report } = await job.run()
    expect(report.status).toBe(repair ? 'succeeded' : 'failed')
    expect(report.tables[0].verification).toMatchObject({ missing: 1, repaired: repair ? 1 : 0 })
    expect(await lines(to, 'select min(id) from t')).toEqual([repair ? '1' : '2'])
    expect((await job.run()).report).toMatchObject({ status: 'succeeded', resumed: false })
  })
})
