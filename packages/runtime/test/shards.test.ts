import { freePort } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { errorsOf, lines, scratch, SQL_SERVERS } from './support/databases.ts'
import { jobOf } from './support/job.ts'

const orders = (name: string, rows: string) =>
  `create table ${name} (id int primary key, v varchar(9), at datetime not null); insert into ${name} values ${rows};`

for (const server of SQL_SERVERS) {
  describeWith(['mariadb', server], `shards into ${server}`, () => {
    async function setUp(source = {}, sink = {}) {
      const east = await scratch(
        'mariadb',
        orders('orders_0', `(1, 'e0', '2024-06-01')`) + orders('orders_1', `(1, 'e1', '2024-06-01')`),
      )
      const west = await scratch(
        'mariadb',
        `${orders('orders_0', `(1, 'w0', '2020-01-01')`)} create table orders_old_0 (x int)`,
      )
      const to = await scratch(server)
      const options = {
        source: {
          shardName: 'east',
          shards: [{ connection: 'west', name: 'west' }],
          tables: [{ name: 'orders', pattern: 'orders_?' }],
          ...source,
        },
        sink,
        connections: { west: west.connection },
      }
      const job = jobOf(east, to, options)
      await job.ok()
      return {
        east,
        west,
        to,
        job,
        options,
        held: () => lines(to, 'select _shard, id, v from orders order by 1, 2, 3'),
      }
    }

    test.each(['append', 'upsert'])(
      '%s merges colliding ids, and follows a lagging shard and a new one',
      async (mode) => {
        const { east, west, job, held } = await setUp({ cursor: 'at' }, { mode })
        await west.sql(`insert into orders_0 values (2, 'late', '2020-01-02')`)
        await east.sql(orders('orders_2', `(1, 'e2', '2001-01-01')`))
        await job.ok()
        expect(await held()).toEqual([
          'east.orders_0|1|e0',
          'east.orders_1|1|e1',
          'east.orders_2|1|e2',
          'west.orders_0|1|w0',
          'west.orders_0|2|late',
        ])
        expect((await job.cursors()).map(({ shard, watermark }) => `${shard} ${watermark}`)).toEqual([
          'east.orders_0 2024-06-01 00:00:00',
          'east.orders_1 2024-06-01 00:00:00',
          'east.orders_2 2001-01-01 00:00:00',
          'west.orders_0 2020-01-02 00:00:00',
        ])
      },
    )

    test('with one shard down, overwrite replaces only the rows of the others', async () => {
      const { east, west, to, job, options, held } = await setUp({}, { mode: 'overwrite' })
      await east.sql(`update orders_0 set v = 'new'; delete from orders_1`)
      const down = { ...west.connection, options: { ...west.connection.options, port: await freePort() } }
      const { report } = await jobOf(east, to, { ...options, store: job.store, connections: { west: down } }).run()
      expect(errorsOf(report)).toEqual([expect.stringContaining('the connection was refused')])
      expect(await held()).toEqual(['east.orders_0|1|new', 'west.orders_0|1|w0'])
    })

    test('verify and repair look at each shard’s own rows', async () => {
      const { to, job, held } = await setUp({}, { mode: 'upsert' })
      const before = await held()
      await to.sql(`update orders set v = 'bad' where _shard = 'west.orders_0';
                    insert into orders (id, v, at, _shard) values (7, 'x', '2020-01-01', 'east.orders_1')`)
      const { report } = await job.run({ kind: 'verify' })
      expect(
        report.tables.map(({ shard, verification }) => [shard, verification?.different, verification?.extra]),
      ).toEqual([
        ['east.orders_0', 0, 0],
        ['east.orders_1', 0, 1],
        ['west.orders_0', 1, 0],
      ])
      await job.ok({ kind: 'verify', repair: true, deleteExtras: true })
      expect(await held()).toEqual(before)
    })
  })
}

describeWith(['mariadb', 'postgres'], 'shards', () => {
  test('two with one name are refused before anything is written', async () => {
    const from = await scratch('mariadb', orders('t', `(1, 'a', '2024-01-01')`))
    const job = jobOf(from, await scratch('postgres'), { source: { shards: [{ connection: 'from' }] } })
    expect(await job.fails()).toContain(`Two shards are both called "${from.database}"`)
  })
})
