import { wecomStandIn } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, onTestFinished, test } from 'vitest'
import { lines, scratch } from '../support/databases.ts'
import { MemoryStore } from '../support/run.ts'
import { compute, graph, sink, source, step } from './support.ts'

const ALARMS = `create table t (id int primary key, level int, phone text, at timestamp);
  insert into t values (1, 1, '13800001111', '2024-01-01 00:00:00'), (2, 2, '13800002222', '2024-01-02 00:00:00'),
    (3, 1, '13800003333', '2024-01-02 00:00:00')`
const BY_TIME = { cursor: 'at' }

async function rig() {
  const [from, robot] = [await scratch('postgres', ALARMS), await wecomStandIn()]
  onTestFinished(robot.close)
  let seen = 0
  return {
    from,
    robot,
    store: new MemoryStore(),
    tell: (template: string) => sink(robot, { options: { template } }),
    /** What has come since the last call. */
    drain: () =>
      robot.messages
        .slice(seen, (seen = robot.messages.length))
        .map(({ content }) => content)
        .sort(),
  }
}

describeWith(['postgres'], 'messages behind transforms', () => {
  test('go once beside a table, through values that vary, an edited expression and a wider filter', async () => {
    const [{ from, store, tell, drain }, to] = [await rig(), await scratch('postgres')]
    const version = (condition: string, label: string) =>
      graph(
        {
          from: source(from, ['t'], BY_TIME),
          stamp: compute('mark', 'uuid()'),
          some: step('filter', { condition }),
          label: compute('label', label),
          tell: tell('{{id}} {{label}}'),
          to: sink(to),
        },
        ['from > stamp > some > label > tell', 'stamp > to'],
        { store },
      )
    await version('level = 1', `'old'`).ok()
    expect(drain()).toEqual(['1 old', '3 old'])
    await from.sql(`insert into t values (4, 1, '', '2024-01-02 00:00:00')`)
    await version('level = 1', `'new'`).ok()
    expect(drain()).toEqual(['4 new'])
    await version('level > 0', `'new'`).ok()
    expect(drain()).toEqual(['2 new'])
    expect((await version('level > 0', `'old'`).ok()).written).toEqual([0, 0])
    await version('level > 0', `'old'`).ok({ kind: 'verify' })
    expect(await lines(to, 'select id from t order by id')).toEqual(['1', '2', '3', '4'])
  })

  test('go on where they were when the cursor is renamed, and tell rows apart by it still', async () => {
    const { from, store, tell, drain } = await rig()
    const version = (as: string) =>
      graph(
        {
          from: source(from, [{ name: 't', query: 'select level, at from t order by at desc' }], BY_TIME),
          rename: step('select', { columns: [{ column: 'at', as }] }),
          tell: tell(`{{level}} {{${as}}}`),
        },
        ['from > rename > tell'],
        { store },
      )
    await version('at').ok()
    expect(drain()).toHaveLength(3)
    await from.sql(`insert into t values (4, 1, '', '2024-01-02 00:00:01')`)
    await version('raised').ok()
    expect(drain()).toEqual(['1 2024-01-02T00:00:01'])
  })

  test('that were cut short are finished by the next run, with no row of the table written again', async () => {
    const [{ from, robot, tell, drain }, to] = [await rig(), await scratch('postgres')]
    const job = graph(
      { from: source(from, ['t']), stamp: compute('mark', 'uuid()'), tell: tell('{{id}}'), to: sink(to) },
      ['from > stamp > tell', 'stamp > to'],
    )
    robot.fault = (posted) => (posted === 1 ? 93_000 : undefined)
    expect((await job.run()).written).toEqual([1, 3])
    robot.fault = () => undefined
    await job.ok()
    expect(drain()).toEqual(['1', '2', '3'])
    expect(await lines(to, 'select id from t order by id')).toEqual(['1', '2', '3'])
  })

  test('from two targets with one robot, and a name for each, go once', async () => {
    const { from, robot, tell, drain } = await rig()
    const job = graph(
      {
        from: source(from, ['t'], BY_TIME),
        low: step('filter', { condition: 'level = 1' }),
        high: step('filter', { condition: 'level = 2' }),
        urgent: step('table-rename', { prefix: 'urgent_' }),
        quiet: tell('low {{id}}'),
        loud: sink(robot, { options: { template: 'high {{id}}', mentionedList: ['@all'] } }),
      },
      ['from > low > quiet', 'from > high > urgent > loud'],
    )
    await job.ok()
    expect([drain(), robot.mentioned]).toEqual([['high 2', 'low 1', 'low 3'], ['@all']])
    await from.sql(`insert into t values (4, 2, '', '2024-01-02 00:00:00')`)
    await job.ok()
    expect(drain()).toEqual(['high 4'])
  })
})
