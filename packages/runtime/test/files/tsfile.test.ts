import { mkdirSync } from 'node:fs'
import type { TableOptions } from '@penstock/core'
import type { ScratchFolder } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { readOfficially, writeOfficially } from '../../../formats/test/support/official-tsfile.ts'
import { failure, synced } from '../support/databases.ts'
import { at, dataFiles, folderWith, reader } from './support.ts'

const writing = (options: TableOptions) => ({ sink: { options: { format: 'tsfile', ...options } } })
const pathIn = ({ connection }: ScratchFolder, name: string) => `${connection.options.path}/${name}`

async function officialTables(folder: ScratchFolder) {
  return readOfficially((await dataFiles(folder)).sort().map((name) => pathIn(folder, name)))
}

describeWith(['series-clients'], 'TsFiles as a table', () => {
  const columns = ['site STRING TAG', 'heat DOUBLE FIELD']

  test('keep their time, tags and precision through an append and a copy', async () => {
    const [first, second, to, copy] = await Promise.all([
      folderWith({ 'Plant.csv': 'at,site,heat\n2,a,25.5\n1,a,0.1\n1,b,\n' }),
      folderWith({ 'Plant.csv': 'at,site,heat\n3,b,-7.25\n' }),
      folderWith(),
      folderWith(),
    ])
    await synced(first, to, writing({ timeColumn: 'at', tagColumns: ['site'], timePrecision: 'us' }))
    await synced(second, to)
    expect(await failure(second, to, writing({ timePrecision: 'ms' }))).toMatch(
      /has the timePrecision "us", and this job/,
    )
    expect(await failure(second, to, writing({ tagColumns: [] }))).toMatch(/has the tagColumns \["site"\]/)
    const rows = [
      ['1', 'a', '0.1'],
      ['2', 'a', '25.5'],
      ['1', 'b', null],
      ['3', 'b', '-7.25'],
    ]
    expect(await officialTables(to)).toEqual([
      { table: 'plant', columns, rows: rows.slice(0, 3) },
      { table: 'plant', columns, rows: rows.slice(3) },
    ])
    await synced(to, at(copy, 'all.tsfile'), { source: { tables: [{ name: 'Plant' }] } })
    expect(await officialTables(copy)).toEqual([{ table: 'all', columns, rows }])
  })

  test('that do not say their unit take more rows once it is given', async () => {
    const [from, to] = [await folderWith({ 't.csv': 'time,site,note\n2,a,y\n' }), await folderWith()]
    const theirs = { table: 'theirs', columns: ['site STRING TAG', 'note TEXT FIELD'], rows: [['1', 'a', 'x']] }
    mkdirSync(pathIn(to, 't'), { recursive: true })
    await writeOfficially(pathIn(to, 't/a.tsfile'), theirs, 1)
    expect(await failure(from, to)).toMatch(/does not say the unit of its times/)
    await synced(from, to, writing({ timePrecision: 's' }))
    expect(await officialTables(to)).toEqual([theirs, { ...theirs, rows: [['2', 'a', 'y']] }])
    expect(await (await reader(to)).lines('t')).toEqual(['1970-01-01 00:00:01+00|a|x', '1970-01-01 00:00:02+00|a|y'])
  })
})

test('a TsFile with no time column, or a reading that a double would change, is refused', async () => {
  const [from, to] = [await folderWith({ 't.csv': 'at,heat\n1,123456789012345678.5\n' }), await folderWith()]
  expect(await failure(from, to, writing({}))).toMatch(/has no "time" for its time/)
  expect(await failure(from, to, writing({ timeColumn: 'at' }))).toMatch(/would be rounded or cut in DOUBLE/)
  expect(await dataFiles(to)).toEqual([])
})
