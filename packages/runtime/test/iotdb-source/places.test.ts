import { scratchIotdb, type ScratchIotdb } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { failure, lines, scratch, synced } from '../support/databases.ts'
import type { SyncOptions } from '../support/run.ts'
import { reader, withOptions } from './support.ts'

const WIPES = /would delete the rows of .* before they are read/

describeWith(['iotdb', 'series-clients', 'postgres'], 'where IoTDB’s rows go', () => {
  let iotdb: ScratchIotdb
  beforeAll(async () => {
    iotdb = await scratchIotdb()
    await iotdb.tree.sql(`insert into ${iotdb.tree.path}.line.d(time, v) values (1, 1.5), (2, 2.5)`)
  })
  afterAll(() => iotdb.drop())

  test('devices are not overwritten with themselves, and may get other measurements', async () => {
    const { tree } = iotdb
    const options = { storageGroup: `${tree.path}.line` }
    for (const [table, sink] of [
      [{ name: 'line.d' }, { mode: 'overwrite' }],
      [{ name: '**' }, { create: 'recreate' }],
      [{ name: 'q', query: `select v from ${tree.path}.*.d where v > 2 align by device` }, { mode: 'overwrite' }],
    ] as const)
      expect(await failure(tree, tree, { source: { tables: [table] }, sink: { ...sink, options } })).toMatch(WIPES)
    const { connector, options: own } = tree.connection
    const byName = {
      connection: { connector, options: { ...own, nodeUrls: String(own.nodeUrls).replace('127.0.0.1', 'localhost') } },
    }
    const itself: SyncOptions = { source: { tables: [{ name: 'line.d' }] }, sink: { mode: 'overwrite', options } }
    expect(await failure(byName, tree, itself)).toMatch(WIPES)
    const query = `select v + 1 as w from ${tree.path}.line.d`
    const derive: SyncOptions = {
      source: { tables: [{ name: 'q', query }] },
      sink: { mode: 'overwrite', options: { storageGroup: `${tree.path}.line.d` } },
    }
    for (const _ of ['creates', 'overwrites']) await synced(tree, tree, derive)
    expect(
      await (
        await reader(tree)
      ).lines(`select v, w from ${tree.path}.line.d`, { columns: [`${tree.path}.line.d.v`, `${tree.path}.line.d.w`] }),
    ).toEqual(['1.5|2.5', '2.5|3.5'])
  })

  test('a table is not overwritten with itself, or with a query of itself', async () => {
    const { table } = iotdb
    const name = `${table.prefix}own`
    await table.sql(`create table ${name}(v int32 field)`)
    await table.sql(`insert into ${name}(time, v) values (1, 7)`)
    const storageGroup = table.connection.options.database
    const sink = { mode: 'overwrite', options: { storageGroup } } as const
    for (const source of [{ name }, { name, query: `select * from "${name.toUpperCase()}" where v > 0` }]) {
      const to = withOptions(table, { database: undefined })
      expect(await failure(table, to, { source: { tables: [source] }, sink })).toMatch(WIPES)
    }
    expect(await (await reader(table)).lines(name, { columns: ['v'] })).toEqual(['7'])
  })

  test('a star in a tag’s value is no wildcard', async () => {
    const name = `${iotdb.table.prefix}stars`
    await iotdb.table.sql(`create table ${name}(id string tag, v int32 field)`)
    await iotdb.table.sql(
      `insert into ${name}(time, id, v) values (1, '*', 1), (1, 'a*', 2), (1, 'ab', 3), (1, null, 4), (1, '', 5)`,
    )
    const read = await reader(iotdb.table)
    for (const what of [name, `select time, id, v from ${name}`]) {
      const among = async (oneOf: string[], orNull = false) =>
        (await read.lines(what, { columns: ['v'], where: [{ column: 'id', oneOf, orNull }] })).sort().join()
      expect([await among(['*', 'ab']), await among(['a*', 'ab']), await among(['a*', ''], true)]).toEqual([
        '1,3',
        '2,3',
        '2,4,5',
      ])
    }
  })

  test('a pattern’s target is named without its stars', async () => {
    const to = await scratch('postgres')
    await synced(iotdb.tree, to, { source: { tables: [{ name: 'line.*' }, { name: '**' }] } })
    expect(await lines(to, 'select sum(v) from line union all select sum(v) from devices')).toEqual(['4', '4'])
  })

  test('a schema’s field that is a bare number is refused, since it would change places', async () => {
    const { columns } = await reader(iotdb.tree, { schema: { ts: 'bigint', 101: 'bigint' } })
    await expect(columns(`select v from ${iotdb.tree.path}.line.d`)).rejects.toThrow('a field called "101"')
  })
})
