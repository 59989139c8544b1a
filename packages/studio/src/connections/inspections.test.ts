import { once } from 'node:events'
import { databaseSyncJob, type Inspections } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { refusalOf } from '../testing/client.ts'
import { testStudio, type TestStudio } from '../testing/test-studio.ts'
import type { Inspect } from './inspections.ts'

describeWith(['postgres'], 'questions about a draft', () => {
  let app: TestStudio
  let asked: Inspections['shapes']['request'] | undefined
  const previews: AbortSignal[] = []

  // A preview never ends by itself.
  const inspect = (async (kind: string, request: typeof asked, signal: AbortSignal) => {
    if (kind === 'nodePreview') {
      previews.push(signal)
      await once(signal, 'abort')
    } else asked = request
    return { nodes: {}, inputs: {}, outputs: {} }
  }) as Inspect

  beforeAll(async () => {
    app = await testStudio()
    await app.addWorker({ inspect })
  })
  afterAll(() => app[Symbol.asyncDispose]())

  test('are answered though a connection has been deleted, with those that remain', async () => {
    const options = { host: '127.0.0.1', user: 'reader', password: 'kept' }
    const { id } = await app.client.createConnection({ body: { name: 'shop', connector: 'mysql', options } })
    const document = databaseSyncJob({ source: { connection: id }, sink: { connection: 'deleted' } })
    await app.client.describeGraph({ body: { document, node: 'target' } })
    expect(asked?.node).toBe('target')
    expect(asked?.connections).toEqual({ [id]: { connector: 'mysql', options: expect.objectContaining(options) } })

    const refusal = await refusalOf(app.client.previewNode({ body: { document, node: 'other' } }))
    expect([refusal.status, refusal.message]).toEqual([400, 'The job has no node "other".'])
  })

  test('do not wait behind runaway previews, which stop when their callers leave', async () => {
    const document = databaseSyncJob()
    const leave = new AbortController()
    const waiting = Array.from({ length: 20 }, () =>
      refusalOf(app.client.previewNode({ body: { document, node: 'source' }, signal: leave.signal })),
    )
    await expect.poll(() => app.studio.db.inspection.count()).toBe(20)
    await expect.poll(() => previews.length).toBe(2)
    await app.client.describeGraph({ body: { document, node: 'source' } })
    expect(asked?.node).toBe('source')
    expect(previews.map(({ aborted }) => aborted)).toEqual([false, false])

    leave.abort()
    expect(new Set((await Promise.all(waiting)).map(({ problem }) => problem.code))).toEqual(new Set(['stopped']))
    await expect.poll(() => previews.every(({ aborted }) => aborted), { timeout: 5_000 }).toBe(true)
    expect(await app.studio.db.inspection.count()).toBe(0)
  })
})
