import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { failure, lines, scratch, SQL_SERVERS, synced, tableNames, type SqlServer } from './support/databases.ts'

type Tables = Readonly<Record<string, string>>

/** Tables of `(id, up)`, each with the given rows. */
const tablesOf = (tables: Tables) =>
  Object.entries(tables)
    .map(
      ([table, rows]) =>
        `create table ${table} (id int primary key, up int); ${rows && `insert into ${table} values ${rows};`}`,
    )
    .join('\n')

/** `parents` says which table each one's `up` refers to. */
async function databases(name: SqlServer, from: Tables, into: Tables, parents: Tables) {
  const keys = Object.entries(parents).map(
    ([child, parent]) => `alter table ${child} add foreign key (up) references ${parent} (id) on delete cascade;`,
  )
  const [source, target] = await Promise.all([
    scratch('mariadb', tablesOf(from)),
    scratch(name, tablesOf(into) + keys.join('')),
  ])
  const stored = async () => {
    const selects = Object.keys(into).map((table) => `select '${table}', id, up from ${table} order by id;`)
    return (await lines(target, selects.join(''))).join(' ')
  }
  return { source, target, stored }
}

for (const name of SQL_SERVERS) {
  describeWith([name, 'mariadb'], `foreign keys in a target on ${name}`, () => {
    test('are followed, parents first, in every mode', async () => {
      const { source, target, stored } = await databases(
        name,
        { a: '(1, 2)', b: '(2, 3)', c: '(3, null)' },
        { a: '', b: '', c: '' },
        { a: 'b', b: 'c' },
      )
      await synced(source, target)
      expect(await stored()).toBe('a|1|2 b|2|3 c|3|∅')
      await source.sql('update a set up = 4; insert into b values (4, 5); insert into c values (5, null)')
      await synced(source, target, { sink: { mode: 'upsert' } })
      expect(await stored()).toBe('a|1|4 b|2|3 b|4|5 c|3|∅ c|5|∅')
      await source.sql('delete from b where id = 2; delete from c where id = 3')
      await synced(source, target, { sink: { mode: 'overwrite' } })
      expect(await stored()).toBe('a|1|4 b|4|5 c|5|∅')
    })

    test('may lead to a later row of the same table, or round a cycle', async () => {
      const { source, target, stored } = await databases(
        name,
        { self: '(1, 3), (2, 2), (3, null)', hen: '(1, 2)', egg: '(2, 1)' },
        { self: '', hen: '', egg: '' },
        { self: 'self', hen: 'egg', egg: 'hen' },
      )
      const split = { allTables: true, tables: [{ name: 'self', splits: 3 }] }
      for (const mode of ['append', 'upsert', 'overwrite'] as const) {
        await synced(source, target, { sink: { mode }, source: mode === 'upsert' ? split : undefined })
        expect(await stored()).toBe('self|1|3 self|2|2 self|3|∅ hen|1|2 egg|2|1')
      }
    })

    test('are never left broken', async () => {
      const { source, target, stored } = await databases(
        name,
        { self: '(1, 9)', hen: '(1, 2)', egg: '(2, 9)', child: '(1, 9)' },
        { self: '(5, 5)', hen: '(5, null)', egg: '(6, 5)', child: '(5, 7)', parent: '(7, null)' },
        { self: 'self', hen: 'egg', egg: 'hen', child: 'parent' },
      )
      for (const mode of ['append', 'upsert', 'overwrite'] as const) {
        const errors = (await failure(source, target, { sink: { mode } })).split('\n')
        expect(errors).toEqual(Array(4).fill(expect.stringMatching(/foreign key/)))
        expect(await stored()).toBe('self|5|5 hen|5|∅ egg|6|5 child|5|7 parent|7|∅')
      }
      expect(await tableNames(target)).toEqual(['child', 'egg', 'hen', 'parent', 'self'])
    })

    test('let a parent be overwritten alone only if it keeps the rows that are referred to', async () => {
      const { source, target, stored } = await databases(
        name,
        { top: '(1, 8), (3, 8)', middle: '(10, 1), (30, 3)' },
        { top: '(1, 0), (2, 0)', middle: '(10, 2), (20, 2)', bottom: '(100, 10)' },
        { middle: 'top', bottom: 'middle' },
      )
      const overwrite = (...tables: string[]) => ({
        source: { tables: tables.map((table) => ({ name: table })) },
        sink: { mode: 'overwrite' as const },
      })
      expect(await failure(source, target, overwrite('top'))).toContain('rows that "middle" refers to')
      expect(await stored()).toBe('top|1|0 top|2|0 middle|10|2 middle|20|2 bottom|100|10')
      await synced(source, target, overwrite('top', 'middle'))
      expect(await stored()).toBe('top|1|8 top|3|8 middle|10|1 middle|30|3 bottom|100|10')
      await source.sql('delete from middle where id = 30')
      await synced(source, target, overwrite('middle'))
      expect(await stored()).toBe('top|1|8 top|3|8 middle|10|1 bottom|100|10')
    })
  })
}
