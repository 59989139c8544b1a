import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { columnTypes, lines, MYSQL_FAMILY, scratch, SQL_SERVERS, synced, tableNames } from './support/databases.ts'

for (const name of SQL_SERVERS) {
  describeWith([name, 'postgres'], `tables created on ${name}`, () => {
    const quoted = (sql: string) => (name === 'postgres' ? sql : sql.replaceAll('"', '`'))

    test('keep reserved, upper-case and odd names, through splits and upserts', async () => {
      const [source, target, back] = await Promise.all([
        scratch(
          'postgres',
          `create table "Order" ("select" int primary key, "UserID" int, "2nd" int, "a b" int, "数量" int, "x.y?:z" int, "__proto__" int);
           insert into "Order" values (1, 2, 3, 4, 5, 6, 7), (2, 3, 4, 5, 6, 7, 8)`,
        ),
        scratch(name),
        scratch('postgres'),
      ])
      const options = {
        source: { tables: [{ name: 'Order', splitColumn: 'a b', splits: 2 }] },
        sink: { mode: 'upsert' as const },
      }
      await synced(source, target, options)
      await source.sql('update "Order" set "数量" = 0')
      await synced(source, target, options)
      await synced(target, back, options)
      const select = 'select "select", "UserID", "2nd", "a b", "数量", "x.y?:z", "__proto__" from "Order" order by 1'
      expect(await lines(target, quoted(select))).toEqual(['1|2|3|4|0|6|7', '2|3|4|5|0|7|8'])
      expect(await lines(back, select)).toEqual(['1|2|3|4|0|6|7', '2|3|4|5|0|7|8'])
    })

    test('keep column order, nullability, key order and comments', async () => {
      const [source, target] = await Promise.all([
        scratch(
          'postgres',
          `create table t (z int, gone int, a text, m int not null, u varchar(9) unique, primary key (a, z));
           alter table t drop gone; comment on table t is 'it''s \\ 表'; comment on column t.m is '字段';
           insert into t values (1, 'a', 0, 'u'), (1, 'A', 0, 'U'), (1, 'a ', 0, 'u '), (1, 'á', 0, null)`,
        ),
        scratch(name),
      ])
      await synced(source, target)
      const inTable = `table_name = 't' and table_schema in ('public', '${target.database}') order by ordinal_position`
      expect(
        await lines(target, `select column_name, is_nullable from information_schema.columns where ${inTable}`),
      ).toEqual(['z|NO', 'a|NO', 'm|NO', 'u|YES'])
      const keyColumns = `select column_name from information_schema.key_column_usage where constraint_name in ('PRIMARY', 't_pkey')`
      expect(await lines(target, `${keyColumns} and ${inTable}`)).toEqual(['a', 'z'])
      const comments =
        name === 'postgres'
          ? `select obj_description('t'::regclass), col_description('t'::regclass, 3)`
          : `select table_comment, column_comment from information_schema.tables join information_schema.columns
             using (table_schema, table_name) where table_schema = database() and column_name = 'm'`
      expect(await lines(target, comments)).toEqual(["it's \\ 表|字段"])
      // Keys that differ only by case, accent or a trailing space stay apart.
      expect((await lines(target, 'select a from t')).sort()).toEqual(['A', 'a', 'a ', 'á'])
      await expect(target.sql(`insert into t values (2, 'b', 0, 'u')`)).rejects.toThrow(/duplicate/i)
    })

    test('take 400 columns, of any width', async () => {
      const types = ['varchar(60)', 'varchar(1000)', 'numeric(20,2)', 'text']
      const values = Array.from({ length: 400 }, (_, i) => (i % 7 === 0 ? null : `${i}.25`))
      const [source, target, back] = await Promise.all([
        scratch(
          'postgres',
          `create table wide (${values.map((_, i) => `c${i} ${types[i % 4]}`).join()});
           insert into wide values (${values.map((value) => value ?? 'null').join()})`,
        ),
        scratch(name),
        scratch('postgres'),
      ])
      await synced(source, target)
      await synced(target, back)
      expect(await target.sql('select * from wide')).toEqual([values])
      expect(await back.sql('select * from wide')).toEqual([values])
    })

    test('hold the values of generated and identity columns, which an existing table works out or takes', async () => {
      const table = (id: string) =>
        `create table t (id int ${id} primary key, n int, twice int generated always as (n * 2) stored);`
      const identity = table(name === 'postgres' ? 'generated always as identity' : 'auto_increment')
      const [source, created, existing] = await Promise.all([
        scratch(name, `${table('')} insert into t (id, n) values (0, 1), (7, 2)`),
        scratch(name),
        scratch(name, identity),
      ])
      await synced(source, created)
      expect(await lines(created, 'select * from t order by id')).toEqual(['0|1|2', '7|2|4'])
      for (const mode of ['append', 'upsert', 'overwrite'] as const) {
        await synced(source, existing, { sink: { mode } })
        expect(await lines(existing, 'select * from t order by id')).toEqual(['0|1|2', '7|2|4'])
      }
    })
  })
}

