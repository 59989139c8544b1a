import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { RunReport } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { refusalOf, runEnd } from '../testing/client.ts'
import { testStudio } from '../testing/test-studio.ts'
import { sendHeartbeat } from '../worker/registry.ts'
import { diskOf } from './local-files.ts'

const DONE: RunReport = { status: 'succeeded', seconds: 0, resumed: false, tables: [] }
const FILES = { connector: 'file', options: { path: 'in' } }

function newRoot(): string {
  const root = mkdtempSync(join(tmpdir(), 'penstock-test-'))
  onTestFinished(() => rmSync(root, { recursive: true, force: true }))
  return root
}

test('a disk is known by its folders, not by their paths', async () => {
  const access = { roots: [newRoot()], denied: [] }
  const [first, second] = await Promise.all([diskOf(access), diskOf(access)])
  expect(second).toBe(first)
  rmSync(join(access.roots[0]!, '.penstock-disk'))
  expect(await diskOf(access)).not.toBe(first)
})

describeWith(['postgres'], 'workers that share no disk', () => {
  test('refuse local files, unless the job has a group with one disk', async () => {
    await using app = await testStudio({ environment: { PENSTOCK_FILE_ROOTS: newRoot() } })
    const { client, studio } = app
    const far = { id: 'far', name: 'far:1', group: 'default', concurrency: 1, taskSlots: 1, disk: 'its own' }
    await sendHeartbeat(studio, far, { draining: false, cpuPercent: 0, memoryMb: 0 })
    const params = await client.createConnection({ body: { name: 'Files', ...FILES } })
    const upload = () => client.uploadFile({ params, query: { name: 'a.csv' }, file: new Blob(['a\n1\n']) })
    expect((await refusalOf(upload())).message).toContain('No worker shares the web server’s disk')

    await app.addWorker({ runJob: async () => DONE })
    await app.addWorker({ runJob: async () => DONE, group: 'near' })
    expect(await upload()).toMatchObject({ name: 'a.csv' })
    expect((await refusalOf(client.listTables({ params }))).message).toContain('do not share a disk')
    const outcome = async (job: Promise<{ id: string }>) => {
      const { status, error } = await runEnd(client, await client.startRun({ params: await job }))
      return error?.message.en ?? status
    }
    expect(await outcome(app.addJob(FILES))).toMatch(/group "default" do not share a disk: .*far:1/)
    expect(await outcome(app.addJob(FILES, undefined, { settings: { workerGroup: 'near' } }))).toBe('succeeded')
    expect(await outcome(app.addJob())).toBe('succeeded')
  })
})
