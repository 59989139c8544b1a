import { openEndpoint } from '@penstock/connectors'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { lines, numbers, scratch, SQL_SERVERS, synced, type SqlServer } from './support/databases.ts'

/** Split columns by name: their type, and values that trouble a naive splitter. */
const SHARED_KEYS = {
  with_nulls: ['int', '5, null, 90, null'],
  all_null: ['int', 'null, null, null'],
  all_equal: ['int', '7, 7, 7, 7'],
  above_doubles: ['bigint', '9007199254740992, 9007199254740993, 9007199254740994, 9007199254740995'],
  both_ends: ['bigint', '-9223372036854775808, 0, 1, 9223372036854775807'],
  decimals: ['decimal(40,20)', '1.00000000000000000001, 1.00000000000000000002, 1.00000000000000000003, -1'],
  doubles: ['double precision', '0.1, 0.30000000000000004, 0.3, -1e300, 5e-324'],
  texts: ['varchar(9)', `'a', 'A', 'a ', 'b', 'É', 'e', '', '中', '🚀', 'it''s', null`],
  dates: ['date', `'0001-01-01', '2024-02-29', '2024-03-01', '9999-12-31', null`],
  times: ['time(6)', `'00:00:00.000001', '00:00:00.000002', '23:00:00', null`],
}
const MYSQL_KEYS = {
  unsigned_keys: ['bigint unsigned', '0, 18446744073709551613, 18446744073709551614, 18446744073709551615'],
  zero_dates: ['datetime not null', `0, 0, '2021-00-15', '2021-01-01', '2022-01-01', '2023-01-01'`],
  instants: [
    'timestamp(6) null',
    `0, '1970-01-01 00:00:01', '2024-01-01', '2024-01-01 00:00:00.000001', '2038-01-19', null`,
  ],
  bytes: ['varbinary(3)', `'', x'00', x'0000', x'5c', x'ff'`],
  latin: ['varchar(3) character set latin1', `'Ä', 'z', 'a', 'é', '\\\\'`],
  labels: [`enum('z', 'a', 'm')`, `'z', 'a', 'm'`],
  floats: ['float', '0.1, 0.2, 0.3'],
}
const POSTGRES_KEYS = {
  endless: ['timestamptz', `'-infinity', '0044-03-15 BC', '2024-01-01', '2024-01-01 00:00:00.000001', 'infinity'`],
  not_numbers: ['float8', `'NaN', 'NaN', 'Infinity', '-Infinity', 0, '-0'`],
  floats: ['real', '0.1, 0.2, 0.3, 0.4'],
  numerics: ['numeric', `'NaN', 1.0, 1.00, 2, 3`],
  uuids: ['uuid', 'gen_random_uuid(), gen_random_uuid(), gen_random_uuid(), null'],
  flags: ['boolean', 'true, false, true, null'],
  padded: ['char(3)', `'a', 'a ', 'b', 'c'`],
  lists: ['text[]', `'{a}', '{b}', null`],
  documents: ['json', `'1', '2', '3'`],
}

async function splitsOf(name: SqlServer, setUp: string, count: number) {
  const database = await scratch(name, setUp)
  const endpoint = await openEndpoint(database.connection, {}, { signal: new AbortController().signal, notice() {} })
  onTestFinished(() => endpoint.close())
  const relation = { schema: (await endpoint.catalog.describeTables(['t']))[0]! }
  const opened = await endpoint.source!.open(relation, { count })
  const { splits, snapshot } = opened
  const sizes = async () => {
    const read = splits.map((split) =>
      Array.fromAsync(endpoint.source!.read({ relation, columns: ['id'], split, snapshot })),
    )
    return (await Promise.all(read)).map((batches) => batches.reduce((sum, { length }) => sum + length, 0))
  }
  return { database, opened, sizes }
}

const upTo = (count: number, first = 1) => Array.from({ length: count }, (_, i) => String(first + i))

