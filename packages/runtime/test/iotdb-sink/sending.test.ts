import { freePort } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { failure, scratch, synced } from '../support/databases.ts'
import { standInNode, status } from './stand-in-node.ts'
import { csv, MODELS, NEEDS, targetIn, withOptions } from './support.ts'

const ROWS = Array.from({ length: 40 }, (_, n) => `${'ab'[n % 2]}|${n}|${n}`)
const source = () => csv(`dev,ts,v\n${ROWS.join('\n').replaceAll('|', ',')}\n`)

describeWith(NEEDS, 'sending to IoTDB', () => {
  test.each(MODELS)('calls of the %s model follow the batch size, and never outgrow a frame', async (model) => {
    const rows =
      "create table t as select 'd' || n % 7 as dev, n as ts, nullif(repeat('x', n % 300), '') as v, n from generate_series(1, 2000) n"
    const [from, to] = await Promise.all([scratch('postgres', rows), targetIn(model)])
    const node = await standInNode(to)
    const sizes = async (options: object, connection = {}) => {
      await synced(from, withOptions(node, connection), { sink: to.sink({ ...options }, { mode: 'overwrite' }) })
      expect(await to.held('v, n')).toEqual(
        (await from.sql("select concat_ws('|', dev, ts, coalesce(v, '∅'), n) from t")).map(([line]) => line!).sort(),
      )
      return node.writes.splice(0).map(({ length }) => length - 4)
    }
    expect(await sizes({})).toHaveLength(1)
    expect(await sizes({ batchSize: 300 })).toHaveLength(7)
    const largest = Math.max(...(await sizes({}, { thriftMaxFrameSize: 20_000 })))
    expect([largest > 18_000, largest <= 20_000]).toEqual([true, true])

    await from.sql("update t set v = repeat('x', 20000) where n = 5")
    const { rejected } = await synced(from, withOptions(to, { thriftMaxFrameSize: 20_000 }), {
      sink: to.sink(),
      settings: { errorLimit: { rows: 1 } },
    })
    expect(rejected.map(({ values, reason }) => [values.n, reason.en])).toEqual([
      ['5', expect.stringContaining('does not fit')],
    ])
  })

  test('many small devices share a few calls', async () => {
    const rows = 'create table t as select n as dev, 1 as ts, n from generate_series(1, 1200) n'
    const [from, to] = await Promise.all([scratch('postgres', rows), targetIn('tree')])
    const node = await standInNode(to)
    await synced(from, node, { sink: to.sink() })
    expect(node.writes).toHaveLength(2)
    expect(await to.held('n')).toEqual(Array.from({ length: 1_200 }, (_, i) => `${i + 1}|1|${i + 1}`).sort())
  })

  test('a write that is turned away is sent again, after waits that grow to their limit', async () => {
    const [from, to] = await Promise.all([source(), targetIn('tree')])
    const busy = status(302, { parts: [status(200), status(606, { message: 'System is busy' })] })
    const node = await standInNode(to, (nth) => (nth <= 5 ? { status: busy } : undefined))
    const options = { maxRetries: 3, retryBackoffMultiplierMs: 10, maxRetryBackoffMs: 25 }
    const { log } = await synced(from, node, { sink: to.sink(options) })
    expect(log.flatMap((line) => /\w+ again in [\d.]+ m?s/.exec(line) ?? [])).toEqual([
      ...[10, 20, 25].map((wait) => `Writing again in ${wait} ms`),
      'Trying again in 0.25 s',
      'Writing again in 10 ms',
    ])
    expect(await to.held('v')).toEqual(ROWS.toSorted())
  })

  test('a tablet that is refused fails the table and is named, though the others were stored', async () => {
    const [from, to] = await Promise.all([csv('dev,ts,v\na,1,1\nb,1,2\n'), targetIn('tree')])
    await to.sql(`create timeseries ${to.name}.b INT32`)
    expect(await failure(from, to, { sink: to.sink() })).toMatch(/\.`?b`?\b.*status 50\d/)

    const parts = [status(606), status(507, { message: 'Data type mismatch.' })]
    const node = await standInNode(to, () => ({ status: status(302, { parts }) }))
    expect(await failure(from, node, { sink: to.sink() })).toMatch(
      /Data type mismatch, writing to .*\.`b` \(status 507\)/,
    )
    expect(node.writes).toHaveLength(1)
  })

  test.each(MODELS)(
    'a device of the %s model goes to its leader once that is known, if that is wanted',
    async (model) => {
      const [from, to] = await Promise.all([source(), targetIn(model)])
      const leader = await standInNode(to)
      const redirecting = (port: number) => {
        // The first tablet, or row, of each call.
        const parts = [status(400, { port }), status(200)]
        return standInNode(to, (nth) => (nth === 1 ? { status: status(400, { parts }), stored: true } : undefined))
      }
      const sink = to.sink({ batchSize: 2, maxRetries: 0 }, { mode: 'overwrite' })
      await synced(from, withOptions(await redirecting(leader.port), { enableCacheLeader: false }), { sink })
      expect(leader.writes).toEqual([])
      for (const port of [leader.port, await freePort()]) {
        const { log } = await synced(from, await redirecting(port), { sink })
        expect([await to.held('v'), log.join().includes('again')]).toEqual([ROWS.toSorted(), false])
      }
      const has = (name: string) =>
        leader.writes.filter((call) => call.includes(model === 'tree' ? `\`${name}\`` : `\0\0\0\x01${name}`))
      expect([has('a').length > 0, has('b').length]).toEqual([true, 0])
    },
  )

  test('when a node dies the table is written again through the next, since it may have lost rows', async () => {
    const [from, to] = await Promise.all([source(), targetIn('tree')])
    const dying = await standInNode(to, (nth) => (nth < 5 ? { status: status(200) } : { dies: true }))
    const nodeUrls = `${dying.nodeUrls},${String(to.connection.options.nodeUrls)}`
    await synced(from, withOptions(to, { nodeUrls }), { sink: to.sink({ batchSize: 5 }) })
    expect(await to.held('v')).toEqual(ROWS.toSorted())
  })

  test('a user who may not flush can still write', async () => {
    const [from, to] = await Promise.all([source(), targetIn('tree')])
    const [user, password] = [`w${crypto.randomUUID().slice(0, 8)}`, 'Writer-pw-12345!']
    await to.sql(`create user ${user} '${password}'`, `grant read, write on ${to.scratch.tree.path}.** to user ${user}`)
    onTestFinished(async () => void (await to.sql(`drop user ${user}`)))
    const { log } = await synced(from, withOptions(to, { user, password }), { sink: to.sink() })
    expect(log.join()).toContain('may not FLUSH')
    expect(await to.held('v')).toEqual(ROWS.toSorted())
  })
})
