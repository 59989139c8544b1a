import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { folderWith } from '../files/support.ts'
import { lines, numbers, scratch, tableNames } from '../support/databases.ts'
import { compute, graph, sink, source, step } from './support.ts'

const SHOP = `create table orders (id bigint primary key, customer int, total decimal(12,2));
  insert into orders values (1, 1, 10.50), (2, 2, -1), (9007199254740993, 1, 0.01), (4, null, 7);
  create table customers (id int primary key, name varchar(20)); insert into customers values (1, '甲'), (2, 'b')`
const own = async (database) => (await tableNames(database)).filter((name) => !name.startsWith('_penstock'))

describeWith(['mariadb', 'postgres'], 'a graph', () => {
  test('reads a source once for several targets, even one after another', async () => {
    // Each reading of this view would give other values.
    const from = await scratch(
      'postgres',
      `create view v as select n as id, gen_random_uuid() as u, repeat('x', 200) as pad from ${numbers(30_000)}`,
    )
    const [a, b] = [await scratch('postgres'), await scratch('mariadb')]
    const job = graph({ from: source(from, ['v']), a: sink(a), b: sink(b) }, ['from > a', 'from > b'], {
      settings: { parallelism: 1 },
    })
    const { counts, report } = await job.ok()
    expect(counts).toEqual({ from: 30_000 })
    expect(report.tables.map(({ sink, written }) => [sink, written])).toEqual([
      ['a', 30_000],
      ['b', 30_000],
    ])
    expect(await lines(b, 'select id, u from v order by id')).toEqual(await lines(a, 'select id, u from v order by id'))
  })

  test('a repair of one target leaves the others as they are', async () => {
    const from = await scratch('postgres', 'create table t (id int primary key); insert into t values (1)')
    const stray = 'create table t (id int primary key); insert into t values (9)'
    const [a, b] = [await scratch('postgres', stray), await scratch('postgres', stray)]
    const job = graph({ from: source(from, ['t']), a: sink(a), b: sink(b) }, ['from > a', 'from > b'])
    await job.ok({ kind: 'verify', sinks: ['b'], repair: true, deleteExtras: true })
    expect([await lines(a, 'select id from t'), await lines(b, 'select id from t')]).toEqual([['9'], ['1']])
    const { report } = await job.run({ kind: 'verify', sinks: ['b', 'c'] })
    expect(report.error?.message.en).toContain('no target called')
  })

  test('a target that fails leaves the others whole', async () => {
    const from = await scratch(
      'mariadb',
      `create table t as select n as id, repeat('x', 200) as pad from ${numbers(30_000)}`,
    )
    const [a, b] = [
      await scratch('postgres', 'create table t (id smallint check (id < 5), pad text)'),
      await scratch('postgres'),
    ]
    const { report } = await graph({ from: source(from, ['t']), a: sink(a), b: sink(b) }, [
      'from > a',
      'from > b',
    ]).run()
    expect(report.tables.map(({ status }) => status)).toEqual(['failed', 'done'])
    expect(await lines(a, 'select count(*) from t')).toEqual(['0'])
    expect(await lines(b, 'select count(distinct id), sum(id) from t')).toEqual(['30000|450015000'])
  })

  test('joins, validates and fans out, with a count at every port and one value for all targets', async () => {
    const [from, a, b] = [await scratch('mariadb', SHOP), await scratch('postgres'), await scratch('postgres')]
    const { counts } = await graph(
      {
        orders: source(from, ['orders']),
        people: source(from, ['customers']),
        join: step('join', { type: 'inner', on: [{ left: 'customer', right: 'id' }] }),
        mark: compute('mark', 'uuid()'),
        check: step('validate', { rules: [{ condition: 'total >= 0', message: 'negative' }] }),
        a: sink(a),
        b: sink(b),
      },
      ['orders > join:left > mark > check > a', 'people > join:right', 'check > b', 'check.failed > b'],
    ).ok()
    expect(counts).toEqual({ orders: 4, people: 2, join: 3, mark: 3, check: 2, 'check.failed': 1 })
    expect(await lines(a, 'select id, total, name from orders order by id')).toEqual([
      '1|10.50|甲',
      '9007199254740993|0.01|甲',
    ])
    expect(await lines(b, 'select * from orders order by id')).toEqual(
      await lines(a, 'select * from orders order by id'),
    )
    expect(await lines(b, 'select id, _error from orders_failed')).toEqual(['2|negative'])
  })

  test('joins a table to itself', async () => {
    const [from, to] = [await scratch('mariadb', SHOP), await scratch('postgres')]
    const join = step('join', {
      type: 'inner',
      on: [{ left: 'customer', right: 'id' }],
      columns: ['total'],
      prefix: 'other_',
    })
    const { counts } = await graph({ from: source(from, ['orders']), join, to: sink(to) }, [
      'from > join:left > to',
      'from > join:right',
    ]).ok()
    expect(counts).toEqual({ from: 4, join: 3 })
    expect(await lines(to, 'select id, other_total from orders order by id')).toEqual([
      '1|10.50',
      '2|-1.00',
      '9007199254740993|10.50',
    ])
  })

  test('applies a step to some tables, and renames, filters and merges them', async () => {
    const from = await scratch(
      'mariadb',
      `${SHOP}; create table log_1 as select 1 as n; create table log_2 as select 2 as n; create table junk (n int)`,
    )
    const to = await scratch('postgres')
    await graph(
      {
        from: source(from, [], { allTables: true }),
        keep: step('table-filter', { exclude: ['j*'] }),
        positive: step('filter', { condition: 'total > 1' }, { only: ['orders'] }),
        merge: step('table-merge', { include: ['log_?'], name: 'log', originColumn: 'origin' }),
        rename: step('table-rename', { prefix: 'ods_', names: [{ table: 'customers', as: 'people' }] }),
        to: sink(to),
      },
      ['from > keep > positive > merge > rename > to'],
    ).ok()
    expect(await own(to)).toEqual(['ods_log', 'ods_orders', 'people'])
    expect(await lines(to, 'select id from ods_orders order by id')).toEqual(['1', '4'])
    expect(await lines(to, 'select n, origin from ods_log order by n')).toEqual(['1|log_1', '2|log_2'])
    expect(await lines(to, 'select name from people order by id')).toEqual(['甲', 'b'])
  })

  test('a step for a table that is not there stops the run, so that nothing passes unmasked', async () => {
    const [from, to] = [await scratch('mariadb', SHOP), await scratch('postgres')]
    await from.sql('create table staff like customers')
    for (const only of [['custmers'], ['staff', 'custmers']]) {
      const mask = step('mask', { columns: [{ column: 'name' }] }, { only })
      const { errors } = await graph({ from: source(from, ['customers', 'staff']), mask, to: sink(to) }, [
        'from > mask > to',
      ]).run()
      expect(errors).toEqual(['"mask" applies to custmers, and no such table reaches it.'])
    }
    expect(await own(to)).toEqual([])
  })

  test('a mapping made before a table was renamed is not passed over', async () => {
    const [from, to] = [await scratch('mariadb', SHOP), await scratch('postgres')]
    const mappedAs = (name: string) =>
      graph(
        {
          from: source(from, ['customers']),
          rename: step('table-rename', { prefix: 'new_' }),
          to: sink(to, { tables: [{ source: name, fields: [{ source: 'id', target: 'id' }] }] }),
        },
        ['from > rename > to'],
      )
    expect((await mappedAs('customers').run()).errors).toEqual([
      'new_customers: The target has settings for "customers", which now arrives as "new_customers".',
    ])
    await mappedAs('new_customers').ok()
    expect(await lines(to, 'select * from new_customers order by id')).toEqual(['1', '2'])
  })

  test('shards stay apart through a filter, and become one table for an aggregate', async () => {
    const from = await scratch(
      'mariadb',
      'create table t_1 (id int primary key); create table t_2 like t_1; insert into t_1 values (1), (2); insert into t_2 values (1), (3)',
    )
    const [a, b] = [await scratch('postgres'), await scratch('postgres')]
    await graph(
      {
        from: source(from, [{ name: 't', pattern: 't_*' }], { shardName: 'db' }),
        odd: step('filter', { condition: 'id % 2 = 1' }),
        sum: step('aggregate', { groupBy: ['_shard'], measures: [{ function: 'sum', column: 'id', as: 'total' }] }),
        a: sink(a),
        b: sink(b),
      },
      ['from > odd > a', 'odd > sum > b'],
    ).ok()
    expect(await lines(a, 'select _shard, id from t order by 1, 2')).toEqual(['db.t_1|1', 'db.t_2|1', 'db.t_2|3'])
    expect(await lines(b, 'select _shard, total from t order by 1')).toEqual(['db.t_1|1', 'db.t_2|4'])
  })

  test('refuses two tables of one name, and a target that a join also reads', async () => {
    const [from, to] = [await scratch('mariadb', SHOP), await scratch('postgres')]
    const twice = await graph({ from: source(from, ['orders']), same: step('select'), to: sink(to) }, [
      'from > to',
      'from > same > to',
    ]).run()
    expect(twice.errors).toEqual(Array(2).fill('orders: orders, orders would all be written to "orders".'))
    const { errors } = await graph(
      {
        orders: source(from, ['orders']),
        people: source(from, ['customers']),
        join: step('join', { on: [{ left: 'customer', right: 'id' }] }),
        back: sink(from, { mode: 'overwrite', tables: [{ source: 'orders', name: 'customers' }] }),
      },
      ['orders > join:left > back', 'people > join:right'],
    ).run()
    expect(errors).toEqual(['orders: "customers" is both a source and a target of this job.'])
  })

  test('rows that a file or a step loses are rejected, and count against the limit', async () => {
    const folder = await folderWith({ 't.csv': 'id,n\n1,5\n2,x\n3,6,ragged\n4,7\n5,8\n6,9\n' })
    const to = await scratch('postgres')
    const nodes = {
      from: source(folder, [], { allTables: true }),
      cast: step('cast', { columns: [{ column: 'n', type: 'int32' }] }),
      few: step('filter', { condition: 'n < 8' }),
      to: sink(to),
    }
    const failed = await graph(nodes, ['from > cast > few > to']).run()
    expect(failed.report.status).toBe('failed')
    expect(await own(to)).toEqual([])
    const { rejected, ports } = await graph(nodes, ['from > cast > few > to'], {
      settings: { errorLimit: { rows: 2 } },
    }).ok()
    expect(await lines(to, 'select id, n from t order by id')).toEqual(['1|5', '4|7'])
    expect(rejected).toHaveLength(2)
    expect(rejected.find(({ column }) => column === 'n')?.values).toMatchObject({ id: '2', n: 'x' })
    expect(ports.map(({ node, rejected: count }) => [node, count])).toEqual([
      ['from', 1],
      ['cast', 1],
      ['few', 0],
    ])
  })

  test('the error limit ends a read in which every row fails', async () => {
    const [from, to] = [
      await scratch('postgres', `create view t as select generate_series(1, 2000000000) as id, 'x' as n`),
      await scratch('postgres'),
    ]
    const cast = step('cast', { columns: [{ column: 'n', type: 'int32' }] })
    const { errors } = await graph({ from: source(from, ['t']), cast, to: sink(to) }, ['from > cast > to']).run()
    expect(errors).toEqual([expect.stringContaining('rejected at column "n"')])
  })

  test('splits go through row-wise steps, and verify sees the result', async () => {
    const [from, to] = [
      await scratch('mariadb', `create table t (id int primary key); insert into t select n from ${numbers(1_000)}`),
      await scratch('postgres'),
    ]
    const job = graph(
      {
        from: source(from, [{ name: 't', splits: 4 }]),
        even: step('filter', { condition: 'id % 2 = 0' }),
        twice: compute('twice', 'id * 2'),
        to: sink(to),
      },
      ['from > even > twice > to'],
    )
    expect((await job.ok()).counts).toEqual({ from: 1_000, even: 500, twice: 500 })
    expect(await lines(to, 'select count(*), sum(id), sum(twice) from t')).toEqual(['500|250500|501000'])
    await job.ok({ kind: 'verify' })
    await to.sql('update t set twice = 0 where id = 2; delete from t where id = 4')
    expect((await job.run({ kind: 'verify' })).report.tables[0].verification).toMatchObject({
      missing: 1,
      different: 1,
    })
    await job.ok({ kind: 'verify', repair: true })
    expect(await lines(to, 'select count(*), sum(twice) from t')).toEqual(['500|501000'])
  })
})
