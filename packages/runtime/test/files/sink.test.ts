import { symlinkSync } from 'node:fs'
import { gunzipSync, gzipSync } from 'node:zlib'
import { describeWith } from '@penstock/testing/vitest'
import { describe, expect, test } from 'vitest'
import { failure, synced } from '../support/databases.ts'
import { jobOf } from '../support/job.ts'
import { at, dataFiles, folderWith, pyarrowFile, reader, stored } from './support.ts'

const csv = (header: string, count: number, row: (n: number) => string) =>
  [header, ...Array.from({ length: count }, (_, i) => row(i + 1)), ''].join('\n')

const OVERWRITE = { sink: { mode: 'overwrite' } } as const
const BY_DAY = { partitions: [{ name: 'day' }] }

describeWith(['pyarrow'], 'a folder as a target', () => {
  test('holds a table as Parquet and nothing else, in files of the size asked for', async () => {
    const [from, to] = [await folderWith({ 't.csv': csv('id,s', 2_500, (n) => `${n},v${n}`) }), await folderWith()]
    await synced(from, to, { sink: { options: { rowsPerFile: 1_000, compression: 'zstd' } } })
    const names = await to.list()
    expect(names).toEqual([0, 1, 2].map((n) => expect.stringMatching(new RegExp(`^t/part-[\\w-]+-0000${n}.parquet$`))))
    const files = await Promise.all(names.map((name) => stored(to, name)))
    expect(files.map(({ length }) => length)).toEqual([1_000, 1_000, 500])
    expect(files.flat()).toEqual(Array.from({ length: 2_500 }, (_, i) => `${i + 1}|v${i + 1}`))
  })

  test('gives each of a thousand partitions one file, from rows in any order', async () => {
    const row = (n: number) => [n, `${n}`.padStart(400, 'x'), `d${(n * 7_919) % 500}`, n % 1_000 < 500 ? 'a' : 'b']
    const from = await folderWith({ 't.csv': csv('id,filler,day,half', 70_000, (n) => row(n).join()) })
    const to = await folderWith()
    await synced(from, to, { sink: { partitions: [{ name: 'day' }, { name: 'half' }] }, settings: { parallelism: 1 } })
    expect(await dataFiles(to)).toHaveLength(1_000)
    const found = await stored(to, 't')
    expect(found.length).toBe(70_000)
    expect(found.filter((line, i) => line !== row(i + 1).join('|'))).toEqual([])
  })

  test('keeps NULL, the empty text and every other partition value apart', async () => {
    const days = ['', '""', '007', '../up', '__HIVE_DEFAULT_PARTITION__', '.x']
    const [from, to] = [
      await folderWith({ 't.csv': csv('id,_day', days.length, (n) => `${n},${days[n - 1]}`) }),
      await folderWith(),
    ]
    const job = jobOf(from, to, { sink: { partitions: [{ name: '_day' }] } })
    await job.ok()
    expect((await (await reader(to)).lines('t')).sort()).toEqual([
      '1|∅',
      '2|',
      '3|007',
      '4|../up',
      '5|__HIVE_DEFAULT_PARTITION__',
      '6|.x',
    ])
    expect((await stored(to, 't')).slice(0, 4)).toEqual(['1|∅', '2|', '3|007', '4|../up'])
    await job.ok({ kind: 'verify' })
    await from.put('t.csv', `id,_day\n7,a\n8,${'/'.repeat(90)}\n`)
    expect(await job.fails()).toContain('too long to name a folder')
    expect(await stored(to, 't')).toHaveLength(6)
  })

  test('keeps a partition’s old rows if its overwrite fails, and all the new ones if not', async () => {
    const [from, to] = [await folderWith({ 't/0.csv': csv('id', 5, String) }), await folderWith()]
    const job = jobOf(from, to, {
      source: { tables: [{ name: 't', splits: 3 }], options: { types: { id: 'int32' } } },
      sink: { mode: 'overwrite', partitions: [{ name: 'day', value: 'monday' }] },
    })
    await job.ok()
    const before = await to.list()
    for (const part of [0, 1, 2])
      await from.put(
        `t/${part}.csv`,
        csv('id', 10, (n) => `${100 + part * 10 + n}`),
      )
    await from.put('t/1.csv', 'id\nten\n')
    expect(await job.fails()).toMatch(/1.csv.*line 2/)
    expect(await to.list()).toEqual(before)
    await from.put(
      't/1.csv',
      csv('id', 10, (n) => `${110 + n}`),
    )
    await job.ok()
    expect(await stored(to, 't')).toEqual(Array.from({ length: 30 }, (_, i) => `${101 + i}|monday`))
  })

  test.for(['parquet', 'orc', 'csv', 'jsonl'])('keeps the columns of an empty table, in %s', async (format) => {
    const from = await folderWith({
      't.parquet': await pyarrowFile(`pa.table({"id": pa.array([], pa.int32()), "day": pa.array([], pa.date32())})`),
    })
    for (const sink of [{}, BY_DAY]) {
      const to = await folderWith()
      await synced(from, to, { sink: { ...sink, options: { format } } })
      const files = await reader(to)
      expect([await files.tables(), await files.columns('t'), await files.lines('t')]).toEqual([
        ['t'],
        ['id int32', 'day date'],
        [],
      ])
    }
  })

  test.for(['parquet', 'csv'])('follows new and wider columns, in %s', async (format) => {
    const first = await pyarrowFile(`pa.table({"id": pa.array([1], pa.int16()), "day": ["a"]})`)
    const [from, to] = [await folderWith({ 't.parquet': first }), await folderWith()]
    const job = jobOf(from, to, { sink: { ...BY_DAY, options: { format } } })
    await job.ok()
    await from.put('t.parquet', await pyarrowFile(`pa.table({"id": [2**40], "day": ["b"], "extra": [True]})`))
    await job.ok()
    const files = await reader(to)
    expect(await files.columns('t')).toEqual(['id int64', 'extra boolean', 'day text'])
    expect(await files.lines('t')).toEqual(['1|∅|a', '1099511627776|true|b'])
    if (format === 'parquet') expect(await stored(to, 't')).toEqual(await files.lines('t'))
  })

  test('keeps its format, unless it is recreated', async () => {
    const from = await folderWith({ 't.csv': 'id\n2\n' })
    const to = await folderWith({ 't/000000_0': await pyarrowFile(`pa.table({"id": [1]})`, { format: 'orc' }) })
    await synced(from, to)
    expect(await dataFiles(to)).toEqual(['t/000000_0', expect.stringMatching(/\.orc$/)])
    const options = { format: 'csv' }
    expect(await failure(from, to, { sink: { options } })).toContain('holds ORC files, and this job writes CSV')
    await synced(from, to, { sink: { options, create: 'recreate' } })
    expect([await dataFiles(to), await stored(to, 't')]).toEqual([[expect.stringMatching(/\.csv$/)], ['2']])
  })

  test('replaces one shard’s rows only by partition', async () => {
    const [from, to] = [await folderWith({ 'a/t.csv': 'id\n1\n', 'b/t.csv': 'id\n2\n' }), await folderWith()]
    const source = { folder: 'a', shards: [{ connection: 'from', folder: 'b' }] }
    expect(await failure(from, to, { source, ...OVERWRITE })).toContain('share files with the others')
    const job = jobOf(from, to, {
      source,
      sink: { mode: 'overwrite', overwrite: 'table', partitions: [{ name: '_shard' }] },
    })
    await job.ok()
    await from.put('a/t.csv', 'id\n3\n')
    await job.ok()
    expect(await stored(to, 't')).toEqual(['2|b.t', '3|a.t'])
  })
})

