import { join } from 'node:path'
import { writeFile } from 'node:fs/promises'
import { gunzipSync, zstdDecompressSync } from 'node:zlib'
import { runPython } from '@penstock/testing'
import { describeWith } from '@penstock/testing/vitest'
import { describe, expect, it } from 'vitest'
import { csv } from '../src/csv/index.ts'
import type { WriteSettings } from '../src/format.ts'
import { writeBytes, type Table, type Writing } from './support/files.ts'
import { inScratchFolder } from './support/pyarrow.ts'
import { expectRoundTrips } from './support/round-trip.ts'
import { readRows, refusal, tableOf } from './support/text.ts'

const written = async (table: Table, writing?: Writing) => Buffer.from(await writeBytes(csv, table, writing))

describe('writing CSV', () => {
  it.each<WriteSettings>([
    {},
    { delimiter: ';' },
    { delimiter: ';', decimalMark: 'comma' },
    { header: false },
    { delimiter: '\\t', nullText: 'NULL' },
    { delimiter: '|~|', escape: '\\' },
    { encoding: 'utf-16le' },
  ])('reads back every type with %j', async (settings) => {
    expect(await expectRoundTrips(csv, { untyped: true, settings, runs: 50 })).toHaveLength(50)
  })

  it('quotes only what needs it, and keeps NULL and empty apart', async () => {
    const table = tableOf({ 'id int32': ['1', '2', '3', '4', null], 's text': ['x,\ny', 'say "hi"', '', null, ' a'] })
    expect(String(await written(table))).toBe('id,s\n1,"x,\ny"\n2,"say ""hi"""\n3,""\n4,\n," a"\n')
    expect(String(await written(tableOf({ 'id int32': [] })))).toBe('id\n')
  })

  it('keeps values outside the layout of their type', async () => {
    const table = tableOf({
      'a date': ['0000-00-00', 'infinity', '0044-03-15 BC'],
      'b decimal(5,2)': ['NaN', null, '1.00'],
    })
    const { rows, unreadable } = await readRows(csv, await written(table), { expected: table.columns })
    expect([rows, unreadable]).toEqual([
      [
        ['0000-00-00', 'NaN'],
        ['infinity', null],
        ['0044-03-15 BC', '1.00'],
      ],
      [],
    ])
  })

  it.each([1, 2, 9])('keeps rows of NULLs at the end, in batches of %i', async (batchRows) => {
    const table = tableOf({ 'a text': [null, null, 'x', null, null, null], 'b date': Array(6).fill(null) })
    expect((await readRows(csv, await written(table, { batchRows }))).rows.map(([a]) => a)).toEqual(table.texts[0])
  })

  it('leaves formulas as they are, unless the file is for a spreadsheet', async () => {
    const table = tableOf({ '=a text': ['=1+1', '@x', '＝2', 'a-b'], 'n int32': ['-1', '2', '3', '4'] })
    expect(String(await written(table))).toBe('=a,n\n=1+1,-1\n@x,2\n＝2,3\na-b,4\n')
    expect(String(await written(table, { forSpreadsheet: true }))).toBe(
      `\uFEFF"'=a",n\n"'=1+1",-1\n"'@x",2\n"'＝2",3\na-b,4\n`,
    )
  })

  it('encodes, and refuses a character that the encoding lacks', async () => {
    const settings = { encoding: 'GBK', delimiter: '|', header: false }
    expect((await written(tableOf({ 'a text': ['億'], 'b text': ['誠'] }), settings)).toString('hex')).toBe(
      '837c7cd55c0a',
    )
    expect(await refusal(written(tableOf({ 'a text': ['?', 'ok 😀'] }), settings))).toMatch(
      /^rejected GBK has no character "😀" \(U\+1F600\)/,
    )
  })

  it('adds rows to a file in the spelling that reading it settled on', async () => {
    const first = Buffer.from('\uFEFFa;b\nx;1,5\n', 'utf16le')
    const { encoding, delimiter, decimalMark } = (await readRows(csv, first)).settled!
    const more = await written(tableOf({ 'a text': ['y'], 'b decimal(5,1)': ['2.5'] }), {
      encoding,
      delimiter,
      decimalMark,
      header: false,
    })
    expect(more.toString('utf16le')).toBe('y;2,5\n')
  })

  it('compresses', async () => {
    const table = tableOf({ 'a int32': ['1', '2', '3'] })
    expect(String(gunzipSync(await written(table, { compression: 'gzip', batchRows: 1 })))).toBe('a\n1\n2\n3\n')
    expect(String(zstdDecompressSync(await written(table, { compression: 'zstd', batchRows: 1 })))).toBe('a\n1\n2\n3\n')
    expect(await refusal(written(table, { compression: 'snappy' }))).toMatch(/^invalid /)
  })

  it('without quotes, escapes a separator or refuses it', async () => {
    const table = tableOf({ 'a text': ['x,"y'], 'b int32': ['1'] })
    expect(String(await written(table, { quote: '', escape: '\\' }))).toBe('a,b\nx\\,"y,1\n')
    expect(await refusal(written(table, { quote: '' }))).toMatch(/^rejected .* holds a separator/)
    expect(csv.design(table.columns[0]!, { quote: '' }).limits).toMatchObject({
      reservedCharacters: ',\r\n',
      nullTexts: [''],
    })
  })
})

