import { once } from 'node:events'
import { connect, createServer, type AddressInfo } from 'node:net'
import { rootCertificates } from 'node:tls'
import type { ScratchDatabase } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { isPostgres, lines, scratch, SQL_SERVERS, withRights } from './support/databases.ts'
import { CANARY, changed, expectExit, Penstock } from './support/penstock.ts'

const CLIENT_SSL = 0x800
const SSL_REQUEST = 80_877_103

/** The URL of a relay on loopback, through which the server seems to have no TLS. */
async function withoutTls(database: ScratchDatabase): Promise<string> {
  const relay = createServer((client) => {
    const server = connect(database.connection.options.port, '127.0.0.1')
    client.on('error', () => {}).on('close', () => server.destroy())
    server.on('error', () => {}).on('close', () => client.destroy())
    if (isPostgres(database)) {
      server.pipe(client)
      client.once('data', (first: Buffer) => {
        if (first.readInt32BE(4) === SSL_REQUEST) client.write('N')
        else server.write(first)
        client.pipe(server)
      })
    } else {
      client.pipe(server)
      server.once('data', (greeting: Buffer) => {
        // The capabilities follow the version, the connection's id and the start of the scramble.
        const at = greeting.indexOf(0, 5) + 14
        greeting.writeUInt16LE(greeting.readUInt16LE(at) & ~CLIENT_SSL, at)
        client.write(greeting)
        server.pipe(client)
      })
    }
  })
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void relay.close())
  return changed(database.url, { port: String((relay.address() as AddressInfo).port) })
}

/** A view of whether the connection that reads it is encrypted. */
const LINK_VIEW = {
  postgres: 'select ssl::int as encrypted from pg_stat_ssl where pid = pg_backend_pid()',
  mysql: `select variable_value <> '' as encrypted from performance_schema.session_status where variable_name = 'Ssl_cipher'`,
  mariadb: `select variable_value <> '' as encrypted from information_schema.session_status where variable_name = 'Ssl_cipher'`,
}

for (const name of SQL_SERVERS) {
  describeWith([name, 'mariadb'], `TLS with ${name}`, () => {
    test('is used when offered, and verified when asked for', async () => {
      const [source, target] = await Promise.all([
        scratch(name, `create view link as ${LINK_VIEW[name]}`),
        scratch('mariadb'),
      ])
      const penstock = new Penstock()
      const { ca } = source.server
      const byName = changed(source.url, { hostname: 'localhost' })
      const urls = [
        source.url,
        `${source.url}?sslmode=verify-full&sslrootcert=${ca}`,
        `${byName}?sslmode=verify-ca&sslrootcert=${ca}`,
        `${source.url}?sslmode=disable`,
        await withoutTls(source),
      ]
      const encrypted = []
      for (const url of urls) {
        expectExit(await penstock.sync(url, target.url, '--tables', 'link', '--mode', 'overwrite'), 0)
        encrypted.push(...(await lines(target, 'select * from link')))
      }
      expect(encrypted).toEqual(['1', '1', '1', '0', '0'])
    })

    test('that cannot be verified is refused', async () => {
      const source = await scratch(name)
      const wrongCa = new Penstock().file('wrong.pem', rootCertificates[0]!)
      const failed = /TLS with .* failed: .*Give the CA certificate/
      const faults = [
        [`${source.url}?sslmode=require`, failed],
        [`${source.url}?sslrootcert=${wrongCa}`, failed],
        [
          `${changed(source.url, { hostname: 'localhost' })}?sslmode=verify-full&sslrootcert=${source.server.ca}`,
          failed,
        ],
        [`${await withoutTls(source)}?sslmode=require`, /does not offer TLS.*Turn TLS on/],
      ] as const
      await Promise.all(
        faults.map(async ([url, message]) => expectExit(await new Penstock().sync(url, source.url), 1, message)),
      )
    })
  })
}

describeWith(['mysql', 'mariadb'], 'a first login to MySQL 8', () => {
  test('works by default, and says what it needs when TLS is off', async () => {
    const [source, target] = await Promise.all([
      scratch('mysql', 'create table t as select 7 as v'),
      scratch('mariadb'),
    ])
    const { url } = await withRights(source, 'select', ['t'], CANARY)
    const penstock = new Penstock()
    expectExit(
      await penstock.sync(`${url}?sslmode=disable`, target.url),
      1,
      /only over TLS.*Let the connection use TLS/,
    )
    expectExit(await penstock.sync(url, target.url), 0)
    expect(await lines(target, 'select * from t')).toEqual(['7'])
  })
})
