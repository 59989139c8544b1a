import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { storedInputs } from '../runs/inputs.ts'
import { refusalOf } from '../testing/client.ts'
import { Clockwork, failure } from '../testing/clockwork.ts'
import type { Attempt } from '../worker/attempt.ts'

const WEEK = { from: '2024-03-01T00:00:00Z', to: '2024-03-07T00:00:00Z' }
const daysOf = (attempts: readonly Attempt[]) => attempts.map((run) => new Date(storedInputs(run).time).getUTCDate())

describeWith(['postgres'], 'a backfill', () => {
  const studio = new Clockwork()

  test("runs so many days at once, beside the job's own runs, until it is stopped", async () => {
    const { client } = studio
    const params = await studio.job()
    const backfill = await client.startBackfill({ params, body: { ...WEEK, parallelism: 3, order: 'newest-first' } })
    const first = await studio.takeAll()
    expect(daysOf(first)).toEqual([7, 6, 5])
    await studio.end(first[1], failure())
    const next = await studio.takeAll()
    expect(daysOf(next)).toEqual([4])
    await client.runNow({ params })
    expect(await studio.takeAll()).toMatchObject([{ lane: '' }])

    expect(await client.stopBackfill({ params: backfill })).toMatchObject({
      status: 'running',
      runs: { queued: 0, running: 3, failed: 1, stopped: 3 },
    })
    for (const attempt of [first[0], first[2], next[0]]) await studio.end(attempt, { status: 'stopped' })
    expect(await client.listBackfills()).toMatchObject([{ status: 'stopped', runs: { stopped: 6 } }])
  })

  test('queues a run again that only waited for its sibling, but not for a stranger', async () => {
    const params = await studio.job()
    await studio.client.startBackfill({ params, body: { ...WEEK, to: '2024-03-02T00:00:00Z', parallelism: 2 } })
    const [first, second] = await studio.takeAll()
    await studio.end(first)
    await studio.end(second, failure('busy'))
    expect(await studio.client.getRun({ params: second! })).toMatchObject({ status: 'queued', retries: 0 })
    await expect.poll(() => studio.take()).toBeDefined()
    await studio.end({ ...second!, attempt: 2 }, failure('busy'))
    expect((await studio.client.getRun({ params: second! })).status).toBe('failed')
  })

  test("tiles an incremental job's range by its firings", async () => {
    const params = await studio.job({ source: { cursor: 'changed' }, settings: { timeZone: 'Asia/Shanghai' } })
    await studio.client.saveSchedule({ params, body: { cron: '0 2 * * *' } })
    await studio.client.startBackfill({
      params,
      body: { from: '2024-03-01T00:00:00+08:00', to: '2024-03-02T12:00:00+08:00' },
    })
    expect((await studio.runsOf(params)).map(({ businessDate, action }) => [businessDate, action])).toEqual([
      ['2024-03-01', { kind: 'reload', from: '2024-03-01 00:00:00.000', through: '2024-03-01 01:59:59.999999999' }],
      ['2024-03-02', { kind: 'reload', from: '2024-03-01 02:00:00.000', through: '2024-03-02 01:59:59.999999999' }],
      ['2024-03-03', { kind: 'reload', from: '2024-03-02 02:00:00.000', through: '2024-03-02 12:00:00.000999999' }],
    ])
  })

  test('leaves no gap in the hour that the clocks repeat', async () => {
    const params = await studio.job({ source: { cursor: 'changed' }, settings: { timeZone: 'America/New_York' } })
    await studio.client.saveSchedule({ params, body: { cron: '0 * * * *' } })
    await studio.client.startBackfill({ params, body: { from: '2024-11-03T05:00:00Z', to: '2024-11-03T07:59:00Z' } })
    expect((await studio.runsOf(params)).map(({ action }) => action)).toMatchObject([
      { from: '2024-11-03 01:00:00.000', through: '2024-11-03 01:00:00.000' },
      { from: '2024-11-03 01:00:00.000', through: '2024-11-03 02:00:00.000' },
      { from: '2024-11-03 02:00:00.000', through: '2024-11-03 02:59:00.001' },
    ])
  })

  test('takes dependents along when asked, each after its own date', async () => {
    const [params, report] = [await studio.job({ source: { cursor: 'changed' } }), await studio.job()]
    await studio.client.saveSchedule({ params: report, body: { after: [params.id], enabled: true } })
    const body = { ...WEEK, to: '2024-03-02T23:59:59Z', parallelism: 2 }
    await studio.client.startBackfill({ params, body })
    for (const attempt of await studio.takeAll()) await studio.end(attempt)
    expect(await studio.runsOf(report)).toEqual([])

    await studio.client.startBackfill({ params, body: { ...body, withDependents: true } })
    const loads = await studio.takeAll()
    expect(loads).toMatchObject([{ jobId: params.id }, { jobId: params.id }])
    await studio.end(loads[0], failure())
    await studio.end(loads[1])
    const reports = await studio.takeAll()
    expect([reports[0]?.jobId, daysOf(reports)]).toEqual([report.id, [3]])
  })

  test('runs a dependent once when its failed upstream run is rerun, and starts none that it left out', async () => {
    const { client } = studio
    for (const withDependents of [true, false]) {
      const [params, report] = [await studio.job(), await studio.job()]
      await client.saveSchedule({ params: report, body: { after: [params.id], enabled: true } })
      await client.startBackfill({ params, body: { ...WEEK, to: WEEK.from, withDependents } })
      const load = await studio.take()
      await studio.end(load, failure())
      await client.rerun({ params: load!, body: { tables: 'all' } })
      await studio.end(await studio.take())
      expect((await studio.runsOf(report)).map(({ trigger }) => trigger)).toEqual(withDependents ? ['backfill'] : [])
      await studio.takeAll()
    }
  })

  test("takes the place of a dependent's firing that still waits for that date", async () => {
    const [params, report] = [await studio.job(), await studio.job()]
    const body = { cron: '0 0 * * *', enabled: true, endAt: WEEK.from }
    await studio.client.saveSchedule({ params, body })
    await studio.client.saveSchedule({ params: report, body: { ...body, after: [params.id] } })
    await studio.app.studio.db.schedule.updateMany({ data: { nextAt: new Date(WEEK.from) } })
    await studio.tick()
    const load = await studio.take()
    expect(storedInputs(load!).isFiring).toBe(true)
    await studio.end(load, failure())
    await studio.client.startBackfill({ params, body: { ...WEEK, to: WEEK.from, withDependents: true } })
    await studio.end(await studio.take())
    expect(await studio.takeAll()).toMatchObject([{ jobId: report.id }])
  })

  test('is refused for a job that sends new files as messages', async () => {
    const { client } = studio
    const files = await client.createConnection({ body: { name: 'In', connector: 'file', options: { path: 'in' } } })
    const url = 'http://127.0.0.1/cgi-bin/webhook/send?key=unused'
    const robot = await client.createConnection({ body: { name: 'Robot', connector: 'wecom', options: { url } } })
    const params = await studio.job({
      source: { connection: files.id, onlyNewFiles: true },
      sink: { connection: robot.id, schema: undefined },
    })
    const { problem } = await refusalOf(client.startBackfill({ params, body: WEEK }))
    expect(problem.message.en).toContain('cannot be backfilled')
  })

  test('is refused for a range that is backwards, empty or too long', async () => {
    const params = await studio.job()
    const ranges = [
      { from: WEEK.to, to: WEEK.from },
      { from: '2024-03-01T01:00:00Z', to: '2024-03-01T02:00:00Z' },
      { from: '1999-01-01T00:00:00Z', to: WEEK.to },
    ]
    const refusals = await Promise.all(ranges.map((body) => refusalOf(studio.client.startBackfill({ params, body }))))
    expect(refusals.map(({ problem }) => problem.message.en)).toEqual([
      'The range starts after its end, or in the future.',
      'The job has no firing in that range.',
      'That backfill would make more than 1,000 runs.',
    ])
    expect(await studio.client.listBackfills()).toEqual([])
  })
})
