import { rmSync } from 'node:fs'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { at, dataFiles, folderWith, reader } from './support.ts'

const source = { onlyNewFiles: true }

test('a folder that is emptied has nothing new, and a name may then come again', async () => {
  const [from, to] = [await folderWith(), await folderWith()]
  const job = jobOf(at(from, 'day-*.csv'), to, { source })
  expect(await job.fails()).toContain('no data files')
  await from.put('day-1.csv', 'id\n1\n')
  await job.ok()
  rmSync(`${from.path}/day-1.csv`)
  expect((await job.run()).report).toMatchObject({ status: 'succeeded', tables: [] })
  await from.put('day-1.csv', 'id\n22\n')
  await job.ok()
  expect(await (await reader(to)).lines('day')).toEqual(['1', '22'])
})

test('a target that fits its source’s pattern is refused, and one beside it is not', async () => {
  const folder = await folderWith({ 'a.csv': 'id\n1\n' })
  const sink = { options: { format: 'csv' } }
  expect(await jobOf(at(folder, '*.csv'), at(folder, 'all.csv')).fails()).toContain('lie within each other')
  expect(await jobOf(at(folder, '**/*.csv'), at(folder, 'out'), { sink }).fails()).toContain('lie within each other')
  await jobOf(at(folder, '*.csv'), at(folder, 'all.parquet')).ok()
  expect(await dataFiles(folder)).toEqual(['a.csv', 'all.parquet'])
})

for (const server of ['mariadb', 'postgres'] as const) {
  describeWith([server], `new files upserted into ${server}`, () => {
    test('leave each key as its last file has it, and stop at a file with a bad row', async () => {
      const from = await folderWith({
        'd-0.csv': 'id,v\n',
        'd-10.csv': 'id,v\n1,ten\n',
        'd-8.csv': 'id,v\n1,eight\n2,eight\n3,eight\n',
        'd-9.csv': 'id,v\n1,nine\n2,nine\n',
      })
      const to = await scratch(server)
      const sink = { mode: 'upsert' as const, tables: [{ source: 'd', keys: ['id'] }] }
      const job = jobOf(at(from, 'd-*.csv'), to, { source, sink })
      const rows = () => lines(to, 'select * from d order by id')
      expect(await job.ok()).toMatchObject({ read: 6, written: 6 })
      expect(await rows()).toEqual(['1|ten', '2|nine', '3|eight'])

      await from.put('d-11.csv', 'id,v\n2,eleven\n')
      await from.put('d-12.csv', 'id,v\n,no key\n')
      await from.put('d-13.csv', 'id,v\n3,thirteen\n')
      expect((await job.run()).report.tables).toMatchObject([{ status: 'failed', written: 1 }])
      expect(await rows()).toEqual(['1|ten', '2|eleven', '3|eight'])
      await from.put('d-12.csv', 'id,v\n3,twelve\n')
      expect([(await job.ok()).written, (await job.ok()).written]).toEqual([2, 0])
      expect(await rows()).toEqual(['1|ten', '2|eleven', '3|thirteen'])
    })
  })
}
