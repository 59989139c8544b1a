import { databaseSyncJob, PenstockError, say } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { checkKey, forgetSecretsOfLostKey } from '../secrets/key-check.ts'
import { openStudio } from '../studio.ts'
import { refusalOf } from '../testing/client.ts'
import { testStudio, type TestStudio } from '../testing/test-studio.ts'
import { loadConnection } from './connections.ts'

const address = { host: '127.0.0.1', user: 'reader' }
const password = 'Canary-91x'

describeWith(['postgres'], 'connections', () => {
  let app: TestStudio
  beforeAll(async () => void (app = await testStudio()))
  afterAll(() => app[Symbol.asyncDispose]())

  const create = (name: string, options: object = {}, client = app.client) =>
    client.createConnection({ body: { name, connector: 'mysql', options: { ...address, password, ...options } } })
  const storedPassword = async (id: string) => (await loadConnection(app.studio, id)).options.password

  test('are validated by the manifest, and show only which secrets are set', async () => {
    const saved = await create('shown')
    expect(saved.options).toEqual({ ...address, port: 3306, tls: 'prefer' })
    expect(saved.secretsSet).toEqual(['password'])
    expect(JSON.stringify(await app.scratch.sql('select * from "Connection"'))).not.toContain(password)
    expect((await refusalOf(create('bad', { port: 70_000 }))).message).toContain('port')
    expect((await refusalOf(create('bad', { pasword: password }))).message).toMatch(/pasword"\.$/)
    expect((await refusalOf(create('shown'))).status).toBe(409)
  })

  test('keep a secret that is left out, but never for a new address', async () => {
    const { id } = await create('edited')
    const update = (options: object) =>
      app.client.updateConnection({ params: { id }, body: { name: 'edited', options: { ...address, ...options } } })
    await update({ database: 'shop' })
    expect(await storedPassword(id)).toBe(password)

    for (const moved of [{ host: 'localhost' }, { port: 3307 }]) {
      expect((await refusalOf(update(moved))).message).toContain('Enter again, or clear: Password.')
      const body = { id, connector: 'mysql', options: { ...address, ...moved } }
      expect((await refusalOf(app.client.testConnectionOptions({ body }))).status).toBe(400)
    }
    await update({ port: 3307, password: 'new' })
    expect(await storedPassword(id)).toBe('new')
    expect((await update({ password: null })).secretsSet).toEqual([])
    expect(await storedPassword(id)).toBeUndefined()
  })

  test('cannot be deleted while a draft or a latest version names them', async () => {
    const params = await app.addJob()
    const { name, document } = await app.client.getJob({ params })
    const remove = () => app.client.deleteConnection({ params: { id: document.nodes[0]!.connection } })
    expect(await refusalOf(remove())).toMatchObject({ status: 409, message: expect.stringContaining(name) })
    await app.client.submitVersion({ params, body: { baseRevision: 1 } })
    await app.client.saveDraft({ params, body: { baseRevision: 1, document: databaseSyncJob() } })
    expect((await refusalOf(remove())).status).toBe(409)
    await app.client.deleteNode({ params })
    await remove()
    expect((await refusalOf(remove())).status).toBe(404)
  })

  test('are inspected by a worker, through a row that hides the secrets and is then removed', async () => {
    const params = { id: (await create('asked')).id }
    expect(await refusalOf(app.client.testConnection({ params }))).toMatchObject({
      status: 503,
      message: expect.stringContaining('penstock worker'),
    })

    const seen: unknown[] = []
    const stopWorker = await app.addWorker({
      async inspect(kind, request): Promise<any> {
        if (kind === 'test') throw new PenstockError('login', say('Refused.', '被拒绝。'))
        seen.push(request, JSON.stringify(await app.studio.db.inspection.findMany()).includes(password))
        return [{ name: 'a\0b', kind: 'table' }]
      },
    })
    expect(await app.client.listTables({ params, query: { database: 'shop' } })).toEqual([
      { name: 'a\0b', kind: 'table' },
    ])
    expect(seen).toMatchObject([{ namespace: { database: 'shop' }, connection: { options: { password } } }, false])
    expect(await refusalOf(app.client.testConnection({ params }))).toMatchObject({
      status: 422,
      problem: { code: 'login' },
    })
    expect(await app.studio.db.inspection.count()).toBe(0)
    await stopWorker()
  })

  test('under another key are refused, until their secrets are given up', async () => {
    await using first = await testStudio()
    const { id } = await create('locked', {}, first.client)
    await forgetSecretsOfLostKey(first.studio)
    expect((await loadConnection(first.studio, id)).options.password).toBe(password)

    await using second = openStudio({ ...first.studio.settings, secretKey: 'another key, of at least 32 characters' })
    await expect(checkKey(second)).rejects.toThrow('secret.key')
    await expect(loadConnection(second, id)).rejects.toThrow('cannot be decrypted')
    await forgetSecretsOfLostKey(second)
    await checkKey(second)
    expect((await loadConnection(second, id)).options).toEqual({ ...address, port: 3306, tls: 'prefer' })
  })
})
