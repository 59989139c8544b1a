// Two runs that want one table. The stalled run here is harsher than a frozen worker: nothing tells it to stop.
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { withRights } from '../support/databases.ts'
import type { SyncResult } from '../support/run.ts'
import { expectSuccess, jobFor } from './in-process.ts'
import { MOMENTS, type MomentName } from './moments.ts'
import { Rig, ROUTES } from './rig.ts'
import type { ScenarioName } from './scenarios.ts'
import { reached, Wiretap, type Moment } from './wiretap.ts'

const STALLS: [ScenarioName, MomentName][] = [
  ['new table', 'before the claim'],
  ['new table', 'after two splits are staged'],
  ['new table', 'before the commit'],
  ['append', 'before the claim'],
  ['append', 'before the first task'],
  ['append', 'during a write'],
  ['append', 'before the commit'],
  ['append', 'after the commit'],
  ['append', 'before the records are dropped'],
  ['append', 'before the ledger is dropped'],
  ['append in splits', 'before the commit'],
  ['recreate', 'before the commit'],
  ['later incremental run', 'before the first task'],
  ['SQL before the load', 'before the SQL before the load'],
  ['SQL before each table', 'before the first task'],
]

for (const [from, to] of ROUTES) {
  describeWith([from, to], `two runs from ${from} to ${to}`, () => {
    const rig = Rig.forSuite(from, to)

    /** The second run finishes the job while the first stands still. Nothing that the first then does may count. */
    async function expectStalledRunHarmless(run: () => Promise<SyncResult>, tap: Wiretap, moment: Moment) {
      const stalled = run()
      await reached(tap.holdAt(moment), stalled)
      tap.freeze()
      expectSuccess(await run())
      tap.resume()
      const { report } = await stalled
      await rig.expectDelivered()
      expect(report).toMatchObject({ status: 'failed', error: { code: 'fenced' } })
    }

    test.for(STALLS)('%s: one that stalls %s changes nothing once the job has finished', async ([scenario, moment]) => {
      await expectStalledRunHarmless(await jobFor(rig, scenario), rig.to, MOMENTS[moment])
    })

    test('one that stalls changes nothing, even if its user may only insert', async () => {
      const run = await jobFor(rig, 'append')
      using tap = await Wiretap.before(await withRights(rig.target, 'insert', ['orders']))
      await expectStalledRunHarmless(() => run({}, tap), tap, MOMENTS['before the first task'])
    })

    test.for<[ScenarioName, MomentName, MomentName]>([
      ['append', 'before the commit', 'during a write'],
      ['append in splits', 'after two splits are staged', 'during a write'],
      ['later incremental run', 'before the records are dropped', 'before the first task'],
    ])(
      '%s: one that stalls %s and wakes as its successor stands %s lets it finish',
      async ([scenario, first, second]) => {
        const run = await jobFor(rig, scenario)
        const stalled = run()
        const early = await reached(rig.to.holdAt(MOMENTS[first]), stalled)
        const successor = run()
        const late = await reached(rig.to.holdAt(MOMENTS[second]), successor)
        early.release()
        expect((await stalled).report.error?.code).toBe('fenced')
        late.release()
        expectSuccess(await successor)
        await rig.expectDelivered()
      },
    )

    test.for<ScenarioName>(['overwrite in splits', 'recreate', 'first incremental run', 'later incremental run'])(
      '%s: another job waits for the table',
      async (scenario) => {
        const run = await jobFor(rig, scenario)
        const first = run()
        const link = await reached(rig.to.holdAt(MOMENTS['during a write']), first)
        const log: string[] = []
        const second = run({ jobKey: 'rival', onEvent: (event) => event.kind === 'log' && log.push(event.message.en) })
        await expect.poll(() => log.join()).toContain('Another run is writing table "orders"')
        await rig.expectNoHalfLoad()
        link.release()
        for (const running of [first, second]) expectSuccess(await running)
        await rig.expectDelivered()
      },
    )

    test('a job that planned to create a table takes the one that another job has created since', async () => {
      const run = await jobFor(rig, 'first incremental run')
      const slow = run({ jobKey: 'rival' })
      const link = await reached(rig.to.holdAt(MOMENTS['before the claim']), slow)
      expectSuccess(await run())
      link.release()
      expectSuccess(await slow)
      await rig.expectDelivered()
    })
  })
}
