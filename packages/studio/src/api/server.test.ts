import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { ADMIN, refusalOf } from '../testing/client.ts'
import { ORIGIN, testStudio, type TestStudio } from '../testing/test-studio.ts'
import { createClient } from './client.ts'
import { MAX_BODY_BYTES, operations, type Operation } from './contract.ts'

const all = Object.entries<Operation>(operations)
const urlOf = ({ path }: Operation) => `${ORIGIN}/api/v1${path.replace(/{\w+}/g, '1')}`
const json = { 'content-type': 'application/json' }

describeWith(['postgres'], 'the API', () => {
  let app: TestStudio
  beforeAll(async () => void (app = await testStudio()))
  afterAll(() => app[Symbol.asyncDispose]())

  const postFolder = (body: RequestInit['body'], headers: Record<string, string> = json) =>
    app.jar.fetch(`${ORIGIN}/api/v1/folders`, { method: 'POST', headers, body, duplex: 'half' })

  test('refuses every route but those of signing in without a user', async () => {
    const open = []
    for (const [name, operation] of all) {
      const { status } = await app.api(new Request(urlOf(operation), { method: operation.method }))
      if (status !== 401) open.push(name)
    }
    expect(open).toEqual(['getSession', 'setUp', 'signIn'])
    expect((await app.api(new Request(`${ORIGIN}/api/v1/openapi.json`))).status).toBe(401)
  })

  test('has no other way to sign up', async () => {
    const body = JSON.stringify({ ...ADMIN, email: 'second@example.com' })
    const response = await app.api(
      new Request(`${ORIGIN}/api/auth/sign-up/email`, { method: 'POST', headers: json, body }),
    )
    expect(response.status).toBe(404)
    expect(await app.studio.db.user.count()).toBe(1)
  })

  test.for<Record<string, string>>([
    { origin: 'http://127.0.0.1:4000' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
  ])('refuses every write marked %o', async (headers) => {
    for (const [, operation] of all.filter(([, { method }]) => method !== 'GET')) {
      expect((await app.jar.fetch(urlOf(operation), { method: operation.method, headers })).status).toBe(403)
    }
  })

  test.for(['127.0.0.1:3000', 'localhost:3000', 'studio.internal'])(
    'takes writes from its own pages at %s',
    async (host) => {
      const response = await postFolder(JSON.stringify({ name: host }), { ...json, host, origin: `http://${host}` })
      expect(await response.json()).toMatchObject({ name: host })
    },
  )

  test('refuses a body that is too large, whether or not it states its length', async () => {
    const stated = await postFolder('{}', { ...json, 'content-length': String(MAX_BODY_BYTES + 1) })
    const endless = await postFolder(new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(2 ** 20)) }))
    expect([stated.status, endless.status]).toEqual([413, 413])
    expect(await endless.text()).toContain('16 MiB')
  })

  test('says what is wrong with a request, in both languages, without quoting it', async () => {
    const broken = await postFolder('{"name": Canary-91x')
    expect(broken.status).toBe(400)
    expect(await broken.json()).toEqual({
      error: {
        code: 'invalid',
        message: { en: 'The request is not valid JSON.', zh: '请求不是有效的 JSON。' },
        remedy: expect.anything(),
      },
    })
    expect((await postFolder('name=a', { 'content-type': 'text/plain' })).status).toBe(415)
    expect((await app.jar.fetch(`${ORIGIN}/api/v1/folders`)).status).toBe(405)
    expect((await refusalOf(app.client.createFolder({ body: { name: 'a\0b' } }))).message).toContain(
      'name: remove the control',
    )
    expect((await refusalOf(app.client.listRuns({ query: { cursor: 2 ** 40 } }))).message).toContain('cursor')
  })

  test('answers 404 for an id that does not exist', async () => {
    for (const [name, operation] of all.filter(([, { params, body }]) => params && !body)) {
      const query = name === 'listNamespaces' ? '?level=database' : name.endsWith('File') ? '?name=a.csv' : ''
      const { status } = await app.jar.fetch(urlOf(operation) + query, { method: operation.method })
      expect([name, status]).toEqual([name, 404])
    }
  })

  test('describes every operation in OpenAPI', async () => {
    const document: any = await (await app.jar.fetch(`${ORIGIN}/api/v1/openapi.json`)).json()
    for (const [name, { path, method }] of all)
      expect(document.paths[path][method.toLowerCase()].operationId).toBe(name)
    const save = document.paths['/jobs/{id}/drafts'].post
    expect(save.parameters).toMatchObject([{ name: 'id', in: 'path', required: true }])
    expect(save.requestBody.content['application/json'].schema.required).toEqual(['baseRevision', 'document'])
  })

  test('is healthy only while a worker is up', async () => {
    const health = () => app.api(new Request(`${ORIGIN}/api/health`))
    expect(await (await health()).json()).toEqual({ ok: false, database: true, queue: true, worker: false })
    const stopWorker = await app.addWorker()
    expect((await health()).status).toBe(200)
    expect(await app.client.listWorkers()).toMatchObject([{ group: 'default', online: true, activeRuns: 0 }])
    await stopWorker()
    expect((await health()).status).toBe(503)
  })

  test('reaches its client as a problem even when nothing answers', async () => {
    const client = createClient({ fetch: () => Promise.reject(new TypeError('fetch failed')) })
    expect(await refusalOf(client.getTree())).toMatchObject({ status: 0, problem: { code: 'unreachable' } })
  })
})
