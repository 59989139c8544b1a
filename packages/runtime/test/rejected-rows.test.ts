import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, numbers, scratch, SQL_SERVERS } from './support/databases.ts'
import { jobOf } from './support/job.ts'

/** 100 rows; ids 25, 50, 75 and 100 are too long for the target. */
const SOURCE = `create table t (id int primary key, v text);
  insert into t select n, case when n % 25 = 0 then 'too long' else 'ok' end from ${numbers(100)}`
const SUMMARY = 'select count(*), sum(id) from t'

for (const server of SQL_SERVERS) {
  describeWith(['postgres', server], `rejected rows in ${server}`, () => {
    test.each([
      [{ rows: 3 }, false],
      [{ rows: 4 }, true],
      [{ ratio: 0.039 }, false],
      [{ ratio: 0.04 }, true],
    ])('four bad rows under the limit %j: lands = %s', async (errorLimit, lands) => {
      for (const splits of [1, 3]) {
        const [from, to] = [
          await scratch('postgres', SOURCE),
          await scratch(server, 'create table t (id int, v varchar(2))'),
        ]
        const { report, rejected } = await jobOf(from, to, {
          source: { tables: [{ name: 't', splits }] },
          settings: { errorLimit },
        }).run()
        expect(report.status).toBe(lands ? 'succeeded' : 'failed')
        expect(await lines(to, SUMMARY)).toEqual([lands ? '96|4800' : '0|∅'])
        expect(rejected.map(({ key }) => key).sort()).toEqual(['id=100', 'id=25', 'id=50', 'id=75'])
        expect(rejected[0]).toMatchObject({ table: 't', column: 'v', values: { v: 'too long' } })
      }
    })

    test.each(['append', 'upsert'])('%s sets aside the rows that only the server refuses, each once', async (mode) => {
      const target = 'create table t (id int primary key, v varchar(2), check (id not in (7, 8, 93)))'
      const [from, to] = [await scratch('postgres', SOURCE), await scratch(server, target)]
      const { report, rejected } = await jobOf(from, to, {
        sink: { mode },
        settings: { errorLimit: { rows: 7 } },
      }).run()
      expect(report.tables).toMatchObject([{ status: 'done', read: 100, written: 93, rejected: 7 }])
      expect(await lines(to, SUMMARY)).toEqual(['93|4692'])
      expect(rejected.map(({ values }) => Number(values.id)).sort((a, b) => a - b)).toEqual([7, 8, 25, 50, 75, 93, 100])
    })

    test('an incremental job remembers them after the watermark passes, until a retry brings them', async () => {
      const from = await scratch(
        'postgres',
        `create table t (id int primary key, v text, at timestamp);
         insert into t values (1, 'bad 1', '2024-01-01'), (2, 'ok', '2024-02-01'), (3, 'bad 3', '2024-03-01')`,
      )
      const to = await scratch(
        server,
        `create table t (id int, v varchar(2), at ${server === 'postgres' ? 'timestamp' : 'datetime'})`,
      )
      const job = jobOf(from, to, { source: { cursor: 'at' }, settings: { errorLimit: { ratio: 0.7 } } })
      const waiting = async () => (await job.cursors())[0].rejectedWaiting
      expect(await job.ok()).toMatchObject({ written: 1, rejected: 2 })
      expect(await job.ok()).toMatchObject({ written: 0, rejected: 0 })
      await from.sql(`insert into t values (4, 'ok', '2024-09-01')`)
      await job.ok()
      await job.ok()
      expect(await waiting()).toBe(2)

      await from.sql(`update t set v = 'r1' where id = 1`)
      expect(await job.ok({ kind: 'retry-rejected' })).toMatchObject({ written: 1, rejected: 1 })
      expect(await waiting()).toBe(1)
      await from.sql(`update t set v = 'r3' where id = 3`)
      await job.ok({ kind: 'retry-rejected' })
      expect(await waiting()).toBe(0)
      expect(await lines(to, 'select id, v from t order by id')).toEqual(['1|r1', '2|ok', '3|r3', '4|ok'])
    })
  })
}
