import { rmSync } from 'node:fs'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { StorageTap } from '../crash/files/storage-tap.ts'
import { lines, scratch } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { at, dataFiles, folderWith, pyarrowFile, reader, stored } from './support.ts'

/** The data files under a folder that `work` read any byte of, and how often. */
async function readsOf(folder: string, work: () => Promise<unknown>) {
  const tap = new StorageTap()
  await tap.around(work)
  const reads = tap.calls.filter(({ name }) => name === 'read' || name === 'stream').map(({ paths }) => paths[0]!)
  const own = reads.filter((path) => path.startsWith(folder) && !path.includes('/.'))
  return new Map(
    [...Map.groupBy(own, (path) => path.slice(folder.length + 1))].map(([name, { length }]) => [name, length]),
  )
}

describeWith(['mariadb', 'postgres', 'pyarrow'], 'a cursor into files', () => {
  test.for([
    ['mariadb', 'parquet'],
    ['postgres', 'orc'],
    ['mariadb', 'csv'],
    ['postgres', 'one.csv'],
  ] as const)('takes ties, late and undated rows once each: %s to %s', async ([server, format]) => {
    const time = server === 'postgres' ? 'timestamp' : 'datetime(6)'
    const source = await scratch(
      server,
      `create table t (id int primary key, code varchar(9), at ${time});
      insert into t values (1, '007', '2024-01-01 10:00:00'), (2, '', '2024-01-02 10:00:00.000001'), (3, null, null)`,
    )
    const to = await folderWith()
    const isOneFile = format === 'one.csv'
    const sink = isOneFile
      ? {}
      : { options: { format }, partitions: [{ name: 'day', source: 'at', datePart: 'yyyy-MM-dd' }] }
    const job = jobOf(source, isOneFile ? at(to, format) : to, { source: { cursor: 'at' }, sink })
    const written = async () => (await job.ok()).written
    expect([await written(), await written()]).toEqual([3, 0])
    await source.sql(`insert into t values (4, 'tie', '2024-01-02 10:00:00.000001'), (5, 'late', '2024-01-02 09:55:00'),
      (6, 'undated', null), (7, 'future', '2099-01-01 00:00:00')`)
    expect([await written(), await written()]).toEqual([4, 0])
    const found = await stored(to, isOneFile ? format : 't')
    expect(found.map((line) => line.split('|').slice(0, 2).join())).toEqual([
      '1,007',
      '2,',
      '3,∅',
      '4,tie',
      '5,late',
      '6,undated',
      '7,future',
    ])
    expect((await job.ok({ kind: 'verify' })).verification).toMatchObject({ missing: 0, different: 0, extra: 0 })

    await source.sql(`insert into t values (8, 'backdated', '2020-01-01 00:00:00')`)
    expect(await written()).toBe(0)
    expect(await job.fails({ kind: 'verify' })).toContain('differ in 1 row')
    await job.ok({ kind: 'verify', repair: true })
    await job.ok({ kind: 'verify' })
    for (const name of await dataFiles(to)) rmSync(`${to.path}/${name}`)
    expect(await written()).toBe(8)
  })
})

describeWith(['pyarrow'], 'the watermark and the window', () => {
  const dayOf = (n: number) => `2024-01-${String(n).padStart(2, '0')}`

  test.for(['parquet', 'orc', 'arrow', 'csv', 'jsonl'])(
    'come from the one of our %s files that holds them',
    async (format) => {
      const rows = Array.from({ length: 20 }, (_, i) => `${i},${dayOf(i + 1)} 10:00:00.5\n`)
      const [from, to] = [await folderWith({ 't.csv': `id,at\n${rows.join('')}` }), await folderWith()]
      const job = jobOf(from, to, { source: { cursor: 'at' }, sink: { options: { format, rowsPerFile: 2 } } })
      await job.ok()
      const names = await dataFiles(to)
      await from.put('t.csv', `id,at\n${rows.join('')}20,${dayOf(20)} 10:00:00.5\n`)
      const reads = await readsOf(to.path, async () => expect(await job.ok()).toMatchObject({ read: 2, written: 1 }))
      expect([names.length, [...reads.keys()]]).toEqual([10, [names.at(-1)]])
    },
  )

  test('come from the row groups of others’ files that hold them, by their statistics', async () => {
    const folder = await folderWith()
    for (const part of [0, 1, 2, 3]) {
      const table = `pa.table({"id": range(given, given + 60_000), "filler": [str(n * 7919)[::-1] for n in range(60_000)]})`
      await folder.put(`t/${part}.parquet`, await pyarrowFile(table, { given: part * 60_000, rowsPerGroup: 10_000 }))
    }
    const files = await reader(folder)
    await files.describe('t')
    const columns = ['id']
    const greatest = await readsOf(folder.path, async () => {
      const where = [{ column: 'id', through: '150000' }]
      expect(await files.lines('t', { columns, where, descendingBy: 'id', limit: 1 })).toEqual(['150000'])
    })
    const window = await readsOf(folder.path, async () => {
      expect(await files.lines('t', { columns, where: [{ column: 'id', from: '239999', orNull: true }] })).toEqual([
        '239999',
      ])
    })
    expect([[...greatest], [...window]]).toEqual([[['t/2.parquet', 1]], [['t/3.parquet', 1]]])
  })

  test('do not trust the name of a file that was edited', async () => {
    const [from, to] = [await folderWith({ 't.csv': 'id,n\n1,5\n' }), await folderWith()]
    await jobOf(from, to, { source: { cursor: 'n' }, sink: { options: { format: 'csv' } } }).ok()
    await to.put((await dataFiles(to))[0]!, 'id,n\n1,5\n2,9\n')
    expect(await (await reader(to)).lines('t', { where: [{ column: 'n', from: '8' }] })).toEqual(['2|9'])
  })
})

describeWith(['postgres'], 'only new files', () => {
  test('are read on later runs, and one that changed is refused', async () => {
    const from = await folderWith({ 't/day=1/a.csv': 'id\n1\n', 't/day=1/.b.csv': 'id\n2' })
    const target = await scratch('postgres')
    const job = jobOf(from, target, { source: { onlyNewFiles: true } })
    expect([(await job.ok()).written, (await job.ok()).written]).toEqual([1, 0])
    await from.put('t/day=0/a.csv', 'id\n2\n3\n')
    rmSync(`${from.path}/t/day=1/a.csv`)
    expect(await job.ok()).toMatchObject({ read: 2, written: 2 })
    await from.put('t/day=0/a.csv', 'id\n2\n3\n4\n')
    expect(await job.fails()).toContain('t/day=0/a.csv changed after being loaded')
    expect(await lines(target, 'select * from t order by id')).toEqual(['1|1', '2|0', '3|0'])
  })
})