for (const name of MYSQL_FAMILY) {
  describeWith([name, 'postgres'], `tables created between ${name} and Postgres`, () => {
    test('get distinct, stable names where Postgres would cut them', async () => {
      const [long, columns] = ['a'.repeat(63), ['甲', '乙'].map((end) => '列'.repeat(21) + end)]
      const table = (n: number) => `create table ${long}${n} (${columns[0]} int primary key, ${columns[1]} int unique);
        insert into ${long}${n} values (${n}, ${n}0);`
      const [source, target] = await Promise.all([scratch(name, table(1) + table(2)), scratch('postgres')])
      const { log } = await synced(source, target)
      const { report } = await synced(source, target, { sink: { mode: 'upsert' } })
      const targets = report.tables.map((each) => each.target)
      expect(await tableNames(target)).toEqual(targets.toSorted())
      expect(await lines(target, targets.map((each) => `select * from ${each};`).join(''))).toEqual(['1|10', '2|20'])
      expect(log.join('\n')).toContain(`Column "${columns[1]}" becomes "列`)
    })

    test('get other names for the columns that the target refuses', async () => {
      const [mysql, postgres] = await Promise.all([
        scratch(name, 'create table box (xmin int, xmax int); insert into box values (1, 2)'),
        scratch(
          'postgres',
          'create table odd (a int, "A" int, "🚀" int, "end " int); insert into odd values (1, 2, 3, 4)',
        ),
      ])
      await synced(postgres, mysql, { source: { tables: [{ name: 'odd' }] } })
      expect(await lines(mysql, 'select * from odd')).toEqual(['1|2|3|4'])
      await synced(mysql, postgres, { source: { tables: [{ name: 'box' }] } })
      expect(await lines(postgres, 'select * from box')).toEqual(['1|2'])
    })

    test('leave defaults out with a notice, and NULLs stay NULL', async () => {
      const table = `create table t (id int, a datetime null default current_timestamp, s varchar(20) default 'it''s',
        ts timestamp null default current_timestamp);`
      const [source, postgres, existing] = await Promise.all([
        scratch(name, `${table} insert into t values (1, null, null, null)`),
        scratch('postgres'),
        scratch(name, table),
      ])
      const { log } = await synced(source, postgres)
      expect(log.join('\n')).toMatch(/Defaults.* are not copied/)
      await synced(postgres, existing)
      for (const copy of [postgres, existing]) expect(await lines(copy, 'select * from t')).toEqual(['1|∅|∅|∅'])
    })

    test('take keys of any type', async () => {
      const keys = {
        bytea: '\\x01',
        numeric: '1.50',
        jsonb: '[1]',
        'int[]': '{1}',
        interval: '1 day',
        'varchar(2000)': 'k',
      }
      const [source, target] = await Promise.all([
        scratch(
          'postgres',
          Object.entries(keys)
            .map(
              ([type, value], i) =>
                `create table t${i} (k ${type} primary key, u ${type} unique); insert into t${i} values ('${value}', '${value}');`,
            )
            .join(''),
        ),
        scratch(name),
      ])
      await synced(source, target)
      await synced(source, target, { sink: { mode: 'upsert' } })
      const selects = Object.keys(keys).map((_, i) => `select k from t${i};`)
      expect(await lines(target, selects.join(''))).toEqual(['0x01', '1.50', '[1]', '[1]', '1 day', 'k'])
    })

    test('hold each row of a partitioned or inherited table once', async () => {
      const layout = `create table parts (id int primary key) partition by range (id);
        create table low partition of parts for values from (0) to (10); create table high partition of parts default;
        create table base (id int); create table heir (more int) inherits (base);`
      const [source, mysql, back] = await Promise.all([
        scratch(
          'postgres',
          `${layout} insert into parts values (1), (2), (11); insert into base values (1); insert into heir values (2, 3)`,
        ),
        scratch(name),
        scratch('postgres', `${layout} insert into parts values (5); insert into heir values (9, 9)`),
      ])
      await synced(source, mysql, { source: { allTables: true, tables: [{ name: 'parts', splits: 2 }] } })
      expect(await tableNames(mysql)).toEqual(['base', 'heir', 'parts'])
      expect(await lines(mysql, 'select * from parts order by id; select * from base; select * from heir')).toEqual([
        '1',
        '2',
        '11',
        '1',
        '2|3',
      ])
      await mysql.sql('alter table parts partition by hash (id) partitions 2')
      await synced(mysql, back, {
        source: { tables: [{ name: 'parts' }, { name: 'base' }] },
        sink: { mode: 'overwrite' },
      })
      expect(
        await lines(back, 'select * from low order by id; select * from high; select * from base order by id'),
      ).toEqual(['1', '2', '11', '1', '9'])
    })

    test('give the expressions of a view types that hold them', async () => {
      const expressions = {
        'sum(n)': '2147483648',
        'avg(n)': '1073741824.0000',
        'count(*)': '2',
        'max(n) * -1': '-2147483647',
        'max(u)': '255',
        'max(u) + 0.5': '255.5',
        'max(b + 0)': '5',
        'min(d)': '2024-02-29',
        'min(d) + interval 1 hour': '2024-02-29 01:00:00',
        'min(ts)': '2024-06-01 01:00:00.5+00',
        'timediff(min(d) + interval 30 hour, min(d) + interval 0 hour)': '30:00:00',
        'group_concat(s order by s)': 'a,中',
        'max(n) / 3e0': '715827882.3333334',
        'max(n) > 0': '1',
        'max(y)': '2024',
        'year(min(d))': '2024',
        null: null,
        "json_object('a', max(u))": '{"a": 255}',
      }
      const select = `select ${Object.keys(expressions)
        .map((sql, i) => `${sql} as c${i}`)
        .join()} from t`
      const [source, target] = await Promise.all([
        scratch(
          name,
          `create table t (n int, u tinyint unsigned, b bit(3), d date, ts timestamp(1) null, s enum('a', '中'), y year);
           insert into t values (1, 255, 5, '2024-02-29', '2024-06-01 01:00:00.5', 'a', 2024), (2147483647, 0, 0, null, null, '中', null);
           create view summary as ${select}; create view plain as select distinct * from t where n = 1`,
        ),
        scratch('postgres'),
      ])
      await synced(source, target, {
        source: { tables: [{ name: 'summary' }, { name: 'plain' }, { name: 'asked', query: select }] },
      })
      for (const table of ['summary', 'asked']) {
        expect(await target.sql(`select * from ${table}`)).toEqual([Object.values(expressions)])
      }
      expect(await lines(target, 'select * from plain')).toEqual([
        '1|255|101|2024-02-29|2024-06-01 01:00:00.5+00|a|2024',
      ])
      expect(await columnTypes(target)).toContainEqual(['plain', 'ts', 'timestamp with time zone'])
    })
  })
}
