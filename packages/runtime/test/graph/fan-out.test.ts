import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { folderWith } from '../files/support.ts'
import { lines, scratch } from '../support/databases.ts'
import { graph, sink, source } from './support.ts'

describeWith(['postgres'], 'a fan-out', () => {
  test('is verified target by target, though their tables have one name', async () => {
    const from = await scratch('postgres', 'create table t (id int primary key); insert into t values (1)')
    const [a, b] = [
      await scratch('postgres', 'create table t (id int primary key); insert into t values (7)'),
      await scratch('postgres'),
    ]
    const { report, log } = await graph(
      { from: source(from, ['t']), a: sink(a), b: sink(b) },
      ['from > a', 'from > b'],
      {
        settings: { verify: { every: 1 } },
      },
    ).run()
    expect(report.status).toBe('failed')
    expect(report.tables.map(({ verification }) => verification?.extra)).toEqual([1, 0])
    expect(log).toContain('t → b: creating "t".')
  })

  test('notes the version of a file that it read, though the file changes between two targets', async () => {
    const folder = await folderWith({ 't.csv': 'id,n\n1,1\n' })
    const [a, b] = [await scratch('postgres'), await scratch('postgres')]
    const upsert = { mode: 'upsert', tables: [{ source: 't', keys: ['id'] }] }
    const job = graph(
      { from: source(folder, [], { allTables: true, onlyNewFiles: true }), a: sink(a, upsert), b: sink(b, upsert) },
      ['from > a', 'from > b'],
      { settings: { parallelism: 1 } },
    )
    const put = job.store.put.bind(job.store)
    job.store.put = async (key, value, revision) => {
      if (key.startsWith('files/') && value.includes('"loaded":[{')) {
        job.store.put = put
        await folder.put('t.csv', 'id,n\n1,22\n')
      }
      return put(key, value, revision)
    }
    await job.ok()
    await job.ok()
    for (const to of [a, b]) expect(await lines(to, 'select id, n from t')).toEqual(['1|22'])
  })
})
