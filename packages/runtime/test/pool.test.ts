import { randomUUID } from 'node:crypto'
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { PortCount, RunEvent, TaskOrder } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { compute, graph, sink, source, step } from './graph/support.ts'
import { errorsOf, lines, scratch, tableNames } from './support/databases.ts'
import { runSpread } from './support/pool.ts'
import type { Place } from './support/run.ts'

const NUMBERS = `create table numbers (id int primary key, label text, at timestamp);
  insert into numbers select n, 'n' || n, '2024-01-01'::timestamp + n * interval '1 s' from generate_series(1, 3000) n;
  analyze numbers`
const SPLIT = [{ name: 'numbers', splits: 3 }]

function spreadJob(nodes: Parameters<typeof graph>[0], paths: string[], more?: Record<string, unknown>) {
  const { document, store } = graph(nodes, paths, more)
  const places = Object.entries(nodes).flatMap(([id, { place }]) => (place ? [[id, place.connection] as const] : []))
  const connections = Object.fromEntries(places)
  return async () => {
    const runId = randomUUID()
    const [orders, log]: [TaskOrder[], string[]] = [[], []]
    let ports: readonly PortCount[] = []
    const onEvent = (event: RunEvent) => {
      if (event.kind === 'flow') ports = event.ports
      if (event.kind === 'log') log.push(event.message.en)
    }
    const host = { store, signal: new AbortController().signal, onEvent }
    const report = await runSpread({ jobKey: 'job', runId, document, connections }, host, orders)
    const counts = Object.fromEntries(ports.map(({ node, rows }) => [node, rows]))
    return { report, errors: errorsOf(report), orders, log, counts, rejected: store.rejects.get(runId) ?? [] }
  }
}

describeWith(['postgres'], 'a run whose tasks go to the pool', () => {
  test('spreads row-wise transforms, with one now() and the counts of every port', async () => {
    const [from, to] = await Promise.all([scratch('postgres', NUMBERS), scratch('postgres')])
    const nodes = {
      a: source(from, SPLIT),
      even: step('filter', { condition: 'id % 2 = 0' }),
      stamp: compute('loaded', 'now()'),
      z: sink(to),
    }
    const { errors, orders, counts, log } = await spreadJob(nodes, ['a > even > stamp > z'])()
    expect(errors).toEqual([])
    expect(log).toContain('numbers: spread over the pool as 3 tasks.')
    expect(counts).toEqual({ a: 3_000, even: 1_500, stamp: 1_500 })
    const values = 'select id, label, at from numbers where id % 2 = 0 order by id'
    expect(await lines(to, values)).toEqual(await lines(from, values))
    expect(await lines(to, 'select count(*), count(distinct loaded) from numbers')).toEqual(['1500|1'])
    expect(orders).toHaveLength(3)
    expect(JSON.stringify(orders)).not.toContain('password')
  })

  test('holds the rejected rows of all tasks against one limit', async () => {
    const table = 'create table numbers (id int primary key, label varchar(5), at timestamp)'
    const [from, to] = await Promise.all([scratch('postgres', NUMBERS), scratch('postgres', table)])
    await from.sql("update numbers set label = 'far too long' where id in (10, 1500, 2990)")
    const within = (rows: number) =>
      spreadJob({ a: source(from, SPLIT), z: sink(to) }, ['a > z'], { settings: { errorLimit: { rows } } })()

    expect((await within(2)).errors).toEqual([expect.stringContaining('3 rejected rows are over the error limit of 2')])
    expect(await lines(to, 'select count(*) from numbers')).toEqual(['0'])
    const { report, rejected } = await within(3)
    expect(report.tables).toMatchObject([{ status: 'done', read: 3_000, written: 2_997, rejected: 3 }])
    expect(rejected.map(({ key }) => key).sort()).toEqual(['id=10', 'id=1500', 'id=2990'])
    expect(await tableNames(to)).toEqual(['numbers'])
  })

  test('sends an incremental window to one worker', async () => {
    const [from, to] = await Promise.all([scratch('postgres', NUMBERS), scratch('postgres')])
    const run = spreadJob({ a: source(from, SPLIT, { cursor: 'at' }), z: sink(to) }, ['a > z'])
    expect((await run()).orders).toHaveLength(3)
    await from.sql("insert into numbers select 0, 'late', max(at) - interval '1 s' from numbers")
    const { report, orders } = await run()
    expect(orders).toHaveLength(1)
    expect(report.tables).toMatchObject([{ status: 'done', written: 1 }])
    const values = 'select * from numbers order by id'
    expect(await lines(to, values)).toEqual(await lines(from, values))
  })

  test('writes files from several tasks, and keeps a fan-out with the run', async () => {
    const path = mkdtempSync(join(tmpdir(), 'penstock-test-'))
    onTestFinished(() => rmSync(path, { recursive: true }))
    const folder: Place = { connection: { connector: 'file', options: { path } } }
    const [from, to, other] = await Promise.all([
      scratch('postgres', NUMBERS),
      scratch('postgres'),
      scratch('postgres'),
    ])
    const files = await spreadJob({ a: source(from, SPLIT), z: sink(folder, { options: { format: 'csv' } }) }, [
      'a > z',
    ])()
    expect([files.errors, files.orders.length]).toEqual([[], 3])
    const written = readdirSync(join(path, 'numbers'))
      .filter((name) => name.endsWith('.csv') && !/^[._]/.test(name))
      .flatMap((name) =>
        readFileSync(join(path, 'numbers', name), 'utf8')
          .trim()
          .split(/\r?\n/)
          .slice(1),
      )
    expect(written.map((line) => line.split(',', 2).join('|')).sort()).toEqual(
      (await lines(from, 'select id, label from numbers')).sort(),
    )

    const both = await spreadJob({ a: source(from, SPLIT), y: sink(to), z: sink(other) }, ['a > y', 'a > z'])()
    expect([both.errors, both.orders]).toEqual([[], []])
    expect(both.log.filter((line) => line.includes('stays with the run’s worker'))).toHaveLength(2)
  })

  test('fails rather than mix in the rows of a connection that was edited meanwhile', async () => {
    const [from, elsewhere, to] = await Promise.all([
      scratch('postgres', NUMBERS),
      scratch('postgres', NUMBERS),
      scratch('postgres'),
    ])
    let opened = 0
    const connections = {
      get a() {
        return opened > 0 ? elsewhere.connection : from.connection
      },
      z: to.connection,
    }
    const { document, store } = graph({ a: source(from, SPLIT), z: sink(to) }, ['a > z'])
    const onEvent = (event: RunEvent) => void (event.kind === 'progress' && opened++)
    const host = { store, signal: new AbortController().signal, onEvent }
    const report = await runSpread({ jobKey: 'job', runId: 'run', document, connections }, host)
    expect(errorsOf(report)).toEqual([expect.stringContaining('changed since the run began')])
    expect(await tableNames(to)).not.toContain('numbers')
  })
})
