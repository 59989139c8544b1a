import { randomUUID } from 'node:crypto'
import type { RunEvent } from '@penstock/core'
import { runJob } from '@penstock/runtime'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { graph, sink, source, step } from './graph/support.ts'
import { errorsOf, lines, scratch } from './support/databases.ts'
import { runSpread } from './support/pool.ts'
import type { Place } from './support/run.ts'

const NUMBERS = `create table numbers (id int primary key, label text);
  insert into numbers select n, 'n' || n from generate_series(1, 600) n; analyze numbers`
const ALL = 'select id, label from numbers order by id'

async function copy(rowsPerSecond: number) {
  const [from, to] = await Promise.all([scratch('postgres', NUMBERS), scratch('postgres')])
  const { document, store } = graph({ a: source(from, [{ name: 'numbers', splits: 3 }]), b: sink(to) }, ['a > b'], {
    settings: { parallelism: 3, rateLimit: { rowsPerSecond } },
  })
  const connections = { a: from.connection, b: to.connection }
  return { from, to, store, request: { jobKey: 'job', runId: randomUUID(), document, connections } }
}

describeWith(['postgres'], 'a rate limit', () => {
  test.each([
    ['one worker', runJob],
    ['the pool', runSpread],
  ])('holds over all the tasks of %s', async (_, run) => {
    const { from, to, store, request } = await copy(500)
    const log: string[] = []
    const onEvent = (event: RunEvent) => event.kind === 'log' && log.push(event.message.en)
    const report = await run(request, { store, signal: new AbortController().signal, onEvent })
    expect(log.includes('numbers: spread over the pool as 3 tasks.')).toBe(run === runSpread)
    expect(errorsOf(report)).toEqual([])
    expect(report.seconds).toBeGreaterThan(1.15)
    expect(await lines(to, ALL)).toEqual(await lines(from, ALL))
  })

  test.each([
    ['one worker', runJob],
    ['the pool', runSpread],
  ])('does not hold up a stop on %s', async (_, run) => {
    const { store, request } = await copy(4)
    const stop = new AbortController()
    const onEvent = (event: RunEvent) => event.kind === 'progress' && event.tables[0].read > 0 && stop.abort()
    const report = await run(request, { store, signal: stop.signal, onEvent })
    expect(report.status).toBe('stopped')
    expect(report.tables[0].read).toBeLessThan(100)
  })
})

describeWith(['postgres'], 'a connection that allows one read at once', () => {
  test('serves a join, a fan-out and a verify, as source and as target', async () => {
    const database = await scratch(
      'postgres',
      `${NUMBERS}; create table names as select id, 'm' || id as name from numbers`,
    )
    const { connector, options } = database.connection
    const place: Place = { connection: { connector, options: { ...options, maxConcurrentReads: 1 } } }
    const { document, store } = graph(
      {
        a: source(place, ['numbers']),
        b: source(place, ['names']),
        join: step('join', { on: [{ left: 'id', right: 'id' }] }),
        joined: sink(place, { naming: { prefix: 'joined_' } }),
        copied: sink(place, { naming: { prefix: 'copied_' } }),
      },
      ['a > join:left > joined', 'b > join:right', 'a > copied'],
    )
    const nodes = document.nodes.map((node) => (node.kind === 'transform' ? node : { ...node, connection: 'one' }))
    const log: string[] = []
    const onEvent = (event: RunEvent) => event.kind === 'log' && log.push(event.message.en)
    for (const kind of ['sync', 'verify'] as const) {
      const request = { jobKey: 'job', runId: kind, document: { ...document, nodes }, action: { kind } }
      const host = { store, signal: new AbortController().signal, onEvent }
      const report = await runJob({ ...request, connections: { one: place.connection } }, host)
      expect([report.status, ...errorsOf(report)]).toEqual(['succeeded'])
    }
    expect(await lines(database, 'select id, label, name from joined_numbers order by id')).toEqual(
      await lines(database, 'select id, label, name from numbers join names using (id) order by id'),
    )
    expect(log.join('\n')).toMatch(/Waiting to read from .*allows 1 at once/)
    expect((await store.list('reads/')).map(({ value }) => value)).toEqual(['[]'])
  })
})
