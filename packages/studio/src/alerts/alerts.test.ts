// The test ends each attempt by hand, and calls the workers' chores itself.
import { PenstockError, say } from '@penstock/core'
import type { Alert, AlertEvent, AlertTarget, JobSettings, Problem, TableReport } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { noteTimeout } from '../runs/retries.ts'
import type { Ending } from '../runs/write.ts'
import { refusalOf } from '../testing/client.ts'
import { ORIGIN, testStudio, type TestStudio } from '../testing/test-studio.ts'
import { claimRun } from '../worker/attempt.ts'
import { Recorder } from '../worker/recorder.ts'
import { checkDeadlines, nextDeadline } from './deadlines.ts'
import { deliverAlerts, type SendAlert } from './deliver.ts'

const WORKER = { id: 'w', name: 'w:1', group: 'default', concurrency: 1 }
const BROKE: Problem = { code: 'server', message: say('It broke.', '出错了。'), remedy: say('Mend it.', '请修复。') }
const TABLE = { index: 0, name: 'orders', target: 'orders', read: 3, written: 3, rejected: 0, zeroDates: 0, seconds: 0 }
const HOOK = 'http://127.0.0.1:1/hook/s3cret'

test('a deadline keeps to its weekdays and its zone, through a change of clocks', () => {
  const next = (time: string, weekdays: number[], after: string) =>
    new Date(nextDeadline({ time, timeZone: 'America/New_York', weekdays }, Date.parse(after))).toISOString()
  expect(next('08:00', [1], '2025-03-03T13:00:00Z')).toBe('2025-03-10T12:00:00.000Z')
  expect(next('02:30', [7], '2025-03-08T12:00:00Z')).toBe('2025-03-09T07:30:00.000Z')
  expect(next('01:30', [7, 1], '2025-11-02T05:30:00Z')).toBe('2025-11-03T06:30:00.000Z')
})

