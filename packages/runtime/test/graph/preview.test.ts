import { SAMPLE_ROWS } from '@penstock/core'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { scratch, tableNames } from '../support/databases.ts'
import { compute, graph, sink, source, step } from './support.ts'

const TABLES = `create view big as select n as id, nullif(n % 4, 0) as kind from (select generate_series(1, 2000000000) as n) as numbers;
  create table kinds (id int primary key, name text); insert into kinds values (1, 'one'), (2, 'two'), (3, 'three')`
const names = (table) => table.schema.columns.map(({ name }) => name)

describeWith(['postgres'], 'a draft', () => {
  test('has shapes at every node, and a fault only where it lies', async () => {
    const from = await scratch('postgres', TABLES)
    const job = graph(
      {
        from: source(from, ['big']),
        twice: compute('twice', 'id * 2'),
        wrong: step('filter', { condition: 'id > 0 and knd = 1' }),
        after: step('select'),
        loose: step('filter'),
        gone: source(from, ['nothing']),
        blank: { kind: 'source' },
        unchosen: { ...source(from, []), allTables: false },
        to: sink(from),
      },
      ['from > twice > wrong > after > to', 'after > twice'],
    )
    const { nodes, inputs, outputs } = await job.ask('shapes', { node: 'twice' })
    expect(nodes.unchosen.problems[0]).toMatchObject({ code: 'invalid', message: { en: 'Add at least one table.' } })
    expect([names(inputs.in[0]), names(outputs.out[0])]).toEqual([
      ['id', 'kind'],
      ['id', 'kind', 'twice'],
    ])
    expect(nodes.twice).toEqual({ ports: { out: { tables: 1, columns: 3 } }, problems: [] })
    expect(nodes.wrong.problems).toMatchObject([{ at: { node: 'wrong', path: ['options', 'condition'], offset: 11 } }])
    expect(nodes.gone.problems).toMatchObject([{ code: 'not-found', at: { node: 'gone' } }])
    for (const id of ['after', 'to', 'loose', 'blank']) expect(nodes[id]).toMatchObject({ blocked: true, problems: [] })
  })

  test('keeps an unknown parameter to the node that uses it', async () => {
    const from = await scratch('postgres', 'create table kinds (id int)')
    const job = graph(
      {
        from: source(from, ['kinds']),
        sound: step('filter', { condition: 'id > 1' }),
        unknown: step('filter', { condition: 'id > ${least}' }),
        after: step('filter', { condition: 'id > 2' }),
        to: sink(from, { tables: [{ source: 'kinds', name: '${name}' }] }),
      },
      ['from > sound > unknown > after', 'sound > to'],
    )
    const problem = (node: string, name: string) => ({
      problems: [{ at: { node }, message: { en: `The job has no parameter "${name}".` } }],
    })
    expect((await job.ask('shapes', {})).nodes).toMatchObject({
      sound: { ports: { out: { tables: 1, columns: 1 } }, problems: [] },
      unknown: problem('unknown', 'least'),
      after: { blocked: true, problems: [] },
      to: problem('to', 'name'),
    })
    expect((await job.ask('nodePreview', { node: 'sound' })).problem).toBeUndefined()
    expect((await job.ask('nodePreview', { node: 'unknown' })).problem.message.en).toContain('"least"')
  })

  test('previews the first rows of a vast table on both sides of each node, and writes nothing', async () => {
    const [from, to] = [await scratch('postgres', TABLES), await scratch('postgres')]
    const job = graph(
      {
        from: source(from, ['big']),
        kinds: source(from, ['kinds']),
        look: step('lookup', { on: [{ left: 'kind', right: 'id' }] }),
        check: step('validate', { rules: [{ condition: 'name is not null' }] }),
        to: sink(to, { tables: [{ source: 'big', fields: [{ source: 'id', target: 'n', type: 'numeric(3)' }] }] }),
      },
      ['from > look:left > check > to', 'kinds > look:right', 'check.failed > to'],
    )
    const sizes = (ports) => ports.map(({ port, table, sampled }) => [port, table, sampled])
    const look = await job.ask('nodePreview', { node: 'look' })
    expect(sizes(look.inputs)).toEqual([
      ['left', 'big', SAMPLE_ROWS],
      ['right', 'kinds', 3],
    ])
    expect(look.partial).toBe(true)
    expect(look.outputs[0].rows.slice(2, 4)).toEqual([
      ['3', '3', 'three'],
      ['4', null, null],
    ])
    const [id, kind] = look.outputs[0].profiles
    expect(kind).toEqual({
      nulls: 1_250,
      distinct: 3,
      histogram: ['1', '2', '3'].map((label) => ({ label, count: 1_250 })),
    })
    expect(id.histogram.map(({ count }) => count)).toEqual(Array(10).fill(500))
    expect(id.histogram[0]).toMatchObject({ label: '1', through: '500' })

    expect(sizes((await job.ask('nodePreview', { node: 'check' })).outputs)).toEqual([
      ['out', 'big', 3_750],
      ['failed', 'big_failed', 1_250],
    ])
    const target = await job.ask('nodePreview', { node: 'to' })
    expect(target.tables).toEqual(['big', 'big_failed'])
    expect(target.outputs[0]).toMatchObject({ sampled: 750, columns: [{ name: 'n' }] })
    expect(target.rejected[0].message.en).toContain('1001')
    expect(
      (await job.ask('mapping', { node: 'to', table: 'big_failed' })).fields.map(({ target: name }) => name),
    ).toContain('_error')
    expect(await tableNames(to)).toEqual([])
  })

  test('a broken node still shows what goes in', async () => {
    const from = await scratch('postgres', TABLES)
    const preview = (node) =>
      graph({ from: source(from, ['kinds']), node }, ['from > node']).ask('nodePreview', { node: 'node' })
    for (const node of [
      step('filter'),
      step('filter', { condition: 'id +' }),
      step('sql', { query: `select * from read_text('package.json')` }),
    ])
      expect(await preview(node)).toMatchObject({
        inputs: [{ sampled: 3 }],
        outputs: [],
        problem: { at: { node: 'node' } },
      })
  })
})
