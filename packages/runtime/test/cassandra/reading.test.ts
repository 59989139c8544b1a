import { readFileSync } from 'node:fs'
import type { InspectionKind, Inspections } from '@penstock/core'
import { inspect } from '@penstock/runtime'
import { freePort, scratchCassandra, serverCa, standIn, type ScratchCassandra } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { failure, lines, scratch, synced } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { MemoryStore, runSync, type Place } from '../support/run.ts'
import { changed, keyspace, NEEDS } from './support.ts'

const FILL = `
from cassandra.concurrent import execute_concurrent_with_args
insert = session.prepare('INSERT INTO t (p, c, v, "V") VALUES (?, ?, ?, ?) USING TTL 5000')
execute_concurrent_with_args(session, insert, [(n // 3, n % 3, n, -n) for n in range(600)])`

const range = (from: number, through: number): string[] =>
  Array.from({ length: through - from + 1 }, (_, i) => String(from + i))

describeWith(NEEDS, 'reading Cassandra', () => {
  let from: ScratchCassandra
  beforeAll(async () => {
    from = await scratchCassandra()
    await from.cql('CREATE TABLE t (p int, c int, v int, "V" int, PRIMARY KEY (p, c))')
    await from.python(FILL)
  })
  afterAll(() => from.drop())

  async function read(table: object, select = 'v', place: Place = from): Promise<string[]> {
    const to = await scratch('postgres')
    await synced(place, to, { source: { tables: [{ name: 't', ...table }] } })
    return lines(to, `select ${select} from t order by 1`)
  }

  async function fault(table: object, place: Place = from): Promise<string> {
    const to = await scratch('postgres')
    const { report } = await runSync(place, to, { source: { tables: [{ name: 't', ...table }] } })
    expect(await lines(to, "select to_regclass('t')")).toEqual(['∅'])
    const { code, message, remedy } = (report.error ?? report.tables[0]!.error)!
    return `${code}: ${message.en} ${remedy?.en}`
  }

  const ask = <Kind extends InspectionKind>(kind: Kind, request: Inspections[Kind]['request']): Promise<unknown> =>
    inspect(kind, request, new AbortController().signal, new MemoryStore())

  test('token ranges and pages hold each row once, with a filter too', async () => {
    expect(await read({ splits: 7, options: { fetchSize: 10 } })).toEqual(range(0, 599))
    const options = { allowFiltering: true, consistencyLevel: 'ALL' }
    expect(await read({ splits: 3, filter: 'v >= 590 -- the last', options })).toEqual(range(590, 599))
    expect(await read({ splits: 3, filter: 'p IN (1, 2)' })).toEqual(range(3, 8))
    expect(await read({ splits: 3, filter: 'p = 1 LIMIT 2' })).toEqual(range(3, 4))
  })

  test('names resolve exactly, then in lower case', async () => {
    const options = { column: ['V', 'C', 'TTL(v)'] }
    const shouted = changed(from, { database: from.keyspace.toUpperCase() })
    expect(
      await read({ filter: 'p = 1 AND c = 2', options }, '"V", c, "ttl(v)" between 4000 and 5000', shouted),
    ).toEqual(['-5|2|t'])
  })

  test('bad input says what to do, and writes nothing', async () => {
    expect(await fault({ filter: 'v = 1' })).toMatch(/^query: The filter of "t" was refused.*Turn on allowFiltering/)
    expect(await fault({ filter: 'nope ==' })).toMatch(/^query: The filter.*CQL WHERE/)
    expect(await fault({ options: { column: ['w'] } })).toMatch(
      /^not-found: "t" has no column "w". Its columns are: p, c/,
    )
    expect(await fault({ options: { column: ['writetime(p)'] } })).toContain('"p" is in the key')
    expect(await fault({ options: { consistencyLevel: 'THREE' } })).toMatch(
      /^server: .*THREE \(3 required but only 1 alive\)/,
    )
    expect(await fault({ options: { consistencyLevel: 'ANY' } })).toContain('only for writing')
    expect(await fault({}, changed(from, { database: 'nope' }))).toMatch(/^not-found: There is no keyspace "nope"/)
    expect(await fault({}, changed(from, { password: 'wrong' }))).toMatch(/^login: .*refused the login of "penstock"/)
    expect(await fault({}, changed(from, { user: undefined }))).toMatch(/^login: Cassandra requires a login/)
    expect(await fault({}, changed(from, { localDataCenter: 'mars' }))).toMatch(/^invalid: .*one of: datacenter1/)
  })

  test('a host that is down is passed over', async () => {
    const down = `127.0.0.1:${await freePort()}`
    expect(await read({ filter: 'p = 0' }, 'v', changed(from, { host: `${down}, 127.0.0.1` }))).toEqual(range(0, 2))
    await expect(ask('test', changed(from, { host: down }))).rejects.toThrow(
      `Cannot reach ${down}: the connection was refused`,
    )
  })

  test('TLS checks the certificate and the name as it was given', async () => {
    const tlsCa = readFileSync(serverCa('cassandra'), 'utf8')
    const probe = (options: Record<string, unknown>): Promise<unknown> => ask('test', changed(from, options))
    expect(await probe({})).toMatchObject({ server: 'Cassandra 5.0.9', encrypted: false })
    expect(await read({ filter: 'p = 0' }, 'v', changed(from, { tls: 'verify', tlsCa }))).toEqual(range(0, 2))
    await expect(probe({ tls: 'verify' })).rejects.toThrow(/TLS with 127.0.0.1:\d+ failed/)
    await expect(probe({ host: 'localhost', tlsCa })).rejects.toThrow(/TLS with localhost:\d+ failed/)
    const plain = await standIn(() => {})
    onTestFinished(plain.close)
    await expect(probe({ host: plain.host, tls: 'verify' })).rejects.toThrow('does not offer TLS')
    expect(await probe({ host: 'localhost', tls: 'verify-ca', tlsCa })).toMatchObject({
      encrypted: true,
      verified: true,
    })
  })

  test('keyspaces and views can be browsed', async () => {
    const own = await keyspace(
      'CREATE TABLE t (a int PRIMARY KEY, b int)',
      'CREATE MATERIALIZED VIEW by_b AS SELECT * FROM t WHERE a IS NOT NULL AND b IS NOT NULL PRIMARY KEY (b, a)',
      'INSERT INTO t (a, b) VALUES (1, 2)',
    )
    const at = { connection: own.connection, namespace: {} }
    const keyspaces = await ask('namespaces', { ...at, level: 'database' })
    expect(keyspaces).toContain(own.keyspace)
    expect(keyspaces).not.toContain('system_auth')
    expect(await ask('tables', at)).toEqual([
      { name: 'by_b', kind: 'view' },
      { name: 't', kind: 'table' },
    ])
    expect(await ask('preview', { ...at, table: { name: 'by_b' }, limit: 5 })).toMatchObject({ rows: [['2', '1']] })
    // Emptying the table would empty its view too.
    const sink = { mode: 'overwrite' as const, tables: [{ source: 'by_b', name: 't' }] }
    expect(await failure(own, own, { source: { tables: [{ name: 'by_b' }] }, sink })).toContain('by_b')
    expect(await own.cql('SELECT * FROM t')).toEqual([['1', '2']])
  })
})

