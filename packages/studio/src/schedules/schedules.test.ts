import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { MAX_WAITING_RUNS, type Input } from '../api/contract.ts'
import { refusalOf } from '../testing/client.ts'
import { Clockwork, failure } from '../testing/clockwork.ts'

type Job = { id: string }

describeWith(['postgres'], 'a schedule', () => {
  const studio = new Clockwork()
  /** Its firings lie ahead of the real clock, so only the test's ticks reach them. */
  const schedule = (params: Job, body: Input<'saveSchedule'>['body']) =>
    studio.client.saveSchedule({ params, body: { enabled: true, startAt: '2090-01-01T00:00:00Z', ...body } })
  const timesOf = async (job: Job) => (await studio.runsOf(job)).map(({ inputs }) => inputs.time.slice(5, 16))
  const statesOf = async (job: Job) => (await studio.runsOf(job)).map((run) => run.waiting?.reason ?? run.status)

  test('makes one run for each firing between its start and end, however many tick at once', async () => {
    const job = await studio.job({ settings: { timeZone: 'Asia/Shanghai' } })
    await schedule(job, { cron: '0 30 2 * * ?', endAt: '2090-01-02T18:30:00Z' })
    for (const time of ['01T18:29:59', '01T18:30:00', '01T18:30:01', '02T18:30:00', '03T18:30:00'])
      await Promise.all([1, 2, 3].map(() => studio.tick(`2090-01-${time}Z`)))
    expect(await studio.runsOf(job)).toMatchObject([
      { trigger: 'schedule', version: 1, businessDate: '2090-01-02', inputs: { time: '2090-01-01T18:30:00.000Z' } },
      { trigger: 'schedule', version: 1, businessDate: '2090-01-03', inputs: { time: '2090-01-02T18:30:00.000Z' } },
    ])
    expect((await studio.client.getSchedule({ params: job })).schedule).toMatchObject({ enabled: true, nextAt: null })

    // As after the clock was set back.
    await schedule(job, { cron: '30 2 * * *' })
    await studio.tick('2090-01-02T18:30:00Z')
    expect(await timesOf(job)).toHaveLength(2)
  })

  test('begins off, and does not fire on being switched on', async () => {
    const params = await studio.job()
    const body = { cron: '0 3 * * *', startAt: '2020-01-01T00:00:00Z' }
    expect((await studio.client.saveSchedule({ params, body })).schedule).toMatchObject({
      enabled: false,
      nextAt: null,
    })
    const toggle = (enabled: boolean) => studio.client.switchSchedule({ params, body: { enabled } })
    await toggle(true)
    await studio.app.studio.db.schedule.updateMany({ data: { nextAt: new Date('2020-01-01T03:00Z') } })
    await toggle(false)
    const before = Date.now()
    const nextAt = (await toggle(true)).schedule!.nextAt!
    await studio.tick(new Date(before).toISOString())
    expect(await timesOf(params)).toEqual([])
    expect(nextAt).toMatch(/T03:00:00/)
    expect(Date.parse(nextAt)).toBeGreaterThan(before)
  })

  test('runs once on each day that the clocks change', async () => {
    const job = await studio.job()
    await schedule(job, { cron: '30 1,2 12 3 *', timeZone: 'America/New_York' })
    await studio.tick('2090-03-13T00:00Z')
    await schedule(job, { cron: '30 1 5,6 11 *', timeZone: 'America/New_York' })
    for (const time of ['05T05:30', '05T06:30', '06T06:30']) await studio.tick(`2090-11-${time}Z`)
    expect(await timesOf(job)).toEqual(['03-12T06:30', '03-12T07:00', '11-05T05:30', '11-06T06:30'])
  })

  test('catches up after an outage as its policy says', async () => {
    const jobs = []
    for (const missed of ['all', 'latest', 'skip'] as const) {
      jobs.push(await studio.job())
      await schedule(jobs.at(-1)!, { cron: '0 3 * * *', missed })
    }
    await studio.tick('2090-01-03T14:00Z')
    expect(await Promise.all(jobs.map(timesOf))).toEqual([
      ['01-01T03:00', '01-02T03:00', '01-03T03:00'],
      ['01-03T03:00'],
      [],
    ])
    expect(await studio.logOf((await studio.runsOf(jobs[1]!))[0]!)).toContain(
      'from 2090-01-01 03:00:00 UTC, were missed',
    )
    await studio.tick('2090-01-04T03:00:20Z')
    expect(await timesOf(jobs[2]!)).toEqual(['01-04T03:00'])
  })

  test('bounds what is caught up and what piles up, keeping the latest', async () => {
    const job = await studio.job()
    await schedule(job, { cron: '* * * * * ?' })
    await studio.tick('2091-01-01T00:00:59Z')
    await studio.tick('2091-01-01T00:01:02Z')
    const runs = await studio.runsOf(job)
    expect([runs[0]!.inputs.time, runs.length]).toEqual(['2091-01-01T00:00:10.000Z', MAX_WAITING_RUNS + 3])
    expect((await statesOf(job)).slice(0, 4)).toEqual(['no-worker', 'stopped', 'stopped', 'earlier-run'])
    expect(await studio.logOf(runs[1]!)).toContain('dropped')
  })

  test.for([
    ['wait', ['running', 'earlier-run', 'earlier-run'], ['succeeded', 'running', 'earlier-run']],
    ['skip', ['running', 'stopped', 'stopped'], ['succeeded', 'stopped', 'stopped']],
    ['replace', ['running', 'stopped', 'earlier-run'], ['stopped', 'stopped', 'running']],
  ] as const)('meets a running run by the policy %s', async ([overlap, during, afterwards]) => {
    const job = await studio.job()
    await schedule(job, { cron: '* * * * *', overlap })
    await studio.tick('2090-01-01T00:00Z')
    const first = await studio.take()
    await studio.tick('2090-01-01T00:01Z')
    await studio.tick('2090-01-01T00:02Z')
    expect(await studio.take()).toBeUndefined()
    expect(await statesOf(job)).toEqual(during)
    const { stopRequested } = await studio.client.getRun({ params: first! })
    expect((await studio.client.getJob({ params: job })).activeRunId).toBe(first!.id)
    await studio.end(first, { status: stopRequested ? 'stopped' : 'succeeded' })
    await studio.take()
    expect(await statesOf(job)).toEqual(afterwards)
  })

  test('runs the latest or the pinned version, never the draft, and keeps the connections that it needs', async () => {
    const { client } = studio
    const [params, other] = [await studio.app.addJob(), await studio.app.addJob()]
    expect((await refusalOf(schedule(params, { cron: '* * * * *' }))).status).toBe(409)
    const first = (await client.getJob({ params })).document
    const second = (await client.getJob({ params: other })).document
    await client.submitVersion({ params, body: { baseRevision: 1 } })
    await schedule(params, { cron: '* * * * *' })
    await client.saveDraft({ params, body: { baseRevision: 1, document: second } })
    await studio.tick('2090-01-01T00:00Z')
    await client.submitVersion({ params, body: { baseRevision: 2 } })
    await studio.tick('2090-01-01T00:01Z')
    await schedule(params, { cron: '* * * * *', version: 1, startAt: '2090-01-01T00:02:00Z' })
    await studio.tick('2090-01-01T00:02Z')
    const runs = await studio.runsOf(params)
    expect(await Promise.all(runs.map((run) => client.getRunDocument({ params: run })))).toEqual([first, second, first])

    for (const run of runs) await client.stopRun({ params: run })
    expect(await client.runNow({ params })).toMatchObject({ version: 1, trigger: 'manual' })
    const connection = { id: first.nodes.find((node) => node.kind === 'source')!.connection }
    expect((await refusalOf(client.deleteConnection({ params: connection }))).status).toBe(409)
    expect(await client.listSchedules()).toMatchObject([{ latestVersion: 2, lastRuns: { length: 4 } }])
    await client.deleteSchedule({ params })
    await client.deleteConnection({ params: connection })
  })

  test('is refused when it cannot work', async () => {
    const job = await studio.job()
    const bodies = [
      {},
      { cron: '61 * * * *' },
      { cron: '0 0 30 2 *' },
      { cron: '* * * * *', timeZone: 'Mars/Base' },
      { cron: '* * * * *', endAt: '2089-01-01T00:00:00Z' },
      { cron: '* * * * *', version: 2 },
      { after: ['nothing'] },
      { after: [job.id] },
    ]
    const refusals = await Promise.all(bodies.map((body) => refusalOf(schedule(job, body))))
    expect(refusals.map(({ status }) => status)).toEqual([400, 400, 400, 400, 400, 404, 404, 409])
    expect((await studio.client.getSchedule({ params: job })).schedule).toBeNull()
  })

  test('with a cron and upstream jobs waits for their success on the same date', async () => {
    const [load, report] = [await studio.job({}, 'Load'), await studio.job()]
    await schedule(load, { cron: '0 2 * * *' })
    await schedule(report, { cron: '0 1 * * *', after: [load.id], overlap: 'skip' })
    await studio.tick('2090-01-01T02:00Z')
    await studio.end(await studio.take(), failure())
    await studio.tick('2090-01-02T02:00Z')
    await studio.end(await studio.take())
    expect(await studio.runsOf(report)).toMatchObject([
      { waiting: { message: { en: 'It waits for Load to succeed for 2090-01-01.' } } },
      { waiting: { reason: 'no-worker' } },
    ])
    await studio.end(await studio.take())

    const time = '2090-01-01T02:00:00Z'
    for (const version of [undefined, 1]) {
      expect(await statesOf(report)).toEqual(['upstream', 'succeeded'])
      await studio.client.startRun({ params: load, body: { time, version } })
      await studio.end(await studio.take())
    }
    expect(await studio.take()).toMatchObject({ jobId: report.id })
  })

  test("that is hourly waits for the same hour's upstream run", async () => {
    const [load, report, mail] = [await studio.job(), await studio.job(), await studio.job()]
    await schedule(load, { cron: '0 * * * *' })
    await schedule(report, { cron: '0 * * * *', after: [load.id] })
    await schedule(mail, { after: [load.id, report.id] })
    for (const hour of ['00', '01']) {
      await studio.tick(`2090-01-01T${hour}:00Z`)
      for (const { id } of [load, report, mail]) {
        const taken = await studio.takeAll()
        expect(taken).toMatchObject([{ jobId: id }])
        await studio.end(taken[0])
      }
    }
    expect(await timesOf(mail)).toEqual(['01-01T00:00', '01-01T01:00'])
  })

  test('without a cron fires once when all its upstream jobs have succeeded, for their date', async () => {
    const east = { settings: { timeZone: 'Asia/Shanghai' } }
    const [orders, users, report] = [await studio.job(east), await studio.job(east), await studio.job()]
    await schedule(report, { after: [orders.id, users.id], startAt: null })
    const succeed = async (params: Job, time: string) => {
      await studio.client.startRun({ params, body: { version: 1, time } })
      await studio.end(await studio.take())
    }
    await succeed(orders, '2024-03-05T01:00:00+08:00')
    await succeed(users, '2024-03-04T02:00:00+08:00')
    expect(await timesOf(report)).toEqual([])
    await succeed(users, '2024-03-05T02:00:00+08:00')
    await studio.end(await studio.take())
    await succeed(orders, '2024-03-05T01:00:00+08:00')
    await studio.client.switchSchedule({ params: report, body: { enabled: false } })
    await succeed(orders, '2024-03-04T01:00:00+08:00')
    expect(await studio.runsOf(report)).toMatchObject([
      { trigger: 'dependency', businessDate: '2024-03-05', status: 'succeeded' },
    ])
    expect((await refusalOf(studio.client.deleteNode({ params: orders }))).status).toBe(409)
  })

  test('without a cron fires for a failed hour that is rerun, which replaces no later one', async () => {
    const [load, report] = [await studio.job(), await studio.job()]
    await schedule(load, { cron: '0 * * * *' })
    await schedule(report, { after: [load.id], overlap: 'replace' })
    await studio.tick('2090-01-01T00:00Z')
    const failed = await studio.take()
    await studio.end(failed, failure())
    await studio.tick('2090-01-01T01:00Z')
    await studio.end(await studio.take())
    await studio.take()
    await studio.client.rerun({ params: failed!, body: { tables: 'failed' } })
    await studio.end(await studio.take())
    expect(await timesOf(report)).toEqual(['01-01T01:00', '01-01T00:00'])
    expect(await studio.runsOf(report)).toMatchObject([{ stopRequested: false }, { status: 'queued' }])
  })

  test('closes no cycle, even by edits at the same moment', async () => {
    const jobs = [await studio.job({}, 'A'), await studio.job({}, 'B'), await studio.job({}, 'C')]
    const edits = await Promise.allSettled(jobs.map((job, index) => schedule(job, { after: [jobs.at(index - 1)!.id] })))
    expect(edits.flatMap((edit) => (edit.status === 'rejected' ? [edit.reason.problem.message.en] : []))).toEqual([
      expect.stringMatching(/: (A → B → C → A|B → C → A → B|C → A → B → C)\.$/),
    ])
  })
})
