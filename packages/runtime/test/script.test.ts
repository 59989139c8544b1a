import { describeWith } from '@penstock/testing/vitest'
import { expect, test, vi } from 'vitest'
import { graph, sink } from './graph/support.ts'
import { lines, scratch } from './support/databases.ts'
import type { Place } from './support/run.ts'

const VALUE = `x'); drop table t; -- \\ "`
const scriptJob = (place: Place, script: string) =>
  graph({ script: sink(place, { script }) }, [], { parameters: [{ name: 'note', value: VALUE }] })

const ROUTINES = {
  mariadb: "DELIMITER //\ncreate procedure fill() begin insert into t values (3, ';'); end//\nDELIMITER ;\ncall fill()",
  postgres: "create procedure fill() language plpgsql as $$ begin insert into t values (3, ';'); end $$;\ncall fill()",
}
const SLEEPS = {
  mariadb: ['select sleep(60)', 'select 1 from information_schema.processlist where db = database() and info ='],
  postgres: ['select pg_sleep(60)', 'select 1 from pg_stat_activity where datname = current_database() and query ='],
}

for (const name of ['mariadb', 'postgres'] as const) {
  describeWith([name], `a SQL script on ${name}`, () => {
    test('runs in one session, with values as values, and logs each statement', async () => {
      const database = await scratch(name, 'create table t (id int, note text)')
      const job = scriptJob(
        database,
        `-- It's first; really.
        create temporary table notes (id int, note text);
        insert into notes values (1, '\${note}'), (2, \${note});
        begin; insert into t select * from notes; commit;\n${ROUTINES[name]}`,
      )
      const { log } = await job.ok()
      expect(await lines(database, 'select * from t order by id')).toEqual([`1|${VALUE}`, `2|${VALUE}`, '3|;'])
      expect(log.filter((line) => line.startsWith('Statement '))).toHaveLength(7)
      expect(log.join('\n')).toMatch(
        /Statement 4 of 7 \(line 4: insert into t select \* from notes\) ran in .*2 rows affected/,
      )
      expect((await job.run({ kind: 'verify' })).errors).toEqual([expect.stringMatching('does not apply')])
    })

    test('names the statement that fails, and starts again from the first', async () => {
      const database = await scratch(name, 'create table t (id int)')
      const job = scriptJob(
        database,
        'insert into t values (1);\nbegin; insert into t values (2);\ndelete from u; commit',
      )
      expect((await job.run()).errors).toEqual([
        expect.stringMatching(/^Statement 4 of 5 \(line 3: delete from u\) failed\. .+/),
      ])
      expect(await lines(database, 'select * from t')).toEqual(['1'])
      await database.sql('create table u (id int)')
      expect((await job.ok()).log.join()).toMatch('starts again from the first statement')
      expect(await lines(database, 'select * from t order by id')).toEqual(['1', '1', '2'])
    })

    test('is stopped on the server too', async () => {
      const database = await scratch(name, 'create table t (id int)')
      const [sleep, find] = SLEEPS[name]
      const sleepers = () => lines(database, `${find} '${sleep}'`)
      const stop = new AbortController()
      const running = scriptJob(database, `${sleep}; insert into t values (1)`).run(undefined, stop.signal)
      await vi.waitFor(async () => expect(await sleepers()).toHaveLength(1), 20_000)
      stop.abort()
      const { report, log } = await running
      expect(report.status).toBe('stopped')
      expect(log.join()).toMatch(/Statement 1 of 2 .* was interrupted/)
      await vi.waitFor(async () => expect(await sleepers()).toEqual([]), 20_000)
      expect(await lines(database, 'select * from t')).toEqual([])
    })
  })
}

describeWith(['postgres'], 'a SQL script in a Postgres schema', () => {
  test('takes a table that is named alone from that schema', async () => {
    const database = await scratch(
      'postgres',
      'create schema "My Own"; create table "My Own".t (id int); create table t (id int)',
    )
    const jobIn = (schema: string) =>
      graph({ script: sink(database, { schema, script: 'insert into t values (1)' }) }, [])
    await jobIn('My Own').ok()
    expect((await jobIn('gone').run()).errors).toEqual([expect.stringMatching('"gone" does not exist')])
    expect(await lines(database, `select 'own', id from "My Own".t union all select 'public', id from t`)).toEqual([
      'own|1',
    ])
  })
})
