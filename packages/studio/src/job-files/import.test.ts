import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { databaseSyncJob } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { loadConnection } from '../connections/connections.ts'
import { refusalOf } from '../testing/client.ts'
import { testStudio, type TestStudio } from '../testing/test-studio.ts'

const SECRET = 'p#ss/w?rd-91x'
const ROOT = join(tmpdir(), 'penstock-import-root')

const file = (from: string, to = 'out?format=csv', source = '') => `connections:
  from: ${from}
  to: ${to}
nodes:
  - { id: a, kind: source, connection: from, allTables: true${source} }
  - { id: b, kind: sink, connection: to }
`

describeWith(['postgres'], 'importing a job file', () => {
  let studio: TestStudio
  const ids: Record<string, string> = {}
  beforeAll(async () => {
    studio = await testStudio({ environment: { PENSTOCK_FILE_ROOTS: ROOT } })
    for (const [name, host] of Object.entries({ from: 'one.example', other: 'two.example' })) {
      const body = { name, connector: 'mysql', options: { host, user: 'u', database: 'shop' } }
      ids[name] = (await studio.client.createConnection({ body })).id
    }
  })
  afterAll(() => studio[Symbol.asyncDispose]())
  const plan = (text: string, variables = {}) => studio.client.planImport({ body: { text, variables } })

  test.each<[string, string, string?, string?]>([
    ['its name and address', 'mysql://u@one.example/shop', 'from', 'name'],
    ['its name, where a variable hides the address', '${SHOP_URL}', 'from', 'name'],
    ['its address before its name', 'mysql://v:${PW}@two.example:3306/shop', 'other', 'address'],
    ['nothing, where its namesake leads to another database', 'mysql://u@one.example/test'],
    ['nothing, where its namesake is of another kind', 'postgres://u@one.example/shop'],
  ])('a connection is matched by %s', async (_, url, saved, by) => {
    expect((await plan(file(url))).connections[0]!.match).toEqual(saved ? { id: ids[saved], by } : null)
  })

  test.each([
    ['a certificate by path', '{ connector: mysql, host: h, user: u, tlsCa: ca.pem }', /path of a file/],
    ['a folder out of reach', join(tmpdir(), 'elsewhere'), /outside the folders/],
    ['a path that names the day', 'in/$[yyyyMMdd]', /cannot change from run to run/],
    ['an unknown connector', '{ connector: oracle }', /no connector called "oracle"/],
  ])('%s cannot be created, and the plan says why', async (_, written, message) => {
    expect((await plan(file(written))).connections[0]!.problem!.message.en).toMatch(message)
  })

  test('the plan says which variables take several lines', async () => {
    const [from] = (await plan(file("{ connector: mysql, password: '${PW}', tlsKey: '${KEY}' }"))).connections
    expect(from).toMatchObject({ variables: ['PW', 'KEY'], multiline: ['KEY'] })
  })

  test('faults come by line, with the variables that might mend them', async () => {
    const text = `${file('${URL}')}settings:\n  timeZone: \${ZONE}`
    expect(await plan(text)).toMatchObject({ variables: ['ZONE'], faults: [{ en: expect.stringMatching(/^Line 8,/) }] })
    expect(await plan(text, { ZONE: 'UTC' })).toMatchObject({ faults: [], nodes: 2 })
  })

  test('a refused import leaves no connection behind', async () => {
    const { client } = studio
    await client.createFolder({ body: { name: 'Taken' } })
    const taken = client.importJob({ body: { name: 'Taken', text: file('mysql://u@three.example') } })
    expect((await refusalOf(taken)).status).toBe(409)
    // The studio's own environment is not the file's.
    const unset = client.importJob({ body: { name: 'Free', text: file('mysql://u:${PATH}@three.example') } })
    expect((await refusalOf(unset)).message).toMatch(/needs a value for PATH/)
    const stray = client.importJob({
      body: { name: 'Free', text: file('${URL}'), connections: { form: { id: null } } },
    })
    expect((await refusalOf(stray)).message).toMatch(/no connection form/)
    expect(await client.listConnections()).toHaveLength(2)
  })

  test('new connections keep their passwords to the secret store', async () => {
    const { client, jar } = studio
    const inFile = `postgres://u:${encodeURIComponent(SECRET)}@four.example/w`
    await plan(file(inFile))
    const text = file('mysql://u:${PW}@three.example/shop', inFile, ", cursor: '${PW}', splitColumn: '${key}'")
    const connections = { from: { create: true as const, variables: { PW: SECRET } } }
    const { id } = await client.importJob({ body: { name: 'New', text, connections, variables: { key: 'id' } } })
    const { document } = await client.getJob({ params: { id } })
    const made = (await client.listConnections()).filter(({ usedBy }) => usedBy.length > 0)
    expect(made.map(({ name }) => name)).toEqual(['from (2)', 'to'])
    expect(document).toMatchObject({
      nodes: [{ connection: made[0]!.id, cursor: '${PW}', splitColumn: 'id' }, { connection: made[1]!.id }],
      edges: [{ from: 'a', to: 'b' }],
    })
    for (const connection of made)
      expect((await loadConnection(studio.studio, connection.id)).options.password).toBe(SECRET)
    await client.exportJob({ body: { document } })
    const stored = await studio.scratch.sql('select c::text from "Connection" c; select d::text from "Draft" d')
    expect([...jar.replies, ...stored].join()).not.toContain('91x')
  })

  test.each([
    ['wecom', { url: `https://robot.example/cgi-bin/webhook/send?key=${encodeURIComponent(SECRET)}` }],
    ['http', { url: 'https://api.example/v1', token: SECRET, headers: `X-Key: ${SECRET}` }],
    ['s3', { path: 'lake/raw', accessKey: '007', secretKey: SECRET }],
    ['iotdb', { nodeUrls: 'a.example:6667', sqlDialect: 'table', password: SECRET }],
    ['generator', {}],
  ])('a connection to %s is exported with no secret, and matched again', async (connector, options) => {
    const { client } = studio
    const { id } = await client.createConnection({ body: { name: `My ${connector}`, connector, options } })
    const { text } = await client.exportJob({ body: { document: databaseSyncJob({ sink: { connection: id } }) } })
    expect(text).not.toContain('91x')
    expect((await plan(text)).connections).toMatchObject([{ connector, match: { id, by: 'name' } }])
  })

  test('a path starts at the studio’s folder, and its settings go to the node', async () => {
    const { id } = await studio.client.importJob({ body: { name: 'Files', text: file('${URL}') } })
    const [source, sink] = (await studio.client.getJob({ params: { id } })).document.nodes
    expect([source, sink]).toMatchObject([{ connection: ids.from }, { options: { format: 'csv' } }])
    const saved = await studio.client.getConnection({ params: { id: (sink as { connection: string }).connection } })
    expect(saved.options).toEqual({ path: join(ROOT, 'out') })
  })
})
