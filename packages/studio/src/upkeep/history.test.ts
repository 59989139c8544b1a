// Stored runs: finding them, counting them, running them again and removing them.
import { runJob } from '@penstock/runtime'
import { scratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import * as fc from 'fast-check'
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { RUN_TRIGGERS } from '../api/contract.ts'
import type { Prisma } from '../generated/client.ts'
import { logFault } from '../log.ts'
import { totalsOf } from '../runs/totals.ts'
import { refusalOf, runEnd } from '../testing/client.ts'
import { ORIGIN, testStudio, type TestStudio } from '../testing/test-studio.ts'
import { applyRetention, isTimeToSweep } from './retention.ts'
import { tallyRuns } from './tally.ts'

const TOKEN = 'a-token-of-at-least-32-characters'
const ENDED = ['succeeded', 'failed', 'stopped'] as const
const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000)

describeWith(['postgres'], 'stored runs', () => {
  let app: TestStudio
  beforeAll(async () => void (app = await testStudio({ environment: { PENSTOCK_METRICS_TOKEN: TOKEN } })))
  afterAll(() => app[Symbol.asyncDispose]())
  beforeEach(async () => {
    await app.scratch.sql(`delete from "Run"; delete from "RunTally"; delete from "Schedule";
      update "Setting" set value = '-infinity' where key = 'tallied-until'`)
  })

  type Stored = Partial<Prisma.RunCreateManyInput> & { id: string; days: number }
  async function store(jobId: string, runs: Stored[]) {
    const totals = { ...totalsOf([]), written: 10 }
    const usual = {
      jobId,
      action: '{"kind":"sync"}',
      workerGroup: 'default',
      status: 'succeeded',
      attempt: 1,
      totals,
    } as const
    const data = runs.map(({ days, ...run }) => ({
      ...usual,
      draft: run.version ? null : '{}',
      queuedAt: daysAgo(days),
      finishedAt: daysAgo(days),
      ...run,
    }))
    await app.studio.db.run.createMany({ data })
    return data
  }

  test('any filter pages through exactly the runs that match, newest first', async () => {
    const { id: jobId } = await app.addJob()
    const kinds = {
      status: fc.constantFrom(...ENDED),
      trigger: fc.constantFrom(...RUN_TRIGGERS),
      workerGroup: fc.constantFrom('default', 'gpu'),
    }
    const made = await Array.fromAsync(await fc.sample(fc.record(kinds), { seed: 1, numRuns: 40 }))
    const stored = await store(
      jobId,
      made.map((run, place) => ({ ...run, id: `r${place}`, days: 40 - place })),
    )
    const time = fc.constantFrom(...stored.map(({ queuedAt }) => new Date(queuedAt).toISOString()))
    const filters = fc.record({ ...kinds, jobId: fc.constant(jobId), from: time, to: time }, { requiredKeys: [] })
    const pagesThrough = fc.asyncProperty(filters, async (filter) => {
      const { from = '', to = '9', ...same } = filter
      const found: string[] = []
      for (let cursor: number | null | undefined; cursor !== null;) {
        const page = await app.client.listRuns({ query: { ...filter, cursor, limit: 7 } })
        found.push(...page.runs.map(({ id }) => id))
        cursor = page.nextCursor
      }
      const fits = (run: (typeof stored)[number], at = new Date(run.queuedAt).toISOString()) =>
        at >= from && at < to && Object.entries(same).every(([name, value]) => run[name as keyof typeof run] === value)
      expect(found).toEqual(
        stored
          .filter((run) => fits(run))
          .map(({ id }) => id)
          .reverse(),
      )
    })
    await fc.assert(pagesThrough, { seed: 1, numRuns: 40 })
    expect(await app.client.listRunGroups()).toEqual(['default', 'gpu'])
  })

  test('the overview and the metrics count each run once, and go on counting one that is deleted', async () => {
    const { id: jobId } = await app.addJob()
    await store(jobId, [
      { id: 'a', days: 3 },
      { id: 'b', days: 0.5, status: 'failed' },
      { id: 'c', days: 0 },
    ])
    const figures = async () => {
      const { last24Hours, days } = await app.client.getOverview()
      return [last24Hours, days.reduce((sum, day) => sum + day.rowsWritten, 0)]
    }
    const expected = [{ succeeded: 1, failed: 1, stopped: 0, rowsWritten: 20 }, 30]
    expect(await figures()).toEqual(expected)
    await Promise.all([1, 2, 3].map(() => tallyRuns(app.studio)))
    await app.studio.db.run.deleteMany({ where: { id: 'a' } })
    expect(await figures()).toEqual(expected)

    const scrape = (authorization: string) =>
      app.api(new Request(`${ORIGIN}/api/metrics`, { headers: { authorization } }))
    for (const wrong of ['', 'Bearer ', `Bearer ${TOKEN}x`]) expect((await scrape(wrong)).status).toBe(401)
    await app.client.updateNode({ params: { id: jobId }, body: { name: 'a "b"' } })
    await app.studio.db.jobHealth.create({ data: { jobId, succeededAt: new Date(5_000), failedRunId: 'b' } })
    expect((await (await scrape(`Bearer ${TOKEN}`)).text()).split('\n')).toEqual(
      expect.arrayContaining([
        '# TYPE penstock_runs_total counter',
        'penstock_runs_total{status="failed"} 1',
        'penstock_rows_written_total 20',
        'penstock_jobs_failing 1',
        `penstock_job_last_success_timestamp_seconds{job_id="${jobId}",job_name="a \\"b\\""} 5`,
      ]),
    )
  })

  test('retention removes what is old, but nothing that a status, a schedule or a dependency needs', async () => {
    const { db } = app.studio
    const [{ id: jobId }, dependent] = [await app.addJob(), await app.addJob()]
    for (const id of [jobId, dependent.id])
      await app.client.submitVersion({ params: { id }, body: { baseRevision: 1 } })
    await app.client.saveSchedule({ params: dependent, body: { after: [jobId] } })
    const many = (name: string, length: number, more: Omit<Stored, 'id'>) =>
      Array.from({ length }, (_, place) => ({ id: `${name}${place}`, ...more }))
    await store(jobId, [
      ...many('old', 450, { days: 400, version: 1, finishedAt: daysAgo(400) }),
      { id: 'superseded', days: 301, businessDate: '2020-01-01' },
      { id: 'last word', days: 300, businessDate: '2020-01-01' },
      ...many('result', 10, { days: 200, version: 1 }),
      { id: 'last', days: 200, logLines: 1 },
      { id: 'waiting', days: 200, status: 'queued', held: true, finishedAt: null },
      { id: 'quarter', days: 100, logLines: 1 },
      { id: 'month', days: 40, logLines: 1 },
      { id: 'new', days: 1, logLines: 1 },
    ])
    await db.job.update({ where: { id: jobId }, data: { lastRunId: 'last' } })
    for (const runId of ['old0', 'last', 'quarter', 'month', 'new']) {
      await db.runLog.create({ data: { runId, seq: 1, time: new Date(), level: 'info', en: '', zh: '' } })
      await db.rejectedRow.create({ data: { runId, table: 't', row: '{}' } })
    }
    await tallyRuns(app.studio)
    const { retention } = await app.client.getSettings()
    await app.client.updateSettings({ body: { retention: { runs: null, logs: null, rejectedRows: null } } })
    await applyRetention(app.studio)
    expect([await db.run.count(), await db.runLog.count()]).toEqual([467, 5])

    await app.client.updateSettings({ body: { retention } })
    await applyRetention(app.studio)
    const left = async (table: string, column = 'runId') =>
      (await app.scratch.sql(`select "${column}" from "${table}"`)).flat().map(String).sort()
    const results = many('result', 10, { days: 0 }).map(({ id }) => id)
    expect(await left('Run', 'id')).toEqual(['last', 'last word', 'month', 'new', 'quarter', ...results, 'waiting'])
    expect([await left('RunLog'), await left('RejectedRow')]).toEqual([
      ['last', 'new'],
      ['last', 'month', 'new'],
    ])
    const month = await app.client.getRun({ params: { id: 'month' } })
    expect(month).toMatchObject({ logExpired: true, logLines: 0, rejectedRowsExpired: false })
    expect((await Promise.all([1, 2].map(() => isTimeToSweep(app.studio)))).filter(Boolean)).toHaveLength(1)
  })

  test('a rerun of failed tables never loads a committed one again, even after another day’s run', async () => {
    const [source, target] = await Promise.all([scratchDatabase('postgres'), scratchDatabase('postgres')])
    onTestFinished(async () => void (await Promise.all([source.drop(), target.drop()])))
    await source.sql('create table good (id int); insert into good values (1), (2); create table bad as table good')
    await target.sql('create table bad (id int constraint strict check (id > 1))')
    const tables = ['good', 'bad'].map((name) => ({ name, filter: 'id = ${day}' }))
    const job = await app.addJob(source.connection, target.connection, {
      source: { allTables: false, tables },
      parameters: [{ name: 'day', value: '1' }],
    })
    const lines = vi.spyOn(console, 'error').mockImplementation(() => {})
    vi.stubEnv('PENSTOCK_LOG_LEVEL', 'info')
    onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks())
    onTestFinished(await app.addWorker({ runJob }))
    const start = async (day: string) =>
      runEnd(app.client, await app.client.startRun({ params: job, body: { parameters: { day } } }))
    const rerun = ({ id }: { id: string }, which: 'failed' | 'all') =>
      app.client.rerun({ params: { id }, body: { tables: which } })
    const loaded = async () =>
      (await target.sql("select 'g' || id from good union all select 'b' || id from bad order by 1")).join()

    const first = await start('1')
    expect([first.status, (await start('2')).status, await loaded()]).toEqual(['failed', 'succeeded', 'b2,g1,g2'])
    await target.sql('alter table bad drop constraint strict')
    const again = await runEnd(app.client, await rerun(first, 'failed'))
    expect(again).toMatchObject({ status: 'succeeded', trigger: 'rerun', rerunOf: first.id, inputs: first.inputs })
    for (const run of [first, again]) expect((await refusalOf(rerun(run, 'failed'))).status).toBe(409)
    expect(await loaded()).toBe('b1,b2,g1,g2')
    await runEnd(app.client, await rerun(first, 'all'))
    expect(await loaded()).toBe('b1,b1,b2,g1,g1,g2')

    const [attempt] = (await app.client.getRunTimeline({ params: { id: first.id } })).attempts
    expect(attempt!.tables.map(({ name, status }) => `${name} ${status}`).sort()).toEqual(['bad failed', 'good done'])
    expect(attempt!.samples.at(-1)![1]).toBe(first.totals.read)

    logFault('connect', new Error('No postgres://me:p@ss@host/db'))
    expect(lines.mock.calls.map(([line]) => JSON.parse(line))).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ event: 'attempt-ended', runId: first.id, jobId: job.id, status: 'failed' }),
        expect.objectContaining({ level: 'error', message: 'Could not connect: No postgres://me:***@host/db' }),
      ]),
    )
  })
})
