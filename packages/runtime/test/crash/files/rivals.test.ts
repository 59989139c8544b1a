// Two jobs and one table.
import { AsyncLocalStorage } from 'node:async_hooks'
import { readdirSync, rmSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { faultsIn, NO_FAULTS } from '../checker.ts'
import { expectSuccess } from '../in-process.ts'
import { FilesRig, folderTarget, RIVAL_ROWS, type ScenarioName } from './rig.ts'
import { freezing, StorageTap, type Call } from './storage-tap.ts'

const beforeCommit = ({ name }: Call) => name === 'createIfAbsent'

function nthMove(nth: number) {
  let moves = 0
  return ({ name }: Call) => name === 'move' && ++moves === nth
}

const tableFolder = ({ target }: FilesRig) => join(String(target.connection.options.path), 'orders')

async function frozenRun(scenario: ScenarioName, when: (call: Call) => boolean) {
  const rig = await FilesRig.setUp(scenario, await folderTarget('local'))
  const { tap, frozen, wake } = freezing(when)
  const ended = tap.around(() => rig.run())
  await frozen
  return { rig, wake: () => (wake(), ended) }
}

function endLease(rig: FilesRig) {
  const work = join(tableFolder(rig), '.penstock')
  const longAgo = new Date(Date.now() - 3_600_000)
  for (const name of readdirSync(work)) utimesSync(join(work, name), longAgo, longAgo)
}

describeWith(['pyarrow'], 'another job that writes the same files', () => {
  test('waits while the first holds the table', async () => {
    const { rig, wake } = await frozenRun('append', beforeCommit)
    await using _ = rig
    const waits = Promise.withResolvers<void>()
    const rival = rig.runRival(RIVAL_ROWS, {
      onEvent: (event) =>
        void (event.kind === 'log' && event.message.en.includes('Another run is writing') && waits.resolve()),
    })
    await waits.promise
    await rig.expectRows(rig.before, 'while both wait')
    expectSuccess(await wake())
    expectSuccess(await rival)
    await rig.expectDelivered('at the end', [...rig.after, ...RIVAL_ROWS])
  })

  test('takes over once the lease ends, and the first does its load again when it wakes', async () => {
    const { rig, wake } = await frozenRun('append', beforeCommit)
    await using _ = rig
    endLease(rig)
    expectSuccess(await rig.runRival(RIVAL_ROWS))
    await rig.expectDelivered('after the rival', [...rig.before, ...RIVAL_ROWS])
    const { log } = await wake()
    expect(log.join('\n')).toContain('took "orders" over')
    await rig.expectDelivered('at the end', [...rig.after, ...RIVAL_ROWS])
  })

  test.for(['new table', 'append', 'overwrite of partitions', 'only new files'] as const)(
    'finishes a commit that was cut off, which its own job then does not repeat: %s',
    async (scenario) => {
      const { rig, wake } = await frozenRun(scenario, nthMove(2))
      await using _ = rig
      endLease(rig)
      expectSuccess(await rig.runRival(RIVAL_ROWS))
      const all = [...rig.after, ...RIVAL_ROWS]
      await rig.expectRows(all, 'after the rival')
      expectSuccess(await rig.run())
      await wake()
      await rig.expectDelivered('at the end', all)
    },
  )

  test('a run that wakes at its commit, just as the next takes its tasks over, is fenced', async () => {
    const { rig, wake } = await frozenRun('append', beforeCommit)
    await using _ = rig
    const isTime = nthMove(1)
    const successor = new StorageTap(async (call, proceed) => {
      if (isTime(call)) expect((await wake()).report.status).toBe('failed')
      return proceed()
    })
    expectSuccess(await successor.around(() => rig.run()))
    await rig.expectDelivered('at the end')
  })

  test('a commit whose staging someone removed is undone, and made again', async () => {
    const { rig, wake } = await frozenRun('overwrite of partitions', nthMove(2))
    await using _ = rig
    const work = join(tableFolder(rig), '.penstock')
    const staged = readdirSync(work, { recursive: true, encoding: 'utf8' }).find((name) => /\/[\da-f]{16}$/.test(name))
    rmSync(join(work, staged!))
    expectSuccess(await rig.run())
    await wake()
    await rig.expectDelivered('at the end')
  })

  test('a stop in the middle of a commit lets the commit finish', async () => {
    await using rig = await FilesRig.setUp('overwrite of partitions', await folderTarget('local'))
    const [stop, isTime] = [new AbortController(), nthMove(2)]
    const tap = new StorageTap((call, proceed) => (isTime(call) && stop.abort(), proceed()))
    const { report } = await tap.around(() => rig.run({ signal: stop.signal }))
    expect(report.tables).toMatchObject([{ status: 'done', written: 10 }])
    await rig.expectDelivered('after the stop')
  })

  test('a stop before the commit leaves nothing', async () => {
    await using rig = await FilesRig.setUp('new table', await folderTarget('local'))
    const stop = new AbortController()
    const tap = new StorageTap((call, proceed) => (beforeCommit(call) && stop.abort(), proceed()))
    expect((await tap.around(() => rig.run({ signal: stop.signal }))).report.status).toBe('stopped')
    expect(readdirSync(String(rig.target.connection.options.path))).toEqual([])
  })

  test('a reader that lists the table across a whole commit sees all of it', async () => {
    await using rig = await FilesRig.setUp('overwrite of partitions', await folderTarget('local'))
    let listings = 0
    const outside = AsyncLocalStorage.snapshot()
    const tap = new StorageTap(async ({ name, paths }, proceed) => {
      // By now the reader knows the old partitions, and has yet to look into them.
      if (name === 'list' && paths[0]!.endsWith('region=east') && ++listings === nth)
        expectSuccess(await outside(() => rig.run()))
      return proceed()
    })
    const counter = new StorageTap()
    await counter.around(() => rig.ownRows())
    const nth =
      counter.calls.filter(({ name, paths }) => name === 'list' && paths[0]!.endsWith('region=east')).length - 1
    expect(faultsIn((await tap.around(() => rig.ownRows()))!, rig.after)).toEqual(NO_FAULTS)
    await rig.expectDelivered('at the end')
  })
})

for (const store of ['local', 'hdfs', 's3'] as const) {
  describeWith(store === 'local' ? ['pyarrow'] : ['pyarrow', store], `jobs that start together, ${store}`, () => {
    test('create one table and each land once', async () => {
      await using rig = await FilesRig.setUp('new table', await folderTarget(store))
      for (const result of await Promise.all([rig.run(), rig.runRival(RIVAL_ROWS)])) expectSuccess(result)
      await rig.expectDelivered('at the end', [...rig.after, ...RIVAL_ROWS])
    })
  })
}