for (const name of SQL_SERVERS) {
  describeWith([name, 'postgres'], `splits on ${name}`, () => {
    test('hold every row once, whatever the split column holds', async () => {
      const keys = Object.entries({ ...SHARED_KEYS, ...(name === 'postgres' ? POSTGRES_KEYS : MYSQL_KEYS) })
      const setUp = keys.map(([table, [type, values]]) => {
        const rows = values!.split(', ').map((value, id) => `(${id}, ${value})`)
        return `create table ${table} (id int primary key, k ${type}); insert into ${table} values ${rows.join()};`
      })
      const [source, target] = await Promise.all([
        scratch(name, (name === 'postgres' ? '' : `set sql_mode = '';`) + setUp.join('\n')),
        scratch('postgres'),
      ])
      await synced(source, target, {
        source: { tables: keys.map(([table]) => ({ name: table, splitColumn: 'k', splits: 3 })) },
        sink: { tables: keys.map(([table]) => ({ source: table, fields: [{ source: 'id', target: 'id' }] })) },
      })
      expect(
        await lines(target, keys.map(([table]) => `select '${table}', id from ${table} order by id;`).join('')),
      ).toEqual(keys.flatMap(([table, [, values]]) => values!.split(', ').map((_, id) => `${table}|${id}`)))
    })

    test('lose no row at their bounds, with a plain key, a composite key or none', async () => {
      const fill = (table: string) => `insert into ${table} select n - 4, n % 2 from ${numbers(17)};`
      const [source, target] = await Promise.all([
        scratch(
          name,
          `create table plain (id int primary key, part int); create table keyless (id int, part int);
           create table composite (id int, part int, primary key (part, id));
           ${fill('plain')} ${fill('keyless')} ${fill('composite')}`,
        ),
        scratch('postgres'),
      ])
      const tables = ['plain', 'keyless', 'composite']
      for (const splits of [1, 2, 4, 17, 40]) {
        await synced(source, target, {
          source: { tables: tables.map((table) => ({ name: table, splits })) },
          sink: { mode: 'overwrite' },
        })
        const ids = await lines(target, tables.map((table) => `select id from ${table} order by id;`).join(''))
        expect(ids).toEqual(tables.flatMap(() => upTo(17, -3)))
      }
    })

    test('of a query or filter that matches nothing finish with no rows', async () => {
      const [source, target] = await Promise.all([
        scratch(name, 'create table t (id int primary key); insert into t values (1), (2)'),
        scratch('postgres'),
      ])
      const split = { splitColumn: 'id', splits: 4 }
      const tables = [
        { name: 'none', query: 'select * from t where id < -100', ...split },
        { name: 't', filter: 'id < -100', ...split },
      ]
      await synced(source, target, { source: { tables } })
      expect(await lines(target, 'select count(*) from "none"; select count(*) from t')).toEqual(['0', '0'])
    })

    test('follow the rows, not the range of the key', async () => {
      const { opened, sizes } = await splitsOf(
        name,
        `create table t (id bigint primary key); insert into t select n from ${numbers(1000)} order by n;
         insert into t values (9000000000000000001); analyze ${name === 'postgres' ? '' : 'table'} t`,
        10,
      )
      expect(await sizes()).toEqual([...Array(9).fill(101), 92])
      expect(opened.stable).toBe(true)
    })
  })
}

describeWith(['postgres'], 'the splits of a Postgres table', () => {
  test('share one snapshot, so a row that moves meanwhile is read once', async () => {
    const { database, opened, sizes } = await splitsOf(
      'postgres',
      'create table t as select generate_series(1, 5000) as id',
      4,
    )
    await database.sql('update t set id = id where id < 100; delete from t where id > 4000; insert into t values (0)')
    const counts = await sizes()
    expect(counts).toHaveLength(4)
    expect(counts.reduce((sum, count) => sum + count)).toBe(5000)
    expect(opened.stable).toBe(false)
  })
})
