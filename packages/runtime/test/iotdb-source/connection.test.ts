import { once } from 'node:events'
import { createServer, type AddressInfo } from 'node:net'
import { certificateFiles } from '@penstock/servers'
import { scratchIotdb, type ScratchIotdb } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { iotdbManifest } from '../../../connectors/src/iotdb/manifest.ts'
import { openSocket } from '../../../connectors/src/iotdb/session.ts'
import { lines, scratch, synced } from '../support/databases.ts'
import { node, reader, withOptions } from './support.ts'

const ROWS = 100_000
const FILL = `
import numpy as np
from iotdb.utils.IoTDBConstants import TSDataType
from iotdb.utils.NumpyTablet import NumpyTablet
times = np.arange(given[1], dtype=">i8")
session.insert_tablet(NumpyTablet(given[0], ["v"], [TSDataType.INT64], [(times * 3).astype(">i8")], times))
`
const TOTALS = `${ROWS}|${ROWS}|${(3 * ROWS * (ROWS - 1)) / 2}`

/** A listener on loopback that is no IoTDB. */
async function listener(says = Buffer.alloc(0)): Promise<number> {
  const server = createServer((socket) =>
    socket
      .on('error', () => {})
      .resume()
      .write(says),
  ).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  return (server.address() as AddressInfo).port
}

test('the buffer’s size bounds each read from the socket', async () => {
  const sent = Buffer.from(Array.from({ length: 50_000 }, (_, i) => i % 251))
  const options = iotdbManifest.options.parse({ nodeUrls: 'unused', thriftBufferSize: 1_024 })
  const socket = openSocket({ host: '127.0.0.1', port: await listener(sent) }, options)
  const chunks: Buffer[] = []
  socket.on('data', (chunk: Buffer) => chunks.push(chunk))
  await expect.poll(() => Buffer.concat(chunks).equals(sent)).toBe(true)
  socket.destroy()
  expect(Math.max(...chunks.map(({ length }) => length))).toBe(1_024)
})

