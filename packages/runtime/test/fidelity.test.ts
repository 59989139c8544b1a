// What happens to a whole table when some of its values are unusual. `types.test.ts` has each type's own values.
import { hash } from 'node:crypto'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { failure, lines, MYSQL_FAMILY, scratch, SQL_SERVERS, synced, tableNames } from './support/databases.ts'

for (const name of MYSQL_FAMILY) {
  describeWith([name, 'postgres'], `unusual values, with ${name}`, () => {
    const ZERO_DATES = `set sql_mode = 'ALLOW_INVALID_DATES';
      create table t (id int primary key, d date not null, dt datetime(3) not null, ts timestamp not null default 0, fine date not null);
      insert into t values (1, 0, 0, 0, '2024-01-01'), (2, '2021-00-15', '2021-02-30 10:00:00.5', 0, '2024-01-01'),
        (3, '0009-03-04', '0009-03-04', '2024-06-01 01:00:00', '2024-01-01')`

    test('zero and part-zero dates are kept within MySQL', async () => {
      const [source, target] = await Promise.all([scratch(name, ZERO_DATES), scratch(name)])
      for (const mode of ['append', 'upsert'] as const) {
        const { report } = await synced(source, target, { sink: { mode } })
        expect(report.tables[0]).toMatchObject({ written: 3, zeroDates: 0 })
        expect(await lines(target, 'select d, dt, ts from t order by id')).toEqual([
          '0000-00-00|0000-00-00 00:00:00.000|0000-00-00 00:00:00',
          '2021-00-15|2021-02-30 10:00:00.500|0000-00-00 00:00:00',
          '0009-03-04|0009-03-04 00:00:00.000|2024-06-01 01:00:00',
        ])
      }
    })

    test('elsewhere zero dates become NULL and are counted, and part-zero dates reject their row', async () => {
      const [source, target] = await Promise.all([scratch(name, ZERO_DATES), scratch('postgres')])
      const { report, rejected } = await synced(source, target, { settings: { errorLimit: { rows: 1 } } })
      expect(report.tables[0]).toMatchObject({ read: 3, written: 2, rejected: 1, zeroDates: 3 })
      expect(rejected).toMatchObject([{ table: 't', key: 'id=2', column: 'd', values: { d: '2021-00-15' } }])
      expect(await lines(target, 'select d, dt, ts from t order by id')).toEqual([
        '∅|∅|∅',
        '0009-03-04|0009-03-04 00:00:00|2024-06-01 01:00:00+00',
      ])
      const required = `select column_name from information_schema.columns where table_name = 't' and is_nullable = 'NO'`
      expect((await lines(target, required)).sort()).toEqual(['fine', 'id'])
    })

    test('a NUL character fails the table, naming the row and column, or is set aside under an error limit', async () => {
      const [source, target] = await Promise.all([
        scratch(
          name,
          `create table t (id int primary key, s text);
           insert into t values (1, concat('x', char(0 using utf8mb4), 'y')), (2, 'ok')`,
        ),
        scratch('postgres'),
      ])
      expect(await failure(source, target)).toMatch(/Row id=1 was rejected at column "s": .* NUL character/)
      expect(await tableNames(target)).toEqual([])
      const { rejected } = await synced(source, target, { settings: { errorLimit: { ratio: 0.5 } } })
      expect(rejected).toMatchObject([{ key: 'id=1', values: { s: 'x\0y' } }])
      expect(await lines(target, 'select * from t')).toEqual(['2|ok'])
    })

    test('a TIMESTAMP written in one zone keeps its instant, and a DATETIME its reading, whatever the job’s zone', async () => {
      const [source, target] = await Promise.all([
        scratch(
          name,
          `set time_zone = '+08:00'; create table t (a timestamp null, b datetime);
           insert into t values ('2024-06-01 09:00:00', '2024-06-01 09:00:00')`,
        ),
        scratch('postgres'),
      ])
      for (const timeZone of ['UTC', 'America/New_York']) {
        await synced(source, target, { settings: { timeZone }, sink: { mode: 'overwrite' } })
        expect(await lines(target, 'select * from t')).toEqual(['2024-06-01 01:00:00+00|2024-06-01 09:00:00'])
      }
    })

    test('the row that only the server can find fault with is named, and the others arrive', async () => {
      const rows = `insert into t values (1, 1), (2, -2), (3, 3), (4, 4), (5, 1)`
      const strict = 'create table t (id int primary key, n int unique check (n > 0))'
      for (const [from, into] of [['postgres', name] as const, [name, 'postgres'] as const]) {
        const [source, target] = await Promise.all([
          scratch(from, `create table t (id int primary key, n int); ${rows}`),
          scratch(into, strict),
        ])
        expect(await failure(source, target)).toContain('Row id=2 was rejected')
        expect(await lines(target, 'select * from t')).toEqual([])
        const { rejected } = await synced(source, target, { settings: { errorLimit: { rows: 2 } } })
        expect(rejected.map(({ key }) => key)).toEqual(['id=2', 'id=5'])
        expect(await lines(target, 'select * from t order by id')).toEqual(['1|1', '3|3', '4|4'])
      }
    })

    test('rows around and over 16 MB arrive whole, both ways', async () => {
      // With its key and headers, the first row fills one protocol packet to the byte.
      const sizes = [2 ** 24 - 11, 3, 2 ** 24 + 1_000]
      const rows = sizes.map((size, id) => `(${id}, left(repeat(x'005c0a27ff6162', ${Math.ceil(size / 7)}), ${size}))`)
      const [source, postgres, back] = await Promise.all([
        scratch(name, `create table t (id int primary key, v longblob); insert into t values ${rows.join()}`),
        scratch('postgres'),
        scratch(name),
      ])
      await synced(source, postgres)
      await synced(postgres, back)
      const pattern = Buffer.from('005c0a27ff6162', 'hex')
      const expected = sizes.map((size) => `${size}|${hash('md5', Buffer.alloc(size, pattern))}`)
      for (const copy of [postgres, back]) {
        expect(await lines(copy, 'select length(v), md5(v) from t order by id')).toEqual(expected)
      }
    })

    test('a table of one column keeps its empty strings and NULLs', async () => {
      const [source, target] = await Promise.all([
        scratch('postgres', `create table t (v text); insert into t values (''), (null), (''), ('\\.'), ('')`),
        scratch(name),
      ])
      await synced(source, target)
      expect(await lines(target, 'select v from t order by v')).toEqual(['∅', '', '', '', '\\.'])
    })
  })
}

