import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch } from '../support/databases.ts'
import { graph, sink, source, step } from './support.ts'

const steps = {
  cast: step('cast', {
    columns: [
      { column: 'id', type: 'uint64' },
      { column: 'n', type: 'int8' },
    ],
  }),
  compute: step('compute', {
    columns: [
      { name: 'third', expression: 'price / 3' },
      { name: 'long_text', expression: "rpad('', 10000, 'é') || code" },
      { name: 'later', expression: 'seen + interval 1 microsecond' },
    ],
  }),
}
const copy = (from: Awaited<ReturnType<typeof scratch>>, to: typeof from) =>
  graph({ from: source(from, ['t']), ...steps, to: sink(to) }, ['from > cast > compute > to']).ok()
const ROW = `insert into t values (9007199254740993, 'ab', 10.00, '2024-01-01 00:00:00', 7)`
const VALUES = 'select id, third, char_length(long_text), later from t'
const WRITTEN = [['9007199254740993', '3.333333333333', '10002', '2024-01-01 00:00:00.000001']]

describeWith(['mariadb', 'postgres'], 'a table that is created behind transforms', () => {
  test('in MySQL has the untouched columns as they were, and its own types for the rest', async () => {
    const columns = 'id bigint primary key, code char(2) charset latin1, price decimal(6,2), seen datetime, n int'
    const [from, to] = [await scratch('mariadb', `create table t (${columns}); ${ROW}`), await scratch('mariadb')]
    await copy(from, to)
    const described = `select column_name, column_type, character_set_name, column_key from information_schema.columns
      where table_schema = database() and table_name = 't' order by ordinal_position`
    expect(await lines(to, described)).toMatchInlineSnapshot(`
      [
        "id|bigint(20) unsigned|∅|PRI",
        "code|char(2)|latin1|",
        "price|decimal(6,2)|∅|",
        "seen|datetime|∅|",
        "n|tinyint(4)|∅|",
        "third|decimal(29,12)|∅|",
        "long_text|longtext|utf8mb4|",
        "later|datetime(6)|∅|",
      ]
    `)
    expect(await to.sql(VALUES)).toEqual(WRITTEN)
  })

  test('in Postgres too', async () => {
    const columns = 'id bigint primary key, code char(2), price numeric, seen timestamp(0), n int'
    const [from, to] = [await scratch('postgres', `create table t (${columns}); ${ROW}`), await scratch('postgres')]
    await copy(from, to)
    const described = `select attname, format_type(atttypid, atttypmod) from pg_attribute
      where attrelid = 't'::regclass and attnum > 0 order by attnum`
    expect(await lines(to, described)).toMatchInlineSnapshot(`
      [
        "id|numeric(20,0)",
        "code|character(2)",
        "price|numeric",
        "seen|timestamp(0) without time zone",
        "n|smallint",
        "third|numeric(38,12)",
        "long_text|text",
        "later|timestamp without time zone",
      ]
    `)
    expect(await to.sql(VALUES)).toEqual(WRITTEN)
  })
})
