import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { columnTypes, isPostgres, lines, scratch, SQL_SERVERS, tableNames } from './support/databases.ts'
import { jobOf } from './support/job.ts'

const SOURCE = `create table t (id int primary key, v varchar(3) not null, n int not null, at datetime not null);
                insert into t values (1, 'a', 1, '2024-01-01')`
const BY_HAND = ['id', 'v', 'n', 'at'].map((name) => ({ source: name, target: name }))

for (const server of SQL_SERVERS) {
  describeWith(['mariadb', server], `schema changes into ${server}`, () => {
    async function setUp(sink = {}, target?: string) {
      const [from, to] = [await scratch('mariadb', SOURCE), await scratch(server, target)]
      const job = jobOf(from, to, { source: { cursor: 'at' }, sink })
      await job.ok()
      return { from, to, job }
    }

    test.each([
      ['by name', {}],
      ['by hand', { tables: [{ source: 't', fields: BY_HAND }] }],
    ])('with fields mapped %s, adds, widens and keeps columns, and doubles no row', async (_, sink) => {
      const { from, to, job } = await setUp(sink)
      await from.sql(`alter table t add extra int not null default 7, modify v varchar(10), drop n;
                      insert into t values (2, 'much wider', '2024-01-01', 8), (3, null, '2024-01-01', 9)`)
      const { schemaChanges, written } = await job.ok()
      expect(schemaChanges?.map(({ en }) => en.replace(/:.*/, ''))).toEqual([
        'Column "v" changed from varchar(3) to varchar(10)',
        'Column "v" now allows NULL, and so does the target.',
        'Column "extra" is new',
        'Column "n" was dropped',
      ])
      expect(written).toBe(2)
      expect(await job.ok()).toMatchObject({ written: 0 })

      await from.sql(`alter table t add later int default 1; insert into t values (4, 'd', '2024-01-01', 10, 2)`)
      expect([(await job.ok()).written, (await job.ok()).written]).toEqual([1, 0])
      expect(await lines(to, 'select id, v, n, extra, later from t order by id')).toEqual([
        '1|a|1|∅|∅',
        '2|much wider|∅|8|∅',
        '3|∅|∅|9|∅',
        '4|d|∅|10|2',
      ])
    })

    test('widening keeps a column’s default, and a narrowed source leaves the target as it is', async () => {
      const target = `create table t (id int, v varchar(3) not null default 'def', n int, at timestamp null)`
      const { from, to, job } = await setUp({}, target)
      await from.sql(`alter table t modify v varchar(9) not null, modify n smallint not null, modify id bigint`)
      await job.ok()
      await to.sql(`insert into t (id) values (9007199254740993)`)
      expect(await lines(to, 'select id, v from t order by id')).toEqual(['1|a', '9007199254740993|def'])
      const types = (await columnTypes(to)).map(([, , type]) => type?.replace(/int\(\d+\)/, 'int'))
      expect(types.slice(0, 3)).toEqual(
        isPostgres(to) ? ['bigint', 'character varying(9)', 'integer'] : ['bigint', 'varchar(9)', 'int'],
      )
    })

    test('set to stop, it changes nothing until the change is accepted', async () => {
      const { from, to, job } = await setUp({ onSchemaChange: 'stop' })
      await from.sql(`alter table t add extra int; insert into t values (2, 'b', 2, '2024-01-02', 5)`)
      for (let run = 0; run < 2; run++) expect(await job.fails()).toContain('Column "extra" is new')
      expect(await lines(to, 'select count(*) from t')).toEqual(['1'])
      expect(await columnTypes(to)).toHaveLength(4)
      await job.ok({ kind: 'sync', acceptSchemaChanges: true })
      await job.ok()
      expect(await lines(to, 'select id, extra from t order by id')).toEqual(['1|∅', '2|5'])
    })
  })
}

describeWith(['mariadb', 'postgres'], 'schema changes', () => {
  test.each([
    ['key', 'drop id', 'The primary key was (id), and is now gone.'],
    ['cursor', 'drop at', 'The cursor "at" is not a column of "t".'],
  ])('losing the %s always stops', async (_, change, message) => {
    const [from, to] = [await scratch('mariadb', SOURCE), await scratch('postgres')]
    const job = jobOf(from, to, { source: { cursor: 'at' } })
    await job.ok()
    await from.sql(`update t set v = 'b'; alter table t ${change}`)
    expect(await job.fails()).toContain(message)
    expect(await lines(to, 'select id, v from t')).toEqual(['1|a'])
  })

  test('a whole-database job picks up a new table, and says so', async () => {
    const [from, to] = [await scratch('mariadb', SOURCE), await scratch('postgres')]
    const job = jobOf(from, to, { sink: { mode: 'overwrite' } })
    await job.ok()
    await from.sql(`create table fresh (x int); insert into fresh values (5)`)
    expect((await job.run()).log).toContain('fresh: creating "fresh".')
    expect(await tableNames(to)).toEqual(['fresh', 't'])
    expect(await lines(to, 'select x from fresh')).toEqual(['5'])
  })

  test('a narrow column that the user made is never widened', async () => {
    const from = await scratch('mariadb', `create table t (v varchar(9)); insert into t values ('too long')`)
    const to = await scratch('postgres', 'create table t (v varchar(2))')
    const job = jobOf(from, to)
    for (let run = 0; run < 2; run++) expect(await job.fails()).toContain('is too long for character varying(2)')
  })
})
