// The life of a run, with the test in the engine's place so that it decides each moment.
// The tests of `penstock worker` use the real engine.
import { once } from 'node:events'
import { databaseSyncJob, say, type RunHost, type RunReport, type RunRequest, type TableReport } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { MAX_LOSSES, settleLapsedRuns } from '../runs/recovery.ts'
import { logLine } from '../runs/write.ts'
import { refusalOf, runEnd } from '../testing/client.ts'
import { testStudio, type TestStudio } from '../testing/test-studio.ts'
import { claimRun } from './attempt.ts'
import { Recorder } from './recorder.ts'
import { PrismaStateStore } from './state-store.ts'

const LOST_WORKER = { id: 'lost', name: 'lost:1', group: 'default', concurrency: 1 }

function table(index: number, more: Partial<TableReport> = {}): TableReport {
  const name = `t${index}`
  return {
    index,
    name,
    target: name,
    status: 'waiting',
    read: 0,
    written: 0,
    rejected: 0,
    zeroDates: 0,
    seconds: 0,
    ...more,
  }
}

function report(status: RunReport['status'], tables: TableReport[] = []): RunReport {
  return { status, tables, seconds: 0, resumed: false }
}

async function handDrivenWorker(app: TestStudio) {
  const calls: { request: RunRequest; host: RunHost; end: (report: RunReport) => void }[] = []
  const stop = await app.addWorker({
    runJob: (request, host) =>
      new Promise((end) => {
        calls.push({ request, host, end })
        void once(host.signal, 'abort').then(() => end(report('stopped')))
      }),
  })
  async function next() {
    await expect.poll(() => calls.length).toBeGreaterThan(0)
    return calls.shift()!
  }
  return { next, stop }
}

async function lapse(app: TestStudio) {
  await app.studio.db.run.updateMany({ where: { status: 'running' }, data: { leaseUntil: new Date(0) } })
  await settleLapsedRuns(app.studio)
}

const logOf = async (app: TestStudio, params: { id: string }) =>
  (await app.client.listRunLogs({ params })).lines.map(({ message }) => message.en).join('\n')