describe('overwrite', () => {
  const source = { 't.csv': 'id,name\n2,new\n' }

  test('leaves what is not the table’s data', async () => {
    const others = {
      't/notes.txt': 'id,name\n0,x\n',
      't/chart.png': 'x',
      't/_backup/a.csv': 'id,name\n0,x\n',
      't.csv': 'id\n0\n',
    }
    const to = await folderWith({ ...others, 't/old.csv': 'id,name\n1,old\n' })
    await synced(await folderWith(source), to, OVERWRITE)
    expect(await (await reader(to)).lines('t')).toEqual(['2|new'])
    expect(await to.list()).toEqual(expect.arrayContaining(Object.keys(others)))
  })

  test.for([
    { 't/old.csv': 'id,name\n1,old\n', 't/archive/2020.csv': 'id,name\n0,older\n' },
    { 't/budget.csv': 'month,spent\n1,2\n' },
    { 't/old.csv': 'id,name\n1,old\n', 't/old.json': '[{"id": 1}]' },
  ] as Record<string, string>[])('is refused rather than remove a file that may not be: %j', async (files) => {
    const [from, to] = [await folderWith(source), await folderWith(files)]
    const job = jobOf(from, to, OVERWRITE)
    for (const _ of [1, 2]) expect(await job.fails()).toMatch(/may not be its data|several formats/)
    expect(await dataFiles(to)).toEqual(Object.keys(files).sort())
  })

  test('is refused where the target is the source, by any path', async () => {
    const folder = await folderWith({ 'in/t/a.csv': source['t.csv'] })
    symlinkSync(`${folder.path}/in`, `${folder.path}/link`)
    for (const [from, to] of [
      ['in', 'in'],
      ['in', 'link'],
      ['in/t/*.csv', 'link'],
      ['in/t/a.csv', 'link/t/a.csv'],
    ] as const)
      expect(await failure(at(folder, from), at(folder, to), OVERWRITE)).toMatch(
        /within each other|both a source and a target/,
      )
    expect(String(await folder.get('in/t/a.csv'))).toBe(source['t.csv'])
  })
})