describeWith(SQL_SERVERS, 'a mapping', () => {
  test.each(SQL_SERVERS)('gives constants and chosen types to a table created on %s', async (name) => {
    const [source, target] = await Promise.all([
      scratch(
        'mariadb',
        `create table t (id int primary key, amount double, unused int); insert into t values (1, 1.255, 0), (2, null, 0)`,
      ),
      scratch(name),
    ])
    const mapped = (...more: { target: string; constant: string | null; type?: string }[]) => ({
      sink: {
        tables: [
          {
            source: 't',
            name: 'mapped',
            fields: [
              { source: 'id', target: 'key', type: 'varchar(5)' },
              { source: 'amount', target: 'amount', type: 'decimal(4,2)', round: true },
              ...more,
            ],
          },
        ],
      },
    })
    expect(await failure(source, target, mapped({ target: 'c', constant: 'x', type: 'int' }))).toContain(
      'The constant for "c" does not fit',
    )
    for (const type of ['nonsense', 'int); drop table t; --', 'int default 5', 'int, extra int']) {
      expect(await failure(source, target, mapped({ target: 'c', constant: '1', type }))).toMatch(/is not a \w+ type/)
    }
    expect(await tableNames(target)).toEqual([])
    await synced(
      source,
      target,
      mapped(
        { target: 'origin', constant: `it's \\ 中` },
        { target: 'day', constant: '2024-02-29', type: 'date' },
        { target: 'nothing', constant: null },
      ),
    )
    expect(await lines(target, 'select * from mapped order by 1')).toEqual([
      "1|1.26|it's \\ 中|2024-02-29|∅",
      "2|∅|it's \\ 中|2024-02-29|∅",
    ])
  })
})
