import type { Connection, RunRequest } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { refusalOf, runEnd } from '../testing/client.ts'
import { testStudio, type TestStudio } from '../testing/test-studio.ts'
import { claimRun } from '../worker/attempt.ts'
import { settleLapsedRuns } from './recovery.ts'

const WITH_DT = { parameters: [{ name: 'dt', value: '$[yyyyMMdd-1]' }] }

async function recordingWorker(app: TestStudio): Promise<RunRequest[]> {
  const requests: RunRequest[] = []
  await app.addWorker({
    runJob: async (request) => {
      requests.push(request)
      return { status: 'succeeded', tables: [], seconds: 0, resumed: false }
    },
  })
  return requests
}

describeWith(['postgres'], 'a run’s inputs', () => {
  test('are fixed when it starts, and reach every attempt with the file roots', async () => {
    await using app = await testStudio({ environment: { PENSTOCK_FILE_ROOTS: import.meta.dirname } })
    const job = await app.addJob(undefined, undefined, WITH_DT)
    const { name: jobName } = await app.client.getJob({ params: job })
    const parameters = { dt: 'a\0b' }
    const run = await app.client.startRun({ params: job, body: { time: '2024-03-01T00:30:00+08:00', parameters } })
    expect(run.inputs).toEqual({ time: '2024-02-29T16:30:00.000Z', parameters, jobName })

    await claimRun(app.studio, { id: 'lost', name: 'lost:1', group: 'default', concurrency: 1 })
    await app.client.updateNode({ params: job, body: { name: 'Renamed' } })
    await app.studio.db.run.updateMany({ data: { leaseUntil: new Date(0) } })
    await settleLapsedRuns(app.studio)
    const requests = await recordingWorker(app)
    expect(await runEnd(app.client, run)).toMatchObject({ attempt: 2, inputs: run.inputs })
    expect(requests).toMatchObject([
      {
        inputs: { time: Date.parse(run.inputs.time), parameters, jobName, jobId: job.id, runId: run.id },
        fileAccess: { roots: [import.meta.dirname] },
      },
    ])

    const before = Date.now()
    const { inputs } = await app.client.startRun({ params: job })
    expect(Date.parse(inputs.time)).toBeGreaterThanOrEqual(before)
    expect(inputs.parameters).toEqual({})
    await expect(app.scratch.sql(`update "Run" set inputs = null`)).rejects.toThrow('immutable')
  })

  test('and what a connector cannot do are refused before anything is queued', async () => {
    await using app = await testStudio()
    const job = await app.addJob(undefined, undefined, WITH_DT)
    const start = (body: object) => refusalOf(app.client.startRun({ params: job, body }))
    expect((await start({ parameters: { day: '1' } })).message).toContain('no parameter "day"')
    expect((await start({ parameters: { dt: '$[YYYY-MM-DD]' } })).message).toContain('not a time expression')
    expect((await start({ time: '2024-03-01 00:30' })).status).toBe(400)

    const hive: Connection = { connector: 'hive', options: { host: '127.0.0.1' } }
    const params = await app.addJob(undefined, hive, { sink: { mode: 'upsert' } })
    for (const call of [
      app.client.startRun({ params }),
      app.client.submitVersion({ params, body: { baseRevision: 1 } }),
    ].map(refusalOf))
      expect((await call).message).toContain('Hive cannot be written in upsert mode. Rows in files cannot be changed')
    expect(await app.studio.db.run.count()).toBe(0)
  })
})
