import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch, SQL_SERVERS, synced, tableNames, withRights } from './support/databases.ts'
import { runSync } from './support/run.ts'

const TABLE = 'create table t (id int primary key, at timestamp null);'
const ROWS = `insert into t values (1, '2024-01-01 00:00:00'), (2, null);`

for (const name of SQL_SERVERS) {
  describeWith([name], `users with few rights on ${name}`, () => {
    test('SELECT on the source and INSERT on the target are enough to append', async () => {
      const [source, target] = await Promise.all([
        scratch(name, `${TABLE} ${ROWS} create table hidden (id int)`),
        scratch(name, `${TABLE} insert into t values (0, null)`),
      ])
      const [reader, writer] = [await withRights(source, 'select', ['t']), await withRights(target, 'insert', ['t'])]
      const { log } = await synced(reader, writer, { source: { tables: [{ name: 't', splits: 2 }] } })
      expect(log.join('\n')).toContain('each table has one writer and cannot resume')
      expect(await lines(target, 'select * from t order by id')).toEqual(['0|∅', '1|2024-01-01 00:00:00', '2|∅'])
      expect(await tableNames(target)).toEqual(['t'])
    })

    test('the documented rights are enough for every mode', async () => {
      const [source, target] = await Promise.all([
        scratch(
          name,
          `${TABLE} ${ROWS} create table fresh (id int primary key, u int unique); insert into fresh values (1, 2)`,
        ),
        scratch(name, TABLE),
      ])
      const changes = 'select, insert, update, delete'
      const writer =
        name === 'postgres'
          ? await withRights(target, changes, ['t'])
          : await withRights(target, `${changes}, create, drop, alter, index, lock tables, create temporary tables`, [
              '*',
            ])
      if (name === 'postgres') await target.sql('grant create on schema public to public')
      for (const mode of ['append', 'upsert', 'overwrite'] as const) {
        const { log } = await synced(source, writer, { sink: { mode } })
        expect(log.join('\n')).not.toContain('cannot resume')
      }
      expect(await lines(target, 'select id from t order by id; select * from fresh')).toEqual(['1', '2', '1|2'])
      expect(await tableNames(target)).toEqual(['fresh', 't'])
    })

    test('work that needs more than INSERT is refused, and changes nothing', async () => {
      const [source, target] = await Promise.all([
        scratch(name, `${TABLE} ${ROWS}`),
        scratch(name, `${TABLE} insert into t values (0, null)`),
      ])
      const writer = await withRights(target, 'insert', ['t'])
      for (const sink of [{ mode: 'overwrite' }, { mode: 'upsert' }, { naming: { prefix: 'new_' } }] as const) {
        const { report } = await runSync(source, writer, { sink })
        expect(report.tables[0]?.error, JSON.stringify(sink)).toMatchObject({ code: 'denied' })
      }
      expect(await lines(target, 'select * from t')).toEqual(['0|∅'])
      expect(await tableNames(target)).toEqual(['t'])
    })
  })
}
