import { openEndpoint } from '@penstock/connectors'
import { privateServer, scratchCassandra } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { Bench, notes } from '../../../connectors/test/conformance/bench.ts'
import type { Subject } from '../../../connectors/test/conformance/driver.ts'
import { cassandraDriver } from '../../../connectors/test/drivers/cassandra.ts'
import { held, keyspace, NEEDS } from '../cassandra/support.ts'
import { scratch, synced } from '../support/databases.ts'
import type { Place } from '../support/run.ts'
import { bundledCommand } from './command.ts'
import { reached, Wiretap, type Moment } from './wiretap.ts'

const ROWS = `create table t as select n, 'row ' || n as note, array[n, n] as list from generate_series(1, 300) n`
/** A list that is not frozen, since a write of one that is sent twice can double its elements. */
const TABLE = 'CREATE TABLE t (n int PRIMARY KEY, note text, list list<int>)'
const EXPECTED = Array.from({ length: 300 }, (_, i) => `${i + 1}|row ${i + 1}|[${i + 1},${i + 1}]`).sort()
const ALL = 'SELECT n, note, list FROM t'

const MOMENTS = {
  'within a write': { statements: [/row 150/], share: 0.5 },
  'as a write is answered': { statements: [/row 150/], answered: true },
  'before the commit': { statements: [/row 300/, /now\(\)/] },
} satisfies Record<string, Moment>

const command = bundledCommand()

async function tapOn(place: Place): Promise<Wiretap> {
  const tap = await Wiretap.before(place)
  onTestFinished(() => tap[Symbol.dispose]())
  return tap
}

describeWith(NEEDS, 'a load into Cassandra that is cut off', () => {
  test('by the network ends with each row once', async () => {
    const [from, to] = await Promise.all([scratch('postgres', ROWS), keyspace(TABLE)])
    const tap = await tapOn(to)
    const moment = tap.holdAt(MOMENTS['as a write is answered'])
    const run = synced(from, tap)
    ;(await reached(moment, run)).cut()
    expect((await run).report.tables[0]).toMatchObject({ written: 300 })
    expect(await held(to, ALL)).toEqual(EXPECTED)
  })

  test('while it is idle does not commit, since the node may have restarted', async () => {
    const to = await keyspace()
    const tap = await tapOn(to)
    const context = { signal: new AbortController().signal, notice: () => {} }
    const bench = new Bench(cassandraDriver, { open: () => openEndpoint(tap.connection, {}, context) } as Subject)
    const endpoint = await bench.open()
    onTestFinished(() => endpoint.close())
    const restart = async (): Promise<void> => {
      tap.goDown()
      await expect(endpoint.source.now()).rejects.toThrow(/127\.0\.0\.1/)
      tap.resume()
    }
    await expect(bench.write(await bench.newTable('t'), notes(1, 2), restart)).rejects.toThrow('may have lost rows')
  })

  test.each([
    ['within a write', 'overwrite', undefined],
    ['as a write is answered', 'append', 'n'],
    ['before the commit', 'upsert', 'n'],
  ] as const)('by a kill %s (%s, cursor %s) is finished by the next run', async (moment, mode, cursor) => {
    const [from, to] = await Promise.all([scratch('postgres', ROWS), keyspace(TABLE)])
    const [tap, folder] = [await tapOn(to), command.newFolder()]
    const job = command.jobFile(
      folder,
      { source: { allTables: true, cursor }, sink: { mode } },
      from.connection,
      tap.connection,
    )
    const stopped = tap.holdAt(MOMENTS[moment])
    const killed = command.start(['run', job], {}, folder)
    const link = await reached(stopped, killed.ended)
    expect(await killed.kill()).toBe(true)
    link.cut()
    expect(await command.start(['run', job], {}, folder).ended).toMatchObject({ code: 0 })
    expect(await held(to, ALL)).toEqual(EXPECTED)
  })

  test('by a crash of the node, which may lose writes that it acknowledged, is done again', async () => {
    const server = await privateServer('cassandra')
    onTestFinished(() => server.down())
    const [from, to] = await Promise.all([scratch('postgres', ROWS), scratchCassandra(server)])
    await to.cql(TABLE)
    const tap = await tapOn(to)
    const moment = tap.holdAt(MOMENTS['before the commit'])
    const run = synced(from, tap)
    const link = await reached(moment, run)
    await server.kill()
    await server.start()
    link.cut()
    expect((await run).log.join()).toContain('again in')
    expect(await held(to, ALL)).toEqual(EXPECTED)
  })
})
