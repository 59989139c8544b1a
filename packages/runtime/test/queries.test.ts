import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { errorsOf, lines, scratch, SQL_SERVERS, synced, tableNames } from './support/databases.ts'
import { runSync } from './support/run.ts'

const ROWS = `create table t (id int primary key, s varchar(9)); insert into t values (1, 'a;b'), (2, '?'), (3, null);`

for (const name of SQL_SERVERS) {
  describeWith([name, 'postgres'], `users’ SQL on ${name}`, () => {
    test('may have comments, a closing semicolon, an order and common table expressions', async () => {
      const [source, target] = await Promise.all([scratch(name, ROWS), scratch('postgres')])
      const tables = [
        { name: 't', filter: `where s = 'a;b' or s = '?' -- not the third`, splits: 2 },
        { name: 'ended', query: 'select id from t where id = 1;\n' },
        { name: 'remarked', query: '-- first\nselect id from t where id = 2; -- last' },
        {
          name: 'latest',
          query: 'with all_rows as (select * from t) select id from all_rows order by id desc limit 1',
        },
        { name: 'narrowed', query: 'select id + 10 as n from t', filter: 'n > 11', splitColumn: 'n', splits: 2 },
        { name: 'quoted', query: `select '; -- kept' as v` },
      ]
      await synced(source, target, { source: { tables } })
      expect(await lines(target, tables.map((table) => `select * from ${table.name} order by 1;`).join(''))).toEqual([
        '1|a;b',
        '2|?',
        '1',
        '2',
        '3',
        '12',
        '13',
        '; -- kept',
      ])
    })

    test('can neither write nor add a statement', async () => {
      const wipe =
        name === 'postgres'
          ? `create function wipe() returns int language sql as 'delete from log; select 1'`
          : `delimiter //\ncreate function wipe() returns int deterministic begin delete from log; return 1; end//`
      const [source, target] = await Promise.all([
        scratch(name, `${ROWS} create table log (id int); insert into log values (1);\n${wipe}`),
        scratch('postgres'),
      ])
      const attempts = [
        { query: 'delete from log' },
        { query: 'select 1 as v; delete from log' },
        { query: 'select 1 as v) as x; delete from log; select * from (select 1 as v' },
        { query: 'with gone as (delete from log returning id) select * from gone' },
        { query: 'select wipe() as v' },
        { query: 'select wipe() as v', splitColumn: 'v', splits: 2 },
        { query: 'select * from t', filter: 'wipe() = 1' },
        { query: 'select * from t', filter: 'true); commit; delete from log; select (1' },
      ]
      const tables = [
        ...attempts.map((attempt, i) => ({ name: `attempt_${i}`, ...attempt })),
        { name: 't', filter: 'id = wipe()', splits: 2 },
      ]
      const { report } = await runSync(source, target, { source: { tables } })
      expect(await lines(source, 'select * from log')).toEqual(['1'])
      expect(
        report.tables.map(({ error }) => error?.code),
        errorsOf(report).join('\n'),
      ).toEqual(tables.map(() => 'query'))
      expect(await tableNames(target)).toEqual([])
    })

    test('that fails part of the way through fails its own table alone', async () => {
      const [source, target] = await Promise.all([scratch(name, ROWS), scratch('postgres')])
      const tables = [
        { name: 't' },
        { name: 'midway', query: 'select (select id from t as other where other.id < t.id) as v from t' },
        { name: 'twice', query: 'select id, id from t' },
      ]
      const { report } = await runSync(source, target, { source: { tables } })
      expect(report.tables.map(({ error }) => error?.code)).toEqual([undefined, 'query', 'query'])
      // The record of t's commit stays, for the run that finishes this one.
      expect(await tableNames(target)).toEqual(['_penstock_loads', 't'])
      expect(await lines(target, 'select * from t order by id')).toEqual(['1|a;b', '2|?', '3|∅'])
    })
  })
}
