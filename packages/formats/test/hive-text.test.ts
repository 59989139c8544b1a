import { hasCode, type LogicalType } from '@penstock/core'
import { SEEDED } from '@penstock/core/testing'
import { scratchHive } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import * as fc from 'fast-check'
import { describe, expect, it, onTestFinished } from 'vitest'
import type { ReadSettings, WriteSettings } from '../src/format.ts'
import { hiveText } from '../src/hive-text/index.ts'
import { BLOCK_BYTES } from '../src/text/blocks.ts'
import { columnSchema, memoryFile, readTable, writeBytes, type Table } from './support/files.ts'
import { tables } from './support/round-trip.ts'
import { readRows, refusal, tableOf } from './support/text.ts'

const ESCAPED = { escape: '\\' }
const PRINTABLE = { delimiter: '|', collectionDelimiter: ',', mapKeyDelimiter: ':', ...ESCAPED }

const read = (text: string | Uint8Array, specs: string[], settings: ReadSettings = {}) =>
  readRows(hiveText, text, {
    expected: tableOf(Object.fromEntries(specs.map((spec) => [spec, []]))).columns,
    ...settings,
  })
const written = async (table: Table, settings?: WriteSettings) =>
  Buffer.from(await writeBytes(hiveText, table, settings))

describe('reading Hive text', () => {
  it('takes \\N for NULL, and nothing for empty text', async () => {
    const { rows } = await read('\\N\x01\\N\n4\x01\n\x01\\\\N\n', ['n int32', 's text'], ESCAPED)
    expect(rows).toEqual([
      [null, null],
      ['4', ''],
      [null, '\\N'],
    ])
  })

  it('reads values as Hive spells them', async () => {
    const specs = ['n int32', 'f float64', 'b boolean', 'raw binary', 'at instant']
    const { rows } = await read('007|1.0E10|TRUE|AP8=|2024-01-31 00:30:00.5 Asia/Shanghai\r\n', specs, PRINTABLE)
    expect(rows).toEqual([['7', '10000000000', 'true', '\\x00ff', '2024-01-30 16:30:00.5+00']])
    const padded: LogicalType = { kind: 'text', length: 4, fixed: true }
    expect((await readRows(hiveText, 'ab  \n', { expected: [columnSchema('c', padded)] })).rows).toEqual([['ab']])
  })

  it('reads nested values', async () => {
    const specs = ['l array<text>', 'm map<text,text>', 's struct<a:int32,b:array<int32>>']
    expect((await read('a\\,b,,\\N|k:v:w,j|1,2:3\n||4\n', specs, PRINTABLE)).rows).toEqual([
      ['["a,b","",null]', '{"k":"v:w","j":null}', '{"a":1,"b":[2,3]}'],
      ['[]', '{}', '{"a":4,"b":null}'],
    ])
  })

  it('rejects what Hive would turn into NULL or drop', async () => {
    const specs = ['n int32', 'm map<text,int32>']
    const { unreadable } = await read('x|\n1|k:x\n1|\\N:1\n1||extra\n1\n', specs, { ...PRINTABLE, raggedLines: 'pad' })
    expect(unreadable).toEqual([
      expect.stringContaining('line 1, column n: "x"'),
      expect.stringContaining('line 2, column m: "x"'),
      expect.stringContaining('line 3, column m'),
      expect.stringContaining('line 4: it has 3 fields, not 2'),
    ])
  })

  it('follows the properties of its table', async () => {
    const bytes = Buffer.concat([Buffer.from('head\n-|'), Buffer.from('837c7cd55c', 'hex'), Buffer.from('\nfoot\n')])
    const settings = {
      ...PRINTABLE,
      encoding: 'GBK',
      nullText: '-',
      skipLines: 1,
      footerLines: 1,
      lastColumnTakesRest: true,
    }
    expect((await read(bytes, ['a text', 'b text'], settings)).rows).toEqual([[null, '億|誠']])
    expect(await refusal(read('', ['a text'], { delimiter: '||' }))).toMatch(/^invalid /)
  })

  it('finds the same lines wherever a block ends', async () => {
    for (let cut = 0; cut <= 10; cut++) {
      const { rows } = await read(`${'x'.repeat(BLOCK_BYTES - cut)}|\na\\|b|\\N\r\nc\\\n`, ['a text', 'b text'], {
        ...PRINTABLE,
        raggedLines: 'pad',
      })
      expect(rows.slice(1)).toEqual([
        ['a|b', null],
        ['c\\', null],
      ])
    }
  })

  it('infers the columns of a file that has no table', async () => {
    const found = await readRows(hiveText, '1\x01a\n\\N\x01b\n')
    expect(found).toMatchObject({
      names: ['column_1', 'column_2'],
      types: ['int64', 'text'],
      rows: [
        ['1', 'a'],
        [null, 'b'],
      ],
    })
    expect((await readRows(hiveText, '007\x01c\n', { expected: found.columns })).unreadable).toHaveLength(1)
  })
})

