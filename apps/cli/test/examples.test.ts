import { join } from 'node:path'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch } from './support/databases.ts'
import { expectExit, Penstock } from './support/penstock.ts'

const ORDERS = `create table orders (id int primary key, customer int, total decimal(8,2), status text, updated_at datetime);
  insert into orders values (1, 7, 1.50, 'paid', '2024-01-01'), (2, 7, 2.25, 'draft', '2024-02-01')`

describeWith(['mariadb', 'postgres'], 'the manual’s commands', () => {
  test('the example job file runs, twice', async () => {
    const [shop, warehouse] = [await scratch('mariadb', ORDERS), await scratch('postgres')]
    const penstock = new Penstock()
    const example = join(import.meta.dirname, '../../../examples/shop.yaml')
    for (const day of ['2024-01-30', '2024-01-31']) {
      expectExit(
        await penstock.run(['run', example, '-i', `day=${day}`], { SHOP_URL: shop.url, WAREHOUSE_URL: warehouse.url }),
        0,
      )
    }
    expect(await lines(warehouse, 'select id, status from ods_orders')).toEqual(['1|paid'])
    expect(await lines(warehouse, 'select * from ods_spending')).toEqual(['7|3.75|2024-01-31'])
  })

  test('a later run keeps the first one’s time zone, and follows a widening whatever tables it names', async () => {
    const from = await scratch(
      'postgres',
      `create table t (v varchar(2), at timestamptz); insert into t values ('a', '2024-01-01 00:00+00');
                                            create table u (at date)`,
    )
    const to = await scratch('mariadb')
    const penstock = new Penstock()
    const sync = (TZ: string, ...flags: string[]) =>
      penstock.run(['sync', '--from', from.url, '--to', to.url, '--cursor', 'at', ...flags], { TZ })
    expectExit(await sync('Asia/Shanghai', '--tables', 't'), 0)
    await from.sql(`alter table t alter v type varchar(9); insert into t values ('wider', '2024-01-01 00:01+00')`)
    expect((await sync('UTC', '--dry-run')).stdout).toContain('is widened to varchar(9)')
    expectExit(await sync('UTC'), 0)
    expect(await lines(to, `select v, date_format(at, '%H:%i') from t order by at`)).toEqual(['a|08:00', 'wider|08:01'])
  })

  test('a run with other inputs does not resume a failed one', async () => {
    const from = await scratch('mariadb', `${ORDERS}; create table bad (v text); insert into bad values ('long')`)
    const to = await scratch('postgres', 'create table bad (v varchar(1))')
    const penstock = new Penstock()
    const file = penstock.file(
      'job.yaml',
      `connections: {a: "${from.url}", b: "${to.url}"}
nodes:
  - {id: a, kind: source, connection: a, tables: [{name: orders, filter: id = 1}, {name: bad}]}
  - {id: b, kind: sink, connection: b, tables: [{source: orders, fields: [{constant: "\${day}", target: day}]}]}`,
    )
    for (const day of ['mon', 'tue', 'mon']) expectExit(await penstock.run(['run', file, '-i', `day=${day}`]), 1)
    expect(await lines(to, 'select day from orders order by day')).toEqual(['mon', 'tue'])
  })

  test('--to - prints exact JSON Lines', async () => {
    const shop = await scratch(
      'postgres',
      `create table t (n int8, d numeric, "a""b" text, j json, list date[], b bytea);
       insert into t values (9007199254740993, 'NaN', E'x\\ny', E'{"k":\\n1.10}', '{2024-01-01,NULL}', 'hi'), (null, 1.50, '', 'null', null, null)`,
    )
    const { code, stdout } = await new Penstock().sync(shop.url, '-')
    expect([code, ...stdout.split('\n')]).toEqual([
      0,
      String.raw`{"n":9007199254740993,"d":"NaN","a\"b":"x\ny","j":{"k": 1.10},"list":["2024-01-01",null],"b":"\\x6869"}`,
      String.raw`{"n":null,"d":1.50,"a\"b":"","j":null,"list":null,"b":null}`,
      '',
    ])
  })

  test('sync by a cursor, reload, verify and repair', async () => {
    const [shop, warehouse] = [await scratch('mariadb', ORDERS), await scratch('postgres')]
    const penstock = new Penstock()
    const sync = (...flags: string[]) => penstock.sync(shop.url, warehouse.url, '--cursor', 'updated_at', ...flags)
    const verify = (...flags: string[]) => penstock.run(['verify', '--from', shop.url, '--to', warehouse.url, ...flags])
    const ids = () => lines(warehouse, 'select id from orders order by id')
    expectExit(await sync(), 0)
    await shop.sql(`insert into orders (id, updated_at) values (3, '2024-02-01'), (4, '2023-01-01'), (5, '2022-01-01');
                    delete from orders where id = 1`)
    expectExit(await sync(), 0, /reading from 2024-01-31 23:50:00/)
    expectExit(await sync('--reload', '2023-01-01..'), 0)
    expect(await ids()).toEqual(['1', '2', '3', '4'])

    const { code, stdout } = await verify('--json')
    expect([code, JSON.parse(stdout).tables[0].verification]).toMatchObject([1, { missing: 1, extra: 1 }])
    expectExit(await verify('--repair'), 1, /--delete-extras/)
    expectExit(await verify('--repair', '--delete-extras'), 0)
    expect(await ids()).toEqual(['2', '3', '4', '5'])
    expectExit(await verify(), 0, /all equal/)

    expectExit(await verify('--delete-extras'), 2, /needs --repair/)
    expectExit(await sync('--mode', 'overwrite'), 2, /must keep its target/)
    expectExit(await sync('--reset', '--adopt'), 2, /Choose one/)
  })
})