describeWith(['iotdb', 'iotdb-ns', 'series-clients', 'postgres'], 'connecting to IoTDB', () => {
  let iotdb: ScratchIotdb
  const open = (options: Record<string, unknown>, table = {}) => reader(withOptions(iotdb.tree, options), table)
  const probe = async (options: Record<string, unknown>) => (await open(options)).catalog.probe()
  const countRows = async (options: Record<string, unknown>, table = {}) =>
    (await (await open(options, table)).batches('d')).reduce((sum, { length }) => sum + length, 0)

  beforeAll(async () => {
    iotdb = await scratchIotdb()
    await iotdb.tree.python(FILL, [`${iotdb.tree.path}.d`, ROWS])
  })
  afterAll(() => iotdb.drop())

  test('a node that is down or silent is passed over', async () => {
    const [dead, live] = [await node(iotdb), await node(iotdb)]
    const silent = `127.0.0.1:${await listener()}`
    dead.down()
    await expect(probe({ nodeUrls: dead.nodeUrls })).rejects.toThrow('the connection was refused')
    await expect(probe({ nodeUrls: silent, connectionTimeoutMs: 50 })).rejects.toThrow('timed out')
    await probe({ nodeUrls: [dead.nodeUrls, silent, live.nodeUrls].join(), connectionTimeoutMs: 1_500 })
    expect(live.count('openSession')).toBe(1)
  })

  test('a run goes on at another node when its own dies, and every row arrives once', async () => {
    let fetches = 0
    const [first, second] = [
      await node(iotdb, (call) => call.includes('fetchResults') && ++fetches === 8),
      await node(iotdb),
    ]
    const from = withOptions(iotdb.tree, { nodeUrls: `${first.nodeUrls},${second.nodeUrls}` })
    const to = await scratch('postgres')
    await synced(from, to, { source: { tables: [{ name: 'd' }] } })
    expect([first.count('fetchResults'), second.count('fetchResults') > 0]).toEqual([8, true])
    expect(await lines(to, 'select count(*), count(distinct "Time"), sum(v) from d')).toEqual([TOTALS])
  })

  test('a query is waited for while its node answers others, and fails once it does not', async () => {
    const via = await node(iotdb)
    via.hold((call) => call.includes('fetchResults'))
    let outcome: unknown
    const reading = countRows({ nodeUrls: via.nodeUrls, connectionTimeoutMs: 400 }).catch((error) => (outcome = error))
    await expect
      .poll(() => via.count('getProperties') - via.count('openSession'), { timeout: 20_000 })
      .toBeGreaterThan(3)
    expect(outcome).toBeUndefined()
    via.hold(() => true)
    expect(await reading).toMatchObject({
      problem: { code: 'transient', message: { en: expect.stringContaining('has stopped answering') } },
    })
  })

  test('numPartitions is how many queries a run makes', async () => {
    const [via, to] = [await node(iotdb), await scratch('postgres')]
    const query = `select v from ${iotdb.tree.path}.d align by device`
    const tables = [{ name: 'd', query, options: { numPartitions: 3, fetchSize: ROWS } }]
    await synced(withOptions(iotdb.tree, { nodeUrls: via.nodeUrls }), to, { source: { tables } })
    const ranges = ['time <= 33332', 'time >= 33333 and time <= 66665', 'time >= 66666']
    expect(ranges.map((range) => via.count(`where ${range} align`))).toEqual([1, 1, 1])
    expect(await lines(to, 'select count(*), count(distinct "Time"), sum(v) from d')).toEqual([TOTALS])
  })

  test('fetchSize sets how many round trips a read takes', async () => {
    const [few, many] = [await node(iotdb), await node(iotdb)]
    expect(await countRows({ nodeUrls: few.nodeUrls }, { fetchSize: 50_000 })).toBe(ROWS)
    expect(await countRows({ nodeUrls: many.nodeUrls }, { fetchSize: 5_000 })).toBe(ROWS)
    expect(few.count('fetchResults')).toBeLessThanOrEqual(2)
    expect(many.count('fetchResults')).toBeGreaterThanOrEqual(9)
  })

  test('the next rows are fetched while a batch is held, and leaving or stopping ends the query', async () => {
    const via = await node(iotdb)
    const { source, relation, stop } = await open({ nodeUrls: via.nodeUrls }, { fetchSize: 30_000 })
    const request = { relation: await relation('d'), columns: ['Time', 'Device', 'v'] }
    const closed = via.count('closeOperation')
    for await (const { length } of source.read(request)) {
      expect(length).toBeLessThan(30_000)
      await expect.poll(() => via.count('fetchResults')).toBe(1)
      break
    }
    expect(via.count('closeOperation')).toBe(closed + 1)
    await expect(Array.fromAsync(source.read(request), () => stop.abort())).rejects.toMatchObject({
      problem: { code: 'stopped' },
    })
  })

  test('a reply over the frame limit names the option, and smaller fetches fit', async () => {
    const small = { thriftMaxFrameSize: 400_000, thriftBufferSize: 4_096 }
    await expect(countRows(small, { fetchSize: ROWS })).rejects.toThrow(/is too long.*thriftMaxFrameSize/)
    expect(await countRows(small, { fetchSize: 2_000 })).toBe(ROWS)
  })

  test('the version goes to the server with the login', async () => {
    const via = await node(iotdb)
    for (const version of ['V_0_12', 'V_0_13']) {
      expect(await countRows({ nodeUrls: via.nodeUrls, version }, { upperBound: 9 })).toBe(10)
      expect(via.count(version)).toBe(1)
    }
  })

  test('TLS verifies the certificate', async () => {
    const files = await certificateFiles()
    const { nodeUrls } = await node(iotdb, undefined, { cert: files['server.crt'], key: files['server.key'] })
    await expect(probe({ nodeUrls, tls: 'verify' })).rejects.toMatchObject({ problem: { code: 'tls' } })
    expect(await probe({ nodeUrls, tlsCa: files['ca.crt'] })).toMatchObject({ encrypted: true, verified: true })
    expect(await countRows({ nodeUrls, tlsCa: files['ca.crt'], thriftBufferSize: 2_048 })).toBe(ROWS)
  })

  test('rows that do not fit the schema are set aside with their reason, and the others arrive', async () => {
    const to = await scratch('postgres')
    const options = { schema: { ts: 'bigint', device_name: 'string', v: 'tinyint' }, lowerBound: 41, upperBound: 43 }
    const { rejected } = await synced(iotdb.tree, to, {
      source: { tables: [{ name: 'd', options }] },
      settings: { errorLimit: { rows: 1 } },
    })
    expect(await lines(to, 'select ts, v from d order by ts')).toEqual(['41|123', '42|126'])
    expect(rejected).toMatchObject([
      { values: { ts: '43', v: '129' }, reason: { en: expect.stringContaining('is int8') } },
    ])
  })

  test('a wrong password or protocol says so', async () => {
    await expect(probe({ password: 'wrong', user: 'nobody' })).rejects.toMatchObject({ problem: { code: 'login' } })
    await expect(probe({ enableRpcCompression: true })).rejects.toThrow('RPC compression off (enableRpcCompression)')
    const { nodeUrls } = (await scratchIotdb('iotdb-ns')).tree.connection.options
    await expect(probe({ nodeUrls })).rejects.toThrow('RPC compression on (enableRpcCompression)')
  })
})