describeWith(['pyarrow'], 'pyarrow', () => {
  const SCRIPT = `
import json, sys, pyarrow as pa, pyarrow.csv as csv
parse = csv.ParseOptions(newlines_in_values=True)
convert = csv.ConvertOptions(column_types={'price': pa.decimal128(38, 2)}, null_values=[''],
                             strings_can_be_null=True, quoted_strings_can_be_null=False)
tables = [csv.read_csv(path, parse_options=parse, convert_options=convert) for path in sys.argv[1:]]
print(json.dumps([[[str(c.type), *c.cast(pa.string()).to_pylist()] for c in t.columns] for t in tables]))`

  it('reads what is written, plain and compressed', async () => {
    const table = tableOf({
      'id int64': ['-9223372036854775808', null],
      'price decimal(38,2)': ['123456789012345678901234567890123456.78', null],
      'ratio float64': ['0.30000000000000004', '-Infinity'],
      'ok boolean': ['true', 'false'],
      'day date': ['0001-01-01', null],
      'at timestamp(9)': ['2024-02-29 00:30:00.000000001', null],
      'seen instant': ['2024-02-29 00:30:00+00', null],
      'clock time': ['23:59:59', null],
      'note text': ['西安, "x"\r\n', ''],
      'tags array<text>': ['["a",null]', null],
      'raw binary': ['\\x00ff', null],
    })
    const files = Object.entries({ 'a.csv': 'none', 'a.csv.gz': 'gzip', 'a.csv.zst': 'zstd' } as const)
    const output = await inScratchFolder(async (folder) => {
      for (const [name, compression] of files)
        await writeFile(join(folder, name), await written(table, { compression }))
      return runPython(SCRIPT, { args: files.map(([name]) => join(folder, name)) })
    })
    const wanted = [
      ['int64', '-9223372036854775808', null],
      ['decimal128(38, 2)', '123456789012345678901234567890123456.78', null],
      ['double', '0.30000000000000004', '-inf'],
      ['bool', 'true', 'false'],
      ['date32[day]', '0001-01-01', null],
      ['timestamp[ns]', '2024-02-29 00:30:00.000000001', null],
      ['timestamp[s, tz=UTC]', '2024-02-29 00:30:00Z', null],
      ['time32[s]', '23:59:59', null],
      ['string', '西安, "x"\r\n', ''],
      ['string', '["a",null]', null],
      ['string', '\\x00ff', null],
    ]
    expect(JSON.parse(output)).toEqual([wanted, wanted, wanted])
  })
})