describe('text as a target', () => {
  test('is spelled as the files that are there', async () => {
    const to = await folderWith({ 't/a.tsv': 'price\tid\n1.5\t1\n', 'u/a.csv': 'price;id\n1,5;1\n' })
    await synced(await folderWith({ 't.csv': 'id,price\n2,2.125\n', 'u.csv': 'id,price\n2,2.125\n' }), to)
    const added = (await dataFiles(to)).filter((name) => name.includes('part-'))
    expect(added.map((name) => name.slice(-4))).toEqual(['.tsv', '.csv'])
    expect(await Promise.all(added.map(async (name) => String(await to.get(name))))).toEqual([
      'price\tid\n2.125\t2\n',
      'price;id\n2,125;2\n',
    ])
  })

  test('keeps its types, whatever its values look like', async () => {
    const [from, to] = [await folderWith({ 't.csv': 'id,code\n1,12\n' }), await folderWith()]
    for (const target of [at(to, 'one.csv'), at(to, 'many')]) {
      const job = jobOf(from, target, {
        source: { options: { types: { code: 'text' } } },
        sink: { mode: 'overwrite', options: { format: 'csv' } },
      })
      for (const code of ['12', 'x']) {
        await from.put('t.csv', `id,code\n1,${code}\n`)
        await job.ok()
        await job.ok({ kind: 'verify' })
      }
    }
    expect(String(await to.get('one.csv'))).toBe('id,code\n1,x\n')
  })
})

describe('one file as a target', () => {
  test('keeps its old lines byte for byte on append', async () => {
    const old = 'Report\n\nname;id;price\n"a";1;1.50'
    const to = await folderWith({ 'out.csv': old })
    await synced(await folderWith({ 't.csv': 'id,price,name\n2,3,b\n' }), at(to, 'out.csv'))
    expect(String(await to.get('out.csv'))).toBe(`${old}\nb;2;3\n`)
    expect(await to.list()).toEqual(['out.csv'])
  })

  test.for([
    ['out.json', '{"meta": {"owner": "me"}, "data": [{"id": 1, "v": "a"}, {"id": 5, "v": "e"}]}'],
    ['out.csv.gz', gzipSync('Report\n\nid;v\n1;a\n')],
    ['out.csv', 'Report\n\nid\n1\n'],
  ] as const)('is not appended to where that would rewrite someone else’s file: %s', async ([name, content]) => {
    const to = await folderWith({ [name]: content })
    expect(await failure(await folderWith({ 't.csv': 'id,v\n2,b\n' }), at(to, name))).toContain(
      'lose whatever else it holds',
    )
    expect([await to.list(), await to.get(name)]).toEqual([[name], Buffer.from(content)])
  })

  test.for(['parquet', 'orc', 'arrow', 'json', 'jsonl', 'xlsx', 'tsv', 'csv.gz'])(
    'is appended to, gains columns and is replaced: %s',
    async (ending) => {
      const name = `out.${ending}`
      const [from, to] = [await folderWith({ 't.csv': 'id,name\n1,a\n' }), await folderWith({ [name]: '' })]
      const sink = { tables: [{ source: 't', name }] }
      const job = jobOf(from, to, { sink })
      const lines = async () => (await reader(at(to, name))).lines('out')
      await job.ok()
      await job.ok()
      await from.put('t.csv', 'id,name,more\n2,b,true\n')
      await job.ok()
      expect(await lines()).toEqual(['1|a|∅', '1|a|∅', '2|b|true'])
      await synced(from, to, { sink: { ...sink, mode: 'overwrite' } })
      expect([await lines(), await dataFiles(to)]).toEqual([['2|b|true'], [name]])
      if (ending === 'csv.gz') expect(String(gunzipSync(await to.get(name)))).toBe('id,name,more\n2,b,true\n')
    },
  )

  test('is refused for several tables, for partitions, and where a folder is itself a table', async () => {
    const from = await folderWith({ 'a.csv': 'id,day\n1,x\n', 'b.csv': 'id\n2\n' })
    const to = await folderWith({ 'table/day=x/a.csv': 'id\n1\n' })
    expect(await failure(from, at(to, 'out.csv'))).toContain('would all be written to "out"')
    expect(await failure(at(from, 'a.csv'), at(to, 'out.csv'), { sink: BY_DAY })).toContain('cannot have partitions')
    expect(await failure(at(from, 'a.csv'), at(to, 'table'))).toContain('is itself a table')
    expect(await failure(at(from, 'a.csv'), at(to, 'out.csv'), { sink: { options: { format: 'orc' } } })).toContain(
      'no name for a file of ORC',
    )
    expect(await to.list()).toEqual(['table/day=x/a.csv'])
  })
})
