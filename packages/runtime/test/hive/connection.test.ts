import { once } from 'node:events'
import { createServer as createHttpServer } from 'node:http'
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net'
import { createServer as createTlsServer, type TlsOptions } from 'node:tls'
import { toProblem } from '@penstock/core'
import { certificateFiles } from '@penstock/servers'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { Wiretap } from '../crash/wiretap.ts'
import { failure, scratch, synced } from '../support/databases.ts'
import type { Place } from '../support/run.ts'
import { hiveOn, opened, readLines, selected, withOptions } from './support.ts'

const NOTES = "create table t (id int, note varchar(20)); insert into t values (1, 'a'), (2, null)"

async function listening(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  return (server.address() as AddressInfo).port
}

function onPort(port: number): Place {
  return { connection: { connector: 'hive', options: { host: '127.0.0.1', port } } }
}

async function problemOf(place: Place): Promise<string> {
  const { code, message } = await (
    await opened(place)
  ).catalog
    .probe()
    .then(() => Promise.reject(new Error('It connected.')), toProblem)
  return `${code}: ${message.en}`
}

/** Hive with something changed in what is sent to it. */
async function behind({ connection }: Place, change: (sent: string) => string, tls?: TlsOptions): Promise<Place> {
  const relay = (client: Socket): void => {
    const server = connect(Number(connection.options.port), '127.0.0.1').setNoDelay()
    client
      .on('data', (bytes: Buffer) => server.write(change(bytes.toString('latin1')), 'latin1'))
      .on('close', () => server.destroy())
    server.pipe(client)
    for (const socket of [client, server]) socket.on('error', () => {})
  }
  return withOptions(
    { connection },
    { port: await listening(tls ? createTlsServer(tls, relay) : createServer({ noDelay: true }, relay)) },
  )
}

test('a port that is not a HiveServer2 with passwords is told apart', async () => {
  const answering = (bytes: Buffer): Promise<number> => listening(createServer((socket) => socket.resume().end(bytes)))
  const kerberos = Buffer.concat([Buffer.of(3, 0, 0, 0, 32), Buffer.from('Unsupported mechanism type PLAIN')])
  expect(await problemOf(onPort(await answering(kerberos)))).toMatch(/^login: .*Kerberos/)
  expect(await problemOf(onPort(await answering(Buffer.of(0x15, 3, 3, 0, 2, 2, 80))))).toMatch(/^tls: .*requires TLS/)
  expect(await problemOf(onPort(await answering(Buffer.from('SSH-2.0'))))).toMatch(/^unreachable: .*another protocol/)
  expect(await problemOf(onPort(await answering(Buffer.of(5, 127, 0, 0, 0))))).toMatch(/^unreachable: .*limit/)

  expect(await problemOf(onPort(await listening(createHttpServer())))).toMatch(/^invalid: .*speaks HTTP/)
})