describeWith(['postgres'], 'alerts', () => {
  let app: TestStudio
  let channelId: string
  let sent: (Alert & { target: AlertTarget })[]
  const collect: SendAlert = async (target, alert) => void sent.push({ ...alert, target })

  beforeAll(async () => void (app = await testStudio()))
  afterAll(() => app[Symbol.asyncDispose]())
  beforeEach(async () => {
    sent = []
    await app.studio.db.alertChannel.deleteMany()
    const target = { kind: 'webhook', url: HOOK, authorization: 'Bearer t0ken' } as const
    channelId = (await app.client.createAlertChannel({ body: { name: 'Ops', target } })).id
  })

  async function submitted(settings?: Partial<JobSettings>) {
    const job = await app.addJob(undefined, undefined, { settings })
    await app.client.submitVersion({ params: job, body: { baseRevision: 1 } })
    return job
  }
  async function endAttempt(ending: Ending, table?: Partial<TableReport>) {
    const recorder = new Recorder(app.studio, (await claimRun(app.studio, WORKER))!)
    if (table) recorder.record({ kind: 'progress', tables: [{ ...TABLE, status: 'done', ...table }] })
    await recorder.flush(ending)
  }
  async function run(job: { id: string }, status: Ending['status'], table?: Partial<TableReport>) {
    const { id } = await app.client.startRun({ params: job, body: { version: 1 } })
    await endAttempt({ status, error: status === 'failed' && !table ? BROKE : undefined }, table)
    return id
  }
  const rule = (events: AlertEvent[], jobId?: string) =>
    app.client.createAlertRule({ body: { channelId, jobId, events } })
  const deliver = (send = collect) => Promise.all([1, 2, 3].map(() => deliverAlerts(app.studio, send)))
  const makeDue = () => app.studio.db.alertDelivery.updateMany({ data: { dueAt: new Date(0) } })

  test('a failure is told once, after the last retry, and so is the recovery', async () => {
    const job = await submitted({ retry: { times: 1, intervalSeconds: 0 } })
    await rule(['failure', 'recovery'])
    await rule(['failure'], job.id)
    const id = await run(job, 'failed')
    expect(await app.client.listAlertDeliveries()).toEqual([])
    await endAttempt({ status: 'failed', error: BROKE })
    await run(job, 'stopped')
    await run(job, 'succeeded', {})
    await run(job, 'succeeded')
    await deliver()
    expect(sent).toMatchObject([
      {
        event: 'failure',
        link: `${ORIGIN}/runs/${id}`,
        detail: expect.stringMatching(/attempt 2.\nIt broke.\nMend it.$/),
      },
      { event: 'recovery', detail: expect.stringContaining('Rows written: 3.') },
    ])
    const { attempts } = await app.client.getRunTimeline({ params: { id } })
    expect(attempts.map(({ number, status }) => [number, status])).toEqual([
      [1, 'failed'],
      [2, 'failed'],
    ])
  })

  test('drafts, other jobs and other events tell nobody', async () => {
    const [watched, other] = [await submitted(), await submitted()]
    await rule(['failure'], watched.id)
    await rule(['timeout'])
    await run(other, 'failed')
    await app.client.startRun({ params: watched })
    await endAttempt({ status: 'failed', error: BROKE })
    expect(await app.client.listAlertDeliveries()).toEqual([])
  })

  test('a timeout is told while the run goes on, and a schema change in place of its failure', async () => {
    const job = await submitted()
    await rule(['failure', 'timeout', 'schema-change'])
    const { id } = await app.client.startRun({ params: job, body: { version: 1 } })
    for (const _ of [1, 2]) await noteTimeout(app.studio.db, id, { seconds: 5, action: 'warn' })
    const schemaChanges = [say('Column "x" is new.', '新增字段“x”。')]
    await endAttempt(
      { status: 'failed' },
      { status: 'failed', schemaChanges, error: { ...BROKE, code: 'schema-change' } },
    )
    await deliver()
    expect(sent.map(({ event, detail }) => [event, detail.split('\n')[1]])).toEqual([
      ['timeout', 'The run has outlasted its timeout of 5 s.'],
      ['schema-change', 'orders: Column "x" is new.'],
    ])
  })

  test('a job is late if it was due and has not succeeded by the deadline', async () => {
    const [late, punctual, notDue] = [await submitted(), await submitted(), await submitted()]
    for (const params of [late, punctual])
      await app.client.saveSchedule({ params, body: { cron: '* * * * *', enabled: true } })
    await app.client.saveSchedule({ params: notDue, body: { cron: '0 0 0 1 1 ? 2099', enabled: true } })
    const deadline = { time: '23:59', timeZone: 'UTC', weekdays: [1, 2, 3, 4, 5, 6, 7] }
    const due = nextDeadline(deadline, Date.now())
    await app.studio.db.schedule.updateMany({ where: { cron: '* * * * *' }, data: { nextAt: new Date(due - 1) } })
    await app.studio.db.jobHealth.create({ data: { jobId: punctual.id, succeededAt: new Date(due - 1) } })
    await app.client.createAlertRule({ body: { channelId, events: ['late', 'recovery'], deadline } })
    await checkDeadlines(app.studio, due - 1)
    expect(await app.client.listAlertDeliveries()).toEqual([])
    await Promise.all([0, 0, 1].map((later) => checkDeadlines(app.studio, due + later)))
    expect((await app.client.getOverview()).lateJobs).toMatchObject([{ jobId: late.id, reason: 'deadline' }])
    await run(late, 'succeeded')
    await deliver()
    expect(sent.map(({ event, jobId }) => [event, jobId])).toEqual([
      ['late', late.id],
      ['recovery', late.id],
    ])
    expect((await app.client.getOverview()).lateJobs).toEqual([])
    await app.studio.db.schedule.deleteMany()
  })

  test('a delivery is retried, holds back its job’s next, is given up in sight, and can be sent again', async () => {
    const job = await submitted()
    await rule(['failure', 'recovery'])
    await run(job, 'failed')
    await run(job, 'succeeded')
    const failing =
      (code: Problem['code']): SendAlert =>
      (target, alert, ...rest) =>
        alert.event === 'failure'
          ? Promise.reject(new PenstockError(code, BROKE.message))
          : collect(target, alert, ...rest)
    await deliver(failing('busy'))
    for (let attempts = 0; attempts < 8; attempts++) {
      expect([sent, (await app.client.listAlertDeliveries())[1]]).toMatchObject([[], { status: 'pending', attempts }])
      await makeDue()
      await deliver(failing('server'))
    }
    const [lost] = await app.client.listAlertDeliveries({ query: { status: 'failed' } })
    expect(lost).toMatchObject({ event: 'failure', attempts: 8, error: { message: BROKE.message } })
    expect((await app.client.getOverview()).counts.undeliveredAlerts).toBe(1)
    await app.client.resendAlert({ params: { id: lost!.id } })
    await deliver()
    expect(sent.map(({ event }) => event)).toEqual(['recovery', 'failure'])
  })

  test('secrets are neither shown nor stored in the clear, and do not follow a channel to another server', async () => {
    const params = { id: channelId }
    expect((await refusalOf(app.client.testAlertChannel({ params }))).status).toBe(503)
    const stop = await app.addWorker({ sendAlert: collect })
    for (const url of [undefined, 'http://127.0.0.1:2/other']) {
      await app.client.updateAlertChannel({
        params,
        body: { name: 'Ops', locale: 'zh', target: { kind: 'webhook', url } },
      })
      expect(JSON.stringify([await app.studio.db.alertChannel.findMany(), app.jar.replies])).not.toMatch(/s3cret|t0ken/)
      await app.client.testAlertChannel({ params })
    }
    await stop()
    expect(sent.map(({ target }) => target)).toEqual([
      { kind: 'webhook', url: HOOK, authorization: 'Bearer t0ken' },
      { kind: 'webhook', url: 'http://127.0.0.1:2/other' },
    ])
    expect(sent[0]!.title).toBe('来自 Penstock 的测试告警')

    const mail = { kind: 'email' as const, host: '127.0.0.1', user: 'u', from: 'p@example.com', to: ['a@example.com'] }
    const save = (target: typeof mail & { password?: string; port?: number }) =>
      app.client.updateAlertChannel({ params, body: { name: 'Ops', target } })
    await save({ ...mail, password: 'p' })
    expect((await save(mail)).secretNames).toEqual(['password'])
    expect((await refusalOf(save({ ...mail, port: 25 }))).status).toBe(400)
    const robot = { name: 'Robot', target: { kind: 'wecom', url: 'http://127.0.0.1:1/no-key' } } as const
    expect((await refusalOf(app.client.createAlertChannel({ body: robot }))).status).toBe(400)
  })
})
