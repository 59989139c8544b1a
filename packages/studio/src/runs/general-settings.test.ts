import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { JobSettings } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { runEnd } from '../testing/client.ts'
import { Clockwork, failure } from '../testing/clockwork.ts'
import { testStudio } from '../testing/test-studio.ts'
import { repeatRun } from './control.ts'
import { settleLapsedRuns } from './recovery.ts'

const REPORT = { seconds: 0, resumed: false, tables: [] }

describeWith(['postgres'], "a job's general settings", () => {
  const studio = new Clockwork()
  const start = async (settings: Partial<JobSettings>) =>
    studio.client.startRun({ params: await studio.job({ settings }), body: { version: 1 } })
  const read = (params: { id: string }) => studio.client.getRun({ params })

  test('keep a run to its group, while any worker takes the default group', async () => {
    const [own, common] = [await start({ workerGroup: 'gpu' }), await start({})]
    expect(own.waiting?.message.en).toContain('penstock worker --group gpu')
    expect([await studio.take('other'), await studio.take('other'), await studio.take()]).toMatchObject([
      { id: common.id },
      undefined,
      undefined,
    ])
    expect(await studio.take('gpu')).toMatchObject({ id: own.id })
  })

  test('retry after the interval, apart from lost workers, and then fail', async () => {
    const { db } = studio.app.studio
    const run = await start({ retry: { times: 2, intervalSeconds: 600 } })
    for (const retries of [1, 2]) {
      await studio.take()
      await db.run.updateMany({ data: { leaseUntil: new Date(0) } })
      await settleLapsedRuns(studio.app.studio)
      await studio.end(await studio.take(), failure())
      const waiting = await read(run)
      expect(waiting).toMatchObject({ status: 'queued', retries, finishedAt: null, waiting: { reason: 'retry' } })
      expect(Date.parse(waiting.waiting!.until!) - Date.parse(run.queuedAt)).toBeGreaterThanOrEqual(600_000)
      expect(await studio.take()).toBeUndefined()
      await db.run.updateMany({ data: { notBefore: new Date(0) } })
    }
    await studio.end(await studio.take(), failure())
    expect(await read(run)).toMatchObject({ status: 'failed', attempt: 5, retries: 2, error: { code: 'server' } })
  })

  test('retry neither what needs a user nor a run that was asked to stop', async () => {
    const retry = { times: 3, intervalSeconds: 0 }
    const [changed, stopped] = [await start({ retry }), await start({ retry })]
    await studio.end(await studio.take(), failure('schema-change'))
    const attempt = await studio.take()
    await studio.client.stopRun({ params: stopped })
    await studio.end(attempt, failure())
    expect([(await read(changed)).status, (await read(stopped)).status]).toEqual(['failed', 'failed'])
  })

  test('give a rerun the time and version of its firing, and hand a firing back when its worker stops', async () => {
    const params = await studio.job()
    await studio.client.saveSchedule({ params, body: { cron: '0 0 3 1 1 ? 2090', enabled: true } })
    await studio.tick('2090-01-01T09:00Z')
    await studio.end(await studio.take(), { status: 'stopped' })
    const attempt = await studio.take()
    expect(attempt).toMatchObject({ attempt: 2 })
    await studio.end(attempt, failure())
    await studio.client.submitVersion({ params, body: { baseRevision: 1 } })
    const { user } = await studio.client.getSession()
    expect(await repeatRun(studio.app.studio, user!, attempt!.id)).toMatchObject({
      trigger: 'rerun',
      rerunOf: attempt!.id,
      version: 1,
      businessDate: '2090-01-01',
      inputs: { time: '2090-01-01T03:00:00.000Z' },
    })
  })

  test('warn of a timeout, or fail the attempt', async () => {
    const runs = [
      await start({ timeout: { seconds: 1, action: 'warn' } }),
      await start({ timeout: { seconds: 1, action: 'fail' } }),
      await start({ timeout: { seconds: 1, action: 'warn-and-fail' }, retry: { times: 1, intervalSeconds: 600 } }),
    ]
    const stop = await studio.app.addWorker({
      runJob: (_, { signal }) =>
        Promise.race([
          once(signal, 'abort').then(() => ({ ...REPORT, status: 'stopped' as const })),
          sleep(1_100, { ...REPORT, status: 'succeeded' as const }),
        ]),
    })
    await expect
      .poll(() => Promise.all(runs.map(read)))
      .toMatchObject([
        { timedOut: true, status: 'succeeded' },
        { timedOut: true, status: 'failed', error: { code: 'timeout' } },
        { timedOut: true, status: 'queued', retries: 1 },
      ])
    await stop()
    expect(await studio.logOf(runs[0]!)).toContain('timeout of 1 s')
  })
})

for (const queue of ['postgres', 'redis'] as const) {
  describeWith(['postgres', queue], `priority, with the queues in ${queue}`, () => {
    test('orders the runs that wait for a busy worker, oldest first within a level', async () => {
      await using app = await testStudio({ queue, environment: { PENSTOCK_WORKER_CONCURRENCY: '1' } })
      const gate = Promise.withResolvers<void>()
      const order: string[] = []
      await app.addWorker({
        async runJob({ runId }) {
          order.push(runId)
          await gate.promise
          return { ...REPORT, status: 'succeeded' }
        },
      })
      const runs = []
      for (const priority of ['lowest', 'low', undefined, 'highest', 'medium', 'highest'] as const) {
        const params = await app.addJob(undefined, undefined, { settings: { priority } })
        runs.push(await app.client.startRun({ params }))
        await expect.poll(() => order).toHaveLength(1)
      }
      expect((await app.client.getRun({ params: runs[1]! })).waiting).toMatchObject({
        reason: 'workers-busy',
        message: { en: expect.stringContaining('ahead of it: 4') },
      })
      gate.resolve()
      await runEnd(app.client, runs[1]!)
      const ids = runs.map(({ id }) => id)
      expect(order.map((id) => ids.indexOf(id))).toEqual([0, 3, 5, 2, 4, 1])
    })
  })
}
