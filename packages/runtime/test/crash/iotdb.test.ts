import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { iotdb, joined, MODELS, NEEDS, targetIn, withOptions, type Model } from '../iotdb-sink/support.ts'
import { scratch, synced } from '../support/databases.ts'
import type { SyncOptions } from '../support/run.ts'
import { bundledCommand } from './command.ts'
import { reached, Wiretap, type Moment } from './wiretap.ts'

const ROWS = `create table t as select 'd' || n % 3 as dev, n::bigint as ts, n, nullif(n % 2, 0) as odd
              from generate_series(1, 60) n`
const EXPECTED = Array.from({ length: 60 }, (_, i) => `d${(i + 1) % 3}|${i + 1}|${i + 1}|${i % 2 ? '∅' : 1}`)
const untimed = (rows: readonly string[]): string[] => rows.map((row) => row.replace(/\|\d+/, '')).sort()

const MOMENTS = {
  'within a write': { statements: [/insertTablet/], nth: 2, share: 0.5 },
  'as a write is answered': { statements: [/insertTablet/], nth: 5, answered: true },
  'before the flush': { statements: [/FLUSH/] },
  'as the flush is answered': { statements: [/FLUSH/], answered: true },
} satisfies Record<string, Moment>

const command = bundledCommand()

async function rig(model: Model, keyTimestamp: string | undefined, more?: SyncOptions['sink']) {
  const [from, to] = await Promise.all([scratch('postgres', ROWS), targetIn(model)])
  const { port } = to.scratch.server.place
  const tap = await Wiretap.before({ connection: { connector: 'iotdb', options: { host: '127.0.0.1', port } } })
  onTestFinished(() => tap[Symbol.dispose]())
  const tapped = withOptions(to, { nodeUrls: `127.0.0.1:${String(tap.connection.options.port)}` })
  const sink = to.sink({ keyTimestamp, batchSize: 10, retryBackoffMultiplierMs: 1 }, more)
  return { from, to, tap, tapped, sink }
}

describeWith(NEEDS, 'a load into IoTDB that is cut off', () => {
  test.each(MODELS)('ends with each row once in the %s model, generated times included', async (model) => {
    const { from, to, tap, tapped, sink } = await rig(model, undefined)
    for (const [done, moment] of Object.values(MOMENTS).entries()) {
      const held = tap.holdAt(moment)
      const run = synced(from, tapped, { sink })
      ;(await reached(held, run)).cut()
      expect((await run).log.join()).toContain('again in')
      expect(untimed(await to.held('n, odd'))).toEqual(untimed(Array.from({ length: done + 1 }, () => EXPECTED).flat()))
    }
  })

  const CASES = [
    ['tree', 'as a write is answered', undefined, 'append', undefined],
    ['table', 'before the flush', undefined, 'append', undefined],
    ['tree', 'as a write is answered', undefined, 'append', 'n'],
    ['tree', 'as the flush is answered', 'ts', 'append', 'ts'],
    ['table', 'within a write', 'ts', 'overwrite', undefined],
  ] as const

  test.each(CASES)('by a kill (%s model, %s, time %s, %s, cursor %s) is finished by the next run', async (...given) => {
    const [model, moment, keyTimestamp, mode, cursor] = given
    const { from, to, tap, tapped, sink } = await rig(model, keyTimestamp, { mode })
    const folder = command.newFolder()
    const job = command.jobFile(
      folder,
      { source: { allTables: true, cursor }, sink },
      from.connection,
      tapped.connection,
    )
    const held = tap.holdAt(MOMENTS[moment])
    const killed = command.start(['run', job], {}, folder)
    const link = await reached(held, killed.ended)
    expect(await killed.kill()).toBe(true)
    link.cut()
    // The rows now come in another order, so that a generated time falls to another row than before.
    await from.sql('update t set n = n where n <= 3')
    expect(await command.start(['run', job], {}, folder).ended).toMatchObject({ code: 0 })
    const rows = await to.held('n, odd')
    expect(keyTimestamp ? rows : untimed(rows)).toEqual(keyTimestamp ? EXPECTED.toSorted() : untimed(EXPECTED))
  })
})

describeWith([...NEEDS, 'mariadb'], 'the example jobs from MySQL to IoTDB', () => {
  const DEVICES = `create table device (id int, kind varchar(9), model varchar(9), intime datetime, temperature double);
    insert into device values (1, 'pump', 'P-1', '2024-01-01', 20.5), (1, 'pump', 'P-1', '2024-01-02', null), (2, 'fan', 'F-9', '2024-01-01', 7)`

  /** The example with `place` changed to one of the test's own. */
  async function run(name: string, place: string, own: string, url: string): Promise<void> {
    const [from, file] = [await scratch('mariadb', DEVICES), join(command.newFolder(), name)]
    const example = readFileSync(new URL(`../../../../examples/${name}`, import.meta.url), 'utf8')
    writeFileSync(file, example.replace(`storageGroup: ${place}`, `storageGroup: ${own}`))
    expect(await command.start(['run', file], { MYSQL_URL: from.url, IOTDB_URL: url }).ended).toMatchObject({ code: 0 })
  }

  test('in the tree model', async () => {
    const { tree, server } = await iotdb()
    await run('mysql-to-iotdb.yaml', 'root.mysql', tree.path, server.url(''))
    expect(joined(await tree.sql(`select kind, model, temperature from ${tree.path}.* align by device`))).toEqual([
      `1704067200000|${tree.path}.\`1\`|pump|P-1|20.5`,
      `1704153600000|${tree.path}.\`1\`|pump|P-1|∅`,
      `1704067200000|${tree.path}.\`2\`|fan|F-9|7`,
    ])
  })

  test('in the table model, whose database is created', async () => {
    const { table, server } = await iotdb()
    const database = `${table.prefix}plant`
    onTestFinished(async () => void (await table.sql(`drop database if exists ${database}`)))
    await run('mysql-to-iotdb-table.yaml', 'plant', database, `${server.url('')}?sqlDialect=table`)
    const queries = ['pump', 'fan'].map(
      (name) => `select time, id, model, temperature from ${database}.${name} order by time`,
    )
    expect(joined(await table.sql(...queries))).toEqual([
      '1704067200000|1|P-1|20.5',
      '1704153600000|1|P-1|∅',
      '1704067200000|2|F-9|7',
    ])
  })
})
