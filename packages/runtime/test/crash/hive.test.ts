import type { ScratchHive } from '@penstock/testing'
import { scratchHive } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { factsOf } from '../hive/support.ts'
import { runSync } from '../support/run.ts'
import { FilesRig, type ScenarioName, type Target } from './files/rig.ts'
import { freezing } from './files/storage-tap.ts'
import { testFreezes } from './files/suite.ts'
import { expectSuccess, retriesOf } from './in-process.ts'
import { reached, Wiretap } from './wiretap.ts'

async function hiveTarget(): Promise<Target & ScratchHive> {
  const hive = await scratchHive()
  return {
    ...hive,
    rows: async (table) =>
      (await hive.sql(`show tables like '${table}'`)).length > 0
        ? hive.sql(`select id, label, changed, region from ${table}`)
        : [],
    leftOver: async () => (await hive.folder.list()).filter((name) => /\/[._]/.test(name)),
  }
}

/** Each statement that changes something, in the scenario that first needs it. */
const STATEMENTS: readonly (readonly [ScenarioName, RegExp])[] = [
  ['new table', /CREATE EXTERNAL TABLE/],
  ['overwrite of partitions', /(?<!EXPLAIN ALTER TABLE \S+ )ADD IF NOT EXISTS/],
  ['recreate', /DROP TABLE \S+`orders`/],
]

describeWith(['hive'], 'Hive', () => {
  testFreezes({ 'overwrite of partitions': 17, recreate: 19 }, hiveTarget)

  test.for(STATEMENTS)('a statement whose answer is lost is safe to repeat: %s', async ([name, statement]) => {
    const hive = await hiveTarget()
    using tap = await Wiretap.before(hive)
    await using rig = await FilesRig.setUp(name, hive)
    const held = tap.holdAt({ statements: [statement, /CloseOperation|GetOperationStatus/], answered: true })
    const run = runSync(rig.source, tap, rig.job)
    ;(await reached(held, run)).cut()
    expectSuccess(await run)
    expect(retriesOf(await run)).toBe(1)
    await rig.expectDelivered(name)
  })

  test('a stop past the commit point still finishes the commit', async () => {
    const hive = await hiveTarget()
    using tap = await Wiretap.before(hive)
    await using rig = await FilesRig.setUp('new table', hive)
    const [held, stop] = [tap.holdAt({ statements: [/CREATE EXTERNAL TABLE/] }), new AbortController()]
    const run = runSync(rig.source, tap, { ...rig.job, signal: stop.signal })
    await reached(held, run)
    stop.abort()
    expect((await run).report.tables[0]).toMatchObject({ written: 10 })
    await rig.expectDelivered('once stopped')
  })

  test('statistics are never trusted over files that have moved, even if gathered after a crash', async () => {
    const hive = await hiveTarget()
    await using rig = await FilesRig.setUp('append', hive)
    const analyze = () =>
      hive.sql(
        'analyze table orders compute statistics noscan',
        `alter table orders set tblproperties ('COLUMN_STATS_ACCURATE' = '{"BASIC_STATS":"true"}')`,
      )
    const isTrusted = async () => 'COLUMN_STATS_ACCURATE' in (await factsOf(hive, 'orders'))
    await hive.sql("alter table orders set tblproperties ('EXTERNAL' = 'FALSE')")
    await analyze()
    expect(await isTrusted()).toBe(true)

    const { tap, frozen, wake } = freezing(({ name, paths }) => name === 'move' && paths[1]!.includes('/part-'))
    const first = tap.around(() => rig.run())
    await frozen
    expect(await isTrusted()).toBe(false)
    await analyze()
    expectSuccess(await rig.run())
    expect(await isTrusted()).toBe(false)
    wake()
    await first
    await rig.expectDelivered('after the crash')
  })
})
