import { globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describeWith } from '@penstock/testing/vitest'
import { expect, test } from 'vitest'
import { lines, scratch } from './support/databases.ts'
import { expectExit, Penstock } from './support/penstock.ts'

/** The CSV files under a folder, each as its own folder and its lines. */
function csvUnder({ folder }: Penstock, under: string): string[] {
  return globSync(`${under}/**/*.csv`, { cwd: folder })
    .map((path) => `${dirname(path)}: ${readFileSync(join(folder, path), 'utf8').trim().split(/\r?\n/).join(' ')}`)
    .sort()
}

test('a path takes the settings of its tables, and a name that is no format is refused', async () => {
  const penstock = new Penstock()
  penstock.file('a #1+%.txt', 'code\tv\n12\tx,y\n')
  const [printed, unknown] = await Promise.all([
    penstock.sync('a #1+%.txt?format=csv&delimiter=\t&type.code=text', '-'),
    penstock.sync('a #1+%.txt', 'out.xls'),
  ])
  expect(printed.stdout).toBe('{"code":"12","v":"x,y"}\n')
  expectExit(unknown, 2, /"out.xls" has no ending that Penstock writes/)
})

test('--partition takes a column, a date part and a parameter, and --only-new-files reads each file once', async () => {
  const penstock = new Penstock()
  const partitions = ['city', 'month=date(at,yyyyMM)', 'dt=${tag}${system.biz.date}'].flatMap((field) => [
    '--partition',
    field,
  ])
  const run = (tag: string) =>
    penstock.sync(
      't-*.csv',
      'lake?format=csv',
      '--only-new-files',
      ...partitions,
      '-i',
      `tag=${tag}`,
      '-i',
      'system.biz.date=7',
    )
  penstock.file('t-1.csv', 'id,city,at\n1,a/b,2024-01-31\n')
  expectExit(await run('x'), 0)
  penstock.file('t-2.csv', 'id,city,at\n2,c,2024-02-01\n')
  expectExit(await run('y'), 0)
  expect(csvUnder(penstock, 'lake')).toEqual([
    'lake/t/city=a%2Fb/month=202401/dt=x7: id,at 1,2024-01-31',
    'lake/t/city=c/month=202402/dt=y7: id,at 2,2024-02-01',
  ])
})

test('--at and the times in a path are read in the zone that was kept', async () => {
  const penstock = new Penstock()
  penstock.file('0131.csv', 'id\n1\n')
  penstock.file('0201.csv', 'id\n2\n')
  const line = ['sync', '--from', '$[MMdd-1].csv', '--to', 'lake?format=csv', '--partition', 'dt=$[MMdd]', '--at']
  expectExit(await penstock.run([...line, '2024-02-01', '--time-zone', 'America/Los_Angeles']), 0)
  expectExit(await penstock.run([...line, '2024-02-03 02:00:00Z'], { TZ: 'UTC' }), 0)
  expectExit(await penstock.run([...line, '2024-02-01'], { TZ: 'UTC' }), 0)
  expect(csvUnder(penstock, 'lake')).toEqual([
    'lake/0131/dt=0201: id 1',
    'lake/0131/dt=0201: id 1',
    'lake/0201/dt=0202: id 2',
  ])
})

test('a job file’s parameters fill its connections and nodes, and a mistyped -i is refused', async () => {
  const penstock = new Penstock()
  penstock.file('in-20240131.csv', 'id\n1\n')
  penstock.file('in-007.csv', 'id\n2\n')
  const job = penstock.file(
    'job.yaml',
    `parameters: [{ name: dt, value: '$[yyyyMMdd-1]' }]
connections:
  inbox: in-\${dt}.csv
  lake: { connector: file, path: 'lake/$[yyyy]/\${dt}' }
nodes:
  - { id: read, kind: source, connection: inbox, tables: [{ name: t, options: { path: 'in-\${dt}.csv' } }] }
  - { id: write, kind: sink, connection: lake, options: { format: csv }, partitions: [{ name: dt, value: '\${dt}' }] }`,
  )
  const run = (...flags: string[]) => penstock.run(['run', job, '--at', '2024-02-01', ...flags])
  const [usual, mistyped] = await Promise.all([run(), run('-i', 'DT=007')])
  expectExit(usual, 0)
  expectExit(mistyped, 2, /-i DT names nothing in the file. Its parameters are dt/)
  expectExit(await run('-i', 'dt=007'), 0)
  expect(csvUnder(penstock, 'lake')).toEqual(['lake/2024/007/t/dt=007: id 2', 'lake/2024/20240131/t/dt=20240131: id 1'])
})

describeWith(['postgres'], 'a later file into the table that the first one made', () => {
  test('loses neither a code’s zeros nor a nanosecond, unless rounding is asked for', async () => {
    const [penstock, to] = [new Penstock(), await scratch('postgres')]
    const load = (row: string, ...flags: string[]) =>
      penstock.sync(penstock.file('t.csv', `code,at\n${row}\n`), to.url, ...flags)
    expectExit(await load('1,2024-01-01 00:00:00'), 0)
    expectExit(await load('007,2024-01-02 00:00:00'), 1, /"007" would lose its leading zeros/)
    expectExit(await load('2,2024-01-03 00:00:00.000001999'), 1, /would be rounded.*--round/)
    expectExit(await load('2,2024-01-03 00:00:00.000001999', '--round'), 0)
    expect(await lines(to, 'select * from t order by 1')).toEqual([
      '1|2024-01-01 00:00:00',
      '2|2024-01-03 00:00:00.000001',
    ])
  })
})
