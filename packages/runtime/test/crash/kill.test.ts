import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, withRights } from '../support/databases.ts'
import { bundledCommand } from './command.ts'
import { BARE_COMMIT, EVICTION, MOMENTS, READ_OF_ROWS, RENAME, type MomentName } from './moments.ts'
import { openTransaction } from './open-transaction.ts'
import { Rig, ROUTES } from './rig.ts'
import { SPLITS, type ScenarioName } from './scenarios.ts'
import { reached, type Moment } from './wiretap.ts'

const command = bundledCommand()

/** With how many times the next run may read rows from the source, where that is promised. */
const CASES: [ScenarioName, MomentName, reads?: number][] = [
  ['new table', 'during a write'],
  ['new table', 'after two splits are staged', SPLITS - 2],
  ['new table', 'before the commit', 0],
  ['new table', 'after the commit', 0],
  ['new table', 'before the ledger is dropped', 0],
  ['append', 'during a write'],
  ['append', 'before the commit'],
  ['append', 'after the commit', 0],
  ['append', 'before the records are dropped', 0],
  ['append in splits', 'after two splits are staged', SPLITS - 2],
  ['append in splits', 'after the commit', 0],
  ['overwrite', 'during a write'],
  ['overwrite in splits', 'before the commit', 0],
  ['upsert', 'before the commit'],
  ['upsert in splits', 'after two splits are staged', SPLITS - 2],
  ['recreate', 'before the commit', 0],
  ['recreate', 'after the commit', 0],
  ['first incremental run', 'after two splits are staged', SPLITS - 2],
  ['first incremental run', 'after the commit'],
  ['later incremental run', 'after the commit'],
  ['later incremental run', 'before the records are dropped'],
  ['two tables', 'after the commit'],
  ['SQL before the load', 'after the second commit', 0],
  ['SQL before the load', 'before the ledger is dropped', 0],
  ['SQL that moves the rows on', 'after the commit', 0],
  ['SQL that moves the rows on', 'before the ledger is dropped', 0],
]

/** Leaves the killed run's connection open, with whatever it had sent still on its way. */
async function killedAt(rig: Rig, scenario: ScenarioName, moment: Moment, start = command.jobOn(rig)) {
  await rig.setUp(scenario, () => start().ended)
  return { start, link: await kill(rig, moment, start) }
}

async function kill(rig: Rig, moment: Moment, start: ReturnType<typeof command.jobOn>) {
  const run = start()
  const link = await reached(rig.to.holdAt(moment), run.ended)
  expect(await run.kill()).toBe(true)
  rig.from.reset()
  return link
}

async function expectResumed(rig: Rig, { ended }: ReturnType<typeof command.start>) {
  const outcome = await ended
  await rig.expectDelivered()
  expect(outcome).toEqual({ code: 0, log: expect.stringContaining('this one goes on with its work') })
}

for (const [from, to] of ROUTES) {
  describeWith([from, to], `a run from ${from} to ${to} that is killed`, () => {
    const rig = Rig.forSuite(from, to)

    test.for(CASES)('%s, %s', async ([scenario, moment, reads]) => {
      const { start, link } = await killedAt(rig, scenario, MOMENTS[moment])
      link.cut()
      await rig.expectNoHalfLoad()
      await expectResumed(rig, start())
      if (reads !== undefined) expect(rig.from.count(READ_OF_ROWS)).toBe(reads)
    })

    test.for<ScenarioName>(['new table', 'append', 'append in splits', 'later incremental run'])(
      '%s, with a commit in flight that lands once the next run has found no record of it',
      async (scenario) => {
        const { start, link } = await killedAt(rig, scenario, MOMENTS['before the commit'])
        await rig.expectNoHalfLoad()
        const next = start()
        const eviction = await reached(rig.to.holdAt({ statements: [EVICTION] }), next.ended)
        link.release()
        await link.closed
        eviction.release()
        await expectResumed(rig, next)
        expect(next.output()).toMatch(/skipped|wrote 0 rows/)
      },
    )

    test('loads a table again that was emptied after the clean-up began', async () => {
      const { start, link } = await killedAt(rig, 'new table', MOMENTS['before the ledger is dropped'])
      link.cut()
      await rig.target.sql('delete from orders')
      await expectResumed(rig, start())
    })

    test('does not load a table again that the job’s own last SQL has emptied', async () => {
      const start = command.jobOn(rig)
      await rig.setUp('append')
      rig.job = { ...rig.job, sink: { sqlAfter: ['delete from orders'] } }
      ;(await kill(rig, { statements: [/delete from orders/], answered: true }, start)).cut()
      expect(await start().ended).toEqual({ code: 0, log: expect.stringContaining('skipped') })
      expect(rig.from.count(READ_OF_ROWS)).toBe(0)
    })

    test.for([false, true])('runs a new table’s own SQL once (already committed: %s)', async (committed) => {
      const start = command.jobOn(rig)
      await rig.setUp('new table')
      await rig.target.sql('create table items (id int)')
      rig.job = { ...rig.job, sink: { sqlAfter: ['insert into items select id from @table where id = 1'] } }
      const statements = [/insert into items/, ...(committed ? [/commit/] : [])]
      ;(await kill(rig, { statements, answered: true }, start)).cut()
      await expectResumed(rig, start())
      expect(await lines(rig.target, 'select id from items')).toEqual(['1'])
    })

    test('stops and says so if its user may only insert, and the commit was cut off', async () => {
      await rig.setUp('append')
      const { user, password } = (await withRights(rig.target, 'insert', ['orders'])).connection.options
      let login: object = { user, password }
      const start = command.jobOn(rig, () => ({
        ...rig.to.connection,
        options: { ...rig.to.connection.options, ...login },
      }))
      const link = await kill(rig, { ...BARE_COMMIT, answered: true }, start)
      link.cut()
      const unknown = { code: 1, log: expect.stringContaining('it is not known whether its rows arrived') }
      expect(await start().ended).toEqual(unknown)
      // Rights that are granted afterwards say nothing about that commit.
      login = {}
      expect(await start().ended).toEqual(unknown)
      await rig.expectDelivered()
    })
  })
}

for (const to of ['mariadb', 'mysql'] as const) {
  describeWith(['postgres', to], `a run into ${to} that is killed between its commit record and its RENAME`, () => {
    const rig = Rig.forSuite('postgres', to)

    test.for<ScenarioName>(['new table', 'recreate'])('%s', async (scenario) => {
      const { start, link } = await killedAt(rig, scenario, { statements: [RENAME] })
      const { target } = rig
      const [id] = await lines(target, 'select load_id from _penstock_loads')
      // RENAME first commits the record, and then waits for this reader.
      const endReader = await openTransaction(target, `select count(*) from _penstock_${id}`)
      link.release()
      const renames = `select id from information_schema.processlist where db = database() and state like '%metadata lock'`
      await expect.poll(() => lines(target, renames)).toHaveLength(1)
      await target.sql(`kill ${(await lines(target, renames))[0]}`)
      await link.closed
      await endReader('rollback')
      expect(await lines(target, 'select receipt from _penstock_loads where task = -1')).toEqual([
        expect.stringContaining('renamedFrom'),
      ])

      await rig.expectNoHalfLoad()
      await expectResumed(rig, start())
      expect(rig.from.count(READ_OF_ROWS)).toBe(0)
    })
  })
}
