// Folders and files that someone else wrote.
import { expect, test } from 'vitest'
import { jobOf } from '../support/job.ts'
import { at, dataFiles, folderWith, reader } from './support.ts'

const overwrite = { sink: { mode: 'overwrite' } } as const

test('a code keeps its zeros or its row out, where the target has so far held numbers', async () => {
  const from = await folderWith({ 't.csv': 'code,v\n007,new\n' })
  const to = await folderWith({ 'one.csv': 'code,v\n7,old\n', 't/code=7/a.csv': 'v\nold\n' })
  for (const target of [at(to, 'one.csv'), to])
    expect(await jobOf(from, target, overwrite).fails()).toContain('"007" would lose its leading zeros')
  const { lines } = await reader(to)
  expect([await lines('one'), await lines('t')]).toEqual([['7|old'], ['old|7']])
  await jobOf(from, at(to, 'one.csv'), { sink: { create: 'recreate' } }).ok()
  expect(await (await reader(to)).lines('one')).toEqual(['007|new'])
})

test.for([
  ['_delta_log/0.json', 'Delta Lake'],
  ['.hoodie/hoodie.properties', 'Hudi'],
] as const)('a table with %s is neither read nor written', async ([log, kind]) => {
  const [plain, lake] = [await folderWith({ 't.csv': 'id\n1\n' }), await folderWith()]
  await jobOf(plain, lake).ok()
  await lake.put(`t/${log}`, '{}')
  const before = await dataFiles(lake)
  expect(await jobOf(lake, await folderWith()).fails()).toContain(`is a ${kind} table`)
  for (const options of [overwrite, { sink: { create: 'recreate' } } as const])
    expect(await jobOf(plain, lake, options).fails()).toContain(`is a ${kind} table`)
  expect(await dataFiles(lake)).toEqual(before)
})

test('a partition’s column that only some files hold is not read as NULL in the others', async () => {
  const from = await folderWith({ 't/dt=1/a.csv': 'id,v,dt\n1,a,1\n', 't/dt=2/a.csv': 'id,v\n2,b\n' })
  expect(await jobOf(from, await folderWith()).fails()).toContain('also a column of some of its files')
})