describeWith(['hive'], 'a connection to Hive', () => {
  test('logs in with a password or with none, and says what is wrong', async () => {
    const hive = await hiveOn('local')
    expect(await (await opened(hive)).catalog.probe()).toMatchObject({
      server: 'Apache Hive 4.0.1',
      user: 'penstock',
      encrypted: false,
    })
    const nameless = await opened(withOptions(hive, { user: undefined, password: undefined }))
    expect(await nameless.catalog.listNamespaces('database')).toContain(hive.database)
    const wrong = await problemOf(withOptions(hive, { password: 'Canary-91x' }))
    expect([wrong.includes('Canary'), wrong]).toEqual([false, expect.stringMatching(/^login: .*refused the login/)])
    expect(await problemOf(withOptions(hive, { database: 'absent' }))).toMatch(
      /^not-found: .*Database does not exist: absent\.$/,
    )
  })

  test('verifies the certificate when TLS is asked for', async () => {
    const [hive, files] = await Promise.all([hiveOn('local'), certificateFiles()])
    const secured = await behind(hive, String, { cert: files['server.crt'], key: files['server.key'] })
    const probe = async (options: Record<string, unknown>) =>
      (await opened(withOptions(secured, { tlsCa: files['ca.crt'], ...options }))).catalog.probe()
    expect(await probe({})).toMatchObject({ encrypted: true, verified: true })
    expect(await probe({ host: 'localhost', tls: 'verify-ca' })).toMatchObject({ encrypted: true })
    for (const options of [{ host: 'localhost' }, { tls: 'verify', tlsCa: undefined }])
      await expect(probe(options)).rejects.toMatchObject({ problem: { code: 'tls' } })
  })

  test('lists tables and views, and asks only about those that exist', async () => {
    const hive = await hiveOn('local', "create table a (n int) comment '订单'", 'create view v as select n from a')
    using tap = await Wiretap.before(hive)
    const { catalog, source } = await opened(tap)
    expect(await catalog.listTables()).toEqual([
      { name: 'a', kind: 'table', comment: '订单' },
      { name: 'v', kind: 'view' },
    ])
    const names = ['v', 'a', 'a`b', ...Array.from({ length: 50 }, (_, i) => `missing_${i}`)]
    expect((await catalog.describeTables(names)).map(({ kind }) => kind)).toEqual(['view', 'table'])
    expect(tap.count(/ExecuteStatement/)).toBe(3)
    const { instant, wallClock } = await source!.now()
    expect(Date.parse(`${wallClock}Z`) - Date.parse(`${instant}:00`)).toBe(8 * 3_600_000)
    await expect(catalog.describeQuery('q', 'drop table a')).rejects.toMatchObject({ problem: { code: 'query' } })
  })

  test('ends its statement on the server when it is stopped', async () => {
    const hive = await hiveOn(
      'local',
      "create view slow as select reflect('java.lang.Thread', 'sleep', 20000L) as nothing",
    )
    using tap = await Wiretap.before(hive)
    const stop = new AbortController()
    const endpoint = await opened(tap, { signal: stop.signal })
    const running = tap.holdAt({ statements: [/select `nothing`/, /GetOperationStatus/] })
    const reading = readLines(endpoint, 'slow').catch(toProblem)
    ;(await running).release()
    stop.abort()
    expect(await reading).toMatchObject({ code: 'stopped' })
    await endpoint.close()
    // The one that was cut off, and the one that was opened to end it.
    expect(tap.count(/CloseSession/)).toBe(2)
  })
})

describeWith(['mariadb', 'hive'], 'a server that lets no setting be changed', () => {
  test('is read and written all the same, but for the NULL partition', async () => {
    const [from, hive] = [await scratch('mariadb', NOTES), await hiveOn('local')]
    // Every name that starts so is on the server's own list of forbidden settings.
    const strict = await behind(hive, (sent) =>
      sent.replace(/hive\.[a-z.]{17,}/g, (name) => 'hive.conf.hidden.list'.padEnd(name.length, '_')),
    )
    await synced(from, strict, { sink: { partitions: [{ name: 'id' }] } })
    await synced(from, strict, { sink: { mode: 'overwrite' } })
    expect(await selected(hive, 'select * from t')).toEqual(['a|1', '∅|2'])
    expect(await readLines(await opened(strict), 't')).toEqual(['a|1', '∅|2'])
    const byNote = { sink: { naming: { prefix: 'by_note_' }, partitions: [{ name: 'note' }] } }
    expect(await failure(from, strict, byNote)).toContain('forbids the settings')
    expect(await hive.sql('show tables')).toEqual([['t']])
  })

  test('that refuses to create a table is left with nothing, and takes it later', async () => {
    const [from, hive] = [await scratch('mariadb', NOTES), await hiveOn('local')]
    expect(await failure(from, await behind(hive, (sent) => sent.replace('STORED AS ORC', 'STORED AS CRO')))).toContain(
      'CRO',
    )
    expect(await hive.folder.list()).toEqual([])
    await synced(from, hive)
    expect(await selected(hive, 'select * from t')).toEqual(['1|a', '2|∅'])
  })
})