describe('writing Hive text', () => {
  it.each<WriteSettings>([ESCAPED, PRINTABLE, { nullText: '' }])(
    'reads back the same, or is refused, with %j',
    async (settings) => {
      let kept = 0
      await fc.assert(
        fc.asyncProperty(tables(), async (table) => {
          const bytes = await written(table, settings).catch((error: unknown) => {
            if (!hasCode(error, 'rejected')) throw error
          })
          if (!bytes) return
          kept++
          const back = await readTable(hiveText, memoryFile(bytes, 'a', 7), { ...settings, expected: table.columns })
          expect([back.texts, back.unreadable.size]).toEqual([table.texts, 0])
        }),
        { ...SEEDED, numRuns: 80 },
      )
      expect(kept).toBeGreaterThan(25)
    },
  )

  it('escapes line breaks and separators', async () => {
    const table = tableOf({ 's text': ['a\nb\r', 'c\x01d', '\\N', null] })
    expect(String(await written(table, ESCAPED))).toBe('a\\nb\\r\nc\\\x01d\n\\\\N\n\\N\n')
  })

  it('says what a table cannot hold', () => {
    const [text, map] = tableOf({ 's text': [], 'm map<text,text>': [] }).columns
    expect(hiveText.design(text!, {}).limits).toEqual({ reservedCharacters: '\x01\r\n', nullTexts: ['\\N'] })
    expect(hiveText.design(map!, {}).limits?.reservedCharacters).toBe('\x01\x02\x03\r\n')
    expect(hiveText.design(map!, ESCAPED).limits).toEqual({})
    expect(hiveText.design(text!, { ...ESCAPED, escapeLineBreaks: false }).limits).toEqual({
      reservedCharacters: '\r\n',
    })
  })

  it.each([
    ['v array<text>', '[""]', 'as an empty list'],
    ['v array<int32>', '[null]', 'as NULL'],
    ['v map<time,int32>', '{"10:30:00":1}', 'holds a separator'],
  ])('refuses %s %s', async (spec, value, why) => {
    expect(await refusal(written(tableOf({ [spec]: [value] }), PRINTABLE))).toMatch(
      new RegExp(`^rejected .*column v: .*${why}`),
    )
  })
})

describeWith(['hive'], 'Hive itself', () => {
  const table = tableOf({
    's text': ['a\nb\r|,:\\ 西安', '\\N', null],
    'n decimal(38,2)': ['-123456789012345678901234567890123456.78', '0.50', null],
    'f float64': ['1e+21', 'NaN', null],
    'b boolean': ['true', 'false', null],
    'raw binary': ['\\x00fffe', '\\x', null],
    't timestamp(9)': ['2024-02-29 00:30:00.000000001', '1969-12-31 23:59:59', null],
    'z instant(9)': ['2024-02-28 16:30:00.5+00', null, null],
    'l array<text>': ['["a,b","",null]', '[]', null],
    'm map<text,array<int32>>': ['{"k:":[1,2],"j":null}', '{}', null],
    'r struct<a:date,b:text>': ['{"a":"2024-01-31","b":"x\\ny"}', '{"a":null,"b":""}', null],
  })
  const COLUMNS = `(s string, n decimal(38,2), f double, b boolean, raw binary, t timestamp, z timestamp with local time zone,
    l array<string>, m map<string,array<int>>, r struct<a:date,b:string>)
    row format serde 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' with serdeproperties ('field.delim'='|',
    'collection.delim'=',', 'mapkey.delim'=':', 'escape.delim'='\\\\', 'serialization.escape.crlf'='true')`

  it('reads what is written, and writes what is read', async () => {
    const hive = await scratchHive()
    onTestFinished(hive.drop)
    await hive.folder.put('ours/data', await written(table, PRINTABLE))
    const rows = await hive.sql(
      `create table ours ${COLUMNS}`,
      `create table theirs ${COLUMNS}`,
      'set hive.stats.column.autogather=false',
      'insert into theirs select * from ours',
      `select hex(s), cast(n as string), cast(f as string), cast(b as string), hex(raw), cast(t as string),
        cast(unix_timestamp(z) as string), cast(size(l) as string), l[0], cast(m['k:'][1] as string), hex(r.b) from ours`,
    )
    const hex = (text: string) => Buffer.from(text).toString('hex').toUpperCase()
    const [first, second] = [table.texts[0]![0]!, table.texts[1]![0]]
    expect(rows).toEqual([
      [
        hex(first),
        second,
        '1.0E21',
        'TRUE',
        '00FFFE',
        '2024-02-29 00:30:00.000000001',
        '1709137800',
        '3',
        'a,b',
        '2',
        hex('x\ny'),
      ],
      [hex('\\N'), '0.50', 'NaN', 'FALSE', '', '1969-12-31 23:59:59', null, '0', null, null, ''],
      [null, null, null, null, null, null, null, '-1', null, null, null],
    ])
    const name = (await hive.folder.list()).find((path) => /^theirs\/\d/.test(path))!
    const back = await readTable(hiveText, await hive.folder.get(name), { ...PRINTABLE, expected: table.columns })
    expect(back.texts).toEqual(table.texts)
  })
})
