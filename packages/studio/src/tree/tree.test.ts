import { sentFolder } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { refusalOf } from '../testing/client.ts'
import { testStudio, type TestStudio } from '../testing/test-studio.ts'
import { listState, putState } from '../worker/state-store.ts'

describeWith(['postgres'], 'the resource tree', () => {
  let app: TestStudio
  beforeAll(async () => void (app = await testStudio()))
  afterAll(() => app[Symbol.asyncDispose]())

  const folder = async (name: string, parentId?: string) =>
    (await app.client.createFolder({ body: { name, parentId } })).id
  const job = async (name: string, parentId?: string) =>
    (await app.client.createJob({ body: { name, parentId, timeZone: 'Asia/Shanghai' } })).id
  const change = (id: string, body: { name?: string; parentId?: string | null }) =>
    app.client.updateNode({ params: { id }, body })
  const childrenOf = async (id: string) => (await app.client.getTree()).filter(({ parentId }) => parentId === id)
  const succeeded = async (calls: Promise<unknown>[]) =>
    (await Promise.allSettled(calls)).filter(({ status }) => status === 'fulfilled').length

  test('lists folders first, then by name with numbers in order', async () => {
    const top = await folder('listed')
    for (const name of ['job 10', 'job 2']) await job(name, top)
    await folder('z', top)
    expect(await childrenOf(top)).toMatchObject([
      { name: 'z', kind: 'folder', template: null },
      { name: 'job 2', kind: 'job', template: 'database-sync', latestVersion: null, lastRun: null },
      { name: 'job 10' },
    ])
  })

  test('refuses a name that a sibling has, also at the top level and at the same moment', async () => {
    expect(await succeeded([folder('twin'), job('twin'), folder(' twin ')])).toBe(1)
    const inner = await job('twin', await folder('outer'))
    expect((await refusalOf(change(inner, { parentId: null }))).status).toBe(409)
    expect(await change(inner, { name: 'twin' })).toMatchObject({ name: 'twin' })
    expect(await change(inner, { name: '订单 <b>"x"', parentId: null })).toMatchObject({
      name: '订单 <b>"x"',
      parentId: null,
    })
  })

  test('allows no cycle, and nothing under a job', async () => {
    const [a, b] = [await folder('a'), await folder('b')]
    const deep = await folder('deep', await folder('middle', a))
    for (const parentId of [a, deep, await job('leaf')])
      expect((await refusalOf(change(a, { parentId }))).status).toBe(400)
    expect((await refusalOf(change(a, { parentId: 'absent' }))).status).toBe(404)
    expect(await succeeded([change(a, { parentId: b }), change(b, { parentId: a })])).toBe(1)
  })

  test('duplicates a folder with all it holds, under a free name', async () => {
    const id = await folder('reports')
    await job('daily', await folder('sales', id))
    const copy = await app.client.duplicateNode({ params: { id } })
    expect([copy.name, (await app.client.duplicateNode({ params: copy })).name]).toEqual(['reports (2)', 'reports (3)'])
    const [daily] = await childrenOf((await childrenOf(copy.id))[0]!.id)
    await app.client.deleteNode({ params: { id } })
    expect(await app.client.getJob({ params: daily! })).toMatchObject({
      name: 'daily',
      document: { settings: { timeZone: 'Asia/Shanghai' } },
    })
  })

  test('deletes a folder with its history, but not while a job in it runs', async () => {
    const id = await folder('doomed')
    const params = await app.addJob()
    await change(params.id, { parentId: id })
    await app.client.submitVersion({ params, body: { baseRevision: 1 } })
    const run = await app.client.startRun({ params, body: { version: 1 } })
    expect(await childrenOf(id)).toMatchObject([{ latestVersion: 1, lastRun: { id: run.id, status: 'queued' } }])
    expect((await refusalOf(app.client.deleteNode({ params: { id } }))).status).toBe(409)
    await app.client.stopRun({ params: run })
    await putState(app.studio.db, `${sentFolder(params.id)}/window`, '[]', 0)
    await app.client.deleteNode({ params: { id } })
    expect(await listState(app.studio.db, sentFolder(params.id))).toEqual([])
    expect((await refusalOf(app.client.getRun({ params: run }))).status).toBe(404)
    expect((await refusalOf(app.client.getJob({ params }))).status).toBe(404)
  })
})
