import { checkJob } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch } from '../support/databases.ts'
import { compute, graph, sink, source, step } from './support.ts'

const EVENTS = `create table t (id int primary key, kind int, at datetime);
  insert into t values (1, 1, '2024-01-01 00:00:00'), (2, 2, '2024-01-02 00:00:00'), (3, 1, '2024-01-03 00:00:00');
  create table kinds (id int primary key, name text); insert into kinds values (1, 'one'), (2, 'two')`
const BY_TIME = { cursor: 'at' }
const pair = async () => [await scratch('mariadb', EVENTS), await scratch('postgres')]

describeWith(['mariadb', 'postgres'], 'an incremental graph', () => {
  test('follows a renamed cursor, finds ties and late rows, and is not misled by values that vary', async () => {
    const [from, to] = await pair()
    const job = graph(
      {
        from: source(from, ['t'], BY_TIME),
        ones: step('filter', { condition: 'kind = 1' }),
        rename: step('select', { columns: [{ column: 'at', as: 'changed' }] }),
        stamp: step('compute', {
          columns: [
            { name: 'loaded', expression: 'now()' },
            { name: 'run', expression: "'${system.task.instance.id}'" },
          ],
        }),
        to: sink(to),
      },
      ['from > ones > rename > stamp > to'],
    )
    expect((await job.ok()).written).toEqual([2])
    expect(await job.ok()).toMatchObject({ written: [0], counts: { from: 1 } })
    await from.sql(
      `insert into t values (4, 1, '2024-01-03 00:00:00'), (5, 1, '2024-01-02 23:55:00'), (6, 2, '2024-01-04 00:00:00')`,
    )
    expect((await job.ok()).written).toEqual([2])
    expect(await lines(to, 'select id from t order by id')).toEqual(['1', '3', '4', '5'])
    await job.ok({ kind: 'verify' })
  })

  test('a wider filter brings the older rows, and an edited expression doubles none', async () => {
    const [from, to] = await pair()
    const { store } = graph({}, [])
    const version = (condition: string, expression: string) =>
      graph(
        {
          from: source(from, ['t'], BY_TIME),
          some: step('filter', { condition }),
          label: compute('label', expression),
          to: sink(to),
        },
        ['from > some > label > to'],
        { store },
      )
    await version('kind = 1', `'old'`).ok()
    expect((await version('kind = 1', `'new'`).ok()).written).toEqual([0])
    expect((await version('kind > 0', `'new'`).ok()).written).toEqual([1])
    expect(await lines(to, 'select id, label from t order by id')).toEqual(['1|old', '2|new', '3|old'])
  })

  test('a lookup whose right side changes writes each row once', async () => {
    const [from, to] = await pair()
    const job = graph(
      {
        from: source(from, ['t'], BY_TIME),
        kinds: source(from, ['kinds']),
        look: step('lookup', { on: [{ left: 'kind', right: 'id' }] }),
        to: sink(to),
      },
      ['from > look:left > to', 'kinds > look:right'],
    )
    await job.ok()
    await from.sql(`update kinds set name = 'uno' where id = 1; insert into t values (4, 1, '2024-01-03 00:00:01')`)
    expect((await job.ok()).written).toEqual([1])
    expect(await lines(to, 'select id, name from t order by id')).toEqual(['1|one', '2|two', '3|one', '4|uno'])
  })

  test('upsert by a key that is looked up keeps the latest row, run after run', async () => {
    const [from, to] = await pair()
    await from.sql(`insert into t values (4, 1, '2024-01-03 00:00:01')`)
    const job = graph(
      {
        from: source(from, ['t'], BY_TIME),
        kinds: source(from, ['kinds']),
        look: step('lookup', { on: [{ left: 'kind', right: 'id' }] }),
        to: sink(to, { mode: 'upsert', tables: [{ source: 't', keys: ['name'] }] }),
      },
      ['from > look:left > to', 'kinds > look:right'],
    )
    await job.ok()
    await job.ok()
    expect(await lines(to, 'select name, id from t order by name')).toEqual(['one|4', 'two|2'])
    await job.ok({ kind: 'verify' })
  })

  test('each target of a fan-out keeps its own watermark', async () => {
    const [[from, a], b] = [await pair(), await scratch('postgres')]
    const check = step('validate', { rules: [{ condition: 'kind = 1' }] })
    const job = graph({ from: source(from, ['t'], BY_TIME), check, a: sink(a), b: sink(b) }, [
      'from > check > a',
      'check > b',
      'check.failed > b',
    ])
    await job.ok()
    await b.sql('truncate t')
    await from.sql(`insert into t values (4, 2, '2024-01-03 00:00:00'), (5, 1, '2024-01-05 00:00:00')`)
    expect((await job.ok()).written).toEqual([1, 3, 1])
    for (const to of [a, b]) expect(await lines(to, 'select id from t order by id')).toEqual(['1', '3', '5'])
    expect(await lines(b, 'select id from t_failed order by id')).toEqual(['2', '4'])
    expect((await job.ok()).written).toEqual([0, 0, 0])
  })

  test('a row that a step rejected is found again after the watermark has passed it', async () => {
    const [from, to] = await pair()
    const job = graph(
      {
        from: source(from, ['t'], BY_TIME),
        kinds: source(from, ['kinds']),
        look: step('lookup', { on: [{ left: 'kind', right: 'id' }], onMissing: 'reject' }),
        rename: step('select', { columns: [{ column: 'at', as: 'changed' }] }),
        to: sink(to),
      },
      ['from > look:left > rename > to', 'kinds > look:right'],
      { settings: { errorLimit: { rows: 1 } } },
    )
    await from.sql('delete from kinds where id = 2')
    expect((await job.ok()).rejected).toHaveLength(1)
    await from.sql(`insert into kinds values (2, 'two')`)
    await job.ok({ kind: 'retry-rejected' })
    expect(await lines(to, 'select id, name from t order by id')).toEqual(['1|one', '2|two', '3|one'])
  })

  test('refuses a step that changes the cursor, or needs all rows of the one table that has a cursor', async () => {
    const [from, to] = await pair()
    const moved = await graph(
      { from: source(from, ['t'], BY_TIME), move: compute('at', `"at" + interval 1 day`), to: sink(to) },
      ['from > move > to'],
    ).run()
    expect(moved.errors).toEqual(['t: "move" drops or changes the cursor "at".'])
    const count = step('aggregate', { measures: [{ as: 'n' }] })
    const { errors, written } = await graph(
      { from: source(from, [{ name: 't', ...BY_TIME }, 'kinds']), count, to: sink(to) },
      ['from > count > to'],
    ).run()
    expect(errors).toEqual(['t: "count" needs all rows, and only the new rows of "t" reach it.'])
    expect(written).toEqual([0, 1])
  })
})

test.each([
  ['aggregate', { measures: [{ as: 'n' }] }, 'x'],
  ['deduplicate', {}, 'x'],
  ['union', {}, 'x'],
  ['sql', { query: 'select 1' }, 'x'],
  ['join', { on: [{ left: 'a', right: 'b' }] }, 'x:left'],
  ['lookup', { on: [{ left: 'a', right: 'b' }] }, 'x:right'],
])('%s over an incremental source is refused without connecting', (kind, options, port) => {
  const place = { connection: { connector: 'mysql', options: {} } }
  const other = port.includes(':') ? [`whole > x:${port.endsWith('left') ? 'right' : 'left'}`] : ['whole > x']
  const { document } = graph(
    {
      from: source(place, ['t'], BY_TIME),
      whole: source(place, ['u']),
      same: step('select'),
      x: step(kind, options),
      to: sink(place),
    },
    [`from > same > ${port} > to`, ...other],
  )
  expect(checkJob(document).map(({ message, at }) => [at?.node, message.en])).toEqual([
    ['x', '"x" needs all rows, and only the new rows of "from" reach it.'],
  ])
})
