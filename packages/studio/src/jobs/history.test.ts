import { databaseSyncJob } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { refusalOf } from '../testing/client.ts'
import { testStudio, type TestStudio } from '../testing/test-studio.ts'

const marked = (prefix: string) => databaseSyncJob({ sink: { naming: { prefix } } })

describeWith(['postgres'], 'drafts and versions', () => {
  let app: TestStudio
  beforeAll(async () => void (app = await testStudio()))
  afterAll(() => app[Symbol.asyncDispose]())

  test('the latest 10 drafts are kept, and switching to one loses none', async () => {
    const params = await app.addJob()
    for (let baseRevision = 1; baseRevision <= 12; baseRevision++) {
      await app.client.saveDraft({ params, body: { baseRevision, document: marked(`draft ${baseRevision + 1}\0`) } })
    }
    const numbers = async () => (await app.client.listDrafts({ params })).map(({ number }) => number)
    expect(await numbers()).toEqual([13, 12, 11, 10, 9, 8, 7, 6, 5, 4])
    expect((await refusalOf(app.client.getDraft({ params: { ...params, number: 3 } }))).status).toBe(404)

    const job = await app.client.switchToDraft({ params: { ...params, number: 4 }, body: { baseRevision: 13 } })
    expect(job).toMatchObject({ revision: 14, origin: { kind: 'draft', number: 4 }, document: marked('draft 4\0') })
    expect(await numbers()).toEqual([13, 12, 11, 10, 9, 8, 7, 6, 5, 4])
    expect(await app.client.getDraft({ params: { ...params, number: 13 } })).toMatchObject({
      author: 'Admin',
      document: marked('draft 13\0'),
    })
  })

  test('of eight saves from one revision, one is kept and the others learn the new revision', async () => {
    const params = await app.addJob()
    const saves = await Promise.allSettled(
      Array.from({ length: 8 }, (_, tab) =>
        app.client.saveDraft({ params, body: { baseRevision: 1, document: marked(`tab ${tab}`) } }),
      ),
    )
    const refused = saves.flatMap((save) =>
      save.status === 'rejected' ? [[save.reason.status, save.reason.revision]] : [],
    )
    expect(refused).toEqual(Array.from({ length: 7 }, () => [409, 2]))
    const winner = saves.findIndex(({ status }) => status === 'fulfilled')
    expect((await app.client.getJob({ params })).document).toEqual(marked(`tab ${winner}`))
    expect((await refusalOf(app.client.submitVersion({ params, body: { baseRevision: 1 } }))).revision).toBe(2)
    expect((await refusalOf(app.client.startRun({ params, body: { baseRevision: 1 } }))).revision).toBe(2)
  })

  test('an unfinished job, or one whose connection is gone, can be saved but not submitted or run', async () => {
    const params = await app.client.createJob({ body: { name: 'unfinished' } })
    expect((await refusalOf(app.client.submitVersion({ params, body: { baseRevision: 1 } }))).message).toContain(
      'Choose the source connection.',
    )
    expect((await refusalOf(app.client.startRun({ params }))).message).toContain('Add at least one table.')
    const document = databaseSyncJob({
      source: { connection: 'gone\0', allTables: true },
      sink: { connection: 'gone' },
    })
    await app.client.saveDraft({ params, body: { baseRevision: 1, document } })
    expect((await refusalOf(app.client.submitVersion({ params, body: { baseRevision: 2 } }))).message).toContain(
      'source connection does not exist',
    )
    expect(await app.client.listVersions({ params })).toEqual([])
  })

  test('versions are numbered, never change, and can be switched to', async () => {
    const params = await app.addJob()
    const { document } = await app.client.getJob({ params })
    await app.client.submitVersion({ params, body: { baseRevision: 1, note: '首个版本' } })
    await Promise.all([1, 2].map(() => app.client.submitVersion({ params, body: { baseRevision: 1 } })))
    await app.client.saveDraft({ params, body: { baseRevision: 1, document: marked('later') } })

    expect(await app.client.listVersions({ params })).toMatchObject([
      { number: 3 },
      { number: 2, note: null },
      { number: 1, note: '首个版本', author: 'Admin' },
    ])
    await expect(app.scratch.sql(`update "Version" set document = '{}'`)).rejects.toThrow('A version is immutable')
    const first = { ...params, number: 1 }
    expect((await app.client.getVersion({ params: first })).document).toEqual(document)
    expect(await app.client.switchToVersion({ params: first, body: { baseRevision: 2 } })).toMatchObject({
      document,
      origin: { kind: 'version', number: 1 },
      latestVersion: 3,
    })
  })
})
