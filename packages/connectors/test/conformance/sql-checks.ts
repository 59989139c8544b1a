import { expect } from 'vitest'
import { batchOf, byId, failureCode, notes, receiptFor, type Bench, type Checks } from './bench.ts'
import type { SqlSubject } from './driver.ts'

function sqlOf({ subject }: Bench): SqlSubject {
  if (!subject.sql) throw new Error('This check is for systems that have SQL.')
  return subject.sql
}

export const SQL_CHECKS: Checks = {
  async 'the catalog gives keys in their own order, and comments'(bench) {
    const { run, comment } = sqlOf(bench)
    await bench.subject.createNotes('noted', [])
    await run(`create table parent (a int, b int, c int, d int default 1, primary key (b, a), unique (d, c));
      create index by_c on parent (c);
      create table child (x int, y int, constraint up foreign key (y, x) references parent (b, a));
      ${comment('noted', "the table''s 注释", 'its note')}`)
    const parent = await bench.describe('parent')
    expect(parent).toMatchObject({ primaryKey: ['b', 'a'], uniqueKeys: [['d', 'c']], foreignKeys: [] })
    expect(parent.indexed.toSorted()).toEqual(['b', 'c', 'd'])
    expect(parent.columns.filter(({ hasDefault }) => hasDefault).map(({ name }) => name)).toEqual(['d'])
    expect((await bench.describe('child')).foreignKeys).toEqual([
      { name: 'up', table: 'child', columns: ['y', 'x'], referencedTable: 'parent', referencedColumns: ['b', 'a'] },
    ])
    expect(await bench.describe('noted')).toMatchObject({
      comment: "the table's 注释",
      columns: [{ comment: undefined }, { comment: 'its note' }],
    })
  },

  async 'views, queries and filters are described and read'(bench) {
    const table = await bench.notesTable('base', notes(1, 3))
    await sqlOf(bench).run('create view doubled as select id * 2 as twice, note from base')
    const { catalog } = bench.endpoint
    expect((await catalog.listTables()).map(({ name, kind }) => `${name} ${kind}`)).toEqual([
      'base table',
      'doubled view',
    ])
    expect(await bench.read({ schema: await bench.describe('doubled'), filter: 'twice = 4' })).toEqual([
      ['4', 'note 2'],
    ])

    const query = `select max(id) as top, '?' as mark from base -- a comment`
    const schema = await catalog.describeQuery('best', query)
    expect(schema).toMatchObject({ name: 'best', kind: 'query', columns: [{ name: 'top' }, { name: 'mark' }] })
    expect(await bench.read({ schema, query })).toEqual([['3', '?']])
    const filtered = await bench.read(
      { ...table, filter: 'id = 1 or base.id = 3' },
      { where: [{ column: 'id', from: '2' }] },
    )
    expect(byId(filtered)).toEqual(notes(3, 3))
    expect(await failureCode(catalog.describeQuery('bad', 'select nothing from base'))).toBe('query')
  },

  async 'a stop ends the query on the server too'(bench) {
    const { run, endlessQuery: query, countEndlessQueries } = sqlOf(bench)
    const stop = new AbortController()
    const endpoint = await bench.open(stop.signal)
    const schema = await endpoint.catalog.describeQuery('endless', query)
    const reading = failureCode(Array.fromAsync(endpoint.source.read({ relation: { schema, query }, columns: ['v'] })))
    await expect.poll(() => run(countEndlessQueries)).toEqual([['1']])
    stop.abort()
    expect(await reading).toBe('stopped')
    await endpoint.close()
    await expect.poll(() => run(countEndlessQueries)).toEqual([['0']])
  },

  async 'an overwrite keeps indexes, grants, triggers and views'(bench) {
    const { run, grant, auditTrigger } = sqlOf(bench)
    const { schema } = await bench.notesTable('kept', notes(1, 2, 'old'))
    await run(`create table audit (id int); create view seen as select * from kept;
      create index by_id on kept (id); ${auditTrigger('kept')}`)
    const countGrants = await grant('kept')
    for (const [i, direct] of [true, false].entries()) {
      await bench.write(bench.loadInto(schema, { mode: 'overwrite', direct }), notes(5 + i, 5 + i))
    }
    expect(await run('select * from seen')).toEqual(notes(6, 6))
    expect(await run('select id from audit order by id')).toEqual([['5'], ['6']])
    expect(await run(countGrants)).toEqual([['1']])
    await expect(run('create index by_id on kept (id)')).rejects.toThrow(/already exists|Duplicate key name/)
  },

  async 'an overwrite never cascades'(bench) {
    const { run } = sqlOf(bench)
    const { schema } = await bench.notesTable('parent', notes(1, 3, 'old'))
    await run(`create table child (id int, foreign key (id) references parent (id) on delete cascade);
      insert into child values (1)`)
    for (const direct of [true, false]) {
      const overwrite = (rows: ReturnType<typeof notes>): Promise<void> =>
        bench.write(bench.loadInto(schema, { mode: 'overwrite', direct }), rows)
      await overwrite(notes(1, 2, String(direct)))
      await expect(overwrite(notes(2, 4))).rejects.toThrow('rows that "child" refers to')
      expect(await bench.storedNotes('parent')).toEqual(notes(1, 2, String(direct)))
      expect(await run('select id from child')).toEqual([['1']])
    }
  },

  async 'a careful task undoes only the write that the server refuses'(bench) {
    const { schema } = await bench.notesTable('keyed', notes(1, 1))
    const load = bench.loadInto(schema, { direct: true, careful: true })
    await bench.prepare(load)
    const writer = await bench.endpoint.sink.openTask(load, 0)
    await writer.write([batchOf(schema, notes(2, 2))])
    expect(await failureCode(writer.write([batchOf(schema, [...notes(9, 9), ...notes(1, 1, 'again')])]))).toBe(
      'rejected',
    )
    await writer.write([batchOf(schema, notes(3, 3))])
    await writer.finish(receiptFor(2))
    await writer.close()
    expect(await bench.storedNotes('keyed')).toEqual(notes(1, 3))
  },
}