describeWith(NEEDS, 'incremental reading of Cassandra', () => {
  test('by a clustering column, with a late row', async () => {
    const insert = (p: number, at: string): string => `INSERT INTO t (p, at) VALUES (${p}, '2024-01-01 ${at}Z')`
    const from = await keyspace(
      'CREATE TABLE t (p int, at timestamp, PRIMARY KEY (p, at))',
      insert(1, '01:00'),
      insert(1, '09:00'),
    )
    const to = await scratch('postgres')
    const job = jobOf(from, to, { source: { cursor: 'at' } })
    expect(await job.ok()).toMatchObject({ written: 2 })
    expect(await job.ok()).toMatchObject({ read: 1, written: 0 })
    await from.cql(insert(2, '08:50'), insert(3, '09:00'))
    expect(await job.ok()).toMatchObject({ written: 2 })
    expect(await lines(to, 'select p, at::time from t order by 1, 2')).toEqual([
      '1|01:00:00',
      '1|09:00:00',
      '2|08:50:00',
      '3|09:00:00',
    ])
  })

  test.each([
    ['_writetime', { writeTime: true }],
    ['writetime(v)', { column: ['*', 'writetime(v)'] }],
  ])('by %s, with a late write and one from the future', async (cursor, options) => {
    const put = (id: number, v: string, minutesAgo: number): string =>
      `INSERT INTO t (id, v) VALUES (${id}, '${v}') USING TIMESTAMP ${(Date.now() - minutesAgo * 60_000) * 1_000}`
    const from = await keyspace(
      'CREATE TABLE t (id int PRIMARY KEY, tags set<int>, v text)',
      put(1, 'old', 90),
      put(2, 'a', 30),
      put(3, 'future', -600),
    )
    const to = await scratch('postgres')
    const job = jobOf(from, to, { source: { cursor, options }, sink: { mode: 'upsert' } })
    expect(await job.ok()).toMatchObject({ written: 3 })
    expect(await job.ok()).toMatchObject({ read: 2, written: 0 })
    await from.cql(put(4, 'late', 35), put(2, 'b', 1), 'UPDATE t SET tags = tags + {7} WHERE id = 1')
    await job.ok()
    const first = cursor === '_writetime' ? '1|old|{7}' : '1|old|∅'
    expect(await lines(to, 'select id, v, tags from t order by id')).toEqual([first, '2|b|∅', '3|future|∅', '4|late|∅'])
  })
})
