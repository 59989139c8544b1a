// What the studio passes between a user and the engine, with the test in the engine's place.
import { databaseSyncJob, say, type RunReport, type RunRequest, type TableReport } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { pathOf } from '../api/client.ts'
import type { Inspect } from '../connections/inspections.ts'
import { refusalOf, runEnd } from '../testing/client.ts'
import { ORIGIN, testStudio } from '../testing/test-studio.ts'

const SUCCEEDED: RunReport = { status: 'succeeded', tables: [], seconds: 0, resumed: false }
const WEST = { connector: 'mysql', options: { host: '127.0.0.1', user: 'west', password: 'the shard’s secret' } }

describeWith(['postgres'], 'the API', () => {
  test('gives a run its action and its shards’ connections, which count as in use', async () => {
    await using app = await testStudio()
    const requests: RunRequest[] = []
    await app.addWorker({ runJob: async (request) => (requests.push(request), SUCCEEDED) })
    const { id } = await app.client.createConnection({ body: { name: 'West', ...WEST } })
    const params = await app.addJob(undefined, undefined, { source: { shards: [{ connection: id }] } })
    expect((await app.client.getConnection({ params: { id } })).usedBy).toMatchObject([params])
    expect((await refusalOf(app.client.deleteConnection({ params: { id } }))).status).toBe(409)

    const action = { kind: 'reload' as const, tables: ['orders'], from: '2024-01-01' }
    await runEnd(app.client, await app.client.startRun({ params }))
    await runEnd(app.client, await app.client.startRun({ params, body: { action } }))
    expect(requests).toMatchObject([{ action: { kind: 'sync' } }, { action, connections: { [id]: WEST } }])
    expect((await app.client.listRuns()).runs).toMatchObject([{ action }, { action: { kind: 'sync' } }])
    expect(
      (await refusalOf(app.client.startRun({ params, body: { action: { kind: 'reset', tables: [] } } }))).status,
    ).toBe(400)
  })

  test('names a table’s fault as the run’s cause before another’s differences', async () => {
    await using app = await testStudio()
    const counts = { read: 0, written: 0, rejected: 0, zeroDates: 0, seconds: 0 }
    const tables = (['differences', 'denied'] as const).map((code, index): TableReport => ({
      ...counts,
      index,
      name: code,
      target: code,
      status: 'failed',
      error: { code, message: say('No.', '否。') },
    }))
    await app.addWorker({ runJob: async () => ({ ...SUCCEEDED, status: 'failed', tables }) })
    const run = await app.client.startRun({ params: await app.addJob(), body: { action: { kind: 'verify' } } })
    expect((await runEnd(app.client, run)).error?.code).toBe('denied')
    expect(await app.client.getTree()).toMatchObject([{ lastRun: { error: { code: 'denied' } } }])
  })

  test('asks a worker about cursors, with the job’s connections and the state that runs saved', async () => {
    await using app = await testStudio()
    const echo = async (...[kind, request, , state]: Parameters<Inspect>) => [
      { kind, request, saved: await state.list('cursor/') },
    ]
    await app.addWorker({
      inspect: echo as Inspect,
      runJob: async (_, { store }) => (await store.put('cursor/orders', '7', 0), SUCCEEDED),
    })
    await runEnd(app.client, await app.client.startRun({ params: await app.addJob() }))
    const { id } = await app.client.createConnection({ body: { name: 'West', ...WEST } })
    const document = databaseSyncJob({ source: { shards: [{ connection: id }] } })
    const request = { document, connections: { [id]: WEST } }
    expect(await app.client.listCursorChoices({ body: { document } })).toMatchObject([
      { kind: 'cursorChoices', request },
    ])
    expect(await app.client.listCursors({ body: { document } })).toMatchObject([
      { kind: 'cursors', request, saved: [{ key: 'cursor/orders', value: '7' }] },
    ])
  })

  test('downloads every rejected row of one run, in order, for a signed-in user only', async () => {
    await using app = await testStudio()
    const rows = Array.from({ length: 1_201 }, (_, n) => ({
      table: 't',
      key: `id=${n}`,
      reason: say('No.', '否。'),
      values: { text: '西\n\0', none: null },
    }))
    await app.addWorker({ runJob: async ({ runId }, { store }) => (await store.keepRejects(runId, rows), SUCCEEDED) })
    const params = await app.addJob()
    await runEnd(app.client, await app.client.startRun({ params }))
    const run = await runEnd(app.client, await app.client.startRun({ params }))
    const address = (id: string) => ORIGIN + pathOf('downloadRejectedRows', { params: { id } })

    const response = await app.jar.fetch(address(run.id))
    expect(response.headers.get('content-disposition')).toBe(`attachment; filename="rejected-${run.id}.jsonl"`)
    expect(
      (await response.text())
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual(rows)
    expect((await app.api(new Request(address(run.id)))).status).toBe(401)
    expect((await app.jar.fetch(address(params.id))).status).toBe(404)
  })
})
