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
