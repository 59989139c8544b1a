import { appendFileSync, truncateSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import { rowTexts, type Range } from '@penstock/core'
import { SEEDED } from '@penstock/core/testing'
import { describeWith } from '@penstock/testing/vitest'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { StorageTap } from '../crash/files/storage-tap.ts'
import { errorsOf, synced } from '../support/databases.ts'
import { runSync } from '../support/run.ts'
import { at, dataFiles, folderWith, pyarrowFile, python, reader } from './support.ts'

describe('the tables in a folder', () => {
  test('are its files and subfolders, less what is hidden or no data', async () => {
    const folder = await folderWith({
      'orders.csv': 'id\n1\n',
      'twice.csv': 'id\n2\n',
      'twice.jsonl': '{"id": 3}\n',
      'logs.csv.gz': gzipSync('id\n4\n'),
      'items/2024/a.csv': 'id\n5\n',
      'items/b.csv': 'id\n6\n',
      'items/_SUCCESS': '',
      'items/.b.csv': 'id\n0\n',
      'items/c.csv.tmp': 'id\n0\n',
      'items/_temporary/a.csv': 'id\n0\n',
      'pictures/a.png': 'x',
      'README.txt': 'Hello',
    })
    const files = await reader(folder)
    expect(await files.tables()).toEqual(['items', 'logs', 'orders', 'twice_csv', 'twice_jsonl'])
    const rows = await Promise.all((await files.tables()).map((name) => files.lines(name)))
    expect(rows).toEqual([['5', '6'], ['4'], ['1'], ['2'], ['3']])
    expect(await (await reader(folder, { format: 'jsonl' })).tables()).toEqual(['twice'])
    expect(await files.describe('missing')).toBeUndefined()
    const logs = await reader(await folderWith({ 'app.log': '{"id": 7}\n' }), { format: 'jsonl' })
    expect([await logs.tables(), await logs.lines('app.log')]).toEqual([['app.log'], ['7']])
  })

  test.for([
    ['orders-2024-01.csv', 'orders-2024-01', ['1']],
    ['orders-*.csv', 'orders', ['1', '2']],
    ['orders-2024-0[2-9].csv', 'orders', ['2']],
    ['odd [1] (2).csv', 'odd [1] (2)', ['3']],
    ['parts', 'parts', ['4', '5']],
    ['days', 'days', ['6|1', '7|2']],

    ['days/day={2,3}', 'days', ['7|2']],
    ['days/**/a.csv', 'days', ['6|1']],
  ] as const)('are one where the path is %s', async ([path, name, rows]) => {
    const names = [
      'orders-2024-01',
      'orders-2024-02',
      'odd [1] (2)',
      'parts/part-0',
      'parts/part-1',
      'days/day=1/a',
      'days/day=2/b',
    ]
    const folder = await folderWith(Object.fromEntries(names.map((file, i) => [`${file}.csv`, `id\n${i + 1}\n`])))
    const files = await reader(at(folder, path))
    expect(await files.tables()).toEqual([name])
    expect(await files.lines(name)).toEqual(rows)
  })

  test('cannot lead out of the folders that a studio allows', async () => {
    const folder = await folderWith({ 'open/a.csv': 'id\n1\n', 'closed/b.csv': 'id\n2\n' })
    const fileAccess = { roots: [`${folder.path}/open`], denied: [] }
    for (const path of ['../closed/b.csv', `${folder.path}/closed/*.csv`]) {
      const source = { tables: [{ name: 'b', options: { path } }] }
      const { report } = await runSync(at(folder, 'open'), at(folder, 'open/out'), { source, fileAccess })
      expect(report.tables).toMatchObject([{ error: { code: 'denied' } }])
    }
    expect(await dataFiles(folder)).toEqual(['closed/b.csv', 'open/a.csv'])
  })
})

describe('partition folders', () => {
  test('are columns, with Hive’s escapes, and an empty one is no fault', async () => {
    const days = ['1', '10', 'a%2Fb', '__HIVE_DEFAULT_PARTITION__', '%E8%A5%BF']
    const folder = await folderWith({
      ...Object.fromEntries(days.map((day, i) => [`t/dt=${day}/a.csv`, `id\n${i}\n`])),
      't/dt=2/_SUCCESS': '',
    })
    const files = await reader(folder)
    expect((await files.lines('t')).sort()).toEqual(['0|1', '1|10', '2|a/b', '3|∅', '4|西'])
    expect(await files.lines('t', { where: [{ column: 'dt', oneOf: ['1'] }] })).toEqual(['0|1'])
    expect(await files.lines('t', { where: [{ column: 'dt', oneOf: ['2'] }] })).toEqual([])
  })

  test('have a type only if it spells their values as they are', async () => {
    const folder = await folderWith({
      't/code=007/n=9/day=2024-01-02/long=12345678901234567890/a.csv': 'id\n1\n',
      't/code=8/n=10/day=2024-01-03/long=1/a.csv': 'id\n2\n',
    })
    const files = await reader(folder)
    expect(await files.columns('t')).toEqual(['id int64', 'code text', 'n int64', 'day date', 'long text'])
    expect(await files.lines('t', { descendingBy: 'n', limit: 1 })).toEqual(['2|8|10|2024-01-03|1'])
    await folder.put('t/code=9/a.csv', 'id\n3\n')
    await expect(files.lines('t')).rejects.toThrow(/code=9\/a.csv is partitioned by \(code\)/)
  })
})

describe('text files of one table', () => {
  test('are united by name, in types that hold them all', async () => {
    const folder = await folderWith({
      't/1.csv': 'id,code,price,day,empty\n1,7,2,13/01/2024,\n',
      't/2.csv': 'PRICE;code;Id;day;empty;extra\n2.25;007;2;01/02/2024;5;x\n',
      't/3.csv': 'id,code,price,day,empty\n',
      't/4.csv': '',
    })
    const files = await reader(folder)
    expect((await files.columns('t')).join()).toMatch(
      /^id int64,code text,price decimal\(\d+,2\),day date,empty int64,extra text$/,
    )
    expect(await files.lines('t')).toEqual(['1|7|2.00|2024-01-13|∅|∅', '2|007|2.25|2024-02-01|5|x'])
  })

  test.for([
    [{ 't/b.csv': 'id,total,paid\n1,2,3\n' }, /b.csv seems to be another table/],
    [{ 't/b.jsonl': '{"id": 2}\n' }, /several formats: CSV, JSON Lines/],
    [{ 'empty.json': '' }, /empty.json is empty/],
    [{ 't/b.csv.bz2': 'BZh9' }, /b.csv.bz2 has no format/],
  ] as const)('fail their table alone where they do not belong together: %j', async ([more, message]) => {
    const folder = await folderWith({ 't/a.csv': 'id,name,city\n1,a,b\n', 'good.csv': 'id\n1\n', ...more })
    const { report } = await runSync(folder, await folderWith())
    expect(errorsOf(report)).toEqual([expect.stringMatching(message)])
    expect(report.tables).toContainEqual(expect.objectContaining({ name: 'good', status: 'done', written: 1 }))
  })

  test('keep a row that cannot be read through a filter, so that it is rejected', async () => {
    const { source, describe: described } = await reader(await folderWith({ 't.csv': 'id,n\n1,1\n2,two\n3,3\n' }), {
      types: { n: 'int32' },
    })
    const read = source.read({
      relation: { schema: await described('t') },
      columns: ['id'],
      where: [{ column: 'n', from: '3' }],
    })
    const [batch] = await Array.fromAsync(read)
    expect(rowTexts(batch!)).toEqual([['2'], ['3']])
    expect([...batch!.unreadable!]).toMatchObject([[0, { en: expect.stringMatching(/t.csv.*line 3/) }]])
  })

  test('are read again if they change during the read', async () => {
    const [from, to] = [await folderWith({ 't.csv': 'id,name\n1,a\n2,unfini' }), await folderWith()]
    let isWhole = false
    const tap = new StorageTap(async ({ name, paths }, proceed) => {
      if (!isWhole && name === 'create' && /\/[\da-f]{16}$/.test(paths[0]!)) {
        appendFileSync(`${from.path}/t.csv`, 'shed\n')
        isWhole = true
      }
      return proceed()
    })
    const { log } = await tap.around(() => synced(from, at(to, 't.csv')))
    expect(log.join('\n')).toContain('t.csv was changed or removed while it was being read')
    expect(String(await to.get('t.csv'))).toBe('id,name\n1,a\n2,unfinished\n')
  })
})

describeWith(['pyarrow'], 'typed files of one table', () => {
  test('are united by name, in types that hold them all', async () => {
    const folder = await folderWith({
      't/1.parquet':
        await pyarrowFile(`pa.table({"id": pa.array([1], pa.int8()), "price": pa.array([decimal.Decimal("1.5")]),
        "at": [datetime.date(2024, 1, 2)], "tags": [[{"a": 1}]], "late": pa.nulls(1)})`),
      't/2.parquet': await pyarrowFile(`pa.table({"late": [True], "Price": pa.array([decimal.Decimal("100.25")]),
        "ID": pa.array([2**32 - 1], pa.uint32()), "at": [datetime.datetime(2024, 1, 2, 3)], "tags": [[{"b": "x", "a": 2}]]})`),
    })
    const files = await reader(folder)
    expect(await files.lines('t')).toEqual([
      '1|1.50|2024-01-02 00:00:00|[{"a":1,"b":null}]|∅',
      '4294967295|100.25|2024-01-02 03:00:00|[{"a":2,"b":"x"}]|true',
    ])
    await folder.put('t/3.parquet', await pyarrowFile(`pa.table({"id": ["x"]})`))
    await expect(files.lines('t')).rejects.toThrow(/3.parquet: the column "id" is text, but int64/)
  })

  test('are known by their first bytes where they have no ending', async () => {
    const table = `pa.table({"id": [1]})`
    const folder = await folderWith({
      'hive/000000_0': await pyarrowFile(table, { format: 'orc' }),
      'hive/000001_0': '',
      'impala/4c-9e_12_data.0.': await pyarrowFile(table),
      'text/000000_0': '1\x01a\n',
      'text/LICENSE': 'Free',
    })
    const files = await reader(folder)
    const tables = await Promise.all((await files.tables()).map(files.describe))
    expect(tables.map((found) => found.files?.format)).toEqual(['orc', 'parquet', 'text'])
    expect(await Promise.all(tables.map(({ name }) => files.lines(name)))).toEqual([['1'], ['1'], ['1|a']])
  })

  test('fail their table by name if one is cut short', async () => {
    const bytes = await pyarrowFile(`pa.table({"id": [1]})`)
    const [from, to] = [await folderWith({ 't/a.parquet': bytes, 't/b.parquet': bytes }), await folderWith()]
    for (const size of [bytes.length - 9, 0]) {
      truncateSync(`${from.path}/t/b.parquet`, size)
      expect((await runSync(from, to)).report.tables).toMatchObject([
        { error: { code: 'bad-file', message: { en: expect.stringContaining('t/b.parquet') } } },
      ])
    }
    expect(await to.list()).toEqual([])
  })

  test('give the rows that any ranges, limits and splits ask for', async () => {
    const values = Array.from({ length: 120 }, (_, id) => (id % 11 === 0 ? null : (id >> 1) + ((id * 7) % 5)))
    const folder = await folderWith()
    for (const part of [0, 1, 2]) {
      const given = values.map((value, id) => [id, value]).slice(part * 40, part * 40 + 40)
      const table = `pa.table({"id": [r[0] for r in given], "n": pa.array([r[1] for r in given], pa.int${16 << part}())})`
      await folder.put(`t/p=${part}/a.parquet`, await pyarrowFile(table, { given, rowsPerGroup: 6 }))
    }
    const { source, describe: described } = await reader(folder)
    const relation = { schema: await described('t') }
    const bound = fc.integer({ min: -2, max: 66 })
    const ranges = fc.record(
      {
        from: bound,
        through: bound,
        below: bound,
        oneOf: fc.array(bound),
        noneOf: fc.array(bound),
        orNull: fc.boolean(),
      },
      { requiredKeys: [] },
    )
    const property = fc.asyncProperty(ranges, fc.integer({ min: 1, max: 25 }), async (range, count) => {
      const { from = -9, through = 99, below = 99, oneOf, noneOf = [], orNull = false } = range
      const passes = (n: number | null) =>
        n === null
          ? orNull
          : n >= from && n <= through && n < below && (oneOf?.includes(n) ?? true) && !noneOf.includes(n)
      const texts = JSON.stringify({ ...range, column: 'n' }, (_, value) =>
        typeof value === 'number' ? String(value) : value,
      )
      const where = [JSON.parse(texts) as Range]
      const read = async (column: string, more: object) =>
        (await Array.fromAsync(source.read({ relation, columns: [column], where, ...more }))).flatMap((batch) =>
          rowTexts(batch).flat().map(Number),
        )
      const { splits } = await source.open(relation, { count })
      expect(splits.length).toBeLessThanOrEqual(count)
      expect(splits.length).toBeGreaterThanOrEqual(Math.min(count, 12))
      const ids = await Promise.all(splits.map((split) => read('id', { split: JSON.parse(JSON.stringify(split)) })))
      expect(ids.flat()).toEqual(values.flatMap((n, id) => (passes(n) ? [id] : [])))
      const greatest = values
        .filter((n) => n !== null)
        .filter(passes)
        .sort((a, b) => b - a)
      expect(await read('n', { descendingBy: 'n', limit: count })).toEqual(greatest.slice(0, count))
    })
    await fc.assert(property, { ...SEEDED, numRuns: 40 })
  })

  test('are a table for each sheet of a workbook', async () => {
    const folder = await folderWith()
    await python(
      `import openpyxl
book = openpyxl.Workbook()
for sheet, rows in ((book.active, [["id"], [1]]), (book.create_sheet("二"), [["name"], ["a"]])):
    for row in rows: sheet.append(row)
book.save(given)`,
      `${folder.path}/book.xlsx`,
    )
    const files = await reader(folder)
    expect(await files.tables()).toEqual(['book_Sheet', 'book_二'])
    expect(await files.lines('book_二')).toEqual(['a'])
    const chosen = await reader(at(folder, 'book.xlsx'), { sheet: '二' })
    expect([await chosen.tables(), await chosen.lines('book')]).toEqual([['book'], ['a']])
    const { report } = await runSync(await folderWith({ 't.csv': 'id\n2\n' }), at(folder, 'book.xlsx'))
    expect(errorsOf(report)).toEqual([expect.stringContaining('has several sheets')])
  })
})