describeWith(['postgres'], 'a run', () => {
  test('is pinned to its document, and is the only active one of its job', async () => {
    await using app = await testStudio()
    const job = await app.addJob()
    const { document } = await app.client.getJob({ params: job })
    const starts = await Promise.allSettled(
      [1, 2, 3].map(() => app.client.startRun({ params: job, body: { startOver: true } })),
    )
    expect(starts.flatMap((start) => (start.status === 'rejected' ? [start.reason.status] : []))).toEqual([409, 409])
    const { activeRunId } = await app.client.saveDraft({
      params: job,
      body: { baseRevision: 1, document: databaseSyncJob() },
    })
    expect(await logOf(app, { id: activeRunId! })).toContain('No worker is running')

    const { request } = await (await handDrivenWorker(app)).next()
    expect(request).toMatchObject({ jobKey: job.id, runId: activeRunId, document, startOver: true })
    await expect(app.scratch.sql(`update "Run" set draft = '{}'`)).rejects.toThrow('immutable')
  })

  test('keeps the latest counts of its ports, with their rates', async () => {
    await using app = await testStudio()
    const worker = await handDrivenWorker(app)
    const params = await app.client.startRun({ params: await app.addJob() })
    const { host, end } = await worker.next()
    const flow = async () => (await app.client.getRun({ params })).flow
    expect(await flow()).toEqual([])

    const port = { node: 'a\0b', port: 'out', rows: 10, rejected: 0 }
    host.onEvent({ kind: 'flow', ports: [port] })
    await expect.poll(flow).toMatchObject([port])
    const last = [
      { ...port, rows: 3_000_000_000 },
      { node: 'check', port: 'failed', rows: 2, rejected: 1 },
    ]
    host.onEvent({ kind: 'flow', ports: last })
    end(report('succeeded'))
    await runEnd(app.client, params)
    expect(await flow()).toMatchObject(last)
    expect((await flow())[0]!.rate).toBeGreaterThan(0)
  })

  test('counts a row once however many sinks take it, and has nodes called as on the canvas', async () => {
    await using app = await testStudio()
    const worker = await handDrivenWorker(app)
    const params = await app.client.startRun({ params: await app.addJob() })
    const { request, host, end } = await worker.next()
    const source = request.document.nodes.find((node) => node.kind === 'source')!
    const sink = request.document.nodes.find((node) => node.kind === 'sink')!
    expect(sink.label).toContain((await app.client.getConnection({ params: { id: sink.connection } })).name)

    // Of ten rows, seven go to two sinks and three to a third.
    const ports = [source.id, 'check'].map((node) => ({ node, port: 'out', rows: 10, rejected: 0 }))
    host.onEvent({ kind: 'flow', ports })
    const tables = [7, 7, 3].map((read, index) =>
      table(index, { sink: `s${index}`, status: 'done', read, written: read }),
    )
    end(report('succeeded', tables))
    expect((await runEnd(app.client, params)).totals).toMatchObject({ read: 10, written: 17 })
  })

  test('reports only what changed among 5,000 tables, and pages 100,000 log lines', async () => {
    await using app = await testStudio()
    const worker = await handDrivenWorker(app)
    const params = await app.client.startRun({ params: await app.addJob() })
    const { host, end } = await worker.next()
    const tables = Array.from({ length: 5_000 }, (_, index) => table(index))
    host.onEvent({ kind: 'progress', tables })
    await expect.poll(async () => (await app.client.getRun({ params })).tables.length).toBe(5_000)
    const { cursor: since } = await app.client.getRun({ params })
    expect((await app.client.getRun({ params, query: { since } })).tables).toEqual([])

    const changed = table(7, { status: 'running', read: 3_000_000_000, name: 'a\0b' })
    host.onEvent({ kind: 'progress', tables: [changed] })
    await expect
      .poll(() => app.client.getRun({ params, query: { since } }))
      .toMatchObject({ tables: [changed], totals: { tables: 5_000, read: 3_000_000_000 } })

    for (let n = 1; n <= 100_000; n++) {
      host.onEvent({
        kind: 'log',
        time: 1_700_000_000_123,
        level: n % 40_000 ? 'info' : 'error',
        message: say(`"${n}"\0\\`, `第 ${n} 行\ud800`),
      })
    }
    end(
      report(
        'succeeded',
        tables.map((one) => ({ ...one, status: 'done', written: 2 })),
      ),
    )
    expect(await runEnd(app.client, params)).toMatchObject({
      status: 'succeeded',
      logLines: 100_000,
      totals: { tablesDone: 5_000, written: 10_000 },
    })
    expect(await app.client.listRunLogs({ params, query: { after: 99_998, limit: 1 } })).toEqual({
      lines: [
        {
          seq: 99_999,
          time: '2023-11-14T22:13:20.123Z',
          level: 'info',
          message: say('"99999"␀\\', '第 99999 行\ufffd'),
        },
      ],
      more: true,
    })
    expect(await app.client.listRunLogs({ params, query: { level: 'warn' } })).toMatchObject({
      lines: [{ seq: 40_000 }, { seq: 80_000 }],
      more: false,
    })
  })

  test('that fails keeps its cause and rejected rows, and shows in the lists and the overview', async () => {
    await using app = await testStudio()
    const worker = await handDrivenWorker(app)
    const [good, bad] = [await app.addJob(), await app.addJob()]
    const first = await app.client.startRun({ params: good })
    ;(await worker.next()).end(report('succeeded', [table(0, { status: 'done', written: 5 })]))
    await runEnd(app.client, first)

    const params = await app.client.startRun({ params: bad })
    const { host, end } = await worker.next()
    const error = { code: 'rejected', message: say('Holds \0.', '含有 \0。') } as const
    const rows = ['a', 'b', 'b'].map((name, n) => ({
      table: name,
      key: `id=${n}`,
      reason: error.message,
      values: { text: '\0', none: null },
    }))
    await host.store.keepRejects(params.id, rows)
    end(report('failed', [table(0, { status: 'failed', error })]))
    expect(await runEnd(app.client, params)).toMatchObject({ status: 'failed', error, totals: { tablesFailed: 1 } })
    expect(await app.client.listRejectedRows({ params, query: { table: 'b', offset: 1 } })).toEqual({
      rows: [rows[2]],
      total: 2,
    })

    const ids = async (query: object) => (await app.client.listRuns({ query })).runs.map(({ id }) => id)
    const { nextCursor } = await app.client.listRuns({ query: { limit: 1 } })
    expect([
      await ids({}),
      await ids({ cursor: nextCursor }),
      await ids({ status: 'failed' }),
      await ids({ jobId: good.id }),
    ]).toEqual([[params.id, first.id], [first.id], [params.id], [first.id]])
    const overview = await app.client.getOverview({ query: { timeZone: 'Asia/Kathmandu' } })
    const activity = { succeeded: 1, failed: 1, stopped: 0, rowsWritten: 5 }
    expect(overview).toMatchObject({
      counts: { jobs: 2, activeRuns: 0, workersOnline: 1 },
      last24Hours: activity,
      failingRuns: [{ id: params.id }],
    })
    expect(overview.days).toHaveLength(14)
    expect(overview.days.reduce((sum, day) => sum + day.rowsWritten, 0)).toBe(5)
  })

  test('stops while queued, while running, and when its worker shuts down', async () => {
    await using app = await testStudio()
    const params = await app.addJob()
    const queued = await app.client.startRun({ params })
    expect(await app.client.stopRun({ params: queued })).toMatchObject({ status: 'stopped', attempt: 0 })

    const worker = await handDrivenWorker(app)
    const running = await app.client.startRun({ params })
    const { request, host } = await worker.next()
    expect(request.runId).toBe(running.id)
    host.onEvent({ kind: 'progress', tables: [table(0, { status: 'running' })] })
    await app.client.stopRun({ params: running })
    expect(await runEnd(app.client, running)).toMatchObject({
      status: 'stopped',
      error: null,
      tables: [{ status: 'stopped' }],
    })

    const interrupted = await app.client.startRun({ params })
    await worker.next()
    await worker.stop()
    expect((await app.client.getRun({ params: interrupted })).status).toBe('stopped')
    expect(await logOf(app, interrupted)).toContain('The worker is shutting down')
  })

  test('whose message was lost is queued again', async () => {
    await using app = await testStudio()
    const run = await app.client.startRun({ params: await app.addJob() })
    expect(
      await app.scratch.sql('with lost as (delete from bullmq.job returning 1) select count(*) from lost'),
    ).toEqual([['1']])
    expect((await (await handDrivenWorker(app)).next()).request.runId).toBe(run.id)
  })

  test('takes nothing from an attempt that lost its lease, and keeps what that attempt committed', async () => {
    await using app = await testStudio()
    const run = await app.client.startRun({ params: await app.addJob() })
    const stale = (await claimRun(app.studio, LOST_WORKER))!
    const [recorder, store] = [new Recorder(app.studio, stale), new PrismaStateStore(app.studio, stale)]
    recorder.record({ kind: 'progress', tables: [table(0, { status: 'done', written: 9 }), table(1), table(2)] })
    await recorder.flush()
    await store.keepRejects(
      run.id,
      ['t0', 't1'].map((name) => ({ table: name, key: '', reason: say('No.', '否。'), values: {} })),
    )
    await lapse(app)

    const { host, end } = await (await handDrivenWorker(app)).next()
    recorder.record({ kind: 'log', ...logLine('info', say('stale', '过期')) })
    for (const write of [
      () => recorder.flush({ status: 'failed' }),
      () => store.put('key', '1', 0),
      () => store.remove(''),
    ]) {
      await expect(write()).rejects.toMatchObject({ problem: { code: 'fenced' } })
    }
    expect(await host.store.list('')).toEqual([])
    end(report('succeeded', [table(0, { status: 'skipped' }), table(1, { status: 'done', written: 1 })]))
    expect(await runEnd(app.client, run)).toMatchObject({
      status: 'succeeded',
      attempt: 2,
      totals: { written: 10 },
      tables: [{ status: 'done' }, { status: 'done' }],
    })
    expect((await app.client.listRejectedRows({ params: run })).rows).toMatchObject([{ table: 't0' }])
    expect(await logOf(app, run)).toMatch(/lost:1 stopped answering during attempt 1\.$/)
  })

  test('aborts its engine on finding that it has been taken over', async () => {
    await using app = await testStudio()
    const worker = await handDrivenWorker(app)
    const params = await app.client.startRun({ params: await app.addJob() })
    const { host } = await worker.next()
    await app.studio.db.run.updateMany({ data: { attempt: 2 } })
    await expect.poll(() => host.signal.aborted).toBe(true)
    await worker.stop()
    expect((await app.client.getRun({ params })).status).toBe('running')
  })

  test('fails after losing its worker too often', async () => {
    await using app = await testStudio()
    const job = await app.addJob()
    const params = await app.client.startRun({ params: job })
    for (let attempt = 1; attempt <= MAX_LOSSES; attempt++) {
      expect((await refusalOf(app.client.startRun({ params: job }))).status).toBe(409)
      expect(await claimRun(app.studio, LOST_WORKER)).toMatchObject({ attempt })
      await lapse(app)
    }
    expect(await app.client.getRun({ params })).toMatchObject({
      status: 'failed',
      error: { message: { en: 'The run lost its worker 3 times.' } },
    })
    expect((await app.client.startRun({ params: job })).status).toBe('queued')
  })

  test('keeps engine state by compare-and-set, with literal prefixes', async () => {
    await using app = await testStudio()
    await app.client.startRun({ params: await app.addJob() })
    const store = new PrismaStateStore(app.studio, (await claimRun(app.studio, LOST_WORKER))!)
    expect((await Promise.all([store.put('a%/1', '1', 0), store.put('a%/1', '1', 0)])).filter(Boolean)).toHaveLength(1)
    expect([
      await store.put('a%/1', '2', 1),
      await store.put('a%/1', '3', 1),
      await store.put('absent', '1', 1),
    ]).toEqual([true, false, false])
    for (const key of ['ab/1', 'a%/😀\0']) await store.put(key, '"\\u0000"', 0)
    expect(await store.list('a%/')).toEqual([
      { key: 'a%/1', value: '2', revision: 2 },
      { key: 'a%/😀\0', value: '"\\u0000"', revision: 1 },
    ])
    await store.remove('a%')
    expect(await store.list('')).toMatchObject([{ key: 'ab/1' }])
  })
})
