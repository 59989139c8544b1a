import { privateServer } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { errorsOf, withRights } from '../support/databases.ts'
import { runSync } from '../support/run.ts'
import { expectSuccess, jobFor, retriesOf } from './in-process.ts'
import { BARE_COMMIT, MOMENTS, READ_OF_ROWS, type MomentName } from './moments.ts'
import { Rig, ROUTES } from './rig.ts'
import { SPLITS, type ScenarioName } from './scenarios.ts'
import { reached, Wiretap } from './wiretap.ts'

const CUTS: [ScenarioName, MomentName][] = [
  ['new table', 'while planning'],
  ['new table', 'before the first task'],
  ['new table', 'after two splits are staged'],
  ['new table', 'after the commit'],
  ['append', 'before the claim'],
  ['append', 'during a write'],
  ['append', 'before the commit'],
  ['append', 'after the commit'],
  ['append in splits', 'after the commit'],
  ['overwrite', 'during a write'],
  ['upsert in splits', 'before the commit'],
  ['recreate', 'after the commit'],
  ['later incremental run', 'after the commit'],
  ['SQL before the load', 'after the second commit'],
]

for (const [from, to] of [...ROUTES, ['postgres', 'mysql'] as const]) {
  describeWith([from, to], `a run from ${from} to ${to}`, () => {
    const rig = Rig.forSuite(from, to)

    // MySQL 8 differs from MariaDB only in how rows are sent.
    test.for(CUTS.filter(([scenario]) => to !== 'mysql' || scenario === 'append'))(
      '%s: tries again when the target is cut off %s',
      async ([scenario, moment]) => {
        const running = (await jobFor(rig, scenario))()
        ;(await reached(rig.to.holdAt(MOMENTS[moment]), running)).cut()
        expectSuccess(await running)
        expect(retriesOf(await running)).toBeGreaterThan(0)
        await rig.expectDelivered()
      },
    )

    test.for<MomentName>(['before the records are dropped', 'before the ledger is dropped'])(
      'leaves nothing behind when the target is cut off %s',
      async (moment) => {
        const running = (await jobFor(rig, 'append'))()
        ;(await reached(rig.to.holdAt(MOMENTS[moment]), running)).cut()
        expectSuccess(await running)
        await rig.expectDelivered()
      },
    )

    test.for<[ScenarioName, nth: number, reads: number]>([
      ['append', 1, 2],
      ['new table', 3, SPLITS + 1],
    ])('%s: reads again only the split in which the source was cut off', async ([scenario, nth, reads]) => {
      const running = (await jobFor(rig, scenario))()
      // MySQL's rows answer the message after the statement, which is only prepared.
      const statements = from === 'postgres' ? [READ_OF_ROWS] : [READ_OF_ROWS, /^/]
      ;(await reached(rig.from.holdAt({ statements, nth, answered: true, share: 0.6 }), running)).cut()
      expectSuccess(await running)
      expect(rig.from.count(READ_OF_ROWS)).toBe(reads)
      await rig.expectDelivered()
    })

    test('does not try again after a fault that will not pass', async () => {
      const run = await jobFor(rig, 'append in splits')
      const result = await run({ sink: { sqlAfter: ['update @table set no_such_column = 1'] } })
      expect(errorsOf(result.report)).toEqual([expect.stringContaining('no_such_column')])
      expect([retriesOf(result), rig.from.count(READ_OF_ROWS)]).toEqual([0, SPLITS])
      expectSuccess(await run())
      await rig.expectDelivered()
    })

    async function insertOnly(rights: string) {
      const limited = await withRights(rig.target, rights, ['orders'])
      // MySQL 8 takes a user's first login only over TLS.
      await runSync(limited, limited, { source: { tables: [{ name: 'none' }] } })
      return Wiretap.before(limited)
    }

    test('stops and says so if its user may only insert, and the commit is cut off', async () => {
      const run = await jobFor(rig, 'append')
      using tap = await insertOnly('insert')
      const running = run({}, tap)
      ;(await reached(tap.holdAt({ ...BARE_COMMIT, answered: true }), running)).cut()
      expect((await running).report.tables).toMatchObject([{ status: 'failed', error: { code: 'unknown-outcome' } }])
      await rig.expectDelivered()
    })

    test('does not take an earlier run’s commit for its own, if its user keeps no records', async () => {
      const run = await jobFor(rig, 'overwrite')
      using tap = await insertOnly('select, insert, delete')
      const source = { tables: [{ name: 'orders' }, { name: 'absent' }] }
      expect((await run({ source }, tap)).report.tables).toMatchObject([{ status: 'done' }, { status: 'failed' }])
      await rig.target.sql(`update orders set label = 'outdated'`)
      const running = run({}, tap)
      ;(await reached(tap.holdAt(MOMENTS['during a write']), running)).cut()
      expectSuccess(await running)
      await rig.expectDelivered()
    })
  })
}

for (const [from, to] of ROUTES) {
  describeWith([from, to], `a run whose ${to} target crashes and starts again`, () => {
    const rig = new Rig()
    beforeAll(async () => rig.open(from, await privateServer(to)))
    afterAll(async () => {
      await rig.close().finally(() => rig.target.server.down())
    })

    test.for<[ScenarioName, MomentName]>([
      ['append in splits', 'after two splits are staged'],
      ['new table', 'before the commit'],
      ['append', 'after the commit'],
    ])('%s, %s', async ([scenario, moment]) => {
      const running = (await jobFor(rig, scenario))()
      const link = await reached(rig.to.holdAt(MOMENTS[moment]), running)
      await rig.target.server.kill()
      link.cut()
      await rig.target.server.start()
      expectSuccess(await running)
      expect(retriesOf(await running)).toBeGreaterThan(0)
      await rig.expectDelivered()
    })
  })
}
